//! One thing to bring over, and how it is stored here.

use anyhow::{Context, Result, anyhow, bail, ensure};
use omatron_grammar::commands::{self, Command};
use omatron_protocol::bus::scheduler::SchedulerProxy;
use omatron_protocol::{Action, Json, Secret};
use omatron_service::memory::Memory;
use omatron_service::secrets::{self, Stored};
use omatron_service::{DEFAULT_POLICY, Settings, files, jsonc, paths, switch};
use serde_json::Value;

use crate::{approver, connect};

pub enum Change {
    Policy(String),
    SwitchOff,
    /// A value under its keys. A list is added to the user's list.
    Setting(Vec<String>, Value),
    Secret(String, Stored),
    Command(Box<Command>),
    Job {
        text: String,
        when: String,
        action: Action,
    },
    /// A preference, or without a key a note.
    Memory {
        key: Option<String>,
        text: String,
    },
}

pub enum Effect {
    New,
    Present,
}

impl Change {
    pub fn api_key(name: &str, key: &str) -> Result<Self> {
        ensure!(!key.trim().is_empty(), "it is empty");
        Ok(Self::Secret(name.into(), Stored::untied(Secret::new(key.trim()))))
    }

    /// A command from its definition, which must be well formed.
    pub fn command(id: &str, definition: Value) -> Result<Self> {
        Ok(Self::Command(Command::new(id, serde_json::from_value(definition)?).into()))
    }

    pub async fn apply(self, dry_run: bool) -> Result<Effect> {
        let unless_dry = |store: &dyn Fn() -> Result<()>| {
            if dry_run { Ok(Effect::New) } else { store().map(|()| Effect::New) }
        };
        match self {
            Self::Policy(text) => match files::read(&paths::policy())? {
                Some(own) if own == text => Ok(Effect::Present),
                Some(own) if own != DEFAULT_POLICY => {
                    bail!("you have changed {}. Move that away to import this one", paths::policy().display())
                }
                _ => unless_dry(&|| files::write(&paths::policy(), &text)),
            },
            Self::SwitchOff if switch::is_off() => Ok(Effect::Present),
            Self::SwitchOff => unless_dry(&|| switch::set_off(true)),
            Self::Setting(keys, value) => match with_setting(&keys, value)? {
                Some(text) => unless_dry(&|| files::write(&paths::settings(), &text)),
                None => Ok(Effect::Present),
            },
            Self::Secret(name, secret) => match secrets::load()?.get(&name) {
                Some(own) if own.value == secret.value => Ok(Effect::Present),
                Some(_) => bail!("you have another secret of that name"),
                None => unless_dry(&|| secrets::set(&name, secret.clone())),
            },
            Self::Command(command) => match commands::file::set(std::slice::from_ref(&command), true)?[0] {
                commands::file::Change::Unchanged => Ok(Effect::Present),
                commands::file::Change::Replaced => bail!("you have another command of that name"),
                commands::file::Change::Added => {
                    unless_dry(&|| commands::file::set(std::slice::from_ref(&command), false).map(drop))
                }
            },
            Self::Job { text, when, action } => schedule(&text, &when, &action, dry_run).await,
            Self::Memory { key, text } if dry_run => remember(&mut Memory::load()?, key, &text),
            Self::Memory { key, text } => Memory::update(|memory| remember(memory, key, &text)),
        }
    }
}

/// The text of the settings with this one added, unless they have it.
fn with_setting(keys: &[String], mut value: Value) -> Result<Option<String>> {
    let own: Value = jsonc::load(&paths::settings())?;
    match (keys.iter().try_fold(&own, |value, key| value.get(key)), &mut value) {
        (Some(Value::Array(own)), Value::Array(list)) => {
            list.retain(|item| !own.contains(item));
            if list.is_empty() {
                return Ok(None);
            }
            list.splice(..0, own.iter().cloned());
        }
        (Some(own), value) if own == value => return Ok(None),
        (Some(own), _) => bail!("you have set it to {own}"),
        (None, _) => {}
    }
    let keys: Vec<_> = keys.iter().map(String::as_str).collect();
    let text = jsonc::edit(&files::read(&paths::settings())?.unwrap_or_default(), &keys, Some(&value))?;
    serde_json::from_value::<Settings>(jsonc::parse(&text)?).map_err(|error| match error.to_string() {
        cause if cause.starts_with("unknown field") => anyhow!("there is no such setting here"),
        cause => anyhow!(cause),
    })?;
    Ok(Some(text))
}

async fn schedule(text: &str, when: &str, action: &Action, dry_run: bool) -> Result<Effect> {
    let bus = connect().await?;
    let scheduler = SchedulerProxy::new(&bus).await?;
    let jobs = scheduler.list().await?.0;
    if jobs.iter().any(|job| job.text == text && job.when == when) {
        return Ok(Effect::Present);
    }
    // A routine would replace its namesake.
    let is_taken = jobs.iter().any(|job| job.run.is_some() && job.text.eq_ignore_ascii_case(text));
    ensure!(!is_taken, "you have another routine of that name");
    scheduler.preview(Json(action)).await?;
    if !dry_run {
        scheduler
            .submit(Json(action), Json(&approver::own(&bus).await?))
            .await
            .context("it was not scheduled")?;
    }
    Ok(Effect::New)
}

fn remember(memory: &mut Memory, key: Option<String>, text: &str) -> Result<Effect> {
    let before = memory.recall("");
    let own = |line: &&str| match &key {
        Some(key) => line.starts_with(&format!("{key}: ")),
        None => line.ends_with(text),
    };
    if let Some(line) = before.lines().find(own) {
        ensure!(line.ends_with(text), "you have another preference of that name");
        return Ok(Effect::Present);
    }
    match &key {
        Some(key) => memory.remember(key, text)?,
        None => memory.note(text)?,
    };
    ensure!(memory.recall("").lines().count() > before.lines().count(), "the memory is full");
    Ok(Effect::New)
}
