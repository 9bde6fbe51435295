//! Folders of JSON files, one for each job or notice, so that damage to one spares the others.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard};

use anyhow::{Context, Result, ensure};
use omatron_protocol::Request;
use omatron_protocol::action::job::Kind;
use omatron_service::files::Stamp;
use omatron_service::{files, jsonc, paths};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::job::Job;

pub struct Folder(PathBuf);

pub fn jobs() -> Folder {
    Folder(paths::state().join("jobs"))
}

/// Notifications that have not been shown yet.
pub fn notices() -> Folder {
    Folder(paths::state().join("job-notices"))
}

/// Such a name is safe in a path and in the name of a unit.
fn is_id(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

impl Folder {
    fn path(&self, id: &str) -> Result<PathBuf> {
        ensure!(
            is_id(id),
            "{id:?} is no name for a job's file, which may have only letters, digits and hyphens"
        );
        Ok(self.0.join(format!("{id}.json")))
    }

    pub fn ids(&self) -> impl Iterator<Item = String> + use<> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
    }

    pub fn is_empty(&self) -> bool {
        self.ids().next().is_none()
    }

    pub fn contains(&self, id: &str) -> bool {
        self.path(id).is_ok_and(|path| path.exists())
    }

    pub fn read<T: DeserializeOwned>(&self, id: &str) -> Result<Option<T>> {
        let path = self.path(id)?;
        let parse = |text: String| jsonc::parse::<Option<T>>(&text)?.context("it is empty");
        files::read(&path)?.map(parse).transpose().with_context(|| format!("{} is damaged", path.display()))
    }

    pub fn write(&self, id: &str, value: &impl Serialize) -> Result<()> {
        last_read().remove(id);
        files::write(&self.path(id)?, serde_json::to_string_pretty(value)? + "\n")
    }

    pub fn remove(&self, id: &str) -> Result<()> {
        last_read().remove(id);
        files::remove(&self.path(id)?)
    }

    fn job(&self, id: &str) -> Result<Option<Job>> {
        let Some(job) = self.read::<Job>(id)? else { return Ok(None) };
        let damaged = |cause| format!("{}/{id}.json is damaged: {cause}", self.0.display());
        ensure!(job.due.is_some() || job.running, damaged("it has no \"due\""));
        ensure!(
            job.run.is_some() == (job.kind == Kind::Routine),
            damaged("routines, and only they, have \"run\"")
        );
        Ok(Some(Job { id: id.into(), ..job }))
    }
}

pub fn job(id: &str) -> Result<Option<Job>> {
    jobs().job(id)
}

#[derive(Default)]
pub struct AllJobs {
    /// The soonest first, and the halted last.
    pub sound: Vec<Job>,
    /// Ids, and what is wrong.
    pub damaged: Vec<(String, String)>,
}

/// Each job as it was last read. Writing or removing one forgets it.
fn last_read() -> MutexGuard<'static, HashMap<String, (Stamp, Job)>> {
    static JOBS: LazyLock<Mutex<HashMap<String, (Stamp, Job)>>> = LazyLock::new(Mutex::default);
    JOBS.lock().expect("no panic holds this lock")
}

/// Reads only the files that have changed since the last time.
pub fn all_jobs() -> AllJobs {
    let mut all = jobs_where(|_| true);
    all.sound.sort_by_cached_key(|job| (job.halt.is_some(), job.due));
    all
}

/// Does not look at the file of a job that was unwanted when last read: an edit by hand counts from the next
/// [`all_jobs`], which `omatron-jobs.service` causes.
pub fn jobs_where(is_wanted: impl Fn(&Job) -> bool) -> AllJobs {
    let (folder, mut known, mut all) = (jobs(), last_read(), AllJobs::default());
    for id in folder.ids() {
        if known.get(&id).is_some_and(|(_, job)| !is_wanted(job)) {
            continue;
        }
        let stamp = folder.path(&id).map_or_default(|path| Stamp::of(&path));
        let unchanged = known.remove(&id).filter(|(old, _)| *old == stamp);
        match unchanged.map_or_else(|| folder.job(&id), |(_, job)| Ok(Some(job))) {
            Ok(Some(job)) => {
                all.sound.extend(is_wanted(&job).then(|| job.clone()));
                known.insert(id, (stamp, job));
            }
            Ok(None) => {}
            Err(error) => all.damaged.push((id, format!("{error:#}"))),
        }
    }
    all
}

fn marks() -> PathBuf {
    paths::runtime().join("jobs-underway")
}

/// Runs work of several steps under a mark, which stays behind if the process ends meanwhile.
pub async fn marked<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mark = marks().join(Request::fresh_id());
    files::open_to_append(&mark)?;
    let result = work.await;
    files::remove(&mark)?;
    result
}

/// Whether an earlier process left work half done. It answers yes once.
pub fn take_abandoned_marks() -> bool {
    let left = fs::read_dir(marks()).into_iter().flatten().flatten();
    left.filter(|mark| fs::remove_file(mark.path()).is_ok()).count() > 0
}
