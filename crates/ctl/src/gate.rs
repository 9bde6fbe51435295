//! The kill switch, the lease, approvals, and raw requests.

use anyhow::Result;
use omatron_policy::file::Policy;
use omatron_policy::lease;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::bus::{ServiceName, owner};
use omatron_protocol::{Action, Error, Origin, Request, Via};
use omatron_service::{jsonc, switch};

use crate::{approver, connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Stop everything, and refuse every request until `on`
    Off,
    /// Undo `off`
    On,
    /// Withdraw waiting approvals, and stop work under way and agents
    Cancel,
    /// Answer approvals on this terminal, where no panel runs
    Approve,
    /// Let models do for a while, without asking, what would ask. Never what is denied or dangerous
    Lease {
        /// Minutes, or `off`. Left out, it shows the time left
        #[arg(value_name = "MINUTES|off")]
        length: Option<String>,
    },
    /// Send actions through the gate as JSON, and print each outcome as a line of JSON
    Do {
        /// Such as '{"do": "workspace", "workspace": "3"}'
        #[arg(required = true)]
        actions: Vec<String>,
        /// Send them as a model would, to try the policy
        #[arg(long)]
        model: bool,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Off => {
                switch_off().await?;
                out!("Omatron is off. `omatronctl on` switches it on.");
            }
            Self::On => {
                switch::set_off(false)?;
                out!("Omatron is on.");
            }
            Self::Cancel => PolicyProxy::new(&connect().await?).await?.cancel_all().await?,
            Self::Approve => approver::serve(&connect().await?).await?,
            Self::Lease { length } => {
                match length.as_deref() {
                    Some("off") => lease::revoke()?,
                    Some(minutes) => {
                        let minutes = minutes
                            .parse()
                            .map_err(|_| Error::invalid("a lease takes whole minutes, or `off`"))?;
                        lease::grant(&Policy::load()?, minutes)?;
                    }
                    None => {}
                }
                out!("Lease: {}", crate::status::lease_text(Policy::load().ok().as_ref()));
            }
            Self::Do { actions, model } => submit(&actions, model).await?,
        }
        Ok(())
    }
}

/// The file alone is enough, so this works without a bus. The call also ends agents that are thinking.
pub async fn switch_off() -> Result<()> {
    switch::set_off(true)?;
    lease::revoke()?;
    if let Ok(connection) = connect().await
        && owner(&connection, ServiceName::Agent.bus_name()).await.is_some()
    {
        PolicyProxy::new(&connection).await?.cancel_all().await?;
    }
    Ok(())
}

async fn submit(actions: &[String], as_model: bool) -> Result<()> {
    let parse = |json: &String| {
        serde_json::from_str::<Action>(json)
            .map_err(|error| Error::invalid(jsonc::with_hint(&error.to_string())))
    };
    let mut request = Request::new(
        Origin::Person { via: Via::Typed },
        actions.iter().map(parse).collect::<Result<_, _>>()?,
    );
    let connection = connect().await?;
    if as_model {
        request.origin = None;
    } else {
        request.approver = approver::own(&connection).await?;
    }
    for outcome in PolicyProxy::new(&connection).await?.submit(&request).await? {
        out!("{}", serde_json::to_string(&outcome)?);
    }
    Ok(())
}
