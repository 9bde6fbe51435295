use super::{Effect, Nature, Performer, payloads};
use crate::Capability;

payloads! {
    pub struct Schedule {
        pub kind: JobKind,
        /// What to remind of, or what the agent is to do.
        pub text: String,
        /// A time in words, such as "tomorrow 15:00", or a systemd OnCalendar expression.
        pub when: String,
        #[serde(default)]
        pub recurrent: bool,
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
        Cancel(String),
    }
}

impl Effect for Schedule {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Schedule).by(Performer::Scheduler)
    }

    fn describe(&self) -> String {
        let kind = if self.kind == JobKind::Task { "task" } else { "reminder" };
        format!("Schedule a {kind}: {}", self.when)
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
        Nature::headless(Capability::Schedule).by(Performer::Scheduler).person_only()
    }

    fn describe(&self) -> String {
        match &self.change {
            JobChange::Cancel(job) => format!("Cancel the job {job}"),
        }
    }
}
