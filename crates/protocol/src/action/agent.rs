use super::{Effect, Nature, Performer, payloads};
use crate::Capability;

payloads! {
    pub struct Delegate {
        /// From 1 to 20 instructions, each complete in itself.
        pub tasks: Vec<String>,
    }

    /// Starts the confined agent, whose every action then passes the gate.
    pub struct RunAgent {
        pub prompt: String,
    }

    /// Gives a prompt to the person's own coding agent, which Omatron does not confine.
    pub struct HandOff {
        pub prompt: String,
    }
}

fn delegation() -> Nature {
    Nature::headless(Capability::Delegate).by(Performer::Agent)
}

impl Effect for Delegate {
    fn nature(&self) -> Nature {
        delegation()
    }

    fn describe(&self) -> String {
        format!("Start {} subagents", self.tasks.len())
    }

    fn detail(&self) -> Option<String> {
        Some(self.tasks.join("\n"))
    }
}

impl Effect for RunAgent {
    fn nature(&self) -> Nature {
        delegation()
    }

    fn describe(&self) -> String {
        "Start the agent".into()
    }

    fn detail(&self) -> Option<String> {
        Some(self.prompt.clone())
    }
}

impl Effect for HandOff {
    fn nature(&self) -> Nature {
        Nature { on_desktop: true, ..delegation() }.person_only().destructive_if(true)
    }

    fn describe(&self) -> String {
        "Hand over to your own agent, outside Omatron's policy".into()
    }

    fn detail(&self) -> Option<String> {
        Some(self.prompt.clone())
    }
}
