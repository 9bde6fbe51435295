//! What to offer after a miss, and while a request is being typed. Nothing here acts.

use crate::grammar::Grammar;
use crate::parse::Parse;
use crate::phrasebook::Source;
use crate::{repair, words};

/// How alike a repair must sound: little where the audio will judge it, more where a person reads it.
pub(crate) const GENEROUS: f32 = 0.45;
const CONVINCING: f32 = 0.8;

fn content(text: &str) -> Vec<String> {
    words::split(text).into_iter().map(|word| word.text).filter(|word| !words::is_filler(word)).collect()
}

/// From 0 to 1: how much of each list of words is found in the other.
fn overlap(said: &[String], example: &[String]) -> f64 {
    let found = |word: &String, among: &[String]| {
        let best =
            among.iter().map(|other| strsim::normalized_damerau_levenshtein(word, other)).fold(0.0, f64::max);
        if best >= 0.6 { best * word.len() as f64 } else { 0.0 }
    };
    let shared =
        said.iter().map(|word| found(word, example)).chain(example.iter().map(|word| found(word, said)));
    shared.sum::<f64>() / said.iter().chain(example).map(String::len).sum::<usize>().max(1) as f64
}

impl Grammar {
    /// One sentence for each built-in, and each phrase of a command that has no choices or slots.
    pub fn examples(&self) -> Vec<String> {
        let sayable = self.intents().iter().flat_map(|intent| {
            let count = if intent.source == Source::Builtin { 1 } else { usize::MAX };
            intent.examples.iter().filter(|example| !example.contains(['{', '(', '[', '<'])).take(count)
        });
        sayable.cloned().collect()
    }

    /// Whole commands that `text` may be a mishearing of, the likeliest first. Many are wrong: check them.
    pub fn repairs(&mut self, text: &str, count: usize) -> Vec<String> {
        self.repairs_above(GENEROUS, text, count)
    }

    fn repairs_above(&mut self, floor: f32, text: &str, count: usize) -> Vec<String> {
        let mut guesses = self.book.lexicon().guesses(text, floor);
        if let Parse::Unknown(unknown) = self.parse(text)
            && let Some(names) = self.directory.names(unknown.kind)
        {
            guesses.extend(repair::with_names(&unknown, names.entries(), floor));
        }
        let strictness = self.strictness();
        repair::commands(
            guesses,
            &self.book,
            &mut |kind, said| self.directory.resolve(kind, said, strictness),
            count,
        )
    }

    /// Phrases near `text`, best first: the same request with a known name or a repaired word, then similar examples.
    pub fn nearest(&mut self, text: &str, count: usize) -> Vec<String> {
        let mut nearest = self.with_known_names(text, count);
        let said = content(omatron_protocol::text::shorten(text, 200).as_str());
        // Words that are all known were not misheard: "set volume to" lacks its number.
        if said.iter().any(|word| self.book.compiler.vocabulary.id(word).is_none()) {
            nearest.extend(self.repairs_above(CONVINCING, text, count));
        }
        let best_examples = self.intents().iter().filter_map(|intent| {
            let scored = intent.examples.iter().map(|example| (overlap(&said, &content(example)), example));
            scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(score, example)| (score, example.clone()))
        });
        let mut similar: Vec<_> = best_examples.filter(|(score, _)| *score >= 0.4).collect();
        similar.sort_by(|a, b| b.0.total_cmp(&a.0));
        // An example may name an app or a device that is not here.
        let examples = similar.into_iter().map(|(_, example)| example);
        nearest
            .extend(examples.filter(|example| !matches!(self.parse(example), Parse::Unknown(_))).take(count));
        distinct(nearest, count)
    }

    /// Ways to finish what has been typed so far.
    pub fn complete(&mut self, typed: &str, count: usize) -> Vec<String> {
        let mut completions = self.with_known_names(typed, count);
        let typed = content(omatron_protocol::text::shorten(typed, 200).as_str());
        let fits = |example: &&String| {
            let words = content(example);
            typed.iter().all(|part| words.iter().any(|word| word.starts_with(part)))
        };
        let mut examples: Vec<_> =
            self.intents().iter().filter_map(|intent| intent.examples.iter().find(fits)).collect();
        examples.sort_by_cached_key(|example| !content(example).concat().starts_with(&typed.concat()));
        completions.extend(examples.into_iter().cloned());
        distinct(completions, count)
    }

    fn with_known_names(&mut self, text: &str, count: usize) -> Vec<String> {
        let Parse::Unknown(unknown) = self.parse(text) else { return Vec::new() };
        let suggested = self.directory.names(unknown.kind).map(|names| names.suggest(&unknown.name, count));
        suggested.into_iter().flatten().map(|named| unknown.with(&named.label)).collect()
    }
}

fn distinct(phrases: Vec<String>, count: usize) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    phrases.into_iter().filter(|phrase| seen.insert(content(phrase))).take(count).collect()
}
