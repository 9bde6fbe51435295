//! The compositor, behind one trait. Its calls block, so they run on a thread: see [`with`].

mod find;
mod geometry;
mod hyprland;
mod lua;
mod name;
mod sway;
mod sway_config;
mod sway_lock;
mod sway_tree;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
pub use find::Instance;
pub use geometry::{bounds, contains, neighbour, overlap};
pub use name::WorkspaceName;
use omatron_protocol::Chord;
use omatron_protocol::action::window::Direction;
use omatron_protocol::desktop::{Keybind, Monitor, Rect, Window, WindowId, Workspace};

pub trait Compositor: Send + Sync {
    fn name(&self) -> &'static str;
    fn locked(&self) -> Result<bool>;
    fn snapshot(&self) -> Result<Snapshot>;
    /// Cheaper than a snapshot.
    fn workspaces(&self) -> Result<Vec<OpenWorkspace>>;
    fn binds(&self) -> Result<Vec<Bind>>;
    /// Success means only that the compositor took the order.
    fn apply(&self, order: Order<'_>) -> Result<()>;
    /// The layer surfaces above the windows, or nothing where they cannot be listed.
    fn overlays(&self) -> Result<Option<Vec<Overlay>>>;
    fn pointer(&self) -> Result<Option<(f64, f64)>>;
    /// Returns once no physical modifier would mix into virtual keys. `tap` presses the blank key under the guard.
    fn await_released_modifiers(&self, tap: &mut dyn FnMut() -> Result<()>) -> Result<()>;
    /// Returns once windows are drawn where a snapshot says that they are.
    fn await_stillness(&self);
    /// Whether activating the focused window again has no visible effect.
    fn activates_quietly(&self) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub enum Order<'a> {
    Focus(WindowId),
    Close(WindowId),
    Kill(&'a Window),
    Float(WindowId, bool),
    Fullscreen(WindowId, bool),
    Maximize(WindowId, bool),
    Pin(WindowId, bool),
    Center(WindowId),
    Move(WindowId, i32, i32),
    Resize(WindowId, i32, i32),
    /// The focus stays behind.
    Send(WindowId, &'a WorkspaceName),
    Shift(WindowId, Direction),
    Swap(WindowId, WindowId),
    Show(&'a WorkspaceName),
    ShowLast,
    FocusMonitor(&'a str),
    FocusToward(Direction),
    ToggleSplit,
    WorkspaceToMonitor(&'a str),
    Trigger(&'a Bind),
    /// A program's windows open on a workspace, and leave the focus alone.
    Expect {
        pid: u32,
        class: &'a str,
        workspace: &'a WorkspaceName,
    },
    StopExpecting {
        class: &'a str,
    },
    Exit,
}

#[derive(Clone, Debug)]
pub struct Overlay {
    pub namespace: String,
    pub rect: Rect,
    pub keyboard: KeyboardHold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyboardHold {
    None,
    Exclusive,
    OnDemand,
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// The most recently focused first.
    pub windows: Vec<Window>,
    pub monitors: Vec<Monitor>,
}

impl Snapshot {
    pub fn focused(&self) -> Option<&Window> {
        self.windows.iter().find(|window| window.focused)
    }

    pub fn window(&self, id: WindowId) -> Option<&Window> {
        self.windows.iter().find(|window| window.address == id)
    }

    /// The present state of a window that Policy picked. An address can be reused, so the process must match.
    pub fn still(&self, picked: Option<&Window>) -> Result<&Window> {
        let picked = picked.context("no window has the focus")?;
        let now = self.window(picked.address).filter(|window| window.pid == picked.pid);
        now.with_context(|| format!("the {} window has closed", picked.class))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct OpenWorkspace {
    pub workspace: Workspace,
    pub monitor: String,
    pub focused: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bind {
    pub chord: Chord,
    pub description: String,
    pub release: bool,
    /// What it runs, in the compositor's own terms.
    pub handle: String,
}

impl From<&Bind> for Keybind {
    fn from(bind: &Bind) -> Self {
        Self { chord: bind.chord.to_string(), description: bind.description.clone(), release: bind.release }
    }
}

/// Runs `task` on a thread, with whichever compositor is running now.
pub async fn with<T: Send + 'static>(
    task: impl FnOnce(&dyn Compositor) -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(move || task(&*Instance::find()?.compositor)).await?
}

pub async fn snapshot() -> Result<Snapshot> {
    with(|compositor| compositor.snapshot()).await
}

/// How long the compositor has to show an effect before it counts as not having happened.
pub const PATIENCE: Duration = Duration::from_secs(3);

/// Asks `probe` until it gives a value or `limit` has passed.
pub fn settle<T>(limit: Duration, mut probe: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let start = Instant::now();
    loop {
        let late = start.elapsed() >= limit;
        match probe()? {
            None if !late => std::thread::sleep(Duration::from_millis(1) + start.elapsed() / 8),
            found => return Ok(found),
        }
    }
}

/// Fills in what follows from a window's class, tags and process.
fn classified(mut window: Window) -> Window {
    const TERMINALS: &[&str] = &[
        "alacritty",
        "blackbox",
        "console",
        "contour",
        "cool-retro-term",
        "cosmic-term",
        "cosmicterm",
        "foot",
        "footclient",
        "ghostty",
        "gnome-terminal",
        "gnome-terminal-server",
        "guake",
        "hyper",
        "kgx",
        "kitty",
        "konsole",
        "lxterminal",
        "mate-terminal",
        "ptyxis",
        "qterminal",
        "rio",
        "rxvt",
        "sakura",
        "st",
        "st-256color",
        "tabby",
        "terminal",
        "terminator",
        "terminology",
        "tilix",
        "urxvt",
        "uxterm",
        "warp",
        "waveterm",
        "wezterm",
        "wezterm-gui",
        "xfce4-terminal",
        "xterm",
        "yakuake",
    ];
    let exe = std::fs::read_link(format!("/proc/{}/exe", window.pid)).unwrap_or_default();
    // A program that was upgraded while it runs is still the same program.
    window.exe = exe.to_string_lossy().trim_end_matches(" (deleted)").to_owned();
    let classes = [window.class.to_lowercase(), window.initial_class.to_lowercase()];
    let names_terminal =
        |name: &str, separator| name.rsplit(separator).take(1).any(|end| TERMINALS.contains(&end));
    window.terminal = window.tags.iter().any(|tag| tag == "terminal")
        || names_terminal(&window.exe, '/')
        || classes.iter().any(|class| {
            names_terminal(class, '.')
                || class.starts_with("tui.")
                || (class.starts_with("org.omarchy.") && class != "org.omarchy.screensaver")
        });
    window.own = classes.iter().any(|class| class.starts_with("omatron") || class.starts_with("org.omatron"));
    window
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminals_are_known_by_class_or_tag() {
        let of = |class: &str, tags: &[&str]| {
            let tags = tags.iter().map(|&tag| tag.into()).collect();
            classified(Window { class: class.into(), tags, ..Window::default() })
        };
        for class in ["foot", "Alacritty", "com.mitchellh.ghostty", "org.omarchy.btop", "TUI.float"] {
            assert!(of(class, &[]).terminal, "{class}");
        }
        assert!(of("anything", &["terminal"]).terminal);
        assert!(!of("football", &[]).terminal && !of("chromium", &[]).own);
        assert!(of("omatron-browser", &[]).own);
    }
}
