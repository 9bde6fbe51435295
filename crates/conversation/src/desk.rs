//! The computer's own microphone, cleaned.

use omatron_audio::{Captured, Microphone};
use omatron_protocol::{Error, Result};
use tokio::sync::mpsc;

use crate::echo::Cleaner;

/// Some seconds. A machine too busy to keep up loses sound, and not memory.
const BACKLOG: usize = 1024;

enum Sound {
    Played(Vec<f32>),
    Captured(Captured),
}

/// Dropping it closes the microphone, and discards whatever was captured and not yet read.
pub struct DeskMicrophone {
    _microphone: Microphone,
    sounds: mpsc::Receiver<Sound>,
    cleaner: Cleaner,
}

impl DeskMicrophone {
    pub fn open(wanted: Option<String>) -> Self {
        let (captured, sounds) = mpsc::channel(BACKLOG);
        let played = captured.clone();
        let _microphone = Microphone::open_beside_speakers(
            wanted,
            move |sound| drop(captured.try_send(Sound::Captured(sound))),
            move |samples| drop(played.try_send(Sound::Played(samples))),
        );
        Self { _microphone, sounds, cleaner: Cleaner::new() }
    }

    pub async fn next(&mut self) -> Result<Vec<f32>> {
        loop {
            match self.sounds.recv().await.ok_or_else(|| Error::failed("The microphone closed."))? {
                Sound::Played(samples) => self.cleaner.played(&samples),
                Sound::Captured(Captured::Samples(samples)) => return Ok(self.cleaner.clean(samples)),
                Sound::Captured(Captured::Failed(message)) => return Err(Error::failed(message)),
                Sound::Captured(Captured::Ready(_)) => {}
            }
        }
    }
}
