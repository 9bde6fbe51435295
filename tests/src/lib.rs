//! The harness of the end-to-end tests. Every test gets a desktop of its own.

mod approver;

pub mod mcp;

use std::net::TcpListener;
use std::ops::Deref;

pub use approver::Approver;
use serde_json::Value;
pub use xtask::desktop::{HOME, Options, Output, Process, RUNTIME_DIR, SPEECH, Services, Session, tools};
pub use xtask::host::{Profile, checkout};

/// Sway, the session bus and systemd, with the development build and the shipped policy.
pub struct Desktop(xtask::desktop::Desktop);

impl Desktop {
    pub fn start() -> Self {
        Self::with(Options::default())
    }

    /// With PipeWire, the microphone and the `base` model too.
    pub fn with_voice() -> Self {
        Self::with(Options::voice(Profile::Dev))
    }

    pub fn with(options: Options) -> Self {
        Self(xtask::desktop::Desktop::boot(&options).expect("the test desktop starts"))
    }

    /// Sway's node of every window.
    pub fn windows(&self) -> Vec<Value> {
        self.json_lines(&["sh", "-c", "swaymsg -t get_tree | jq -c '.. | select(.pid?)'"])
    }

    /// Launches a program, and returns Sway's node of the window that it opens.
    #[track_caller]
    pub fn open(&self, argv: &[&str]) -> Value {
        let known: Vec<_> = self.windows().iter().map(|window| window["id"].clone()).collect();
        self.launch(argv);
        wait_for("a new window", || self.windows().into_iter().find(|window| !known.contains(&window["id"])))
    }

    /// A listener on a free port of the desktop's loopback, for a stand-in of a hosted service.
    pub fn listen(&self) -> TcpListener {
        self.in_network(|| TcpListener::bind("127.0.0.1:0")).unwrap().unwrap()
    }
}

impl Deref for Desktop {
    type Target = xtask::desktop::Desktop;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Real Hyprland in a virtual machine. Starting takes seconds, so give one test several things to check.
pub struct Hyprland(xtask::desktop::Hyprland);

impl Hyprland {
    /// With the services inside the machine.
    pub fn start() -> Self {
        Self::with(Options::default(), Services::Inside)
    }

    /// With the services, the microphone and the model in `native`.
    pub fn with_voice() -> Self {
        Self::with(Options::voice(Profile::Dev), Services::Native)
    }

    pub fn with(options: Options, services: Services) -> Self {
        Self(xtask::desktop::Hyprland::boot(&options, services).expect("Hyprland starts"))
    }
}

impl Deref for Hyprland {
    type Target = xtask::desktop::Hyprland;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Polls `probe` until it gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    xtask::desktop::wait_for(what, probe).unwrap()
}

#[track_caller]
pub fn wait_until(what: &str, holds: impl FnMut() -> bool) {
    xtask::desktop::wait_until(what, holds).unwrap();
}

/// Holds a file of the checkout equal to what it is generated from.
#[track_caller]
pub fn assert_generated(path: &str, content: &str) {
    let file = checkout().join(path);
    if std::env::var_os("OMATRON_REGENERATE").is_some() {
        std::fs::write(&file, content).unwrap();
    }
    let is_current = std::fs::read_to_string(&file).is_ok_and(|stored| stored == content);
    assert!(is_current, "{path} is out of date; run this test again with OMATRON_REGENERATE=1");
}

/// A recording of `text`, at a path that every desktop has.
pub fn said(text: &str) -> String {
    tools::recording(text).unwrap()
}
