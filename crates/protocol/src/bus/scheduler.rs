use serde::{Deserialize, Serialize};

use crate::action::job::{Kind, Run};
use crate::{Action, Capability, Json, Outcome, OwnApprover, Result};

#[zbus::proxy(
    interface = "org.omatron.Scheduler1",
    default_service = "org.omatron.Scheduler1",
    default_path = "/org/omatron/Scheduler1"
)]
pub trait Scheduler {
    fn list(&self) -> Result<Json<Vec<ListedJob>>>;
    /// Passes a scheduling action through the gate as the person.
    fn submit(&self, action: Json<&Action>, approver: Json<&Option<OwnApprover>>) -> Result<Json<Outcome>>;
    /// Says when the job that an action would make is first due, and makes nothing.
    fn preview(&self, action: Json<&Action>) -> Result<String>;
    /// The newest first: of the job with this id or text, or of all for an empty one.
    fn history(&self, job: &str, limit: u32) -> Result<Json<Vec<PastRun>>>;
}

/// Times are RFC 3339, with the local offset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListedJob {
    pub id: String,
    /// For a damaged file, what is wrong with it.
    pub text: String,
    pub kind: Option<Kind>,
    pub state: JobState,
    /// The time as it was given.
    pub when: String,
    pub recurrent: bool,
    pub next: Option<String>,
    /// Such as "tomorrow at 15:00", or why there is no next time.
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub capabilities: Vec<Capability>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub catch_up: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    #[default]
    Waiting,
    Running,
    /// By the kill switch.
    Held,
    Paused,
    Blocked,
    Expired,
    Damaged,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastRun {
    pub at: String,
    pub id: String,
    pub kind: Kind,
    pub text: String,
    pub result: RunResult,
    /// A task's report, a routine's output, or the cause.
    #[serde(default)]
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunResult {
    Done,
    Late,
    Missed,
    Refused,
    Failed,
    Interrupted,
}
