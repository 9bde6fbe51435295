//! Carries out the actions that Policy has allowed.

use std::sync::Arc;

use jiff::ZonedDateTime;
use omatron_protocol::action::job::{JobChange, Jobs, Kind, Pick, Run, Schedule};
use omatron_protocol::rules::Verdict;
use omatron_protocol::text::capitalised;
use omatron_protocol::work::Work;
use omatron_protocol::{Action, Error, Json, Outcome, Result};
use serde_json::json;

use crate::job::Job;
use crate::scheduler::Scheduler;
use crate::{calendar, drafts, edits, firing, history, pick, store, wording};

const MAX_JOBS: usize = 5000;
const MAX_JOBS_BY_MODELS: usize = 100;
pub const SNOOZE_SECONDS: u64 = 600;

impl Scheduler {
    pub async fn perform(self: &Arc<Self>, work: &Work) -> Result<Outcome> {
        let now = &calendar::now();
        let change = match &work.action {
            Action::Jobs(Jobs { change }) => change,
            _ => return self.create(work, now).await,
        };
        match change {
            JobChange::Timer { .. } | JobChange::Routine(_) => self.create(work, now).await,
            JobChange::Status(pick) => Ok(Outcome::done(match &pick::matching(pick)?[..] {
                [] => capitalised(&pick::none(pick)) + ".",
                jobs => pick::summary(jobs, false),
            })),
            JobChange::Cancel(pick) => self.cancel(pick).await,
            JobChange::Pause(pick) => self.edit(pick, "Paused", now, |job| edits::pause(job, now)).await,
            JobChange::Resume(pick) => self.edit(pick, "Resumed", now, |job| edits::resume(job, now)).await,
            JobChange::Renew(pick) => self.edit(pick, "Renewed", now, |job| edits::renew(job, now)).await,
            JobChange::Extend { pick, seconds } => {
                self.edit(pick, "Changed", now, |job| edits::extend(job, *seconds, now)).await
            }
            JobChange::Edit { pick, text, when, catch_up } => {
                let change =
                    |job: &mut Job| edits::rewrite(job, text.as_deref(), when.as_deref(), *catch_up, now);
                self.edit(pick, "Changed", now, change).await
            }
            JobChange::Run(pick) => self.run_now(pick).await,
            JobChange::Snooze { job, seconds } => {
                self.snooze(job.as_deref(), seconds.unwrap_or(SNOOZE_SECONDS), now).await
            }
            JobChange::Show { notice } => self.show(notice).await,
            JobChange::Script { job } => self.run_script(&work.id, job).await,
        }
    }

    /// Also refuses a routine that the gate would refuse each time.
    pub async fn draft(&self, action: &Action, now: &ZonedDateTime) -> Result<Job> {
        let job = drafts::draft(action, now)?;
        let Some(Run::Actions(actions)) = &job.run else { return Ok(job) };
        for action in actions {
            if let Action::Command(command) = action {
                omatron_grammar::commands::find(&command.id)?;
            }
            // An error here is about the present, such as a window that is not open yet.
            let explained = self.policy.explain(Json(&firing::unattended(vec![action.clone()]))).await;
            if let Some(step) =
                explained.iter().flat_map(|steps| &steps.0).find(|step| step.verdict != Verdict::Allow)
            {
                return Err(Error::refused(format!(
                    "“{}” cannot run unattended: {}",
                    step.effect, step.rule
                )));
            }
        }
        Ok(job)
    }

    async fn create(&self, work: &Work, now: &ZonedDateTime) -> Result<Outcome> {
        let mut job = Job { by_model: !work.origin.is_person(), ..self.draft(&work.action, now).await? };
        let editor = self.editor().await;
        let others = match job.by_model || job.kind == Kind::Routine {
            true => store::jobs_where(|other| job.by_model && other.by_model || job.replaces(other)).sound,
            false => Vec::new(),
        };
        if job.by_model && others.iter().filter(|other| other.by_model).count() >= MAX_JOBS_BY_MODELS {
            return Err(Error::refused(format!(
                "models have made {MAX_JOBS_BY_MODELS} jobs, which is the limit"
            )));
        }
        let old = others.iter().find(|old| job.replaces(old));
        match old {
            Some(old) => (job.id, job.running) = (old.id.clone(), old.running),
            None if store::jobs().ids().count() >= MAX_JOBS => {
                return Err(Error::failed(format!("there are {MAX_JOBS} jobs, which is the limit")));
            }
            None => {}
        }
        editor.save(old, &job).await?;
        let outcome = announce(&job, now);
        Ok(if old.is_some() { Outcome { undo: None, ..outcome } } else { outcome })
    }

    async fn snooze(&self, name: Option<&str>, seconds: u64, now: &ZonedDateTime) -> Result<Outcome> {
        let shown = history::newest(1, |run| {
            matches!(run.kind, Kind::Reminder | Kind::Timer)
                && name.is_none_or(|name| run.id == name || pick::mentions(&run.text, name))
        })?;
        let shown = shown.first().ok_or_else(|| Error::failed("no such reminder has been shown"))?;
        let again = Schedule::reminder(format!("in {seconds} seconds"), &shown.text);
        // One id for all snoozes of a reminder, so that the button and the voice together make one.
        let job =
            Job { id: format!("{}z", shown.id.trim_end_matches('z')), ..drafts::draft(&again.into(), now)? };
        self.editor().await.save(store::job(&job.id)?.as_ref(), &job).await?;
        Ok(announce(&job, now))
    }

    async fn cancel(&self, pick: &Pick) -> Result<Outcome> {
        let editor = self.editor().await;
        if let Some(id) =
            pick.name.as_deref().filter(|id| store::jobs().contains(id) && store::job(id).is_err())
        {
            store::jobs().remove(id)?;
            editor.tidy().await?;
            return Ok(Outcome::done(format!("Removed the damaged job {id}.")));
        }
        let jobs = pick::chosen(pick)?;
        if *pick == (Pick { all: true, ..Pick::default() }) {
            store::notices().ids().try_for_each(|id| store::notices().remove(&id))?;
        }
        for job in &jobs {
            editor.remove(job).await?;
        }
        editor.tidy().await?;
        drop(editor);
        for job in jobs.iter().filter(|job| job.running) {
            self.stop_run(job).await?;
        }
        Ok(Outcome::done(match &jobs[..] {
            [job] => format!("Cancelled {}.", job.title()),
            _ => format!("Cancelled {}.", wording::count(jobs.len() as u64, pick.noun())),
        }))
    }

    async fn edit(
        &self,
        pick: &Pick,
        verb: &str,
        now: &ZonedDateTime,
        change: impl Fn(&mut Job) -> Result<()>,
    ) -> Result<Outcome> {
        let editor = self.editor().await;
        let olds = pick::chosen(pick)?;
        let mut news = olds.clone();
        news.iter_mut().try_for_each(change)?;
        for (old, new) in olds.iter().zip(&news) {
            editor.save(Some(old), new).await?;
        }
        Ok(Outcome::done(match &news[..] {
            [job] if job.halt.is_some() && job.kind != Kind::Timer => format!("{verb} {}.", job.title()),
            [job] => format!("{verb} {}: {}.", job.title(), job.status(now).trim_start_matches("paused, ")),
            _ => format!("{verb} {}.", wording::count(news.len() as u64, pick.noun())),
        }))
    }
}

fn announce(job: &Job, now: &ZonedDateTime) -> Outcome {
    Outcome::done(drafts::announcement(job, now))
        .with_data(json!({ "id": job.id, "next": job.due.map(|due| wording::exact(due, now)) }))
        .with_undo(JobChange::Cancel(Pick::named(&job.id)).into())
}
