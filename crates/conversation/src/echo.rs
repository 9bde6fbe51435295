//! Takes the speakers' echo and steady noise out of the microphone's sound, and evens its level. No I/O.

use omatron_audio::level::{peak, rms};
use omatron_audio::{Framer, SAMPLE_RATE};
use sonora::config::{AdaptiveDigital, GainController2, NoiseSuppression};
use sonora::high_pass_filter::HighPassFilter;
use sonora::{AudioProcessing, Config, StreamConfig};
use sonora_aec3::block::Block;
use sonora_aec3::block_processor::BlockProcessor;
use sonora_aec3::common::BLOCK_SIZE;
use sonora_aec3::config::EchoCanceller3Config;

/// 10 ms, which is all that noise suppression and gain control take.
const FRAME: usize = SAMPLE_RATE / 100;
/// The canceller works on the scale of 16-bit samples.
const FULL_SCALE: f32 = 32768.0;
/// The person is speaking if the suppressor lets this share of the energy through, and it is audible.
const PASSED: f32 = 0.15;
const AUDIBLE: f32 = 200.0 * 200.0;
/// They then count as speaking for 300 ms.
const HOLD_BLOCKS: usize = SAMPLE_RATE * 3 / 10 / BLOCK_SIZE;
/// The subtraction has proved itself once it leaves less than this share of the echo.
const PROVED: f32 = 0.05;
/// Until then, sound of which less than this share passes is taken for echo.
const SCRAP: f32 = 0.3;

pub struct Cleaner {
    high_pass: HighPassFilter,
    canceller: Canceller,
    polish: AudioProcessing,
    played: Framer<BLOCK_SIZE>,
    captured: Framer<BLOCK_SIZE>,
    cancelled: Framer<FRAME>,
}

impl Cleaner {
    pub fn new() -> Self {
        // The default gain would start at 15 dB, and lift what is left of the echo with it.
        let gain = AdaptiveDigital { initial_gain_db: 0.0, max_gain_db: 24.0, ..AdaptiveDigital::default() };
        let config = Config {
            noise_suppression: Some(NoiseSuppression::default()),
            gain_controller2: Some(GainController2 { adaptive_digital: Some(gain), ..Default::default() }),
            ..Config::default()
        };
        let stream = StreamConfig::new(SAMPLE_RATE as u32, 1);
        Self {
            high_pass: HighPassFilter::new(SAMPLE_RATE as i32, 1),
            canceller: Canceller::new(),
            polish: AudioProcessing::builder()
                .config(config)
                .capture_config(stream)
                .render_config(stream)
                .build(),
            played: Framer::default(),
            captured: Framer::default(),
            cancelled: Framer::default(),
        }
    }

    pub fn played(&mut self, samples: &[f32]) {
        for block in self.played.push(samples) {
            self.canceller.processor.buffer_render(&to_block(block));
        }
    }

    pub fn clean(&mut self, samples: Vec<f32>) -> Vec<f32> {
        let mut channels = [samples];
        self.high_pass.process_channels(&mut channels);
        let blocks = self.captured.push(&channels[0]);
        let cancelled: Vec<f32> = blocks.into_iter().flat_map(|block| self.canceller.cancel(block)).collect();
        let polish = |frame: [f32; FRAME]| {
            let mut polished = [0.0; FRAME];
            let processed = self.polish.process_capture_f32(&[&frame], &mut [&mut polished]);
            processed.expect("a frame has the configured format");
            polished
        };
        self.cancelled.push(&cancelled).into_iter().flat_map(polish).collect()
    }
}

/// WebRTC's AEC3 subtracts the echo and then suppresses what is left, which garbles a person who speaks over
/// it. So while they do, the sound is taken from before the suppressor, if the subtraction has proved itself.
struct Canceller {
    processor: BlockProcessor,
    /// The suppressor runs one block behind.
    captured: Block,
    subtracted: Block,
    /// Of the last moment: captured, subtracted and suppressed.
    energies: [f32; 3],
    /// Of the last stretch that was only echo: captured and subtracted.
    echo: [f32; 2],
    hold: usize,
}

impl Canceller {
    fn new() -> Self {
        let mut config = EchoCanceller3Config::default();
        config.filter.export_linear_aec_output = true;
        let processor = BlockProcessor::new(&config, SAMPLE_RATE, 1, 1);
        let [captured, subtracted] = [[0.0; BLOCK_SIZE]; 2].map(to_block);
        Self { processor, captured, subtracted, energies: [0.0; 3], echo: [0.0; 2], hold: 0 }
    }

    fn cancel(&mut self, samples: [f32; BLOCK_SIZE]) -> [f32; BLOCK_SIZE] {
        let captured = std::mem::replace(&mut self.captured, to_block(samples));
        let (subtracted, mut suppressed) = (self.subtracted.clone(), to_block(samples));
        let is_clipped = peak(&samples) >= 0.998;
        self.processor.process_capture(false, is_clipped, Some(&mut self.subtracted), &mut suppressed);
        let now = [&captured, &subtracted, &suppressed].map(|block| rms(block.view(0, 0)).powi(2));
        smooth(&mut self.energies, &now, 0.2);

        let [heard, left, passed] = self.energies;
        let is_speaking = passed > (PASSED * left).max(AUDIBLE);
        if !is_speaking && self.hold == 0 && heard > AUDIBLE {
            smooth(&mut self.echo, &now, 0.01);
        }
        let is_proved = self.echo[1] < PROVED * self.echo[0];
        self.hold = if is_speaking && is_proved { HOLD_BLOCKS } else { self.hold.saturating_sub(1) };
        let chosen = match self.hold {
            // While it is still learning the room, the suppressor lets scraps of the echo through.
            0 if !is_proved && passed < SCRAP * heard => return [0.0; BLOCK_SIZE],
            0 => suppressed,
            _ => subtracted,
        };
        std::array::from_fn(|at| chosen.view(0, 0)[at] / FULL_SCALE)
    }
}

fn smooth(averages: &mut [f32], values: &[f32], weight: f32) {
    averages.iter_mut().zip(values).for_each(|(average, value)| *average += weight * (value - *average));
}

fn to_block(samples: [f32; BLOCK_SIZE]) -> Block {
    let mut block = Block::new(1, 1);
    block.view_mut(0, 0).copy_from_slice(&samples.map(|sample| sample * FULL_SCALE));
    block
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Noise in syllables.
    fn babble(seconds: usize) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(1);
        let loudness = |at: usize| 0.4 * (at as f32 / 800.0).sin().max(0.0);
        (0..seconds * SAMPLE_RATE).map(|at| loudness(at) * (random.f32() - 0.5)).collect()
    }

    #[test]
    fn a_room_with_reflections_is_cancelled_and_a_voice_over_it_is_not() {
        let (played, onset) = (babble(6), 5 * SAMPLE_RATE);
        let voice: Vec<f32> =
            (0..SAMPLE_RATE).map(|at| 0.2 * (at as f32 * (0.1 + at as f32 * 1e-5)).sin()).collect();
        let taps = [(900, 0.7), (1013, -0.3), (1290, 0.2), (1555, 0.1)];
        let echo = |at: usize| {
            taps.iter().filter_map(|(lag, gain)| Some(played[at.checked_sub(*lag)?] * gain)).sum()
        };
        let mut captured: Vec<f32> = (0..played.len()).map(echo).collect();
        captured[onset..].iter_mut().zip(&voice).for_each(|(sample, voice)| *sample += voice);

        let (mut cleaner, mut cleaned) = (Cleaner::new(), Vec::new());
        for (played, captured) in played.chunks(171).zip(captured.chunks(171)) {
            cleaner.played(played);
            cleaned.extend(cleaner.clean(captured.into()));
        }
        assert!(rms(&cleaned[..onset]) < 0.1 * rms(&captured[..onset]));
        assert!(rms(&cleaned[onset..]) > 0.4 * rms(&voice));
    }
}
