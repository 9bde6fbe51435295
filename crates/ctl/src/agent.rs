//! `omatronctl agent`.

pub mod providers;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use omatron_protocol::Error;
use omatron_protocol::bus::agent::AgentProxy;
use omatron_protocol::bus::intent::IntentProxy;
use omatron_protocol::text::{printable, printable_lines};
use omatron_service::{files, paths};

use crate::{connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check, watch and stop the confined agent
    #[command(subcommand)]
    Agent(Verb),
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// List the providers of models, the best choice first
    Providers {
        #[arg(long)]
        json: bool,
    },
    /// Make one small call to the chosen provider
    Test,
    /// Show which tools a CLI really offers its model, and fail on any that is not Omatron's
    Check {
        /// claude, opencode, codex or gemini [default: the one that runs tasks]
        cli: Option<String>,
    },
    /// Follow a run until it ends. With none under way, show the last report
    Watch { run: Option<String> },
    /// Show the report of the last run
    Report,
    /// End a run and its subagents [default: every run]
    Stop { run: Option<String> },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Agent(verb) = self;
        let agent = async || anyhow::Ok(AgentProxy::new(&connect().await?).await?);
        match verb {
            Verb::Providers { json } => providers::show(json).await,
            Verb::Test => test().await,
            Verb::Check { cli } => check(&agent().await?, &cli.unwrap_or_default()).await,
            Verb::Watch { run } => watch(&agent().await?, run).await,
            Verb::Report => report(),
            Verb::Stop { run } => stop(&agent().await?, run).await,
        }
    }
}

async fn test() -> Result<()> {
    out!("{}", IntentProxy::new(&connect().await?).await?.test_provider().await?);
    Ok(())
}

async fn check(agent: &AgentProxy<'_>, cli: &str) -> Result<()> {
    let offered = agent.check(cli).await?.0;
    let kinds = [
        (&offered.ours, "Omatron's"),
        (&offered.inert, "Its own, which reach nothing"),
        (&offered.extra, "EXTRA"),
    ];
    for (tools, kind) in kinds.into_iter().filter(|(tools, _)| !tools.is_empty()) {
        out!("{kind} ({}): {}", tools.len(), printable(&tools.join(", ")));
    }
    ensure!(offered.extra.is_empty(), "{} offers tools that do not pass the policy", offered.cli);
    ensure!(!offered.ours.is_empty(), "{} offers none of Omatron's tools", offered.cli);
    out!("{} is confined to the desktop tools.", offered.cli);
    Ok(())
}

async fn watch(agent: &AgentProxy<'_>, chosen: Option<String>) -> Result<()> {
    let Some(id) = chosen.or(agent.runs().await?.0.first().map(|run| run.run.clone())) else {
        return report();
    };
    let mut shown = std::collections::HashMap::new();
    loop {
        // Its subagents are runs of their own.
        let runs = agent.runs().await?.0;
        if !runs.iter().any(|run| run.run == id) {
            break;
        }
        for run in runs {
            let count = shown.insert(run.run, run.progress.len());
            if count.is_none() {
                out!("{}", printable(&run.prompt));
            }
            for line in run.progress.iter().skip(count.unwrap_or(0)) {
                out!("  {}", printable(line));
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    out!("\n{}", printable_lines(&agent.wait(&id).await?.join("\n\n")));
    Ok(())
}

fn report() -> Result<()> {
    let reports = std::fs::read_dir(paths::state().join("runs")).into_iter().flatten().flatten();
    let last = reports.map(|report| report.path()).max().context("the agent has not run yet")?;
    out!("{}", printable_lines(files::read(&last)?.unwrap_or_default().trim_end()));
    Ok(())
}

async fn stop(agent: &AgentProxy<'_>, chosen: Option<String>) -> Result<()> {
    let mut runs = agent.runs().await?.0;
    runs.retain(|run| chosen.as_ref().is_none_or(|id| *id == run.run));
    ensure!(chosen.is_none() || !runs.is_empty(), Error::invalid("no such run is under way"));
    for run in &runs {
        agent.stop(&run.run).await?;
        out!("Stopped: {}", printable(&run.prompt));
    }
    if runs.is_empty() {
        out!("No run is under way.");
    }
    Ok(())
}
