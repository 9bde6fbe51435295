//! Everything that can be said on this machine, kept up to date with the files that declare it.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use omatron_protocol::desktop::Survey;
use omatron_service::files::Stamp;
use omatron_service::{Settings, paths};
use serde_json::{Map, Value};

use crate::commands::plugins::{self, Approval};
use crate::commands::{Command, file};
use crate::directory::Directory;
use crate::names::{self, NameKind};
use crate::parse::{Parse, Step};
use crate::phrasebook::{Intent, Phrasebook};
use crate::slot::SlotKind;
use crate::{catalogue, matcher};

pub struct Grammar {
    pub(crate) book: Phrasebook,
    pub(crate) directory: Directory,
    commands: HashMap<String, Command>,
    settings: Result<Settings, String>,
    problems: Vec<String>,
    stamps: Vec<(PathBuf, Stamp)>,
}

fn stamps() -> Vec<(PathBuf, Stamp)> {
    let own = [paths::settings(), file::path(), plugins::approvals_path()];
    let paths = own.into_iter().chain(plugins::places().into_iter().map(|(_, path)| path));
    paths.map(|path| (path.clone(), Stamp::of(&path))).collect()
}

impl Grammar {
    /// What cannot be read is left out, and listed by [`Self::problems`].
    pub fn load() -> Self {
        let stamps = stamps();
        let settings = Settings::load().map_err(|error| format!("{error:#}"));
        let mut draft = catalogue::builtins();
        let mut add = |command: &Command| {
            draft.check_id_is_free(&command.id)?;
            command.add_to(&mut draft).map(drop)
        };
        let file::Loaded { mut commands, mut problems } = file::load_with(&mut add);
        let plugins_are_on = settings.as_ref().is_ok_and(|settings| settings.command.third_party);
        for plugin in if plugins_are_on { plugins::load() } else { Vec::new() } {
            let name = &plugin.name;
            match plugin.approval {
                Approval::Approved => problems.extend(plugin.problems.iter().cloned()),
                Approval::Changed => problems.push(format!(
                    "the phrases of the plugin {name} were edited, and are off until `omatronctl plugins approve {name}`"
                )),
                Approval::Unapproved => {}
            }
            for command in plugin.clone().approved_commands() {
                match add(&command) {
                    Ok(()) => commands.push(command),
                    Err(error) => problems
                        .push(format!("\"{}\" of the plugin {name} is left out: {error:#}", command.id)),
                }
            }
        }
        let mut directory = Directory::default();
        directory.declare(&settings.clone().unwrap_or_default(), &commands);
        let commands = commands.into_iter().map(|command| (command.id.clone(), command)).collect();
        Self { book: draft.finish(), directory, commands, settings, problems, stamps }
    }

    /// Call before each request. It takes a few `stat` calls unless something changed.
    pub fn refresh(&mut self) {
        self.directory.expire();
        if self.stamps != stamps() {
            *self = Self::load();
        }
    }

    /// Makes the open windows and the keybindings speakable, until the next refresh.
    pub fn see(&mut self, survey: Survey) {
        self.directory.see(survey);
    }

    pub fn parse(&mut self, text: &str) -> Parse {
        let strictness = self.strictness();
        matcher::parse(&self.book, text, &mut |kind, said| self.directory.resolve(kind, said, strictness))
    }

    pub(crate) fn strictness(&self) -> u8 {
        self.settings.as_ref().map_or(100, |settings| settings.command.threshold)
    }

    pub fn settings(&self) -> Result<&Settings> {
        self.settings.as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// What is wrong in the user's and the plugins' files.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }

    pub fn intents(&self) -> &[Intent] {
        &self.book.intents
    }

    pub fn command(&self, id: &str) -> Option<&Command> {
        self.commands.get(id)
    }

    /// The labels of all names of one kind.
    pub fn names(&mut self, kind: NameKind) -> Vec<String> {
        let entries = self.directory.names(kind).map_or_default(|names| names.entries());
        entries.iter().map(|named| named.label.clone()).collect()
    }

    /// The step for an intent and values that did not come from a phrase. They are checked, and names resolved.
    pub fn step(&mut self, intent: &str, values: &Map<String, Value>) -> Result<Step> {
        let strictness = self.strictness();
        let known = self.book.intents.iter().find(|known| known.id == intent);
        let slots = &known.with_context(|| format!("there is no intent \"{intent}\""))?.slots;
        let mut step = Step { intent: intent.into(), ..Step::default() };
        for (name, value) in values.iter().filter(|(_, value)| !value.is_null()) {
            let slot = slots.iter().find(|slot| slot.name == *name);
            let slot = slot.with_context(|| format!("{intent} has no slot \"{name}\""))?;
            let text = crate::parse::plain(value);
            if let Some(SlotKind::Name(kind)) = slot.kind {
                match &self.directory.resolve(kind, &names::key(&text), strictness).unwrap_or_default()[..] {
                    [named] => step = matcher::naming(&step, name, named),
                    [] => bail!("{}", kind.unknown(&text)),
                    _ => bail!("more than one thing is called \"{text}\""),
                }
            } else {
                step.slots.insert(name.clone(), slot.check(&text)?);
            }
        }
        Ok(step)
    }
}
