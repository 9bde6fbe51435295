//! Judges a decoding: is it speech at all, and can it be trusted?

use crate::model::Generated;

/// What the VAD made of a span.
#[derive(Clone, Copy, Debug)]
pub struct Voice {
    pub seconds: f32,
    /// The part of it about which the VAD had no doubt.
    pub certain_seconds: f32,
}

impl Voice {
    pub const CERTAIN: f32 = 0.9;
}

/// Whether the text is Whisper's invention for a sound that fooled the VAD.
pub fn is_noise(generated: &Generated, text: &str, voice: Voice) -> bool {
    let doubtful = generated.no_speech > 0.6 && generated.log_probability < -1.0;
    words(text).is_empty() || (doubtful && voice.certain_seconds < 0.1)
}

/// Whether a short window went wrong in a way that the full one may mend.
pub fn is_suspect(generated: &Generated, text: &str, voice: Voice) -> bool {
    let skipped_speech = (generated.tokens.len() as f32) < voice.seconds - 1.0;
    generated.reached_limit
        || skipped_speech
        || generated.log_probability < -1.5
        || ends_in_a_repeat(&words(text))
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
