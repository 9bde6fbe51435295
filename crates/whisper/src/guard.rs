//! Judges a decoding: is it speech at all, and can it be trusted?

use crate::model::Decoding;

/// What the VAD made of a span.
#[derive(Clone, Copy, Debug)]
pub struct Voice {
    pub seconds: f32,
    /// The part of it about which the VAD had no doubt.
    pub certain_seconds: f32,
}

impl Voice {
    pub const CERTAIN: f32 = 0.9;

    /// Even a short word is certain for a few frames. Sneezes, music and clatter hardly ever are.
    pub fn is_doubtful(self) -> bool {
        self.certain_seconds < 0.1
    }

    /// A loud sneeze can be certain for a moment, but a word is for most of its length.
    fn wavers(self) -> bool {
        self.seconds < 1.0 && self.certain_seconds <= self.seconds / 2.0
    }
}

/// What Whisper writes for a laugh, a cough or a sneeze.
const OUTBURSTS: &str = "achoo ah ahem aw hah haha hahaha heh hehe hm hmm huh mm ooh ugh uh whoa woof";
/// What Whisper writes for nothing, having learnt from subtitles.
const STOCK_PHRASES: [&str; 5] =
    ["you", "thank you", "thanks", "thanks for watching", "thank you for watching"];

impl Decoding {
    /// Whether the text is Whisper's invention for a sound that fooled the VAD.
    pub fn is_noise(&self, voice: Voice) -> bool {
        let words = words(&self.text);
        let is_outburst = |word: &String| {
            OUTBURSTS.split(' ').any(|outburst| outburst == word) || (word == "ha" && words.len() > 1)
        };
        words.iter().all(is_outburst)
            || (voice.is_doubtful() && (self.no_speech > 0.4 || self.log_probability < -0.6))
            || (voice.wavers() && self.is_unsure())
            || (self.no_speech > 0.6 && STOCK_PHRASES.contains(&&*words.join(" ")))
    }

    /// Whether the decoder looped, or stopped before the speech did.
    pub fn is_broken(&self, voice: Voice) -> bool {
        let skipped_speech = (self.token_count as f32) < voice.seconds - 1.0;
        self.reached_limit || skipped_speech || ends_in_a_repeat(&words(&self.text))
    }

    pub fn is_unsure(&self) -> bool {
        self.log_probability < -1.0
    }
}

fn ends_in_a_repeat(words: &[String]) -> bool {
    (1..=words.len() / 2)
        .any(|length| words[..words.len() - length].ends_with(&words[words.len() - length..]))
}

/// Whether the text recites its prompt: it is nothing but a run of the prompt's words, or holds a long one.
pub fn echoes(text: &str, prompt: &str) -> bool {
    let (text, prompt) = (words(text), words(prompt));
    let length = text.len().clamp(3, 5);
    text.windows(length).any(|run| prompt.windows(length).any(|other| other == run))
}

pub fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.filter(|word| word.chars().any(char::is_alphanumeric)).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAR: Voice = Voice { seconds: 0.6, certain_seconds: 0.5 };
    const FAINT: Voice = Voice { seconds: 0.2, certain_seconds: 0.0 };

    fn decoding(text: &str, log_probability: f32, no_speech: f32) -> Decoding {
        Decoding { text: text.into(), token_count: 3, log_probability, no_speech, reached_limit: false }
    }

    #[test]
    fn a_spoken_thank_you_is_kept_and_an_invented_one_is_not() {
        assert!(!decoding("Thank you.", -0.4, 0.1).is_noise(CLEAR));
        assert!(decoding("Thank you.", -0.4, 0.8).is_noise(CLEAR));
    }

    #[test]
    fn a_sound_that_the_vad_doubts_needs_a_sure_transcript() {
        assert!(!decoding("Six.", -0.5, 0.2).is_noise(FAINT));
        assert!(decoding("Batsu!", -1.3, 0.2).is_noise(FAINT));
        assert!(decoding("Ah, shoot!", -1.2, 0.4).is_noise(Voice { seconds: 0.6, certain_seconds: 0.2 }));
        assert!(!decoding("Omarchy.", -1.3, 0.2).is_noise(CLEAR));
    }

    #[test]
    fn laughter_and_bare_punctuation_are_no_text() {
        assert!(["Ha ha ha!", "...", ""].iter().all(|text| decoding(text, -0.3, 0.1).is_noise(CLEAR)));
    }

    #[test]
    fn repeats_and_missing_speech_are_broken() {
        assert!(!decoding("Next track.", -0.3, 0.1).is_broken(CLEAR));
        assert!(decoding("Next track. Next track.", -0.3, 0.1).is_broken(CLEAR));
        assert!(decoding("Next track.", -0.3, 0.1).is_broken(Voice { seconds: 9.0, certain_seconds: 8.0 }));
    }

    #[test]
    fn using_a_term_is_no_echo_but_reciting_the_list_is() {
        let prompt = "Omarchy, Hyprland, lock screen, mute.";
        assert!(!echoes("Lock screen.", prompt) && !echoes("Omarchy runs on Hyprland.", prompt));
        assert!(echoes("Lock screen, mute.", prompt));
    }
}
