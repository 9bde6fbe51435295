//! The lease: two timestamps in a file, so that it ends with nothing running.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use omatron_protocol::Error;
use omatron_service::{files, paths};
use serde::{Deserialize, Serialize};

use crate::file::Policy;

const MINUTE_MS: i64 = 60_000;

/// In milliseconds since the epoch.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Lease {
    until: i64,
    granted_at: i64,
}

impl Lease {
    fn end(&self, ceiling_minutes: u64, now: i64) -> Option<i64> {
        let ceiling = i64::try_from(ceiling_minutes).ok()?.checked_mul(MINUTE_MS)?;
        let end = self.until.min(self.granted_at.checked_add(ceiling)?);
        (self.granted_at <= now + MINUTE_MS && now < end).then_some(end)
    }
}

pub fn path() -> PathBuf {
    paths::state().join("lease.json")
}

/// When the lease in force ends. A damaged file is no lease.
pub fn end(policy: &Policy) -> Option<Timestamp> {
    let ceiling = policy.lease_minutes?;
    let lease: Lease = serde_json::from_str(&files::read(&path()).ok()??).ok()?;
    Timestamp::from_millisecond(lease.end(ceiling, Timestamp::now().as_millisecond())?).ok()
}

pub fn grant(policy: &Policy, minutes: u32) -> Result<()> {
    let ceiling = policy
        .lease_minutes
        .context(Error::refused("the policy permits no lease: yolo.enabled is not true"))?;
    ensure!(
        (1..=ceiling).contains(&minutes.into()),
        Error::refused(format!("a lease lasts from 1 to {ceiling} minutes, as yolo.maxMinutes says"))
    );
    let granted_at = Timestamp::now().as_millisecond();
    let lease = Lease { until: granted_at + i64::from(minutes) * MINUTE_MS, granted_at };
    files::write(&path(), serde_json::to_string(&lease)?)
}

pub fn revoke() -> Result<()> {
    files::remove(&path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_edit_of_the_file_outlasts_the_ceiling() {
        let now = 1000 * MINUTE_MS;
        let end = |granted_at, until| Lease { until, granted_at }.end(60, now);
        assert_eq!(end(now, now + MINUTE_MS), Some(now + MINUTE_MS));
        assert_eq!(end(now, i64::MAX), Some(now + 60 * MINUTE_MS));
        assert_eq!(end(now - 60 * MINUTE_MS, i64::MAX), None);
        assert_eq!(end(now + 2 * MINUTE_MS, i64::MAX), None);
        assert_eq!(end(i64::MAX, i64::MAX), None);
    }
}
