//! Pauses the media players during a take, and resumes only those.

use std::time::Duration;

use futures_util::future::join_all;
use omatron_service::{Service, players};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

/// A player that hangs must not hold up a command.
const PATIENCE: Duration = Duration::from_millis(700);

/// A take that follows at once waits for the last one's players to resume, or it would not see them play.
static TURN: Mutex<()> = Mutex::const_new(());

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
        let players = players::all(&service.connection).await.unwrap_or_default();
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
