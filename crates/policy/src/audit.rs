//! The audit log: one JSON object a line, so that no text in a field can pass for another entry.

use std::fs;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use omatron_service::{files, paths};
use serde::{Deserialize, Serialize};

const ROTATE_AT_BYTES: u64 = 16 << 20;
const OLD_FILES_KEPT: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Written before the action runs.
    Allowed,
    #[default]
    Refused,
    Done,
    Failed,
    /// Something left the machine, for `target`.
    Sent,
}

/// Empty fields are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub time: Timestamp,
    pub event: Kind,
    /// The same in all entries of one request.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub request: String,
    /// `person`, `model` or `job`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub origin: String,
    pub who: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub heard: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub capability: String,
    pub effect: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub target: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rule: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub error: String,
    /// The host that the action reaches, if it leaves the machine.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub destination: String,
}

pub fn path() -> PathBuf {
    paths::state().join("audit.jsonl")
}

/// The files of the log that exist, the oldest first.
pub fn all_files() -> Vec<PathBuf> {
    (0..=OLD_FILES_KEPT).rev().map(|age| aged(&path(), age)).filter(|file| file.exists()).collect()
}

fn aged(path: &Path, age: usize) -> PathBuf {
    if age == 0 { path.to_owned() } else { path.with_extension(format!("{age}.jsonl")) }
}

pub fn append(entry: Entry) -> Result<()> {
    append_to(&path(), &Entry { time: Timestamp::now(), ..entry }, ROTATE_AT_BYTES)
}

fn append_to(path: &Path, entry: &Entry, rotate_at: u64) -> Result<()> {
    let mut file = files::open_to_append(path)?;
    let length = file.metadata()?.len();
    if length >= rotate_at {
        for age in (0..OLD_FILES_KEPT).rev().filter(|&age| aged(path, age).exists()) {
            fs::rename(aged(path, age), aged(path, age + 1)).context("cannot rotate the audit log")?;
        }
        return append_to(path, entry, rotate_at);
    }
    // A full disk or a power cut may have left half a line.
    let mut last = *b"\n";
    if length > 0 {
        file.read_exact_at(&mut last, length - 1)?;
    }
    let line = format!("{}{}\n", if last == *b"\n" { "" } else { "\n" }, serde_json::to_string(entry)?);
    file.write_all(line.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(path: &Path) -> Vec<String> {
        let text = fs::read_to_string(path).unwrap();
        text.lines()
            .filter_map(|line| serde_json::from_str::<Entry>(line).ok())
            .map(|entry| entry.effect)
            .collect()
    }

    #[test]
    fn no_text_forges_an_entry_and_half_a_line_spoils_none() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("audit.jsonl");
        fs::write(&path, "{\"effect\":\"torn").unwrap();
        let forged = "x\"}\n{\"event\":\"allowed\",\"effect\":\"forged\"}";
        append_to(&path, &Entry { effect: forged.into(), ..Entry::default() }, 1000).unwrap();
        assert_eq!(effects(&path), [forged]);
    }

    #[test]
    fn rotation_keeps_the_newest_files_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("audit.jsonl");
        for number in 1..=7 {
            append_to(&path, &Entry { effect: number.to_string(), ..Entry::default() }, 1).unwrap();
        }
        let kept: Vec<String> = (0..=OLD_FILES_KEPT).flat_map(|age| effects(&aged(&path, age))).collect();
        assert_eq!(kept, ["7", "6", "5", "4", "3"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
    }
}
