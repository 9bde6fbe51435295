//! Volume and brightness.

use anyhow::{Context, Result, ensure};
use omatron_protocol::Outcome;
use omatron_protocol::action::system::{Control, Level};

use crate::session::{self, has, tool};

pub const SPEAKER: &str = "@DEFAULT_AUDIO_SINK@";
pub const MICROPHONE: &str = "@DEFAULT_AUDIO_SOURCE@";

pub struct Sound {
    pub percent: u8,
    pub muted: bool,
}

pub async fn sound(device: &str) -> Result<Sound> {
    let answer = tool(&["wpctl", "get-volume", device]).await?;
    let fraction = answer.split_whitespace().nth(1).and_then(|number| number.parse::<f64>().ok());
    let fraction = fraction.context("there is no such sound device; `wpctl status` lists them")?;
    Ok(Sound { percent: (fraction * 100.0).round() as u8, muted: answer.contains("MUTED") })
}

fn reached(level: Level, from: u8) -> u8 {
    match level {
        Level::To(percent) => percent.min(100),
        Level::By(step) => from.saturating_add_signed(step).min(from.max(100)),
    }
}

pub async fn volume(level: Level) -> Result<Outcome> {
    const OMARCHY: &str = "omarchy-audio-output-volume";
    let before = sound(SPEAKER).await?;
    let percent = reached(level, before.percent);
    // Whoever asks for more sound wants to hear it.
    if before.muted && percent > 0 && !matches!(level, Level::By(..0)) {
        tool(&["wpctl", "set-mute", SPEAKER, "0"]).await?;
    }
    let now = match level {
        // It takes steps, but no level.
        Level::By(step) if has(OMARCHY) => {
            tool(&[OMARCHY, &format!("{step:+}")]).await?;
            sound(SPEAKER).await?.percent
        }
        _ => set_volume(percent).await?,
    };
    let outcome = Outcome::done(format!("Volume {now}%"));
    Ok(outcome.with_undo(Control::Volume(Level::To(before.percent)).into()))
}

async fn set_volume(percent: u8) -> Result<u8> {
    tool(&["wpctl", "set-volume", SPEAKER, &format!("{percent}%")]).await?;
    let now = sound(SPEAKER).await?.percent;
    ensure!(now.abs_diff(percent) <= 2, "the volume stayed at {now}%");
    if has("omarchy-osd") {
        let icon = if now == 0 { "volume-muted" } else { "volume-high" };
        session::start(&["omarchy-osd", "-i", icon, "-p", &now.to_string()])?.leave();
    }
    Ok(now)
}

pub async fn brightness(level: Level) -> Result<Outcome> {
    let program = super::first_installed(&[&["omarchy-brightness-display"], &["brightnessctl"]])?[0];
    let (read, set): (&[&str], &[&str]) = match program {
        "brightnessctl" => {
            (&[program, "-c", "backlight", "-m", "info"], &[program, "-c", "backlight", "set"])
        }
        _ => (&[program], &[program]),
    };
    let answer = tool(read).await?;
    let field = answer.split(',').find(|field| field.ends_with('%')).unwrap_or(&answer);
    let before = field.trim_end_matches('%').parse().ok().context("no display has a brightness control")?;
    // At zero many panels go dark, and nobody can see to turn them back up.
    let percent = reached(level, before).max(1);
    tool(&[set, &[&format!("{percent}%")]].concat()).await?;
    Ok(Outcome::done(format!("Brightness {percent}%"))
        .with_undo(Control::Brightness(Level::To(before)).into()))
}
