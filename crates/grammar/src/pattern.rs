//! A compiled template, and how it runs over an utterance.
//!
//! Matching moves a whole set of places at once, so alternatives and optional parts never backtrack.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use crate::number;
use crate::slot::Slot;
use crate::utterance::{Places, Utterance, each};

/// Bounds the work on a template whose free-text slots can split a request in many ways.
const MAX_READINGS: usize = 1024;

pub type WordId = u32;

/// A set of words in which some share a bit. It can tell for certain only that a word is absent.
#[derive(Debug, Clone, Copy, Default)]
pub struct WordMask([u64; 4]);

impl WordMask {
    pub fn of(ids: impl IntoIterator<Item = WordId>) -> Self {
        let mut mask = Self::default();
        ids.into_iter().for_each(|id| mask.0[id as usize / 64 % 4] |= 1 << (id % 64));
        mask
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn meets(&self, other: &Self) -> bool {
        (0..4).fold(0, |shared, at| shared | self.0[at] & other.0[at]) != 0
    }

    fn len(&self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }
}

#[derive(Default)]
pub struct Vocabulary {
    ids: HashMap<Arc<str>, WordId>,
    /// Each word with the number of times that templates use it.
    words: Vec<(Arc<str>, u32)>,
}

impl Vocabulary {
    pub fn id(&self, word: &str) -> Option<WordId> {
        self.ids.get(word).copied()
    }

    pub fn add(&mut self, word: &str) -> WordId {
        let id = self.id(word).unwrap_or_else(|| {
            let (word, id) = (Arc::<str>::from(word), self.words.len() as WordId);
            self.words.push((word.clone(), 0));
            self.ids.insert(word, id);
            id
        });
        self.words[id as usize].1 += 1;
        id
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        self.words.iter().map(|(word, _)| &**word)
    }
}

#[derive(Debug, Clone)]
pub enum Pattern {
    /// Any one of these words, sorted.
    Word(Arc<[WordId]>, WordMask),
    /// This number, however it is written.
    Number(u64),
    Sequence(Group),
    Choice(Group),
    /// Any number of times, or none. It holds no slot.
    Repeat(Arc<Pattern>),
    Slot(Arc<Slot>),
    /// Uses no word, and gives a slot a value.
    Constant(Arc<(String, Value)>),
}

#[derive(Debug, Clone)]
pub struct Group {
    pub parts: Arc<[Pattern]>,
    captures: bool,
    /// Every match holds one of these words.
    needs: Option<WordMask>,
}

#[derive(Debug, Clone)]
pub enum Capture<'p> {
    /// The value is absent for free text and names, which are worked out only for the reading that wins.
    Words {
        slot: &'p Slot,
        range: Range<usize>,
        value: Option<Value>,
    },
    Constant(&'p str, &'p Value),
}

/// One way to fill the slots so far, and the places that it can reach.
#[derive(Debug, Clone)]
pub struct Reading<'p> {
    pub places: Places,
    pub captures: Vec<Capture<'p>>,
}

impl Group {
    fn new(parts: Vec<Pattern>, needs: Option<WordMask>) -> Self {
        Self { captures: parts.iter().any(Pattern::captures), parts: parts.into(), needs }
    }
}

impl Pattern {
    pub fn word(ids: &[WordId]) -> Self {
        Self::Word(ids.into(), WordMask::of(ids.iter().copied()))
    }

    pub fn sequence(mut parts: Vec<Pattern>) -> Self {
        let needs = parts.iter().filter_map(Self::needs).min_by_key(|mask| mask.len()).copied();
        if parts.len() == 1 { parts.remove(0) } else { Self::Sequence(Group::new(parts, needs)) }
    }

    pub fn choice(options: Vec<Pattern>) -> Self {
        let (mut words, mut others) = (Vec::new(), Vec::new());
        for option in options {
            match option {
                Self::Word(ids, _) => words.extend_from_slice(&ids),
                other => others.push(other),
            }
        }
        if !words.is_empty() {
            words.sort_unstable();
            others.insert(0, Self::word(&words));
        }
        let needs = others.iter().try_fold(WordMask::default(), |all, one| Some(all.union(*one.needs()?)));
        if others.len() == 1 { others.remove(0) } else { Self::Choice(Group::new(others, needs)) }
    }

    fn needs(&self) -> Option<&WordMask> {
        match self {
            Self::Word(_, mask) => Some(mask),
            Self::Sequence(group) | Self::Choice(group) => group.needs.as_ref(),
            _ => None,
        }
    }

    /// A quick test that rules out most of the patterns that cannot match.
    fn may_match(&self, said: &Utterance) -> bool {
        self.needs().is_none_or(|needs| needs.meets(&said.mask))
    }

    pub fn optional(self) -> Self {
        Self::choice(vec![self, Self::sequence(Vec::new())])
    }

    pub fn captures(&self) -> bool {
        match self {
            Self::Word(..) | Self::Number(_) | Self::Repeat(_) => false,
            Self::Sequence(group) | Self::Choice(group) => group.captures,
            Self::Slot(_) | Self::Constant(_) => true,
        }
    }

    /// Where this pattern can end. Exact without slots; a slot counts as any one or more words.
    pub fn reach(&self, from: Places, said: &Utterance) -> Places {
        let starts = || said.before_words(said.skip_fillers(from));
        match self {
            Self::Word(wanted, _) => each(starts()).fold(0, |mut ends, at| {
                for (length, id) in (1..).zip(said.ids[at]) {
                    if id.is_some_and(|id| wanted.contains(&id)) {
                        ends |= 1 << (at + length);
                    }
                }
                ends
            }),
            Self::Number(wanted) => {
                each(starts()).fold(0, |ends, at| match number::cardinal(&said.words[at..]) {
                    Some((value, used)) if value == *wanted => ends | 1 << (at + used),
                    _ => ends,
                })
            }
            Self::Sequence(group) if !group.parts.iter().all(|part| part.may_match(said)) => 0,
            Self::Sequence(group) => group
                .parts
                .iter()
                .try_fold(from, |at, part| Some(part.reach(at, said)).filter(|&at| at != 0))
                .unwrap_or(0),
            Self::Choice(group) => {
                let possible = group.parts.iter().filter(|option| option.may_match(said));
                possible.fold(0, |ends, option| ends | option.reach(from, said))
            }
            Self::Repeat(part) => {
                let (mut all, mut fresh) = (from, from);
                while fresh != 0 {
                    fresh = part.reach(fresh, said) & !all;
                    all |= fresh;
                }
                all
            }
            Self::Slot(_) => said.before_words(from | from.wrapping_neg()) << 1,
            Self::Constant(_) => from,
        }
    }

    /// Carries each reading through this pattern, filling slots on the way.
    pub fn read<'p>(&'p self, mut readings: Vec<Reading<'p>>, said: &Utterance) -> Vec<Reading<'p>> {
        readings.truncate(MAX_READINGS);
        match self {
            _ if readings.is_empty() => readings,
            Self::Sequence(group) if group.captures => {
                group.parts.iter().fold(readings, |readings, part| part.read(readings, said))
            }
            Self::Choice(group) if group.captures => {
                let places = readings.iter().fold(0, |places, reading| places | reading.places);
                let possible = group.parts.iter().filter(|option| option.reach(places, said) != 0);
                possible.flat_map(|option| option.read(readings.clone(), said)).collect()
            }
            Self::Slot(slot) => {
                let mut longer = Vec::new();
                for reading in readings {
                    slot.kind.read(reading.places, said, &mut |range, value| {
                        let mut captures = reading.captures.clone();
                        let places = 1 << range.end;
                        captures.push(Capture::Words { slot, range, value });
                        longer.push(Reading { places, captures });
                    });
                }
                longer
            }
            Self::Constant(constant) => {
                readings
                    .iter_mut()
                    .for_each(|reading| reading.captures.push(Capture::Constant(&constant.0, &constant.1)));
                readings
            }
            _ => {
                readings.retain_mut(|reading| {
                    reading.places = self.reach(reading.places, said);
                    reading.places != 0
                });
                readings
            }
        }
    }

    /// The rarest set of words of which every match must hold one, with how common it is.
    pub fn key_words(&self, vocabulary: &Vocabulary) -> Option<(u32, Vec<WordId>)> {
        match self {
            Self::Word(ids, _) => {
                Some((ids.iter().map(|&id| vocabulary.words[id as usize].1).sum(), ids.to_vec()))
            }
            Self::Sequence(group) => {
                group.parts.iter().filter_map(|part| part.key_words(vocabulary)).min_by_key(|(uses, _)| *uses)
            }
            // Last first: an optional part ends with its empty option, which settles the answer.
            Self::Choice(group) => {
                group.parts.iter().rev().try_fold((0, Vec::new()), |(uses, mut ids), option| {
                    let (more_uses, more) = option.key_words(vocabulary)?;
                    ids.extend(more);
                    Some((uses + more_uses, ids))
                })
            }
            Self::Number(_) | Self::Repeat(_) | Self::Slot(_) | Self::Constant(_) => None,
        }
    }

    /// Whether a request with no words at all would match.
    pub fn can_be_empty(&self) -> bool {
        match self {
            Self::Sequence(group) => group.parts.iter().all(Self::can_be_empty),
            Self::Choice(group) => group.parts.iter().rev().any(Self::can_be_empty),
            other => matches!(other, Self::Repeat(_) | Self::Constant(_)),
        }
    }

    /// Visits every slot and constant, in the order written.
    pub fn for_each_capture(&self, visit: &mut impl FnMut(&Pattern)) {
        match self {
            Self::Sequence(group) | Self::Choice(group) if group.captures => {
                group.parts.iter().for_each(|part| part.for_each_capture(visit));
            }
            Self::Slot(_) | Self::Constant(_) => visit(self),
            _ => {}
        }
    }
}
