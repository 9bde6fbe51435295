//! Each command's run history, and the block on one that failed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use omatron_protocol::Error;
use omatron_protocol::text::shorten;
use omatron_service::{files, jsonc, paths};
use serde::{Deserialize, Serialize};

use super::{Command, sha256};

const RUNS_KEPT: usize = 50;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub at: jiff::Timestamp,
    pub ms: u64,
    /// Why it failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    /// Oldest first.
    runs: Vec<Run>,
    /// The hash of the definition that failed, so that an edit lifts the block.
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History(BTreeMap<String, Record>);

fn path() -> PathBuf {
    paths::state().join("command-runs.json")
}

fn fingerprint(command: &Command) -> String {
    sha256(&serde_json::to_vec(&command.definition).unwrap_or_default())
}

impl History {
    pub fn load() -> Result<Self> {
        jsonc::load(&path())
    }

    /// Oldest first.
    pub fn runs(&self, id: &str) -> &[Run] {
        self.0.get(id).map_or(&[], |record| &record.runs)
    }

    /// The failure that blocks this command, if one does.
    pub fn blocked(&self, command: &Command) -> Option<&str> {
        let record = self.0.get(&command.id)?;
        record.blocked.as_ref().filter(|failed| **failed == fingerprint(command))?;
        record.runs.iter().rev().find_map(|run| run.error.as_deref())
    }
}

/// Refuses a command that failed and has been neither edited nor unblocked since.
pub fn check_not_blocked(command: &Command) -> Result<()> {
    if let Some(error) = History::load()?.blocked(command) {
        let id = &command.id;
        bail!(Error::refused(format!(
            "the command \"{id}\" is blocked because it failed: {error}\nEdit it, or run `omatronctl commands unblock {id}`."
        )));
    }
    Ok(())
}

/// Notes a finished run. A failure blocks the command.
pub fn record(command: &Command, took: Duration, error: Option<&str>) -> Result<()> {
    files::update(&path(), |history: &mut History| {
        let record = history.0.entry(command.id.clone()).or_default();
        record.blocked = error.map(|_| fingerprint(command));
        let error = error.map(|error| shorten(error, 500));
        record.runs.push(Run { at: jiff::Timestamp::now(), ms: took.as_millis() as u64, error });
        record.runs.drain(..record.runs.len().saturating_sub(RUNS_KEPT));
        Ok(())
    })
}

pub fn unblock(id: &str) -> Result<()> {
    files::update(&path(), |history: &mut History| {
        history.0.entry(id.into()).and_modify(|record| record.blocked = None);
        Ok(())
    })
}

pub(super) fn forget(id: &str) -> Result<()> {
    files::update(&path(), |history: &mut History| {
        history.0.remove(id);
        Ok(())
    })
}
