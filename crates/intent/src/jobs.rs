//! What the intents for timers, reminders, routines and tasks do.

use anyhow::{Result, bail};
use omatron_protocol::action::job::{JobChange, JobKind, Kind, Pick, Routine, Schedule};
use omatron_protocol::action::system::{Control, Feature, State};
use omatron_protocol::{Action, Capability};

use crate::actions::Slots;

fn pick(slots: Slots, kind: Option<Kind>) -> Result<Pick> {
    Ok(Pick {
        kind: kind.or(slots.optional("kind")?),
        name: slots.optional_id("name"),
        seconds: slots.optional("length")?,
        all: slots.optional("all")?.unwrap_or(false),
    })
}

pub fn action(slots: Slots) -> Result<Action> {
    let timer = || pick(slots, Some(Kind::Timer));
    let change = match slots.0.intent.as_str() {
        "timer.set" => JobChange::Timer { seconds: slots.get("seconds")?, name: slots.optional_id("name") },
        "timer.cancel" => JobChange::Cancel(timer()?),
        "timer.status" => JobChange::Status(timer()?),
        "timer.pause" => JobChange::Pause(timer()?),
        "timer.resume" => JobChange::Resume(timer()?),
        "timer.increase" => JobChange::Extend { pick: timer()?, seconds: slots.get("seconds")? },
        "timer.decrease" => JobChange::Extend { pick: timer()?, seconds: -slots.get::<i64>("seconds")? },
        "reminder.snooze" => JobChange::Snooze { job: None, seconds: slots.optional("seconds")? },
        "job.list" => JobChange::Status(Pick { all: true, ..pick(slots, None)? }),
        "job.cancel" => JobChange::Cancel(pick(slots, None)?),
        "job.reschedule" => JobChange::Edit {
            pick: pick(slots, None)?,
            text: None,
            when: Some(slots.id("when")?),
            catch_up: None,
        },
        "job.change" => match slots.id("change")?.as_str() {
            "run" => JobChange::Run(pick(slots, None)?),
            "pause" => JobChange::Pause(pick(slots, None)?),
            "resume" => JobChange::Resume(pick(slots, None)?),
            _ => JobChange::Renew(pick(slots, None)?),
        },
        "reminder.set" => {
            let time = slots
                .optional_id("hour")
                .map_or_else(|| slots.id("when"), |hour| Ok(format!("at {hour}")))?;
            let when: Vec<String> = slots.optional_id("day").into_iter().chain([time]).collect();
            let text = slots.optional_id("text").unwrap_or_else(|| "Reminder".into());
            return Ok(Schedule::reminder(when.join(" "), text).into());
        }
        "task.set" => {
            let verb = slots.optional_id("verb").unwrap_or_else(|| "Check".into());
            let reminder = Schedule::reminder(slots.id("when")?, format!("{verb} {}", slots.id("text")?));
            let capabilities = vec![Capability::Run, Capability::Notify];
            return Ok(Schedule { kind: JobKind::Task, capabilities, ..reminder }.into());
        }
        intent => bail!("{intent} has no action"),
    };
    Ok(change.into())
}

pub fn routine(slots: Slots, actions: Vec<Action>) -> Result<Action> {
    let when = slots.id("when")?;
    // A routine replaces one of the same name, so the name holds its time.
    let name = format!("{} {when}", slots.id("request")?);
    Ok(JobChange::Routine(Routine::new(name, when, actions)).into())
}

/// The end of "mute for an hour" or "mute until five".
pub fn unmute_later(slots: Slots) -> Result<Option<Action>> {
    let when = slots
        .optional::<u64>("seconds")?
        .map(|seconds| format!("in {seconds} seconds"))
        .or(slots.optional_id("until"));
    let unmute = Control::Switch { what: Feature::Mute, state: State::Off };
    Ok(when.map(|when| JobChange::Routine(Routine::new("unmute", when, vec![unmute.into()])).into()))
}
