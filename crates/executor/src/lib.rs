//! Performs one action and checks that it happened. It decides nothing.

mod accessibility;
mod arrange;
mod browser;
mod command;
mod compositor;
mod dispatch;
mod files;
mod input;
mod interface;
mod launch;
mod memory;
mod overlays;
mod processes;
mod redact;
mod run;
mod screenshot;
mod session;
mod severity;
mod system;
mod visit;
mod wayland;
mod window;
mod workspace;

use std::process::ExitCode;

use omatron_protocol::bus::ServiceName;
use omatron_protocol::work::Work;
use omatron_service::Service;
use tokio_util::sync::CancellationToken;

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::Executor, async |service| Ok(interface::Executor::new(service)))
}

/// What an action is performed with.
struct Context<'a> {
    service: &'a Service,
    work: &'a Work,
    /// Cancelling drops the action's future. Threads watch this instead.
    cancel: &'a CancellationToken,
}

impl Context<'_> {
    /// Runs blocking work on the compositor, on a thread.
    async fn on_desktop<T: Send + 'static>(
        &self,
        task: impl FnOnce(&dyn compositor::Compositor, &Work, &CancellationToken) -> anyhow::Result<T>
        + Send
        + 'static,
    ) -> anyhow::Result<T> {
        let (work, cancel) = (self.work.clone(), self.cancel.clone());
        compositor::with(move |compositor| task(compositor, &work, &cancel)).await
    }
}
