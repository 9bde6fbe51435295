//! What is known of the last dictation, and what that allows. No I/O.

use omatron_protocol::desktop::{Window, WindowId};
use serde::{Deserialize, Serialize};

/// Later than this, the cursor is unlikely to be where the last take left it.
const CONTINUE_WITHIN_MS: i64 = 5 * 60_000;
const SCRATCH_WITHIN_MS: i64 = 20_000;
/// Coding agents fold a long paste into one placeholder, which a single Backspace removes.
const UNFOLDED_CHARACTERS: u32 = 150;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recent {
    /// What "paste that" types: the last dictation, or the part of it that did not arrive.
    pub text: String,
    pub typed: Option<Typed>,
}

/// Text that arrived whole and was not submitted. Times are milliseconds since the epoch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Typed {
    window: WindowId,
    pid: u32,
    pub at: i64,
    last: char,
    /// The last character of the take that it continued.
    pub follows: Option<char>,
    pub erasable: u32,
}

impl Typed {
    pub fn new(window: &Window, text: &str, characters: u32, follows: Option<char>, at: i64) -> Option<Self> {
        // Editors indent after a line break, and one Backspace may take a whole cluster of code points.
        let is_uncounted = |c| matches!(c, '\n' | '\t' | '\u{200d}' | '\u{fe0f}' | '\u{1f1e6}'..='\u{1f1ff}' | '\u{1f3fb}'..='\u{1f3ff}');
        let countable =
            !text.contains(|c| is_uncounted(c) || unicode_normalization::char::is_combining_mark(c));
        let may_be_folded = window.terminal && characters > UNFOLDED_CHARACTERS;
        let erasable = if countable && !may_be_folded { characters } else { 0 };
        Some(Self { follows, erasable, ..Self::ending_in(window, text.chars().next_back()?, at) })
    }

    pub fn ending_in(window: &Window, last: char, at: i64) -> Self {
        Self { window: window.address, pid: window.pid, at, last, follows: None, erasable: 0 }
    }

    fn is_in(&self, window: &Window) -> bool {
        (self.window, self.pid) == (window.address, window.pid)
    }
}

impl Recent {
    /// The character before the cursor, if a new take in `window` continues the last one.
    pub fn last_character(&self, window: &Window, now: i64) -> Option<char> {
        let continues = |typed: &&Typed| typed.is_in(window) && now - typed.at <= CONTINUE_WITHIN_MS;
        self.typed.as_ref().filter(continues).map(|typed| typed.last)
    }

    /// How many characters "scratch that" may erase, or why none.
    pub fn erasable(&self, window: &Window, now: i64) -> Result<u32, &'static str> {
        match &self.typed {
            None => Err("no dictation has just been typed"),
            Some(typed) if !typed.is_in(window) => Err("the last dictation went to another window"),
            Some(typed) if now - typed.at > SCRATCH_WITHIN_MS => Err("the last dictation was too long ago"),
            Some(Typed { erasable: 0, .. }) => Err("it could take other text with it"),
            Some(typed) => Ok(typed.erasable),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(address: u64) -> Window {
        Window { address: WindowId(address), ..Window::default() }
    }

    fn after(text: &str) -> Recent {
        Recent {
            text: text.into(),
            typed: Typed::new(&window(1), text, text.chars().count() as u32, None, 0),
        }
    }

    #[test]
    fn scratching_is_refused_once_it_could_erase_something_else() {
        assert_eq!(after("Café.").erasable(&window(1), 5000), Ok(5));
        assert!(after("Café.").erasable(&window(2), 5000).is_err());
        assert!(after("Café.").erasable(&window(1), 60_000).is_err());
        assert!(after("a\nb").erasable(&window(1), 0).is_err());
        assert!(after("👍🏽").erasable(&window(1), 0).is_err());
        assert!(Recent::default().erasable(&window(1), 0).is_err());
    }

    #[test]
    fn a_take_continues_only_a_recent_one_in_the_same_window() {
        assert_eq!(after("One.").last_character(&window(1), 60_000), Some('.'));
        assert_eq!(after("One.").last_character(&window(2), 0), None);
        assert_eq!(after("One.").last_character(&window(1), 3_600_000), None);
    }
}
