//! What the default output really plays, from every program: the reference for echo cancellation.

use std::rc::Rc;

use anyhow::Result;
use pipewire::properties::properties;
use pipewire::spa::utils::Direction;
use pipewire::stream::{StreamListener, StreamRc};

use crate::capture::dequeue;
use crate::connection::{Connection, connect};

/// Streams of one group run on one clock, so that the microphone does not drift against the speakers.
pub(crate) const GROUP: &str = "omatron";

pub(crate) type Played = Rc<dyn Fn(Vec<f32>)>;

pub(crate) struct Monitor {
    _listener: StreamListener<Played>,
    stream: StreamRc,
    played: Played,
}

impl Monitor {
    pub fn start(connection: &Connection, played: Played) -> Result<Self> {
        let properties = properties! {
            "media.type" => "Audio",
            "media.category" => "Capture",
            "application.name" => "Omatron",
            "node.name" => "omatron-echo",
            "node.group" => GROUP,
            "stream.capture.sink" => "true",
        };
        let stream = StreamRc::new(connection.core.clone(), "Omatron's echo reference", properties)?;
        let _listener = stream
            .add_local_listener_with_user_data(played.clone())
            .process(|stream, played| std::iter::from_fn(|| dequeue(stream)).for_each(&**played))
            .register()?;
        connect(&stream, Direction::Input)?;
        Ok(Self { _listener, stream, played })
    }

    /// Passes on what is waiting, so that no echo is delivered before the sound that caused it.
    pub fn catch_up(&self) {
        std::iter::from_fn(|| dequeue(&self.stream)).for_each(&*self.played);
    }
}
