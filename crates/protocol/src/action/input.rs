use super::{Effect, Nature, or_active, payloads};
use crate::{Capability, Error};

payloads! {
    #[derive(Default)]
    pub struct TypeText {
        pub text: String,
        /// "active" (the default), an address from the window list, or part of a class or title.
        pub window: Option<String>,
        /// Press Enter afterwards.
        #[serde(default)]
        pub submit: bool,
    }

    pub struct TypeSecret {
        pub name: String,
        pub window: Option<String>,
        /// Press Enter afterwards.
        #[serde(default)]
        pub submit: bool,
    }

    #[derive(Default)]
    pub struct PressKeys {
        /// Chords, pressed one after another.
        pub keys: Vec<String>,
        pub window: Option<String>,
        /// The pause between chords; 80 by default.
        pub delay_ms: Option<u32>,
    }

    pub struct Mouse {
        pub action: MouseVerb,
        pub x: Option<f64>,
        pub y: Option<f64>,
        /// Where a drag ends.
        pub to_x: Option<f64>,
        pub to_y: Option<f64>,
        /// Pages to scroll, at most 20. Negative is down; -1 by default.
        pub amount: Option<f64>,
    }

    #[derive(Copy, Eq)]
    pub enum MouseVerb {
        Move,
        Click,
        DoubleClick,
        RightClick,
        MiddleClick,
        Scroll,
        Drag,
    }

    pub struct ListKeybinds {
        /// Only those whose description holds this.
        pub query: Option<String>,
    }

    pub struct PressKeybind {
        /// Its description, as the list gives it.
        pub name: String,
    }

    pub struct ReadClipboard {}

    pub struct WriteClipboard {
        pub text: String,
    }
}

/// How typing is described, since the text itself stays out of the audit log.
pub(super) fn typing(verb: &str, text: &str, submit: bool) -> String {
    format!("{verb} {} characters{}", text.chars().count(), and_enter(submit))
}

pub(super) fn and_enter(submit: bool) -> &'static str {
    if submit { " and press Enter" } else { "" }
}

/// The error for typing that stopped early. [`typed_before`] reads the count back.
pub fn stopped_typing(cause: Error, typed: usize, total: usize) -> Error {
    Error::new(cause.kind, format!("{cause} (typed {typed} of {total} characters)"))
}

/// How many characters arrived before this error, so that the caller can keep the rest.
pub fn typed_before(error: &Error) -> usize {
    let count = error.message.rsplit_once("(typed ").and_then(|(_, rest)| rest.split(' ').next());
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}

impl Effect for TypeText {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Type)
    }

    fn describe(&self) -> String {
        typing("Type", &self.text, self.submit)
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }

    fn detail(&self) -> Option<String> {
        Some(self.text.clone())
    }
}

impl Effect for TypeSecret {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Secret)
    }

    fn describe(&self) -> String {
        format!("Type the secret {}{}", self.name, and_enter(self.submit))
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}

impl Effect for PressKeys {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Key)
    }

    fn describe(&self) -> String {
        format!("Press {}", self.keys.join(", "))
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}

impl Effect for Mouse {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Mouse)
    }

    fn describe(&self) -> String {
        let point = |x: Option<f64>, y: Option<f64>| {
            x.zip(y).map_or("the pointer".into(), |(x, y)| format!("{x}, {y}"))
        };
        let at = point(self.x, self.y);
        match self.action {
            MouseVerb::Move => format!("Move the pointer to {at}"),
            MouseVerb::Click => format!("Click at {at}"),
            MouseVerb::DoubleClick => format!("Double-click at {at}"),
            MouseVerb::RightClick => format!("Right-click at {at}"),
            MouseVerb::MiddleClick => format!("Middle-click at {at}"),
            MouseVerb::Scroll => format!("Scroll {} pages at {at}", self.amount.unwrap_or(-1.0)),
            MouseVerb::Drag => format!("Drag from {at} to {}", point(self.to_x, self.to_y)),
        }
    }
}

impl Effect for ListKeybinds {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Observe).read_only()
    }

    fn describe(&self) -> String {
        "List the keybindings".into()
    }
}

impl Effect for PressKeybind {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Key).unconfined_if(true)
    }

    fn describe(&self) -> String {
        format!("Trigger the keybinding {:?}", self.name)
    }
}

impl Effect for ReadClipboard {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Clipboard).read_only()
    }

    fn describe(&self) -> String {
        "Read the clipboard".into()
    }
}

impl Effect for WriteClipboard {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Clipboard)
    }

    fn describe(&self) -> String {
        typing("Copy", &self.text, false)
    }

    fn detail(&self) -> Option<String> {
        Some(self.text.clone())
    }
}
