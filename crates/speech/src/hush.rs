//! Notices the end of a word by its level. The voice detector lingers on for a tenth of a second or more.

use omatron_audio::level::rms;
use omatron_whisper::Vad;

/// A hush is 32 dB below the loudest speech, or as little as 20 dB where the room is no quieter than that.
const DEEP: f32 = 0.025;
const SHALLOW: f32 = 0.1;
const ABOVE_ROOM: f32 = 1.5;
/// One shout or knock is half forgotten after four seconds.
const LOUDEST_DECAY: f32 = 0.995;
/// About 200 ms. What the detector still takes for speech after that is soft speech.
const LINGER_FRAMES: usize = 6;

#[derive(Default)]
pub struct Hush {
    loudest: f32,
    /// The levels of the latest frames without speech.
    unvoiced: [f32; 6],
    frames: usize,
}

impl Hush {
    pub fn hear(&mut self, frame: &[f32; Vad::FRAME], voice: f32) {
        let level = rms(frame);
        self.loudest *= LOUDEST_DECAY;
        if voice >= Vad::SPEECH {
            self.loudest = self.loudest.max(level);
        }
        if voice < Vad::SILENCE {
            self.unvoiced.rotate_left(1);
            self.unvoiced[0] = level;
        }
        // The least of them, since a word begins before the detector notices it.
        let room = self.unvoiced.into_iter().fold(f32::MAX, f32::min);
        let limit = (room * ABOVE_ROOM).max(self.loudest * DEEP).min(self.loudest * SHALLOW);
        self.frames = if level < limit { self.frames + 1 } else { 0 };
    }

    /// Whether a hush of at least `frames` overrules the detector.
    pub fn has_lasted(&self, frames: usize) -> bool {
        (frames..=LINGER_FRAMES).contains(&self.frames)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether three frames at `after` are a hush, following a word at 0.5 in a room at `room`.
    fn is_hush(room: f32, after: f32) -> bool {
        let mut hush = Hush::default();
        for (count, level, voice) in [(10, room, 0.0), (10, 0.5, 1.0), (3, after, 1.0)] {
            (0..count).for_each(|_| hush.hear(&[level; Vad::FRAME], voice));
        }
        hush.has_lasted(3)
    }

    #[test]
    fn a_word_ends_where_the_level_falls_far_or_to_that_of_the_room() {
        assert!(is_hush(0.0, 0.005) && is_hush(0.03, 0.03));
        assert!(!is_hush(0.0, 0.03), "a soft syllable in a quiet room");
        assert!(!is_hush(0.2, 0.2), "speech could hide in so loud a room");
    }
}
