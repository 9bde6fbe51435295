//! A mount protects only what exists. This finds what a program made in the places that it could not
//! have changed, such as a new `.git` whose settings name a program.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::{DirEntryExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::Access;
use crate::judge::Judge;

pub struct Sweep {
    /// In seconds, and early enough for file systems with coarse clocks.
    since: i64,
    watched: HashSet<PathBuf>,
    ignored: HashSet<PathBuf>,
    protected: HashSet<u64>,
}

impl Sweep {
    pub fn begin() -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64;
        let (watched, ignored, protected) = Default::default();
        Self { since: now - 2, watched, ignored, protected }
    }

    pub fn watch(&mut self, folders: Vec<PathBuf>, protected: Vec<u64>) {
        self.watched.extend(folders);
        self.protected.extend(protected);
    }

    pub fn ignore(&mut self, folder: PathBuf) {
        self.ignored.insert(folder);
    }

    pub fn run(&self, judge: &Judge) -> Result<Vec<PathBuf>> {
        let changed = |folder: &&PathBuf| {
            let is_itself = || folder.canonicalize().is_ok_and(|real| real == **folder);
            folder.metadata().is_ok_and(|meta| meta.ctime() >= self.since && is_itself())
        };
        let mut pending: Vec<PathBuf> = self.watched.iter().filter(changed).cloned().collect();
        let mut planted = Vec::new();
        while let Some(folder) = pending.pop() {
            open_up(&folder);
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                let path = entry.path();
                if self.protected.contains(&entry.ino()) || self.ignored.contains(&path) {
                    continue;
                }
                if is_off_limits(judge, &path) {
                    planted.push(path);
                } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !self.watched.contains(&path) {
                    pending.push(path);
                }
            }
        }
        // One failure must not leave the others in place.
        let moved: Vec<_> = planted.iter().map(|path| set_aside(path)).collect();
        moved.into_iter().collect::<Result<()>>().map(|()| planted)
    }
}

/// A program could hide what it made by taking the owner's rights to the folder away.
fn open_up(folder: &Path) {
    if let Some(mode) = folder.metadata().ok().map(|meta| meta.mode()).filter(|mode| mode & 0o500 != 0o500) {
        let _ = fs::set_permissions(folder, fs::Permissions::from_mode(mode | 0o700));
    }
}

/// Rules such as `*.pem` keep secrets in, and a new file of that name holds none. The others keep programs out.
fn is_off_limits(judge: &Judge, path: &Path) -> bool {
    let is_dotfile = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let by_place = || judge.rule(path).is_none_or(|rule| !rule.pattern.as_str().starts_with('*'));
    judge.access(path) != Some(Access::Write) && (is_dotfile || by_place())
}

fn set_aside(path: &Path) -> Result<()> {
    let mut name = path.to_owned();
    loop {
        name.as_mut_os_string().push(".set-aside");
        match (renameat_with(CWD, path, CWD, &name, RenameFlags::NOREPLACE), path.parent()) {
            (Err(Errno::EXIST), _) => {}
            (Err(Errno::ACCESS), Some(folder)) if folder.metadata()?.mode() & 0o200 == 0 => {
                fs::set_permissions(folder, fs::Permissions::from_mode(folder.metadata()?.mode() | 0o200))?;
                return set_aside(path);
            }
            (renamed, _) => {
                return renamed.with_context(|| format!("the program made {}; check it", path.display()));
            }
        }
    }
}
