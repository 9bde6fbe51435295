use serde::{Deserialize, Serialize};

use crate::{Json, Result};

/// Follows the last sample of a stream for `Hear`.
pub const END_OF_TAKE: u8 = 1;

#[zbus::proxy(
    interface = "org.omatron.Speech1",
    default_service = "org.omatron.Speech1",
    default_path = "/org/omatron/Speech1"
)]
pub trait Speech {
    fn start(&self, mode: &str) -> Result<()>;
    fn stop(&self) -> Result<()>;
    fn toggle(&self, mode: &str) -> Result<()>;
    fn cancel(&self) -> Result<()>;
    fn record(&self) -> Result<String>;
    fn mic_test(&self, seconds: u32) -> Result<Json<MicReport>>;
    fn paste_that(&self) -> Result<String>;
    fn scratch_that(&self) -> Result<String>;
    fn history(&self) -> Result<Json<Vec<Entry>>>;
    fn clear_history(&self) -> Result<()>;
    fn retry(&self, id: u64) -> Result<String>;
    fn copy(&self, id: u64) -> Result<()>;
    fn prepare(&self) -> Result<()>;
    fn recognise(&self, sound: zbus::OwnedFd) -> Result<Json<Recognised>>;

    fn hear(&self, stream: zbus::OwnedFd, mode: &str) -> Result<String>;
    fn add_turn(&self, mode: &str, text: &str) -> Result<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Recognised {
    pub text: String,
    /// It is a declared phrase.
    pub is_command: bool,
    /// It is one, and doing it by mistake would matter.
    pub is_weighty: bool,
}

/// One take in the history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: u64,
    /// Milliseconds since the epoch.
    pub at: i64,
    /// `command` or `dictate`, or in a call `talk` or `reply`.
    pub mode: String,
    pub text: String,
    /// The class of the window that had the focus.
    pub app: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Recognition failed, and the recording is kept for a retry.
    pub audio: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MicReport {
    /// The source that was recorded.
    pub microphone: String,
    pub microphones: Vec<String>,
    /// In decibels below full scale.
    pub peak_db: f32,
    pub rms_db: f32,
    pub clipped_percent: f32,
    pub text: String,
    pub advice: Vec<String>,
}
