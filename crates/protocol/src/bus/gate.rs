use serde::{Deserialize, Serialize};

use crate::approval::{Answer, Question};
use crate::desktop::Survey;
use crate::work::{Facts, Work};
use crate::{Action, Capability, Json, Origin, Outcome, Packed, Request, Result};

#[zbus::proxy(
    interface = "org.omatron.Policy1",
    default_service = "org.omatron.Policy1",
    default_path = "/org/omatron/Policy1"
)]
pub trait Policy {
    fn request(&self, request: Json<&Request>) -> Result<Packed>;
    fn cancel(&self, id: &str) -> Result<()>;
    fn cancel_all(&self) -> Result<()>;
    fn survey(&self, with_keybinds: bool) -> Result<Json<Survey>>;
    fn explain(&self, request: Json<&Request>) -> Result<Json<Vec<Explanation>>>;
    fn usable(&self, origin: Json<&Origin>) -> Result<Json<Vec<Capability>>>;
    fn record_sent(&self, destination: &str, what: &str) -> Result<()>;
    fn end_task(&self, task: &str) -> Result<()>;
}

impl PolicyProxy<'_> {
    /// Passes the gate, and gives one outcome for each action.
    pub async fn submit(&self, request: &Request) -> Result<Vec<Outcome>> {
        self.request(Json(request)).await.map(Outcome::unpack)
    }
}

/// What the gate would do with one action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub effect: String,
    pub verdict: crate::rules::Verdict,
    pub rule: String,
}

#[zbus::proxy(
    interface = "org.omatron.Executor1",
    default_service = "org.omatron.Executor1",
    default_path = "/org/omatron/Executor1"
)]
pub trait Executor {
    fn resolve(&self, action: Json<&Action>, origin: Json<&Origin>) -> Result<Json<Facts>>;
    fn survey(&self, with_keybinds: bool) -> Result<Json<Survey>>;
    fn locked(&self) -> Result<bool>;
}

/// The two methods that Executor, Scheduler and Agent each have on their own interface, for Policy alone.
#[zbus::proxy(interface = "org.omatron.Executor1")]
pub trait Performer {
    fn perform(&self, work: Json<&Work>) -> Result<Packed>;
    /// Stops the work with this id, or all of it for an empty one.
    #[zbus(no_autostart)]
    fn cancel(&self, id: &str) -> Result<()>;
}

#[zbus::proxy(
    interface = "org.omatron.Approver1",
    default_service = "org.omatron.Approver1",
    default_path = "/org/omatron/Approver1"
)]
pub trait Approver {
    #[zbus(no_autostart)]
    fn ask(&self, question: Json<&Question>) -> Result<Answer>;
    #[zbus(no_autostart, no_reply)]
    fn withdraw(&self, id: &str) -> Result<()>;
}
