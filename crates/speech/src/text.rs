//! From what was heard to what is typed.

mod marks;
mod profile;
mod words;
mod writer;

use omatron_protocol::desktop::Window;
use omatron_service::settings::voice::Voice;

use profile::Profile;
pub use words::plain;
use words::{Word, phrase_at};

#[derive(Debug, Default, PartialEq)]
pub struct Written {
    pub text: String,
    /// It closed with the send phrase.
    pub submit: bool,
    /// It starts with a program's name, so the line before it has most likely been run.
    pub begins_command_line: bool,
}

/// Only text for a `window` is styled for it, or submitted.
pub fn write(heard: &str, voice: &Voice, window: Option<&Window>) -> Written {
    let profile = Profile::of(&voice.dictation, window);
    let heard = profile.replace_in_unspaced_scripts(heard);
    let mut words = words::split(&heard);
    drop_scratched(&mut words);
    let submit = profile.send_phrase.as_ref().is_some_and(|phrase| drop_closing(&mut words, phrase));
    let begins_with_program = profile::begins_with_program(&words);
    let shell = profile.is_shell(&words, begins_with_program);
    let text = writer::write(&words, &profile.replacements, voice.dictation.spoken_punctuation, shell);
    Written { text, submit, begins_command_line: shell && begins_with_program }
}

pub fn is_scratch_that(heard: &str) -> bool {
    plain(heard) == "scratch that"
}

pub fn is_paste_that(heard: &str) -> bool {
    plain(heard) == "paste that"
}

/// "Scratch that", as a sentence of its own, takes the sentence before it along.
fn drop_scratched(words: &mut Vec<Word>) {
    let stands_alone = |words: &[Word], at: usize| {
        phrase_at(&words[at..], "scratch that").is_some()
            && ends_sentence(words[at - 1].after)
            && (!words[at + 1].after.is_empty() || at + 2 == words.len())
    };
    while let Some(at) = (1..words.len()).find(|at| stands_alone(words, *at)) {
        let sentence =
            words[..at - 1].iter().rposition(|word| ends_sentence(word.after)).map_or(0, |end| end + 1);
        words.drain(sentence..at + 2);
    }
}

/// The phrase must be set off from what came before, or "can you send it" would submit.
fn drop_closing(words: &mut Vec<Word>, phrase: &str) -> bool {
    let Some(at) = words.len().checked_sub(phrase.split_whitespace().count()) else { return false };
    let set_off = words[..at].last().is_none_or(|word| !word.after.is_empty());
    if !set_off
        || phrase_at(&words[at..], phrase).is_none()
        || words.last().is_some_and(|word| word.after.contains('?'))
    {
        return false;
    }
    words.truncate(at);
    if let Some(last) = words.last_mut() {
        last.after = last.after.trim_end_matches(',');
    }
    true
}

pub fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end_matches(['"', '”', ')']);
    text.ends_with(['.', '?', '!', '。', '？', '！', '।', '؟']) && !text.ends_with("...")
}

/// Chinese, Japanese, Thai and their neighbours put no space between words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

pub fn needs_space(last: char, next: &str) -> bool {
    let mut characters = next.chars();
    let Some(first) = characters.next() else { return false };
    let closes = ",.;:!?)]}…”".contains(first) && characters.next().is_none_or(char::is_whitespace);
    let is_joined = |c: char| c.is_whitespace() || is_unspaced(c);
    !(closes || is_joined(last) || is_joined(first) || "([{“/_".contains(last))
}

/// Joins two pieces of one take. Whisper ends a piece with a full stop even where the sentence goes on.
pub fn join(before: &str, next: &str) -> String {
    let before =
        if next.starts_with(char::is_lowercase) { before.trim_end_matches(['.', '…']) } else { before };
    let space = before.chars().next_back().is_some_and(|last| needs_space(last, next));
    format!("{before}{}{next}", if space { " " } else { "" })
}

#[cfg(test)]
mod tests;
