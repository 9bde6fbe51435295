//! `org.omatron.Executor1`.

use std::sync::Mutex;

use omatron_protocol::bus::ServiceName;
use omatron_protocol::desktop::Survey;
use omatron_protocol::work::{Facts, Work};
use omatron_protocol::{Action, Error, Json, Origin, Outcome, Result};
use omatron_service::Service;
use tokio_util::sync::CancellationToken;
use zbus::message::Header;

use crate::dispatch::Dispatch;
use crate::{Context, compositor};

pub struct Executor {
    service: Service,
    dispatch: Dispatch,
    running: Mutex<Vec<(String, CancellationToken)>>,
}

impl Executor {
    pub fn new(service: Service) -> Self {
        Self { dispatch: Dispatch::new(service.clone()), service, running: Mutex::default() }
    }

    async fn run(&self, work: &Work, cancel: &CancellationToken) -> Result<Outcome> {
        let context = Context { service: &self.service, work, cancel };
        let performed = Box::pin(self.dispatch.perform(&context));
        // Typing stops by itself, so that it can say how far it came.
        if matches!(work.action, Action::Dictate(_) | Action::Type(_)) {
            return Ok(performed.await?);
        }
        Ok(cancel.run_until_cancelled(performed).await.ok_or_else(Error::cancelled)??)
    }
}

/// Reading a large page or folder leaves megabytes that the allocator would keep.
#[expect(unsafe_code)]
fn release_memory() {
    // SAFETY: it takes the allocator's lock, and touches only free memory.
    unsafe { libc::malloc_trim(0) };
}

#[zbus::interface(name = "org.omatron.Executor1")]
impl Executor {
    /// Finds out what an action would land on, and whether the screen is locked. It changes nothing.
    /// Like every method here, it answers only the owner of org.omatron.Policy1.
    async fn resolve(
        &self,
        #[zbus(header)] call: Header<'_>,
        action: Json<Action>,
        origin: Json<Origin>,
    ) -> Result<Json<Facts>> {
        let _busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Policy).await?;
        let (on_desktop, needs_windows) = (action.0.nature().on_desktop, action.0.needs_windows());
        let mut facts = Facts::default();
        if on_desktop || needs_windows {
            facts = compositor::with(move |compositor| {
                let locked = on_desktop && compositor.locked()?;
                let seen = if needs_windows { compositor.snapshot()? } else { Default::default() };
                Ok(Facts { locked, windows: seen.windows, monitors: seen.monitors, ..facts })
            })
            .await?;
        }
        if !facts.locked {
            facts.target = Box::pin(self.dispatch.resolve(&action.0, &origin.0)).await?;
        }
        Ok(Json(facts))
    }

    /// The compositor's name, its lock state, windows and monitors, and on request its keybindings.
    async fn survey(&self, #[zbus(header)] call: Header<'_>, with_keybinds: bool) -> Result<Json<Survey>> {
        let _busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Policy).await?;
        let survey = compositor::with(move |compositor| {
            let seen = compositor.snapshot()?;
            let binds = if with_keybinds { compositor.binds()? } else { Vec::new() };
            Ok(Survey {
                compositor: compositor.name().into(),
                locked: compositor.locked()?,
                windows: seen.windows,
                monitors: seen.monitors,
                keybinds: binds.iter().map(Into::into).collect(),
            })
        });
        Ok(Json(survey.await?))
    }

    /// Whether the screen is locked.
    async fn locked(&self, #[zbus(header)] call: Header<'_>) -> Result<bool> {
        let _busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Policy).await?;
        Ok(compositor::with(|compositor| compositor.locked()).await?)
    }

    /// Carries out one allowed action and checks that it happened. A screenshot comes as a descriptor.
    #[zbus(out_args("outcomes", "images"))]
    async fn perform(
        &self,
        #[zbus(header)] call: Header<'_>,
        work: Json<Work>,
    ) -> Result<(Json<Vec<Outcome>>, Vec<(u32, zbus::OwnedFd)>)> {
        let _busy = self.service.hold().await;
        // Listed before the caller is checked, so that a Cancel right behind this call finds it.
        let cancel = CancellationToken::new();
        self.running.lock().unwrap().push((work.0.id.clone(), cancel.clone()));
        let outcome = match self.service.require_caller(&call, ServiceName::Policy).await {
            Ok(()) => self.run(&work.0, &cancel).await,
            Err(refusal) => Err(refusal),
        };
        cancel.cancel();
        self.running.lock().unwrap().retain(|(_, cancel)| !cancel.is_cancelled());
        release_memory();
        Ok(Outcome::pack(vec![outcome?]))
    }

    /// Stops the work with this id, or all work for an empty one.
    async fn cancel(&self, #[zbus(header)] call: Header<'_>, id: &str) -> Result<()> {
        let _busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Policy).await?;
        let running = self.running.lock().unwrap();
        running.iter().filter(|(own, _)| id.is_empty() || own == id).for_each(|(_, cancel)| cancel.cancel());
        Ok(())
    }
}
