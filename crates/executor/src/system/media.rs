//! Media players, through Omarchy's shell or MPRIS.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use omatron_protocol::Outcome;
use omatron_protocol::action::system::{Control, Media};
use omatron_service::players::{self, PlayerProxy};
use zbus::Connection;

use crate::session::{has, tool};

const NO_PLAYER: &str = "no media player is running";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Playback {
    Playing,
    Paused,
    Stopped,
}

/// The players that answer, the liveliest first.
async fn by_liveliness(connection: &Connection) -> Result<Vec<(Playback, PlayerProxy<'static>)>> {
    let mut answering = Vec::new();
    for player in players::all(connection).await? {
        if let Ok(Ok(status)) = tokio::time::timeout(Duration::from_secs(2), player.playback_status()).await {
            let playback = match status.as_str() {
                "Playing" => Playback::Playing,
                "Paused" => Playback::Paused,
                _ => Playback::Stopped,
            };
            answering.push((playback, player));
        }
    }
    answering.sort_by_key(|(playback, _)| *playback);
    Ok(answering)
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
        let players = by_liveliness(connection).await?;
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
    let players = by_liveliness(connection).await?;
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
    Ok(format!("{state} {title}{}", by.map_or_default(|by| format!(" by {by}"))))
}
