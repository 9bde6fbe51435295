//! From an action to the job that it would make, and the limits on one.

use std::collections::BTreeMap;

use jiff::{SignedDuration, ZonedDateTime};
use omatron_grammar::commands::{self, Command, Definition};
use omatron_protocol::action::job::{JobChange, JobKind, Jobs, Kind, Routine, Run, Schedule};
use omatron_protocol::{Action, Capability, Error, Request, Result};

use crate::job::Job;
use crate::{calendar, wording};

const MAX_REMINDER_CHARS: usize = 4000;
const MAX_WORK_CHARS: usize = 30_000;
/// Each run of a task is paid for.
const MIN_TASK_SPACING: SignedDuration = SignedDuration::from_mins(1);

fn require(holds: bool, otherwise: impl Into<String>) -> Result<()> {
    holds.ok_or_else(|| Error::invalid(otherwise))
}

/// The job that an action makes, if it is one that makes jobs.
pub fn draft(action: &Action, now: &ZonedDateTime) -> Result<Job> {
    let planned = |kind, text: &str, when: &str, recurrent| {
        calendar::plan(when, recurrent, kind, now).map(|plan| Job::new(kind, text, when, plan, now))
    };
    let job = match action {
        Action::Schedule(Schedule { kind: JobKind::Reminder, text, when, recurrent, .. }) => {
            planned(Kind::Reminder, text, when, *recurrent)?
        }
        Action::Schedule(Schedule { kind: JobKind::Task, text, when, recurrent, capabilities }) => {
            Job { capabilities: capabilities.clone(), ..planned(Kind::Task, text, when, *recurrent)? }
        }
        Action::Jobs(Jobs { change: JobChange::Timer { seconds, name } }) => {
            require((1..=366 * 86_400).contains(seconds), "a timer runs for between a second and a year")?;
            let text = name.clone().unwrap_or_else(|| wording::length(*seconds));
            Job {
                seconds: Some(*seconds),
                ..planned(Kind::Timer, &text, &format!("in {seconds} seconds"), None)?
            }
        }
        Action::Jobs(Jobs {
            change: JobChange::Routine(Routine { name, when, recurrent, run, catch_up }),
        }) => Job {
            run: Some(run.clone()),
            catch_up: *catch_up,
            ..planned(Kind::Routine, name, when, *recurrent)?
        },
        _ => return Err(Error::invalid("that action makes no job")),
    };
    check(&job, now).map(|()| job)
}

pub fn check(job: &Job, now: &ZonedDateTime) -> Result<()> {
    let (kind, limit) =
        (job.kind.name(), if job.kind == Kind::Task { MAX_WORK_CHARS } else { MAX_REMINDER_CHARS });
    require(!job.text.trim().is_empty(), format!("a {kind} needs some text"))?;
    require(job.text.chars().count() <= limit, format!("a {kind} may have at most {limit} characters"))?;
    require(!job.capabilities.contains(&Capability::Secret), "a task can never use secrets")?;
    if let (Kind::Task, Some(repeat), Some(first)) = (job.kind, &job.repeat, job.due) {
        let second = repeat.next_after(&first.to_zoned_datetime(now.time_zone().clone()))?;
        let is_spaced = second.is_none_or(|second| second.duration_since(first) >= MIN_TASK_SPACING);
        require(is_spaced, "a task may run at most once a minute")?;
    }
    match &job.run {
        Some(Run::Script { lang, source }) => script_argv(job, lang, source).map(drop),
        Some(Run::Actions(actions)) => {
            let most = Request::MAX_ACTIONS;
            require((1..=most).contains(&actions.len()), format!("a routine has from 1 to {most} actions"))
        }
        None => Ok(()),
    }
}

/// A routine's script starts as a command's would.
pub fn script_argv(job: &Job, lang: &str, source: &str) -> Result<Vec<String>> {
    require(!source.trim().is_empty(), "the script is empty")?;
    require(!source.contains('\0'), "a script cannot hold a NUL character")?;
    require(
        source.chars().count() <= MAX_WORK_CHARS,
        format!("a script may have at most {MAX_WORK_CHARS} characters"),
    )?;
    let lang = serde_json::from_value(lang.into())
        .map_err(|_| Error::invalid(format!("a script is in bash, python, node or ruby, not {lang:?}")))?;
    let (phrases, run) = (vec!["routine".into()], Some(commands::Run::Script(source.into())));
    Ok(Command::new(&job.id, Definition { phrases, run, lang, ..Definition::default() })
        .argv(&BTreeMap::new())?)
}

/// What the person is told of a new job.
pub fn announcement(job: &Job, now: &ZonedDateTime) -> String {
    let (first, title) = (job.due.map_or_default(|due| wording::moment(due, now)), job.title());
    let expiry = job.expires.map(|expires| format!(" It expires {}.", wording::moment(expires, now)));
    match job.repeat {
        Some(_) if job.kind == Kind::Routine && job.text.ends_with(&job.when) => {
            format!("Set {title}, first {first}.")
        }
        Some(_) => {
            format!("Set {title} to repeat {}, first {first}.{}", job.when, expiry.unwrap_or_default())
        }
        None if job.kind == Kind::Timer => format!("Set {title}, ending {first}."),
        None => format!("Set {title} for {first}."),
    }
}
