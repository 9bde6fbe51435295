//! Everything that Omatron can do or see. A variant's doc comment is its description for models.

pub mod accessibility;
pub mod agent;
pub mod browser;
pub mod dictation;
pub mod files;
pub mod input;
pub mod job;
pub mod launch;
pub mod memory;
pub mod screen;
pub mod system;
pub mod window;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Capability;

/// The JSON key that names the variant.
pub const TAG: &str = "do";

/// Declares the enum together with its one dispatch, so that no variant can lack an [`Effect`].
macro_rules! actions {
    ($($(#[$attribute:meta])* $variant:ident($payload:ty),)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "do", rename_all = "snake_case")]
        pub enum Action {
            $($(#[$attribute])* $variant($payload),)*
        }

        impl std::ops::Deref for Action {
            type Target = dyn Effect;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$variant(payload) => payload,)*
                }
            }
        }

        $(impl From<$payload> for Action {
            fn from(payload: $payload) -> Self {
                Self::$variant(payload)
            }
        })*
    };
}

actions! {
    /// Show what the policy lets you do. Read it before planning around a refusal.
    Policy(screen::ShowPolicy),
    /// List the open windows and the monitors.
    Windows(window::ListWindows),
    /// Focus, close, move or resize a window, or change its state.
    Window(window::ChangeWindow),
    /// Switch to a workspace, or focus a monitor.
    Workspace(window::SwitchWorkspace),
    /// Change the layout: focus by direction, flip the split, move or gather workspaces.
    Arrange(window::Arrange),
    /// Take a screenshot. Windows that you may not see are masked.
    Screenshot(screen::Screenshot),
    /// Open an installed app.
    Launch(launch::Launch),
    /// Open a web address in the person's own browser.
    OpenUrl(launch::OpenUrl),
    /// Run one of the person's declared commands.
    Command(launch::RunCommand),
    /// Type text into a window.
    Type(input::TypeText),
    /// Type a stored secret, by name, into the app that it is tied to. You never see its value.
    TypeSecret(input::TypeSecret),
    /// Press keys in a window, such as "ctrl+s" or "Return".
    Key(input::PressKeys),
    /// Move the pointer, click, scroll or drag, in the coordinates of the window list.
    Mouse(input::Mouse),
    /// List the desktop's keybindings that have a description.
    Keybinds(input::ListKeybinds),
    /// Trigger a desktop keybinding by its description.
    Keybind(input::PressKeybind),
    /// Read the clipboard's text.
    ClipboardRead(input::ReadClipboard),
    /// Put text on the clipboard.
    ClipboardWrite(input::WriteClipboard),
    /// Control sound, media, brightness, the theme, radios, power and devices, or ask for their status.
    System(system::System),
    /// Show the person a notification.
    Notify(system::Notify),
    /// Read all the text of a window, scrolled out of view or not, and the names of its controls.
    ReadWindow(accessibility::ReadWindow),
    /// Press a control by its accessible name.
    ClickNamed(accessibility::ClickNamed),
    /// Wait until a window is open, or until it shows some text.
    WaitFor(accessibility::WaitFor),
    /// Run a program in a sandbox, without a shell, and get its output.
    Run(files::Run),
    /// Create or replace a text file.
    Write(files::Write),
    /// Replace exact text in a file.
    Edit(files::Edit),
    /// Put a file back as it was before its last write or edit.
    UndoWrite(files::UndoWrite),
    /// Open a page in your own browser, which shares nothing with the person's.
    BrowserOpen(browser::Open),
    /// Read the page, one `[ref] role "name"` a line.
    BrowserRead(browser::Read),
    /// Click an element of the page by its ref.
    BrowserClick(browser::Click),
    /// Type into an element of the page by its ref.
    BrowserType(browser::Type),
    /// Type a stored secret, by name, into a password field of the site that it is tied to.
    BrowserTypeSecret(browser::TypeSecret),
    /// Take a screenshot of the page.
    BrowserScreenshot(browser::Screenshot),
    /// Close your browser.
    BrowserClose(browser::Close),
    /// Keep, recall or forget the person's preferences and notes.
    Memory(memory::Memory),
    /// Schedule a reminder, or a task for an agent to do unattended.
    Schedule(job::Schedule),
    /// Have subagents work on independent tasks side by side. They can run programs and write files, but not use the desktop or the browser.
    Delegate(agent::Delegate),

    #[schemars(skip)]
    Dictate(dictation::Dictate),
    #[schemars(skip)]
    Erase(dictation::Erase),
    #[schemars(skip)]
    Jobs(job::Jobs),
    #[schemars(skip)]
    Agent(agent::RunAgent),
    #[schemars(skip)]
    HandOff(agent::HandOff),
    #[schemars(skip)]
    Learn(agent::Learn),
}

impl Action {
    /// It happens in Omatron's own browser.
    pub fn is_in_browser(&self) -> bool {
        self.nature().capability == Capability::Browser || matches!(self, Self::BrowserTypeSecret(_))
    }
}

/// What the gate must know of every action.
pub trait Effect: Send + Sync {
    fn nature(&self) -> Nature;

    /// One line for the card and the audit log, such as "Switch to workspace 3". Policy adds the
    /// window. It holds no text that is typed, written or copied.
    fn describe(&self) -> String;

    /// The window that it names; `active` where it names none but acts on one.
    fn selector(&self) -> Option<&str> {
        None
    }

    /// Exact text for the card alone, such as what will be typed.
    fn detail(&self) -> Option<String> {
        None
    }

    /// Whether Policy needs the window list to pick a window or to mask the others.
    fn needs_windows(&self) -> bool {
        self.selector().is_some()
    }

    /// The capabilities that it would give an unattended task. Such an action always asks.
    fn ceiling(&self) -> Option<&[Capability]> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nature {
    pub capability: Capability,
    pub severity: Severity,
    /// It sees or touches the desktop, so a locked screen refuses it.
    pub on_desktop: bool,
    pub read_only: bool,
    pub person_only: bool,
    pub performer: Performer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Normal,
    /// Runs outside the sandbox: a model asks every time.
    Unconfined,
    /// Hard to take back: everyone asks every time.
    Destructive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Performer {
    Executor,
    Scheduler,
    Agent,
}

impl Nature {
    pub fn desktop(capability: Capability) -> Self {
        Self { on_desktop: true, ..Self::headless(capability) }
    }

    pub fn headless(capability: Capability) -> Self {
        let (severity, performer) = (Severity::Normal, Performer::Executor);
        Self { capability, severity, on_desktop: false, read_only: false, person_only: false, performer }
    }

    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub fn person_only(self) -> Self {
        Self { person_only: true, ..self }
    }

    pub fn unconfined_if(self, condition: bool) -> Self {
        if condition { Self { severity: Severity::Unconfined, ..self } } else { self }
    }

    pub fn destructive_if(self, condition: bool) -> Self {
        if condition { Self { severity: Severity::Destructive, ..self } } else { self }
    }

    pub fn by(self, performer: Performer) -> Self {
        Self { performer, ..self }
    }
}

/// The selector for the window that has, or at the key press had, the focus.
pub const ACTIVE: &str = "active";

fn or_active(window: &Option<String>) -> Option<&str> {
    Some(window.as_deref().unwrap_or(ACTIVE))
}

/// Gives a payload the derives that all of them need. An unknown field is an error, because a
/// misspelt `window` would otherwise mean the active one.
macro_rules! payloads {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item)*
    };
}
use payloads;
