//! System controls: Omarchy's commands where they exist, and otherwise the standard service.

mod devices;
mod levels;
mod media;
mod status;
mod switches;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use omatron_protocol::action::Effect;
use omatron_protocol::action::screen::Screenshot;
use omatron_protocol::action::system::{Control, Notify, Power, PowerProfile, System};
use omatron_protocol::text::shorten;
use omatron_protocol::{Error, Outcome};
use omatron_service::Service;
use omatron_service::notify::Notification;

use crate::compositor::{self, settle};
use crate::session::{self, has, tool};
use crate::{Context, screenshot};

pub async fn perform(cx: &Context<'_>, control: &Control) -> Result<Outcome> {
    let done = || Outcome::done(System { control: control.clone() }.describe());
    match control {
        Control::Volume(level) => levels::volume(*level).await,
        Control::Brightness(level) => levels::brightness(*level).await,
        Control::Switch { what, state } => switches::set(*what, *state).await,
        Control::Media(verb) => media::control(&cx.service.connection, *verb).await,
        Control::Status(status) => status::tell(cx, *status).await,
        Control::Power(power) => set_power(*power).await.map(|()| done()),
        Control::PowerProfile(profile) => set_power_profile(*profile).await.map(|()| done()),
        Control::Theme(name) => set_theme(name).await,
        Control::Lock => lock().await,
        Control::Capture => capture(cx).await,
        Control::NextWallpaper => omarchy(&["omarchy-theme-bg-next"]).await.map(|_| done()),
        Control::Tv(key) => devices::tv(*key).await.map(|()| done()),
        Control::HomeEntity { entity, state } => devices::home_entity(entity, *state).await,
        Control::HomeScene(scene) => devices::home_scene(scene).await,
    }
}

pub async fn notify(service: &Service, notice: &Notify) -> Result<Outcome> {
    let spoken = notice.aloud && speak(&notice.message);
    let shown = Notification::new(&notice.message).show(&service.connection).await;
    if !spoken {
        shown?;
    }
    Ok(Outcome::done("Notified"))
}

/// Starts saying a text, if a synthesiser is installed.
fn speak(text: &str) -> bool {
    let Some(synthesiser) = ["espeak-ng", "espeak", "spd-say"].into_iter().find(|program| has(program))
    else {
        return false;
    };
    session::start(&[synthesiser, "--", &shorten(text, 500)]).map(session::Running::leave).is_ok()
}

/// Runs a command for which there is nothing outside Omarchy.
async fn omarchy(argv: &[&str]) -> Result<String> {
    ensure!(has(argv[0]), "this needs Omarchy: {} is not installed", argv[0]);
    tool(argv).await
}

/// The first of these commands whose program is installed.
fn first_installed<'a>(choices: &[&'a [&'a str]]) -> Result<&'a [&'a str]> {
    if let Some(argv) = choices.iter().find(|argv| has(argv[0])) {
        return Ok(argv);
    }
    let programs: Vec<&str> = choices.iter().map(|argv| argv[0]).collect();
    bail!("this needs {}, which is not installed", programs.join(" or "))
}

/// Starts a program that may stay, and fails if it soon does.
async fn start(argv: &[&str]) -> Result<()> {
    match session::start(argv)?.wait(Duration::from_millis(300)).await? {
        Some(ran) if !ran.status.success() => bail!("{} failed: {}", argv[0], ran.complaint()),
        _ => Ok(()),
    }
}

async fn set_power(power: Power) -> Result<()> {
    let choices: &[&[&str]] = match power {
        Power::Shutdown => &[&["omarchy-system-shutdown"], &["systemctl", "poweroff"]],
        Power::Reboot => &[&["omarchy-system-reboot"], &["systemctl", "reboot"]],
        Power::Suspend => &[&["systemctl", "suspend"]],
        Power::Logout => match first_installed(&[&["omarchy-system-logout"], &["uwsm", "stop"]]) {
            Ok(argv) => &[argv],
            Err(_) => return compositor::with(|compositor| compositor.apply(compositor::Order::Exit)).await,
        },
    };
    tool(first_installed(choices)?).await.map(drop)
}

async fn set_power_profile(profile: PowerProfile) -> Result<()> {
    let name = ["performance", "balanced", "power-saver"][profile as usize];
    let choices: &[&[&str]] =
        &[&["omarchy-powerprofiles-set", "autodetect", name], &["powerprofilesctl", "set", name]];
    tool(first_installed(choices)?).await.map(drop)
}

async fn set_theme(wanted: &str) -> Result<Outcome> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let themes = omarchy(&["omarchy-theme-list"]).await?;
    let Some(theme) = themes.lines().find(|theme| letters(theme) == letters(wanted)) else {
        let themes = themes.replace('\n', ", ");
        bail!(Error::failed(format!(
            "no theme is called {:?}; the themes are {themes}",
            shorten(wanted, 60)
        )));
    };
    let before = omarchy(&["omarchy-theme-current"]).await.ok();
    omarchy(&["omarchy-theme-set", theme]).await?;
    let undo = before.map(|before| Control::Theme(before).into());
    Ok(Outcome { undo, ..Outcome::done(format!("Theme {theme}")) })
}

async fn lock() -> Result<Outcome> {
    let argv = first_installed(&[
        &["omarchy-system-lock"],
        &["hyprlock"],
        &["swaylock"],
        &["loginctl", "lock-session"],
    ])?;
    start(argv).await?;
    let locked = compositor::with(|compositor| {
        settle(compositor::PATIENCE, || Ok(compositor.locked()?.then_some(())))
    });
    ensure!(locked.await?.is_some(), "{} ran, but the screen is not locked", argv[0]);
    Ok(Outcome::done("Locked the screen"))
}

async fn capture(cx: &Context<'_>) -> Result<Outcome> {
    const TOOL: &str = "omarchy-capture-screenshot";
    if !has(TOOL) {
        let saved = screenshot::perform(cx, Screenshot { target: None, save: true }).await?;
        return Ok(Outcome::done(saved.message));
    }
    start(&[TOOL, "fullscreen"]).await?;
    Ok(Outcome::done("Took a screenshot"))
}
