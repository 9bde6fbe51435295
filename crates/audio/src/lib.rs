//! Capture and playback on PipeWire. All audio is mono `f32` at [`SAMPLE_RATE`].

mod capture;
mod connection;
mod cue;
mod sources;

pub use capture::{Captured, Microphone};
pub use cue::Cue;
pub use sources::{Source, sources};

pub const SAMPLE_RATE: usize = 16_000;
