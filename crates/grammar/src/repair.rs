//! Commands that a misheard request may have been.

use crate::ear::Sounds;
use crate::matcher::{self, Lookup, MAX_BYTES};
use crate::names::Named;
use crate::parse::{Parse, Step, UnknownName};
use crate::phrasebook::{Phrasebook, Source};
use crate::{number, words};

/// Longer sentences are not near any command, and would take long to repair.
const MAX_WORDS: usize = 10;
const MAX_TRIED: usize = 100;
/// A word from an example is the likelier one: "next track", not "next jam".
const USUAL_WORD_BONUS: f32 = 0.12;

/// A sentence, and how much it sounds like what was heard.
pub type Guess = (f32, String);

/// The sounds of what can be said.
pub struct Lexicon {
    words: Vec<(String, Sounds, f32)>,
    examples: Vec<(String, Sounds)>,
}

fn sounds(text: &str) -> Sounds {
    Sounds::of(&words::texts(&words::split(text)))
}

impl Lexicon {
    pub fn new(book: &Phrasebook) -> Self {
        let builtins = book.intents.iter().filter(|intent| intent.source == Source::Builtin);
        let examples: Vec<&String> = builtins.flat_map(|intent| &intent.examples).collect();
        let usual: std::collections::HashSet<_> =
            examples.iter().flat_map(|example| words::split(example)).map(|word| word.text).collect();
        let known = book.compiler.vocabulary.words().chain(number::words());
        let entry = |word: &str| {
            (word.into(), Sounds::of(&[word]), f32::from(usual.contains(word)) * USUAL_WORD_BONUS)
        };
        Self {
            words: known.map(entry).collect(),
            examples: examples.into_iter().map(|example| (example.clone(), sounds(example))).collect(),
        }
    }

    /// The text with one word or pair replaced, and the short examples that it sounds like as a whole.
    pub fn guesses(&self, text: &str, floor: f32) -> Vec<Guess> {
        let split = if text.len() > MAX_BYTES { Vec::new() } else { words::split(text) };
        let said = words::texts(&split);
        if said.len() > MAX_WORDS || said.iter().any(|word| words::is_negation(word)) {
            return Vec::new();
        }
        let mut swaps = Vec::new();
        for range in
            (0..said.len()).flat_map(|at| [at..at + 1, at..at + 2]).filter(|range| range.end <= said.len())
        {
            let heard = Sounds::of(&said[range.clone()]);
            // The more words stay, the less the replaced one has to resemble its replacement.
            let context = if range.len() == 1 && said.len() > 1 { 0.1 } else { 0.0 };
            let others = self.words.iter().filter(|(word, ..)| said[range.clone()] != [word.as_str()]);
            let scored = others.map(|(word, sounds, bonus)| {
                (heard.likeness(sounds) + bonus + context, range.clone(), word.clone())
            });
            swaps.extend(scored.filter(|(score, ..)| *score >= floor));
        }
        // "To eighty" is written "280".
        for (at, word) in said.iter().enumerate() {
            let rest =
                word.strip_prefix('2').filter(|rest| rest.parse::<u8>().is_ok() && !rest.starts_with('0'));
            swaps.extend(rest.map(|rest| (1.5, at..at + 1, format!("to {rest}"))));
        }
        swaps.sort_by(|a, b| b.0.total_cmp(&a.0));
        let swapped = swaps.into_iter().take(MAX_TRIED).map(|(score, range, word)| {
            (score, [&said[..range.start], &[word.as_str()], &said[range.end..]].concat().join(" "))
        });
        let whole = Sounds::of(&said);
        let examples = self
            .examples
            .iter()
            .map(|(example, sounds)| (whole.likeness(sounds) + USUAL_WORD_BONUS, example));
        let is_near = |score: f32| score >= floor + 0.2 && said.len() <= 3;
        swapped
            .chain(
                examples
                    .filter(|(score, _)| is_near(*score))
                    .map(|(score, example)| (score, example.clone())),
            )
            .filter(|(_, guess)| !explains_away(&said, guess))
            .collect()
    }
}

/// Whether a guess fits only by ignoring the first or last sound, which may have been "don't", or the "un" of "unmute".
fn explains_away(said: &[&str], guess: &str) -> bool {
    let split = words::split(guess);
    let guess = words::texts(&split);
    let is_idle = |word: &str| word != "please" && (words::is_filler(word) || matches!(word, "and" | "then"));
    let keeps_both_ends = guess.first() == said.first() && guess.last() == said.last();
    let only_drops = guess.iter().all(|word| said.contains(word));
    guess.first().is_some_and(|word| is_idle(word)) || (only_drops && !keeps_both_ends)
}

/// The request with each known name that sounds like its unknown one.
pub fn with_names(unknown: &UnknownName, known: &[Named], floor: f32) -> Vec<Guess> {
    let heard = sounds(&unknown.name);
    let guesses = known.iter().flat_map(|named| {
        // People say "Chromium" for "Chromium Web Browser".
        let forms = [Some(named.label.as_str()), named.label.split_once(' ').map(|(first, _)| first)];
        forms.into_iter().flatten().map(|name| (heard.likeness(&sounds(name)) + 0.25, name))
    });
    guesses
        .filter(|(score, _)| *score >= floor + 0.15)
        .map(|(score, name)| (score, unknown.with(name)))
        .collect()
}

/// The best guesses that are commands, one for each meaning.
pub fn commands(mut guesses: Vec<Guess>, book: &Phrasebook, lookup: Lookup, count: usize) -> Vec<String> {
    // Free text would let any guess pass.
    let has_free_text = |step: &Step| {
        let slots =
            book.intents.iter().filter(|intent| intent.id == step.intent).flat_map(|intent| &intent.slots);
        slots
            .filter(|slot| step.slots.contains_key(&slot.name))
            .any(|slot| slot.kind.is_some_and(|kind| kind.is_free_text()))
    };
    guesses.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut meanings = Vec::new();
    let is_new_command = |guess: &String| match matcher::parse(book, guess, lookup) {
        Parse::Steps(steps) if !meanings.contains(&steps) && !steps.iter().any(has_free_text) => {
            meanings.push(steps);
            true
        }
        _ => false,
    };
    guesses.into_iter().map(|(_, guess)| guess).filter(is_new_command).take(count).collect()
}
