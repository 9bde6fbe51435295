//! What Policy asks the person, and what they may answer.

use serde::{Deserialize, Serialize};

pub const ANSWER_WITHIN_SECONDS: u64 = 120;

/// Every string may hold outside text, with its control characters escaped. Show it as plain text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    pub who: String,
    pub heard: Option<String>,
    pub steps: Vec<Step>,
    /// Hard to take back, or outside the sandbox.
    pub dangerous: bool,
    /// The answers on offer besides `deny`.
    pub offers: Vec<Answer>,
    /// What `task` and `always` would allow from now on.
    pub grant: Option<String>,
    /// Milliseconds since the epoch at which silence becomes a refusal.
    pub expires_at: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub summary: String,
    /// The exact argv, text, diff or address. It can be long and have many lines.
    pub detail: Option<String>,
    pub rule: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, zbus::Type)]
#[serde(rename_all = "snake_case")]
#[zbus(signature = "s")]
pub enum Answer {
    Deny,
    Once,
    Task,
    Always,
}
