//! Whether text goes to a window as keys or as a paste. Either way it neither runs nor submits.

use omatron_protocol::Action;
use omatron_protocol::desktop::Window;

use super::terminal::{self, Foreground};

/// Past this many characters, dictation is quicker to paste.
const MAX_DICTATED_KEYS: usize = 1500;

#[derive(Debug, PartialEq)]
pub enum Delivery {
    Keys { before: &'static [&'static str], text: Vec<char> },
    Paste { chord: &'static str, text: String },
}

impl Delivery {
    pub fn choose(text: &str, window: &Window, action: &Action) -> Self {
        let foreground = window.terminal.then(|| terminal::foreground(window.pid));
        let long = matches!(action, Action::Dictate(_)) && text.chars().count() > MAX_DICTATED_KEYS;
        Self::for_app(text, &window.class.to_lowercase(), foreground, long)
    }

    fn for_app(text: &str, class: &str, terminal: Option<Foreground>, long: bool) -> Self {
        // One space for each, so that the count to erase stays right.
        let without_controls = |kept: &str| text.replace(|c: char| c.is_control() && !kept.contains(c), " ");
        let keys = |before| Self::Keys { before, text: without_controls("").chars().collect() };
        let paste = |chord, kept| Self::Paste { chord, text: without_controls(kept) };
        match terminal {
            _ if text.is_empty() => keys(&[]),
            Some(Foreground::Prompt) if !long => keys(&[]),
            // A terminal marks a paste as text for the program, which then runs none of it in any mode.
            Some(Foreground::Editor) => paste("ctrl+shift+v", "\n\t"),
            Some(_) => paste("ctrl+shift+v", ""),
            // These have no paste key, but one sequence that reaches insert mode from any mode.
            None if ["gvim", "neovide", "nvim-qt"].contains(&class) => {
                keys(&["ctrl+backslash", "ctrl+n", "a"])
            }
            None if class == "emacs" => paste("shift+Insert", "\n\t"),
            // As keys, Enter would send a message and Tab would leave the field.
            None if long || text.contains(['\n', '\t']) => paste("ctrl+v", "\n\t"),
            None => keys(&[]),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_control_character_becomes_a_key_or_ends_a_paste(text in "[a\\x00-\\x20\\x7f-\\x9f]{0,20}", long: bool) {
            for terminal in [None, Some(Foreground::Prompt), Some(Foreground::Editor), Some(Foreground::Other)] {
                let (sent, harmless) = match Delivery::for_app(&text, "app", terminal, long) {
                    Delivery::Keys { text, .. } => (text.into_iter().collect(), ""),
                    Delivery::Paste { text, .. } if matches!(terminal, None | Some(Foreground::Editor)) => (text, "\n\t"),
                    Delivery::Paste { text, .. } => (text, ""),
                };
                prop_assert!(sent.chars().all(|c| !c.is_control() || harmless.contains(c)));
                prop_assert_eq!(sent.chars().count(), text.chars().count());
            }
        }
    }
}
