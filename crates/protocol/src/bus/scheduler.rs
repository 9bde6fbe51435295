use crate::{Json, Result};

#[zbus::proxy(
    interface = "org.omatron.Scheduler1",
    default_service = "org.omatron.Scheduler1",
    default_path = "/org/omatron/Scheduler1"
)]
pub trait Scheduler {
    fn list(&self) -> Result<Json<Vec<serde_json::Value>>>;
}
