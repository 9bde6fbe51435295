//! Starts the person's own programs, each in a unit of its own and outside any sandbox.

use anyhow::{Context, Result, ensure};
use omatron_protocol::{Error, Outcome};
use omatron_service::Settings;
use omatron_service::providers::find_program;
use tokio::process::Command;

pub async fn hand_off(prompt: &str) -> Result<Outcome> {
    ensure!(
        Settings::load()?.agent.hand_off,
        Error::refused("handing over to your own agent is off (agent.handOff)")
    );
    // A leading dash would be read as an option.
    start(&["omarchy-agent-prompt", prompt.trim_start_matches(['-', ' '])]).await?;
    Ok(Outcome::done("Handed over to your own agent"))
}

/// For a convenience, without which a run goes on.
pub async fn try_start(argv: &[&str]) {
    if let Err(error) = start(argv).await {
        log::warn!("{error:#}");
    }
}

async fn start(argv: &[&str]) -> Result<()> {
    let program = find_program(argv[0]).with_context(|| format!("{} is not installed", argv[0]))?;
    let mut command = Command::new("systemd-run");
    command.args(["--user", "--quiet", "--collect", "--expand-environment=no", "--service-type=exec"]);
    // The default description would put the arguments in the journal.
    command
        .args(["--property=ExitType=cgroup", "--description", argv[0], "--"])
        .arg(program)
        .args(&argv[1..]);
    let output = command.output().await.context("cannot run systemd-run")?;
    ensure!(
        output.status.success(),
        "cannot start {}: {}",
        argv[0],
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
