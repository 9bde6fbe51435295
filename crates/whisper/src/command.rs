//! Mends a misheard command, but only where the sound itself agrees.
//!
//! The grammar never steers the decoder: prompted with commands, Whisper hears "don't mute" as "mute".
//! It only proposes texts, which are scored against the sound. All margins are in natural log units.

use anyhow::Result;

use crate::guard::words;
use crate::model::{Encoding, Model};

/// What the recogniser may know about commands.
pub trait Commands {
    fn is_command(&self, text: &str) -> bool;

    /// A few whole commands that sound like `text`, the closest first. No two mean the same.
    fn nearest(&self, text: &str) -> Vec<String>;
}

const MOST_CANDIDATES: usize = 6;
/// A candidate that is this much less likely than what was heard is not what was said.
const CONTRADICTED: f32 = -6.0;
/// How far a candidate may fall short when it replaces everyday words, which someone may well have meant.
const MARGIN: f32 = 0.5;
/// The same when it replaces a word that Whisper had to spell out, such as "Mewt".
const MARGIN_OVER_ODD_WORD: f32 = 3.5;
/// How far the winner must be ahead of the next candidate.
const LEAD: f32 = 1.0;

struct Candidate {
    text: String,
    /// Its log probability, less that of what was heard.
    advantage: f32,
    replaces_odd_word: bool,
}

/// A text that is no command, and the sound in which it was heard.
pub struct Hearing<'a> {
    pub model: &'a Model,
    pub encoding: &'a Encoding,
    pub language: &'a str,
    pub text: &'a str,
}

impl Hearing<'_> {
    /// The command that was said, if this is a mishearing of one.
    pub fn mend(&self, commands: &dyn Commands) -> Result<Option<String>> {
        let mut nearest = commands.nearest(self.text);
        nearest.truncate(MOST_CANDIDATES);
        let nearest: Vec<&str> = nearest.iter().map(String::as_str).collect();
        let plain = nearest.iter().copied().zip(self.advantages(&[], &nearest)?);
        let (texts, plain): (Vec<_>, Vec<_>) =
            plain.filter(|&(_, advantage)| advantage > CONTRADICTED).unzip();
        // Whisper thinks names and desktop words unlikely. A second opinion, after it has read them, offsets that.
        let primed =
            self.advantages(&self.model.tokens.encode(&format!("{}.", nearest.join(", "))), &texts)?;

        let candidates = texts.into_iter().zip(plain).zip(primed).map(|((text, plain), primed)| {
            let kept = words(text);
            let replaces_odd_word =
                words(self.text).iter().any(|word| !kept.contains(word) && is_odd(self.model, word));
            Candidate { text: as_sentence(text), advantage: f32::midpoint(plain, primed), replaces_odd_word }
        });
        Ok(choose(candidates.collect()))
    }

    /// Whether the sound could also be `other`.
    pub fn allows(&self, other: &str) -> Result<bool> {
        Ok(self.advantages(&[], &[other])?.iter().all(|&advantage| advantage > CONTRADICTED))
    }

    fn advantages(&self, previous: &[usize], others: &[&str]) -> Result<Vec<f32>> {
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let texts = [self.text].into_iter().chain(others.iter().copied());
        let texts: Vec<_> = texts.map(|text| self.model.tokens.encode(&as_sentence(text))).collect();
        let scores = self.model.score(self.encoding, previous, self.language, &texts)?;
        Ok(scores[1..].iter().map(|score| score - scores[0]).collect())
    }
}

fn choose(mut candidates: Vec<Candidate>) -> Option<String> {
    candidates.sort_by(|a, b| a.advantage.total_cmp(&b.advantage));
    let best = candidates.pop()?;
    let margin = if best.replaces_odd_word { MARGIN_OVER_ODD_WORD } else { MARGIN };
    let leads = candidates.last().is_none_or(|next| best.advantage - next.advantage >= LEAD);
    (leads && best.advantage >= -margin).then_some(best.text)
}

/// Everyday words are one token each. Contractions are not, and must never be easy to lose.
fn is_odd(model: &Model, word: &str) -> bool {
    word.chars().all(char::is_alphabetic)
        && [word, &capitalised(word)].iter().all(|word| model.tokens.encode(word).len() > 1)
}

/// Whisper expects a capital and a full stop. The stop also stands in for the end of the speech.
fn as_sentence(text: &str) -> String {
    capitalised(text) + if text.ends_with(['.', '?', '!']) { "" } else { "." }
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(candidates: &[(&str, f32)], replaces_odd_word: bool) -> Option<String> {
        let candidate =
            |&(text, advantage): &(&str, f32)| Candidate { text: text.into(), advantage, replaces_odd_word };
        choose(candidates.iter().map(candidate).collect())
    }

    #[test]
    fn an_everyday_word_is_harder_to_replace_than_an_odd_one() {
        assert_eq!(chosen(&[("Mute.", -2.0)], true).as_deref(), Some("Mute."));
        assert_eq!(chosen(&[("Mute.", -2.0)], false), None);
    }

    #[test]
    fn two_close_candidates_give_none() {
        assert_eq!(chosen(&[("Louder.", 1.0), ("Larger.", 1.5)], true), None);
        assert_eq!(chosen(&[("Louder.", 1.0), ("Larger.", -1.5)], true).as_deref(), Some("Louder."));
    }
}
