use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A kind of action that the policy allows, asks about or denies as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    Observe,
    Screenshot,
    Workspace,
    Focus,
    Manage,
    Launch,
    Type,
    Key,
    Mouse,
    Clipboard,
    Browser,
    Secret,
    Run,
    Write,
    System,
    Command,
    Notify,
    Memory,
    Schedule,
    Delegate,
}

impl Capability {
    /// Each capability, its name in the policy, and what it covers.
    const TABLE: [(Self, &str, &str); 20] = [
        (Self::Observe, "observe", "list windows and keybindings, read a window's text, ask for status"),
        (Self::Screenshot, "screenshot", "take screenshots"),
        (Self::Workspace, "workspace", "switch workspaces"),
        (Self::Focus, "focus", "focus windows"),
        (Self::Manage, "manage", "move, resize and close windows"),
        (Self::Launch, "launch", "open apps and links"),
        (Self::Type, "type", "type text"),
        (Self::Key, "key", "press keys and keybindings"),
        (Self::Mouse, "mouse", "move, click and scroll"),
        (Self::Clipboard, "clipboard", "read and set the clipboard"),
        (Self::Browser, "browser", "use Omatron's own browser"),
        (Self::Secret, "secret", "type a stored secret"),
        (Self::Run, "run", "run programs in the sandbox"),
        (Self::Write, "write", "write and edit files"),
        (Self::System, "system", "volume, media, brightness, theme, radios, power"),
        (Self::Command, "command", "run your own and plugins' commands"),
        (Self::Notify, "notify", "show a notification or speak"),
        (Self::Memory, "memory", "keep and recall preferences and notes"),
        (Self::Schedule, "schedule", "reminders, routines and tasks"),
        (Self::Delegate, "delegate", "start agents and subagents"),
    ];

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::TABLE.iter().map(|row| row.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|capability| capability.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn covers(self) -> &'static str {
        Self::TABLE[self as usize].2
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_wire_names() {
        for capability in Capability::all() {
            assert_eq!(serde_json::to_value(capability).unwrap(), capability.name());
        }
    }
}
