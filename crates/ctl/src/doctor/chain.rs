//! The checks of the running desktop.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use omatron_protocol::bus::speech::SpeechProxy;
use omatron_protocol::bus::{APPROVER, SERVICE_INTERFACE, ServiceName, ask_daemon, owner};
use tokio::time::timeout;
use zbus::Connection;

use super::Finding;
use crate::setup::keys::{Choices, Dialect, Keys};
use crate::setup::plugin::{ID, Shell};
use crate::setup::{bindings, survey};

const PATIENCE: Duration = Duration::from_secs(30);

pub async fn services(bus: &Connection) -> Result<Finding> {
    let installed: Vec<String> = ask_daemon(bus, "ListActivatableNames", &()).await?;
    for service in ServiceName::ALL {
        let (name, program) = (service.bus_name(), service.program());
        ensure!(
            installed.iter().any(|known| known == name),
            "{program} is not installed: run `omatronctl setup`"
        );
        let woken = timeout(
            PATIENCE,
            bus.call_method(Some(name), service.path(), Some(SERVICE_INTERFACE), "Wake", &()),
        )
        .await;
        if !woken.is_ok_and(|reply| reply.is_ok()) {
            bail!(
                "{program} does not start. `journalctl --user -u {program}` says why; if the programs have moved, run `omatronctl setup`"
            );
        }
    }
    Finding::ok(format!("all {} start", ServiceName::ALL.len()))
}

pub async fn compositor(bus: &Connection) -> Result<Finding> {
    let survey =
        timeout(PATIENCE, survey(bus)).await.context("it does not answer: log out and in again")??;
    Finding::ok(format!("{}, with {} windows", survey.compositor, survey.windows.len()))
}

pub async fn keybinds(bus: &Connection) -> Result<Finding> {
    let survey = survey(bus).await?;
    let fix = "`omatronctl setup` prints the right ones";
    if !Keys::are_bound(&survey.keybinds) {
        // Sway has no table to ask, and binds of the user's own carry none of our descriptions.
        let dialect = Dialect::of(Some(&survey));
        return match bindings::lines("org.omatron.speech1").len() {
            0 => Finding::note(format!("no key starts Omatron yet: {fix}")),
            count if dialect == Dialect::Sway => Finding::ok(format!("{count} in your configuration")),
            _ => Finding::note(format!(
                "your configuration has some, but Hyprland lists none (see `hyprctl configerrors`): {fix}"
            )),
        };
    }
    let keys = Keys::choose(&Choices::default(), &survey.keybinds)?;
    let faults = keys.faults(&survey.keybinds);
    ensure!(faults.is_empty(), "{}: {fix}", faults.join("; "));
    Finding::ok(keys.summary())
}

/// Records for one second, and keeps nothing.
pub async fn microphone(bus: &Connection) -> Result<Finding> {
    let tested = timeout(PATIENCE, SpeechProxy::new(bus).await?.mic_test(1)).await;
    let report =
        tested.map_err(|_| anyhow!("PipeWire does not answer: run `systemctl --user restart pipewire`"))?;
    let report = report?.0;
    Finding::ok(format!(
        "{}, peak {:.0} dB; `omatronctl mictest` tries your voice",
        report.microphone, report.peak_db
    ))
}

pub async fn approvals(bus: &Connection) -> Result<Finding> {
    if owner(bus, APPROVER).await.is_some() {
        return Finding::ok("an approver is running");
    }
    let fix = match Shell::find() {
        Shell::Omarchy => format!("run `omatronctl setup`, then `omarchy plugin enable {ID}`"),
        Shell::Own => format!("run `omatronctl setup`, then `{}`", Shell::START),
        Shell::None => "`omatronctl approve` answers on a terminal".into(),
    };
    Finding::note(format!("whatever a model must ask for is refused, as nobody answers: {fix}"))
}
