use super::{Effect, Nature, or_active, payloads};
use crate::Capability;

payloads! {
    pub struct ReadWindow {
        /// "active" (the default), an address from the window list, or part of a class or title.
        pub window: Option<String>,
    }

    pub struct ClickNamed {
        pub name: String,
        /// Its role, where several controls share the name.
        pub role: Option<String>,
        pub window: Option<String>,
    }

    /// Policy itself waits for the window; Executor waits for the text.
    pub struct WaitFor {
        /// "active" (the default), or part of a class or title.
        pub window: Option<String>,
        pub text: Option<String>,
        /// 10,000 by default, 60,000 at most.
        pub timeout_ms: Option<u32>,
    }
}

impl WaitFor {
    pub fn timeout(&self) -> std::time::Duration {
        std::time::Duration::from_millis(self.timeout_ms.unwrap_or(10_000).min(60_000).into())
    }
}

impl Effect for ReadWindow {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Observe).read_only()
    }

    fn describe(&self) -> String {
        "Read the window's text".into()
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}

impl Effect for ClickNamed {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Mouse)
    }

    fn describe(&self) -> String {
        format!("Click {:?}", self.name)
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}

impl Effect for WaitFor {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Observe).read_only()
    }

    fn describe(&self) -> String {
        if self.text.is_some() { "Wait for text" } else { "Wait for a window" }.into()
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}
