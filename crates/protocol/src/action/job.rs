use super::{Action, Effect, Nature, Performer, payloads};
use crate::Capability;

payloads! {
    pub struct Schedule {
        pub kind: JobKind,
        /// What to remind of, or what the agent is to do.
        pub text: String,
        /// A time in words, such as "tomorrow 15:00" or "every weekday at 8:30 am", or a systemd OnCalendar expression.
        pub when: String,
        /// Whether it repeats. Leave it out where `when` says so.
        #[serde(default)]
        pub recurrent: Option<bool>,
        /// All that a task may use. The person approves this list once.
        #[serde(default)]
        pub capabilities: Vec<Capability>,
    }

    #[derive(Copy, Eq)]
    pub enum JobKind {
        Reminder,
        Task,
    }

    /// What a person does with jobs besides making a reminder or task.
    pub struct Jobs {
        pub change: JobChange,
    }

    pub enum JobChange {
        Timer { seconds: u64, name: Option<String> },
        /// Replaces a repeating routine of the same name.
        Routine(Routine),
        /// Says what is due when.
        Status(Pick),
        Cancel(Pick),
        Pause(Pick),
        /// Also unblocks a routine that failed.
        Resume(Pick),
        Run(Pick),
        Renew(Pick),
        /// Moves the next time; earlier, if negative.
        Extend { pick: Pick, seconds: i64 },
        Edit { pick: Pick, text: Option<String>, when: Option<String>, catch_up: Option<u64> },
        /// Shows a reminder again later: the last one shown, unless `job` names another.
        Snooze { job: Option<String>, seconds: Option<u64> },
        /// Shows a notification that Scheduler has waiting.
        Show { notice: String },
        /// Runs the script of the routine with this id.
        Script { job: String },
    }

    pub struct Routine {
        pub name: String,
        pub when: String,
        #[serde(default)]
        pub recurrent: Option<bool>,
        pub run: Run,
        /// How many seconds late it may still run.
        #[serde(default)]
        pub catch_up: Option<u64>,
    }

    pub enum Run {
        Actions(Vec<Action>),
        Script { lang: String, source: String },
    }

    /// Which jobs are meant. More than one is an error, unless `all` is set.
    #[derive(Default)]
    #[serde(default)]
    pub struct Pick {
        pub kind: Option<Kind>,
        /// An id, or words of the job's text.
        pub name: Option<String>,
        /// The length that a timer was set to.
        pub seconds: Option<u64>,
        pub all: bool,
    }

    #[derive(Copy, Eq)]
    pub enum Kind {
        Reminder,
        Timer,
        Routine,
        Task,
    }
}

impl Schedule {
    pub fn reminder(when: impl Into<String>, text: impl Into<String>) -> Self {
        let (when, text) = (when.into(), text.into());
        Self { kind: JobKind::Reminder, text, when, recurrent: None, capabilities: Vec::new() }
    }
}

impl Routine {
    pub fn new(name: impl Into<String>, when: impl Into<String>, actions: Vec<Action>) -> Self {
        let (name, when) = (name.into(), when.into());
        Self { name, when, recurrent: None, run: Run::Actions(actions), catch_up: None }
    }
}

impl Pick {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub fn noun(&self) -> &'static str {
        self.kind.map_or("job", Kind::name)
    }
}

impl std::fmt::Display for Pick {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", if self.all { "every" } else { "the" }, self.noun())?;
        self.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reminder => "reminder",
            Self::Timer => "timer",
            Self::Routine => "routine",
            Self::Task => "task",
        }
    }
}

impl From<JobChange> for Action {
    fn from(change: JobChange) -> Self {
        Jobs { change }.into()
    }
}

impl Effect for Schedule {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Schedule).by(Performer::Scheduler)
    }

    fn describe(&self) -> String {
        let kind = if self.kind == JobKind::Task { "task" } else { "reminder" };
        let repeating = if self.recurrent == Some(true) { "repeating " } else { "" };
        format!("Schedule a {repeating}{kind}: {}", self.when)
    }

    fn detail(&self) -> Option<String> {
        Some(self.text.clone())
    }

    fn ceiling(&self) -> Option<&[Capability]> {
        (self.kind == JobKind::Task).then_some(&self.capabilities)
    }
}

impl Effect for Jobs {
    fn nature(&self) -> Nature {
        let nature = match self.change {
            JobChange::Show { .. } => Nature::headless(Capability::Notify),
            JobChange::Script { .. } => Nature::headless(Capability::Command),
            JobChange::Status(_) => Nature::headless(Capability::Schedule).read_only(),
            _ => Nature::headless(Capability::Schedule),
        };
        nature.by(Performer::Scheduler).person_only()
    }

    fn describe(&self) -> String {
        match &self.change {
            JobChange::Timer { seconds, .. } => format!("Set a timer for {seconds} s"),
            JobChange::Routine(routine) => format!("Schedule the routine {}: {}", routine.name, routine.when),
            JobChange::Status(pick) => format!("Tell when {pick} is due"),
            JobChange::Cancel(pick) => format!("Cancel {pick}"),
            JobChange::Pause(pick) => format!("Pause {pick}"),
            JobChange::Resume(pick) => format!("Resume {pick}"),
            JobChange::Run(pick) => format!("Run {pick} now"),
            JobChange::Renew(pick) => format!("Renew {pick}"),
            JobChange::Extend { pick, seconds } => format!("Move {pick} by {seconds} s"),
            JobChange::Edit { pick, .. } => format!("Edit {pick}"),
            JobChange::Snooze { .. } => "Snooze a reminder".into(),
            JobChange::Show { notice } => format!("Show the notification {notice}"),
            JobChange::Script { job } => format!("Run the script of the routine {job}"),
        }
    }

    fn detail(&self) -> Option<String> {
        match &self.change {
            JobChange::Routine(routine) => Some(routine.run.to_string()),
            JobChange::Edit { text, .. } => text.clone(),
            _ => None,
        }
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Script { source, .. } => f.write_str(source),
            Self::Actions(actions) => {
                f.write_str(&actions.iter().map(|action| action.describe()).collect::<Vec<_>>().join("; "))
            }
        }
    }
}
