//! Policy's D-Bus edge, which also works out who is calling.

use std::collections::HashMap;
use std::sync::Mutex;

use omatron_protocol::action::Performer;
use omatron_protocol::bus::gate::Explanation;
use omatron_protocol::bus::intent::IntentProxy;
use omatron_protocol::bus::{self, ServiceName};
use omatron_protocol::desktop::Survey;
use omatron_protocol::text::shorten;
use omatron_protocol::{Capability, Error, Json, Model, Origin, Outcome, Request, Result, Role, Via};
use omatron_service::{Service, paths};
use tokio_util::sync::CancellationToken;
use zbus::message::Header;

use crate::audit::{self, Entry, Kind};
use crate::decide::is_usable;
use crate::gate::{Gate, Passage};
use crate::grants::Grants;

const MOST_REQUESTS_AT_ONCE: usize = 256;

pub struct PolicyService {
    gate: Gate,
    /// Requests under way, by their sender and id.
    running: Mutex<HashMap<(String, String), CancellationToken>>,
}

/// The services that serve an origin, and so may state it.
fn servers_of(origin: &Origin) -> &'static [ServiceName] {
    use ServiceName::*;
    match origin {
        Origin::Person { via: Via::Voice } => &[Intent, Speech],
        Origin::Person { via: Via::Typed } => &[Intent, Speech, Scheduler],
        Origin::Person { via: Via::Routine } => &[Scheduler],
        Origin::Model(Model { role: Role::Proposal, .. }) => &[Intent],
        Origin::Model(Model { role: Role::Agent, .. }) => &[McpBridge, Conversation],
        Origin::Model(_) | Origin::Job { .. } => &[McpBridge],
    }
}

fn sender(call: &Header<'_>) -> String {
    call.sender().map_or_default(ToString::to_string)
}

impl PolicyService {
    pub async fn new(service: Service) -> anyhow::Result<Self> {
        Ok(Self { gate: Gate::new(service).await?, running: Mutex::default() })
    }

    fn running(&self) -> std::sync::MutexGuard<'_, HashMap<(String, String), CancellationToken>> {
        self.running.lock().expect("no panic holds this lock")
    }

    async fn calling_service(&self, call: &Header<'_>, among: &[ServiceName]) -> Option<ServiceName> {
        for &service in among {
            if self.gate.service.is_from(call, service).await {
                return Some(service);
            }
        }
        None
    }

    /// Whether the caller is the `omatronctl` that is installed beside this program.
    async fn is_from_ctl(&self, call: &Header<'_>) -> bool {
        let (connection, sender) = (&self.gate.service.connection, sender(call));
        let process = bus::ask_daemon::<u32>(connection, "GetConnectionUnixProcessID", &sender).await;
        let program =
            process.ok().and_then(|process| std::fs::read_link(format!("/proc/{process}/exe")).ok());
        program.is_some_and(|program| program == paths::sibling("omatronctl"))
    }

    async fn require_persons_side(&self, call: &Header<'_>) -> Result<()> {
        use ServiceName::*;
        let services = [Speech, Intent, Scheduler, Agent, Conversation];
        if self.calling_service(call, &services).await.is_some() || self.is_from_ctl(call).await {
            return Ok(());
        }
        Err(Error::refused("only Omatron's own services and omatronctl may ask this"))
    }

    /// The stated origin if the caller serves that kind, and otherwise an unnamed model.
    async fn origin(&self, call: &Header<'_>, stated: Option<&Origin>) -> Origin {
        if let Some(origin) = stated {
            let typed = *origin == Origin::Person { via: Via::Typed };
            if self.calling_service(call, servers_of(origin)).await.is_some()
                || (typed && self.is_from_ctl(call).await)
            {
                return origin.clone();
            }
        }
        // Unique names start again with each bus, so the task also names this process.
        Origin::Model(Model::unnamed(format!("{}{}", std::process::id(), sender(call))))
    }

    async fn passage(
        &self,
        call: &Header<'_>,
        mut request: Request,
        cancel: CancellationToken,
    ) -> Passage<'_> {
        let origin = self.origin(call, request.origin.as_ref()).await;
        if request.origin.as_ref() != Some(&origin) {
            // A stranger's account of what the person said would mislead the card.
            (request.heard, request.approver) = (None, None);
        }
        Passage { gate: &self.gate, request, origin, sender: sender(call), cancel }
    }
}

#[zbus::interface(name = "org.omatron.Policy1")]
impl PolicyService {
    /// Takes a request, as JSON, through the gate. Answers with the outcomes as JSON, and with any
    /// images by the index of their outcome. A caller that is not Omatron's own is an unnamed model.
    async fn request(
        &self,
        request: Json<Request>,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<(Json<Vec<Outcome>>, Vec<(u32, zbus::OwnedFd)>)> {
        let _busy = self.gate.service.hold().await;
        let Json(mut request) = request;
        if request.id.is_empty() {
            request.id = Request::fresh_id();
        }
        let (key, cancel) = ((sender(&call), request.id.clone()), CancellationToken::new());
        {
            let mut running = self.running();
            if running.len() >= MOST_REQUESTS_AT_ONCE || running.contains_key(&key) {
                return Err(Error::invalid(format!(
                    "requests under way need distinct ids, and are {MOST_REQUESTS_AT_ONCE} at most"
                )));
            }
            running.insert(key.clone(), cancel.clone());
        }
        let outcomes = self.passage(&call, request, cancel).await.run().await;
        self.running().remove(&key);
        outcomes.map(Outcome::pack)
    }

    /// Withdraws or stops the caller's own request with this id.
    async fn cancel(&self, id: String, #[zbus(header)] call: Header<'_>) {
        let _busy = self.gate.service.hold().await;
        if let Some(request) = self.running().get(&(sender(&call), id)) {
            request.cancel();
        }
    }

    /// Withdraws every approval, and stops all work and all agents.
    async fn cancel_all(&self) -> Result<()> {
        let _busy = self.gate.service.hold().await;
        self.running().values().for_each(CancellationToken::cancel);
        for performer in [Performer::Executor, Performer::Agent] {
            // One that is not running has nothing to stop.
            let _ = self.gate.performer(performer).await?.cancel("").await;
        }
        let _ = IntentProxy::new(&self.gate.service.connection).await?.cancel().await;
        Ok(())
    }

    /// The lock state, windows, monitors and, if asked, keybindings, as JSON. Not for models.
    async fn survey(&self, with_keybinds: bool, #[zbus(header)] call: Header<'_>) -> Result<Json<Survey>> {
        let _busy = self.gate.service.hold().await;
        self.require_persons_side(&call).await?;
        self.gate.executor.survey(with_keybinds).await
    }

    /// The effect, verdict and rule for each action of a request, as JSON. Nothing runs. Not for models.
    async fn explain(
        &self,
        request: Json<Request>,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<Json<Vec<Explanation>>> {
        let _busy = self.gate.service.hold().await;
        self.require_persons_side(&call).await?;
        self.passage(&call, request.0, CancellationToken::new()).await.explain().await.map(Json)
    }

    /// The capabilities that an origin is not denied outright, as JSON.
    async fn usable(&self, origin: Json<Origin>) -> Result<Json<Vec<Capability>>> {
        let _busy = self.gate.service.hold().await;
        let (policy, grants) = (self.gate.policy_file()?, Grants::load()?);
        Ok(Json(Capability::all().filter(|&one| is_usable(&policy, &grants, &origin.0, one)).collect()))
    }

    /// Audits that a service is about to send something to a host. If this fails, it must not send.
    async fn record_sent(
        &self,
        destination: String,
        what: String,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<()> {
        let _busy = self.gate.service.hold().await;
        let service = self.calling_service(&call, &ServiceName::ALL).await;
        let who = service
            .ok_or_else(|| Error::refused("only Omatron's own services write to the audit log"))?
            .program()
            .into();
        self.gate.policy()?;
        let (effect, destination) = (shorten(&what, 500), shorten(&destination, 500));
        Ok(audit::append(Entry { event: Kind::Sent, who, effect, destination, ..Entry::default() })?)
    }

    /// Drops the grants that were made for one task, or the capabilities approved for one job.
    async fn end_task(&self, task: String) -> Result<()> {
        let _busy = self.gate.service.hold().await;
        let end = |grants: &mut Grants| {
            let before = grants.grants.len();
            grants.grants.retain(|grant| grant.task.as_ref() != Some(&task));
            grants.jobs.remove(&task).is_some() || grants.grants.len() < before
        };
        if end(&mut Grants::load()?) {
            Grants::update(|grants| Ok(end(grants)))?;
        }
        Ok(())
    }
}
