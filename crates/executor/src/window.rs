//! One window: its focus, state, place and size.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use omatron_protocol::action::window::{ChangeWindow, Direction, WindowVerb as Verb};
use omatron_protocol::desktop::{Window, WindowId};
use omatron_protocol::work::{Target, Work};
use omatron_protocol::{Error, Outcome};

use crate::compositor::{self, Compositor, Order, PATIENCE, Snapshot, WorkspaceName, neighbour, settle};
use crate::{Context, workspace};

/// How long to wait for what an app may decline: closing, or a new size.
const GRACE: Duration = Duration::from_millis(700);
const MAX_PIXELS: i32 = 32_000;

pub fn needed<T>(value: Option<T>, name: &str) -> Result<T, Error> {
    value.ok_or_else(|| Error::invalid(format!("this action needs {name}")))
}

pub async fn resolve(change: &ChangeWindow) -> Result<Target> {
    let mut target = Target::default();
    match change.action {
        Verb::ToWorkspace => {
            let wanted = needed(change.workspace.as_deref(), "a workspace")?;
            target.workspace = Some(workspace::resolve_destination(wanted).await?);
        }
        Verb::Shift | Verb::Swap => {
            let direction = needed(change.direction, "a direction")?;
            let seen = compositor::snapshot().await?;
            // Policy picks the window after this, so a name counts as any window that it might mean.
            let named = seen.windows.iter().filter(|window| might_mean(change.window.as_deref(), window));
            for partner in named.filter_map(|window| beside(&seen, window, direction)) {
                if !target.others.contains(partner) {
                    target.others.push(partner.clone());
                }
            }
        }
        Verb::Move | Verb::Resize => {
            needed(change.x.or(change.y), "x or y")?;
            let sane = [change.x, change.y].iter().flatten().all(|n| (-MAX_PIXELS..=MAX_PIXELS).contains(n));
            ensure!(sane, Error::invalid(format!("x and y are at most {MAX_PIXELS}")));
        }
        _ => {}
    }
    Ok(target)
}

fn might_mean(selector: Option<&str>, window: &Window) -> bool {
    match selector.map(|selector| (selector, selector.parse::<WindowId>())) {
        None | Some((omatron_protocol::action::ACTIVE, _)) => window.focused,
        Some((_, Ok(address))) => window.address == address,
        Some(_) => window.visible,
    }
}

pub fn beside<'a>(seen: &'a Snapshot, window: &Window, direction: Direction) -> Option<&'a Window> {
    let peers = seen.windows.iter().filter(|other| other.visible && other.floating == window.floating);
    neighbour(window.rect, direction, peers.map(|other| (other.rect, other)))
}

pub async fn perform(cx: &Context<'_>, change: ChangeWindow) -> Result<Outcome> {
    cx.on_desktop(move |compositor, work, _| {
        let seen = compositor.snapshot()?;
        let window = seen.still(work.target.window.as_ref())?;
        Change { compositor, work, change: &change, seen: &seen, window }.perform()
    })
    .await
}

/// Gives a window the focus, and checks that it has it.
pub fn focus(compositor: &dyn Compositor, window: &Window) -> Result<()> {
    compositor.apply(Order::Focus(window.address))?;
    let focused = until(compositor, window.address, PATIENCE, |now| now.is_some_and(|now| now.focused))?;
    ensure!(focused, "{} did not get the focus; a menu or panel may be holding it", window.class);
    Ok(())
}

/// Whether a window, or its absence, came to be as `holds` wants it.
fn until(
    compositor: &dyn Compositor,
    id: WindowId,
    limit: Duration,
    holds: impl Fn(Option<&Window>) -> bool,
) -> Result<bool> {
    Ok(settle(limit, || Ok(holds(compositor.snapshot()?.window(id)).then_some(())))?.is_some())
}

pub fn on(window: &Window, verb: Verb) -> ChangeWindow {
    ChangeWindow::new(Some(window.address.to_string()), verb)
}

struct Change<'a> {
    compositor: &'a dyn Compositor,
    work: &'a Work,
    change: &'a ChangeWindow,
    seen: &'a Snapshot,
    window: &'a Window,
}

impl Change<'_> {
    fn perform(&self) -> Result<Outcome> {
        let (window, class) = (self.window, &self.window.class);
        match self.change.action {
            Verb::Focus => {
                focus(self.compositor, window)?;
                let undo = self.seen.focused().map(|before| on(before, Verb::Focus).into());
                Ok(Outcome { undo, ..Outcome::done(format!("Focused {class}")) })
            }
            Verb::Close => {
                self.compositor.apply(Order::Close(window.address))?;
                let gone = until(self.compositor, window.address, GRACE, |now| now.is_none())?;
                Ok(Outcome::done(if gone {
                    format!("Closed {class}")
                } else {
                    format!("Asked {class} to close")
                }))
            }
            Verb::Kill => {
                self.compositor.apply(Order::Kill(window))?;
                let gone = until(self.compositor, window.address, PATIENCE, |now| now.is_none())?;
                ensure!(gone, "{class} was killed, but its window is still there");
                Ok(Outcome::done(format!("Killed {class}")))
            }
            Verb::Float => self.switch("Floating", Order::Float, |window| window.floating),
            Verb::Fullscreen => self.switch("Full screen", Order::Fullscreen, |window| window.fullscreen),
            Verb::Maximize => self.switch("Maximizing", Order::Maximize, |window| window.maximized),
            Verb::Pin => {
                if !window.pinned && self.change.on != Some(false) {
                    self.require_floating()?;
                }
                self.switch("Pinning", Order::Pin, |window| window.pinned)
            }
            Verb::Center | Verb::Move => self.place(),
            Verb::Resize => self.resize(),
            Verb::ToWorkspace => self.send(),
            Verb::Shift | Verb::Swap => self.shift(),
        }
    }

    fn becomes(&self, limit: Duration, holds: impl Fn(&Window) -> bool) -> Result<bool> {
        until(self.compositor, self.window.address, limit, |now| now.is_some_and(&holds))
    }

    fn require_floating(&self) -> Result<()> {
        ensure!(self.window.floating, "{} is tiled; float it first", self.window.class);
        Ok(())
    }

    fn switch(
        &self,
        what: &str,
        order: fn(WindowId, bool) -> Order<'static>,
        state: fn(&Window) -> bool,
    ) -> Result<Outcome> {
        let before = state(self.window);
        let wanted = self.change.on.unwrap_or(!before);
        let outcome = Outcome::done(format!("{what} is {}", if wanted { "on" } else { "off" }));
        if wanted == before {
            return Ok(outcome);
        }
        self.compositor.apply(order(self.window.address, wanted))?;
        let changed = self.becomes(PATIENCE, |now| state(now) == wanted)?;
        ensure!(changed, "{} did not change {}", self.compositor.name(), what.to_lowercase());
        Ok(outcome.with_undo(ChangeWindow { on: Some(before), ..on(self.window, self.change.action) }.into()))
    }

    /// The pair that x and y ask for, given the present one.
    fn wanted(&self, x: i32, y: i32) -> (i32, i32) {
        let one =
            |asked: Option<i32>, now| asked.map_or(now, |n| if self.change.relative { now + n } else { n });
        (one(self.change.x, x), one(self.change.y, y))
    }

    fn place(&self) -> Result<Outcome> {
        self.require_floating()?;
        let (id, rect) = (self.window.address, self.window.rect);
        let message = if self.change.action == Verb::Center {
            self.compositor.apply(Order::Center(id))?;
            format!("Centered {}", self.window.class)
        } else {
            let (x, y) = self.wanted(rect.x, rect.y);
            self.compositor.apply(Order::Move(id, x, y))?;
            let arrived =
                self.becomes(PATIENCE, |now| (now.rect.x - x).abs() <= 2 && (now.rect.y - y).abs() <= 2)?;
            ensure!(arrived, "{} did not move the window to {x}, {y}", self.compositor.name());
            format!("Moved {} to {x}, {y}", self.window.class)
        };
        let back = ChangeWindow { x: Some(rect.x), y: Some(rect.y), ..on(self.window, Verb::Move) };
        Ok(Outcome::done(message).with_undo(back.into()))
    }

    fn resize(&self) -> Result<Outcome> {
        let size = |window: &Window| (window.rect.width, window.rect.height);
        let before = size(self.window);
        let (width, height) = self.wanted(before.0, before.1);
        ensure!(width > 0 && height > 0, Error::invalid("a window cannot be that small"));
        self.compositor.apply(Order::Resize(self.window.address, width, height))?;
        let resized = (width, height) == before || self.becomes(GRACE, |now| size(now) != before)?;
        ensure!(resized, "{} cannot take that size; a tiled window needs a neighbour", self.window.class);
        let back = ChangeWindow { x: Some(before.0), y: Some(before.1), ..on(self.window, Verb::Resize) };
        Ok(Outcome::done(format!("Resized {}", self.window.class)).with_undo(back.into()))
    }

    fn send(&self) -> Result<Outcome> {
        let to = WorkspaceName::of(needed(self.work.target.workspace.as_ref(), "a workspace")?)?;
        send(self.compositor, self.window, &to)?;
        if self.change.follow {
            focus(self.compositor, self.window)?;
        }
        let (workspace, follow) = (Some(self.window.workspace.name.clone()), self.change.follow);
        let back = ChangeWindow { workspace, follow, ..on(self.window, Verb::ToWorkspace) };
        Ok(Outcome::done(format!("Moved {} to {}", self.window.class, to.in_words())).with_undo(back.into()))
    }

    fn shift(&self) -> Result<Outcome> {
        let (window, direction) = (self.window, needed(self.change.direction, "a direction")?);
        let partner = beside(self.seen, window, direction);
        let judged =
            |partner: &Window| self.work.target.others.iter().any(|other| other.address == partner.address);
        ensure!(self.work.origin.is_person() || partner.is_none_or(judged), "the layout changed; try again");
        let no_room = || format!("{} cannot go further {}", window.class, direction.name());
        self.compositor.apply(match self.change.action {
            Verb::Swap => Order::Swap(window.address, partner.with_context(no_room)?.address),
            _ => Order::Shift(window.address, direction),
        })?;
        ensure!(self.becomes(GRACE, |now| now.rect != window.rect)?, no_room());
        let back = ChangeWindow { direction: Some(direction.opposite()), ..on(window, self.change.action) };
        Ok(Outcome::done(format!("Moved {} {}", window.class, direction.name())).with_undo(back.into()))
    }
}

/// Moves a window to a workspace without following it.
pub fn send(compositor: &dyn Compositor, window: &Window, to: &WorkspaceName) -> Result<()> {
    if to.is(&window.workspace) {
        return Ok(());
    }
    compositor.apply(Order::Send(window.address, to))?;
    let moved = until(compositor, window.address, PATIENCE, |now| {
        // Sway has one scratchpad, whatever it is called.
        now.is_some_and(|now| {
            to.is(&now.workspace) || matches!(to, WorkspaceName::Special(_) if !now.visible)
        })
    })?;
    ensure!(moved, "{} did not move {} to workspace {to}", compositor.name(), window.class);
    Ok(())
}
