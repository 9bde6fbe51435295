//! Borrows the clipboard for one paste, and puts back all that it held.

use std::fs;
use std::os::fd::{AsRawFd, OwnedFd};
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
/// Chromium fetches at the key, and again when its page gets to it. The old contents must not be back by then.
const LINGER_BUSY: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(10);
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
    let helpers = if window.terminal { Vec::new() } else { processes::descendants(window.pid) };
    let is_busy = || helpers.iter().chain([&window.pid]).any(|&pid| processes::is_busy(pid));
    let start = Instant::now();
    let (mut end, mut fetched, mut sure) = (start + PATIENCE, false, false);
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        if !clipboard.is_ours() {
            std::thread::sleep(LINGER_UNSURE);
            return Ok(true);
        }
        clipboard.serve(left.min(POLL), |pipe| {
            let by_window = holds(window.pid, pipe);
            if by_window || !sure {
                end = Instant::now() + if by_window { LINGER } else { LINGER_UNSURE };
            }
            (fetched, sure) = (true, sure || by_window);
        })?;
        if fetched && start.elapsed() < LINGER_BUSY && is_busy() {
            end = end.max(Instant::now() + LINGER);
        }
    }
    Ok(fetched)
}

/// Whether a process has the other end of a pipe.
fn holds(pid: u32, pipe: &OwnedFd) -> bool {
    let Ok(name) = fs::read_link(format!("/proc/self/fd/{}", pipe.as_raw_fd())) else { return false };
    let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    open.any(|file| fs::read_link(file.path()).is_ok_and(|other| other == name))
}
