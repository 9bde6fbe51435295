//! The open microphone.

use std::rc::Rc;

use anyhow::{Result, ensure};
use pipewire::channel::{Receiver, Sender};
use pipewire::properties::properties;
use pipewire::spa::utils::Direction;
use pipewire::stream::{Stream, StreamBox, StreamState};

use crate::connection::{Connection, connect};
use crate::sources::{Source, Watch};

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
    pub fn open(wanted: Option<String>, deliver: impl Fn(Captured) + Send + 'static) -> Self {
        let (close, closed) = pipewire::channel::channel();
        std::thread::spawn(move || {
            let deliver: Rc<dyn Fn(Captured)> = Rc::new(deliver);
            if let Err(error) = record(wanted.as_deref(), &deliver, closed) {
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

fn record(wanted: Option<&str>, deliver: &Rc<dyn Fn(Captured)>, closed: Receiver<()>) -> Result<()> {
    let connection = Connection::open()?;
    let watch = Watch::start(&connection)?;
    ensure!(!watch.graph.borrow().sources.is_empty(), NO_SOURCE);

    let mut properties = properties! {
        "media.type" => "Audio",
        "media.category" => "Capture",
        "application.name" => "Omatron",
        "node.name" => "omatron",
        // Short buffers, since the end of speech is known only once its buffer has arrived.
        "node.latency" => "256/16000",
    };
    if let Some(source) = wanted.and_then(|wanted| watch.graph.borrow().find(wanted).cloned()) {
        properties.insert("target.object", source.name);
    }
    let stream = StreamBox::new(&connection.core, "Omatron", properties)?;
    let (on_state, on_samples, graph) = (deliver.clone(), deliver.clone(), watch.graph.clone());
    let _listener = stream
        .add_local_listener_with_user_data(false)
        .state_changed(move |_, _, _, state| {
            if matches!(state, StreamState::Error(_) | StreamState::Unconnected) {
                on_state(Captured::Failed(LOST.into()));
            }
        })
        .process(move |stream, ready| {
            while let Some(samples) = dequeue(stream) {
                let graph = graph.borrow();
                // With no microphone left, the session manager may link what the speakers play instead.
                let Some(source) = graph.feeding(stream.node_id()) else { continue };
                // A headset sends exact zeros until it has switched to its microphone profile.
                let asleep = || source.is_bluetooth() && samples.iter().all(|sample| *sample == 0.0);
                if !*ready && !asleep() {
                    *ready = true;
                    on_samples(Captured::Ready(source.clone()));
                }
                if *ready {
                    on_samples(Captured::Samples(samples));
                }
            }
        })
        .register()?;
    connect(&stream, Direction::Input)?;

    let quit = connection.quitter();
    let _closed = closed.attach(connection.main_loop.loop_(), move |()| quit());
    connection.main_loop.run();
    Ok(())
}

fn dequeue(stream: &Stream) -> Option<Vec<f32>> {
    let mut buffer = stream.dequeue_buffer()?;
    let data = buffer.datas_mut().first_mut()?;
    let (offset, size) = (data.chunk().offset() as usize, data.chunk().size() as usize);
    let (samples, _) = data.data()?.get(offset..offset + size)?.as_chunks();
    Some(samples.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
}
