//! Export and import. An imported job passes the gate as a new one would, so each task asks again.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use omatron_protocol::action::job::{JobChange, JobKind, Kind, Pick, Routine, Run, Schedule};
use omatron_protocol::bus::scheduler::{JobState, ListedJob};
use omatron_protocol::text::{printable, shorten};
use omatron_protocol::{Action, Capability, Error, Json};
use omatron_service::{files, jsonc};
use serde::{Deserialize, Serialize};

use super::Client;
use crate::out;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kind: Kind,
    text: String,
    when: String,
    recurrent: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    capabilities: Vec<Capability>,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    catch_up: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    paused: bool,
}

impl Entry {
    fn of(job: ListedJob) -> Option<Self> {
        let ListedJob { kind, text, when, recurrent, next, state, capabilities, run, catch_up, .. } = job;
        Some(Self {
            kind: kind.map(|kind| if kind == Kind::Timer { Kind::Reminder } else { kind })?,
            // "Tomorrow" would mean another day by then.
            when: if recurrent { when } else { next? },
            recurrent: Some(recurrent),
            paused: matches!(state, JobState::Paused | JobState::Blocked | JobState::Expired),
            text,
            capabilities,
            run,
            catch_up,
        })
    }

    fn action(self) -> Result<Action> {
        let Self { kind, text, when, recurrent, capabilities, run, catch_up, .. } = self;
        Ok(match (kind, run) {
            (Kind::Routine, Some(run)) => {
                JobChange::Routine(Routine { name: text, when, recurrent, run, catch_up }).into()
            }
            (Kind::Routine, None) => bail!("a routine needs \"run\""),
            (Kind::Task, _) => Schedule { kind: JobKind::Task, text, when, recurrent, capabilities }.into(),
            _ => Schedule { recurrent, ..Schedule::reminder(when, text) }.into(),
        })
    }

    /// Whether this job, as it is listed, is the one that the entry describes.
    fn describes(&self, job: &ListedJob) -> bool {
        let is_same_time = self.when == job.when || Some(&self.when) == job.next.as_ref();
        self.text == job.text && self.run == job.run && is_same_time
    }
}

pub async fn export(client: &Client) -> Result<()> {
    let entries: Vec<Entry> = client.jobs().await?.into_iter().filter_map(Entry::of).collect();
    out!("{}", serde_json::to_string_pretty(&entries)?);
    Ok(())
}

pub async fn import(client: &Client, file: &Path, dry_run: bool) -> Result<()> {
    let text = files::read_named(file)?;
    let entries: Vec<Entry> =
        jsonc::parse(&text).map_err(|error| Error::invalid(format!("{}, {error}", file.display())))?;
    if entries.is_empty() {
        out!("{} holds no jobs.", file.display());
    }
    let (existing, mut failures) = (client.jobs().await?, 0);
    for entry in &entries {
        let name = printable(&format!("the {} “{}”", entry.kind.name(), shorten(&entry.text, 60)));
        if existing.iter().any(|job| entry.describes(job)) {
            out!("Kept {name}, which exists.");
        } else if let Err(error) = add(client, entry, dry_run).await {
            eprintln!("omatronctl: skipped {name}: {}", printable(&format!("{error:#}")));
            failures += 1;
        }
    }
    ensure!(failures == 0, "{failures} of {} jobs cannot be imported", entries.len());
    Ok(())
}

async fn add(client: &Client, entry: &Entry, dry_run: bool) -> Result<()> {
    let action = entry.clone().action()?;
    if dry_run {
        let answer = client.scheduler.preview(Json(&action)).await?;
        out!("{}", printable(&answer.replacen("Set", "Would set", 1)));
        return Ok(());
    }
    let pick =
        Pick::named(client.submit(action).await?.data["id"].as_str().context("the new job has no id")?);
    if entry.kind == Kind::Task && entry.catch_up.is_some() {
        client
            .submit(JobChange::Edit { pick: pick.clone(), text: None, when: None, catch_up: entry.catch_up })
            .await?;
    }
    if entry.paused {
        client.submit(JobChange::Pause(pick)).await?;
    }
    Ok(())
}
