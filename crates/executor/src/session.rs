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
use tokio::process::Command;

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
    instance
        .map_or(Vec::new(), |found| vec![found.variable.clone(), ("WAYLAND_DISPLAY", found.display.clone())])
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

/// Runs a program to its end, or for `limit`, after which it goes on by itself and the answer is `None`.
/// Dropping the future before that kills it and its children.
pub async fn run<S: AsRef<str>>(argv: &[S], limit: Duration) -> Result<Option<Ran>> {
    struct Group(Option<Pid>);
    impl Drop for Group {
        fn drop(&mut self) {
            let _ = self.0.map(|group| kill_process_group(group, Signal::KILL));
        }
    }

    let program = argv.first().context("the command is empty")?.as_ref();
    // Files and not pipes, which whatever it leaves running would hold open.
    let (stdout, stderr) = (memory_file()?, memory_file()?);
    let mut command = command(program);
    command.args(argv[1..].iter().map(AsRef::as_ref)).process_group(0);
    let mut child = match command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => bail!("{program} is not installed"),
        spawned => spawned.with_context(|| format!("cannot run {program}"))?,
    };
    let mut group = Group(child.id().and_then(|id| Pid::from_raw(id as i32)));
    let ended = tokio::time::timeout(limit, child.wait()).await;
    group.0 = None;
    let Ok(status) = ended else { return Ok(None) };
    Ok(Some(Ran { status: status?, stdout: text_of(&stdout)?, stderr: text_of(&stderr)? }))
}

/// Runs a tool that should end soon, whatever its exit status.
pub async fn attempt(argv: &[&str]) -> Result<Ran> {
    run(argv, TOOL_LIMIT).await?.with_context(|| format!("{} did not finish", argv[0]))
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
