//! The open microphone.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use pipewire::channel::{Receiver, Sender};
use pipewire::properties::properties;
use pipewire::spa::utils::Direction;
use pipewire::stream::{StreamBox, StreamState};

use crate::connection::{Connection, connect};
use crate::monitor::{GROUP, Monitor, Played};
use crate::sources::{Graph, Source, Watch};
use crate::steady::{Steady, waiting};

const NO_SOURCE: &str = "There is no microphone. Plug one in, or switch your Bluetooth headset to its headset \
                         profile; `omatronctl mictest` checks it.";
const LOST: &str = "The microphone went away. `omatronctl mictest` checks it.";

#[derive(Debug)]
pub enum Captured {
    /// Real sound flows from this source. It comes once, before the first samples.
    Ready(Source),
    Samples(Vec<f32>),
    /// Nothing more will come. The message is for a person.
    Failed(String),
}

/// Records until it is dropped.
pub struct Microphone(Sender<()>);

impl Microphone {
    /// Returns at once; `deliver` is called on another thread. Without `wanted`, or while that one is
    /// unplugged, the default source records.
    pub fn open(wanted: Option<String>, deliver: impl Fn(Captured) + Clone + Send + 'static) -> Self {
        Self::start(wanted, deliver, None)
    }

    /// As [`Self::open`], and `played` gets what the speakers play, each piece before its echo.
    pub fn open_beside_speakers(
        wanted: Option<String>,
        deliver: impl Fn(Captured) + Clone + Send + 'static,
        played: impl Fn(Vec<f32>) + Send + 'static,
    ) -> Self {
        Self::start(wanted, deliver, Some(Box::new(played)))
    }

    fn start(
        wanted: Option<String>,
        deliver: impl Fn(Captured) + Clone + Send + 'static,
        played: Option<Played>,
    ) -> Self {
        let (close, closed) = pipewire::channel::channel();
        std::thread::spawn(move || {
            if let Err(error) = record(wanted.as_deref(), deliver.clone(), played, closed) {
                deliver(Captured::Failed(format!("{error:#}")));
            }
        });
        Self(close)
    }
}

impl Drop for Microphone {
    fn drop(&mut self) {
        let _ = self.0.send(());
    }
}

fn record(
    wanted: Option<&str>,
    deliver: impl Fn(Captured) + 'static,
    played: Option<Played>,
    closed: Receiver<()>,
) -> Result<()> {
    let connection = Connection::open()?;
    let watch = Watch::start(&connection)?;
    let recording = Rc::new(Recording {
        deliver: Box::new(deliver),
        quit: Box::new(connection.quitter()),
        graph: watch.graph.clone(),
        monitor: played.map(|played| Monitor::start(&connection, played)).transpose()?,
        ready: Cell::new(false),
        stop: Cell::new(None),
    });
    let closing = recording.clone();
    let _closed = closed.attach(connection.main_loop.loop_(), move |()| closing.stop(Stop::Closed));

    ensure!(watch.graph.borrow().best().is_some(), NO_SOURCE);
    let chosen = wanted.and_then(|wanted| watch.graph.borrow().find(wanted).cloned());
    let mut stop = recording.run(&connection, chosen)?;
    if stop == Stop::NotAMicrophone {
        let best = watch.graph.borrow().best().cloned().context(LOST)?;
        stop = recording.run(&connection, Some(best))?;
    }
    ensure!(stop == Stop::Closed, LOST);
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stop {
    /// The session manager linked what the speakers play, where a film could give commands.
    NotAMicrophone,
    Lost,
    Closed,
}

struct Recording {
    deliver: Box<dyn Fn(Captured)>,
    quit: Box<dyn Fn()>,
    graph: Rc<RefCell<Graph>>,
    monitor: Option<Monitor>,
    ready: Cell<bool>,
    stop: Cell<Option<Stop>>,
}

impl Recording {
    fn run(self: &Rc<Self>, connection: &Connection, target: Option<Source>) -> Result<Stop> {
        let mut properties = properties! {
            "media.type" => "Audio",
            "media.category" => "Capture",
            "application.name" => "Omatron",
            "node.name" => "omatron",
            "node.group" => GROUP,
            // Short buffers, since the end of speech is known only once its buffer has arrived.
            "node.latency" => "256/16000",
        };
        if let Some(source) = target {
            properties.insert("target.object", source.name);
        }
        let stream = StreamBox::new(&connection.core, "Omatron", properties)?;
        let steady = Steady::default();
        let _listener = stream
            .add_local_listener_with_user_data(self.clone())
            .state_changed(|_, recording, _, state| {
                if matches!(state, StreamState::Error(_) | StreamState::Unconnected) {
                    recording.stop(Stop::Lost);
                }
            })
            .process(move |stream, recording| {
                recording.monitor.iter().for_each(Monitor::catch_up);
                let samples = match recording.monitor {
                    Some(_) => steady.read(stream),
                    None => waiting(stream),
                };
                if !samples.is_empty() {
                    recording.pass_on(stream.node_id(), samples);
                }
            })
            .register()?;
        connect(&stream, Direction::Input)?;
        connection.main_loop.run();
        Ok(self.stop.take().unwrap_or(Stop::Lost))
    }

    fn pass_on(&self, stream: u32, samples: Vec<f32>) {
        let graph = self.graph.borrow();
        let Some(feeder) = graph.feeding(stream) else { return };
        let Some(source) = graph.sources.get(&feeder) else { return self.stop(Stop::NotAMicrophone) };
        if !self.ready.get() {
            // A headset sends exact zeros until it has switched to its microphone profile.
            if source.is_bluetooth() && samples.iter().all(|sample| *sample == 0.0) {
                return;
            }
            self.ready.set(true);
            (self.deliver)(Captured::Ready(source.clone()));
        }
        (self.deliver)(Captured::Samples(samples));
    }

    /// Of several reasons at once, the most final holds.
    fn stop(&self, reason: Stop) {
        self.stop.set(self.stop.get().max(Some(reason)));
        (self.quit)();
    }
}
