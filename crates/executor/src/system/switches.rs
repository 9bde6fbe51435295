//! What is on or off. The state is read first, so that "on" and "off" never toggle.

use anyhow::{Result, ensure};
use omatron_protocol::Outcome;
use omatron_protocol::action::system::{Control, Feature, State};

use super::levels::{MICROPHONE, SPEAKER, sound};
use super::{first_installed, omarchy, start};
use crate::session::{attempt, has, tool};

const INHIBITOR: &str = "omatron-stay-awake.service";

pub async fn set(what: Feature, state: State) -> Result<Outcome> {
    let before = is_on(what).await;
    let (wanted, before) = match state {
        State::Toggle => before.map(|before| (!before, Some(before)))?,
        _ => (state == State::On, before.ok()),
    };
    let outcome = Outcome::done(report(what, wanted));
    if before == Some(wanted) {
        return Ok(outcome);
    }
    turn(what, wanted).await?;
    if matches!(what, Feature::Mute | Feature::MicrophoneMute) {
        ensure!(is_on(what).await? == wanted, "the sound device did not change");
    }
    let undo = Control::Switch { what, state: if wanted { State::Off } else { State::On } };
    Ok(if what == Feature::Recording { outcome } else { outcome.with_undo(undo.into()) })
}

fn report(what: Feature, on: bool) -> String {
    let name = match what {
        Feature::Mute => return if on { "Muted" } else { "Unmuted" }.into(),
        Feature::MicrophoneMute => return format!("Microphone {}", if on { "muted" } else { "unmuted" }),
        Feature::DoNotDisturb => "Do not disturb",
        Feature::NightLight => "Night light",
        Feature::StayAwake => "Stay awake",
        Feature::Wifi => "Wi-Fi",
        Feature::Bluetooth => "Bluetooth",
        Feature::Recording => "Recording",
    };
    format!("{name} is {}", if on { "on" } else { "off" })
}

fn notification_tool() -> Result<&'static str> {
    Ok(first_installed(&[&["omarchy-shell"], &["makoctl"], &["swaync-client"], &["dunstctl"]])?[0])
}

/// Omarchy's status commands answer with a word, or with JSON that has `enabled`.
fn says_on(answer: String) -> bool {
    let json = serde_json::from_str::<serde_json::Value>(&answer).unwrap_or_default();
    json["enabled"] == true || matches!(answer.as_str(), "on" | "true" | "enabled")
}

async fn is_on(what: Feature) -> Result<bool> {
    let succeeds = async |argv: &[&str]| anyhow::Ok(attempt(argv).await?.status.success());
    Ok(match what {
        Feature::Mute => sound(SPEAKER).await?.muted,
        Feature::MicrophoneMute => sound(MICROPHONE).await?.muted,
        Feature::DoNotDisturb => match notification_tool()? {
            "makoctl" => tool(&["makoctl", "mode"]).await?.lines().any(|mode| mode == "do-not-disturb"),
            "swaync-client" => says_on(tool(&["swaync-client", "--get-dnd"]).await?),
            "dunstctl" => says_on(tool(&["dunstctl", "is-paused"]).await?),
            shell => says_on(tool(&[shell, "notifications", "dndState"]).await?),
        },
        Feature::NightLight if has("omarchy-shell") => {
            says_on(tool(&["omarchy-shell", "nightlight", "status"]).await?)
        }
        Feature::NightLight => tool(&["hyprctl", "hyprsunset", "temperature"]).await?.parse::<u32>()? < 6000,
        Feature::StayAwake if has("omarchy-toggle-idle") => {
            says_on(tool(&["omarchy-toggle-idle", "status"]).await?)
        }
        Feature::StayAwake => succeeds(&["systemctl", "--user", "is-active", INHIBITOR]).await?,
        Feature::Wifi => says_on(tool(&["nmcli", "radio", "wifi"]).await?),
        Feature::Bluetooth if has("omarchy-bluetooth-power") => {
            succeeds(&["omarchy-bluetooth-power", "is-on"]).await?
        }
        Feature::Bluetooth => tool(&["rfkill", "list", "bluetooth"]).await?.contains("Soft blocked: no"),
        Feature::Recording => succeeds(&["pgrep", "-f", "^gpu-screen-recorder"]).await?,
    })
}

async fn turn(what: Feature, on: bool) -> Result<()> {
    const RECORDER: &str = "omarchy-capture-screenrecording";
    let pick = |yes, no| if on { yes } else { no };
    let argv: &[&str] = match what {
        Feature::Mute => &["wpctl", "set-mute", SPEAKER, pick("1", "0")],
        Feature::MicrophoneMute => &["wpctl", "set-mute", MICROPHONE, pick("1", "0")],
        Feature::DoNotDisturb => match notification_tool()? {
            "makoctl" => &["makoctl", "mode", pick("-a", "-r"), "do-not-disturb"],
            "swaync-client" => &["swaync-client", pick("--dnd-on", "--dnd-off")],
            "dunstctl" => &["dunstctl", "set-paused", pick("true", "false")],
            shell => &[shell, "notifications", "setDnd", pick("on", "off")],
        },
        Feature::NightLight => first_installed(&[
            if on {
                &["omarchy-shell", "nightlight", "enable"]
            } else {
                &["omarchy-shell", "nightlight", "disable"]
            },
            if on {
                &["hyprctl", "hyprsunset", "temperature", "4000"]
            } else {
                &["hyprctl", "hyprsunset", "temperature", "6500"]
            },
        ])?,
        Feature::StayAwake if has("omarchy-toggle-idle") => {
            &["omarchy-toggle-idle", pick("stay-awake", "allow-idle")]
        }
        Feature::StayAwake if on => &[
            "systemd-run",
            "--user",
            "--collect",
            "--unit",
            INHIBITOR,
            "systemd-inhibit",
            "--what=idle",
            "--who=Omatron",
            "--why=Stay awake",
            "sleep",
            "infinity",
        ],
        Feature::StayAwake => &["systemctl", "--user", "stop", INHIBITOR],
        Feature::Wifi => &["nmcli", "radio", "wifi", pick("on", "off")],
        Feature::Bluetooth if has("omarchy-bluetooth-power") => {
            &["omarchy-bluetooth-power", pick("on", "off")]
        }
        Feature::Bluetooth => &["rfkill", pick("unblock", "block"), "bluetooth"],
        Feature::Recording if on => return start(first_installed(&[&[RECORDER, "--fullscreen"]])?).await,
        Feature::Recording => return omarchy(&[RECORDER, "--stop-recording"]).await.map(drop),
    };
    tool(argv).await.map(drop)
}
