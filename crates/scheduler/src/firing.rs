//! Runs what is due. A run is claimed on disk before it starts, so a kill never makes it happen twice.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use omatron_protocol::action::job::{JobChange, Pick, Run};
use omatron_protocol::bus::agent::AgentProxy;
use omatron_protocol::bus::scheduler::RunResult;
use omatron_protocol::text::for_the_bus;
use omatron_protocol::{Action, Error, ErrorKind, Origin, Outcome, Request, Via};
use omatron_service::switch;

use crate::due::{self, Event};
use crate::job::{Halt, Job};
use crate::notices::Notice;
use crate::scheduler::Scheduler;
use crate::{calendar, history, login, pick, store, timers, wording};

pub fn unattended(actions: Vec<Action>) -> Request {
    Request::new(Origin::Person { via: Via::Routine }, actions)
}

/// What Policy knows a routine's run by.
fn request_id(job: &Job) -> String {
    format!("job-{}", job.id)
}

impl Scheduler {
    /// Makes the timers agree with the files, and catches up on whatever was missed.
    pub async fn sync(self: &Arc<Self>) -> Result<()> {
        for job in store::marked(self.restore_timers()).await? {
            self.in_background(|scheduler| async move {
                if !job.is_alert() {
                    scheduler.systemd.wait_for_desktop().await;
                }
                scheduler.fire(&job.id).await
            })
            .await;
        }
        self.deliver(0).await
    }

    /// Answers with the jobs that cannot wait for a timer.
    async fn restore_timers(&self) -> Result<Vec<Job>> {
        let editor = self.editor().await;
        if !switch::is_off() {
            self.systemd.stop_all(&[timers::SWITCH_WATCHES]).await?;
        }
        let (all, now) = (store::all_jobs(), calendar::now());
        for (id, cause) in &all.damaged {
            Notice::damaged(cause).queue(id)?;
        }
        let mut stray: HashSet<String> =
            self.systemd.active(&[timers::JOB_TIMERS]).await?.into_iter().collect();
        if !all.sound.is_empty() {
            login::install(&self.systemd).await?;
        }
        let mut pressing = Vec::new();
        for job in all.sound {
            let is_armed = timers::name(&job).is_some_and(|timer| stray.remove(&timer));
            let was_interrupted = job.running && !editor.running.contains(&job.id);
            if was_interrupted
                || due::has_moved(&job, &now)
                || job.wake().is_some_and(|wake| wake <= now.timestamp())
            {
                pressing.push(job);
            } else if !is_armed && let Err(error) = self.systemd.arm(&job).await {
                Notice::damaged(&format!("{error:#}")).queue(&job.id)?;
            }
        }
        for timer in stray {
            self.systemd.stop(&timer).await?;
        }
        editor.tidy().await.map(|()| pressing)
    }

    /// Does what is due for one job, which may be nothing.
    pub async fn fire(self: &Arc<Self>, id: &str) -> Result<()> {
        if self.is_held().await? {
            return Ok(());
        }
        store::marked(async {
            if let Some((job, result)) = self.claim(id).await? {
                // How it went is in its history and its notice.
                let _ = self.run(&job, result, true).await?;
            }
            self.deliver(0).await
        })
        .await
    }

    /// Whether the kill switch is set. If so, its removal will start a sync.
    pub async fn is_held(&self) -> Result<bool> {
        if switch::is_off() {
            let _editor = self.editor().await;
            self.systemd.watch_switch().await?;
        }
        Ok(switch::is_off())
    }

    /// Moves the job on, and answers with it if it is to run now.
    async fn claim(&self, id: &str) -> Result<Option<(Job, RunResult)>> {
        let mut editor = self.editor().await;
        let old = match store::job(id) {
            Ok(Some(job)) => job,
            Ok(None) => return Ok(None),
            Err(error) => return Notice::damaged(&format!("{error:#}")).queue(id).map(|()| None),
        };
        let (mut job, now) = (old.clone(), calendar::now());
        let events = due::advance(&mut job, editor.running.contains(id), &now)?;
        // Notices come first, so that a kill loses none. Queuing one again only replaces it.
        for notice in events.iter().filter_map(|&event| Notice::of_event(&job, event, &now)) {
            notice.queue(id)?;
        }
        editor.save(Some(&old), &job).await?;
        let mut claimed = None;
        for event in events {
            match event {
                Event::Fire(due) if job.is_alert() => history::record(&job, punctuality(due, &now), ""),
                Event::Fire(due) => {
                    editor.running.insert(id.into());
                    claimed = Some((job.clone(), punctuality(due, &now)));
                }
                Event::Missed(due) => {
                    history::record(
                        &job,
                        RunResult::Missed,
                        &format!("it was due {}", wording::exact(due, &now)),
                    );
                }
                Event::Overlap => history::record(&job, RunResult::Missed, "its last run was still going"),
                Event::Interrupted => {
                    history::record(&job, RunResult::Interrupted, "the service was stopped")
                }
                Event::ExpiresSoon | Event::Expired => {}
            }
        }
        Ok(claimed)
    }

    /// An extra run, which leaves the next time as it is. A task takes too long to wait for.
    pub async fn run_now(self: &Arc<Self>, pick: &Pick) -> Result<Outcome, Error> {
        let mut editor = self.editor().await;
        let old = pick::chosen(&Pick { all: false, ..pick.clone() })?.remove(0);
        let (job, title) = (Job { running: true, ..old.clone() }, old.title());
        if job.is_alert() {
            Notice::alert(&job, Timestamp::now()).queue(&job.id)?;
            history::record(&job, RunResult::Done, "");
            drop(editor);
            self.deliver(0).await?;
            return Ok(Outcome::done(format!("Sent {title}.")));
        }
        if job.expires.is_some_and(|expires| expires <= Timestamp::now()) {
            return Err(Error::failed(format!("{title} has expired; renew it")));
        }
        if editor.running.contains(&job.id) {
            return Err(Error::failed(format!("{title} is running already")));
        }
        editor.save(Some(&old), &job).await?;
        editor.running.insert(job.id.clone());
        drop(editor);
        if job.run.is_some() {
            let output = store::marked(self.run(&job, RunResult::Done, false)).await??;
            return Ok(Outcome::done(format!("Ran {title}.")).with_data(output));
        }
        self.in_background(|scheduler| async move {
            let _ = store::marked(scheduler.run(&job, RunResult::Done, true)).await?;
            scheduler.deliver(0).await
        })
        .await;
        Ok(Outcome::done(format!("Started {title}. Its report will come as a notification.")))
    }

    /// Runs a claimed routine or task, and records how it went. The outer error is the record's.
    async fn run(&self, job: &Job, if_done: RunResult, notify: bool) -> Result<Result<String, Error>> {
        let ran = self.work(job).await;
        let (result, detail) = match &ran {
            Ok(report) => (if_done, report),
            Err(Error { kind: ErrorKind::Refused | ErrorKind::Cancelled, message }) => {
                (RunResult::Refused, message)
            }
            Err(Error { message, .. }) => (RunResult::Failed, message),
        };
        let blocks = result == RunResult::Failed && job.run.is_some() && job.repeat.is_some();
        let notify = notify && (ran.is_err() || self.is_news(job).await);
        let mut editor = self.editor().await;
        editor.running.remove(&job.id);
        history::record(job, result, detail);
        if let Some(old) = store::job(&job.id)? {
            if notify {
                Notice::of_run(job, result, detail, blocks).queue(&job.id)?;
            }
            // A routine that was rewritten meanwhile is not the one that failed.
            let blocked = (blocks && old.run == job.run).then(|| Halt::Blocked { cause: detail.clone() });
            editor
                .save(Some(&old), &Job { running: false, halt: blocked.or(old.halt.clone()), ..old.clone() })
                .await?;
        }
        Ok(ran)
    }

    /// Whether a success is worth a notification: it has an answer, or nobody was there to see it.
    async fn is_news(&self, job: &Job) -> bool {
        match &job.run {
            None => true,
            Some(Run::Actions(actions)) if actions.iter().any(|action| action.nature().read_only) => true,
            Some(_) => self.policy.survey(false).await.is_ok_and(|survey| survey.0.locked),
        }
    }

    pub async fn stop_run(&self, job: &Job) -> Result<(), Error> {
        if job.run.is_some() {
            return self.policy.cancel(&request_id(job)).await;
        }
        // It fails only where Agent is not running, and then neither is the task.
        let _ = AgentProxy::new(&self.service.connection).await?.stop(&job.id).await;
        Ok(())
    }

    async fn work(&self, job: &Job) -> Result<String, Error> {
        let actions = match &job.run {
            None => {
                return AgentProxy::new(&self.service.connection)
                    .await?
                    .run_job(&job.id, &for_the_bus(&job.text))
                    .await;
            }
            Some(Run::Actions(actions)) => actions.clone(),
            Some(Run::Script { .. }) => vec![JobChange::Script { job: job.id.clone() }.into()],
        };
        let outcomes = self.policy.submit(&Request { id: request_id(job), ..unattended(actions) }).await?;
        let said = outcomes.iter().map(|outcome| outcome.data.as_str().unwrap_or(&outcome.message));
        Ok(said.collect::<Vec<_>>().join("\n"))
    }
}

fn punctuality(due: Timestamp, now: &ZonedDateTime) -> RunResult {
    if now.timestamp().duration_since(due) > due::GRACE { RunResult::Late } else { RunResult::Done }
}
