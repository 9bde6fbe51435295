//! Carries out runs: a task, an unattended job, or subagents side by side.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::bus::{HUD, ServiceName, owner};
use omatron_protocol::text::shorten;
use omatron_protocol::{Error, ErrorKind, Event, Json, Model, Origin, Result, Role};
use omatron_service::notify::Notification;
use omatron_service::providers::Choice;
use omatron_service::settings::agent::Agent as Limits;
use omatron_service::{Service, Settings, paths, switch};
use tokio::sync::{Semaphore, mpsc};

use crate::cli::Launch;
use crate::program::Program;
use crate::runs::{Kind, Run};
use crate::session::Session;
use crate::{briefs, outside, report};

pub const MAX_SUBAGENTS: usize = 8;
/// Divisible by every limit up to [`MAX_SUBAGENTS`], so that one queue serves a setting that can change.
pub const SUBAGENT_PERMITS: usize = 840;

/// The settings as they were when a run began.
pub struct Runner {
    service: Service,
    policy: PolicyProxy<'static>,
    choice: Choice,
    limits: Limits,
}

impl Runner {
    /// Fails if no run could start, so that whoever asked hears of it at once.
    pub async fn new(service: &Service) -> Result<Self> {
        let settings = Settings::load()?;
        let choice = Choice::runner(&settings)?;
        omatron_sandbox::bubblewrap()?;
        Program::locate(&choice.provider.to_string()).await?;
        service.wake(&[ServiceName::McpBridge]);
        let policy = PolicyProxy::new(&service.connection).await?;
        Ok(Self { service: service.clone(), policy, choice, limits: settings.agent })
    }

    pub async fn task(self, run: Arc<Run>) {
        if self.limits.visible_runs {
            let ctl = paths::sibling("omatronctl");
            outside::try_start(&["xdg-terminal-exec", &ctl.to_string_lossy(), "agent", "watch", &run.id])
                .await;
        }
        let origin = model(self.choice.provider.to_string(), Role::Agent, &run.id);
        let ending = self.drive(&run, &origin, briefs::TASK, &run.prompt).await;
        self.conclude(&run, ending.map(|report| vec![report])).await;
    }

    pub async fn job(self, run: Arc<Run>) {
        let ending = self.drive(&run, &Origin::Job { id: run.cause.clone() }, briefs::JOB, &run.prompt).await;
        self.conclude(&run, ending.map(|report| vec![report])).await;
    }

    pub async fn subagents(self, run: Arc<Run>, tasks: Vec<String>, queue: Arc<Semaphore>) {
        let share = SUBAGENT_PERMITS / self.limits.max_subagents.clamp(1, MAX_SUBAGENTS);
        let (this, run, queue) = (&self, &run, &queue);
        let subagents = (1..).zip(tasks).map(|(number, task)| async move {
            let _turn = run.stop.run_until_cancelled(queue.acquire_many(share as u32)).await;
            let report = this.subagent(run, number, &task).await;
            report.unwrap_or_else(|error| format!("This subagent failed: {error}"))
        });
        let reports = join_all(subagents).await;
        self.conclude(run, if run.stop.is_cancelled() { Err(Error::cancelled()) } else { Ok(reports) }).await;
    }

    async fn subagent(&self, run: &Run, number: usize, task: &str) -> Result<String> {
        let scratch = tempfile::Builder::new()
            .prefix("scratch-")
            .tempdir_in("/tmp")
            .map_err(anyhow::Error::from)?
            .keep();
        let origin = model(format!("sub-{number}"), Role::Subagent, &format!("{}-{number}", run.id));
        let report = self.drive(run, &origin, &briefs::subagent(&scratch), task).await;
        // What it wrote stays for the agent that asked.
        let _ = std::fs::remove_dir(scratch);
        report
    }

    /// One CLI process, within the limits.
    async fn drive(&self, run: &Run, origin: &Origin, brief: &str, prompt: &str) -> Result<String> {
        let (lines, mut progress) = mpsc::unbounded_channel();
        let total = self.limits.max_run_sec.max(1);
        let working = async {
            let ending = tokio::select! {
                biased;
                () = run.stop.cancelled() => Err(Error::cancelled()),
                refusal = switched_off() => Err(refusal),
                () = tokio::time::sleep(Duration::from_secs(total)) => {
                    Err(Error::failed(format!("the run was stopped after {total} s (agent.maxRunSec)")))
                }
                answer = self.converse(origin, brief, prompt, lines) => answer,
            };
            if let Origin::Model(model) = origin {
                let _ = self.policy.end_task(&model.task).await;
            }
            ending
        };
        let announcing = async {
            while let Some(line) = progress.recv().await {
                let line = shorten(&line, 300);
                let text = if run.kind == Kind::Subagents { format!("{origin}: {line}") } else { line };
                run.note(text.clone());
                self.service.emit(Event::Progress { run: run.id.clone(), text }).await;
            }
        };
        tokio::join!(working, announcing).0
    }

    async fn converse(
        &self,
        origin: &Origin,
        brief: &str,
        prompt: &str,
        progress: mpsc::UnboundedSender<String>,
    ) -> Result<String> {
        if self.policy.usable(Json(origin)).await?.0.is_empty() {
            return Err(Error::refused(format!(
                "the policy lets {origin} do nothing, so it was not started"
            )));
        }
        let what = format!(
            "a task of {} characters for {origin}, and what its tools return",
            prompt.chars().count()
        );
        self.policy.record_sent(&self.choice.destination(), &what).await?;
        let _ = progress.send(format!("Starting {}", self.choice.provider.label()));
        let idle = Duration::from_secs(self.limits.idle_sec.max(1));
        let launch = Launch::new(self.choice.clone(), briefs::with_context(brief), true)?;
        let starting = Session::start(&launch, Some((&self.service.connection, origin)));
        let slow = |_| {
            Error::failed(format!(
                "{} did not start within {} s",
                self.choice.provider.label(),
                idle.as_secs()
            ))
        };
        let mut session = tokio::time::timeout(idle, starting).await.map_err(slow)??;
        Ok(session.answer(prompt, idle, move |line| drop(progress.send(line))).await?)
    }

    async fn conclude(&self, run: &Run, ending: Result<Vec<String>>) {
        let text = match &ending {
            Ok(reports) if reports.iter().all(String::is_empty) => {
                "The agent finished without a report.".into()
            }
            Ok(reports) => reports.join("\n\n"),
            Err(error) if error.kind == ErrorKind::Cancelled => "The agent was stopped.".into(),
            Err(error) => error.message.clone(),
        };
        let ok = ending.is_ok();
        let saved = report::save(run, self.choice.provider.label(), ok, &text);
        let saved = saved.inspect_err(|error| log::warn!("{error:#}"));
        run.end(ending);
        self.service.emit(Event::Recap { run: run.id.clone(), ok, text: shorten(&text, 4000) }).await;
        if run.kind != Kind::Task {
            return;
        }
        if owner(&self.service.connection, HUD).await.is_none() {
            let _ = Notification::new(&text).show(&self.service.connection).await;
        }
        if let Some(path) = saved.ok().filter(|_| self.limits.open_report) {
            outside::try_start(&["xdg-open", &path.to_string_lossy()]).await;
        }
    }
}

fn model(identity: String, role: Role, task: &str) -> Origin {
    Origin::Model(Model { identity, claimed: None, role, task: task.into() })
}

/// Policy watches the switch only while an action runs, and a run spends most of its time between them.
async fn switched_off() -> Error {
    loop {
        match switch::check() {
            Ok(()) => tokio::time::sleep(Duration::from_millis(250)).await,
            Err(refusal) => return refusal,
        }
    }
}
