//! A job, as it is stored.

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use omatron_protocol::Capability;
use omatron_protocol::action::job::{Kind, Run};
use omatron_protocol::bus::scheduler::{JobState, ListedJob};
use omatron_protocol::text::shorten;
use serde::{Deserialize, Serialize};

use crate::calendar::{Plan, Repeat};
use crate::wording;

/// How long a repeating task lasts unless it is renewed.
pub const TASK_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
const EXPIRY_NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The name of its file.
    #[serde(skip)]
    pub id: String,
    pub kind: Kind,
    pub text: String,
    /// The time as it was given. Only `due` and `repeat` count.
    pub when: String,
    /// Nothing once its last run has begun.
    pub due: Option<Timestamp>,
    pub repeat: Option<Repeat>,
    /// The time zone in which `due` was worked out.
    pub zone: Option<String>,
    pub halt: Option<Halt>,
    #[serde(default)]
    pub running: bool,
    /// How many seconds late a routine or task may still run.
    pub catch_up: Option<u64>,
    /// A timer's length.
    pub seconds: Option<u64>,
    /// A routine's work.
    pub run: Option<Run>,
    /// For display. Policy keeps the list that binds the task.
    #[serde(default)]
    pub capabilities: Vec<Capability>,
    pub expires: Option<Timestamp>,
    #[serde(default)]
    pub warned_of_expiry: bool,
    #[serde(default)]
    pub by_model: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    Paused { since: Timestamp },
    Blocked { cause: String },
    Expired,
}

impl Job {
    pub fn new(kind: Kind, text: &str, when: &str, plan: Plan, now: &ZonedDateTime) -> Self {
        // No vowels, so that an id is never a word of a job's text.
        let letter = || char::from(fastrand::choice(*b"bcdfghjkmnpqrstvwx23456789").unwrap_or(b'x'));
        let mut job = Self {
            id: std::iter::repeat_with(letter).take(8).collect(),
            kind,
            text: text.into(),
            when: String::new(),
            due: None,
            repeat: None,
            zone: None,
            halt: None,
            running: false,
            catch_up: None,
            seconds: None,
            run: None,
            capabilities: Vec::new(),
            expires: None,
            warned_of_expiry: false,
            by_model: false,
        };
        job.follow(when, plan, now);
        job
    }

    pub fn follow(&mut self, when: &str, plan: Plan, now: &ZonedDateTime) {
        let is_lasting_task = self.kind == Kind::Task && plan.repeat.is_some();
        self.expires = is_lasting_task.then(|| self.expires.unwrap_or(now.timestamp() + TASK_LIFE));
        (self.when, self.due, self.repeat) = (when.trim().into(), Some(plan.first), plan.repeat);
        self.zone = zone_name(now);
    }

    /// A routine takes the place of one with its name. One that runs once must do the same thing, too.
    pub fn replaces(&self, old: &Self) -> bool {
        let is_namesake = self.kind == Kind::Routine && old.kind == Kind::Routine && self.text == old.text;
        is_namesake
            && match (&self.repeat, &old.repeat) {
                (Some(_), Some(_)) => true,
                (None, None) => self.run == old.run && !old.running,
                _ => false,
            }
    }

    /// It only shows a notification.
    pub fn is_alert(&self) -> bool {
        matches!(self.kind, Kind::Reminder | Kind::Timer)
    }

    /// When the notice of its expiry is due, or after that, the expiry itself.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        self.expires?
            .checked_sub(if self.warned_of_expiry { SignedDuration::ZERO } else { EXPIRY_NOTICE })
            .ok()
    }

    /// When its timer is to fire.
    pub fn wake(&self) -> Option<Timestamp> {
        self.due.into_iter().chain(self.next_deadline()).min().filter(|_| self.halt.is_none())
    }

    /// "the reminder “call Sam”".
    pub fn title(&self) -> String {
        format!("the {} “{}”", self.kind.name(), shorten(&self.text, 60))
    }

    fn time_left(&self, at: Timestamp) -> String {
        let left = self.due.map_or(0.0, |due| due.duration_since(at).as_secs_f64());
        format!("{} left", wording::length(left.round() as u64))
    }

    /// When it is next due, or why it is not.
    pub fn status(&self, now: &ZonedDateTime) -> String {
        match (&self.halt, self.due) {
            (Some(Halt::Paused { since }), _) if self.kind == Kind::Timer => {
                format!("paused, {}", self.time_left(*since))
            }
            (Some(Halt::Paused { .. }), _) => "paused".into(),
            (Some(Halt::Blocked { cause }), _) => format!("blocked: {}", shorten(cause, 200)),
            (Some(Halt::Expired), _) => "expired".into(),
            (None, Some(_)) if self.kind == Kind::Timer => self.time_left(now.timestamp()),
            (None, Some(due)) => wording::moment(due, now),
            (None, None) => "running".into(),
        }
    }

    pub fn listed(self, is_off: bool, now: &ZonedDateTime) -> ListedJob {
        let state = match self.halt {
            Some(Halt::Paused { .. }) => JobState::Paused,
            Some(Halt::Blocked { .. }) => JobState::Blocked,
            Some(Halt::Expired) => JobState::Expired,
            None if self.running => JobState::Running,
            None if is_off => JobState::Held,
            None => JobState::Waiting,
        };
        let exact = |moment| wording::exact(moment, now);
        ListedJob {
            status: self.status(now)
                + if state == JobState::Held { ", held while Omatron is off" } else { "" },
            state,
            next: self.due.filter(|_| self.halt.is_none() || self.repeat.is_none()).map(exact),
            expires: self.expires.map(exact),
            recurrent: self.repeat.is_some(),
            kind: Some(self.kind),
            id: self.id,
            text: self.text,
            when: self.when,
            capabilities: self.capabilities,
            run: self.run,
            catch_up: self.catch_up,
        }
    }
}

pub fn zone_name(now: &ZonedDateTime) -> Option<String> {
    now.time_zone().iana_name().map(String::from)
}
