//! Serves the actions as MCP tools, on a stream handed over as a file descriptor.

mod catalogue;
mod reply;
mod session;
mod steps;

use std::os::fd::OwnedFd;
use std::process::ExitCode;

use anyhow::Context;
use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::{Error, Json, Model, Origin, Request, Result};
use omatron_service::Service;
use rmcp::ServiceExt;
use session::Session;
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use zbus::message::Header;

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::McpBridge, async |service| {
        Ok(McpBridge { policy: PolicyProxy::new(&service.connection).await?, service })
    })
}

struct McpBridge {
    service: Service,
    policy: PolicyProxy<'static>,
}

#[zbus::interface(name = "org.omatron.McpBridge1")]
impl McpBridge {
    /// Serves MCP on a Unix stream socket until it closes, and returns at once. The policy's `agents`
    /// rules know the client as `identity`, and the stream is one task.
    async fn serve(&self, stream: zbus::OwnedFd, identity: &str) -> Result<()> {
        let busy = self.service.hold().await;
        let allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
        if !(1..=64).contains(&identity.len()) || !identity.chars().all(allowed) {
            return Err(Error::invalid(
                "an identity is 1 to 64 letters, digits, dots, dashes or underscores",
            ));
        }
        let task = Request::fresh_id();
        let model = Model { identity: identity.into(), ..Model::unnamed(&task) };
        let served = self.session(stream.into(), Origin::Model(model))?;
        let policy = self.policy.clone();
        tokio::spawn(async move {
            let _busy = busy;
            served.await;
            if let Err(error) = policy.end_task(&task).await {
                log::warn!("cannot end the task's grants: {error}");
            }
        });
        Ok(())
    }

    /// As Serve, with the origin given as JSON. For Agent alone, which ends the task itself.
    async fn serve_as(
        &self,
        #[zbus(header)] header: Header<'_>,
        stream: zbus::OwnedFd,
        origin: Json<Origin>,
    ) -> Result<()> {
        let busy = self.service.hold().await;
        self.service.require_caller(&header, ServiceName::Agent).await?;
        let served = self.session(stream.into(), origin.0)?;
        tokio::spawn(async move {
            let _busy = busy;
            served.await;
        });
        Ok(())
    }
}

impl McpBridge {
    /// Serves the stream to its end.
    fn session(&self, stream: OwnedFd, origin: Origin) -> Result<impl Future<Output = ()> + use<>> {
        let hang_up = watch_for_hang_up(&stream).context("MCP needs a connected Unix socket")?;
        let stream = omatron_service::socket::received(stream.into())?;
        self.service.wake(&[ServiceName::Policy, ServiceName::Executor]);
        let session = Session::new(self.policy.clone(), origin);
        Ok(async move {
            match session.serve(stream.into_split()).await {
                Ok(running) => {
                    let calls = running.cancellation_token();
                    tokio::select! {
                        _ = running.waiting() => {}
                        _ = hang_up.ready(Interest::PRIORITY) => calls.cancel(),
                    }
                }
                Err(error) => log::info!("a client left before its first request: {error}"),
            }
        })
    }
}

/// With no interest in the data, only a full close wakes it. A client that closes half still awaits its answers.
#[expect(unsafe_code)]
fn watch_for_hang_up(stream: &OwnedFd) -> std::io::Result<AsyncFd<OwnedFd>> {
    let copy = stream.try_clone()?;
    // SAFETY: it owns the descriptor, which so stays open and the same.
    Ok(unsafe { AsyncFd::register_with_interest(copy, Interest::PRIORITY) }?)
}
