//! A cgroup whose processes end with its owner, even when that is killed.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};

pub struct Cgroup {
    path: PathBuf,
    janitor: Child,
}

/// The way into a cgroup, which stays open in any mount namespace.
#[derive(Clone)]
pub struct Entrance(Arc<File>);

impl Cgroup {
    pub fn create() -> Result<Self> {
        let hierarchy = ["/sys/fs/cgroup", "/sys/fs/cgroup/unified"]
            .map(Path::new)
            .into_iter()
            .find(|path| path.join("cgroup.controllers").exists())
            .context("the test desktop needs cgroup v2")?;
        let path = hierarchy.join(format!("omatron-desktop-{:08x}", fastrand::u32(..)));
        fs::create_dir(&path).with_context(|| format!("cannot create {}", path.display()))?;
        let janitor = Command::new("sh")
            .args(["-c", include_str!("../../desktop/janitor.sh"), "janitor"])
            .arg(&path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C must not reach it.
            .process_group(0)
            .spawn()?;
        Ok(Self { path, janitor })
    }

    /// Opens the child cgroup `name`, or this one for an empty name.
    pub fn entrance(&self, name: &str) -> Result<Entrance> {
        let folder = self.path.join(name);
        fs::create_dir_all(&folder)?;
        Ok(Entrance(Arc::new(File::options().write(true).open(folder.join("cgroup.procs"))?)))
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        // Waiting closes the janitor's stdin, which sets it to work.
        let _ = self.janitor.wait();
    }
}

impl Entrance {
    /// Makes `command` start in the cgroup.
    #[expect(unsafe_code)]
    pub fn admit(&self, command: &mut Command) {
        let processes = self.0.clone();
        // SAFETY: the hook makes one write call, which is safe between fork and exec.
        unsafe { command.pre_exec(move || (&*processes).write_all(b"0")) };
    }
}
