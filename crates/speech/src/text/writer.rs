//! Writes words out, with replacements, marks and identifiers in place of their names.

use std::collections::BTreeMap;

use omatron_protocol::text::capitalised;

use super::ends_sentence;
use super::marks::{Touch, mark_at};
use super::words::{Word, is_among, phrase_at};

/// Each way to name an identifier: what joins its words, and how it writes the first and the others.
type Case = (&'static str, &'static str, fn(&str) -> String, fn(&str) -> String);
const CASES: [Case; 5] = [
    ("snake case", "_", str::to_lowercase, str::to_lowercase),
    ("kebab case", "-", str::to_lowercase, str::to_lowercase),
    ("constant case", "_", str::to_uppercase, str::to_uppercase),
    ("camel case", "", str::to_lowercase, capitalised),
    ("pascal case", "", capitalised, capitalised),
];
const ENDS_IDENTIFIER: &str = "and then in the a please instead everywhere";
/// After these, the name of a case is only being talked about.
const BEGINS_NO_IDENTIFIER: &str = "for here or not rather names";

#[derive(Default)]
struct Writer {
    text: String,
    /// The recogniser's own punctuation after the last word, which a spoken mark overrules.
    pending: String,
    joins_next: bool,
    capitalises_next: bool,
}

pub fn write(words: &[Word], replacements: &BTreeMap<String, &str>, marks: bool, shell: bool) -> String {
    let (mut writer, mut at) = (Writer::default(), 0);
    while let Some(word) = words.get(at) {
        let rest = &words[at..];
        let replaced = replacements
            .iter()
            .filter_map(|(heard, typed)| Some((phrase_at(rest, heard)?, typed.to_string())));
        let exact = replaced.max().or_else(|| identifier(words, at).filter(|_| marks));
        let after = |count: usize| if shell { "" } else { rest[count - 1].after };
        if let Some((count, text)) = exact {
            writer.word(&format!("{}{text}", word.before), after(count));
            at += count;
        } else if let Some((text, touch, count)) = mark_at(words, at, shell, writer.token()).filter(|_| marks)
        {
            writer.mark(text, touch, shell);
            at += count;
        } else {
            let begins_sentence = at == 0 || ends_sentence(words[at - 1].after);
            let ends_file_name = writer.joins_next && writer.text.ends_with(['.', '-']);
            let core = match word.core {
                _ if shell && (begins_sentence || ends_file_name) => word.key.clone(),
                core if ends_file_name && !core.contains(char::is_lowercase) => word.key.clone(),
                core if writer.capitalises_next => capitalised(core),
                core => core.into(),
            };
            // In a shell, a quote needs its partner, and a lone "." or ".." is a folder.
            let kept = if core.is_empty() {
                word.after.into()
            } else {
                word.after.replace(['.', ',', '?', '!'], "")
            };
            writer.word(&format!("{}{core}", word.before), if shell { &kept } else { word.after });
            at += 1;
        }
    }
    writer.text + &writer.pending
}

/// "snake case user name", up to punctuation, a word that no identifier holds, or "end case".
fn identifier(words: &[Word], at: usize) -> Option<(usize, String)> {
    let named = |case: &&Case| {
        phrase_at(&words[at..], case.0)
            .or_else(|| (words[at].key.replace(['-', '_'], "") == case.0.replace(' ', "")).then_some(1))
    };
    let ((_, separator, first, other), start) =
        CASES.iter().find_map(|case| Some((case, at + named(&case)?)))?;
    words.get(start).filter(|word| {
        !is_among(&word.key, BEGINS_NO_IDENTIFIER) && !ends_sentence(words[start - 1].after)
    })?;
    let (mut parts, mut end) = (Vec::new(), start);
    while let Some(word) = words.get(end) {
        if let Some(count) = phrase_at(&words[end..], "end case") {
            end += count;
            break;
        } else if is_among(&word.key, ENDS_IDENTIFIER) || mark_at(words, end, false, "").is_some() {
            break;
        }
        parts.push(if parts.is_empty() { first(&word.key) } else { other(&word.key) });
        end += 1;
        if !word.after.is_empty() {
            break;
        }
    }
    (!parts.is_empty()).then(|| (end - at, parts.join(separator)))
}

impl Writer {
    fn token(&self) -> &str {
        self.text.rsplit(char::is_whitespace).next().unwrap_or_default()
    }

    fn word(&mut self, text: &str, after: &str) {
        // A word that is replaced by nothing takes its comma along.
        if text.is_empty() && after == "," {
            return;
        }
        self.text += &std::mem::replace(&mut self.pending, after.into());
        let needs_space =
            !self.text.is_empty() && !self.joins_next && !self.text.ends_with(char::is_whitespace);
        if needs_space && !(text.is_empty() && after.is_empty()) && !text.starts_with('\n') {
            self.text.push(' ');
        }
        self.text += text;
        (self.joins_next, self.capitalises_next) = (false, false);
    }

    fn mark(&mut self, mark: &str, touch: Touch, shell: bool) {
        let is_break = mark.starts_with('\n');
        if touch == Touch::Previous || touch == Touch::Both {
            self.pending.retain(|c| (is_break && c != ',') || "\")”".contains(c));
            self.joins_next = true;
        }
        let capitalises = self.capitalises_next;
        self.word(mark, "");
        self.joins_next = matches!(touch, Touch::Next | Touch::Both);
        let opens = matches!(mark, "\"" | "(") && capitalises;
        self.capitalises_next =
            !shell && (is_break || opens || (touch == Touch::Previous && ends_sentence(mark)));
    }
}
