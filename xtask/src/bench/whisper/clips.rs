//! The recordings of the data folder, and how a transcript is scored against them.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::engines::Heard;
use crate::bench::Bench;

#[derive(Clone)]
pub struct Clip {
    pub file: String,
    pub transcript: String,
    /// Empty if the clip must do nothing.
    pub intent: String,
    pub slots: Map<String, Value>,
}

pub fn spoken_commands(bench: &Bench) -> Result<Vec<Clip>> {
    read(bench, "spoken-commands", "")
}

/// The English clips, and those without speech, whose path starts with `prefix`.
pub fn speech(bench: &Bench, prefix: &str) -> Result<Vec<Clip>> {
    read(bench, "speech", prefix)
}

fn read(bench: &Bench, set: &str, prefix: &str) -> Result<Vec<Clip>> {
    let folder = bench.data()?.join(set);
    let path = folder.join("manifest.tsv");
    let manifest = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut lines = manifest.lines();
    let columns = lines.next().unwrap_or_default().split('\t');
    let mut clips = Vec::new();
    for line in lines {
        let row: HashMap<_, _> = columns.clone().zip(line.split('\t')).collect();
        let field = |name| row.get(name).copied().unwrap_or_default();
        if field("file").starts_with(prefix) && matches!(field("lang"), "" | "en") {
            clips.push(Clip {
                file: folder.join(field("file")).display().to_string(),
                transcript: field("transcript").into(),
                intent: field("intent").into(),
                slots: row
                    .get("slots")
                    .map(|slots| serde_json::from_str(slots))
                    .transpose()?
                    .unwrap_or_default(),
            });
        }
    }
    ensure!(!clips.is_empty(), "{} lists no such clips", path.display());
    let step = bench.limit.map_or(1, |limit| clips.len().div_ceil(limit.max(1)));
    Ok(clips.into_iter().step_by(step).collect())
}

/// In percent, over all clips together.
pub fn word_error_rate(clips: &[Clip], heard: &[Heard]) -> f64 {
    let (mut errors, mut total) = (0, 0);
    for (clip, heard) in clips.iter().zip(heard) {
        let expected = words(&clip.transcript);
        errors += strsim::generic_levenshtein(&expected, &words(&heard.text));
        total += expected.len();
    }
    100.0 * errors as f64 / total as f64
}

/// Without case or punctuation, and with the numbers up to ten spelt out.
fn words(text: &str) -> Vec<String> {
    const NUMBERS: [&str; 11] =
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    let spelt = |word: &str| word.parse().ok().and_then(|number: usize| NUMBERS.get(number).copied());
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words.map(|word| spelt(word).unwrap_or(word).to_lowercase()).collect()
}
