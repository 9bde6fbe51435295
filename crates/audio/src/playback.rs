//! Speech on its way to the speakers, which can be cut off at any sample.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use pipewire::channel::{Receiver, Sender};
use pipewire::properties::properties;
use pipewire::spa::utils::Direction;
use pipewire::stream::{Stream, StreamBox, StreamFlags};

use crate::connection::{Connection, connect_with};

/// A model speaks faster than real time. What it says beyond this is dropped.
const LONGEST_SECONDS: usize = 300;

/// The samples that have not been played yet. Clones share them.
#[derive(Clone, Default)]
pub struct Playback(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    samples: VecDeque<f32>,
    peak: f32,
}

impl Playback {
    pub const RATE: usize = 24_000;

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, samples: &[f32]) {
        let mut queue = self.queue();
        let room = LONGEST_SECONDS * Self::RATE - queue.samples.len();
        queue.samples.extend(&samples[..samples.len().min(room)]);
    }

    /// Takes out the next samples, which then count as played.
    pub fn pull(&self, most: usize) -> Vec<f32> {
        let mut queue = self.queue();
        let count = most.min(queue.samples.len());
        let samples: Vec<f32> = queue.samples.drain(..count).collect();
        queue.peak = queue.peak.max(crate::level::peak(&samples));
        if queue.samples.is_empty() {
            queue.samples.shrink_to_fit();
        }
        samples
    }

    /// Gives the number of samples that will now never be played.
    pub fn cut(&self) -> usize {
        std::mem::take(&mut self.queue().samples).len()
    }

    pub fn is_empty(&self) -> bool {
        self.queue().samples.is_empty()
    }

    /// The loudest sample that was played since the last call.
    pub fn take_peak(&self) -> f32 {
        std::mem::take(&mut self.queue().peak)
    }
}

/// Plays on the default output until it is dropped.
pub struct Loudspeaker(Sender<()>);

impl Loudspeaker {
    pub fn open(playback: Playback) -> Self {
        let (close, closed) = pipewire::channel::channel();
        std::thread::spawn(move || {
            if let Err(error) = play(playback, closed) {
                log::warn!("cannot play: {error:#}");
            }
        });
        Self(close)
    }
}

impl Drop for Loudspeaker {
    fn drop(&mut self) {
        let _ = self.0.send(());
    }
}

fn play(playback: Playback, closed: Receiver<()>) -> Result<()> {
    let connection = Connection::open()?;
    let quit = connection.quitter();
    let _closed = closed.attach(connection.main_loop.loop_(), move |()| quit());
    let properties = properties! {
        "media.type" => "Audio",
        "media.category" => "Playback",
        "application.name" => "Omatron",
        "node.name" => "omatron-voice",
        // Whatever has been handed over can no longer be cut off.
        "node.latency" => "384/24000",
    };
    let stream = StreamBox::new(&connection.core, "Omatron's voice", properties)?;
    let _listener = stream
        .add_local_listener_with_user_data(playback)
        .process(|stream, playback| {
            fill(stream, |wanted| {
                playback.pull(wanted).into_iter().chain(std::iter::repeat(0.0)).take(wanted)
            });
        })
        .register()?;
    // Filling the buffer on PipeWire's own thread saves a cycle, and leaves no gaps on a busy machine.
    connect_with(&stream, Direction::Output, Playback::RATE, StreamFlags::RT_PROCESS)?;
    connection.main_loop.run();
    // That thread must be done with the listener before it is dropped.
    Ok(stream.disconnect()?)
}

/// Hands PipeWire one buffer. `samples` is told how many the next cycle needs.
pub(crate) fn fill<I: Iterator<Item = f32>>(stream: &Stream, samples: impl FnOnce(usize) -> I) {
    let Some(mut buffer) = stream.dequeue_buffer() else { return };
    let wanted = buffer.requested() as usize;
    let Some(data) = buffer.datas_mut().first_mut() else { return };
    let (slots, _) = data.data().unwrap_or_default().as_chunks_mut();
    let samples = samples(wanted.min(slots.len()));
    let count = slots.iter_mut().zip(samples).map(|(slot, sample)| *slot = sample.to_le_bytes()).count();
    let chunk = data.chunk_mut();
    *chunk.offset_mut() = 0;
    *chunk.stride_mut() = size_of::<f32>() as i32;
    *chunk.size_mut() = (count * size_of::<f32>()) as u32;
}
