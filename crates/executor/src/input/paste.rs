//! Borrows the clipboard for one paste, and puts back all that it held.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use omatron_protocol::desktop::Window;
use omatron_service::Busy;

use super::typist::Typist;
use crate::processes;
use crate::wayland::clipboard::{Clipboard, Contents};

/// How long a window may take to fetch the text.
const PATIENCE: Duration = Duration::from_secs(5);
/// Some apps fetch twice.
const LINGER: Duration = Duration::from_millis(100);
/// A terminal fetches once, and has the text when it has closed the pipe and come to rest.
const LINGER_TERMINAL: Duration = Duration::from_millis(10);
/// Chromium fetches at the key, and again when its page gets to it. The old contents must not be back by then.
const LINGER_BUSY: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(3);
/// The wait after a reader that cannot be told from a clipboard manager, as with X11 apps.
const LINGER_UNSURE: Duration = Duration::from_secs(1);

/// A window that fetches too late gets nothing, and never the old contents: its offer is dead by then.
pub fn paste(typist: &mut Typist<'_>, chord: &str, text: &str, busy: Busy) -> Result<()> {
    let mut clipboard = Clipboard::open()?;
    let saved = clipboard.save().context("cannot borrow the clipboard")?;
    clipboard.offer(Contents::text(text)?.private()?)?;
    let fetched = typist.chord(chord).and_then(|()| serve(&mut clipboard, &typist.window));
    // What the person copied meanwhile stays. A clipboard keeper that took over our text does not.
    if clipboard.is_ours() || Clipboard::open()?.text()?.as_deref() == Some(text) {
        clipboard.offer(saved)?;
        clipboard.serve_until_replaced(busy);
    }
    ensure!(fetched?, "{} did not take the text; is a text field focused?", typist.window.class);
    Ok(())
}

/// Offers the text until the window has fetched it and come to rest.
fn serve(clipboard: &mut Clipboard, window: &Window) -> Result<bool> {
    // What runs in a terminal has no part in the paste.
    let (helpers, linger) = if window.terminal {
        (Vec::new(), LINGER_TERMINAL)
    } else {
        (processes::descendants(window.pid), LINGER)
    };
    let is_busy = || helpers.iter().chain([&window.pid]).any(|&pid| processes::is_busy(pid));
    let start = Instant::now();
    let (mut end, mut fetched, mut its_pipe) = (start + PATIENCE, false, None);
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        if !clipboard.is_ours() {
            std::thread::sleep(LINGER_UNSURE);
            return Ok(true);
        }
        clipboard.serve(left.min(POLL), |pipe| {
            fetched = true;
            match name_of(pipe).filter(|pipe| holds(window.pid, pipe)) {
                Some(pipe) => (end, its_pipe) = (Instant::now() + linger, Some(pipe)),
                None if its_pipe.is_none() => end = Instant::now() + LINGER_UNSURE,
                None => {}
            }
        })?;
        let is_reading = || window.terminal && its_pipe.as_ref().is_some_and(|pipe| holds(window.pid, pipe));
        if fetched && start.elapsed() < LINGER_BUSY && (is_busy() || is_reading()) {
            end = end.max(Instant::now() + linger);
        }
    }
    Ok(fetched)
}

fn name_of(pipe: &OwnedFd) -> Option<PathBuf> {
    fs::read_link(format!("/proc/self/fd/{}", pipe.as_raw_fd())).ok()
}

/// Whether a process has an end of the pipe with this name.
fn holds(pid: u32, pipe: &Path) -> bool {
    let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    open.any(|file| fs::read_link(file.path()).is_ok_and(|other| other == pipe))
}
