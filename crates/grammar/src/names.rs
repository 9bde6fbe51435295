//! Finding an app, a window or a theme by what a person calls it.

use std::collections::HashMap;
use std::sync::OnceLock;

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use rphonetic::{DoubleMetaphone, Encoder};

use crate::words;

/// Two inexact candidates whose scores are this close are a tie.
const TIE_MARGIN: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    App,
    Window,
    Theme,
    Keybind,
    Device,
    Scene,
    Command,
}

impl NameKind {
    /// Tells a person that `name` is none of these.
    pub fn unknown(self, name: &str) -> String {
        match self {
            Self::App => format!("No app called \"{name}\" is installed."),
            Self::Window => format!("No window called \"{name}\" is open."),
            Self::Theme => format!("No Omarchy theme called \"{name}\" is installed."),
            Self::Keybind => format!("No key or keybinding is called \"{name}\"."),
            Self::Device | Self::Scene => {
                format!(
                    "No switch, device or scene is called \"{name}\". Yours go in the setting homeAssistant.entities."
                )
            }
            Self::Command => format!("You have no command called \"{name}\"."),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Named {
    /// What an action takes: a desktop entry's id, a window's address.
    pub id: String,
    /// What a person reads.
    pub label: String,
}

/// How surely an alias means its owner. The surest alias wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alias {
    Role,
    Name,
    Short,
    Generic,
    /// One word of a longer name. It counts only when strictness is under 50.
    Fragment,
}

#[derive(Default)]
pub struct Names {
    entries: Vec<Named>,
    aliases: HashMap<String, Vec<(Alias, usize)>>,
    /// Aliases with their sounds, by first sound. Built when a name is first not found as written.
    sounds: OnceLock<HashMap<u8, Vec<(String, String)>>>,
}

fn sound(key: &str) -> String {
    let letters: String = key.chars().filter(char::is_ascii_alphabetic).collect();
    if letters.is_empty() { letters } else { DoubleMetaphone::new(None).encode(&letters) }
}

pub(crate) fn key(name: &str) -> String {
    words::squash(&words::texts(&words::split(name)))
}

/// From 0 to 1. Short names and different sounds need more letters in common: "food" is not Foot.
fn likeness(said: &str, key: &str, sounds_alike: bool) -> f64 {
    let digits = |text: &'_ str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let letters = 1.0 - strsim::osa_distance(said, key) as f64 / said.len().max(key.len()) as f64;
    let score = if sounds_alike { (1.0 + letters) / 2.0 } else { letters - 0.05 };
    match said.len().min(key.len()) {
        _ if score < 0.5 || digits(said) != digits(key) => 0.0,
        0..=4 => score - 0.15,
        _ => score,
    }
}

impl Names {
    /// Among entries that share a label, the one added first wins.
    pub fn add<'a>(&mut self, named: Named, aliases: impl IntoIterator<Item = (Alias, &'a str)>) {
        let index = self.entries.len();
        self.entries.push(named);
        for (alias, text) in aliases {
            let split = words::split(text);
            let words = words::texts(&split);
            self.aliases.entry(words::squash(&words)).or_default().push((alias, index));
            for word in words.iter().filter(|word| alias == Alias::Name && words.len() > 1 && word.len() > 3)
            {
                self.aliases.entry(word.to_string()).or_default().push((Alias::Fragment, index));
            }
        }
    }

    pub fn entries(&self) -> &[Named] {
        &self.entries
    }

    /// What `said` names: nothing, one entry, or several that tie. `strictness` runs from 0 to 100, which is exact.
    pub fn resolve(&self, said: &str, strictness: u8) -> Vec<&Named> {
        let loosest = if strictness < 50 { Alias::Fragment } else { Alias::Generic };
        let mut owners: Vec<_> = self.owners(said).filter(|(alias, _)| *alias <= loosest).collect();
        if owners.is_empty() && strictness < 100 {
            let mut alike = self.alike(said);
            // Role words are everyday words, so they are never guessed at.
            let is_guessable = |(alias, _): &(Alias, usize)| matches!(alias, Alias::Name | Alias::Short);
            alike.retain(|(_, key)| self.owners(key).any(|owner| is_guessable(&owner)));
            let best = alike.first().map_or(0.0, |(score, _)| *score);
            if best >= 0.5 + f64::from(strictness) / 200.0 {
                let tied = alike.iter().take_while(|(score, _)| best - score <= TIE_MARGIN);
                owners = tied.flat_map(|(_, key)| self.owners(key)).filter(is_guessable).collect();
            }
        }
        let surest = owners.iter().map(|(alias, _)| *alias).min();
        self.distinct(owners.into_iter().filter(|(alias, _)| Some(*alias) == surest).map(|(_, index)| index))
    }

    /// Entries to offer for a name that is incomplete or unknown, best first.
    pub fn suggest(&self, said: &str, count: usize) -> Vec<&Named> {
        let said = key(said);
        if said.is_empty() {
            return self.entries.iter().take(count).collect();
        }
        let atom = Atom::new(&said, CaseMatching::Ignore, Normalization::Never, AtomKind::Fuzzy, false);
        let mut containing = atom.match_list(self.aliases.keys(), &mut nucleo_matcher::Matcher::default());
        // Scattered letters are chance: a run scores at least 16 a letter.
        containing.retain(|(key, score)| usize::from(*score) >= 20 * said.len() || key.contains(&said));
        containing.sort_by_key(|(key, score)| (std::cmp::Reverse(*score), key.len(), *key));
        let alike = self.alike(&said).into_iter().filter(|(score, _)| *score >= 0.55).map(|(_, key)| key);
        let keys = containing.into_iter().map(|(key, _)| key.as_str()).chain(alike).take(4 * count);
        let mut found = self.distinct(keys.flat_map(|key| self.owners(key)).map(|(_, index)| index));
        found.truncate(count);
        found
    }

    fn owners(&self, key: &str) -> impl Iterator<Item = (Alias, usize)> + use<'_> {
        self.aliases.get(key).into_iter().flatten().copied()
    }

    fn distinct(&self, indices: impl Iterator<Item = usize>) -> Vec<&Named> {
        let mut found: Vec<&Named> = Vec::new();
        for entry in indices.map(|index| &self.entries[index]) {
            if found.iter().all(|other| other.label != entry.label) {
                found.push(entry);
            }
        }
        found
    }

    fn alike(&self, said: &str) -> Vec<(f64, &str)> {
        let sounds = self.sounds.get_or_init(|| {
            let mut sounds = HashMap::<u8, Vec<_>>::new();
            for key in self.aliases.keys() {
                let sound = sound(key);
                sounds.entry(sound.bytes().next().unwrap_or(0)).or_default().push((key.clone(), sound));
            }
            sounds
        });
        let heard = sound(said);
        let same_start = sounds.get(&heard.bytes().next().unwrap_or(0)).into_iter().flatten();
        let mut alike: Vec<_> = same_start
            .filter(|(key, sound)| {
                key.len().abs_diff(said.len()) <= 3 && sound.len().abs_diff(heard.len()) <= 1
            })
            .map(|(key, sound)| (likeness(said, key, *sound == heard), key.as_str()))
            .collect();
        alike.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        alike
    }
}

impl FromIterator<Named> for Names {
    /// Entries known by their labels alone.
    fn from_iter<I: IntoIterator<Item = Named>>(entries: I) -> Self {
        let mut names = Self::default();
        for named in entries {
            let label = named.label.clone();
            names.add(named, [(Alias::Name, label.as_str())]);
        }
        names
    }
}
