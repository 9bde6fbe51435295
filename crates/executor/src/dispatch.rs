//! Hands each action to the module that knows it.

use anyhow::{Result, bail};
use omatron_protocol::work::Target;
use omatron_protocol::{Action, Error, Origin, Outcome};
use omatron_service::Service;

use crate::{Context, arrange, system, window, workspace};

/// What lasts from one action to the next.
pub struct Dispatch {
    pub service: Service,
}

impl Dispatch {
    pub fn new(service: Service) -> Self {
        Self { service }
    }

    pub async fn resolve(&self, action: &Action, origin: &Origin) -> Result<Target> {
        match action {
            Action::Window(change) => window::resolve(change).await,
            Action::Workspace(switch) => workspace::resolve(switch, origin).await,
            Action::Arrange(arrange) => arrange::resolve(arrange, origin).await,

            _ => Ok(Target::default()),
        }
    }

    pub async fn perform(&self, cx: &Context<'_>) -> Result<Outcome> {
        match &cx.work.action {
            Action::Window(change) => window::perform(cx, change.clone()).await,
            Action::Workspace(switch) => workspace::perform(cx, switch.clone()).await,
            Action::Arrange(arrange) => arrange::perform(cx, arrange.clone()).await,
            Action::System(action) => system::perform(cx, &action.control).await,
            Action::Notify(notice) => system::notify(&self.service, notice).await,

            other => bail!(Error::invalid(format!("Executor does not do this: {}", other.describe()))),
        }
    }
}
