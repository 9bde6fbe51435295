//! The pointer. It acts on the window that was resolved under it, or not at all.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use omatron_protocol::action::Effect;
use omatron_protocol::action::input::{Mouse, MouseVerb};
use omatron_protocol::desktop::{Rect, Window};
use omatron_protocol::work::Target;
use omatron_protocol::{Error, Outcome};

use crate::compositor::{self, Compositor, Snapshot, bounds, contains};
use crate::wayland::pointer::{Button, Pointer};
use crate::wayland::seat;
use crate::{Context, overlays};

type Point = (f64, f64);

const NOTCHES_A_PAGE: f64 = 10.0;
const DRAG_STEPS: u32 = 12;

/// Where this service last put the pointer, for a compositor that does not tell.
static LAST: Mutex<Option<Point>> = Mutex::new(None);

/// Where it starts, and where a drag ends.
fn points(compositor: &dyn Compositor, seen: &Snapshot, mouse: &Mouse) -> Result<(Point, Option<Point>)> {
    let start = match (mouse.x, mouse.y) {
        (None, None) => compositor.pointer()?.or(*LAST.lock().unwrap()),
        (x, y) => x.zip(y),
    };
    let start = start.ok_or_else(|| Error::invalid("the pointer's place is not known; give x and y"))?;
    let end = mouse.to_x.zip(mouse.to_y).filter(|_| mouse.action == MouseVerb::Drag);
    ensure!(end.is_some() || mouse.action != MouseVerb::Drag, Error::invalid("a drag needs to_x and to_y"));
    for point in [start].into_iter().chain(end) {
        let on_screen = seen.monitors.iter().any(|monitor| contains(monitor.rect, point));
        ensure!(on_screen, Error::invalid(format!("{}, {} is on no monitor", point.0, point.1)));
    }
    Ok((start, end))
}

/// The windows that may be on top at a point, the likeliest first. Neither compositor reports its stacking order.
fn under(seen: &Snapshot, point: Point) -> Vec<&Window> {
    let layer = |window: &Window| {
        (
            window.workspace.name.starts_with("special:"),
            window.floating || window.fullscreen || window.maximized,
        )
    };
    let mut hits: Vec<&Window> =
        seen.windows.iter().filter(|one| one.visible && contains(one.rect, point)).collect();
    let top = hits.iter().map(|window| layer(window)).max();
    hits.retain(|window| Some(layer(window)) == top);
    hits
}

fn target(seen: &Snapshot, (start, end): (Point, Option<Point>)) -> Target {
    let mut at_start = under(seen, start).into_iter();
    let window = at_start.next().cloned();
    let others = at_start.chain(end.into_iter().flat_map(|end| under(seen, end)));
    Target {
        others: others.filter(|other| Some(*other) != window.as_ref()).cloned().collect(),
        window,
        ..Target::default()
    }
}

pub async fn resolve(mouse: Mouse) -> Result<Target> {
    let pages = mouse.amount.unwrap_or_default().abs();
    ensure!(pages <= 20.0, Error::invalid("scroll at most 20 pages at once"));
    compositor::with(move |compositor| {
        let seen = compositor.snapshot()?;
        Ok(target(&seen, points(compositor, &seen, &mouse)?))
    })
    .await
}

pub async fn perform(cx: &Context<'_>, mouse: Mouse) -> Result<Outcome> {
    let covered = if cx.work.origin.is_person() { None } else { Some(overlays::blocking_clicks(cx).await?) };
    cx.on_desktop(move |compositor, work, cancel| {
        let _turn = super::TURN.blocking_lock();
        seat::prepare(work.target.window.as_ref().map_or(0, |window| window.pid))?;
        let (mut pointer, seen) = (Pointer::plug_in()?, compositor.snapshot()?);
        let (start, end) = points(compositor, &seen, &mouse)?;
        let addresses = |target: &Target| {
            target.window.iter().chain(&target.others).map(|one| one.address).collect::<Vec<_>>()
        };
        ensure!(
            addresses(&target(&seen, (start, end))) == addresses(&work.target),
            "another window is there now"
        );
        if let Some(covered) = &covered {
            [start].into_iter().chain(end).try_for_each(|point| open_to_models(&seen, covered, point))?;
        }
        ensure!(!cancel.is_cancelled(), Error::cancelled());
        let layout = bounds(seen.monitors.iter().map(|monitor| monitor.rect));
        pointer.move_to(start, layout)?;
        *LAST.lock().unwrap() = Some(end.unwrap_or(start));
        match mouse.action {
            MouseVerb::Move => {}
            MouseVerb::Click => pointer.click(Button::Left)?,
            MouseVerb::DoubleClick => (0..2).try_for_each(|_| pointer.click(Button::Left))?,
            MouseVerb::RightClick => pointer.click(Button::Right)?,
            MouseVerb::MiddleClick => pointer.click(Button::Middle)?,
            MouseVerb::Scroll => {
                let notches = -mouse.amount.unwrap_or(-1.0) * NOTCHES_A_PAGE;
                (0..notches.abs().ceil() as u32).try_for_each(|_| pointer.scroll(notches.signum() as i32))?;
            }
            MouseVerb::Drag => drag(&mut pointer, start, end.context("a drag needs an end")?, layout)?,
        }
        Ok(Outcome::done(mouse.describe()))
    })
    .await
}

fn open_to_models(seen: &Snapshot, covered: &[Rect], point: Point) -> Result<()> {
    let (windows, (x, y)) = (under(seen, point), point);
    if windows.is_empty()
        || windows.iter().any(|window| window.own)
        || covered.iter().any(|&rect| contains(rect, point))
    {
        bail!(Error::refused(format!(
            "a model's pointer goes only to an app's window, and none is on top at {x}, {y}"
        )));
    }
    Ok(())
}

/// Apps recognise a drag only by movement on the way.
fn drag(pointer: &mut Pointer, from: Point, to: Point, layout: Rect) -> Result<()> {
    pointer.hold(Button::Left, true)?;
    for step in 1..=DRAG_STEPS {
        let part = f64::from(step) / f64::from(DRAG_STEPS);
        pointer.move_to((from.0 + (to.0 - from.0) * part, from.1 + (to.1 - from.1) * part), layout)?;
        std::thread::sleep(Duration::from_millis(10));
    }
    pointer.hold(Button::Left, false)
}
