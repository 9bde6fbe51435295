//! What the person is told about jobs.

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use omatron_protocol::action::job::Kind;
use omatron_protocol::bus::scheduler::RunResult;
use omatron_protocol::text::capitalised;
use serde::{Deserialize, Serialize};

use crate::due::{Event, GRACE};
use crate::job::Job;
use crate::{store, wording};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notice {
    pub job: String,
    /// A notice replaces the job's last one with the same topic, if that is still waiting.
    pub topic: String,
    pub title: String,
    pub body: String,
    /// Set for a reminder or timer.
    pub due: Option<Timestamp>,
}

impl Notice {
    fn new(topic: &str, title: &str, body: String) -> Self {
        Self { topic: topic.into(), title: title.into(), body, ..Self::default() }
    }

    pub fn alert(job: &Job, due: Timestamp) -> Self {
        let title = if job.kind == Kind::Timer { "Timer finished" } else { "Reminder" };
        Self { due: Some(due), ..Self::new("due", title, job.text.clone()) }
    }

    pub fn damaged(cause: &str) -> Self {
        Self::new("damaged", "A job cannot run", cause.into())
    }

    pub fn of_event(job: &Job, event: Event, now: &ZonedDateTime) -> Option<Self> {
        let about =
            |topic, title, more: String| Some(Self::new(topic, title, format!("{}\n{more}", job.text)));
        let renew = format!("Renew it in the panel, or with: omatronctl job-renew {}", job.id);
        match event {
            Event::Fire(due) => job.is_alert().then(|| Self::alert(job, due)),
            Event::Missed(due) if job.repeat.is_none() => {
                about("missed", "A job was missed", format!("It was due {}.", wording::moment(due, now)))
            }
            Event::Missed(_) | Event::Overlap => None,
            Event::Interrupted => {
                about("interrupted", "A job was interrupted", "It may not have finished.".into())
            }
            Event::ExpiresSoon => about(
                "expiry",
                "A task expires soon",
                format!("It stops {}. {renew}", wording::moment(job.expires?, now)),
            ),
            Event::Expired => about("expiry", "A task has expired", renew),
        }
    }

    pub fn of_run(job: &Job, result: RunResult, detail: &str, is_blocked: bool) -> Self {
        let ending = match result {
            RunResult::Refused => "was refused",
            RunResult::Failed if is_blocked => "failed, and is blocked until you edit or resume it",
            RunResult::Failed => "failed",
            _ => "ran",
        };
        let title = format!("{} {ending}", capitalised(&job.title()));
        // Each report of a task is kept. A routine's last word is enough.
        let topic =
            if job.kind == Kind::Task { Timestamp::now().as_millisecond().to_string() } else { "ran".into() };
        Self::new(&topic, &title, detail.into())
    }

    pub fn queue(self, job: &str) -> Result<()> {
        let stem: String = job.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        store::notices().write(&format!("{stem}-{}", self.topic), &Self { job: job.into(), ..self })
    }

    /// After a kill, a reminder may be queued while its job still waits to be claimed.
    pub fn is_claimed(&self) -> bool {
        self.due.is_none()
            || !store::job(&self.job).is_ok_and(|job| job.is_some_and(|job| job.due == self.due))
    }

    pub fn full_title(&self, now: &ZonedDateTime) -> String {
        match self.due.filter(|&due| now.timestamp().duration_since(due) > GRACE) {
            Some(due) => format!("{} (late: due {})", self.title, wording::moment(due, now)),
            None => self.title.clone(),
        }
    }
}
