//! One call: it carries sound and words between the person, the engine and the work that they start.

mod route;
mod work;

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use omatron_audio::{Playback, level};
use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::conversation::Speaker;
use omatron_protocol::text::for_the_bus;
use omatron_protocol::{Error, Event, Result};
use omatron_service::{Settings, switch};
use tokio::sync::{mpsc, watch};
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use self::route::Route;
use self::work::Work;
use crate::briefing::section;
use crate::engine::{Brief, Engine, Inbox, Input, Line, Output};
use crate::floor::{Place, Purpose};
use crate::news::{News, Newsroom};
use crate::switchboard::{Feed, Switchboard};
use crate::transcript::Transcript;

const TICK: Duration = Duration::from_millis(80);
/// A take announces its level several times within this.
const TAKE_HEARTBEAT: Duration = Duration::from_millis(400);

/// The level that a meter shows as zero.
const FLOOR_DB: f32 = -50.0;

pub enum Order {
    Sound(Place, Vec<f32>),
    Text { text: String, spoken: bool },
    News(News),
    Context(String),
}

/// A coding agent that has the call.
pub struct Owner {
    pub instructions: String,
    pub context: String,
    pub requests: mpsc::UnboundedSender<String>,
}

struct Call<'a> {
    board: &'a Switchboard,
    work: Work,
    inbox: Inbox,
    playback: Playback,
    transcript: Transcript,
    history: mpsc::UnboundedSender<(Speaker, String)>,
    newsroom: Newsroom,
    briefing: String,
    context: String,
    instructions: watch::Sender<String>,
    /// When either side last spoke.
    last_sound: Instant,
    /// Until then the person is speaking to another part of Omatron, by its own key.
    deaf_until: Instant,
    peak: f32,
    levels: [f32; 2],
}

/// Holds a call until it is hung up or fails.
pub async fn hold(
    board: &Switchboard,
    orders: mpsc::UnboundedReceiver<Order>,
    owner: Option<Owner>,
    hang_up: CancellationToken,
) -> Result<()> {
    let held = async {
        switch::check()?;
        let settings = Settings::load()?;
        let engine = Engine::choose(&settings.conversation, owner.is_some())?;
        let mut call = Call::new(board, owner.as_ref());
        let tools;
        (call.briefing, tools) = call.work.prepare(owner, engine.is_a_model()).await?;
        call.rebrief();
        let brief = Brief { instructions: call.instructions.subscribe(), tools };
        call.run(engine, brief, orders, settings).await
    };
    hang_up.run_until_cancelled(held).await.unwrap_or(Ok(()))
}

impl<'a> Call<'a> {
    fn new(board: &'a Switchboard, owner: Option<&Owner>) -> Self {
        let (history, mut turns) = mpsc::unbounded_channel::<(Speaker, String)>();
        let speech = board.peers.speech.clone();
        tokio::spawn(async move {
            while let Some((speaker, text)) = turns.recv().await {
                if let Err(error) = speech.add_turn(speaker.mode(), &for_the_bus(text)).await {
                    log::warn!("cannot add a turn to the history: {error}");
                }
            }
        });
        Self {
            board,
            work: Work::new(board.peers.clone()),
            inbox: Inbox::default(),
            playback: Playback::default(),
            transcript: Transcript::default(),
            history,
            newsroom: Newsroom::default(),
            briefing: String::new(),
            context: owner.map_or_default(|owner| owner.context.clone()),
            instructions: watch::Sender::default(),
            last_sound: Instant::now(),
            deaf_until: Instant::now(),
            peak: 0.0,
            levels: [0.0; 2],
        }
    }

    async fn run(
        &mut self,
        engine: Engine,
        brief: Brief,
        mut orders: mpsc::UnboundedReceiver<Order>,
        settings: Settings,
    ) -> Result<()> {
        let (peers, (outputs, mut told)) = (self.board.peers.clone(), mpsc::unbounded_channel());
        let mut takes = peers.events_of(ServiceName::Speech).await?;
        let line = Line { inbox: self.inbox.clone(), outputs, playback: self.playback.clone(), peers };
        let (is_a_model, mut revocation) = (engine.is_a_model(), std::pin::pin!(self.work.revocation()));
        let mut engine = std::pin::pin!(engine.run(line, brief));
        let mut floor = self.board.watch_floor();
        let mut route = Route::new(self.board.clone(), self.playback.clone(), settings.voice.microphone);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let idle = Duration::from_secs(settings.conversation.idle_seconds.into());
        loop {
            tokio::select! {
                // A mute counts before any sound that is waiting.
                biased;
                Ok(()) = floor.changed() => {
                    route.follow_floor();
                    self.inbox.push(Input::Discard);
                }
                _ = ticks.tick() => {
                    self.tick()?;
                    if !idle.is_zero() && self.last_sound.elapsed() > idle && !self.work.is_under_way() {
                        return Err(Error::failed("The call ended, since nothing was said (conversation.idleSeconds)."));
                    }
                }
                refusal = &mut revocation, if is_a_model => return Err(refusal),
                Some(event) = takes.next() => self.step_aside_for(&event),
                Some(output) = told.recv() => self.output(output).await,
                ending = &mut engine => return ending,
                Some(order) = orders.recv() => self.order(order),
                done = self.work.next() => match done {
                    Input::News(news) => self.order(Order::News(news)),
                    reply => self.inbox.push(reply),
                },
                samples = route.next() => self.order(Order::Sound(Place::Desk, samples?)),
            }
        }
    }

    /// Otherwise a dictation would be answered, and a command would run twice.
    fn step_aside_for(&mut self, event: &Event) {
        if matches!(event, Event::Listening { .. } | Event::Level { .. }) {
            if self.deaf_until <= Instant::now() {
                self.inbox.push(Input::Discard);
            }
            self.deaf_until = Instant::now() + TAKE_HEARTBEAT;
        }
    }

    fn tick(&mut self) -> Result<()> {
        switch::check()?;
        let levels = [std::mem::take(&mut self.peak), self.playback.take_peak()]
            .map(|peak| level::meter(peak, FLOOR_DB));
        // A quiet room wakes nobody.
        if std::mem::replace(&mut self.levels, levels) != [0.0; 2] || levels != [0.0; 2] {
            self.board.publish(Feed::Event(Event::Levels { person: levels[0], omatron: levels[1] }));
        }
        let now = Instant::now();
        if !self.playback.is_empty() {
            self.last_sound = now;
        }
        if let Some(news) = self.newsroom.next(now, self.last_sound) {
            self.last_sound = now;
            self.inbox.push(Input::News(news));
        }
        Ok(())
    }

    fn order(&mut self, order: Order) {
        match order {
            Order::Sound(place, samples) => {
                let is_for_a_take = place == Place::Desk && Instant::now() < self.deaf_until;
                if self.board.floor().purpose_at(place) == Some(Purpose::Call) && !is_for_a_take {
                    self.peak = self.peak.max(level::peak(&samples));
                    self.inbox.push(Input::Sound(samples));
                }
            }
            Order::Text { text, spoken } => {
                self.finish(Speaker::Person, Some(&text));
                self.inbox.push(Input::Text { text, spoken });
            }
            Order::News(news) => {
                self.work.note(&news);
                self.newsroom.add(news);
            }
            Order::Context(context) => {
                self.inbox.push(Input::Context(context.clone()));
                self.context = context;
                self.rebrief();
            }
        }
    }

    async fn output(&mut self, output: Output) {
        match output {
            Output::Phase(phase) => self.board.set_phase(phase),
            Output::Words(speaker, words) => {
                self.last_sound = Instant::now();
                let text = self.transcript.add(speaker, &words).to_owned();
                if !words.is_empty() {
                    self.board.publish(Feed::Event(Event::Caption { speaker, text, done: false }));
                }
            }
            Output::Finished(speaker, whole) => self.finish(speaker, whole.as_deref()),
            Output::Interrupted => {
                self.last_sound = Instant::now();
                self.board.publish(Feed::Hush);
            }
            Output::Call(call) => self.work.call(call).await,
            Output::Cancel(id) => self.work.cancel(&id),
            Output::Request(text) => self.work.ask_owner(&text),
            Output::Started(run) => self.work.follow(run),
            Output::Trouble(message) => {
                let board = self.board.clone();
                tokio::spawn(async move { board.complain(&Error::failed(message)).await });
            }
        }
    }

    fn finish(&mut self, speaker: Speaker, whole: Option<&str>) {
        let Some(text) = self.transcript.finish(speaker, whole) else { return };
        self.last_sound = Instant::now();
        let _ = self.history.send((speaker, text.clone()));
        self.board.publish(Feed::Event(Event::Caption { speaker, text, done: true }));
        self.rebrief();
    }

    fn rebrief(&self) {
        let context = section("What the coding agent has been doing", &self.context);
        let summary =
            section("This call so far. Carry on from here, without a greeting", &self.transcript.summary());
        self.instructions.send_replace(format!("{}{context}{summary}", self.briefing));
    }
}

impl Drop for Call<'_> {
    /// Turns that the end cuts short belong in the history too.
    fn drop(&mut self) {
        self.finish(Speaker::Person, None);
        self.finish(Speaker::Omatron, None);
    }
}
