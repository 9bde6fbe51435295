//! A take from the page. Speech hears it while it is spoken, so that its end finds little left to do.

use omatron_audio::SAMPLE_RATE;
use omatron_protocol::Result;
use omatron_protocol::bus::speech::{END_OF_TAKE, SpeechProxy};
use omatron_service::socket;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::sound;

const LONGEST_SECONDS: usize = 120;

/// Dropping it discards it.
pub struct Take {
    pub is_command: bool,
    samples: usize,
    sound: mpsc::UnboundedSender<Vec<u8>>,
    text: JoinHandle<Result<String>>,
}

impl Take {
    pub fn begin(speech: SpeechProxy<'static>, is_command: bool) -> Self {
        let (sound, mut waiting) = mpsc::unbounded_channel::<Vec<u8>>();
        let text = tokio::spawn(async move {
            let (mut ours, theirs) = socket::pair()?;
            let passed_on = async move {
                while let Some(bytes) = waiting.recv().await {
                    // If Speech has stopped reading, its answer says why.
                    let _ = ours.write_all(&bytes).await;
                }
                drop(ours);
                std::future::pending().await
            };
            tokio::select! {
                text = speech.hear(theirs, if is_command { "command" } else { "dictate" }) => text,
                never = passed_on => never,
            }
        });
        Self { is_command, samples: 0, sound, text }
    }

    pub fn push(&mut self, samples: &[f32]) {
        self.samples += samples.len();
        let _ = self.sound.send(sound::encode_floats(samples));
    }

    pub fn is_full(&self) -> bool {
        self.samples >= LONGEST_SECONDS * SAMPLE_RATE
    }

    pub async fn finish(self) -> Result<String> {
        let _ = self.sound.send(vec![END_OF_TAKE]);
        drop(self.sound);
        self.text.await.map_err(anyhow::Error::from)?
    }
}
