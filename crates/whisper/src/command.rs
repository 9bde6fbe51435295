//! Mends a misheard command, but only where the sound itself agrees.

use anyhow::Result;

use crate::model::{Encoding, Model};

/// What the recogniser may know about commands.
pub trait Commands {
    fn is_command(&self, text: &str) -> bool;

    /// A few whole commands that sound like `text`, the closest first.
    fn nearest(&self, text: &str) -> Vec<String>;
}

const MOST_CANDIDATES: usize = 4;

/// The command that was said, if `heard` is a mishearing of one.
pub fn mend(
    model: &Model,
    encoding: &Encoding,
    prompt: &[usize],
    heard: &str,
    commands: &dyn Commands,
) -> Result<Option<String>> {
    let mut candidates = commands.nearest(heard);
    candidates.truncate(MOST_CANDIDATES);
    if candidates.is_empty() {
        return Ok(None);
    }
    let texts = std::iter::once(heard).chain(candidates.iter().map(String::as_str));
    let texts: Vec<_> = texts.map(|text| model.tokens.encode(&as_sentence(text))).collect();
    let scores = model.score(encoding, prompt, &texts)?;
    let best = candidates.into_iter().zip(&scores[1..]).max_by(|a, b| a.1.total_cmp(b.1));
    Ok(best.filter(|&(_, &score)| score > scores[0] - 1.0).map(|(text, _)| as_sentence(&text)))
}

/// Whisper expects a capital and a full stop. The stop also stands in for the end of the speech.
fn as_sentence(text: &str) -> String {
    let mut characters = text.chars();
    let sentence: String =
        characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect();
    if sentence.ends_with(['.', '?', '!']) { sentence } else { sentence + "." }
}
