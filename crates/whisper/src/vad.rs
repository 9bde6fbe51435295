//! Finds speech.

mod network;
mod spans;

use std::ops::Range;

use crate::signal::finite;
pub use spans::quietest;

/// Quiet input is raised until its peaks reach this level, by at most `MOST_GAIN`.
const LEVEL: f32 = 0.1;
const MOST_GAIN: f32 = 100.0;
/// A peak fades to half in about two seconds.
const PEAK_DECAY: f32 = 0.99;

/// Silero VAD on one stream, behind a gain control.
pub struct Vad {
    stream: network::Stream,
    peak: f32,
}

impl Default for Vad {
    fn default() -> Self {
        Self::new()
    }
}

impl Vad {
    /// The samples in a frame: 32 ms.
    pub const FRAME: usize = network::FRAME;
    /// Speech begins at this probability.
    pub const SPEECH: f32 = 0.5;
    /// Speech goes on until the probability falls under this.
    pub const SILENCE: f32 = 0.35;

    /// How many whole frames that is.
    pub const fn frames_in(milliseconds: usize) -> usize {
        milliseconds * crate::SAMPLE_RATE / 1000 / Self::FRAME
    }

    pub fn new() -> Self {
        let mut vad = Self { stream: network::Stream::default(), peak: 0.0 };
        // Until it has heard some silence, the network misses short words.
        for _ in 0..8 {
            vad.probability(&[0.0; Self::FRAME]);
        }
        vad
    }

    /// How likely the next frame of the stream is to be speech.
    pub fn probability(&mut self, frame: &[f32; Self::FRAME]) -> f32 {
        let frame = frame.map(finite);
        let offset = frame.iter().sum::<f32>() / Self::FRAME as f32;
        let frame = frame.map(|sample| sample - offset);
        self.peak = frame.iter().fold(self.peak * PEAK_DECAY, |peak, sample| sample.abs().max(peak));
        let gain = (LEVEL / self.peak).clamp(1.0, MOST_GAIN).min(1.0 / self.peak);
        self.stream.probability(&frame.map(|sample| sample * gain))
    }
}

/// The stretches of a clip that hold speech, each with a margin and short enough for one Whisper window.
pub fn speech_spans(samples: &[f32]) -> Vec<Range<usize>> {
    Speech::find(samples).spans
}

/// What the VAD heard in a clip.
pub(crate) struct Speech {
    pub spans: Vec<Range<usize>>,
    probabilities: Vec<f32>,
}

impl Speech {
    pub fn find(samples: &[f32]) -> Self {
        let mut vad = Vad::new();
        let probabilities: Vec<f32> = samples
            .chunks(Vad::FRAME)
            .map(|chunk| vad.probability(&std::array::from_fn(|index| *chunk.get(index).unwrap_or(&0.0))))
            .collect();
        let in_samples =
            |frames: Range<usize>| frames.start * Vad::FRAME..samples.len().min(frames.end * Vad::FRAME);
        Self {
            spans: spans::find(samples, &probabilities).into_iter().map(in_samples).collect(),
            probabilities,
        }
    }

    /// For how many seconds of a span the probability was at least `least`.
    pub fn seconds_above(&self, span: &Range<usize>, least: f32) -> f32 {
        let frames = &self.probabilities[span.start / Vad::FRAME..span.end.div_ceil(Vad::FRAME)];
        let count = frames.iter().filter(|&&probability| probability >= least).count();
        (count * Vad::FRAME) as f32 / crate::SAMPLE_RATE as f32
    }
}
