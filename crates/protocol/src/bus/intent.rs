use serde::{Deserialize, Serialize};

use super::gate::Explanation;
use crate::desktop::WindowId;
use crate::{Json, OwnApprover, Result};

#[zbus::proxy(
    interface = "org.omatron.Intent1",
    default_service = "org.omatron.Intent1",
    default_path = "/org/omatron/Intent1"
)]
pub trait Intent {
    /// Acts on a person's words, and answers with what was done.
    fn handle(&self, utterance: Json<&Utterance>) -> Result<String>;
    /// Runs one intent by its id, as if its phrase had been typed.
    fn invoke(&self, invocation: Json<&Invocation>) -> Result<String>;
    /// What a text would do, and ways to finish it. It acts on nothing.
    fn preview(&self, text: &str) -> Result<Json<Preview>>;
    /// As `preview`, with the policy's verdicts in place of the completions.
    fn explain(&self, text: &str) -> Result<Json<Preview>>;
    /// Gets the model's provider ready while the person is still speaking. It sends nothing.
    fn prepare(&self) -> Result<()>;
    fn test_provider(&self) -> Result<String>;
    /// Drops the requests that are waiting for a model.
    #[zbus(no_autostart)]
    fn cancel(&self) -> Result<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Utterance {
    pub text: String,
    pub spoken: bool,
    /// The window that had the focus at the key press.
    pub focus: Option<WindowId>,
    pub approver: Option<OwnApprover>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Invocation {
    pub intent: String,
    pub slots: serde_json::Map<String, serde_json::Value>,
    pub approver: Option<OwnApprover>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preview {
    pub steps: Vec<PreviewStep>,
    /// One line for each action.
    pub effects: Vec<String>,
    pub verdicts: Vec<Explanation>,
    /// Why nothing would happen, if so.
    pub obstacle: Option<crate::Error>,
    pub completions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PreviewStep {
    pub intent: String,
    pub slots: serde_json::Map<String, serde_json::Value>,
    /// The phrase that matched, as it is declared.
    pub template: String,
}
