//! The dictation settings that hold for one window.

use std::collections::BTreeMap;

use omatron_protocol::desktop::Window;
use omatron_protocol::rules::Pattern;
use omatron_service::settings::voice::{Dictation, Style};

use super::is_unspaced;
use super::words::{Word, is_among, plain};

/// Shell built-ins, and tools that are often missing from a service's `PATH`.
const PROGRAMS: &str =
    "cd export source alias cargo git npm npx pnpm bun uv pip python node docker kubectl sudo";
/// Programs whose names more often begin a sentence for a coding agent, or an answer to one.
const EVERYDAY_WORDS: &str = "yes look write test install link join split sort time watch wait which who more last \
                              as at cancel open stop see view print import display convert compare identify replace \
                              rename expand fold free size sum true false go file script reset patch paste cut";
/// A command line has none of these.
const PROSE_WORDS: &str = "the a an is are was it this that these i you we me my our your please of with for to in \
                           on all sure why what how where not and";

pub struct Profile<'a> {
    style: Style,
    in_terminal: bool,
    pub send_phrase: Option<String>,
    /// By the heard words in lower case.
    pub replacements: BTreeMap<String, &'a str>,
}

impl<'a> Profile<'a> {
    pub fn of(settings: &'a Dictation, window: Option<&Window>) -> Self {
        let fits = |pattern: &Option<String>, text| {
            pattern.as_deref().is_none_or(|one| Pattern::from(one).matches(text))
        };
        let chosen = window.and_then(|window| {
            settings
                .profiles
                .iter()
                .rfind(|one| fits(&one.app, &window.class) && fits(&one.title, &window.title))
        });
        let send_phrase = chosen.and_then(|one| one.send_phrase.as_ref()).or(settings.send_phrase.as_ref());
        let replacements =
            settings.replacements.iter().chain(chosen.into_iter().flat_map(|one| &one.replacements));
        Self {
            style: chosen.map_or(Style::Auto, |one| one.style),
            in_terminal: window.is_some_and(|window| window.terminal),
            send_phrase: send_phrase.filter(|_| window.is_some()).map(|phrase| plain(phrase)),
            replacements: replacements.map(|(heard, typed)| (plain(heard), typed.as_str())).collect(),
        }
    }

    pub fn is_shell(&self, words: &[Word], begins_with_program: bool) -> bool {
        let is_prose = |at: usize| {
            // "dash a" is an option.
            let is_option = at > 0 && words[at - 1].key == "dash";
            words[at].after.contains('?') || (is_among(&words[at].key, PROSE_WORDS) && !is_option)
        };
        match self.style {
            Style::Auto => self.in_terminal && begins_with_program && !(0..words.len()).any(is_prose),
            style => style == Style::Shell,
        }
    }

    /// Such scripts have no words to match one by one.
    pub fn replace_in_unspaced_scripts(&self, text: &str) -> String {
        let unspaced = self.replacements.iter().filter(|(heard, _)| heard.contains(is_unspaced));
        unspaced.fold(text.into(), |text, (heard, typed)| text.replace(heard, typed))
    }
}

pub fn begins_with_program(words: &[Word]) -> bool {
    words.first().is_some_and(|Word { key, .. }| {
        let is_installed = || !key.contains('/') && which::which(key).is_ok();
        is_among(key, PROGRAMS) || (!is_among(key, EVERYDAY_WORDS) && is_installed())
    })
}
