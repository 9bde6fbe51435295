use crate::{Json, Origin, Result};

#[zbus::proxy(
    interface = "org.omatron.McpBridge1",
    default_service = "org.omatron.McpBridge1",
    default_path = "/org/omatron/McpBridge1"
)]
pub trait McpBridge {
    /// Serves MCP on a socket for an outside client, which `agents` rules know as `identity`.
    fn serve(&self, stream: zbus::OwnedFd, identity: &str) -> Result<()>;
    /// The same for a run of Agent, which alone may fix the origin.
    fn serve_as(&self, stream: zbus::OwnedFd, origin: Json<&Origin>) -> Result<()>;
}
