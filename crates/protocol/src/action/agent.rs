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

    /// Saves a command that a model drafted or proposed, once the person has read it.
    pub struct Learn {
        pub id: String,
        /// Its entry in `commands.jsonc`.
        pub command: serde_json::Value,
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

impl Effect for Learn {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Command).by(Performer::Agent).unconfined_if(true)
    }

    fn describe(&self) -> String {
        format!("Save the command {}, to run offline from now on without asking", self.id)
    }

    fn detail(&self) -> Option<String> {
        let field = |(name, value): (&String, &serde_json::Value)| match value.as_str() {
            Some(text) if text.contains('\n') => format!("{name}:\n    {}", text.replace('\n', "\n    ")),
            Some(text) => format!("{name}: {text}"),
            None => format!("{name}: {value}"),
        };
        Some(self.command.as_object()?.iter().map(field).collect::<Vec<_>>().join("\n"))
    }
}
