//! The desktop as Executor reports it, the same for every compositor.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The compositor's own handle for a window, written `0x…`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct WindowId(pub u64);

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl std::str::FromStr for WindowId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        number.map(Self).ok_or_else(|| format!("{text:?} is not a window address"))
    }
}

impl TryFrom<String> for WindowId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<WindowId> for String {
    fn from(id: WindowId) -> Self {
        id.to_string()
    }
}

/// In the global logical coordinates that pointer actions use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workspace {
    /// Unknown for a destination that does not exist yet.
    pub id: Option<i64>,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Window {
    pub address: WindowId,
    pub class: String,
    pub title: String,
    pub initial_class: String,
    pub initial_title: String,
    pub pid: u32,
    /// The full path of its program, or empty.
    pub exe: String,
    pub tags: Vec<String>,
    pub workspace: Workspace,
    pub monitor: String,
    pub rect: Rect,
    pub focused: bool,
    pub visible: bool,
    pub floating: bool,
    pub fullscreen: bool,
    pub maximized: bool,
    pub pinned: bool,
    /// A terminal, by its tag, class or program.
    pub terminal: bool,
    /// One of Omatron's own, such as its browser. No desktop input of a model reaches it.
    pub own: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Monitor {
    pub name: String,
    pub rect: Rect,
    pub scale: f64,
    pub focused: bool,
    pub workspace: Workspace,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Keybind {
    /// As [`crate::Chord`] shows it.
    pub chord: String,
    pub description: String,
    pub release: bool,
}

/// What Speech, Intent and `omatronctl` may know without an action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Survey {
    pub compositor: String,
    pub locked: bool,
    /// The most recently focused first.
    pub windows: Vec<Window>,
    pub monitors: Vec<Monitor>,
    /// Empty unless asked for.
    pub keybinds: Vec<Keybind>,
}

impl Survey {
    pub fn focused(&self) -> Option<&Window> {
        self.windows.iter().find(|window| window.focused)
    }
}
