use serde::{Deserialize, Serialize};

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
    /// Gets the model's provider ready while the person is still speaking. It sends nothing.
    fn prepare(&self) -> Result<()>;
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
