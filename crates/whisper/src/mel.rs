//! Whisper's input: a log-mel spectrogram.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use crate::SAMPLE_RATE;
use crate::signal::{finite, hann};

/// The samples in a frame: 10 ms.
pub const HOP: usize = 160;
const FFT: usize = 400;
/// Every clip is brought to this peak, which is the gain control: it is that of loud, clean speech.
const PEAK: f32 = 1.4;
/// Whisper hears 80 dB below the peak. This is also what silence looks like.
pub const FLOOR: f32 = PEAK - 2.0;

pub struct Mel {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    /// For each band, its first bin and its weights from there on.
    filters: Vec<(usize, Vec<f32>)>,
}

impl Mel {
    pub fn new(bands: usize) -> Self {
        let top = 15.0 + (SAMPLE_RATE as f32 / 2000.0).ln() / LOG_STEP;
        let edges: Vec<f32> =
            (0..bands + 2).map(|edge| hertz(top * edge as f32 / (bands + 1) as f32)).collect();
        let filters = edges.array_windows().map(|&[low, centre, high]| triangle(low, centre, high)).collect();
        Self { fft: RealFftPlanner::new().plan_fft_forward(FFT), window: hann(FFT), filters }
    }

    /// `frames` values for each band in turn. Silence follows the samples.
    pub fn spectrogram(&self, samples: &[f32], frames: usize) -> Vec<f32> {
        let offset = samples.iter().copied().map(finite).sum::<f32>() / samples.len() as f32;
        let mut levels = vec![f32::NEG_INFINITY; self.filters.len() * frames];
        let (mut piece, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        for frame in 0..frames.min((samples.len() + FFT / 2).div_ceil(HOP)) {
            for (index, (value, weight)) in piece.iter_mut().zip(&self.window).enumerate() {
                // The start is mirrored, as in Whisper's training.
                let position = (frame * HOP + index).abs_diff(FFT / 2);
                *value = samples.get(position).map_or(0.0, |&sample| (finite(sample) - offset) * weight);
            }
            self.fft.process(&mut piece, &mut spectrum).expect("the buffers have the plan's lengths");
            for (band, (first, weights)) in self.filters.iter().enumerate() {
                let power: f32 =
                    weights.iter().zip(&spectrum[*first..]).map(|(w, bin)| w * bin.norm_sqr()).sum();
                levels[band * frames + frame] = power.log10() / 4.0;
            }
        }
        let peak = levels.iter().copied().fold(f32::MIN, f32::max);
        levels.iter_mut().for_each(|level| *level = (*level - peak + PEAK).max(FLOOR));
        levels
    }
}

/// Slaney's mel scale is linear up to 1 kHz, and above it grows by ln(6.4) / 27 a step.
const LOG_STEP: f32 = 0.068_751_78;

fn hertz(mel: f32) -> f32 {
    if mel < 15.0 { mel * 200.0 / 3.0 } else { 1000.0 * ((mel - 15.0) * LOG_STEP).exp() }
}

fn triangle(low: f32, centre: f32, high: f32) -> (usize, Vec<f32>) {
    let spacing = (SAMPLE_RATE / FFT) as f32;
    let (first, last) = ((low / spacing).ceil() as usize, (high / spacing) as usize);
    let weight = |bin: usize| {
        let frequency = bin as f32 * spacing;
        ((frequency - low) / (centre - low)).min((high - frequency) / (high - centre)) * 2.0 / (high - low)
    };
    (first, (first..=last).map(weight).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(level: f32) -> Vec<f32> {
        (0..1600).map(|index| level * (std::f32::consts::TAU * index as f32 / 16.0).sin()).collect()
    }

    #[test]
    fn a_tone_of_one_kilohertz_peaks_in_its_band_and_silence_follows() {
        let levels = Mel::new(80).spectrogram(&tone(0.5), 20);
        let loudest = (0..80).max_by(|a, b| levels[a * 20 + 5].total_cmp(&levels[b * 20 + 5]));
        assert_eq!(loudest, Some(26));
        assert!((0..80).all(|band| levels[band * 20 + 19] == FLOOR));
    }

    #[test]
    fn the_level_of_the_input_does_not_matter() {
        let [loud, quiet] = [0.9, 0.0005].map(|level| Mel::new(80).spectrogram(&tone(level), 20));
        assert!(loud.iter().zip(quiet).all(|(loud, quiet)| (loud - quiet).abs() < 0.01));
    }
}
