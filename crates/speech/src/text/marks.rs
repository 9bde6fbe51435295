//! The spoken names of punctuation and symbols, and when they are meant as plain words.

use super::words::{Word, is_among, phrase_at};

/// Which of its neighbours a mark touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Previous,
    Next,
    Both,
    Neither,
}
use Touch::*;

const MARKS: &[(&str, &str, Touch)] = &[
    ("new line", "\n", Both),
    ("newline", "\n", Both),
    ("new paragraph", "\n\n", Both),
    ("comma", ",", Previous),
    ("full stop", ".", Previous),
    ("period", ".", Previous),
    ("question mark", "?", Previous),
    ("exclamation mark", "!", Previous),
    ("exclamation point", "!", Previous),
    ("colon", ":", Previous),
    ("semicolon", ";", Previous),
    ("open quote", "\"", Next),
    ("close quote", "\"", Previous),
    ("end quote", "\"", Previous),
    ("open paren", "(", Next),
    ("open parenthesis", "(", Next),
    ("close paren", ")", Previous),
    ("close parenthesis", ")", Previous),
    ("open bracket", "[", Next),
    ("close bracket", "]", Previous),
    ("open brace", "{", Next),
    ("close brace", "}", Previous),
    ("hyphen", "-", Both),
    ("underscore", "_", Both),
    ("backslash", "\\", Both),
    ("at sign", "@", Both),
    ("dollar sign", "$", Next),
    ("hash sign", "#", Next),
    ("dash dash", "--", Next),
    ("dot dot slash", "../", Next),
    ("dot slash", "./", Next),
    ("tilde slash", "~/", Next),
    ("tilda slash", "~/", Next),
    ("slash", "/", Both),
    ("dot", ".", Both),
];

/// In prose these are ordinary words.
const SHELL_MARKS: &[(&str, &str, Touch)] = &[
    ("dash dash", "--", Next),
    ("dot dot slash", "../", Next),
    ("dot dot", "..", Neither),
    ("dash", "-", Next),
    ("tilde slash", "~/", Next),
    ("tilde", "~", Neither),
    ("pipe", "|", Neither),
    ("star", "*", Neither),
    ("equals", "=", Both),
    ("greater than", ">", Neither),
    ("and and", "&&", Neither),
];

const DETERMINERS: &str =
    "a an the this that these those each every any some no my your his her its our their one another";
const KINDS_OF_PERIOD: &str =
    "grace trial time waiting notice long short brief whole same given billing first last";
const FILE_ENDINGS: &str = "rs py js ts tsx jsx json jsonc toml yaml yml md txt sh lua go c h cpp html css qml conf \
                            lock log csv pdf png jpg com org net io dev";
const DOT_FILES: &str = "config local cache env ssh git gitignore github bashrc zshrc";
const ROOT_FOLDERS: &str = "bin boot dev etc home mnt opt proc root run srv sys tmp usr var";

/// The mark that is named at `at`: its text, what it touches, and how many words name it. `token` is what
/// has been written since the last space.
pub fn mark_at(words: &[Word], at: usize, shell: bool, token: &str) -> Option<(&'static str, Touch, usize)> {
    let mut known = SHELL_MARKS.iter().filter(|_| shell).chain(MARKS);
    let (&(name, text, touch), count) =
        known.find_map(|mark| Some((mark, phrase_at(&words[at..], mark.0)?)))?;
    // Words of the same clause only.
    let previous = |back: usize| {
        let start =
            at.checked_sub(back).filter(|start| words[*start..at].iter().all(|word| word.after.is_empty()));
        start.map_or_default(|start| words[start].key.as_str())
    };
    let following = words.get(at + count).filter(|_| words[at + count - 1].after.is_empty());
    let next = following.map_or_default(|word| word.key.as_str());
    let in_path = token.contains(['/', '_']);
    let is_word = match name {
        _ if shell => false,
        _ if is_among(previous(1), DETERMINERS) && !is_among(previous(1), "this that one no") => true,
        _ if next == "of" => true,
        "period" | "colon" | "full stop" if !previous(1).is_empty() => {
            let runs_on =
                following.is_some_and(|word| word.core.starts_with(char::is_lowercase) && word.key != "new");
            (runs_on && name != "colon")
                || [1, 2].iter().any(|back| is_among(previous(*back), DETERMINERS))
                || is_among(previous(1), KINDS_OF_PERIOD)
        }
        "slash" | "underscore" => {
            !in_path
                && (next.is_empty()
                    || is_among(next, DETERMINERS)
                    || is_among(previous(1), "will would must"))
        }
        "dot" => !(in_path || is_among(next, FILE_ENDINGS) || is_among(next, DOT_FILES)),
        _ => false,
    };
    let begins_token = !in_path
        && (is_among(previous(1), "in to at from into under open edit read")
            || (shell && at == 1)
            || token.starts_with('-'));
    let touch = match name {
        "slash" if begins_token || (!in_path && is_among(next, ROOT_FOLDERS)) => Next,
        "dot" if shell && next.is_empty() => Neither,
        "dot" if begins_token || (!in_path && is_among(next, DOT_FILES)) => Next,
        _ => touch,
    };
    (!is_word).then_some((text, touch, count))
}
