//! Turns sound into text: Silero VAD, Whisper on CTranslate2, and remote transcription.
//!
//! All audio is mono, as `f32` samples at [`SAMPLE_RATE`].

mod audio_file;
mod command;
mod guard;
mod language;
mod mel;
mod model;
mod process;
mod prompt;
mod recogniser;
mod remote;
mod signal;
mod silence;
mod tokens;
mod vad;

pub use audio_file::{encode_wav, read_audio};
pub use command::Commands;
pub use process::prepare_process;
pub use recogniser::{Recogniser, Request, Transcript};
pub use remote::Remote;
pub use signal::floats;
pub use vad::{Vad, quietest, speech_spans};

// Only its weights are used: see build.rs.
use silero as _;

pub const SAMPLE_RATE: usize = 16_000;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() }
}
