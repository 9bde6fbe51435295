//! `backups/`: what files held before each change, with `index.json` to say whose each copy is.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use omatron_protocol::Request;
use omatron_service::{files, jsonc, paths};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::place::Content;

const MAX_CHANGES: usize = 500;
const MAX_TOTAL_BYTES: usize = 256 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Change {
    path: PathBuf,
    /// The file in `backups/`, or nothing where the change created the file.
    copy: Option<String>,
    bytes: usize,
    mode: Option<u32>,
    /// The SHA-256 of what was written.
    after: String,
}

/// While one is open, no other file is changed.
pub struct History {
    changes: Vec<Change>,
    _lock: File,
}

fn backup(name: &str) -> PathBuf {
    paths::state().join("backups").join(name)
}

fn digest(content: Option<&Content>) -> String {
    content
        .iter()
        .flat_map(|content| Sha256::digest(&content.bytes))
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl History {
    pub fn open() -> Result<Self> {
        let _lock = files::lock(&backup("index.json"))?;
        Ok(Self { changes: jsonc::load(&backup("index.json"))?, _lock })
    }

    pub fn record(&mut self, path: &Path, before: Option<&Content>, after: Option<&Content>) -> Result<()> {
        let mut change = Change { path: path.into(), after: digest(after), ..Change::default() };
        if let Some(before) = before {
            let copy = Request::fresh_id();
            files::write(&backup(&copy), &before.bytes)?;
            change = Change { copy: Some(copy), bytes: before.bytes.len(), mode: before.mode, ..change };
        }
        self.changes.push(change);
        while self.changes.len() > MAX_CHANGES
            || self.changes.iter().map(|it| it.bytes).sum::<usize>() > MAX_TOTAL_BYTES
        {
            self.remove(0)?;
        }
        self.save()
    }

    /// What the file held before its last change, or nothing if that change created it.
    pub fn previous(&self, path: &Path, now: Option<&Content>) -> Result<Option<Content>> {
        let last = self
            .changes
            .iter()
            .rfind(|change| change.path == path)
            .context("no change to it is on record")?;
        let kept =
            last.copy.as_ref().map(|copy| format!("; the earlier content is in {}", backup(copy).display()));
        ensure!(
            last.after == digest(now),
            "it has changed since, and undoing would lose that{}",
            kept.unwrap_or_default()
        );
        let read = |copy: &String| Ok(Content { bytes: std::fs::read(backup(copy))?, mode: last.mode });
        last.copy.as_ref().map(read).transpose()
    }

    pub fn forget_last(&mut self, path: &Path) -> Result<()> {
        if let Some(last) = self.changes.iter().rposition(|change| change.path == path) {
            self.remove(last)?;
        }
        self.save()
    }

    fn remove(&mut self, index: usize) -> Result<()> {
        self.changes.remove(index).copy.map_or(Ok(()), |copy| files::remove(&backup(&copy)))
    }

    fn save(&self) -> Result<()> {
        files::write(&backup("index.json"), serde_json::to_string(&self.changes)?)
    }
}
