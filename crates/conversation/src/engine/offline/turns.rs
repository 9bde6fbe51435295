//! Finds the person's turns in an open microphone, and when each has ended. No I/O.
//!
//! Speech is recognised at its first short pause. A declared phrase then ends the turn soon; other words get
//! time to go on. All lengths are in frames of the voice detector.

use omatron_audio::level::rms;
use omatron_protocol::bus::speech::Recognised;
use omatron_whisper::Vad;

/// Kept from before the detector noticed, so that a soft "don't" reaches the recogniser.
const LEAD: usize = Vad::frames_in(640);
/// Less speech than this is a click or a cough, and interrupts nothing.
const SURE: usize = Vad::frames_in(160);
const DRAFT_PAUSE: usize = Vad::frames_in(64);
const COMMAND_PAUSE: usize = Vad::frames_in(290);
const OTHER_PAUSE: usize = Vad::frames_in(900);
/// Longer speech is hardly a command, and is not recognised again at each breath.
const LONGEST_COMMAND: usize = Vad::frames_in(6000);
const LONGEST: usize = Vad::frames_in(45_000);
/// The detector lingers on a word that has ended, so a fall of 30 dB counts as silence too.
const HUSH: f32 = 0.03;
/// What is left of an echo sounds like speech to the detector, but is quieter than this.
const ECHO: f32 = 0.008;

#[derive(Debug, PartialEq)]
pub enum Cue {
    /// It may be speech.
    Began,
    /// It is, and goes on.
    Speaking,
    TooLong,
}

#[derive(Default)]
pub struct Turns {
    audio: Vec<f32>,
    turn: Option<Turn>,
}

#[derive(Default)]
struct Turn {
    voiced: usize,
    loudest: f32,
    /// Since the last frame of speech.
    silence: usize,
    /// The `voiced` and `silence` at which recognition last began.
    asked: Option<(usize, usize)>,
    /// Its result, while no speech has followed.
    draft: Option<Recognised>,
    /// Its end is dropped too, since the end of a sentence alone may be a command.
    is_abandoned: bool,
}

impl Turns {
    /// `voice` is the probability that the frame is speech.
    pub fn push(&mut self, frame: &[f32; Vad::FRAME], voice: f32, is_answering: bool) -> Option<Cue> {
        self.audio.extend(frame);
        let (loudness, floor) = (rms(frame), if is_answering { ECHO } else { 0.0 });
        let Some(turn) = &mut self.turn else {
            self.keep_only_the_lead();
            let begins = voice >= Vad::SPEECH && loudness > floor;
            self.turn = begins.then(|| Turn { voiced: 1, loudest: loudness, ..Turn::default() });
            return begins.then_some(Cue::Began);
        };
        turn.loudest = turn.loudest.max(loudness);
        let is_speech = voice >= Vad::SILENCE && loudness > floor.max(turn.loudest * HUSH);
        if is_speech {
            (turn.voiced, turn.silence, turn.draft) = (turn.voiced + 1, 0, None);
        } else {
            turn.silence += 1;
        }
        if turn.is_abandoned {
            self.turn.take_if(|turn| turn.silence >= OTHER_PAUSE);
            self.keep_only_the_lead();
            return None;
        }
        if self.audio.len() > LONGEST * Vad::FRAME {
            (turn.is_abandoned, turn.draft) = (true, None);
            return Some(Cue::TooLong);
        }
        (is_speech && turn.voiced >= SURE).then_some(Cue::Speaking)
    }

    fn keep_only_the_lead(&mut self) {
        self.audio.drain(..self.audio.len().saturating_sub(LEAD * Vad::FRAME));
    }

    /// The sound to recognise now. [`Self::accept`] must get the result before the next call.
    pub fn wanted(&mut self) -> Option<Vec<f32>> {
        let turn = self.turn.as_mut().filter(|turn| !turn.is_abandoned)?;
        let is_short = self.audio.len() <= LONGEST_COMMAND * Vad::FRAME;
        let pause = match turn.asked {
            Some((voiced, _)) if voiced == turn.voiced && turn.is_settled() => return None,
            // The end of the last word may have been missing.
            Some((voiced, _)) if voiced == turn.voiced => COMMAND_PAUSE,
            _ if is_short && turn.voiced >= SURE => DRAFT_PAUSE,
            _ => COMMAND_PAUSE,
        };
        (turn.silence >= pause).then(|| {
            (turn.asked, turn.draft) = (Some((turn.voiced, turn.silence)), None);
            self.audio.clone()
        })
    }

    pub fn accept(&mut self, heard: Recognised) {
        let is_current = |turn: &&mut Turn| turn.asked.is_some_and(|(voiced, _)| voiced == turn.voiced);
        if let Some(turn) = self.turn.as_mut().filter(is_current) {
            turn.draft = Some(heard);
        }
    }

    /// The words of a turn that has ended.
    pub fn finished(&mut self) -> Option<Recognised> {
        let has_ended = |turn: &mut Turn| {
            let is_command = turn.draft.as_ref().is_some_and(|draft| draft.is_command);
            turn.is_settled() && turn.silence >= if is_command { COMMAND_PAUSE } else { OTHER_PAUSE }
        };
        let heard = self.turn.take_if(has_ended)?.draft?;
        self.audio = Vec::new();
        Some(heard)
    }
}

impl Turn {
    /// Recognising it again would change nothing.
    fn is_settled(&self) -> bool {
        let heard_it_all = self.asked.is_some_and(|(_, silence)| silence >= COMMAND_PAUSE);
        self.draft.as_ref().is_some_and(|draft| draft.is_command || heard_it_all)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Plays runs of speech and silence, and gives each turn's end with the speech that its words came from.
    fn turns_in(runs: &[(bool, usize)], is_command: bool, delay: usize) -> Vec<(usize, usize)> {
        let (mut turns, mut ends, mut decoding) = (Turns::default(), Vec::new(), None);
        for (at, speech) in runs.iter().flat_map(|&(speech, length)| vec![speech; length]).enumerate() {
            let level = f32::from(u8::from(speech));
            turns.push(&[level; Vad::FRAME], level, false);
            assert!(turns.audio.len() <= (LONGEST + 1) * Vad::FRAME);
            if let Some((_, text)) = decoding.take_if(|(due, _)| *due <= at) {
                turns.accept(Recognised { text, is_command, is_weighty: false });
            }
            ends.extend(turns.finished().map(|heard| (at + 1, heard.text.parse().unwrap())));
            if decoding.is_none() {
                let spoken =
                    |audio: Vec<f32>| audio.iter().step_by(Vad::FRAME).sum::<f32>().abs().to_string();
                decoding = turns.wanted().map(|audio| (at + delay, spoken(audio)));
            }
        }
        ends
    }

    #[test]
    fn a_command_ends_sooner_than_other_words() {
        let runs = [(false, 50), (true, 30), (false, 50)];
        assert_eq!(turns_in(&runs, true, 4), [(80 + COMMAND_PAUSE, 30)]);
        assert_eq!(turns_in(&runs, false, 4), [(80 + OTHER_PAUSE, 30)]);
    }

    #[test]
    fn no_part_of_endless_speech_becomes_a_request() {
        assert_eq!(turns_in(&[(true, 2 * LONGEST + 20), (false, 50)], true, 4), []);
    }

    #[test]
    fn faint_speech_over_an_answer_is_its_echo() {
        let mut turns = Turns::default();
        assert!((0..50).all(|_| turns.push(&[ECHO / 2.0; Vad::FRAME], 1.0, true).is_none()));
        assert!((0..SURE).any(|_| turns.push(&[0.1; Vad::FRAME], 1.0, true) == Some(Cue::Speaking)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, ..crate::seeded() })]
        #[test]
        fn all_speech_is_in_exactly_one_turn_however_slow_the_recogniser(
            runs in prop::collection::vec((any::<bool>(), 1..25_usize), 1..8),
            is_command: bool,
            delay in 1..30_usize,
        ) {
            let spoken: usize = runs.iter().filter(|(speech, _)| *speech).map(|(_, length)| length).sum();
            let ends = turns_in(&[&runs[..], &[(false, 120)]].concat(), is_command, delay);
            prop_assert_eq!(ends.iter().map(|(_, heard)| heard).sum::<usize>(), spoken);
        }
    }
}
