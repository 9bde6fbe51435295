//! One request, ready for matching.

use std::ops::Range;

use crate::pattern::{Vocabulary, WordId, WordMask};
use crate::words::{self, Word};

/// A set of places between words: bit `i` is the place before word `i`.
pub type Places = u128;

/// The most words that a request may have, so that its places fit in [`Places`].
pub const MAX_WORDS: usize = 127;

pub fn each(mut places: Places) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = places.lowest_one()? as usize;
        places &= places - 1;
        Some(place)
    })
}

pub struct Utterance<'a> {
    text: &'a str,
    spans: &'a [Word],
    pub words: Vec<&'a str>,
    /// For each word, its id alone and joined to the next word: "work space" is also "workspace".
    pub ids: Vec<[Option<WordId>; 2]>,
    pub mask: WordMask,
    fillers: Places,
    hesitations: Places,
}

impl<'a> Utterance<'a> {
    /// `spans` must have at most [`MAX_WORDS`] words.
    pub fn new(text: &'a str, spans: &'a [Word], vocabulary: &Vocabulary) -> Self {
        let words = words::texts(spans);
        let mut joined = String::new();
        let has_comma = |after: usize| text[spans[after].span.end..].starts_with(',');
        let ids: Vec<_> = (0..words.len())
            .map(|at| {
                let pair = words.get(at + 1).filter(|_| !has_comma(at)).and_then(|next| {
                    joined.clear();
                    joined.extend([words[at], next]);
                    vocabulary.id(&joined)
                });
                [vocabulary.id(words[at]), pair]
            })
            .collect();
        let places_of = |test: fn(&str) -> bool| {
            words.iter().enumerate().fold(0, |places, (at, word)| places | Places::from(test(word)) << at)
        };
        let (fillers, hesitations) = (places_of(words::is_filler), places_of(words::is_hesitation));
        let mask = WordMask::of(ids.iter().flatten().flatten().copied());
        Self { text, spans, words, ids, mask, fillers, hesitations }
    }

    pub fn end(&self) -> usize {
        self.words.len()
    }

    /// Those of `places` that have a word after them.
    pub fn before_words(&self, places: Places) -> Places {
        places & ((1 << self.end()) - 1)
    }

    pub fn skip_fillers(&self, places: Places) -> Places {
        skip(places, self.fillers)
    }

    pub fn skip_hesitations(&self, places: Places) -> Places {
        skip(places, self.hesitations)
    }

    /// What stands between two words, or `None` inside a contraction.
    pub fn gap(&self, place: usize) -> Option<&'a str> {
        self.text.get(self.end_of_word_before(place)..self.start_of_word_after(place))
    }

    /// Whether free text may begin or end here: not inside "don't" or "notes.txt".
    pub fn is_boundary(&self, place: usize) -> bool {
        place == 0
            || place == self.end()
            || self.gap(place).is_some_and(|gap| gap.contains(char::is_whitespace))
    }

    pub fn is_pause(&self, place: usize) -> bool {
        self.is_boundary(place) && self.gap(place).is_some_and(|gap| gap.contains([',', ';', '.', '!', '?']))
    }

    /// The words as they were written, with any symbols around them.
    pub fn written(&self, range: Range<usize>) -> &'a str {
        let bytes = self.end_of_word_before(range.start)..self.start_of_word_after(range.end);
        let around = self.text.get(bytes).unwrap_or_default();
        let after_comma = around.strip_prefix([',', ':', ';', '.']).filter(|rest| rest.starts_with(' '));
        after_comma.unwrap_or(around).trim()
    }

    fn end_of_word_before(&self, place: usize) -> usize {
        place.checked_sub(1).map_or(0, |before| self.spans[before].span.end)
    }

    fn start_of_word_after(&self, place: usize) -> usize {
        self.spans.get(place).map_or(self.text.len(), |word| word.span.start)
    }
}

fn skip(mut places: Places, skippable: Places) -> Places {
    loop {
        let further = places | (places & skippable) << 1;
        if further == places {
            return places;
        }
        places = further;
    }
}
