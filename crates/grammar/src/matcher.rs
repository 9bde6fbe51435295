//! Chooses among the readings of a request, and splits chains. Every word must be accounted for.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::names::{NameKind, Named};
use crate::parse::{Parse, Step, UnknownName};
use crate::pattern::{Capture, Pattern, Reading};
use crate::phrasebook::{Intent, Phrase, Phrasebook, Source};
use crate::role::{self, Chain, Role};
use crate::slot::SlotKind;
use crate::utterance::{MAX_WORDS, Places, Utterance, each};
use crate::words;

pub const MAX_BYTES: usize = 4096;
pub const MAX_STEPS: usize = 8;
const MAX_TIED: usize = 6;

/// Looks a name up. `None` means that this kind of name is not known yet.
pub type Lookup<'a> = &'a mut dyn FnMut(NameKind, &str) -> Option<Vec<Named>>;

/// Built-ins that mean the same later, when another window has the focus and nobody is watching.
const CAN_WAIT: &[&str] = &[
    "app.",
    "audio.",
    "brightness.",
    "command.",
    "home.",
    "media.",
    "microphone.",
    "system.",
    "theme.",
    "tv.",
    "wallpaper.",
    "web.open",
    "workspace.switch",
];

pub fn parse(book: &Phrasebook, text: &str, lookup: Lookup) -> Parse {
    parse_among(book, text, lookup, |_| true)
}

fn can_wait(intent: &Intent) -> bool {
    let nests = intent.slots.iter().any(|slot| slot.kind == Some(SlotKind::Request));
    !nests && (intent.source != Source::Builtin || CAN_WAIT.iter().any(|start| intent.id.starts_with(start)))
}

fn parse_among(book: &Phrasebook, text: &str, lookup: Lookup, is_wanted: fn(&Intent) -> bool) -> Parse {
    if text.len() > MAX_BYTES {
        return Parse::TooLong;
    }
    let split = words::split(text);
    match split.len() {
        0 => return Parse::Empty,
        1..=MAX_WORDS => {}
        _ => return Parse::TooLong,
    }
    let said = Utterance::new(text, &split, &book.compiler.vocabulary);
    let mut phrases = book.candidates(&said);
    phrases.retain(|phrase| is_wanted(&book.intents[phrase.intent]));
    let mut matcher = Matcher {
        book,
        said: &said,
        phrases,
        lookup,
        chains: HashMap::new(),
        unknown: None,
        needs_desktop: false,
    };
    let mut chains = Vec::new();
    for steps in matcher.chains_from(0, None).into_iter().map(role::share_states) {
        if !chains.iter().any(|known: &Vec<Step>| is_same(known, &steps)) {
            chains.push(steps);
        }
    }
    match chains.len() {
        _ if matcher.needs_desktop => Parse::NeedsDesktop,
        0 => matcher.unknown.map_or(Parse::Miss, Parse::Unknown),
        _ if chains.iter().any(|steps| steps.len() > MAX_STEPS) => Parse::TooLong,
        1 => Parse::Steps(chains.remove(0)),
        _ => Parse::Tie(chains),
    }
}

/// Two windows can have one label, so the ids count too.
fn is_same(one: &[Step], other: &[Step]) -> bool {
    one == other && one.iter().zip(other).all(|(one, other)| one.ids == other.ids)
}

/// Lower is better, field by field: a literal beats a wildcard.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    free_words: usize,
    is_from_plugin: bool,
    name_words: usize,
    end: Reverse<usize>,
    value_words: usize,
    is_builtin: bool,
}

struct Candidate<'p> {
    rank: Rank,
    phrase: &'p Phrase,
    captures: Vec<Capture<'p>>,
    /// Where the next step starts, if the request goes on.
    next: Option<usize>,
    /// Where its own words start. A sequel's verb stands in the step before it.
    starts: Places,
}

impl Candidate<'_> {
    fn opens_with(&self, place: usize) -> bool {
        self.starts >> place & 1 == 1
    }
}

struct Matcher<'p, 'a> {
    book: &'p Phrasebook,
    said: &'p Utterance<'p>,
    phrases: Vec<&'p Phrase>,
    lookup: Lookup<'a>,
    chains: HashMap<(usize, Option<Role>), Vec<Chain>>,
    unknown: Option<UnknownName>,
    needs_desktop: bool,
}

impl<'p> Matcher<'p, '_> {
    /// The best readings of everything from `start` on, after a step with the role `previous`.
    fn chains_from(&mut self, start: usize, previous: Option<Role>) -> Vec<Chain> {
        let key = (start, previous);
        if let Some(known) = self.chains.get(&key) {
            return known.clone();
        }
        let mut candidates = self.candidates(start, previous);
        candidates.sort_by_key(|candidate| candidate.rank);
        let mut chains = Vec::new();
        for equals in candidates.chunk_by(|a, b| a.rank == b.rank) {
            let mut settled = None;
            for candidate in equals {
                let Phrase { intent, role, .. } = *candidate.phrase;
                // Two phrases of one intent and role are no tie: the first one declared wins.
                if settled == Some((intent, role)) || chains.len() >= MAX_TIED {
                    continue;
                }
                let rests = candidate
                    .next
                    .map_or_else(|| vec![Vec::new()], |next| self.chains_from(next, Some(role)));
                for step in if rests.is_empty() { Vec::new() } else { self.steps(candidate) } {
                    settled = Some((intent, role));
                    let first = [(role, step)];
                    chains.extend(rests.iter().map(|rest| [&first[..], rest].concat()));
                }
            }
            if !chains.is_empty() {
                break;
            }
        }
        chains.truncate(MAX_TIED);
        if start > 0 {
            self.chains.insert(key, chains.clone());
        }
        chains
    }

    fn repeat(&self, pattern: &Pattern, from: usize) -> Places {
        let (mut all, mut fresh): (Places, Places) = (0, 1 << from);
        while fresh != 0 {
            fresh = self.said.skip_hesitations(fresh);
            all |= fresh;
            fresh = pattern.reach(fresh, self.said) & !all;
        }
        all
    }

    fn candidates(&self, start: usize, previous: Option<Role>) -> Vec<Candidate<'p>> {
        let said = self.said;
        let starts = self.repeat(&self.book.lead, start);
        let mut candidates = Vec::new();
        let mut onward = [None; MAX_WORDS + 1];
        let phrases = self.phrases.iter().copied().filter(|phrase| phrase.role.may_follow(previous));
        for phrase in phrases.filter(|phrase| phrase.pattern.reach(starts, said) != 0) {
            let intent = &self.book.intents[phrase.intent];
            let is_sequel = matches!(phrase.role, Role::Sequel(_));
            let read = |pattern: &'p Pattern| {
                pattern.read(vec![Reading { places: starts, captures: Vec::new() }], said)
            };
            let readings = read(&phrase.pattern);
            let exceptions = intent.unless.iter().filter(|_| !readings.is_empty()).flat_map(read);
            let excepted = exceptions.fold(0, |ends, reading| ends | reading.places);
            for reading in readings {
                for end in each(reading.places & !excepted) {
                    let nexts: Places = *onward[end].get_or_insert_with(|| self.onward(end));
                    let stops_short = nexts >> said.end() != 0 && !phrase.role.may_end();
                    if nexts == 0 || stops_short || !self.is_sound(&reading.captures, starts, end) {
                        continue;
                    }
                    let rank = rank(&reading.captures, &intent.source, end);
                    candidates.extend(each(nexts).map(|next| Candidate {
                        rank,
                        phrase,
                        captures: reading.captures.clone(),
                        next: (next < said.end()).then_some(next),
                        starts: if is_sequel { 0 } else { said.skip_fillers(starts) },
                    }));
                }
            }
        }
        candidates
    }

    /// After a step that ends here: the end of the request alone, or else the places where another step may start.
    fn onward(&self, end: usize) -> Places {
        let after_tail = self.repeat(&self.book.tail, end);
        if after_tail >> self.said.end() != 0 {
            return 1 << self.said.end();
        }
        let pauses =
            each(after_tail).filter(|&at| self.said.is_pause(at)).fold(0, |places, at| places | 1 << at);
        self.said.before_words(pauses | self.book.connector.reach(after_tail, self.said))
    }

    /// Free text may not hide a negation, lose its last words as politeness, or hand them to another step.
    fn is_sound(&self, captures: &[Capture], starts: Places, end: usize) -> bool {
        let said = self.said;
        spans(captures).all(|(kind, range)| {
            let opens_step = said.skip_fillers(starts) >> range.start & 1 == 1;
            if !kind.is_free_text() {
                // One word alone, such as "calendar", is too little to trigger a keybinding.
                return !(opens_step && kind == SlotKind::Name(NameKind::Keybind) && range.len() == 1);
            }
            let inside = &said.words[range.clone()];
            if opens_step && kind != SlotKind::Request && inside.iter().any(|word| words::is_negation(word)) {
                return false;
            }
            match said.words[range.end..] {
                _ if kind == SlotKind::Word => !inside
                    .iter()
                    .all(|word| words::is_hesitation(word) || (words::is_filler(word) && range.end < end)),
                [] => true,
                ["please"] => kind != SlotKind::Verbatim,
                [next, ..] => range.end < end && !words::is_hesitation(next),
            }
        })
    }

    /// The step that a candidate makes: none if a name is unknown, several if a name is tied.
    fn steps(&mut self, candidate: &Candidate) -> Vec<Step> {
        let mut steps = vec![Step {
            intent: self.book.intents[candidate.phrase.intent].id.clone(),
            template: candidate.phrase.template.clone(),
            ..Step::default()
        }];
        for capture in &candidate.captures {
            let (name, value) = match capture {
                Capture::Constant(name, value) => (*name, (*value).clone()),
                Capture::Words { slot, value: Some(value), .. } => (&*slot.name, value.clone()),
                Capture::Words { slot, range, .. } => {
                    let written = slot.kind.tidy(self.said.written(range.clone()));
                    if slot.kind == SlotKind::Request {
                        let Parse::Steps(later) = parse_among(self.book, written, self.lookup, can_wait)
                        else {
                            return Vec::new();
                        };
                        steps.iter_mut().for_each(|step| step.later.clone_from(&later));
                    }
                    let SlotKind::Name(kind) = slot.kind else {
                        steps
                            .iter_mut()
                            .for_each(|step| drop(step.slots.insert(slot.name.clone(), written.into())));
                        continue;
                    };
                    let Some(found) = (self.lookup)(kind, &words::squash(&self.said.words[range.clone()]))
                    else {
                        self.needs_desktop = true;
                        return Vec::new();
                    };
                    // A name with no word of a phrase before it may be any sentence at all.
                    if found.is_empty() && self.unknown.is_none() && !candidate.opens_with(range.start) {
                        let before = self.said.written(0..range.start).into();
                        let after = self.said.written(range.end..self.said.end()).into();
                        self.unknown = Some(UnknownName { kind, name: written.into(), before, after });
                    }
                    steps = steps
                        .iter()
                        .flat_map(|step| found.iter().map(|named| naming(step, &slot.name, named)))
                        .collect();
                    continue;
                }
            };
            steps.iter_mut().for_each(|step| drop(step.slots.insert(name.into(), value.clone())));
        }
        steps
    }
}

pub fn naming(step: &Step, slot: &str, named: &Named) -> Step {
    let mut step = step.clone();
    step.slots.insert(slot.into(), named.label.as_str().into());
    step.ids.insert(slot.into(), named.id.clone());
    step
}

fn spans<'a>(captures: &'a [Capture]) -> impl Iterator<Item = (SlotKind, &'a std::ops::Range<usize>)> {
    captures.iter().filter_map(|capture| match capture {
        Capture::Words { slot, range, .. } => Some((slot.kind, range)),
        Capture::Constant(..) => None,
    })
}

fn rank(captures: &[Capture], source: &Source, end: usize) -> Rank {
    let count = |wanted: fn(SlotKind) -> bool| -> usize {
        spans(captures).filter(|(kind, _)| wanted(*kind)).map(|(_, range)| range.len()).sum()
    };
    Rank {
        free_words: count(SlotKind::is_free_text),
        is_from_plugin: matches!(source, Source::Plugin(_)),
        name_words: count(|kind| matches!(kind, SlotKind::Name(_))),
        end: Reverse(end),
        value_words: count(|_| true),
        is_builtin: *source == Source::Builtin,
    }
}
