//! Where a call's sound comes from and goes to, as the floor says.

use std::time::Duration;

use omatron_audio::{Loudspeaker, Playback};
use omatron_protocol::Result;
use tokio::time::Interval;

use crate::desk::DeskMicrophone;
use crate::floor::{Place, Purpose};
use crate::sound;
use crate::switchboard::{Feed, Switchboard};

/// A browser gets the reply in real time, so that the playback knows how much has been heard.
const PIECES_A_SECOND: usize = 25;

pub struct Route {
    board: Switchboard,
    playback: Playback,
    wanted_microphone: Option<String>,
    microphone: Option<DeskMicrophone>,
    loudspeaker: Option<Loudspeaker>,
    pace: Interval,
}

impl Route {
    pub fn new(board: Switchboard, playback: Playback, wanted_microphone: Option<String>) -> Self {
        let pace = tokio::time::interval(Duration::from_secs(1) / PIECES_A_SECOND as u32);
        let mut route =
            Self { board, playback, wanted_microphone, microphone: None, loudspeaker: None, pace };
        route.follow_floor();
        route
    }

    /// A muted microphone is closed, and not merely ignored.
    pub fn follow_floor(&mut self) {
        let floor = self.board.floor();
        let open = || Loudspeaker::open(self.playback.clone());
        self.loudspeaker = (floor.place == Place::Desk).then(|| self.loudspeaker.take().unwrap_or_else(open));
        self.microphone = (floor.purpose_at(Place::Desk) == Some(Purpose::Call))
            .then(|| DeskMicrophone::open(self.wanted_microphone.clone()));
        self.pace.reset();
    }

    /// The next sound from the desk. While a browser has the floor there is none, and this feeds the browser.
    pub async fn next(&mut self) -> Result<Vec<f32>> {
        if let Some(microphone) = &mut self.microphone {
            return microphone.next().await;
        }
        while self.loudspeaker.is_none() {
            self.pace.tick().await;
            let piece = self.playback.pull(Playback::RATE / PIECES_A_SECOND);
            if !piece.is_empty() {
                self.board.publish(Feed::Sound(self.board.floor().place, sound::encode(&piece).into()));
            }
        }
        std::future::pending().await
    }
}
