//! Pauses the media players during a take, and resumes only those.

use std::time::Duration;

use futures_util::future::join_all;
use omatron_service::Service;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};
use zbus::Connection;
use zbus::proxy::CacheProperties;

/// A player that hangs must not hold up a command.
const PATIENCE: Duration = Duration::from_millis(700);

/// A take that follows at once waits for the last one's players to resume, or it would not see them play.
static TURN: Mutex<()> = Mutex::const_new(());

#[zbus::proxy(interface = "org.mpris.MediaPlayer2.Player", default_path = "/org/mpris/MediaPlayer2")]
trait Player {
    fn pause(&self) -> zbus::Result<()>;
    fn play(&self) -> zbus::Result<()>;
    #[zbus(property(emits_changed_signal = "false"))]
    fn playback_status(&self) -> zbus::Result<String>;
}

/// Dropping it resumes the players too.
pub struct Paused {
    resume: DropGuard,
    task: JoinHandle<()>,
}

pub fn pause(service: &Service) -> Paused {
    let (resume, service) = (CancellationToken::new(), service.clone());
    let wanted = resume.clone();
    let task = tokio::spawn(async move {
        let (_busy, _turn) = (service.hold().await, TURN.lock().await);
        let players = players(&service.connection).await.unwrap_or_default();
        join_all(players.iter().map(async |player| {
            let status = tokio::time::timeout(PATIENCE, player.playback_status()).await;
            if matches!(status, Ok(Ok(status)) if status == "Playing") {
                let _ = tokio::time::timeout(PATIENCE, player.pause()).await;
                wanted.cancelled().await;
                let _ = tokio::time::timeout(PATIENCE, player.play()).await;
            }
        }))
        .await;
    });
    Paused { resume: resume.drop_guard(), task }
}

impl Paused {
    pub fn resume(&self) {
        self.resume.token().cancel();
    }

    pub async fn resumed(self) {
        drop(self.resume);
        let _ = self.task.await;
    }
}

async fn players(connection: &Connection) -> zbus::Result<Vec<PlayerProxy<'static>>> {
    let bus = Some("org.freedesktop.DBus");
    let names = connection.call_method(bus, "/org/freedesktop/DBus", bus, "ListNames", &()).await?;
    let mut players = Vec::new();
    for name in names.body().deserialize::<Vec<String>>()? {
        // playerctld only mirrors another player.
        if name.strip_prefix("org.mpris.MediaPlayer2.").is_some_and(|player| player != "playerctld") {
            let player = PlayerProxy::builder(connection).destination(name);
            players.push(player.cache_properties(CacheProperties::No).build().await?);
        }
    }
    Ok(players)
}
