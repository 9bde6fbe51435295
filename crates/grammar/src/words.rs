//! Text to words: case, accents, punctuation and contractions are folded away, but each word remembers where it stood.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::number;

#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    pub text: String,
    /// Bytes of the original. Both halves of a contraction share one span.
    pub span: Range<usize>,
}

/// Words that carry no meaning wherever they stand.
pub fn is_filler(word: &str) -> bool {
    is_hesitation(word) || matches!(word, "the" | "a" | "an" | "my" | "just")
}

/// Filler that may also end a request. An article may not: it means that the request was cut off.
pub fn is_hesitation(word: &str) -> bool {
    matches!(word, "please" | "pls" | "plz" | "kindly" | "uh" | "um" | "uhm" | "er" | "erm" | "hmm")
}

pub fn is_negation(word: &str) -> bool {
    matches!(word, "not" | "never" | "no")
}

fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '’' | '‘' | '`' | 'ʼ')
}

fn expansion(word: &str, had_apostrophe: bool) -> Option<[&'static str; 2]> {
    Some(match word {
        "whats" => ["what", "is"],
        "whos" => ["who", "is"],
        "hows" => ["how", "is"],
        "thats" => ["that", "is"],
        "youre" => ["you", "are"],
        "im" => ["i", "am"],
        "ive" => ["i", "have"],
        "youve" => ["you", "have"],
        "lets" => ["let", "us"],
        "dont" => ["do", "not"],
        "doesnt" => ["does", "not"],
        "didnt" => ["did", "not"],
        "cant" | "cannot" => ["can", "not"],
        "couldnt" => ["could", "not"],
        "shouldnt" => ["should", "not"],
        "wont" => ["will", "not"],
        "isnt" => ["is", "not"],
        "lemme" => ["let", "me"],
        "wanna" => ["want", "to"],
        "gimme" => ["give", "me"],
        "its" if had_apostrophe => ["it", "is"],
        "were" if had_apostrophe => ["we", "are"],
        "id" if had_apostrophe => ["i", "would"],
        _ => return None,
    })
}

/// The length of the number that starts `text`: "3", "1.5", "8:30", "1,000", "21st".
fn number_length(text: &str) -> usize {
    let digits = |from: usize| text.bytes().skip(from).take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    while let (Some(b'.' | b':'), more @ 1..) | (Some(b','), more @ 3) =
        (text.as_bytes().get(end), digits(end + 1))
    {
        end += 1 + more;
    }
    let letters = text[end..].find(|c: char| !c.is_alphabetic()).unwrap_or(text.len() - end);
    let is_ordinal =
        ["st", "nd", "rd", "th"].iter().any(|suffix| text[end..end + letters].eq_ignore_ascii_case(suffix));
    if is_ordinal { end + letters } else { end }
}

fn word_length(text: &str) -> usize {
    let is_meridiem =
        text.get(..3).is_some_and(|s| s.eq_ignore_ascii_case("a.m") || s.eq_ignore_ascii_case("p.m"));
    if is_meridiem && !text[3..].starts_with(char::is_alphanumeric) {
        return 3;
    }
    let continues = |at: usize, c: char| {
        (c.is_alphanumeric() && !c.is_ascii_digit())
            || (!c.is_ascii() && is_combining_mark(c))
            || (is_apostrophe(c) && text[at + c.len_utf8()..].starts_with(char::is_alphabetic))
    };
    text.char_indices().skip(1).find(|&(at, c)| !continues(at, c)).map_or(text.len(), |(at, _)| at)
}

fn fold(word: &str) -> String {
    if word.bytes().all(|b| b.is_ascii_alphabetic()) {
        return word.to_ascii_lowercase();
    }
    let is_kept = |c: &char| !is_apostrophe(*c) && *c != '.' && !('\u{300}'..='\u{36f}').contains(c);
    word.nfkd().filter(is_kept).flat_map(char::to_lowercase).collect()
}

pub fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::with_capacity(16);
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        // A sign or a bare point changes the number after it, so it must not vanish as punctuation.
        let leads_number = || rest[c.len_utf8()..].starts_with(|c: char| c.is_ascii_digit());
        let stands_apart = || !text[..at].ends_with(char::is_alphanumeric);
        let (length, word) = match c {
            '½' => (c.len_utf8(), "half".into()),
            '1' if rest.starts_with("1/2 ") && !text[..at].ends_with('/') => (3, "half".into()),
            '0'..='9' => {
                let length = number_length(rest);
                (length, rest[..length].replace(',', "").to_ascii_lowercase())
            }
            '%' => (1, "percent".into()),
            '&' => (1, "and".into()),
            '+' if leads_number() && stands_apart() => (1, "plus".into()),
            '.' if leads_number() && stands_apart() => (1, "point".into()),
            '-' | '−' if leads_number() && stands_apart() => (c.len_utf8(), "minus".into()),
            _ if c.is_alphanumeric() => {
                let length = word_length(rest);
                (length, fold(&rest[..length]))
            }
            _ => (c.len_utf8(), String::new()),
        };
        let span = at..at + length;
        match expansion(&word, word.len() < length) {
            Some(halves) => words.extend(halves.map(|half| Word { text: half.into(), span: span.clone() })),
            None if word.is_empty() => {}
            None => words.push(Word { text: word, span }),
        }
        at += length;
    }
    words
}

/// One spelling for all ways to write a name: "One Password" and "1Password" are both "1password".
pub fn squash(mut words: &[&str]) -> String {
    let mut key = String::new();
    while let Some(first) = words.first() {
        let (text, used) =
            number::cardinal(words).map_or_else(|| (first.to_string(), 1), |(n, used)| (n.to_string(), used));
        key.push_str(&text);
        words = &words[used..];
    }
    key
}

pub fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_what_recognisers_write() {
        for (text, expected) in [
            ("Go to Workspace2.", "go to workspace 2"),
            ("Don’t set 50%!", "do not set 50 percent"),
            ("at 8:30 P.M. on the 21st", "at 8:30 pm on the 21st"),
            ("seventy-five, 1,000, 1.5, -3, a-3", "seventy five 1000 1.5 minus 3 a 3"),
            ("1 and 1/2 hours, ½ a minute", "1 and half hours half a minute"),
            ("Re\u{301}veil, Réveil", "reveil reveil"),
        ] {
            assert_eq!(texts(&split(text)).join(" "), expected);
        }
    }
}
