//! Other programs, run as part of the graphical session.

use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use omatron_protocol::text::{command_line, printable, shorten};
use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use crate::compositor::Instance;

const TOOL_LIMIT: Duration = Duration::from_secs(30);
const MAX_OUTPUT_BYTES: u64 = 64 << 10;
/// What systemd and the bus tell this service about itself.
const OWN_VARIABLES: &[&str] = &[
    "DBUS_STARTER_ADDRESS",
    "DBUS_STARTER_BUS_TYPE",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "MEMORY_PRESSURE_WATCH",
    "MEMORY_PRESSURE_WRITE",
    "SYSTEMD_EXEC_PID",
];

/// The variables that lead to the compositor that is running now, if one is.
pub fn compositor_variables() -> Vec<(&'static str, std::ffi::OsString)> {
    let instance = Instance::find();
    instance.map_or_default(|found| vec![found.variable.clone(), ("WAYLAND_DISPLAY", found.display.clone())])
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in OWN_VARIABLES {
        command.env_remove(name);
    }
    command.envs(compositor_variables()).stdin(Stdio::null());
    command
}

pub fn has(program: &str) -> bool {
    which::which(program).is_ok()
}

pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Why it failed, in its own last words if it had any.
    pub fn complaint(&self) -> String {
        let last = [&self.stderr, &self.stdout].into_iter().find_map(|text| text.lines().next_back());
        last.map_or_else(|| self.status.to_string(), |line| printable(&shorten(line, 200)))
    }
}

/// A program that has been started. Dropping it kills it and its children, unless it has ended or is left.
pub struct Running {
    child: Child,
    group: Option<Pid>,
    /// Files and not pipes, which whatever it leaves running would hold open.
    stdout: File,
    stderr: File,
}

pub fn start<S: AsRef<str>>(argv: &[S]) -> Result<Running> {
    let program = argv.first().context("the command is empty")?.as_ref();
    let (stdout, stderr) = (memory_file()?, memory_file()?);
    let mut command = command(program);
    command.args(argv[1..].iter().map(AsRef::as_ref)).process_group(0);
    let child = match command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => bail!("{program} is not installed"),
        spawned => spawned.with_context(|| format!("cannot run {program}"))?,
    };
    Ok(Running { group: child.id().and_then(|id| Pid::from_raw(id as i32)), child, stdout, stderr })
}

impl Running {
    /// Waits for its end. After `limit` the answer is `None`, and it is left to go on by itself.
    pub async fn wait(&mut self, limit: Duration) -> Result<Option<Ran>> {
        let ended = tokio::time::timeout(limit, self.child.wait()).await;
        self.group = None;
        let Ok(status) = ended else { return Ok(None) };
        Ok(Some(Ran { status: status?, stdout: text_of(&self.stdout)?, stderr: text_of(&self.stderr)? }))
    }

    pub fn leave(mut self) {
        self.group = None;
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.group.map(|group| kill_process_group(group, Signal::KILL));
    }
}

/// Runs a tool that should end soon, whatever its exit status.
pub async fn attempt(argv: &[&str]) -> Result<Ran> {
    start(argv)?.wait(TOOL_LIMIT).await?.with_context(|| format!("{} did not finish", argv[0]))
}

/// What a tool prints. Its failure is an error.
pub async fn tool(argv: &[&str]) -> Result<String> {
    let ran = attempt(argv).await?;
    if !ran.status.success() {
        bail!("`{}` failed: {}", command_line(argv), ran.complaint());
    }
    Ok(ran.stdout)
}

pub fn memory_file() -> Result<File> {
    Ok(memfd_create("omatron", MemfdFlags::CLOEXEC)?.into())
}

fn text_of(file: &File) -> Result<String> {
    let mut bytes = vec![0; file.metadata()?.len().min(MAX_OUTPUT_BYTES) as usize];
    file.read_exact_at(&mut bytes, 0)?;
    Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
}
