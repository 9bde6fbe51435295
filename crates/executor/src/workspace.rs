//! Switching workspaces and monitors.

use anyhow::{Context as _, Result, bail, ensure};
use omatron_protocol::action::window::SwitchWorkspace;
use omatron_protocol::desktop::Workspace;
use omatron_protocol::work::Target;
use omatron_protocol::{Action, Error, Origin, Outcome};

use crate::Context;
use crate::compositor::{self, Compositor, OpenWorkspace, Order, PATIENCE, WorkspaceName, settle};

const LAST: &str = "last";

/// The workspace that a number, a name, "next" or "previous" stands for.
pub fn destination(open: &[OpenWorkspace], wanted: &str) -> Result<Workspace> {
    let name = match wanted {
        "next" | "previous" => WorkspaceName::Number(step(open, wanted == "next")),
        _ => WorkspaceName::parse(wanted)?,
    };
    let existing = open.iter().find(|one| name.is(&one.workspace));
    Ok(existing.map_or_else(|| Workspace { id: None, name: name.to_string() }, |one| one.workspace.clone()))
}

/// The nearest workspace in use, or else the adjacent number. Before the first comes the highest.
fn step(open: &[OpenWorkspace], forward: bool) -> u32 {
    let number = |one: &OpenWorkspace| u32::try_from(one.workspace.id?).ok().filter(|&number| number > 0);
    let current = open.iter().find(|one| one.focused).and_then(number).unwrap_or(0);
    let numbers = || open.iter().filter_map(number);
    if forward {
        return numbers().filter(|&number| number > current).min().unwrap_or(current + 1);
    }
    let lower = numbers().filter(|&number| number < current).max();
    lower.or((current > 1).then(|| current - 1)).or(numbers().max()).unwrap_or(1)
}

pub async fn resolve_destination(wanted: &str) -> Result<Workspace> {
    destination(&compositor::with(|compositor| compositor.workspaces()).await?, wanted)
}

pub async fn resolve(switch: &SwitchWorkspace, origin: &Origin) -> Result<Target> {
    let mut workspace = None;
    if let Some(name) = &switch.monitor {
        let monitors = compositor::snapshot().await?.monitors;
        let names: Vec<&str> = monitors.iter().map(|monitor| monitor.name.as_str()).collect();
        let monitor = monitors.iter().find(|monitor| monitor.name == *name);
        let missing = || format!("there is no monitor {name:?}; the monitors are {}", names.join(", "));
        workspace = Some(monitor.with_context(missing)?.workspace.clone());
    }
    match switch.workspace.as_deref() {
        // The compositor does not say where this leads, so no rule could be checked.
        Some(LAST) => ensure!(origin.is_person(), Error::invalid("give the workspace's number or name")),
        Some(wanted) => workspace = Some(resolve_destination(wanted).await?),
        None => ensure!(workspace.is_some(), Error::invalid("give a workspace or a monitor")),
    }
    Ok(Target { workspace, ..Target::default() })
}

pub async fn perform(cx: &Context<'_>, switch: SwitchWorkspace) -> Result<Outcome> {
    cx.on_desktop(move |compositor, work, _| {
        let before = current(compositor)?;
        let mut now = before.clone();
        if let Some(monitor) = &switch.monitor {
            compositor.apply(Order::FocusMonitor(monitor))?;
            now = arrive(compositor, |now| now.monitor == *monitor, "focus that monitor")?;
        }
        match (switch.workspace.as_deref(), &work.target.workspace) {
            (Some(LAST), _) => {
                compositor.apply(Order::ShowLast)?;
                now = current(compositor)?;
                ensure!(now != before, "there is no earlier workspace to go back to");
            }
            (Some(_), Some(workspace)) => now = show(compositor, now, &WorkspaceName::of(workspace)?)?,
            _ => {}
        }
        // Sway shows a scratchpad's window on the current workspace.
        let outcome = match work.target.workspace.as_ref().map(WorkspaceName::of) {
            Some(Ok(pad @ WorkspaceName::Special(_))) => Outcome::done(format!("Showing {}", pad.in_words())),
            _ => Outcome::done(format!("Workspace {}", now.workspace.name)),
        };
        Ok(if now == before { outcome } else { outcome.with_undo(back_to(&before.workspace)) })
    })
    .await
}

pub fn back_to(workspace: &Workspace) -> Action {
    SwitchWorkspace { workspace: Some(workspace.name.clone()), monitor: None }.into()
}

pub fn current(compositor: &dyn Compositor) -> Result<OpenWorkspace> {
    compositor.workspaces()?.into_iter().find(|one| one.focused).context("no monitor is on")
}

/// Goes to a workspace from the current one, `from`.
pub fn show(compositor: &dyn Compositor, from: OpenWorkspace, name: &WorkspaceName) -> Result<OpenWorkspace> {
    // Asking for the current workspace would leave it where "back and forth" is configured.
    if name.is(&from.workspace) {
        return Ok(from);
    }
    // A scratchpad would stay in front of any workspace.
    if let Ok(pad @ WorkspaceName::Special(_)) = WorkspaceName::of(&from.workspace) {
        compositor.apply(Order::Show(&pad))?;
        return show(compositor, arrive(compositor, |now| *now != from, "hide the scratchpad")?, name);
    }
    compositor.apply(Order::Show(name))?;
    if matches!(name, WorkspaceName::Special(_)) {
        return current(compositor);
    }
    arrive(compositor, |now| name.is(&now.workspace), "switch the workspace")
}

fn arrive(
    compositor: &dyn Compositor,
    there: impl Fn(&OpenWorkspace) -> bool,
    what: &str,
) -> Result<OpenWorkspace> {
    match settle(PATIENCE, || Ok(Some(current(compositor)?).filter(&there)))? {
        Some(now) => Ok(now),
        None => bail!("{} did not {what}", compositor.name()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn next_and_previous_prefer_workspaces_in_use() {
        let go = |numbers: &[i64], current, wanted| {
            let open = numbers.iter().map(|&number| OpenWorkspace {
                workspace: Workspace { id: Some(number), name: number.to_string() },
                monitor: String::new(),
                focused: number == current,
            });
            destination(&open.collect::<Vec<_>>(), wanted).unwrap().name
        };
        assert_eq!([go(&[1, 4], 1, "next"), go(&[1, 4], 4, "next")], ["4", "5"]);
        assert_eq!(
            [go(&[1, 4], 4, "previous"), go(&[4], 4, "previous"), go(&[1, 4], 1, "previous")],
            ["1", "3", "4"]
        );
    }
}
