//! The private record of takes, with the sound of those that could not be recognised.

use std::path::PathBuf;

use anyhow::{Context, Result};
use omatron_protocol::Error;
use omatron_protocol::bus::speech::Entry;
use omatron_service::{Settings, files, jsonc, paths};
use omatron_whisper::{encode_wav, read_audio};

use crate::recognition::Recognition;
use crate::speech::{Speech, Take};
use crate::take::Mode;
use crate::{dictation, text};

/// Recordings are kept even with the history off, since they are the only copy of the words.
const MOST_RECORDINGS: usize = 5;
/// Keeps the file quick to rewrite, however long the takes.
const MOST_TEXT_BYTES: usize = 2 << 20;

fn folder() -> PathBuf {
    paths::state().join("takes")
}

fn index() -> PathBuf {
    folder().join("history.json")
}

fn recording(id: u64) -> PathBuf {
    folder().join(format!("{id}.wav"))
}

/// The newest first.
pub fn entries() -> Result<Vec<Entry>> {
    jsonc::load(&index()).context("the history is damaged; `omatronctl history clear` starts a new one")
}

/// Id 0 is the newest that is `wanted`.
pub fn find(id: u64, wanted: impl Fn(&Entry) -> bool) -> Result<Option<Entry>> {
    Ok(entries()?.into_iter().find(|entry| wanted(entry) && (id == 0 || entry.id == id)))
}

pub fn clear() -> Result<()> {
    dictation::forget()?;
    if folder().exists() {
        std::fs::remove_dir_all(folder()).with_context(|| format!("cannot remove {}", folder().display()))?;
    }
    Ok(())
}

pub async fn add(take: &Take, text: String, error: Option<&Error>) {
    let (entry, size) = (entry(take, text, error), take.voice.history_size);
    if size > 0
        && let Err(error) = blocking(move || store(entry, None, size)).await
    {
        log::warn!("{error:#}");
    }
}

/// Keeps the sound of a take that could not be recognised, and adds that to the error.
pub async fn keep_audio(take: Take, error: Error) -> Error {
    if take.heard.audio.is_empty() {
        return take.heard.cut_off.unwrap_or(error);
    }
    let entry = entry(&take, String::new(), Some(&error));
    let note = match blocking(move || store(entry, Some(&take.heard.audio), take.voice.history_size)).await {
        Ok(()) => "The recording is kept: `omatronctl history retry` tries again.".into(),
        Err(error) => format!("The recording could not be kept: {error:#}"),
    };
    Error::new(error.kind, format!("{}. {note}", error.message.trim_end_matches('.')))
}

impl Speech {
    /// Recognises a kept recording. Nothing acts on the text.
    pub async fn retry(&self, id: u64) -> Result<String> {
        let Entry { id, mode, .. } = find(id, |entry| entry.audio)?.context("no such recording is kept")?;
        let mode = if mode == Mode::Command.name() { Mode::Command } else { Mode::Dictate };
        let voice = Settings::load()?.voice;
        let recognition = Recognition::new(&self.engine, Some(&self.service.connection), &voice, mode)?;
        let heard =
            recognition.decode(blocking(move || read_audio(&recording(id))).await?, String::new()).await?;
        let text = text::write(&heard.text, &voice, None).text;
        dictation::keep_for_pasting(&text);
        files::update(&index(), |entries: &mut Vec<Entry>| {
            for entry in entries.iter_mut().filter(|entry| entry.id == id) {
                (entry.text, entry.error, entry.audio) = (text.clone(), None, false);
            }
            trim(entries, voice.history_size.into());
            Ok(())
        })?;
        files::remove(&recording(id))?;
        Ok(text)
    }
}

fn entry(take: &Take, text: String, error: Option<&Error>) -> Entry {
    Entry {
        at: take.pressed_at,
        mode: take.mode.name().into(),
        text,
        app: take.focus.iter().flatten().map(|window| window.class.as_str()).collect(),
        error: error.map(Error::to_string),
        ..Entry::default()
    }
}

pub fn store(entry: Entry, audio: Option<&[f32]>, size: u16) -> Result<()> {
    files::update(&index(), |entries: &mut Vec<Entry>| {
        let id = entries.first().map_or(0, |newest| newest.id) + 1;
        if let Some(audio) = audio {
            files::write(&recording(id), encode_wav(audio)?)?;
        }
        entries.insert(0, Entry { id, audio: audio.is_some(), ..entry });
        trim(entries, size.into()).iter().try_for_each(|dropped| files::remove(&recording(dropped.id)))
    })
}

/// Takes out and returns what is over the limits.
fn trim(entries: &mut Vec<Entry>, size: usize) -> Vec<Entry> {
    let (mut recordings, mut texts, mut bytes) = (0, 0, 0);
    let is_over = |entry: &mut Entry| {
        if entry.audio {
            recordings += 1;
            return recordings > MOST_RECORDINGS;
        }
        (texts, bytes) = (texts + 1, bytes + entry.text.len());
        texts > size || bytes > MOST_TEXT_BYTES
    };
    entries.extract_if(.., is_over).collect()
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_and_recordings_are_bounded_apart() {
        let mut entries: Vec<_> =
            (1..=20).rev().map(|id| Entry { id, audio: id <= 7, ..Entry::default() }).collect();
        trim(&mut entries, 2);
        assert_eq!(entries.iter().map(|entry| entry.id).collect::<Vec<_>>(), [20, 19, 7, 6, 5, 4, 3]);
    }
}
