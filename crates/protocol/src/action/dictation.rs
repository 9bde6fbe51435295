use super::input::typing;
use super::{Effect, Nature, or_active, payloads};
use crate::Capability;

payloads! {
    /// Delivers a person's words to a window without running or submitting them.
    pub struct Dictate {
        pub text: String,
        pub window: Option<String>,
        pub submit: bool,
    }

    /// Deletes what was just dictated.
    pub struct Erase {
        pub characters: u32,
        pub window: Option<String>,
        /// When the person began to ask, in milliseconds since the epoch. Input between the dictation and
        /// then may have moved the cursor.
        #[serde(default)]
        pub asked_at: Option<i64>,
    }
}

impl Effect for Dictate {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Type).person_only()
    }

    fn describe(&self) -> String {
        typing("Dictate", &self.text, self.submit)
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}

impl Effect for Erase {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Type).person_only()
    }

    fn describe(&self) -> String {
        format!("Erase {} dictated characters", self.characters)
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}
