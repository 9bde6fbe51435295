//! The layout: moving the focus, flipping the split, and moving many windows at once.

use anyhow::{Context as _, Result, ensure};
use omatron_protocol::action::window::{Arrange, Arrangement, Direction, WindowVerb};
use omatron_protocol::desktop::{Monitor, Window};
use omatron_protocol::work::{Target, Work};
use omatron_protocol::{Origin, Outcome};

use crate::compositor::{self, Compositor, Order, PATIENCE, Snapshot, WorkspaceName, neighbour, settle};
use crate::window::{self, needed};
use crate::{Context, workspace};

pub async fn resolve(arrange: &Arrange, origin: &Origin) -> Result<Target> {
    let seen = compositor::snapshot().await?;
    let here = seen.monitors.iter().find(|monitor| monitor.focused).map(|monitor| &monitor.workspace);
    let mut on_show: Vec<Window> =
        seen.windows.iter().filter(|one| Some(&one.workspace) == here).cloned().collect();
    let focusing = |window: Option<&Window>, none: &str| {
        let window = Some(window.context(none.to_owned())?.clone());
        Ok(Target { window, ..Target::default() })
    };
    match arrange.action {
        Arrangement::Focus => {
            let direction = needed(arrange.direction, "a direction")?;
            // For a person the compositor chooses, as for their keybinding. Rules need to know the window.
            if origin.is_person() {
                return Ok(Target::default());
            }
            let next = seen.focused().and_then(|from| window::beside(&seen, from, direction));
            focusing(next, "there is no window in that direction")
        }
        Arrangement::FocusLast => {
            focusing(seen.windows.iter().find(|window| !window.focused), "there is no other window")
        }
        Arrangement::FocusNext => {
            on_show.sort_by_key(|window| (window.rect.x, window.rect.y, window.address.0));
            let after = on_show.iter().skip_while(|window| !window.focused);
            focusing(
                after.chain(&on_show).find(|window| !window.focused),
                "this workspace has no other window",
            )
        }
        Arrangement::ToggleSplit | Arrangement::WorkspaceToMonitor => {
            Ok(Target { others: on_show, workspace: here.cloned(), ..Target::default() })
        }
        Arrangement::Gather => {
            let to = workspace::resolve_destination(arrange.workspace.as_deref().unwrap_or("1")).await?;
            let stays = |window: &Window| {
                window.workspace.name == to.name
                    || window.pinned
                    || window.workspace.name.starts_with("special:")
            };
            let others = seen.windows.iter().filter(|window| !stays(window)).cloned().collect();
            Ok(Target { others, workspace: Some(to), ..Target::default() })
        }
    }
}

pub async fn perform(cx: &Context<'_>, arrange: Arrange) -> Result<Outcome> {
    cx.on_desktop(move |compositor, work, _| {
        let seen = compositor.snapshot()?;
        match arrange.action {
            Arrangement::Focus | Arrangement::FocusLast | Arrangement::FocusNext => {
                move_focus(compositor, work, &seen, arrange.direction)
            }
            Arrangement::ToggleSplit => {
                let window = seen.still(seen.focused())?;
                compositor.apply(Order::ToggleSplit)?;
                let flipped = settle(PATIENCE / 4, || {
                    Ok((compositor.snapshot()?.still(Some(window))?.rect != window.rect).then_some(()))
                })?;
                flipped.context(
                    "there is no split to flip; on Hyprland it also takes dwindle's preserve_split",
                )?;
                Ok(Outcome::done("Flipped the split").with_undo(arrange.into()))
            }
            Arrangement::WorkspaceToMonitor => {
                to_monitor(compositor, &seen.monitors, needed(arrange.direction, "a direction")?)
            }
            Arrangement::Gather => {
                let to = WorkspaceName::of(needed(work.target.workspace.as_ref(), "a workspace")?)?;
                for window in work.target.others.iter().filter_map(|other| seen.still(Some(other)).ok()) {
                    window::send(compositor, window, &to)?;
                }
                workspace::show(compositor, workspace::current(compositor)?, &to)?;
                Ok(Outcome::done(format!("Gathered the windows on workspace {to}")))
            }
        }
    })
    .await
}

fn move_focus(
    compositor: &dyn Compositor,
    work: &Work,
    seen: &Snapshot,
    direction: Option<Direction>,
) -> Result<Outcome> {
    match &work.target.window {
        Some(picked) => window::focus(compositor, seen.still(Some(picked))?)?,
        None => compositor.apply(Order::FocusToward(needed(direction, "a direction")?))?,
    }
    let place = |seen: &Snapshot| {
        let monitor = seen.monitors.iter().find(|monitor| monitor.focused);
        (seen.focused().map(|window| window.address), monitor.map(|monitor| monitor.name.clone()))
    };
    let now = compositor.snapshot()?;
    ensure!(place(&now) != place(seen), "there is no window in that direction");
    let message = format!("Focused {}", now.focused().map_or("the next monitor", |window| &window.class));
    let undo = seen.focused().map(|before| window::on(before, WindowVerb::Focus).into());
    Ok(Outcome { undo, ..Outcome::done(message) })
}

fn to_monitor(compositor: &dyn Compositor, monitors: &[Monitor], direction: Direction) -> Result<Outcome> {
    let from = monitors.iter().find(|monitor| monitor.focused).context("no monitor is on")?;
    let to = neighbour(from.rect, direction, monitors.iter().map(|monitor| (monitor.rect, &monitor.name)));
    let to = to.context("there is no monitor in that direction")?;
    compositor.apply(Order::WorkspaceToMonitor(to))?;
    let arrived = settle(PATIENCE, || {
        Ok(compositor
            .workspaces()?
            .into_iter()
            .find(|one| one.workspace == from.workspace && one.monitor == *to))
    })?;
    arrived.with_context(|| format!("{} did not move the workspace", compositor.name()))?;
    let direction = Some(direction.opposite());
    let back = Arrange { action: Arrangement::WorkspaceToMonitor, direction, workspace: None };
    Ok(Outcome::done(format!("Moved workspace {} to {to}", from.workspace.name)).with_undo(back.into()))
}
