//! Media players, through Omarchy's shell or MPRIS.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use omatron_protocol::Outcome;
use omatron_protocol::action::system::{Control, Media};
use zbus::{Connection, OwnedVariant};

use crate::session::{has, tool};

const PREFIX: &str = "org.mpris.MediaPlayer2.";
const NO_PLAYER: &str = "no media player is running";

#[zbus::proxy(interface = "org.mpris.MediaPlayer2.Player", default_path = "/org/mpris/MediaPlayer2")]
trait Player {
    fn play(&self) -> zbus::Result<()>;
    fn pause(&self) -> zbus::Result<()>;
    fn next(&self) -> zbus::Result<()>;
    fn previous(&self) -> zbus::Result<()>;
    #[zbus(property(emits_changed_signal = "false"))]
    fn playback_status(&self) -> zbus::Result<String>;
    #[zbus(property(emits_changed_signal = "false"))]
    fn metadata(&self) -> zbus::Result<HashMap<String, OwnedVariant>>;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Playback {
    Playing,
    Paused,
    Stopped,
}

/// The players that answer, the liveliest first.
async fn players(connection: &Connection) -> Result<Vec<(Playback, PlayerProxy<'static>)>> {
    let mut players = Vec::new();
    let names = zbus::fdo::DBusProxy::new(connection).await?.list_names().await?;
    for name in names.into_iter().filter(|name| name.starts_with(PREFIX) && !name.ends_with(".playerctld")) {
        let builder = PlayerProxy::builder(connection).destination(name);
        let player = builder.cache_properties(zbus::proxy::CacheProperties::No).build().await?;
        if let Ok(Ok(status)) = tokio::time::timeout(Duration::from_secs(2), player.playback_status()).await {
            let playback = match status.as_str() {
                "Playing" => Playback::Playing,
                "Paused" => Playback::Paused,
                _ => Playback::Stopped,
            };
            players.push((playback, player));
        }
    }
    players.sort_by_key(|(playback, _)| *playback);
    Ok(players)
}

pub async fn control(connection: &Connection, verb: Media) -> Result<Outcome> {
    let (name, message, opposite) = match verb {
        Media::Play => ("play", "Playing", Media::Pause),
        Media::Pause => ("pause", "Paused", Media::Play),
        Media::Next => ("next", "Next track", Media::Previous),
        Media::Previous => ("previous", "Previous track", Media::Next),
    };
    // The shell knows which player the person used last.
    let handled =
        has("omarchy-shell") && tool(&["omarchy-shell", "media", name]).await.is_ok_and(|said| said == "ok");
    if !handled {
        let players = players(connection).await?;
        let (_, first) = players.first().context(NO_PLAYER)?;
        match verb {
            Media::Play => first.play().await?,
            Media::Next => first.next().await?,
            Media::Previous => first.previous().await?,
            Media::Pause => {
                for (_, player) in players.iter().filter(|(playback, _)| *playback == Playback::Playing) {
                    player.pause().await?;
                }
            }
        }
    }
    Ok(Outcome::done(message).with_undo(Control::Media(opposite).into()))
}

pub async fn now_playing(connection: &Connection) -> Result<String> {
    let players = players(connection).await?;
    let Some((playback @ (Playback::Playing | Playback::Paused), player)) = players.first() else {
        return Ok("Nothing is playing".into());
    };
    let mut track = player.metadata().await?;
    let title =
        track.remove("xesam:title").and_then(|title| String::try_from(title).ok()).unwrap_or_default();
    ensure!(!title.is_empty(), "the player does not say what it is playing");
    let artists = track.remove("xesam:artist").and_then(|artists| Vec::<String>::try_from(artists).ok());
    let by = artists.map(|artists| artists.join(", ")).filter(|artists| !artists.is_empty());
    let state = if *playback == Playback::Playing { "Playing" } else { "Paused:" };
    Ok(format!("{state} {title}{}", by.map(|by| format!(" by {by}")).unwrap_or_default()))
}
