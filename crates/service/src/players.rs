//! The media players on the bus (MPRIS).

use std::collections::HashMap;

use omatron_protocol::bus;
use zbus::proxy::CacheProperties;
use zbus::{Connection, OwnedVariant};

#[zbus::proxy(interface = "org.mpris.MediaPlayer2.Player", default_path = "/org/mpris/MediaPlayer2")]
pub trait Player {
    fn play(&self) -> zbus::Result<()>;

    fn pause(&self) -> zbus::Result<()>;

    fn next(&self) -> zbus::Result<()>;

    fn previous(&self) -> zbus::Result<()>;

    #[zbus(property(emits_changed_signal = "false"))]
    fn playback_status(&self) -> zbus::Result<String>;

    #[zbus(property(emits_changed_signal = "false"))]
    fn metadata(&self) -> zbus::Result<HashMap<String, OwnedVariant>>;
}

pub async fn all(connection: &Connection) -> zbus::Result<Vec<PlayerProxy<'static>>> {
    let mut players = Vec::new();
    for name in bus::ask_daemon::<Vec<String>>(connection, "ListNames", &()).await? {
        // playerctld only mirrors another player.
        if name.strip_prefix("org.mpris.MediaPlayer2.").is_some_and(|player| player != "playerctld") {
            let player = PlayerProxy::builder(connection).destination(name);
            players.push(player.cache_properties(CacheProperties::No).build().await?);
        }
    }
    Ok(players)
}
