//! What a person can change in a job.

use jiff::{SignedDuration, ZonedDateTime};
use omatron_protocol::action::job::Kind;
use omatron_protocol::{Error, Result};

use crate::job::{Halt, Job, TASK_LIFE};
use crate::{calendar, drafts, due};

pub fn pause(job: &mut Job, now: &ZonedDateTime) -> Result<()> {
    job.halt.get_or_insert(Halt::Paused { since: now.timestamp() });
    Ok(())
}

pub fn resume(job: &mut Job, now: &ZonedDateTime) -> Result<()> {
    match job.halt.take() {
        Some(Halt::Expired) => return Err(Error::failed(format!("{} has expired; renew it", job.title()))),
        Some(Halt::Paused { since }) if job.kind == Kind::Timer => {
            job.due = job.due.and_then(|due| now.timestamp().checked_add(due.duration_since(since)).ok());
        }
        Some(_) if job.repeat.is_some() => job.due = due::next_after(job.repeat.as_ref(), now)?,
        _ => {}
    }
    Ok(())
}

pub fn renew(job: &mut Job, now: &ZonedDateTime) -> Result<()> {
    if job.expires.is_none() {
        return Err(Error::failed(format!("{} does not expire; only repeating tasks do", job.title())));
    }
    (job.expires, job.warned_of_expiry) = (Some(now.timestamp() + TASK_LIFE), false);
    if job.halt.take_if(|halt| *halt == Halt::Expired).is_some() {
        job.due = due::next_after(job.repeat.as_ref(), now)?;
    }
    Ok(())
}

pub fn extend(job: &mut Job, seconds: i64, now: &ZonedDateTime) -> Result<()> {
    if job.repeat.is_some() {
        return Err(Error::failed(format!("{} repeats; give it a new time instead", job.title())));
    }
    let stopped_at = if let Some(Halt::Paused { since }) = job.halt { since } else { now.timestamp() };
    let moved = job.due.and_then(|due| due.checked_add(SignedDuration::from_secs(seconds)).ok());
    if moved.is_none_or(|moved| moved <= stopped_at) {
        return Err(Error::failed(format!("{} cannot move that far: {}", job.title(), job.status(now))));
    }
    job.due = moved;
    Ok(())
}

pub fn rewrite(
    job: &mut Job,
    text: Option<&str>,
    when: Option<&str>,
    catch_up: Option<u64>,
    now: &ZonedDateTime,
) -> Result<()> {
    if let Some(when) = when {
        // "09:00" keeps a daily job daily. A task that was approved to run once never comes to repeat.
        let plan = |recurrent| calendar::plan(when, recurrent, job.kind, now);
        let plan = match job.repeat {
            Some(_) => plan(Some(true)).or_else(|_| plan(None))?,
            None => plan(matches!(job.kind, Kind::Task | Kind::Timer).then_some(false))?,
        };
        job.follow(when, plan, now);
        job.halt.take_if(|halt| *halt != Halt::Expired || job.expires.is_none());
    } else if matches!(job.halt, Some(Halt::Blocked { .. })) {
        resume(job, now)?;
    }
    job.text = text.unwrap_or(&job.text).into();
    job.catch_up = catch_up.or(job.catch_up);
    drafts::check(job, now)
}
