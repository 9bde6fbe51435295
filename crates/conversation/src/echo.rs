//! Takes the speakers' echo and steady noise out of the microphone's sound, and evens its level. No I/O.

use omatron_audio::SAMPLE_RATE;
use sonora::config::{AdaptiveDigital, EchoCanceller, GainController2, NoiseSuppression};
use sonora::{AudioProcessing, Config, StreamConfig};

use crate::sound::Framer;

/// 10 ms, which is all that WebRTC's processing takes.
const FRAME: usize = SAMPLE_RATE / 100;

pub struct Cleaner {
    processing: AudioProcessing,
    played: Framer<FRAME>,
    captured: Framer<FRAME>,
}

impl Cleaner {
    pub fn new() -> Self {
        // The default gain would start at 15 dB, and lift what is left of the echo with it.
        let gain = AdaptiveDigital { initial_gain_db: 0.0, max_gain_db: 24.0, ..AdaptiveDigital::default() };
        let config = Config {
            echo_canceller: Some(EchoCanceller::default()),
            noise_suppression: Some(NoiseSuppression::default()),
            gain_controller2: Some(GainController2 { adaptive_digital: Some(gain), ..Default::default() }),
            ..Config::default()
        };
        let stream = StreamConfig::new(SAMPLE_RATE as u32, 1);
        let processing =
            AudioProcessing::builder().config(config).capture_config(stream).render_config(stream).build();
        Self { processing, played: Framer::default(), captured: Framer::default() }
    }

    pub fn played(&mut self, samples: &[f32]) {
        for frame in self.played.push(samples) {
            let processed = self.processing.process_render_f32(&[&frame], &mut [&mut [0.0; FRAME]]);
            processed.expect("a frame has the configured format");
        }
    }

    pub fn clean(&mut self, samples: &[f32]) -> Vec<f32> {
        let clean = |frame: [f32; FRAME]| {
            let mut cleaned = [0.0; FRAME];
            let processed = self.processing.process_capture_f32(&[&frame], &mut [&mut cleaned]);
            processed.expect("a frame has the configured format");
            cleaned
        };
        self.captured.push(samples).into_iter().flat_map(clean).collect()
    }
}
