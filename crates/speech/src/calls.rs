//! What Speech does for Conversation, which has the microphone but neither a recogniser nor a history.

use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use omatron_audio::Framer;
use omatron_protocol::bus::speech::{END_OF_TAKE, Entry, Recognised};
use omatron_service::Settings;
use omatron_service::settings::voice::{SttMode, Voice};
use omatron_whisper::{Commands, SAMPLE_RATE, Vad, floats};
use tokio::io::AsyncReadExt;
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use crate::hearing::Hearing;
use crate::listener::Feed;
use crate::recognition::{Decoded, Recognition};
use crate::speech::{Speech, now};
use crate::take::{Ending, Mode};
use crate::{history, text};

const LONGEST_SECONDS: usize = 300;
const MOST_BYTES: usize = LONGEST_SECONDS * SAMPLE_RATE * size_of::<f32>();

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

    pub async fn recognise(&self, sound: File) -> Result<Recognised> {
        let recognition = self.recognition(&local(Settings::load()?.voice), Mode::Command)?;
        let Decoded { text, doubtful } = recognition.decode(samples(sound)?, String::new()).await?;
        let judged = self.engine.run(move |bench| {
            let is_weighty = !doubtful && !bench.phrases.is_harmless(&text);
            Ok(Recognised { text, is_command: !doubtful, is_weighty })
        });
        judged.await
    }

    /// Hears a take while it arrives, as at the desk.
    pub async fn hear_stream(&self, stream: UnixStream, mode: Mode) -> Result<String> {
        let (voice, (feed, feeds)) = (Settings::load()?.voice, mpsc::unbounded_channel());
        let (service, recognition) = (self.service.clone(), self.recognition(&voice, mode)?);
        let hearing = Hearing {
            service,
            mode,
            recognition,
            feeds,
            pause_media: false,
            is_at_the_desk: false,
            ready: None,
        };
        let heard = async { Ok(self.hear(hearing, &voice).await?.whole_text()?) };
        let (heard, ()) = tokio::try_join!(heard, pass_on(stream, feed))?;
        Ok(if mode == Mode::Command { heard } else { text::write(&heard, &voice, None).text })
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
    let mut bytes = Vec::new();
    sound.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read the sound")?;
    check_length(bytes.len())?;
    Ok(floats(&bytes).collect())
}

/// A stream that ends without its closing byte was given up.
async fn pass_on(mut stream: UnixStream, feed: mpsc::UnboundedSender<Feed>) -> Result<()> {
    let (mut vad, mut frames) = (Vad::new(), Framer::default());
    let (mut bytes, mut total) = (Vec::with_capacity(8 << 10), 0);
    while let count @ 1.. = stream.read_buf(&mut bytes).await.context("cannot read the sound")? {
        total += count;
        check_length(total)?;
        let samples: Vec<f32> = floats(&bytes).collect();
        bytes.drain(..size_of_val(&*samples));
        for frame in frames.push(&samples) {
            let _ = feed.send(Feed::Frame { voice: vad.probability(&frame), samples: frame.into() });
        }
    }
    let ending = if bytes == [END_OF_TAKE] { Ending::Finished } else { Ending::Cancelled };
    let _ = feed.send(Feed::End { ending, cause: None });
    Ok(())
}

fn check_length(bytes: usize) -> Result<()> {
    ensure!(bytes <= MOST_BYTES, "the sound is longer than {LONGEST_SECONDS} s");
    Ok(())
}
