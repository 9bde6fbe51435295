//! What to offer after a miss, and while a request is being typed. Nothing here acts.

use crate::grammar::Grammar;
use crate::matcher::MAX_BYTES;
use crate::names::sound;
use crate::parse::Parse;
use crate::phrasebook::Source;
use crate::words;

/// Longer sentences are not near any command, and would take long to repair.
const MAX_REPAIRED_WORDS: usize = 10;
const REPAIRS_PER_WORD: usize = 8;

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

    /// Whole commands that are one misheard word away from `text`, the likeliest first.
    pub fn repairs(&mut self, text: &str, count: usize) -> Vec<String> {
        let split = if text.len() > MAX_BYTES { Vec::new() } else { words::split(text) };
        let said = words::texts(&split);
        if said.len() > MAX_REPAIRED_WORDS || said.iter().any(|word| words::is_negation(word)) {
            return Vec::new();
        }
        let mut guesses = Vec::new();
        let one_or_two_words =
            (0..said.len()).flat_map(|at| [at..at + 1, at..at + 2]).filter(|range| range.end <= said.len());
        for range in one_or_two_words {
            let heard = said[range.clone()].concat();
            let heard_sound = sound(&heard);
            let mut alike: Vec<_> = (self.book.sounds().iter())
                .filter(|(word, sound)| {
                    word.len().abs_diff(heard.len()) <= 3 && sound.len().abs_diff(heard_sound.len()) <= 1
                })
                .map(|(word, sound)| (closeness(&heard_sound, sound), word))
                .filter(|(by_sound, word)| *by_sound >= 0.5 && **word != heard)
                .map(|(by_sound, word)| ((by_sound + closeness(&heard, word)) / 2.0, word))
                .filter(|(score, _)| *score >= if range.len() == 1 { 0.3 } else { 0.6 })
                .collect();
            alike.sort_by(|a, b| b.0.total_cmp(&a.0));
            // A sentence of one or two words leaves few guesses that parse, so more can be tried.
            let tried = REPAIRS_PER_WORD * if said.len() <= 3 { 6 } else { 1 };
            guesses.extend(alike.into_iter().take(tried).map(|(score, word)| {
                (score, [&said[..range.start], &[word.as_str()], &said[range.end..]].concat().join(" "))
            }));
        }
        guesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut meanings, mut repairs) = (Vec::new(), Vec::new());
        for (_, guess) in guesses {
            if repairs.len() == count {
                break;
            }
            // Free text would let any guess pass.
            if let Parse::Steps(steps) = self.parse(&guess)
                && !meanings.contains(&steps)
                && !steps.iter().any(|step| self.has_free_text(step))
            {
                meanings.push(steps);
                repairs.push(guess);
            }
        }
        repairs
    }

    fn has_free_text(&self, step: &crate::Step) -> bool {
        let slots =
            self.intents().iter().filter(|intent| intent.id == step.intent).flat_map(|intent| &intent.slots);
        slots
            .filter(|slot| step.slots.contains_key(&slot.name))
            .any(|slot| slot.kind.is_some_and(|kind| kind.is_free_text()))
    }

    /// Phrases near `text`, best first: the same request with a known name or a repaired word, then similar examples.
    pub fn nearest(&mut self, text: &str, count: usize) -> Vec<String> {
        let mut nearest = self.with_known_names(text, count);
        nearest.extend(self.repairs(text, count));
        let said = content(omatron_protocol::text::shorten(text, 200).as_str());
        let best_examples = self.intents().iter().filter_map(|intent| {
            let scored = intent.examples.iter().map(|example| (overlap(&said, &content(example)), example));
            scored.max_by(|a, b| a.0.total_cmp(&b.0))
        });
        let mut similar: Vec<_> = best_examples.filter(|(score, _)| *score >= 0.4).collect();
        similar.sort_by(|a, b| b.0.total_cmp(&a.0));
        nearest.extend(similar.into_iter().map(|(_, example)| example.clone()));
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
        let sentences =
            suggested.into_iter().flatten().map(|named| [&unknown.before, &named.label, &unknown.after]);
        sentences.map(|parts| parts.map(String::as_str).join(" ").trim().into()).collect()
    }
}

fn closeness(a: &str, b: &str) -> f64 {
    strsim::normalized_levenshtein(a, b)
}

fn distinct(phrases: Vec<String>, count: usize) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    phrases.into_iter().filter(|phrase| seen.insert(content(phrase))).take(count).collect()
}
