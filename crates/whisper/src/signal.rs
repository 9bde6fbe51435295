//! Arithmetic that the VAD and Whisper share.

use std::f32::consts::TAU;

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
