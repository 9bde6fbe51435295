//! `memory.json`: a few preferences and notes that models may recall. The oldest go first.

mod private;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use omatron_protocol::Error;
use omatron_protocol::text::printable;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{files, jsonc, paths, secrets};

const MAX_PREFERENCES: usize = 40;
const MAX_NOTES: usize = 30;
const MAX_KEY: usize = 40;
const MAX_TEXT: usize = 200;

/// A method that changes it answers with a sentence for the person.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Memory {
    preferences: Map<String, Value>,
    notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Note {
    /// The day, as 2027-01-31.
    ts: String,
    text: String,
}

fn path() -> PathBuf {
    paths::state().join("memory.json")
}

impl Memory {
    pub fn load() -> Result<Self> {
        jsonc::load(&path())
    }

    pub fn update<R>(change: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        files::update(&path(), change)
    }

    pub fn clear() -> Result<()> {
        files::remove(&path())
    }

    pub fn remember(&mut self, key: &str, value: &str) -> Result<String> {
        let (key, value) = (tidy("key", key, MAX_KEY)?.to_lowercase(), tidy("value", value, MAX_TEXT)?);
        let line = format!("{key}: {value}");
        refuse_private(&line)?;
        self.preferences.shift_remove(&key);
        self.preferences.insert(key, value.into());
        let oldest =
            self.preferences.keys().next().filter(|_| self.preferences.len() > MAX_PREFERENCES).cloned();
        oldest.iter().for_each(|key| drop(self.preferences.shift_remove(key)));
        Ok(format!("Remembered {line}{}", made_room(oldest)))
    }

    pub fn note(&mut self, text: &str) -> Result<String> {
        let text = tidy("note", text, MAX_TEXT)?;
        refuse_private(&text)?;
        self.notes.retain(|note| note.text != text);
        self.notes.push(Note { ts: jiff::ZonedDateTime::now().date().to_string(), text: text.clone() });
        let oldest = (self.notes.len() > MAX_NOTES).then(|| self.notes.remove(0).text);
        Ok(format!("Noted: {text}{}", made_room(oldest)))
    }

    /// Forgets the preference with this key, or else the one entry that holds these words.
    pub fn forget(&mut self, target: &str) -> Result<String> {
        let target = tidy("text to forget", target, MAX_TEXT)?.to_lowercase();
        let mut found = self.matching(&target);
        if found.preferences.contains_key(&target)
            || found.notes.iter().any(|it| it.text.to_lowercase() == target)
        {
            found.preferences.retain(|key, _| *key == target);
            found.notes.retain(|note| found.preferences.is_empty() && note.text.to_lowercase() == target);
        }
        match found.preferences.len() + found.notes.len() {
            0 => bail!("nothing that is remembered holds {target:?}"),
            1 => {}
            count => bail!("{count} entries hold {target:?}; give a preference's key or more of the text"),
        }
        self.preferences.retain(|key, _| !found.preferences.contains_key(key));
        self.notes.retain(|note| found.notes.iter().all(|gone| gone.text != note.text));
        Ok(format!("Forgot {}", found.recall("")))
    }

    /// The entries that hold every word of `query`.
    pub fn matching(&self, query: &str) -> Self {
        let query = query.to_lowercase();
        let holds = |line: String| query.split_whitespace().all(|word| line.to_lowercase().contains(word));
        let mut found = self.clone();
        found.preferences.retain(|key, value| holds(preference_line(key, value)));
        found.notes.retain(|note| holds(note.text.clone()));
        found
    }

    /// The same as text, one a line.
    pub fn recall(&self, query: &str) -> String {
        let Self { preferences, notes } = self.matching(query);
        let preferences = preferences.iter().map(|(key, value)| preference_line(key, value));
        let notes = notes.iter().map(|note| format!("{} {}", note.ts, note.text));
        preferences.chain(notes).collect::<Vec<_>>().join("\n")
    }
}

fn preference_line(key: &str, value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{key}: {value}"), |text| format!("{key}: {text}"))
}

fn made_room(oldest: Option<String>) -> String {
    oldest.map_or_default(|entry| format!(" (and forgot the oldest, {entry:?})"))
}

fn tidy(what: &str, text: &str, limit: usize) -> Result<String> {
    let text = printable(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let fits = (1..=limit).contains(&text.chars().count());
    ensure!(fits, Error::invalid(format!("the {what} must have 1 to {limit} characters")));
    Ok(text)
}

fn refuse_private(text: &str) -> Result<()> {
    let is_stored =
        secrets::load()?.values().map(|it| it.value.expose()).any(|it| it.len() > 3 && text.contains(it));
    match private::kind(text).or(is_stored.then_some(private::SECRET)) {
        Some(kind) => {
            Err(Error::refused(format!("that looks like {kind}, which the memory never stores")).into())
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_entries_make_room() {
        let mut memory = Memory::default();
        for n in 0..50 {
            memory.remember(&format!("Key {n}"), "value").unwrap();
            memory.remember("kept", "fresh").unwrap();
            memory.note(&format!("note {n}")).unwrap();
        }
        assert_eq!((memory.preferences.len(), memory.notes.len()), (MAX_PREFERENCES, MAX_NOTES));
        assert_eq!(memory.recall("KEPT"), "kept: fresh");
        assert_eq!(memory.preferences.keys().next().unwrap(), "key 11");
        assert_eq!(memory.notes[0].text, "note 20");
    }

    #[test]
    fn forgetting_takes_one_entry_or_none() {
        let mut memory = Memory::default();
        memory.remember("editor", "helix").unwrap();
        memory.note("the editor needs a theme").unwrap();
        memory.note("the theme is dark").unwrap();
        assert!(memory.forget("theme").unwrap_err().to_string().starts_with("2 entries"));
        assert!(memory.forget(" ").is_err());
        assert_eq!(memory.forget("Editor").unwrap(), "Forgot editor: helix");
        assert_eq!(memory.notes.len(), 2);
    }
}
