use super::{Effect, Nature, payloads};
use crate::Capability;

payloads! {
    pub struct Memory {
        pub action: MemoryVerb,
        /// For remember, the preference's name.
        pub key: Option<String>,
        /// The preference's value, the note, or what to look for. Never a secret or an email address.
        pub text: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum MemoryVerb {
        Remember,
        Note,
        Recall,
        Forget,
    }
}

impl Effect for Memory {
    fn nature(&self) -> Nature {
        let nature = Nature::headless(Capability::Memory);
        if self.action == MemoryVerb::Recall { nature.read_only() } else { nature }
    }

    fn describe(&self) -> String {
        match self.action {
            MemoryVerb::Remember => "Remember a preference",
            MemoryVerb::Note => "Keep a note",
            MemoryVerb::Recall => "Read the memory",
            MemoryVerb::Forget => "Forget a preference or note",
        }
        .into()
    }

    fn detail(&self) -> Option<String> {
        let parts: Vec<&str> = [&self.key, &self.text].into_iter().flatten().map(String::as_str).collect();
        (!parts.is_empty()).then(|| parts.join(": "))
    }
}
