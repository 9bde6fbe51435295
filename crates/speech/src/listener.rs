//! The task that owns the microphone. It runs the state machine, and feeds each take its sound.

use std::time::Duration;

use omatron_audio::{Captured, Cue, Framer, Microphone, Source};
use omatron_protocol::Error;
use omatron_service::settings::voice::Voice;
use omatron_service::switch;
use omatron_whisper::Vad;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::{mpsc, oneshot};

use crate::hush::Hush;
use crate::take::{Ending, Input, Takes};

const TICK: Duration = Duration::from_millis(100);
/// Speech goes on through gaps shorter than this many frames, as before a "t" or a "k".
const GAP_FRAMES: usize = 2;
/// The same for a hush, which begins sooner: "eighteen" must not be cut to "eight".
const HUSH_FRAMES: usize = 3;
const SILENT: &str = "The microphone sends no sound. `omatronctl mictest` checks it.";

/// What a take gets, in order. `End` is last, and comes once the microphone is closed.
pub enum Feed {
    Ready(Source),
    Frame { samples: Box<[f32; Vad::FRAME]>, voice: f32 },
    End { ending: Ending, cause: Option<Error> },
}

/// The sound of one take. Dropping it closes the microphone.
pub type Feeds = mpsc::UnboundedReceiver<Feed>;

struct Opening {
    microphone: Option<String>,
    cues: bool,
    reply: oneshot::Sender<Feeds>,
}

enum Message {
    Input(Input, Option<Opening>),
    Captured { take: u64, captured: Captured },
}

#[derive(Clone)]
pub struct Listener(mpsc::UnboundedSender<Message>);

impl Listener {
    pub fn start() -> Self {
        let (sender, messages) = mpsc::unbounded_channel();
        let listener = Self(sender);
        let task = Task { listener: listener.clone(), takes: Takes::default(), count: 0, open: None };
        tokio::spawn(task.run(messages));
        listener
    }

    pub fn send(&self, input: Input) {
        let _ = self.0.send(Message::Input(input, None));
    }

    /// Sends a press or a toggle, and gives the take's sound if that began one.
    pub async fn open(&self, input: Input, voice: &Voice) -> Option<Feeds> {
        let (reply, feeds) = oneshot::channel();
        let opening = Opening { microphone: voice.microphone.clone(), cues: voice.cues, reply };
        self.0.send(Message::Input(input, Some(opening))).ok()?;
        feeds.await.ok()
    }
}

struct Open {
    _microphone: Microphone,
    feed: mpsc::UnboundedSender<Feed>,
    cues: bool,
    vad: Vad,
    hush: Hush,
    frames: Framer<{ Vad::FRAME }>,
    /// Frames since the last that held speech, once any did.
    gap: Option<usize>,
    cause: Option<Error>,
}

struct Task {
    listener: Listener,
    takes: Takes,
    count: u64,
    open: Option<Open>,
}

impl Task {
    async fn run(mut self, mut messages: mpsc::UnboundedReceiver<Message>) {
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                // Sound that is waiting counts before any time limit.
                biased;
                Some(message) = messages.recv() => match message {
                    Message::Input(input, opening) => self.step(input, opening),
                    Message::Captured { take, captured } if take == self.count => self.captured(captured),
                    Message::Captured { .. } => {}
                },
                _ = ticks.tick(), if self.open.is_some() => self.tick(),
            }
        }
    }

    fn tick(&mut self) {
        let Some(open) = &mut self.open else { return };
        open.cause = switch::check().err();
        let unwanted = open.cause.is_some() || open.feed.is_closed();
        self.step(if unwanted { Input::Cancel } else { Input::Tick }, None);
    }

    fn captured(&mut self, captured: Captured) {
        let Some(open) = &mut self.open else { return };
        match captured {
            Captured::Ready(source) => {
                open.cue(Cue::Start);
                let _ = open.feed.send(Feed::Ready(source));
            }
            Captured::Samples(samples) => {
                let speaking = open.hear(&samples);
                self.step(Input::Sound { speaking }, None);
            }
            Captured::Failed(message) => {
                open.cause = Some(Error::failed(message));
                self.step(Input::MicrophoneLost, None);
            }
        }
    }

    fn step(&mut self, input: Input, opening: Option<Opening>) {
        let change = self.takes.step(clock(), input);
        if let Some(ending) = change.close
            && let Some(mut open) = self.open.take()
        {
            open.cue(Cue::Stop);
            let silent = || (ending == Ending::MicrophoneLost).then(|| Error::failed(SILENT));
            let _ = open.feed.send(Feed::End { ending, cause: open.cause.take().or_else(silent) });
        }
        if let Some(Opening { microphone, cues, reply }) = opening.filter(|_| change.open) {
            self.count += 1;
            let (take, listener) = (self.count, self.listener.clone());
            let deliver = move |captured| drop(listener.0.send(Message::Captured { take, captured }));
            let _microphone = Microphone::open(microphone, deliver);
            let (feed, feeds) = mpsc::unbounded_channel();
            let (vad, hush, frames) = Default::default();
            self.open = Some(Open { _microphone, feed, cues, vad, hush, frames, gap: None, cause: None });
            let _ = reply.send(feeds);
        }
    }
}

impl Open {
    /// Passes whole frames on, and tells whether speech is under way.
    fn hear(&mut self, samples: &[f32]) -> bool {
        for frame in &self.frames.push(samples) {
            let voice = self.vad.probability(frame);
            self.hush.hear(frame, voice);
            let threshold = if self.gap == Some(0) { Vad::SILENCE } else { Vad::SPEECH };
            self.gap = if voice >= threshold { Some(0) } else { self.gap.map(|gap| gap + 1) };
            let _ = self.feed.send(Feed::Frame { samples: Box::new(*frame), voice });
        }

        self.gap.is_some_and(|gap| gap < GAP_FRAMES) && !self.hush.has_lasted(HUSH_FRAMES)
    }

    fn cue(&self, cue: Cue) {
        if self.cues {
            cue.play();
        }
    }
}

/// It runs on through a suspend, so that a take does not.
fn clock() -> Duration {
    clock_gettime(ClockId::Boottime).try_into().unwrap_or_default()
}
