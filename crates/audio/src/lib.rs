//! Capture and playback on PipeWire. All audio is mono `f32`, and at [`SAMPLE_RATE`] except in a [`Playback`].

mod capture;
mod connection;
mod cue;
mod framer;
pub mod level;
mod monitor;
mod playback;
mod sources;
mod steady;

pub use capture::{Captured, Microphone};
pub use cue::Cue;
pub use framer::Framer;
pub use playback::{Loudspeaker, Playback};
pub use sources::{Source, sources};

pub const SAMPLE_RATE: usize = 16_000;
