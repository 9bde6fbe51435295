use crate::Result;

#[zbus::proxy(
    interface = "org.omatron.Speech1",
    default_service = "org.omatron.Speech1",
    default_path = "/org/omatron/Speech1"
)]
pub trait Speech {
    fn start(&self, mode: &str) -> Result<()>;
    fn stop(&self) -> Result<()>;
    fn cancel(&self) -> Result<()>;
}
