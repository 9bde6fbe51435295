//! `omatronctl doctor`: checks each link from the key to the desktop, and changes nothing.

mod chain;
mod configuration;
mod stages;

use anyhow::{Result, ensure};
use omatron_protocol::text::printable_lines;
use serde::Serialize;

use crate::{connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check each step from the key to the desktop, name the fixes, and time a known recording
    Doctor {
        /// Print one object a line, with "check", "state" and "detail"
        #[arg(long)]
        json: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Ok,
    /// Worth knowing, but commands work.
    Note,
    Fault,
}

struct Finding(State, String);

impl Finding {
    fn ok(detail: impl Into<String>) -> Result<Self> {
        Ok(Self(State::Ok, detail.into()))
    }

    fn note(detail: impl Into<String>) -> Result<Self> {
        Ok(Self(State::Note, detail.into()))
    }
}

struct Report {
    json: bool,
    faults: Vec<&'static str>,
}

impl Report {
    /// Prints one check. An error is a fault, and says how to fix it. Returns whether there was none.
    fn add(&mut self, check: &'static str, finding: Result<Finding>) -> Result<bool> {
        let Finding(state, detail) =
            finding.unwrap_or_else(|error| Finding(State::Fault, format!("{error:#}")));
        if self.json {
            out!("{}", serde_json::json!({ "check": check, "state": state, "detail": detail }));
        } else {
            let mark = ["ok", "note", "FAULT"][state as usize];
            out!("{mark:6}{check:12}{}", printable_lines(&detail).replace('\n', &format!("\n{:18}", "")));
        }
        self.faults.extend((state == State::Fault).then_some(check));
        Ok(state != State::Fault)
    }
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Doctor { json } = self;
        let mut report = Report { json, faults: Vec::new() };
        let has_settings = report.add("settings", configuration::settings())?;
        let has_policy = report.add("policy", configuration::policy())?;
        report.add("commands", configuration::commands())?;
        report.add("secrets", configuration::secrets())?;
        let is_on = report.add("switch", configuration::switch())?;
        let has_model = has_settings && report.add("model", configuration::model())?;
        report.add("sandbox", configuration::sandbox())?;

        // A check that depends on a faulty link would only repeat that fault.
        let bus = connect().await;
        report.add(
            "bus",
            bus.as_ref().map_err(|error| anyhow::anyhow!("{error}")).and(Finding::ok("connected")),
        )?;
        if let Ok(bus) = &bus
            && report.add("services", chain::services(bus).await)?
        {
            let has_desktop = report.add("compositor", chain::compositor(bus).await)?;
            if has_desktop {
                report.add("keybinds", chain::keybinds(bus).await)?;
            }
            report.add("approvals", chain::approvals(bus).await)?;
            if has_model {
                if is_on {
                    report.add("microphone", chain::microphone(bus).await)?;
                }
                report.add("speech", stages::speech())?;
            }
            if has_settings && has_policy && is_on && has_desktop {
                report.add("command", stages::command(bus).await)?;
            }
        }
        ensure!(report.faults.is_empty(), "found a fault in: {}", report.faults.join(", "));
        Ok(())
    }
}
