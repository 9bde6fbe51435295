//! How loud samples are.

/// What digital silence is reported as.
pub const SILENCE_DB: f32 = -120.0;

pub fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len().max(1) as f32).sqrt()
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

pub fn decibels(amplitude: f32) -> f32 {
    (20.0 * amplitude.log10()).max(SILENCE_DB)
}

/// From 0, at `floor_db` and below, to 1.
pub fn meter(amplitude: f32, floor_db: f32) -> f32 {
    (1.0 - decibels(amplitude) / floor_db).clamp(0.0, 1.0)
}
