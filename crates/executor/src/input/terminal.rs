//! What is reading the keys in a terminal.

use std::collections::HashMap;

use rustix::fs::{Mode, OFlags};
use rustix::termios::{LocalModes, tcgetattr};

use crate::processes::{self, Stat};

const SHELLS: &[&str] = &["bash", "zsh", "fish", "sh", "dash", "ksh", "tcsh", "nu", "elvish"];
/// Programs that take a pasted line break as text.
const EDITORS: &[&str] = &[
    "vi", "vim", "nvim", "hx", "helix", "kak", "emacs", "nano", "micro", "claude", "codex", "gemini",
    "opencode",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreground {
    /// A shell's prompt, or a program that reads whole lines. Letters are only letters here.
    Prompt,
    Editor,
    /// Anything else, such as ssh or tmux, which may hold either.
    Other,
}

/// One process may draw several terminals. Where they differ, nothing can be assumed.
pub fn foreground(terminal: u32) -> Foreground {
    let mut by_device: HashMap<u32, Vec<Process>> = HashMap::new();
    for process in processes::descendants(terminal).into_iter().filter_map(Process::in_foreground) {
        by_device.entry(process.device).or_default().push(process);
    }
    let kinds = by_device.values().map(|group| {
        // Debian's vim is called vim.basic.
        let among = |names: &[&str], process: &Process| {
            names.contains(&process.name.split('.').next().unwrap_or_default())
        };
        if group.iter().all(|process| among(SHELLS, process)) || group.iter().any(Process::reads_lines) {
            Foreground::Prompt
        } else if group.iter().any(|process| among(EDITORS, process)) {
            Foreground::Editor
        } else {
            Foreground::Other
        }
    });
    kinds.reduce(|one, other| if one == other { one } else { Foreground::Other }).unwrap_or(Foreground::Other)
}

struct Process {
    name: String,
    /// The number of its pseudo-terminal.
    device: u32,
}

impl Process {
    fn in_foreground(pid: u32) -> Option<Self> {
        const PTS_MAJOR: u32 = 136;
        let Stat { name, device, in_foreground, .. } = Stat::of(pid)?;
        let on_pts = rustix::fs::major(device) == PTS_MAJOR;
        (on_pts && in_foreground).then(|| Self { name, device: rustix::fs::minor(device) })
    }

    fn reads_lines(&self) -> bool {
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let modes =
            rustix::fs::open(format!("/dev/pts/{}", self.device), flags, Mode::empty()).and_then(tcgetattr);
        modes.is_ok_and(|modes| modes.local_modes.contains(LocalModes::ICANON))
    }
}
