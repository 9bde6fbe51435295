//! Phrases from other Omarchy plugins, in their `voice-intents.json`. Each file is approved by its content.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use omatron_service::{files, jsonc, paths};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Command, Definition, Run, sha256};
use crate::phrasebook::Source;
use crate::template::SlotSpecs;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Approval {
    Approved,
    /// Approved once, and edited since.
    Changed,
    Unapproved,
}

#[derive(Debug, Clone, Serialize)]
pub struct Plugin {
    /// The name of its folder.
    pub name: String,
    pub sha256: String,
    pub approval: Approval,
    pub commands: Vec<Command>,
    pub problems: Vec<String>,
}

impl Plugin {
    pub(crate) fn approved_commands(self) -> Vec<Command> {
        if self.approval == Approval::Approved { self.commands } else { Vec::new() }
    }
}

/// One entry of the file. Unknown keys are ignored, as its format has always done.
#[derive(Deserialize)]
struct Entry {
    id: String,
    phrases: Vec<String>,
    run: Vec<String>,
    #[serde(default)]
    slots: SlotSpecs,
    #[serde(default)]
    description: String,
    severity: Option<String>,
    scope: Option<String>,
}

type Approvals = BTreeMap<String, String>;

pub(crate) fn approvals_path() -> PathBuf {
    paths::config().join("approved-plugins.json")
}

/// Each plugin's name with where its file would be.
pub(crate) fn places() -> Vec<(String, PathBuf)> {
    let folders =
        std::fs::read_dir(paths::config_home().join("omarchy/plugins")).into_iter().flatten().flatten();
    let mut places: Vec<_> = folders
        .map(|folder| (folder.file_name().to_string_lossy().into(), folder.path().join("voice-intents.json")))
        .collect();
    places.sort();
    places
}

fn with_known_slot_keys(mut entry: Value) -> Value {
    let slots = entry.get_mut("slots").and_then(Value::as_object_mut);
    for slot in slots.into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut) {
        slot.retain(|key, _| ["type", "min", "max", "options"].contains(&key.as_str()));
    }
    entry
}

/// The well-formed commands of a file, and what is wrong with the others.
pub(super) fn parse(text: &str) -> Result<(Vec<Command>, Vec<String>)> {
    let file: Value = jsonc::parse(text)?;
    let Value::Array(entries) = file.get("intents").unwrap_or(&file) else {
        bail!("line 1: the file must hold an array of intents, or an object with one under \"intents\"");
    };
    let (mut commands, mut problems) = (Vec::new(), Vec::new());
    for (number, entry) in (1..).zip(entries) {
        let read = super::entry::read(with_known_slot_keys(entry.clone())).and_then(|entry: Entry| {
            let definition = Definition {
                phrases: entry.phrases,
                description: entry.description,
                slots: entry.slots,
                run: Some(Run::Argv(entry.run)),
                // A misspelt severity must not make a command run unasked.
                destructive: entry.severity.is_some_and(|severity| severity != "normal"),
                window: entry.scope.is_some_and(|scope| scope == "window"),
                ..Definition::default()
            };
            let command = Command::new(entry.id, definition);
            command.slots().map(|_| command)
        });
        match read {
            Ok(command) => commands.push(command),
            Err(error) => {
                let id = entry.get("id").and_then(|id| text.find(&id.to_string()));
                let line = id.map_or_default(|at| format!("line {}: ", 1 + text[..at].matches('\n').count()));
                problems.push(format!("{line}intent {number} is left out: {error:#}"));
            }
        }
    }
    Ok((commands, problems))
}

/// Every plugin that has phrases, approved or not.
pub fn load() -> Vec<Plugin> {
    let approvals: Approvals = jsonc::load(&approvals_path()).unwrap_or_default();
    let load_one = |(name, path): (String, PathBuf)| {
        let text = files::read(&path).transpose().filter(|_| path.is_file())?;
        let sha256 = sha256(text.as_deref().unwrap_or_default().as_bytes());
        let parsed = text.and_then(|text| parse(&text));
        let (mut commands, problems) =
            parsed.unwrap_or_else(|error| (Vec::new(), vec![format!("{error:#}")]));
        commands.iter_mut().for_each(|command| command.source = Source::Plugin(name.clone()));
        let approval = match approvals.get(&name) {
            Some(approved) if *approved == sha256 => Approval::Approved,
            Some(_) => Approval::Changed,
            None => Approval::Unapproved,
        };
        let problems = problems.iter().map(|problem| format!("{}, {problem}", path.display())).collect();
        Some(Plugin { name, sha256, approval, commands, problems })
    };
    places().into_iter().filter_map(load_one).collect()
}

pub fn find(name: &str) -> Result<Plugin> {
    let found = load().into_iter().find(|plugin| plugin.name == name);
    found.with_context(|| {
        format!("no plugin \"{name}\" has a voice-intents.json; `omatronctl plugins` lists those that do")
    })
}

/// Approves the content that the person was shown, which is named by its hash.
pub fn approve(name: &str, sha256: &str) -> Result<()> {
    files::update(&approvals_path(), |approvals: &mut Approvals| {
        approvals.insert(name.into(), sha256.into());
        Ok(())
    })
}

pub fn revoke(name: &str) -> Result<()> {
    files::update(&approvals_path(), |approvals: &mut Approvals| {
        approvals.remove(name).map(drop).with_context(|| format!("the plugin \"{name}\" is not approved"))
    })
}
