//! Home Assistant and televisions, through their Omarchy plugins.

use anyhow::{Result, bail, ensure};
use omatron_protocol::action::system::{Control, State, TvKey};
use omatron_protocol::text::{printable, shorten};
use omatron_protocol::{Error, Outcome};
use omatron_service::paths;

use super::omarchy;
use crate::session::{attempt, has, tool};

const ROKU: &str = "io.github.jalv13.roku";
const APPLE_TV: &str = "io.github.teevans.apple-tv-remote";

pub async fn tv(key: TvKey) -> Result<()> {
    let (roku, apple) = match key {
        TvKey::PowerOn => ("PowerOn", "wake"),
        TvKey::PowerOff => ("PowerOff", "sleep"),
        TvKey::PlayPause => ("Play", "play-pause"),
        TvKey::Home => ("Home", "home"),
        TvKey::Up => ("Up", "up"),
        TvKey::Down => ("Down", "down"),
        TvKey::Left => ("Left", "left"),
        TvKey::Right => ("Right", "right"),
        TvKey::Select => ("Select", "select"),
        TvKey::Back => ("Back", "back"),
    };
    let plugins = paths::config_home().join("omarchy/plugins");
    if plugins.join(ROKU).is_dir() {
        omarchy(&["omarchy-shell", "roku", "sendKey", roku]).await?;
    } else if plugins.join(APPLE_TV).is_dir() {
        tool(&[&plugins.join(APPLE_TV).join("apple-tv-remote").to_string_lossy(), apple]).await?;
    } else {
        bail!("this needs Omarchy's Roku plugin ({ROKU}) or its Apple TV plugin ({APPLE_TV})");
    }
    Ok(())
}

/// The plugin's answer. It exits with 0 after a failure too.
async fn hass(method: &str, entity: &str) -> Result<String> {
    const MISSING: &str = "this needs Omarchy's Home Assistant plugin (konradk/hass), installed and enabled";
    let well_formed =
        entity.contains('.') && entity.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
    ensure!(
        well_formed,
        Error::invalid(format!("{:?} is no entity id, such as light.desk", shorten(entity, 60)))
    );
    ensure!(has("omarchy-shell"), MISSING);
    let ran = attempt(&["omarchy-shell", "hass", method, entity]).await?;
    ensure!(ran.status.success(), "{MISSING}: {}", ran.complaint());
    Ok(ran.stdout)
}

async fn order(method: &str, entity: &str) -> Result<()> {
    let answer = hass(method, entity).await?;
    ensure!(answer == "ok", "Home Assistant answered: {}", printable(&shorten(&answer, 200)));
    Ok(())
}

/// The plugin can only toggle, so the state is read first.
pub async fn home_entity(entity: &str, state: State) -> Result<Outcome> {
    let answer = hass("entityState", entity).await?;
    let before = match answer.split(' ').next().unwrap_or_default() {
        "on" | "open" | "opening" | "playing" | "locked" => true,
        "off" | "closed" | "closing" | "standby" | "unlocked" => false,
        _ => bail!("cannot tell whether {entity} is on: {}", printable(&shorten(&answer, 80))),
    };
    let wanted = if state == State::Toggle { !before } else { state == State::On };
    let outcome = Outcome::done(format!("{entity} is {}", if wanted { "on" } else { "off" }));
    if wanted == before {
        return Ok(outcome);
    }
    order("toggleEntity", entity).await?;
    let state = if before { State::On } else { State::Off };
    Ok(outcome.with_undo(Control::HomeEntity { entity: entity.into(), state }.into()))
}

pub async fn home_scene(scene: &str) -> Result<Outcome> {
    order("activate", scene).await?;
    Ok(Outcome::done(format!("Activated {scene}")))
}
