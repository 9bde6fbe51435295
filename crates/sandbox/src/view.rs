//! Which of the person's files a program sees: those that it needs and the path rules allow.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use omatron_protocol::rules::Rules;

use crate::Access;
use crate::judge::Judge;
use crate::scan::{self, Budget, Findings};
use crate::sweep::Sweep;

const CHECK_TIME: Duration = Duration::from_secs(3);
const WHOLE_ENTRIES: usize = 500_000;
const GLANCE_ENTRIES: usize = 5_000;
/// bubblewrap's time grows with the square of this.
const MAX_MOUNTS: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Mount {
    Bind(PathBuf, Access),
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    MaskedFile(PathBuf),
    /// A read-only folder that holds only what is mounted into it.
    Empty(PathBuf),
    /// A mount that a later one hides. The kernel still refuses to rename the folder under it.
    Cover(PathBuf),
}

/// An absolute path without symlinks that a program needs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Need {
    pub path: PathBuf,
    /// Everything under it matters. Otherwise little time is spent on its subfolders.
    pub whole: bool,
}

pub struct View {
    pub(crate) mounts: Vec<Mount>,
    /// Folders that look empty, because they were too large to check for denied files.
    pub unchecked: Vec<PathBuf>,
    judge: Judge,
    sweep: Sweep,
    shown: Vec<PathBuf>,
}

impl View {
    /// Looks through the folders, for a few seconds at most.
    pub fn new(rules: &Rules, home: &Path, mut needs: Vec<Need>) -> Result<Self> {
        let (mounts, unchecked, shown) = Default::default();
        let mut view = Self { mounts, unchecked, shown, judge: Judge::new(rules), sweep: Sweep::begin() };
        let deadline = Instant::now() + CHECK_TIME;
        for need in needs.iter_mut().filter(|need| home.starts_with(&need.path)) {
            need.path = home.into();
        }
        needs.sort_by(|a, b| a.path.cmp(&b.path).then(b.whole.cmp(&a.whole)));
        needs.dedup_by(|a, b| a.path == b.path);
        for need in needs {
            if !view.shows(&need.path) {
                let entries = if need.whole { WHOLE_ENTRIES } else { GLANCE_ENTRIES };
                view.add(&need.path, need.path == home, Budget { entries, deadline })?;
            }
        }
        Ok(view)
    }

    /// Renames what the program made that would later run unconfined, and says where that was.
    pub fn set_aside_planted(&self) -> Result<Vec<PathBuf>> {
        self.sweep.run(&self.judge)
    }

    fn shows(&self, path: &Path) -> bool {
        let Some(root) = self.shown.iter().rfind(|root| path.starts_with(root)) else { return false };
        let mut way = path.ancestors().take_while(|folder| folder != root);
        way.all(|step| self.judge.access(step).is_some() && !self.unchecked.iter().any(|other| other == step))
    }

    fn add(&mut self, root: &Path, is_home: bool, mut budget: Budget) -> Result<()> {
        let access = self.judge.access(root);
        if !is_home && (access.is_none() || root == "/tmp" || !(root.is_dir() || root.is_file())) {
            return Ok(());
        }
        self.unchecked.retain(|folder| folder != root);
        self.mounts.retain(|mount| !matches!(mount, Mount::Empty(folder) if folder == root));
        let mut top = match access {
            Some(access) if !is_home => self.whole_folder(root, access, budget.deadline)?,
            _ => self.entry_by_entry(root)?,
        };
        let branch = |(folder, access): (PathBuf, _)| (folder.clone(), Findings::starting_at(folder, access));
        let mut branches: Vec<_> = top.pending.drain(..).map(branch).collect();
        scan::in_turns(&mut branches, &self.judge, &mut budget);

        branches.sort_by_key(|(_, findings)| findings.mount_count());
        for (folder, mut findings) in branches {
            let count = self.mounts.len() + top.mount_count() + findings.mount_count();
            if findings.pending.is_empty() && (count <= MAX_MOUNTS || findings.mount_count() == 0) {
                top.mounts.append(&mut findings.mounts);
                top.pinned.append(&mut findings.pinned);
                self.sweep.watch(findings.writable_folders, findings.protected);
            } else {
                top.mounts.push(Mount::Empty(folder.clone()));
                self.sweep.ignore(folder.clone());
                self.unchecked.push(folder);
            }
        }
        ensure!(self.mounts.len() + top.mount_count() <= 2 * MAX_MOUNTS, too_large(root));

        top.pinned.retain(|folder| folder.starts_with(root) && folder != root);
        if !top.pinned.is_empty() {
            self.mounts.push(Mount::Bind(root.into(), Access::Read));
            self.mounts.extend(top.pinned.into_iter().rev().map(Mount::Cover));
        }
        self.mounts.append(&mut top.mounts);
        self.sweep.watch(top.writable_folders, top.protected);
        self.shown.push(root.into());
        Ok(())
    }

    fn whole_folder(&self, root: &Path, access: Access, deadline: Instant) -> Result<Findings> {
        let mut top = Findings { mounts: vec![Mount::Bind(root.into(), access)], ..Findings::default() };
        if root.is_dir() {
            // An earlier folder may have used up the time, and this one's own files still count.
            let deadline = deadline + Duration::from_secs(1);
            top.pending.push((root.into(), access));
            top.step(&self.judge, &mut Budget { entries: WHOLE_ENTRIES, deadline });
            ensure!(top.pending.iter().all(|(folder, _)| folder != root), too_large(root));
        }
        Ok(top)
    }

    /// The home folder is never mounted itself, so that no dotfile shows, or can be made, in it.
    fn entry_by_entry(&self, home: &Path) -> Result<Findings> {
        let mut top = Findings { mounts: vec![Mount::Empty(home.into())], ..Findings::default() };
        for entry in home.read_dir()? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            let Some(access) = self.judge.access(&path) else { continue };
            if kind.is_symlink() {
                top.mounts.push(Mount::Link { target: path.read_link()?, path });
            } else if kind.is_dir() || kind.is_file() {
                top.pending.extend(kind.is_dir().then(|| (path.clone(), access)));
                top.mounts.push(Mount::Bind(path, access));
            }
        }
        Ok(top)
    }
}

fn too_large(folder: &Path) -> String {
    format!("{} holds too much to check for denied files; name a smaller folder", folder.display())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use omatron_protocol::rules::Rule;
    use omatron_protocol::rules::Verdict::{Allow, Ask, Deny};

    use super::*;

    struct Home(tempfile::TempDir);

    impl Home {
        fn with(files: &[&str]) -> Self {
            let home = Self(tempfile::Builder::new().prefix("home").tempdir().unwrap());
            files.iter().for_each(|file| home.create(file));
            home
        }

        fn create(&self, file: &str) {
            fs::create_dir_all(self.at(file).parent().unwrap()).unwrap();
            fs::write(self.at(file), "").unwrap();
        }

        fn at(&self, path: &str) -> PathBuf {
            self.0.path().join(path).components().collect()
        }

        fn view(&self, needs: &[(&str, bool)]) -> View {
            let rules = [("~/*", Ask), ("~/Work/*", Allow), ("~/.*", Deny), ("*.env", Deny)];
            let rule = |(text, value): (&str, _)| Rule {
                pattern: text.replace('~', self.0.path().to_str().unwrap()).into(),
                value,
                line: 1,
            };
            let needs = needs.iter().map(|&(path, whole)| Need { path: self.at(path), whole }).collect();
            View::new(&Rules(rules.map(rule).into()), self.0.path(), needs).unwrap()
        }
    }

    #[test]
    fn each_verdict_gives_its_mount() {
        let home = Home::with(&[".ssh/key", "Music/a", "Work/app/.env", "Work/app/.git/config"]);
        let mounts = home.view(&[("", true)]).mounts;
        for expected in [
            Mount::Bind(home.at("Music"), Access::Read),
            Mount::Bind(home.at("Work"), Access::Write),
            Mount::Bind(home.at("Work/app/.git"), Access::Read),
            Mount::MaskedFile(home.at("Work/app/.env")),
            Mount::Cover(home.at("Work/app")),
        ] {
            assert!(mounts.contains(&expected), "{expected:?} is not in {mounts:?}");
        }
        assert!(!format!("{mounts:?}").contains(".ssh"));
        assert_eq!(home.view(&[(".ssh", true)]).mounts, []);
    }

    #[test]
    fn a_folder_too_large_to_check_looks_empty_until_it_is_named() {
        let home = Home::with(&["Work/small/a"]);
        (0..GLANCE_ENTRIES + 10).for_each(|n| home.create(&format!("Work/big/{}/{n}", n % 50)));
        let glance = home.view(&[("Work", false)]);
        assert_eq!(glance.unchecked, [home.at("Work/big")]);
        assert!(glance.mounts.contains(&Mount::Empty(home.at("Work/big"))));
        let named = home.view(&[("Work", false), ("Work/big", true)]);
        assert!(named.unchecked.is_empty());
        assert_eq!(named.mounts.last(), Some(&Mount::Bind(home.at("Work/big"), Access::Write)));
    }

    #[test]
    fn only_new_repository_data_and_denied_dotfiles_are_set_aside() {
        let home = Home::with(&["Work/old/.git/config", "Work/old/.env"]);
        let view = home.view(&[("Work", true)]);
        ["Work/old/a.txt", "Work/new/deep/.git/config", "Work/.env"]
            .iter()
            .for_each(|file| home.create(file));
        let mut planted = view.set_aside_planted().unwrap();
        planted.sort();
        assert_eq!(planted, [home.at("Work/.env"), home.at("Work/new/deep/.git")]);
        assert!(home.at("Work/new/deep/.git.set-aside/config").exists());
        assert!(home.at("Work/old/.git/config").exists());
    }
}
