use serde::{Deserialize, Serialize};

use crate::{Json, Result};

/// What `agents` rules, the card and the audit log call a live model.
pub const IDENTITY: &str = "conversation";

#[zbus::proxy(
    interface = "org.omatron.Conversation1",
    default_service = "org.omatron.Conversation1",
    default_path = "/org/omatron/Conversation1"
)]
pub trait Conversation {
    fn start(&self) -> Result<()>;
    fn stop(&self) -> Result<()>;
    fn toggle(&self) -> Result<()>;
    fn set_muted(&self, muted: bool) -> Result<()>;
    fn say(&self, text: &str) -> Result<()>;
    fn state(&self) -> Result<Json<CallState>>;
    fn check(&self) -> Result<String>;
    /// Answers when the call has ended.
    fn attach(&self, stream: zbus::OwnedFd) -> Result<()>;
    fn open_phone(&self, address: &str) -> Result<Json<PhoneLink>>;
    fn close_phone(&self) -> Result<()>;
    fn phone(&self) -> Result<Json<Option<PhoneLink>>>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallState {
    pub phase: Phase,
    pub muted: bool,
    /// A browser has the microphone and the replies.
    pub phone: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Off,
    Connecting,
    Live,
    Reconnecting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Person,
    Omatron,
}

impl Speaker {
    /// The `mode` of its turns in the history.
    pub fn mode(self) -> &'static str {
        match self {
            Self::Person => "talk",
            Self::Omatron => "reply",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhoneLink {
    /// It holds the token.
    pub url: String,
    /// Milliseconds since the epoch.
    pub expires_at: i64,
    pub browsers: usize,
}
