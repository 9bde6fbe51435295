//! A conversation without an account: Speech hears, Intent acts, and a synthesiser answers.

mod manners;
mod turns;
mod voice;

use futures_util::StreamExt;
use futures_util::future::{BoxFuture, OptionFuture};
use futures_util::stream::FuturesUnordered;
use omatron_audio::{Framer, Playback};
use omatron_protocol::bus::conversation::{Phase, Speaker};
use omatron_protocol::bus::speech::Recognised;
use omatron_protocol::{ErrorKind, Result};
use omatron_service::settings::conversation::Offline as Settings;
use omatron_whisper::Vad;

use self::manners::Meaning;
use self::turns::{Cue, Turns};
use self::voice::{Synthesiser, Voice};
use super::{Input, Line, Output};
use crate::news::News;
use crate::peers::Peers;

/// Each may be waiting for an approval or a model.
const MOST_REQUESTS: usize = 4;

pub struct Offline {
    synthesiser: Synthesiser,
    is_attached: bool,
}

struct Talk {
    line: Line,
    is_attached: bool,
    voice: Voice,
    vad: Vad,
    frames: Framer<{ Vad::FRAME }>,
    turns: Turns,
    decoding: Option<BoxFuture<'static, Result<Recognised>>>,
    requests: FuturesUnordered<BoxFuture<'static, Result<String>>>,
    last_answer: String,
    /// The turn under way began while that answer was being spoken.
    began_over_answer: bool,
}

impl Offline {
    pub fn new(settings: &Settings, is_attached: bool) -> anyhow::Result<Self> {
        Ok(Self { synthesiser: Synthesiser::find(&settings.voice)?, is_attached })
    }

    pub async fn check(self, peers: &Peers) -> Result<String> {
        peers.speech.prepare().await?;
        let mut voice = Voice::new(self.synthesiser, Playback::default())?;
        voice.say("Ready.");
        voice.finished().await?;
        Ok("The recogniser and the voice are ready".into())
    }

    pub async fn run(self, line: Line) -> Result<()> {
        let voice = Voice::new(self.synthesiser, line.playback.clone())?;
        line.peers.speech.prepare().await?;
        line.tell(Output::Phase(Phase::Live));
        let talk = Talk {
            line,
            is_attached: self.is_attached,
            voice,
            vad: Vad::new(),
            frames: Framer::default(),
            turns: Turns::default(),
            decoding: None,
            requests: FuturesUnordered::new(),
            last_answer: String::new(),
            began_over_answer: false,
        };
        talk.run().await
    }
}

impl Talk {
    async fn run(mut self) -> Result<()> {
        loop {
            tokio::select! {
                // Sound that is waiting may show that the person went on speaking.
                biased;
                input = self.line.inbox.next() => self.take(input),
                Some(heard) = OptionFuture::from(self.decoding.as_mut()) => {
                    self.decoding = None;
                    let heard = heard?;
                    self.turns.accept(heard);
                }
                Some(answer) = self.requests.next() => match answer {
                    Ok(answer) => self.answer(answer),
                    Err(error) if error.kind == ErrorKind::Cancelled => {}
                    Err(error) => self.answer(error.message),
                },
                spoken = self.voice.finished() => spoken?,
            }
            if let Some(Recognised { text, is_weighty, .. }) = self.turns.finished() {
                let answer = self.began_over_answer.then_some(&*self.last_answer);
                // No card stands between a request and an attached agent.
                match manners::meaning(&text, is_weighty || self.is_attached, answer) {
                    Meaning::Nothing => {}
                    Meaning::Unsure => {
                        self.answer("I was talking, and may have missed a word. Say that again.".into())
                    }
                    Meaning::Farewell => return Ok(()),
                    Meaning::Request => {
                        self.line.tell(Output::Finished(Speaker::Person, Some(text.clone())));
                        self.request(text, true);
                    }
                }
            } else if let Some(samples) = self.decoding.is_none().then(|| self.turns.wanted()).flatten() {
                let peers = self.line.peers.clone();
                self.decoding = Some(Box::pin(async move { peers.recognise(samples).await }));
            }
        }
    }

    fn take(&mut self, input: Input) {
        match input {
            Input::Sound(samples) => self.frames.push(&samples).iter().for_each(|frame| self.hear(frame)),
            Input::Discard => (self.turns, self.frames, self.decoding) = Default::default(),
            Input::Text { text, spoken } => self.request(text, spoken),
            Input::News(News::Progress(text) | News::Result(text)) => self.answer(text),
            Input::Context(_) | Input::Reply(..) => {}
        }
    }

    fn hear(&mut self, frame: &[f32; Vad::FRAME]) {
        let is_answering = self.voice.is_speaking();
        match self.turns.push(frame, self.vad.probability(frame), is_answering) {
            Some(Cue::Began) => {
                self.began_over_answer = is_answering;
                self.line.peers.warm_up();
            }
            Some(Cue::Speaking) if is_answering => {
                self.voice.hush();
                self.line.tell(Output::Interrupted);
            }
            Some(Cue::Speaking) => self.line.tell(Output::Words(Speaker::Person, String::new())),
            Some(Cue::TooLong) => {
                self.decoding = None;
                self.line
                    .tell(Output::Trouble("That was too long for one request, and nothing was done.".into()));
            }
            None => {}
        }
    }

    fn request(&mut self, text: String, spoken: bool) {
        if self.is_attached {
            return self.line.tell(Output::Request(text));
        }
        if self.requests.len() >= MOST_REQUESTS {
            return self.answer("Your earlier requests are still waiting.".into());
        }
        let (peers, outputs) = (self.line.peers.clone(), self.line.outputs.clone());
        self.requests.push(Box::pin(async move {
            let answer = peers.act(&text, spoken).await?;
            tokio::spawn(async move { outputs.send(Output::Started(peers.run_for(&text).await?)).ok() });
            Ok(answer)
        }));
    }

    fn answer(&mut self, text: String) {
        self.last_answer = manners::for_the_ear(&text);
        self.voice.say(&self.last_answer);
        self.line.tell(Output::Finished(Speaker::Omatron, Some(text)));
    }
}
