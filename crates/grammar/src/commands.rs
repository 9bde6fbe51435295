//! Commands that the user or an approved plugin declares: a phrase, and a program to run.

mod argv;
mod entry;
pub mod file;
pub mod plugins;
pub mod runs;

use anyhow::{Context, Result, bail, ensure};
use omatron_service::Settings;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::phrasebook::{Draft, Intent, SlotInfo, Source};
use crate::role::Role;
use crate::template::SlotSpecs;

/// A command as it is written. Genesis's `phrase` and `name` are accepted too.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    #[serde(alias = "phrase", deserialize_with = "one_or_many")]
    pub phrases: Vec<String>,
    #[serde(alias = "name", skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "SlotSpecs::is_empty")]
    pub slots: SlotSpecs,
    /// Parts that its phrases share, used as `<name>`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub rules: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lang: Option<Lang>,
    /// With `method` and `params`, a call to the Omarchy shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub params: Vec<Value>,
    /// Omatron's own actions, in place of a program. A learned phrase holds these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<omatron_protocol::Action>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub destructive: bool,
    /// `{window}` is the address of the focused window.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub window: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "\"run\" must be a script in a string, or a program and its arguments in an array of strings"
)]
pub enum Run {
    Argv(Vec<String>),
    Script(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    Bash,
    Python,
    Node,
    Ruby,
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "\"phrases\" must be a string or an array of strings")]
    enum Phrases {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Phrases::deserialize(deserializer)? {
        Phrases::One(phrase) => vec![phrase],
        Phrases::Many(phrases) => phrases,
    })
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Command {
    pub id: String,
    pub source: Source,
    #[serde(flatten)]
    pub definition: Definition,
}

pub(crate) fn sha256(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Command {
    pub fn new(id: impl Into<String>, definition: Definition) -> Self {
        Self { id: id.into(), source: Source::User, definition }
    }

    /// Its description, or else its first phrase.
    pub fn label(&self) -> &str {
        let Definition { description, phrases, .. } = &self.definition;
        if description.is_empty() { phrases.first().unwrap_or(&self.id) } else { description }
    }

    /// Its slots in the order written, which is the order of a script's arguments. Fails if it is ill-formed.
    pub fn slots(&self) -> Result<Vec<SlotInfo>> {
        Ok(self.add_to(&mut Draft::default())?.to_vec())
    }

    pub(crate) fn add_to<'a>(&self, draft: &'a mut Draft) -> Result<&'a [SlotInfo]> {
        let definition = &self.definition;
        let template = self.argv_template()?;
        draft.compiler.forget_rules();
        for (name, rule) in &definition.rules {
            let rule = rule.as_str().with_context(|| format!("the rule \"{name}\" is not a string"))?;
            draft.compiler.define(name, rule, &definition.slots)?;
        }
        let intent = Intent {
            id: self.id.clone(),
            description: self.label().into(),
            source: self.source.clone(),
            examples: definition.phrases.clone(),
            slots: Vec::new(),
            unless: Vec::new(),
        };
        let templates: Vec<_> =
            definition.phrases.iter().map(|phrase| (Role::Whole, phrase.clone())).collect();
        draft.add(intent, &templates, &definition.slots, |slots| {
            for name in template.iter().flat_map(|part| argv::placeholders(part)) {
                let is_filled =
                    slots.iter().any(|slot| slot.name == name) || (definition.window && name == "window");
                ensure!(is_filled, "it runs with {{{name}}}, which no phrase fills");
            }
            Ok(())
        })
    }

    /// The argv with `{slot}` still in it. A script has none: its text is never filled in.
    fn argv_template(&self) -> Result<Vec<String>> {
        match &self.definition {
            Definition { run: Some(Run::Argv(argv)), .. }
                if argv.first().is_some_and(|program| !program.is_empty()) =>
            {
                Ok(argv.clone())
            }
            Definition { run: Some(Run::Script(script)), .. } if !script.trim().is_empty() => Ok(Vec::new()),
            Definition { run: None, target: Some(target), method: Some(method), params, .. } => {
                Ok(["omarchy-shell", target, method]
                    .map(String::from)
                    .into_iter()
                    .chain(params.iter().map(crate::plain))
                    .collect())
            }
            Definition { run: None, actions, .. } if !actions.is_empty() => Ok(Vec::new()),
            _ => bail!("it has nothing to run: give it \"run\", or \"target\" and \"method\""),
        }
    }
}

/// The user's commands, then those of approved plugins.
pub fn all() -> Vec<Command> {
    let mut commands = file::load().commands;
    if Settings::load().is_ok_and(|settings| settings.command.third_party) {
        commands.extend(plugins::load().into_iter().flat_map(plugins::Plugin::approved_commands));
    }
    commands
}

/// The command with this id.
pub fn find(id: &str) -> Result<Command> {
    let found = all().into_iter().find(|command| command.id == id);
    found.with_context(|| format!("there is no command \"{id}\"; `omatronctl commands list` shows them"))
}
