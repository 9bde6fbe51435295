//! The words of a call: the turns under way, and the last that were finished. No I/O.

use std::collections::VecDeque;

use omatron_protocol::bus::conversation::Speaker;
use omatron_protocol::text::shorten;

const LONGEST_TURN: usize = 8000;
const TURNS_KEPT: usize = 24;
const SUMMARISED_TURN: usize = 300;

#[derive(Default)]
pub struct Transcript {
    /// By speaker.
    open: [String; 2],
    recent: VecDeque<String>,
}

impl Transcript {
    /// Gives the turn so far.
    pub fn add(&mut self, speaker: Speaker, words: &str) -> &str {
        let turn = &mut self.open[speaker as usize];
        turn.push_str(&words[..words.floor_char_boundary(LONGEST_TURN - turn.len())]);
        turn.trim()
    }

    /// `whole` stands in for the pieces. A turn without words is none.
    pub fn finish(&mut self, speaker: Speaker, whole: Option<&str>) -> Option<String> {
        let pieces = std::mem::take(&mut self.open[speaker as usize]);
        let turn = shorten(whole.unwrap_or(&pieces).trim(), LONGEST_TURN);
        if turn.is_empty() {
            return None;
        }
        self.recent.push_back(line(speaker, &turn));
        self.recent.drain(..self.recent.len().saturating_sub(TURNS_KEPT));
        Some(turn)
    }

    /// What a model needs to carry on where another left off.
    pub fn summary(&self) -> String {
        self.recent.iter().map(String::as_str).collect::<Vec<_>>().join("\n")
    }
}

/// One turn, as a model reads it. The quotes keep its words from passing for another turn.
pub fn line(speaker: Speaker, turn: &str) -> String {
    let who = if speaker == Speaker::Person { "Person" } else { "You" };
    format!("{who}: {:?}", shorten(turn, SUMMARISED_TURN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_may_speak_at_once() {
        let mut transcript = Transcript::default();
        transcript.add(Speaker::Omatron, " It is");
        transcript.add(Speaker::Person, "what dime");
        assert_eq!(transcript.add(Speaker::Omatron, " noon."), "It is noon.");
        transcript.finish(Speaker::Person, Some("What time?"));
        transcript.finish(Speaker::Omatron, None);
        assert_eq!(transcript.finish(Speaker::Omatron, None), None);
        assert_eq!(transcript.summary(), "Person: \"What time?\"\nYou: \"It is noon.\"");
    }

    #[test]
    fn neither_an_endless_turn_nor_an_endless_call_grows() {
        let mut transcript = Transcript::default();
        for _ in 0..100 {
            (0..5).for_each(|_| {
                assert!(transcript.add(Speaker::Person, &"€".repeat(999)).len() <= LONGEST_TURN)
            });
            transcript.finish(Speaker::Person, None);
        }
        assert_eq!(transcript.summary().lines().count(), TURNS_KEPT);
    }
}
