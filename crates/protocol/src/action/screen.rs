use super::{Effect, Nature, payloads};
use crate::Capability;

payloads! {
    pub struct ShowPolicy {}

    #[derive(Default)]
    pub struct Screenshot {
        /// "screen" (the default), a monitor's name, or a window: "active", an address, or part of a class or title.
        pub target: Option<String>,
        /// Also keep it as a file.
        #[serde(default)]
        pub save: bool,
    }
}

impl Effect for ShowPolicy {
    fn nature(&self) -> Nature {
        Nature::headless(Capability::Observe).read_only()
    }

    fn describe(&self) -> String {
        "Read the policy".into()
    }
}

impl Effect for Screenshot {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Screenshot).read_only()
    }

    fn describe(&self) -> String {
        "Take a screenshot".into()
    }

    /// Policy picks no window where this is a monitor's name.
    fn selector(&self) -> Option<&str> {
        self.target.as_deref().filter(|target| *target != "screen")
    }

    fn needs_windows(&self) -> bool {
        true
    }
}
