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

    fn mean_the_same(&self, command: &str, other: &str) -> bool;

    /// A few whole commands that sound like `text`, the closest first. No two mean the same.
    fn nearest(&self, text: &str) -> Vec<String>;

    /// Whether doing `command` by mistake would be noticed at once and cost nothing.
    fn is_harmless(&self, command: &str) -> bool;
}

/// A candidate that is this much less likely than what was heard is not what was said.
const CONTRADICTED: f32 = -10.0;
/// How far a candidate may fall short when it replaces everyday words, which someone may well have meant.
const MARGIN: f32 = 0.5;
/// The same when it replaces a rare word, such as "latter", and one that Whisper had to spell out, such as "Mewt".
const MARGIN_OVER_RARE_WORD: f32 = 1.5;
const MARGIN_OVER_ODD_WORD: f32 = 4.0;
/// Tokens are numbered roughly by frequency.
const EVERYDAY_TOKENS: usize = 5000;
/// A long word seldom sounds like other speech by chance, so each letter past the fourth adds to the margin.
const MARGIN_PER_LETTER: f32 = 0.6;
/// What each place down the list of the nearest costs.
const COST_OF_RANK: f32 = 1.0;
/// How far the winner must be ahead of the next candidate.
const LEAD: f32 = 1.0;
/// How far "don't" may fall short of the word that was heard in its place.
const MARGIN_OF_NEGATION: f32 = 10.0;
/// How far a mended command may lose by a "don't" before it, which was heard as part of another word.
const MARGIN_OF_MERGED_NEGATION: f32 = 2.0;

const ARTICLES: [&str; 4] = ["a", "an", "my", "the"];

struct Candidate {
    text: String,
    /// Its log probability, less that of what was heard and the cost of its rank.
    advantage: f32,
    margin: f32,
}

/// A text, and the sound in which it was heard.
pub struct Hearing<'a> {
    pub model: &'a Model,
    pub encoding: &'a Encoding,
    pub language: &'a str,
    pub text: &'a str,
}

impl Hearing<'_> {
    /// The command that was said, if this is a mishearing of one.
    pub fn mend(&self, commands: &dyn Commands) -> Result<Option<String>> {
        let nearest: Vec<String> = commands.nearest(self.text).iter().map(|text| as_sentence(text)).collect();
        let plain = self.advantages("", &nearest)?;
        let ranks: Vec<usize> = (0..nearest.len()).filter(|&rank| plain[rank] > CONTRADICTED).collect();
        let texts: Vec<String> = ranks.iter().map(|&rank| nearest[rank].clone()).collect();
        // Whisper thinks names and desktop words unlikely. A second opinion, after it has read them, offsets
        // that. It expects no sentence twice in a row, so another one comes last.
        let primed = self.advantages(&format!("{} Thank you.", texts.join(" ")), &texts)?;

        let candidates = texts.into_iter().zip(ranks).zip(primed).map(|((text, rank), primed)| Candidate {
            advantage: f32::midpoint(plain[rank], primed) - COST_OF_RANK * rank as f32,
            margin: if commands.is_harmless(&text) { self.margin(&text) } else { MARGIN },
            text,
        });
        let Some(mended) = choose(candidates.collect()) else { return Ok(None) };
        let hearing = Hearing { text: &mended, ..*self };
        let is_refusal = hearing.may_be(&negated(&mended), MARGIN_OF_MERGED_NEGATION)?
            || hearing.negation(commands)?.is_some();
        Ok((!is_refusal).then_some(mended))
    }

    /// The refusal that was said, if this command's first word is idle and may be a misheard "don't".
    pub fn negation(&self, commands: &dyn Commands) -> Result<Option<String>> {
        let Some((_, rest)) = self.text.split_once(' ') else { return Ok(None) };
        // Nobody says "don't the volume down".
        let follows_dont = !words(rest).first().is_some_and(|word| ARTICLES.contains(&word.as_str()));
        let refusal = negated(rest);
        let is_plausible = follows_dont
            && commands.mean_the_same(self.text, rest)
            && self.may_be(&refusal, MARGIN_OF_NEGATION)?;
        Ok(is_plausible.then_some(refusal))
    }

    fn may_be(&self, other: &str, margin: f32) -> Result<bool> {
        Ok(self.advantages("", &[other.into()])?[0] > -margin)
    }

    fn advantages(&self, previous: &str, others: &[String]) -> Result<Vec<f32>> {
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let (tokens, heard) = (&self.model.tokens, as_sentence(self.text));
        let texts: Vec<_> = [&heard].into_iter().chain(others).map(|text| tokens.encode(text)).collect();
        let scores = self.model.score(self.encoding, &tokens.encode(previous), self.language, &texts)?;
        Ok(scores[1..].iter().map(|score| score - scores[0]).collect())
    }

    fn margin(&self, candidate: &str) -> f32 {
        let (replaced, new) = (only_in(self.text, candidate), only_in(candidate, self.text));
        let longest = new.iter().map(String::len).max().unwrap_or(0).min(replaced.concat().len());
        let rarest = replaced.iter().map(|word| self.margin_over(word)).fold(MARGIN, f32::max);
        rarest + MARGIN_PER_LETTER * (longest.clamp(4, 9) - 4) as f32
    }

    fn margin_over(&self, word: &str) -> f32 {
        let spellings = [word, &capitalised(word)].map(|word| self.model.tokens.encode(word));
        match spellings.iter().filter(|ids| ids.len() == 1).map(|ids| ids[0]).min() {
            // Contractions and numbers take several tokens, and must never be easy to lose.
            _ if !word.chars().all(char::is_alphabetic) => MARGIN,
            Some(..EVERYDAY_TOKENS) => MARGIN,
            Some(_) => MARGIN_OVER_RARE_WORD,
            None => MARGIN_OVER_ODD_WORD,
        }
    }
}

fn choose(mut candidates: Vec<Candidate>) -> Option<String> {
    candidates.sort_by(|a, b| a.advantage.total_cmp(&b.advantage));
    let best = candidates.pop()?;
    let leads = candidates.last().is_none_or(|next| best.advantage - next.advantage >= LEAD);
    (leads && best.advantage >= -best.margin).then_some(best.text)
}

fn negated(command: &str) -> String {
    as_sentence(&format!("Don't {}", command.to_lowercase()))
}

/// The words of `text` that `other` lacks.
fn only_in(text: &str, other: &str) -> Vec<String> {
    let other = words(other);
    words(text).into_iter().filter(|word| !other.contains(word)).collect()
}

/// Whisper expects a capital and a full stop. The stop also stands in for the end of the speech.
fn as_sentence(text: &str) -> String {
    let words = text.trim_end_matches([' ', '.', '?', '!']);
    format!("{}{}", capitalised(words), text[words.len()..].trim().chars().next().unwrap_or('.'))
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(candidates: &[(&str, f32)], margin: f32) -> Option<String> {
        let candidate = |&(text, advantage): &(&str, f32)| Candidate { text: text.into(), advantage, margin };
        choose(candidates.iter().map(candidate).collect())
    }

    #[test]
    fn an_everyday_word_is_harder_to_replace_than_an_odd_one() {
        assert_eq!(chosen(&[("Mute.", -2.0)], MARGIN_OVER_ODD_WORD).as_deref(), Some("Mute."));
        assert_eq!(chosen(&[("Mute.", -2.0)], MARGIN), None);
    }

    #[test]
    fn two_close_candidates_give_none() {
        assert_eq!(chosen(&[("Louder.", 1.0), ("Larger.", 1.5)], MARGIN), None);
        assert_eq!(chosen(&[("Louder.", 1.0), ("Larger.", -1.5)], MARGIN).as_deref(), Some("Louder."));
    }

    #[test]
    fn every_text_is_scored_as_one_sentence() {
        assert_eq!(
            ["mute", "Launch Zoom .", "what time?"].map(as_sentence),
            ["Mute.", "Launch Zoom.", "What time?"]
        );
    }
}
