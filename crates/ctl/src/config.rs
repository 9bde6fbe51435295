//! `omatronctl config`.

use anyhow::Result;
use omatron_protocol::Error;
use omatron_service::Settings;
use serde_json::Value;

use crate::out;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read or change settings by dotted key, such as voice.localModel
    #[command(subcommand)]
    Config(Verb),
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Print one setting, or all of them
    Get { key: Option<String> },
    /// Change a setting. Lists and tables are written as JSON
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Go back to a setting's default
    Unset { key: String },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Config(verb) = self;
        let usage = |error: anyhow::Error| Error::invalid(format!("{error:#}"));
        match verb {
            Verb::Get { key } => match Settings::load()?.get(&key.unwrap_or_default()).map_err(usage)? {
                Value::String(text) => out!("{text}"),
                value => out!("{value:#}"),
            },
            Verb::Set { key, value } => set(&key, value).map_err(usage)?,
            Verb::Unset { key } => Settings::set(&key, None)?,
        }
        Ok(())
    }
}

/// `4` is a number where a setting takes one, and text where it takes text.
fn set(key: &str, text: String) -> Result<()> {
    let as_json = serde_json::from_str(&text).ok().map(|value| Settings::set(key, Some(&value)));
    let as_text = || Settings::set(key, Some(&text.into()));
    match as_json {
        Some(result) => result.or_else(|error| as_text().map_err(|_| error)),
        None => as_text(),
    }
}
