//! Reads a window's text and presses its controls, through what its app publishes over AT-SPI.

mod bus;
mod tree;

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use bus::{Accessible, Bus};
use omatron_protocol::Outcome;
use omatron_protocol::action::accessibility::{ClickNamed, WaitFor};
use omatron_protocol::desktop::Window;
use omatron_protocol::text::shorten;
use omatron_protocol::work::Work;
use tree::{Node, Tree};

use crate::redact::Redactor;

const MAX_CHARACTERS: usize = 100_000;
const POLL: Duration = Duration::from_millis(100);

const NOTHING_PUBLISHED: &str = "this app publishes no text for accessibility; desktop_screenshot shows it instead. \
    To turn it on, the person runs `gsettings set org.gnome.desktop.interface toolkit-accessibility true` and \
    restarts the app. Chromium and Electron also need --force-renderer-accessibility, and Qt needs \
    QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1. Most terminals never publish any";

pub async fn read(work: &Work) -> Result<Outcome> {
    let tree = tree_of(&Bus::connect().await.context(NOTHING_PUBLISHED)?, window(work)?).await?;
    let text = Redactor::load()?.apply(&tree.text());
    let is_whole = tree.is_whole && text.chars().count() <= MAX_CHARACTERS;
    let message = if is_whole {
        "Read the window"
    } else {
        "Read the start of the window, which is too large for more"
    };
    Ok(Outcome::done(message).with_data(shorten(&text, MAX_CHARACTERS)))
}

pub async fn click(click: &ClickNamed, work: &Work) -> Result<Outcome> {
    let bus = Bus::connect().await.context(NOTHING_PUBLISHED)?;
    let tree = tree_of(&bus, window(work)?).await?;
    let control = choose(&tree.nodes, click)?;
    ensure!(control.is_enabled(), "the {} {:?} is disabled", control.role, click.name);
    let parent = &tree.nodes[control.parent].accessible;
    ensure!(
        bus.press(control, parent).await?,
        "the {} {:?} did not take the click",
        control.role,
        click.name
    );
    Ok(Outcome::done(format!("Clicked the {} {:?}", control.role, click.name)))
}

pub async fn wait(wait: &WaitFor, work: &Work) -> Result<Outcome> {
    let window = window(work)?;
    let found = |what: &str| Outcome::done(format!("The {what} is there, at {}", window.address));
    let Some(wanted) = &wait.text else { return Ok(found("window")) };
    let (wanted, deadline) = (simplified(wanted), Instant::now() + wait.timeout());
    let (bus, redactor) = (Bus::connect().await.context(NOTHING_PUBLISHED)?, Redactor::load()?);
    loop {
        // An app that has just started publishes a little later.
        let text = tree_of(&bus, window).await.map(|tree| simplified(&redactor.apply(&tree.text())));
        if text.as_ref().is_ok_and(|text| text.contains(&wanted)) {
            return Ok(found("text"));
        }
        if Instant::now() >= deadline {
            text?;
            bail!("the text did not appear in {} s", wait.timeout().as_secs_f64());
        }
        tokio::time::sleep(POLL).await;
    }
}

fn window(work: &Work) -> Result<&Window> {
    work.target.window.as_ref().context("no window was resolved")
}

async fn tree_of(bus: &Bus, window: &Window) -> Result<Tree> {
    let tree = Tree::read(bus, frame_of(bus, window).await?).await;
    ensure!(tree.nodes.len() > 1 && !tree.text().is_empty(), NOTHING_PUBLISHED);
    Ok(tree)
}

/// Another window of the same program may be denied, so a doubtful match is none.
async fn frame_of(bus: &Bus, window: &Window) -> Result<Accessible> {
    let frames = bus.frames(window.pid).await.context(NOTHING_PUBLISHED)?;
    ensure!(!frames.is_empty(), NOTHING_PUBLISHED);
    let only = |fits: &dyn Fn(&Node) -> bool| match frames
        .iter()
        .filter(|frame| fits(frame))
        .collect::<Vec<_>>()[..]
    {
        [frame] => Some(frame.accessible.clone()),
        _ => None,
    };
    let is_titled = |frame: &Node| frame.name == window.title;
    let titled = only(&is_titled).or_else(|| only(&|it| is_titled(it) && window.focused && it.is_active()));
    if let Some(frame) = titled {
        return Ok(frame);
    }
    // Chromium adds to the title, and some apps give none.
    let windows = crate::compositor::snapshot().await?.windows;
    let others: Vec<_> =
        windows.iter().filter(|it| it.pid == window.pid && it.address != window.address).collect();
    let extends = |frame: &Node, window: &Window| frame.name.starts_with(&window.title);
    only(&|frame| extends(frame, window) && !others.iter().any(|other| extends(frame, other)))
        .or_else(|| only(&|_| others.is_empty()))
        .context("cannot tell this window from the app's others; desktop_screenshot shows it instead")
}

/// The one control of that name. A near miss is never pressed.
fn choose<'a>(nodes: &'a [Node], click: &ClickNamed) -> Result<&'a Node> {
    let name = |text: &str| simplified(text).trim_end_matches(['…', '.', ':']).to_owned();
    let has_role = |node: &Node| match &click.role {
        Some(role) => node.role.contains(&simplified(role)),
        None => node.is_control(),
    };
    let wanted = name(&click.name);
    let mut found: Vec<_> =
        nodes.iter().filter(|node| has_role(node) && name(&node.name) == wanted).collect();
    if found.iter().any(|node| node.is_showing()) {
        found.retain(|node| node.is_showing());
    }
    match found[..] {
        [control] if !wanted.is_empty() => Ok(control),
        [] | [_] => bail!("no control is called {:?}; desktop_read_window lists them", click.name),
        _ => {
            let roles: Vec<_> = found.iter().take(8).map(|node| node.role.as_str()).collect();
            bail!(
                "several controls are called {:?} ({}); give a role, or use the mouse",
                click.name,
                roles.join(", ")
            )
        }
    }
}

fn simplified(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
