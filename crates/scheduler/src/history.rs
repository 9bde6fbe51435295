//! What became of each run, one JSON object a line.

use std::io::Write;
use std::path::PathBuf;

use omatron_protocol::bus::scheduler::{PastRun, RunResult};
use omatron_protocol::text::shorten;
use omatron_service::{files, paths};

use crate::job::Job;
use crate::{calendar, wording};

/// Past this size, the older half is dropped.
const MAX_BYTES: u64 = 2 << 20;
const MAX_DETAIL_CHARS: usize = 16_000;

fn path() -> PathBuf {
    paths::state().join("job-history.jsonl")
}

/// A history that cannot be written stops no job.
pub fn record(job: &Job, result: RunResult, detail: &str) {
    let now = calendar::now();
    let (id, text, detail) = (job.id.clone(), job.text.clone(), shorten(detail, MAX_DETAIL_CHARS));
    let run = PastRun { at: wording::exact(now.timestamp(), &now), id, kind: job.kind, text, result, detail };
    if let Err(error) = append(&run) {
        log::error!("{error:#}");
    }
}

fn append(run: &PastRun) -> anyhow::Result<()> {
    let mut file = files::open_to_append(&path())?;
    file.write_all((serde_json::to_string(run)? + "\n").as_bytes())?;
    if file.metadata()?.len() > MAX_BYTES {
        let text = files::read(&path())?.unwrap_or_default();
        let newer = text[text.floor_char_boundary(text.len() / 2)..].split_once('\n').unwrap_or_default().1;
        files::write(&path(), newer)?;
    }
    Ok(())
}

/// The newest first. A line that a crash cut short is passed over.
pub fn newest(limit: usize, is_wanted: impl Fn(&PastRun) -> bool) -> anyhow::Result<Vec<PastRun>> {
    let text = files::read(&path())?.unwrap_or_default();
    let runs = text.lines().rev().filter_map(|line| serde_json::from_str(line).ok());
    Ok(runs.filter(is_wanted).take(limit).collect())
}
