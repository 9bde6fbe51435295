//! Answers to "what time is it?" and the like.

use std::fs;
use std::path::Path;

use anyhow::Result;
use omatron_protocol::action::system::Status;
use omatron_protocol::text::{printable, shorten};
use omatron_protocol::{Origin, Outcome, Via};
use omatron_service::notify::Notification;

use super::levels::{SPEAKER, sound};
use super::{media, speak};
use crate::Context;

pub async fn tell(cx: &Context<'_>, status: Status) -> Result<Outcome> {
    let connection = &cx.service.connection;
    let answer = match status {
        Status::Time => jiff::ZonedDateTime::now().strftime("It is %H:%M").to_string(),
        Status::Date => jiff::ZonedDateTime::now().strftime("It is %A, %-d %B %Y").to_string(),
        Status::Battery => battery(Path::new("/sys/class/power_supply")),
        Status::Media => printable(&shorten(&media::now_playing(connection).await?, 200)),
        Status::Volume => {
            let sound = sound(SPEAKER).await?;
            format!("The volume is {}%{}", sound.percent, if sound.muted { ", muted" } else { "" })
        }
    };
    if cx.work.origin.is_person() {
        speak(&answer);
        // Speech shows its result as a notification itself where there is no HUD.
        let spoken = cx.work.origin == Origin::Person { via: Via::Voice };
        if !spoken || omatron_protocol::bus::owner(connection, omatron_protocol::bus::HUD).await.is_some() {
            let _ = Notification::new(&answer).show(connection).await;
        }
    }
    Ok(Outcome::done(answer))
}

fn battery(supplies: &Path) -> String {
    let described = fs::read_dir(supplies).into_iter().flatten().flatten().find_map(|supply| {
        let read = |name| Some(fs::read_to_string(supply.path().join(name)).ok()?.trim().to_lowercase());
        // A mouse or a headset has the scope "device".
        if read("type")? != "battery" || read("scope").is_some_and(|scope| scope == "device") {
            return None;
        }
        let charging = if read("status")? == "charging" { " and charging" } else { "" };
        Some(format!("The battery is at {}%{charging}", read("capacity")?))
    });
    described.unwrap_or_else(|| "This computer has no battery".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_computers_battery_is_told_and_not_the_mouses() {
        let supplies = tempfile::tempdir().unwrap();
        let add = |name: &str, scope, capacity| {
            let folder = supplies.path().join(name);
            fs::create_dir(&folder).unwrap();
            for (file, text) in
                [("type", "Battery"), ("status", "Charging"), ("scope", scope), ("capacity", capacity)]
            {
                fs::write(folder.join(file), format!("{text}\n")).unwrap();
            }
        };
        add("hidpp_battery_0", "Device", "5");
        assert_eq!(battery(supplies.path()), "This computer has no battery");
        add("BAT0", "System", "64");
        assert_eq!(battery(supplies.path()), "The battery is at 64% and charging");
    }
}
