//! The user's systemd and bus.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use omatron_protocol::bus::{ServiceName, ask_daemon};
use zbus::Connection;

/// What services need to find the desktop.
const SESSION_VARIABLES: [&str; 4] =
    ["WAYLAND_DISPLAY", "HYPRLAND_INSTANCE_SIGNATURE", "SWAYSOCK", "XDG_CURRENT_DESKTOP"];

pub fn systemctl(arguments: &[&str]) -> Result<String> {
    let output = Command::new("systemctl").arg("--user").args(arguments).output();
    let output = output.context("cannot run systemctl; Omatron needs a systemd user session")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`systemctl --user {}` failed: {}",
        arguments.join(" "),
        complaint.trim()
    );
    Ok(String::from_utf8_lossy_owned(output.stdout))
}

/// Makes systemd and the bus read their files again.
pub async fn reload(bus: &Connection) -> Result<()> {
    systemctl(&["daemon-reload"])?;
    Ok(ask_daemon(bus, "ReloadConfig", &()).await?)
}

/// Gives systemd those of this session's variables that it lacks.
pub fn share_session_variables() -> Result<()> {
    let known = systemctl(&["show-environment"])?;
    let is_known = |name: &str| known.lines().any(|line| line.split('=').next() == Some(name));
    let missing = SESSION_VARIABLES.into_iter().filter(|name| env::var_os(name).is_some() && !is_known(name));
    let arguments: Vec<_> = ["import-environment"].into_iter().chain(missing).collect();
    if arguments.len() > 1 {
        systemctl(&arguments)?;
        // One that is running has the old variables.
        systemctl(&["stop", ServiceName::Executor.program()])?;
    }
    Ok(())
}
