//! What Speech does for Conversation, which has the microphone but neither a recogniser nor a history.

use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use omatron_protocol::bus::speech::{Entry, Recognised};
use omatron_service::Settings;
use omatron_service::settings::voice::{SttMode, Voice};
use omatron_whisper::SAMPLE_RATE;

use crate::recognition::Recognition;
use crate::speech::{Speech, now};
use crate::take::Mode;
use crate::{history, text};

const LONGEST_SECONDS: usize = 300;

impl Speech {
    pub async fn prepare_for_call(&self) -> Result<()> {
        let recognition = self.recognition(&local(Settings::load()?.voice), Mode::Command)?;
        let (prepared, survey) =
            tokio::join!(recognition.prepare(), async { self.policy().await?.survey(false).await });
        if let Ok(survey) = survey {
            self.engine.queue(|bench| bench.phrases.with(|grammar| grammar.see(survey.0)));
        }
        prepared
    }

    pub async fn recognise(&self, sound: File, purpose: &str) -> Result<Recognised> {
        let voice = Settings::load()?.voice;
        let (voice, mode) = match purpose {
            "call" => (local(voice), Mode::Command),
            "command" => (voice, Mode::Command),
            _ => (voice, Mode::Dictate),
        };
        let decoded = self.recognition(&voice, mode)?.decode(samples(sound)?, String::new()).await?;
        Ok(match mode {
            Mode::Command => Recognised { is_command: !decoded.doubtful, text: decoded.text },
            _ => Recognised { is_command: false, text: text::write(&decoded.text, &voice, None).text },
        })
    }

    fn recognition(&self, voice: &Voice, mode: Mode) -> Result<Recognition> {
        Recognition::new(&self.engine, Some(&self.service.connection), voice, mode)
    }
}

pub async fn add_turn(mode: String, text: String) -> Result<()> {
    let (entry, size) =
        (Entry { at: now(), mode, text, ..Entry::default() }, Settings::load()?.voice.history_size);
    if size == 0 {
        return Ok(());
    }
    tokio::task::spawn_blocking(move || history::store(entry, None, size)).await?
}

/// An open microphone hears the whole room, none of which may leave the machine in an offline call.
fn local(voice: Voice) -> Voice {
    Voice { stt_mode: SttMode::Local, ..voice }
}

fn samples(sound: File) -> Result<Vec<f32>> {
    let (most, mut bytes) = (LONGEST_SECONDS * SAMPLE_RATE * size_of::<f32>(), Vec::new());
    sound.take(most as u64 + 1).read_to_end(&mut bytes).context("cannot read the sound")?;
    ensure!(bytes.len() <= most, "the sound is longer than {LONGEST_SECONDS} s");
    Ok(bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect())
}
