//! `settings.jsonc`. Every key is optional, and an edit applies at the next request.

pub mod agent;
pub mod command;
pub mod conversation;
pub mod voice;

use anyhow::{Result, anyhow};
use serde_json::Value;

use crate::{jsonc, paths};

/// Gives a section the derives that all of them need. Each has a `Default` of its own.
macro_rules! sections {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        $item)*
    };
}
use sections;

sections! {
    pub struct Settings {
        /// How long a service with nothing to do stays running.
        pub idle_seconds: u64,
        pub voice: voice::Voice,
        pub command: command::Command,
        pub home_assistant: command::HomeAssistant,
        pub ai: agent::Ai,
        pub agent: agent::Agent,
        pub conversation: conversation::Conversation,
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            idle_seconds: 30,
            voice: Default::default(),
            command: Default::default(),
            home_assistant: Default::default(),
            ai: Default::default(),
            agent: Default::default(),
            conversation: Default::default(),
        }
    }
}

impl Settings {
    pub fn load() -> Result<Self> {
        jsonc::load(&paths::settings())
    }

    /// The value in force under a dotted key; all of them for an empty one.
    pub fn get(&self, key: &str) -> Result<Value> {
        let mut value = serde_json::to_value(self)?;
        for part in key.split('.').filter(|part| !part.is_empty()) {
            let mut map = value.as_object().cloned().unwrap_or_default();
            value = map.remove(part).ok_or_else(|| {
                match jsonc::nearest(part, map.keys().map(String::as_str)) {
                    Some(meant) => {
                        anyhow!("there is no setting {key:?}; did you mean {meant:?} for {part:?}?")
                    }
                    None => anyhow!("{key:?} is not set; `omatronctl config get` shows all settings"),
                }
            })?;
        }
        Ok(value)
    }

    /// Stores a value under a dotted key, or with `None` goes back to the default. Comments stay.
    pub fn set(key: &str, value: Option<&Value>) -> Result<()> {
        let keys: Vec<&str> = key.split('.').collect();
        jsonc::edit_file(&paths::settings(), &keys, value, |text| {
            let checked = serde_json::from_value::<Self>(jsonc::parse(text)?);
            checked
                .map(drop)
                .map_err(|error| anyhow!("cannot set {key}: {}", jsonc::with_hint(&error.to_string())))
        })
    }
}
