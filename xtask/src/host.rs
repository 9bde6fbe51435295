//! The machine that runs `cargo xtask`: its folders, its programs and its privileges.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

/// Set for a program that [`sudo`] has started.
const RAISED: &str = "OMATRON_XTASK_RAISED";

/// Which build of Omatron to use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Profile {
    #[default]
    Dev,
    Release,
}

impl Profile {
    /// The folder that holds this build's binaries.
    pub fn folder(self) -> PathBuf {
        target_folder().join(if self == Self::Dev { "debug" } else { "release" })
    }

    /// Builds Omatron's binaries.
    pub fn build(self) -> Result<()> {
        let name = if self == Self::Dev { "dev" } else { "release" };
        run(cargo().args(["build", "--package", "omatron", "--profile", name]))
    }

    /// `omatronctl` and every service, as far as they are built.
    pub fn binaries(self) -> Result<Vec<PathBuf>> {
        let is_ours = |path: &PathBuf| {
            path.extension().is_none()
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"omatron"))
        };
        Ok(entries(&self.folder())?.into_iter().filter(is_ours).collect())
    }
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the checkout")
}

pub fn target_folder() -> PathBuf {
    checkout().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

fn cache_home() -> PathBuf {
    env::var_os("XDG_CACHE_HOME")
        .map_or_else(|| env::home_dir().unwrap_or_default().join(".cache"), Into::into)
}

/// A folder of the cache that every checkout on this machine shares.
pub fn cache(name: &str) -> Result<PathBuf> {
    let folder = cache_home().join("omatron-build").join(name);
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

/// Waits for the lock `path`, and holds it until the file is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let file = File::create(path).with_context(|| format!("cannot create {}", path.display()))?;
    file.lock()?;
    Ok(file)
}

/// Runs `make` on an empty `folder`, unless it has already completed there for the same `recipe`.
pub fn make_once(folder: &Path, recipe: &str, make: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = folder.with_added_extension("made");
    let _lock = lock(&folder.with_added_extension("lock"))?;
    if fs::read_to_string(&stamp).is_ok_and(|made| made == recipe) {
        return Ok(());
    }
    fs::write(&stamp, "unfinished")?;
    empty_folder(folder)?;
    make()?;
    Ok(fs::write(stamp, recipe)?)
}

pub fn empty_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// The entries of a folder, sorted.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(checkout());
    // Build scripts watch some of the variables that `cargo run` set for us, and would run again.
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG") || name.starts_with("CARGO_MANIFEST"))
    {
        command.env_remove(name);
    }
    command
}

/// Runs a command to its end. Its output goes to stderr, which keeps stdout for results.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(io::stderr()).status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// Runs a command and returns what it printed.
pub fn read(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The words that run a program as root with this user's cache and PATH, after saying why. None for root.
pub fn sudo(reason: &str) -> Result<Vec<String>> {
    if is_root() {
        return Ok(Vec::new());
    }
    // Root must not be the one to create the folder in which the user's builds keep their libraries.
    cache("")?;
    eprintln!("This needs sudo, to {reason}.");
    let cache = format!("XDG_CACHE_HOME={}", cache_home().display());
    let path = format!("PATH={}:/usr/sbin", env::var("PATH").unwrap_or_default());
    Ok(["sudo", "--preserve-env", "env", &cache, &path, &format!("{RAISED}=1")].map(String::from).into())
}

/// The user and group ids from which [`sudo`] has raised this program.
pub fn raised_from() -> Option<(u32, u32)> {
    let id = |name| env::var(name).ok()?.parse().ok();
    env::var_os(RAISED).and(id("SUDO_UID").zip(id("SUDO_GID")))
}

/// Does `first` as the user, then starts this program again as root. Returns only as root.
pub fn become_root(reason: &str, first: impl FnOnce() -> Result<()>) -> Result<()> {
    if env::var_os(RAISED).is_none() {
        first()?;
    }
    let words = sudo(reason)?;
    let Some((program, arguments)) = words.split_first() else { return Ok(()) };
    let mut again = Command::new(program);
    again.args(arguments).arg(env::current_exe()?).args(env::args_os().skip(1));
    Err(again.exec()).context("cannot run sudo")
}
