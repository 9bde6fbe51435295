//! What the default output really plays, from every program: the reference for echo cancellation.

use std::rc::Rc;

use anyhow::Result;
use pipewire::properties::properties;
use pipewire::spa::utils::Direction;
use pipewire::stream::{Stream, StreamListener, StreamRc};

use crate::connection::{Connection, connect};
use crate::steady::Steady;

/// Streams of one group run on one clock, so that the microphone does not drift against the speakers.
pub(crate) const GROUP: &str = "omatron";

pub(crate) type Played = Box<dyn Fn(Vec<f32>) + Send>;

pub(crate) struct Monitor {
    _listener: StreamListener<Rc<Reader>>,
    stream: StreamRc,
    reader: Rc<Reader>,
}

struct Reader(Steady, Played);

impl Reader {
    fn read(&self, stream: &Stream) {
        let samples = self.0.read(stream);
        if !samples.is_empty() {
            self.1(samples);
        }
    }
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
        let reader = Rc::new(Reader(Steady::default(), played));
        let _listener = stream
            .add_local_listener_with_user_data(reader.clone())
            .process(|stream, reader| reader.read(stream))
            .register()?;
        connect(&stream, Direction::Input)?;
        Ok(Self { _listener, stream, reader })
    }

    /// Passes on what is waiting, so that no echo is delivered before the sound that caused it.
    pub fn catch_up(&self) {
        self.reader.read(&self.stream);
    }
}
