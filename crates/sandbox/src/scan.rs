//! Looks through a folder for whatever must be masked in it.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::os::unix::fs::DirEntryExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::Access;
use crate::judge::Judge;
use crate::view::Mount;

/// What was found under one folder.
#[derive(Default)]
pub struct Findings {
    /// Outer ones first.
    pub mounts: Vec<Mount>,
    /// Folders that may not be renamed, since that would carry a masked file away from its rule.
    pub pinned: BTreeSet<PathBuf>,
    pub writable_folders: Vec<PathBuf>,
    /// The inodes of what is protected inside writable folders.
    pub protected: Vec<u64>,
    /// Folders that are yet to be looked through.
    pub pending: Vec<(PathBuf, Access)>,
}

pub struct Budget {
    pub entries: usize,
    pub deadline: Instant,
}

impl Budget {
    fn spend(&mut self) -> bool {
        self.entries = self.entries.saturating_sub(1);
        if self.entries.is_multiple_of(256) && Instant::now() > self.deadline {
            self.entries = 0;
        }
        self.entries > 0
    }
}

impl Findings {
    pub fn starting_at(folder: PathBuf, access: Access) -> Self {
        Self { pending: vec![(folder, access)], ..Self::default() }
    }

    pub fn mount_count(&self) -> usize {
        self.mounts.len() + self.pinned.len()
    }

    /// Looks through one pending folder, which stays pending if the budget runs out.
    pub fn step(&mut self, judge: &Judge, budget: &mut Budget) {
        let Some((folder, access)) = self.pending.pop() else { return };
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == ErrorKind::NotFound => return,
            Err(_) => return self.mounts.push(Mount::Empty(folder)),
        };
        for entry in entries {
            match entry {
                Ok(entry) if budget.spend() => self.consider(judge, &entry, access),
                _ => {
                    budget.spend();
                    return self.pending.push((folder, access));
                }
            }
        }
        if access == Access::Write {
            self.writable_folders.push(folder);
        }
    }

    fn consider(&mut self, judge: &Judge, entry: &DirEntry, inherited: Access) {
        let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { return };
        let access = judge.access(&path).filter(|_| kind.is_dir() || kind.is_file());
        if inherited == Access::Write && access != Some(Access::Write) {
            self.protected.push(entry.ino());
        }
        // A link is followed inside the sandbox, where only what may be seen exists.
        if kind.is_symlink() {
            return;
        }
        let Some(access) = access else {
            if !path.ends_with(".git/hooks") {
                let writable = |folder: &&Path| judge.access(folder) == Some(Access::Write);
                self.pinned.extend(path.ancestors().skip(1).filter(writable).map(Path::to_owned));
            }
            return self.mounts.push(if kind.is_dir() {
                Mount::Empty(path)
            } else {
                Mount::MaskedFile(path)
            });
        };
        if access != inherited {
            self.mounts.push(Mount::Bind(path.clone(), access));
        }
        if kind.is_dir() && !path.ends_with(".git/objects") {
            self.pending.push((path, access));
        }
    }
}

/// Advances the branches in turn, so that one huge folder cannot use up the others' share.
pub fn in_turns(branches: &mut [(PathBuf, Findings)], judge: &Judge, budget: &mut Budget) {
    let mut open: Vec<&mut Findings> = branches.iter_mut().map(|(_, findings)| findings).collect();
    while !open.is_empty() {
        open.retain_mut(|findings| {
            findings.step(judge, budget);
            budget.entries > 0 && !findings.pending.is_empty()
        });
    }
}
