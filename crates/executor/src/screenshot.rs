//! Screenshots, with what the asker may not see painted over.

mod canvas;

use std::fs::File;
use std::io::Seek;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use omatron_protocol::action::screen::Screenshot;
use omatron_protocol::desktop::{Rect, Window, WindowId};
use omatron_protocol::work::Work;
use omatron_protocol::{Error, Outcome};
use omatron_service::{files, paths};
use serde_json::json;

use self::canvas::{Canvas, Masks};
use crate::compositor::{Compositor, Snapshot, bounds, overlap};
use crate::session::memory_file;
use crate::visit::Visit;
use crate::wayland::capture::capture;
use crate::{Context, input, overlays};

/// Time for an app to draw itself after its workspace comes into view.
const REDRAW: Duration = Duration::from_millis(200);
const ATTEMPTS: usize = 3;

pub async fn perform(cx: &Context<'_>, request: Screenshot) -> Result<Outcome> {
    let private =
        async || if cx.work.terms.visible.is_some() { overlays::private(cx).await } else { Ok(Vec::new()) };
    for _ in 0..ATTEMPTS {
        let (before, request) = (private().await?, request.clone());
        let (masked, save) = (before.clone(), request.save);
        let taken =
            cx.on_desktop(move |compositor, work, _| take(compositor, work, &request, masked)).await?;
        // Whatever appeared or moved meanwhile could be in the picture without its mask.
        let Some((mut png, mut data)) = taken else { continue };
        if private().await?.iter().all(|rect| before.contains(rect)) {
            if save {
                data["path"] = json!(keep(&mut png, cx.work)?);
            }
            png.rewind()?;
            let message =
                data["path"].as_str().map_or("Took a screenshot".into(), |path| format!("Saved {path}"));
            return Ok(Outcome::done(message).with_data(data).with_image(png.into()));
        }
    }
    Err(Error::failed("windows kept moving, so no screenshot could be masked; try again").into())
}

fn take(
    compositor: &dyn Compositor,
    work: &Work,
    request: &Screenshot,
    private: Vec<Rect>,
) -> Result<Option<(File, serde_json::Value)>> {
    let mut seen = compositor.snapshot()?;
    let mut visit = None;
    if work.target.window.is_some() && !seen.still(work.target.window.as_ref())?.visible {
        let turn = input::TURN.blocking_lock();
        visit =
            Some((Visit::begin(compositor, &seen, seen.still(work.target.window.as_ref())?, true)?, turn));
        std::thread::sleep(REDRAW);
        seen = compositor.snapshot()?;
    }
    let allowed = work.terms.visible.as_deref();
    let masks_of = |seen: &Snapshot| allowed.map_or_default(|allowed| masks(seen, allowed, private.clone()));
    if visit.is_some()
        || allowed.is_some_and(|allowed| seen.windows.iter().any(|one| !allowed.contains(&one.address)))
    {
        compositor.await_stillness();
    }
    let area = match (&work.target.window, request.target.as_deref()) {
        (Some(window), _) => seen.still(Some(window))?.rect,
        (None, None | Some("screen")) => bounds(seen.monitors.iter().map(|monitor| monitor.rect)),
        (None, Some(name)) => {
            seen.monitors.iter().find(|one| one.name == name).context("there is no such monitor")?.rect
        }
    };
    let monitors = seen.monitors.iter().filter(|monitor| overlap(monitor.rect, area));
    let frames =
        monitors.map(|monitor| Ok((monitor.rect, capture(&monitor.name)?))).collect::<Result<Vec<_>>>()?;
    ensure!(!frames.is_empty(), "that window is on no monitor");
    let masks = masks_of(&seen);
    if allowed.is_some() && masks_of(&compositor.snapshot()?) != masks {
        return Ok(None);
    }
    drop(visit);
    let (canvas, mut png) = (Canvas::new(area, &frames, work.terms.screenshot_width), memory_file()?);
    canvas.write_png(&masks, &mut png)?;
    let masked = masks.hidden.iter().filter(|&&rect| overlap(rect, area)).count();
    Ok(Some((png, json!({ "width": canvas.width, "height": canvas.height, "area": area, "masked": masked }))))
}

/// A denied window's title shows in its title bar, in tabs and in the bar, and its menus reach past it.
/// So on a monitor that has one, only the allowed windows are left.
fn masks(seen: &Snapshot, allowed: &[WindowId], private: Vec<Rect>) -> Masks {
    let (open, denied): (Vec<&Window>, Vec<&Window>) =
        seen.windows.iter().partition(|one| allowed.contains(&one.address));
    let rects = |windows: &[&Window]| {
        windows.iter().filter(|one| one.visible).map(|one| one.rect).collect::<Vec<_>>()
    };
    let tainted = seen.monitors.iter().filter(|monitor| {
        let shows = |one: &&Window| {
            one.workspace == monitor.workspace || (one.visible && overlap(one.rect, monitor.rect))
        };
        denied.iter().any(shows)
    });
    let monitors: Vec<Rect> = tainted.map(|monitor| monitor.rect).collect();
    let spared = if monitors.is_empty() { Vec::new() } else { rects(&open) };
    Masks { monitors, spared, hidden: [rects(&denied), private].concat() }
}

/// Saves a copy. A model's stay among Omatron's own files, since no `paths` rule was asked about them.
pub fn keep(png: &mut File, work: &Work) -> Result<PathBuf> {
    let folder = match work.origin.is_person() {
        true => paths::home().join("Pictures"),
        false => paths::runtime().join("screenshots"),
    };
    files::create_folder(&folder)?;
    let path = folder.join(jiff::ZonedDateTime::now().strftime("screenshot-%F_%H-%M-%S%.3f.png").to_string());
    png.rewind()?;
    let file = File::options().write(true).create_new(true).mode(0o600).open(&path);
    file.and_then(|mut file| std::io::copy(png, &mut file))
        .with_context(|| format!("cannot write {}", path.display()))?;
    png.rewind()?;
    Ok(path)
}
