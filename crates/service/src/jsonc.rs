//! JSON with comments: read with errors that name the line, edited with the comments kept.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::files;

/// Comments and trailing commas are welcome. A missing comma is more likely a slip than a style.
pub fn options() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

/// Text with nothing but comments gives the default.
pub fn parse<T: DeserializeOwned + Default>(text: &str) -> Result<T> {
    let parsed = jsonc_parser::parse_to_serde_value::<Option<T>>(text, &options());
    let located = parsed
        .map_err(|error| anyhow!("line {}: {}", error.line_display(), with_hint(&error.kind().to_string())));
    Ok(located?.unwrap_or_default())
}

/// A missing file gives the default.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    parse(&files::read(path)?.unwrap_or_default()).map_err(|error| anyhow!("{}, {error}", path.display()))
}

/// The known name that `word` most likely misspells.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&word, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

const IN_PLAIN_WORDS: [(&str, &str); 6] = [
    ("unit value", "null"),
    ("expected u8", "expected a whole number up to 255"),
    ("expected u16", "expected a whole number up to 65535"),
    ("expected u32", "expected a whole number"),
    ("expected u64", "expected a whole number"),
    ("expected usize", "expected a whole number"),
];

pub fn hint(word: &str, meant: &str) -> String {
    format!("{word:?} is not known here; did you mean {meant:?}?")
}

/// Whether a message is a [`hint`]. Those of serde begin with a word.
pub(crate) fn is_hint(message: &str) -> bool {
    message.starts_with('"') && message.ends_with("\"?")
}

/// Turns serde's "unknown field `x`, expected one of `a`, `b`" into a suggestion.
pub fn with_hint(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = quoted.next().filter(|_| message.starts_with("unknown "));
    match unknown.and_then(|word| Some((word, nearest(word, quoted)?))) {
        Some((word, meant)) => hint(word, meant),
        None => {
            IN_PLAIN_WORDS.iter().fold(message.to_owned(), |text, (term, plain)| text.replace(term, plain))
        }
    }
}

/// Sets the value under `keys`, or removes it for `None`, and leaves the rest of the text alone.
pub fn edit(text: &str, keys: &[&str], value: Option<&Value>) -> Result<String> {
    let root = CstRootNode::parse(text, &options())?;
    let (last, parents) = keys.split_last().context("a key is missing")?;
    let mut object = root.object_value_or_create().context("the file does not hold an object")?;
    for key in parents {
        object = object.object_value_or_create(key).with_context(|| format!("{key:?} is not an object"))?;
    }
    match (object.get(last), value) {
        (Some(property), Some(value)) => property.set_value(input(value)),
        (None, Some(value)) => drop(object.append(last, input(value))),
        (Some(property), None) => property.remove(),
        (None, None) => {}
    }
    Ok(root.to_string())
}

/// Applies [`edit`] to a file, unless `check` finds fault with the result.
pub fn edit_file(
    path: &Path,
    keys: &[&str],
    value: Option<&Value>,
    check: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let _lock = files::lock(path)?;
    let before = files::read(path)?.unwrap_or_default();
    let after = edit(&before, keys, value).with_context(|| format!("cannot edit {}", path.display()))?;
    check(&after)?;
    if after == before { Ok(()) } else { files::write(path, after) }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(map) => {
            CstInputValue::Object(map.iter().map(|(key, item)| (key.clone(), input(item))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Settings;

    #[test]
    fn a_file_as_windows_saves_it_reads_like_a_clean_one() {
        let saved = "\u{feff}{\r\n  // why\r\n  \"idleSeconds\": 5,\r\n}\r\n";
        assert_eq!(parse::<Settings>(saved).unwrap().idle_seconds, 5);
        let edited = edit(saved, &["idleSeconds"], Some(&json!(7))).unwrap();
        assert!(edited.contains("// why"));
        assert_eq!(parse::<Settings>(&edited).unwrap().idle_seconds, 7);
    }

    #[test]
    fn a_misspelt_key_gets_its_line_and_a_suggestion() {
        let error = parse::<Settings>("{\n\n\"idleseconds\": 5}").unwrap_err().to_string();
        assert_eq!(error, "line 3: \"idleseconds\" is not known here; did you mean \"idleSeconds\"?");
    }

    #[test]
    fn any_text_survives_an_edit() {
        let text = json!("a\"b\\c\n\u{1}// é");
        assert_eq!(
            parse::<Value>(&edit("", &["a", "b\""], Some(&text)).unwrap()).unwrap(),
            json!({"a": {"b\"": text}})
        );
    }
}
