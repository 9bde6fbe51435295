//! `org.omatron.Agent1`.

use std::sync::Arc;

use omatron_protocol::bus::agent::{Offered, RunState};
use omatron_protocol::bus::{ServiceName, conversation};
use omatron_protocol::text::for_the_bus;
use omatron_protocol::work::Work;
use omatron_protocol::{Action, Error, Json, Origin, Outcome, Result, Role};
use omatron_service::{Busy, Service};
use serde_json::json;
use tokio::sync::{Notify, Semaphore};
use zbus::message::Header;

use crate::router::Router;
use crate::runner::{Runner, SUBAGENT_PERMITS};
use crate::runs::{Kind, Runs};
use crate::{check, learn, outside};

const MAX_TASKS: usize = 20;
const MAX_PROMPT_BYTES: usize = 100_000;

pub struct Agent {
    service: Service,
    router: Router,
    runs: Runs,
    subagent_queue: Arc<Semaphore>,
    cancelled: Notify,
}

#[zbus::interface(name = "org.omatron.Agent1")]
impl Agent {
    /// Starts the work that the gate allowed, and answers at once with its handle as "data.run". For Policy alone.
    async fn perform(
        &self,
        work: Json<Work>,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<(Json<Vec<Outcome>>, Vec<(u32, zbus::OwnedFd)>)> {
        let busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Policy).await?;
        let Work { id, origin, action, .. } = work.0;
        let outcome = match action {
            Action::Agent(task) if speaks_for_the_person(&origin) => {
                self.start_task(&id, &task.prompt, busy).await?
            }
            Action::Delegate(delegate) => self.start_subagents(&id, &origin, delegate.tasks, busy).await?,
            Action::HandOff(task) => outside::hand_off(&task.prompt).await?,
            Action::Learn(draft) => learn::save(draft)?,
            other => {
                return Err(Error::refused(format!(
                    "{origin} cannot have Agent do this: {}",
                    other.describe()
                )));
            }
        };
        Ok(Outcome::pack(vec![outcome]))
    }

    /// Ends the runs that the work with this id started, or every run for an empty one. For Policy alone.
    async fn cancel(&self, id: &str, #[zbus(header)] call: Header<'_>) -> Result<()> {
        let _busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Policy).await?;
        self.runs.stop(id);
        if id.is_empty() {
            self.cancelled.notify_waiters();
        }
        Ok(())
    }

    /// Ends a run and its subagents, by its handle or its job's id. An empty one ends them all.
    async fn stop(&self, run: &str) {
        let _busy = self.service.hold().await;
        self.runs.stop(run);
    }

    /// Waits for a run to end, and answers with its reports in the order of its tasks.
    async fn wait(&self, run: &str) -> Result<Vec<String>> {
        let _busy = self.service.hold().await;
        Ok(self.runs.find(run)?.reports().await?.iter().map(for_the_bus).collect())
    }

    /// The runs that are under way, as a JSON array of objects with "run", "prompt" and "progress".
    async fn runs(&self) -> Json<Vec<RunState>> {
        let _busy = self.service.hold().await;
        Json(self.runs.under_way())
    }

    /// Runs an unattended task under its job's ceiling, and answers with its report. For Scheduler alone.
    async fn run_job(&self, job: &str, prompt: &str, #[zbus(header)] call: Header<'_>) -> Result<String> {
        let _busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Scheduler).await?;
        let runner = Runner::new(&self.service).await?;
        let run = self.runs.begin(Kind::Job, checked(prompt)?, job, None)?;
        runner.job(run.clone()).await;
        Ok(for_the_bus(run.reports().await?.concat()))
    }

    /// Starts the CLI that routes, ahead of a question. For Intent alone.
    async fn prepare(&self, #[zbus(header)] call: Header<'_>) -> Result<()> {
        let busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Intent).await?;
        Ok(self.router.prepare(busy)?)
    }

    /// Puts one question to the CLI that routes, which has no tools. For Intent alone.
    async fn ask(&self, question: String, #[zbus(header)] call: Header<'_>) -> Result<String> {
        let busy = self.service.hold().await;
        self.service.require_caller(&call, ServiceName::Intent).await?;
        tokio::select! {
            answer = self.router.ask(busy.clone(), question) => Ok(for_the_bus(answer?)),
            () = self.cancelled.notified() => Err(Error::cancelled()),
        }
    }

    /// The tools that a CLI offers its model, as JSON. An empty name means the one that runs tasks.
    async fn check(&self, cli: &str) -> Result<Json<Offered>> {
        let _busy = self.service.hold().await;
        Ok(Json(check::check(&self.service.connection, cli).await?))
    }
}

impl Agent {
    pub fn new(service: Service) -> Self {
        let subagent_queue = Arc::new(Semaphore::new(SUBAGENT_PERMITS));
        Self {
            service,
            router: Router::default(),
            runs: Runs::default(),
            subagent_queue,
            cancelled: Notify::new(),
        }
    }

    async fn start_task(&self, cause: &str, prompt: &str, busy: Busy) -> Result<Outcome> {
        let runner = Runner::new(&self.service).await?;
        let run = self.runs.begin(Kind::Task, checked(prompt)?, cause, None)?;
        let outcome = Outcome::done("The agent is working on it").with_data(json!({"run": run.id}));
        in_background(runner.task(run), busy);
        Ok(outcome)
    }

    async fn start_subagents(
        &self,
        cause: &str,
        origin: &Origin,
        tasks: Vec<String>,
        busy: Busy,
    ) -> Result<Outcome> {
        let parent = match origin {
            Origin::Person { .. } => None,
            Origin::Model(model) if model.role != Role::Subagent => Some(model.task.as_str()),
            // A job's subagents would stand outside its ceiling.
            _ => return Err(Error::refused("neither a subagent nor an unattended task can start subagents")),
        };
        if !(1..=MAX_TASKS).contains(&tasks.len()) {
            return Err(Error::invalid(format!("give from 1 to {MAX_TASKS} tasks")));
        }
        tasks.iter().try_for_each(|task| checked(task).map(drop))?;
        let runner = Runner::new(&self.service).await?;
        let run = self.runs.begin(Kind::Subagents, &tasks.join("; "), cause, parent)?;
        let outcome =
            Outcome::done(format!("Started {} subagents", tasks.len())).with_data(json!({"run": run.id}));
        in_background(runner.subagents(run, tasks, self.subagent_queue.clone()), busy);
        Ok(outcome)
    }
}

/// A live model in a call hands long work over. No other model has a tool for it.
fn speaks_for_the_person(origin: &Origin) -> bool {
    origin.is_person() || matches!(origin, Origin::Model(model) if model.identity == conversation::IDENTITY)
}

fn checked(prompt: &str) -> Result<&str> {
    if prompt.trim().is_empty() || prompt.len() > MAX_PROMPT_BYTES {
        return Err(Error::invalid(format!("a task takes from 1 to {MAX_PROMPT_BYTES} bytes")));
    }
    Ok(prompt)
}

fn in_background(run: impl Future<Output = ()> + Send + 'static, busy: Busy) {
    tokio::spawn(async move {
        run.await;
        drop(busy);
    });
}
