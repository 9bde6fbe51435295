//! Arithmetic on samples.

use std::f32::consts::TAU;

use anyhow::Result;
use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};

/// The periodic Hann window.
pub fn hann(length: usize) -> Vec<f32> {
    (0..length).map(|index| 0.5 - 0.5 * (TAU * index as f32 / length as f32).cos()).collect()
}

pub fn floats(little_endian: &[u8]) -> impl Iterator<Item = f32> {
    little_endian.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes))
}

/// A sample from a faulty driver or file, made harmless.
pub fn finite(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-1e6, 1e6) } else { 0.0 }
}

/// From `rate` to 16 kHz.
pub fn resample(samples: &[f32], rate: usize) -> Result<Vec<f32>> {
    let mut resampler = Fft::new(rate, crate::SAMPLE_RATE, 1024, 1, FixedSync::Both)?;
    Ok(resampler
        .process_all(&InterleavedSlice::new(samples, 1, samples.len())?, samples.len(), None)?
        .take_data())
}
