//! `commands.jsonc`: an object of commands by id. A fault in one leaves the others working.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::common::Ranged;
use omatron_service::{files, jsonc, paths};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Command, Definition, entry, plugins};
use crate::{catalogue, words};

pub fn path() -> PathBuf {
    paths::config().join("commands.jsonc")
}

#[derive(Default)]
pub struct Loaded {
    pub commands: Vec<Command>,
    /// Each names the file, the line and the cause.
    pub problems: Vec<String>,
}

pub fn load() -> Loaded {
    load_with(|command| command.slots().map(drop))
}

/// Keeps the commands that `accept` takes.
pub(crate) fn load_with(accept: impl FnMut(&Command) -> Result<()>) -> Loaded {
    match files::read(&path()) {
        Ok(text) => {
            let Loaded { commands, problems } = parse(&text.unwrap_or_default(), accept);
            Loaded {
                commands,
                problems: problems.iter().map(|problem| format!("{}, {problem}", path().display())).collect(),
            }
        }
        Err(error) => Loaded { commands: Vec::new(), problems: vec![format!("{error:#}")] },
    }
}

/// An id, with the offset and text of its definition.
type Entry<'a> = (String, usize, &'a str);

fn entries(text: &str) -> Result<Vec<Entry<'_>>> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &jsonc::options());
    match parsed.map_err(|error| anyhow::anyhow!("line {}: {}", error.line_display(), error.kind()))?.value {
        None => Ok(Vec::new()),
        Some(jsonc_parser::ast::Value::Object(object)) => Ok(object
            .properties
            .iter()
            .map(|entry| {
                (
                    entry.name.as_str().into(),
                    entry.value.start(),
                    &text[entry.value.start()..entry.value.end()],
                )
            })
            .collect()),
        Some(_) => bail!("line 1: the file must hold an object, with one command under each id"),
    }
}

/// After a syntax error, finds the commands that are whole by their indentation.
fn salvage(text: &str) -> Vec<Entry<'_>> {
    // Indentation cannot tell which commands were commented out.
    if text.lines().any(|line| line.trim_start().starts_with("/*")) {
        return Vec::new();
    }
    let key_indent =
        |line: &str| line.find(|c: char| !c.is_whitespace()).filter(|&at| line[at..].starts_with('"'));
    let indent = text.lines().find_map(key_indent);
    let line_starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let mut cuts: Vec<usize> = line_starts
        .filter(|&at| text[at..].lines().next().and_then(key_indent).is_some_and(|own| Some(own) == indent))
        .collect();
    cuts.push(text.len());
    let whole = cuts.windows(2).filter_map(|cut| {
        let part = &text[cut[0]..cut[1]];
        let closed = [format!("{{{part}\n}}"), format!("{{{part}")];
        let (id, at, length) = closed
            .iter()
            .find_map(|closed| entries(closed).ok()?.pop().map(|(id, at, text)| (id, at - 1, text.len())))?;
        Some((id, cut[0] + at, part.get(at..at + length)?))
    });
    whole.collect()
}

fn parse(text: &str, mut accept: impl FnMut(&Command) -> Result<()>) -> Loaded {
    let mut loaded = Loaded::default();
    let entries = entries(text).unwrap_or_else(|error| {
        loaded.problems.push(error.to_string());
        salvage(text)
    });
    let mut ids = std::collections::HashSet::new();
    for (id, offset, written) in entries {
        let read = jsonc::parse::<Value>(written).and_then(|value| {
            let command = Command::new(&id, entry::read(value)?);
            ensure!(ids.insert(id.clone()), "an earlier command has the same id");
            accept(&command).map(|()| command)
        });
        match read {
            Ok(command) => loaded.commands.push(command),
            Err(error) => {
                let line = 1 + text[..offset].matches('\n').count();
                loaded.problems.push(format!("line {line}: the command \"{id}\" is left out: {error:#}"));
            }
        }
    }
    loaded
}

/// The id that a phrase gets unless another is chosen.
pub fn id_for(phrase: &str) -> String {
    let without_types: Vec<&str> =
        phrase.split('}').map(|part| part.rsplit_once(':').map_or(part, |(kept, _)| kept)).collect();
    words::texts(&words::split(&without_types.join(" "))).join("-")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Replaced,
    Unchanged,
}

/// Stores all of `commands`, or none if one is ill-formed. Comments in the file stay.
pub fn set(commands: &[Command], dry_run: bool) -> Result<Vec<Change>> {
    let builtins = catalogue::builtins();
    let _lock = if dry_run { None } else { Some(files::lock(&path())?) };
    let text = files::read(&path())?.unwrap_or_default();
    let present: Map<String, Value> =
        jsonc::parse(&text).with_context(|| format!("cannot edit {}", path().display()))?;
    let mut changes = Vec::new();
    let mut edits = Vec::new();
    for command in commands {
        ensure!(!command.id.is_empty(), "a command needs an id, or a phrase with words in it");
        let checked = builtins.check_id_is_free(&command.id).and_then(|()| command.slots());
        checked.with_context(|| format!("cannot set the command \"{}\"", command.id))?;
        changes.push(match present.get(&command.id).cloned().map(entry::read::<Definition>) {
            None => Change::Added,
            Some(Ok(old)) if old == command.definition => Change::Unchanged,
            Some(_) => Change::Replaced,
        });
        if changes.last() != Some(&Change::Unchanged) {
            edits.push((command.id.clone(), serde_json::to_value(&command.definition)?));
        }
    }
    if !dry_run && !edits.is_empty() {
        let (old, new): (Map<_, _>, Map<_, _>) =
            edits.into_iter().partition(|(id, _)| present.contains_key(id));
        let edited = old.iter().try_fold(text, |text, (id, value)| jsonc::edit(&text, &[id], Some(value)))?;
        files::write(&path(), if new.is_empty() { edited } else { append(&edited, &new)? })?;
    }
    Ok(changes)
}

/// Each edit parses the whole file, so thousands of commands go in as one: in place of a mark.
fn append(text: &str, commands: &Map<String, Value>) -> Result<String> {
    let mark = omatron_protocol::Request::fresh_id();
    let marked = jsonc::edit(text, &[&mark], Some(&Value::Null))?;
    let (before, after) =
        marked.split_once(&format!("\"{mark}\": null")).context("cannot add to the file")?;
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let indent: String =
        before.rsplit('\n').take(1).flat_map(str::chars).take_while(|c| c.is_whitespace()).collect();
    let object = serde_json::to_string_pretty(commands)?;
    let entries = object[1..object.len() - 1].trim().replace("\n  ", &format!("{line_break}{indent}"));
    Ok([before, &entries, after].concat())
}

pub fn remove(id: &str) -> Result<()> {
    let present: Map<String, Value> = jsonc::load(&path())?;
    ensure!(present.contains_key(id), "there is no command \"{id}\"; `omatronctl commands list` shows them");
    jsonc::edit_file(&path(), &[id], None, |_| Ok(()))?;
    super::runs::forget(id)
}

/// Reads an export, a Genesis `config.json` or a `voice-intents.json`.
pub fn read_import(text: &str) -> Result<Vec<Command>> {
    let value: Value = jsonc::parse(text)?;
    let (commands, problems) = match value.get("commands") {
        _ if value.is_array() || value.get("intents").is_some_and(Value::is_array) => plugins::parse(text)?,
        Some(Value::Object(inner)) if inner.values().all(Value::is_object) => {
            return read_import(&serde_json::to_string_pretty(inner)?);
        }
        _ => {
            let Loaded { commands, problems } = parse(text, |command| command.slots().map(drop));
            (commands, problems)
        }
    };
    ensure!(problems.is_empty(), "nothing was imported:\n{}", problems.join("\n"));
    Ok(commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids_and_problems(text: &str) -> (Vec<String>, Vec<String>) {
        let loaded = parse(text, |command| command.slots().map(drop));
        (loaded.commands.into_iter().map(|command| command.id).collect(), loaded.problems)
    }

    const GOOD: &str = r#"{"phrase": "x", "run": ["true"]}"#;

    #[test]
    fn a_bad_command_names_its_line_and_spares_the_rest() {
        for (bad, cause) in [
            (r#"{"phrase": "(x", "run": ["true"]}"#, "never closed"),
            (r#"{"phrase": "x", "rum": ["true"]}"#, "did you mean \"run\""),
            (r#"{"phrase": "x", "slots": {"n": {"type": "number", "min": "low"}}}"#, "slots.n.min"),
            (r#"{"phrase": "x"}"#, "nothing to run"),
            (r#"{"phrase": "[x]", "run": "true"}"#, "not optional"),
            (r#"{"phrase": "x {n:nmber}", "run": "true"}"#, "no slot type"),
            (r#"{"phrase": "x", "run": ["echo", "{n}"]}"#, "no phrase fills"),
            (r#"{"phrase": "x" "run": "true"}"#, "comma"),
        ] {
            let text = format!(
                "\u{feff}{{\r\n  \"a\": {GOOD},\r\n  \"b\": {bad},\r\n  \"c\": {GOOD}, // fine\r\n}}\r\n"
            );
            let (ids, problems) = ids_and_problems(&text);
            assert_eq!(ids, ["a", "c"], "{bad}");
            assert!(
                problems.len() == 1 && problems[0].starts_with("line 3") && problems[0].contains(cause),
                "{problems:?}"
            );
        }
    }

    #[test]
    fn keywords_numbers_and_nulls_read_as_they_were_meant() {
        let clean = r#"{"a": {"phrase": "x {n}", "run": "1", "lang": "ruby", "slots": {"n": {"type": "number", "max": 5}}}}"#;
        let typed = r#"{"a": {"phrase": "x {n}", "run": "1", "lang": "Ruby ", "description": null,
            "slots": {"n": {"type": "NUMBER", "max": "5"}}}}"#;
        assert_eq!(read_import(typed).unwrap(), read_import(clean).unwrap());
    }

    #[test]
    fn added_commands_follow_the_others_and_their_comments() {
        let added: Map<String, Value> = jsonc::parse(&format!(r#"{{"b": {GOOD}, "c": {GOOD}}}"#)).unwrap();
        for (text, expected) in [
            (String::new(), &["b", "c"][..]),
            (format!(r#"{{"a": {GOOD}}}"#), &["a", "b", "c"]),
            (format!("{{\r\n\t\"a\": {GOOD}, // mine\r\n}}\r\n"), &["a", "b", "c"]),
        ] {
            let longer = append(&text, &added).unwrap();
            assert_eq!(ids_and_problems(&longer).0, expected, "{longer}");
            assert_eq!(longer.contains("// mine"), text.contains("// mine"));
        }
    }

    #[test]
    fn a_syntax_error_revives_nothing_that_was_commented_out() {
        let text = format!("{{\n  /*\n  \"a\": {GOOD},\n  \"b\": {GOOD},\n  */\n  \"c\": ,\n}}");
        assert!(ids_and_problems(&text).0.is_empty());
    }

    #[test]
    fn imports_genesis_and_voice_intents() {
        let genesis = r#"{"agent": {}, "commands": {"m": {"phrase": "movie time", "target": "media", "method": "play"}}}"#;
        let argv = read_import(genesis).unwrap()[0].argv(&Default::default()).unwrap();
        assert_eq!(argv, ["omarchy-shell", "media", "play"]);
        let intents = r#"[{"id": "x", "phrases": ["zap"], "run": ["true"], "severity": "destructive"}]"#;
        assert!(read_import(intents).unwrap()[0].definition.destructive);
    }
}
