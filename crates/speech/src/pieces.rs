//! Decides what to decode and when, so that little is left to do at the release. No I/O.
//!
//! Positions count frames of the voice detector. Audio before `start` is settled text; the rest has at most
//! a draft, which stands if no more speech follows.

use std::ops::Range;

use omatron_whisper::{Vad, quietest};

use crate::hush::Hush;
use crate::text;

/// The silence that starts a decode: hardly any after a short command, more where a draft costs more.
const SHORT_PAUSE: usize = Vad::frames_in(64);
const PAUSE: usize = Vad::frames_in(160);
const SHORT_COMMAND: usize = Vad::frames_in(5000);
/// A piece this long is settled at a pause between sentences.
const ENOUGH: usize = Vad::frames_in(5000);
const SENTENCE_PAUSE: usize = Vad::frames_in(420);
/// A piece this long is settled at any pause.
const LONG: usize = Vad::frames_in(13_000);
/// Speech without a pause is cut before it outgrows Whisper's window.
const LONGEST: usize = Vad::frames_in(24_000);
/// Kept around speech, for soft beginnings and endings that the detector misses.
const LEAD: usize = Vad::frames_in(2000);
const TRAIL: usize = Vad::frames_in(320);
/// The detector notices a word this late, so a piece begins that much before the last one ended.
const ONSET: usize = Vad::frames_in(64);
const WORD: usize = Vad::frames_in(256);
/// Even slow speech gives a byte of text in half this time.
const FRAMES_A_BYTE: usize = Vad::frames_in(160);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Everything so far, at each pause. A command means something only as a whole.
    Whole,
    /// Piece by piece, so that a long take waits no longer than a short one.
    InPieces,
    /// Once, at the end: a remote service bills each request, and must not get a cancelled take.
    AtEnd,
}

struct Draft {
    end: usize,
    text: String,
    /// Worth decoding again once the sound after the last word has arrived.
    doubtful: bool,
}

pub struct Pieces {
    plan: Plan,
    audio: Vec<f32>,
    /// The probability of speech in each frame.
    voice: Vec<f32>,
    hush: Hush,
    start: usize,
    settled: String,
    draft: Option<Draft>,
}

impl Pieces {
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            audio: Vec::new(),
            voice: Vec::new(),
            hush: Hush::default(),
            start: 0,
            settled: String::new(),
            draft: None,
        }
    }

    pub fn push(&mut self, frame: &[f32; Vad::FRAME], voice: f32) {
        self.audio.extend(frame);
        self.hush.hear(frame, voice);
        let lingers = self.plan == Plan::Whole && self.hush.has_lasted(1);
        self.voice.push(if lingers { 0.0 } else { voice });
    }

    pub fn samples(&self, frames: &Range<usize>) -> &[f32] {
        &self.audio[frames.start * Vad::FRAME..frames.end * Vad::FRAME]
    }

    pub fn into_audio(self) -> Vec<f32> {
        self.audio
    }

    pub fn settled(&self) -> &str {
        &self.settled
    }

    pub fn text(&self) -> String {
        text::join(&self.settled, self.draft.as_ref().map_or_default(|draft| draft.text.as_str()))
    }

    /// The frames to decode now, which [`Self::accept`] must get before the next call. Once the take has
    /// `ended`, nothing means that the text is complete.
    pub fn next(&mut self, ended: bool) -> Option<Range<usize>> {
        let now = self.voice.len();
        if self.plan == Plan::InPieces {
            self.settle();
        }
        let Some(speech) = self.speech().filter(|_| self.plan != Plan::AtEnd) else {
            // The recogniser sees the whole clip at once, and may find speech that was too faint as it came.
            let untouched = self.draft.is_none() && self.start == 0 && now > 0;
            return (ended && untouched).then_some(0..now);
        };
        if self.plan == Plan::InPieces && self.draft.is_none() {
            self.start = self.start.max(speech.start.saturating_sub(LEAD));
            if speech.end - self.start > LONGEST {
                return Some(
                    self.start..quietest(&self.audio, &self.voice, self.start + LONG..self.start + LONGEST),
                );
            }
        }
        let (end, silence) = (now.min(speech.end + TRAIL), now - speech.end);
        let wait = match &self.draft {
            Some(draft) if draft.end >= speech.end && (!draft.doubtful || draft.end >= end) => return None,
            Some(draft) if draft.end >= speech.end => TRAIL,
            _ if self.plan == Plan::Whole && speech.len() < SHORT_COMMAND => SHORT_PAUSE,
            _ => PAUSE,
        };
        (ended || silence >= wait).then_some(self.start..end)
    }

    pub fn accept(&mut self, frames: Range<usize>, text: String, doubtful: bool) {
        if self.plan == Plan::InPieces && self.leaves_speech_out(frames.end, &text) {
            // What is new then gets a decode to itself.
            return self.settle_draft();
        }
        self.draft = Some(Draft { end: frames.end, text, doubtful });
    }

    /// Whether more speech has made hardly more text. Whisper may stop where the voice or the subject changes.
    fn leaves_speech_out(&self, end: usize, text: &str) -> bool {
        let Some(draft) = &self.draft else { return false };
        let added = self.voice[draft.end.min(end)..end].iter().filter(|voice| **voice >= Vad::SPEECH).count();
        added >= WORD && text.len() < draft.text.len() + added / FRAMES_A_BYTE
    }

    /// From the first sure speech that is not settled to the last sound that might be speech.
    fn speech(&self) -> Option<Range<usize>> {
        let open = &self.voice[self.start..];
        let first = open.iter().position(|voice| *voice >= Vad::SPEECH)?;
        let last = open.iter().rposition(|voice| *voice >= Vad::SILENCE)?;
        Some(self.start + first..self.start + last + 1)
    }

    fn settle(&mut self) {
        let (Some(draft), Some(speech)) = (&self.draft, self.speech()) else { return };
        let (now, length) = (self.voice.len(), draft.end - self.start);
        let between_sentences =
            draft.end >= speech.end && now - speech.end >= SENTENCE_PAUSE && text::ends_sentence(&draft.text);
        if length >= LONG || (length >= ENOUGH && between_sentences) || now - self.start > LONGEST {
            self.settle_draft();
        }
    }

    fn settle_draft(&mut self) {
        let Some(end) = self.draft.as_ref().map(|draft| draft.end) else { return };
        let in_pause = self.voice[end.saturating_sub(ONSET)..end].iter().all(|voice| *voice < Vad::SILENCE);
        (self.settled, self.start) = (self.text(), end - if in_pause { ONSET } else { 0 });
        self.draft = None;
    }
}

#[cfg(test)]
mod tests;
