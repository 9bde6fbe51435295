//! Whisper's byte-pair vocabulary.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub struct Tokens {
    /// As CTranslate2 spells them: one printable character for each byte.
    names: Vec<String>,
    ids: HashMap<String, usize>,
    /// Every id from this one on is a special token.
    end_of_text: usize,
}

impl Tokens {
    pub fn load(folder: &Path) -> Result<Self> {
        Self::new(match fs::read(folder.join("vocabulary.json")) {
            Ok(json) => serde_json::from_slice(&json).context("vocabulary.json is damaged")?,
            Err(_) => {
                let lines =
                    fs::read_to_string(folder.join("vocabulary.txt")).context("it has no vocabulary")?;
                lines.lines().map(String::from).collect()
            }
        })
    }

    fn new(names: Vec<String>) -> Result<Self> {
        let ids: HashMap<_, _> = names.iter().cloned().zip(0..).collect();
        let end_of_text = *ids.get("<|endoftext|>").context("its vocabulary is not Whisper's")?;
        Ok(Self { names, ids, end_of_text })
    }

    /// The id of `<|name|>`.
    pub fn special(&self, name: &str) -> Option<usize> {
        self.ids.get(&format!("<|{name}|>")).copied()
    }

    pub fn name(&self, id: usize) -> &str {
        &self.names[id]
    }

    pub fn decode(&self, ids: &[usize]) -> String {
        let text = ids.iter().filter(|&&id| id < self.end_of_text).flat_map(|&id| self.names[id].chars());
        let bytes: Vec<u8> = text.filter_map(byte_of).collect();
        // A generation that was cut short may end inside a character.
        bytes.utf8_chunks().map(|chunk| chunk.valid()).collect::<String>().trim().into()
    }

    /// Each word gets a space before it, as in Whisper's own output. No text can spell a special token.
    pub fn encode(&self, text: &str) -> Vec<usize> {
        text.split_whitespace().flat_map(|word| self.encode_word(&format!(" {word}"))).collect()
    }

    /// Merges neighbours, lowest id first: the ids are in the order in which the merges were learnt.
    fn encode_word(&self, word: &str) -> Vec<usize> {
        let text_id = |name: &str| self.ids.get(name).copied().filter(|&id| id < self.end_of_text);
        let mut ids: Vec<usize> =
            word.bytes().filter_map(|byte| text_id(&character_of(byte).to_string())).collect();
        while let Some((merged, at)) = (ids.array_windows().zip(0..))
            .filter_map(|(&[a, b], at)| Some((text_id(&[self.name(a), self.name(b)].concat())?, at)))
            .min()
        {
            ids[at] = merged;
            ids.remove(at + 1);
        }
        ids
    }

    /// The tokens that begin a letter of Greek, Cyrillic, Hebrew, Arabic, or a script of South or East Asia.
    pub fn other_than_latin(&self) -> Vec<i32> {
        let foreign = |name: &str| name.chars().any(|c| matches!(u32::from(c), 0xCE..=0xE0 | 0xE3..=0xED));
        (0..self.end_of_text).filter(|&id| foreign(self.name(id))).map(|id| id as i32).collect()
    }
}

/// Printable bytes stand for themselves, and the others, in order, for the characters from U+0100.
fn character_of(byte: u8) -> char {
    let code = match u32::from(byte) {
        code @ 0..=0x20 => 0x100 + code,
        code @ 0x7F..=0xA0 => 0x121 + code - 0x7F,
        0xAD => 0x143,
        code => code,
    };
    char::from_u32(code).expect("far below the surrogates")
}

fn byte_of(character: char) -> Option<u8> {
    (0..=u8::MAX).find(|&byte| character_of(byte) == character)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tokens() -> Tokens {
        let bytes = (0..=u8::MAX).map(|byte| character_of(byte).to_string());
        Tokens::new(bytes.chain(["he", "Ġt", "Ġthe", "th", "<|endoftext|>"].map(String::from)).collect())
            .unwrap()
    }

    #[test]
    fn earlier_merges_win() {
        assert_eq!(tokens().encode("the oth"), [258, 32, 111, 259]);
    }

    #[test]
    fn accents_are_latin_and_cyrillic_is_not() {
        let tokens = tokens();
        let is_foreign =
            |text| tokens.encode(text).iter().any(|&id| tokens.other_than_latin().contains(&(id as i32)));
        assert!(!is_foreign("żółć mañana Việt €"));
        assert!(is_foreign("да") && is_foreign("日本"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn text_survives_encoding(text in r"\S{1,8}( \S{1,8}| <\|endoftext\|>){0,3}") {
            let tokens = tokens();
            prop_assert_eq!(tokens.decode(&tokens.encode(&text)), text);
        }
    }
}
