//! Samples in other formats and at other rates.

use anyhow::{Result, ensure};
use sonora_common_audio::push_sinc_resampler::PushSincResampler;

/// As 16-bit little-endian PCM.
pub fn encode(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| ((sample * 32768.0) as i16).to_le_bytes()).collect()
}

/// As Speech takes them.
pub fn encode_floats(samples: &[f32]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

pub fn decode(pcm: &[u8]) -> Vec<f32> {
    pcm.as_chunks().0.iter().map(|&bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0).collect()
}

/// Changes the rate of a stream. It holds back less than one block, which is 10 ms at the usual rates.
pub struct Resampler {
    from: usize,
    block: usize,
    /// Nothing where the rates are equal.
    filter: Option<PushSincResampler>,
    pending: Vec<f32>,
}

impl Resampler {
    pub fn new(from: usize, to: usize) -> Result<Self> {
        ensure!((8_000..=96_000).contains(&from), "a sample rate of {from} Hz is outside 8 to 96 kHz");
        let blocks = (1..=100).rev().find(|&n| from.is_multiple_of(n) && to.is_multiple_of(n)).unwrap_or(1);
        let filter = (from != to).then(|| PushSincResampler::new(from / blocks, to / blocks));
        Ok(Self { from, block: from / blocks, filter, pending: Vec::new() })
    }

    pub fn takes(&self, rate: usize) -> bool {
        self.from == rate
    }

    pub fn push(&mut self, samples: &[f32]) -> Vec<f32> {
        let Some(filter) = &mut self.filter else { return samples.to_vec() };
        self.pending.extend(samples);
        let (blocks, length) = (self.pending.len() / self.block, filter.destination_frames());
        let mut output = vec![0.0; blocks * length];
        for (block, output) in self.pending.chunks_exact(self.block).zip(output.chunks_exact_mut(length)) {
            filter.resample(block, output);
        }
        self.pending.drain(..blocks * self.block);
        output
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use omatron_audio::level::rms;

    use super::*;

    #[test]
    fn a_tone_keeps_its_pitch_and_level_whatever_the_rate_and_the_pieces() {
        for from in [16_000, 22_050, 24_000, 48_000] {
            let tone: Vec<f32> =
                (0..from).map(|at| 0.5 * (TAU * 440.0 * at as f32 / from as f32).sin()).collect();
            let mut resampler = Resampler::new(from, 24_000).unwrap();
            let output: Vec<f32> = tone.chunks(333).flat_map(|piece| resampler.push(piece)).collect();
            let rises = output[2400..].windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert_eq!(output.len(), 24_000, "{from}");
            assert!(rises.abs_diff(396) <= 1 && (rms(&output) - 0.354).abs() < 0.01, "{from}");
        }
        assert!(Resampler::new(0, 24_000).is_err());
    }

    #[test]
    fn pcm_clips_instead_of_wrapping() {
        assert_eq!(decode(&encode(&[2.0, -2.0, 0.5, f32::NAN])), [32767.0 / 32768.0, -1.0, 0.5, 0.0]);
    }
}
