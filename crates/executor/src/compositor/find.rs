//! Finds the running compositor at the time of need, and again when it has restarted.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use omatron_service::paths;
use rustix::process::{Pid, test_kill_process};

use super::Compositor;
use super::hyprland::Hyprland;
use super::sway::Sway;

const HYPRLAND: &str = "HYPRLAND_INSTANCE_SIGNATURE";
const SWAY: &str = "SWAYSOCK";
const NONE_RUNNING: &str =
    "no compositor is running for this user. Log in to Hyprland or Sway, then try again";

static FOUND: Mutex<Option<Arc<Instance>>> = Mutex::new(None);

pub struct Instance {
    pub compositor: Box<dyn Compositor>,
    /// The variable by which its own tools find it.
    pub variable: (&'static str, OsString),
    /// The name of its Wayland socket.
    pub display: OsString,
    pid: Option<Pid>,
}

impl Instance {
    pub fn find() -> Result<Arc<Self>> {
        let mut found = FOUND.lock().unwrap();
        if found.as_ref().and_then(|known| known.pid).is_none_or(|pid| test_kill_process(pid).is_err()) {
            *found = candidates().find_map(Self::probe).map(Arc::new);
        }
        found.clone().context(NONE_RUNNING)
    }

    fn probe((variable, value): (&'static str, OsString)) -> Option<Self> {
        let socket = match variable {
            HYPRLAND => paths::runtime_home().join("hypr").join(&value).join(".socket.sock"),
            _ => PathBuf::from(&value),
        };
        let pid = listener(&UnixStream::connect(&socket).ok()?);
        let display = newest_first(&paths::runtime_home(), "wayland-")
            .find(|path| UnixStream::connect(path).is_ok_and(|stream| listener(&stream) == pid))
            .and_then(|path| Some(path.file_name()?.to_owned()))
            .or_else(|| env::var_os("WAYLAND_DISPLAY"))
            .unwrap_or_default();
        let compositor: Box<dyn Compositor> =
            if variable == HYPRLAND { Box::new(Hyprland(socket)) } else { Box::new(Sway::new(socket)) };
        Some(Self { compositor, variable: (variable, value), display, pid })
    }
}

/// A connection to the compositor that cannot hang for ever.
pub fn connect(socket: &Path) -> Result<UnixStream> {
    let stream = UnixStream::connect(socket).inspect_err(|_| *FOUND.lock().unwrap() = None);
    let stream = stream.ok().context(NONE_RUNNING)?;
    stream.set_read_timeout(Some(Duration::from_secs(20)))?;
    stream.set_write_timeout(Some(Duration::from_secs(20)))?;
    Ok(stream)
}

/// The session's own first. The environment may be older than the compositor, so the rest follow.
fn candidates() -> impl Iterator<Item = (&'static str, OsString)> {
    let runtime = paths::runtime_home();
    let named = [HYPRLAND, SWAY].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    let hyprlands = newest_first(&runtime.join("hypr"), "");
    named
        .chain(hyprlands.filter_map(|folder| Some((HYPRLAND, folder.file_name()?.to_owned()))))
        .chain(newest_first(&runtime, "sway-ipc.").map(|socket| (SWAY, socket.into())))
}

fn newest_first(folder: &Path, prefix: &str) -> std::vec::IntoIter<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<PathBuf> = named.map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| Reverse(fs::metadata(path).and_then(|meta| meta.modified()).ok()));
    paths.into_iter()
}

fn listener(stream: &UnixStream) -> Option<Pid> {
    rustix::net::sockopt::socket_peercred(stream).ok().map(|peer| peer.pid)
}
