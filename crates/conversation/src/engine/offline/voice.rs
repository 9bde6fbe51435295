//! Text to speech by espeak-ng or Piper. Each answer gets a process, which was started ahead of it.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use futures_util::future::{BoxFuture, OptionFuture};
use omatron_audio::Playback;
use omatron_service::providers::find_program;
use omatron_service::{files, paths};
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};

use crate::sound::{self, Resampler};

const WAV_HEADER: usize = 44;
const MOST_WAITING: usize = 8;

pub struct Synthesiser {
    program: PathBuf,
    arguments: Vec<OsString>,
    /// Of raw samples. Without it, a WAV header says.
    rate: Option<usize>,
}

impl Synthesiser {
    pub fn find(voice: &str) -> Result<Self> {
        if !voice.ends_with(".onnx") {
            let program = find_program("espeak-ng").context(
                "an offline call needs a voice: install espeak-ng, or set conversation.offline.voice to one of Piper's",
            )?;
            return Ok(Self {
                program,
                arguments: ["--stdout", "--stdin", "-v", voice].map(Into::into).into(),
                rate: None,
            });
        }
        // On Arch, `piper` may be a tool for gaming mice.
        let program = find_program("piper-tts").or_else(|| find_program("piper"));
        let program =
            program.context("conversation.offline.voice is a Piper voice, and piper is not installed")?;
        let about = paths::expand(&format!("{voice}.json"));
        let text =
            files::read(&about)?.with_context(|| format!("the Piper voice needs {}", about.display()))?;
        let rate = serde_json::from_str::<Value>(&text)
            .ok()
            .and_then(|about| about["audio"]["sample_rate"].as_u64());
        let rate = rate.with_context(|| format!("{} gives no sample rate", about.display()))?;
        let arguments = vec!["--output-raw".into(), "--model".into(), paths::expand(voice).into()];
        Ok(Self { program, arguments, rate: Some(rate as usize) })
    }

    fn start(&self) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.kill_on_drop(true).spawn().with_context(|| format!("cannot start {}", self.program.display()))
    }
}

pub struct Voice {
    synthesiser: Synthesiser,
    playback: Playback,
    spare: Child,
    waiting: VecDeque<String>,
    speaking: Option<BoxFuture<'static, Result<()>>>,
}

impl Voice {
    pub fn new(synthesiser: Synthesiser, playback: Playback) -> Result<Self> {
        Ok(Self {
            spare: synthesiser.start()?,
            synthesiser,
            playback,
            waiting: VecDeque::new(),
            speaking: None,
        })
    }

    /// It is spoken after what came before, while [`Self::finished`] is awaited.
    pub fn say(&mut self, text: &str) {
        if self.waiting.len() < MOST_WAITING && !text.is_empty() {
            self.waiting.push_back(text.into());
        }
    }

    pub fn is_speaking(&self) -> bool {
        self.speaking.is_some() || !self.playback.is_empty()
    }

    pub fn hush(&mut self) {
        (self.speaking, self.waiting) = Default::default();
        self.playback.cut();
    }

    /// Ends when the next text is all in the playback. Dropping it loses nothing.
    pub async fn finished(&mut self) -> Result<()> {
        if self.speaking.is_none()
            && let Some(text) = self.waiting.pop_front()
        {
            let child = std::mem::replace(&mut self.spare, self.synthesiser.start()?);
            self.speaking = Some(Box::pin(speak(child, text, self.synthesiser.rate, self.playback.clone())));
        }
        let Some(spoken) = OptionFuture::from(self.speaking.as_mut()).await else {
            return std::future::pending().await;
        };
        self.speaking = None;
        spoken.context("the voice in conversation.offline.voice does not work")
    }
}

async fn speak(mut child: Child, text: String, rate: Option<usize>, playback: Playback) -> Result<()> {
    let (mut stdin, mut stdout) = child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
    let streamed = async move {
        stdin.write_all(format!("{text}\n").as_bytes()).await?;
        drop(stdin);
        let rate = match rate {
            Some(rate) => rate,
            None => {
                let mut header = [0; WAV_HEADER];
                stdout.read_exact(&mut header).await?;
                u32::from_le_bytes(header[24..28].try_into()?) as usize
            }
        };
        let (mut resampler, mut pcm) = (Resampler::new(rate, Playback::RATE)?, Vec::with_capacity(8 << 10));
        while stdout.read_buf(&mut pcm).await? > 0 {
            playback.push(&resampler.push(&sound::decode(&pcm)));
            pcm.drain(..pcm.len() & !1);
        }
        anyhow::Ok(())
    };
    let (streamed, ended) = tokio::join!(streamed, child.wait_with_output());
    let ended = ended?;
    let complaint = String::from_utf8_lossy(&ended.stderr);
    ensure!(ended.status.success(), "{}", complaint.lines().last().unwrap_or("it failed without a word"));
    streamed
}
