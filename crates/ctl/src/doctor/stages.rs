//! Times each stage of "workspace three", short of the switch itself.

use std::io::Write;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use omatron_grammar::Grammar;
use omatron_protocol::action::window::SwitchWorkspace;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::rules::Verdict;
use omatron_protocol::{Json, Origin, Request, Via};
use omatron_service::Settings;
use serde_json::Value;
use zbus::Connection;

use super::Finding;
use crate::setup::needed_model;

const WORDS: &str = "workspace three";
/// [`WORDS`], synthesised by Piper's voice of the public-domain LJ Speech recordings.
const CLIP: &[u8] = include_bytes!("../../assets/workspace-three.flac");

pub fn speech() -> Result<Finding> {
    let settings = Settings::load()?;
    if needed_model(&settings).is_none() {
        return Finding::note(
            "not timed, since that would call the remote service: `omatronctl transcribe FILE` does",
        );
    }
    let mut clip = tempfile::Builder::new().suffix(".flac").tempfile()?;
    clip.write_all(CLIP)?;
    let start = Instant::now();
    let output = Command::new(std::env::current_exe()?)
        .args(["transcribe", "--json", "--command"])
        .arg(clip.path())
        .output()?;
    let total = milliseconds(start);
    let reinstall = "if this stays so, remove the model and install it again with `omatronctl model`";
    ensure!(output.status.success(), "{}; {reinstall}", String::from_utf8_lossy(&output.stderr).trim());
    let take: Value = serde_json::from_slice(&output.stdout)?;
    let recognising = take["ms"].as_f64().context("the transcription has no time")?;
    let timing = format!(
        "heard {} in {recognising:.0} ms, after {:.0} ms to load the model",
        take["text"],
        total - recognising
    );
    let is_english = settings.voice.command.language.unwrap_or(settings.voice.language) == "en";
    ensure!(
        take["steps"][0]["slots"]["n"] == 3 || !is_english,
        "{timing}, but the clip says {WORDS:?}; {reinstall}"
    );
    Finding::ok(timing)
}

pub async fn command(bus: &Connection) -> Result<Finding> {
    let mut grammar = Grammar::load();
    let start = Instant::now();
    let is_understood = !grammar.parse(WORDS).steps().is_empty();
    let matching = milliseconds(start);
    ensure!(is_understood, "{WORDS:?} is not understood: `omatronctl why {WORDS:?}` says why");

    let policy = PolicyProxy::new(bus).await?;
    let switch = SwitchWorkspace { workspace: Some("3".into()), monitor: None };
    let request = Request::new(Origin::Person { via: Via::Voice }, vec![switch.into()]);
    let start = Instant::now();
    let explanation = policy.explain(Json(&request)).await?.0.pop().context("the gate gave no verdict")?;
    let deciding = milliseconds(start);

    let start = Instant::now();
    policy.survey(false).await?;
    let timing =
        format!("match {matching:.2} ms, gate {deciding:.1} ms, compositor {:.1} ms", milliseconds(start));
    if explanation.verdict == Verdict::Allow {
        return Finding::ok(timing);
    }
    Finding::note(format!("{timing}; {WORDS:?} is not simply allowed: {}", explanation.rule))
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}
