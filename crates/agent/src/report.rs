//! The report that every run ends in.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use omatron_service::{files, paths};

use crate::runs::Run;

const KEPT: usize = 50;

pub fn save(run: &Run, runner: &str, ok: bool, text: &str) -> Result<PathBuf> {
    let now = jiff::ZonedDateTime::now();
    let steps: String =
        run.progress().iter().map(|line| format!("- {}\n", line.replace('\n', " "))).collect();
    let report = format!(
        "# {}\n\n{}, {} at {}\n\n{text}\n\n## Steps\n\n{steps}",
        run.prompt.replace('\n', " "),
        runner,
        if ok { "finished" } else { "stopped" },
        now.strftime("%Y-%m-%d %H:%M"),
    );
    let folder = paths::state().join("runs");
    let path = folder.join(format!("{}-{}.md", now.timestamp().strftime("%Y%m%dT%H%M%S%.3fZ"), run.id));
    files::write(&path, report)?;
    let mut reports: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    reports.sort();
    reports.iter().rev().skip(KEPT).try_for_each(|old| files::remove(old))?;
    Ok(path)
}
