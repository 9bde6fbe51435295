//! `secrets.json`: passwords that are typed by name, and API keys.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use omatron_protocol::Secret;
use serde::{Deserialize, Serialize};

use crate::{files, jsonc, paths};

/// One that is tied to no site and no app, as an API key is, can never be typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stored {
    pub value: Secret,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// A pattern for the host of the pages that it may be typed into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    /// A pattern for the class of the windows that it may be typed into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub app: Option<String>,
}

impl Stored {
    pub fn untied(value: Secret) -> Self {
        Self { value, note: None, site: None, app: None }
    }
}

pub type Secrets = BTreeMap<String, Stored>;

fn path() -> PathBuf {
    paths::config().join("secrets.json")
}

pub fn load() -> Result<Secrets> {
    parse(&files::read(&path())?.unwrap_or_default())
        .map_err(|error| anyhow!("{}, {error}", path().display()))
}

fn parse(text: &str) -> Result<Secrets> {
    jsonc::parse(text).map_err(|error| {
        let message = error.to_string();
        match message.split_once(": ") {
            Some((_, cause)) if jsonc::is_hint(cause) => error,
            // The parser's own message may quote a value.
            place => anyhow!(
                "{}: each entry must look like \"name\": {{\"value\": \"…\"}}, with an optional site, app and note",
                place.unwrap_or_default().0
            ),
        }
    })
}

pub fn set(name: &str, secret: Stored) -> Result<()> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    ensure!(
        (1..=64).contains(&name.len()) && name.chars().all(allowed),
        "a secret's name is 1 to 64 letters, digits, dots, dashes or underscores"
    );
    ensure!(!secret.value.expose().is_empty(), "the secret is empty");
    change(|secrets| drop(secrets.insert(name.into(), secret)))
}

pub fn remove(name: &str) -> Result<()> {
    ensure!(load()?.contains_key(name), "there is no secret called {name:?}");
    change(|secrets| drop(secrets.remove(name)))
}

fn change(change: impl FnOnce(&mut Secrets)) -> Result<()> {
    let _lock = files::lock(&path())?;
    let mut secrets = load()?;
    change(&mut secrets);
    files::write(&path(), serde_json::to_string_pretty(&secrets)? + "\n")
}

/// The API key stored under `name`, if any.
pub fn api_key(name: &str) -> Result<Option<Secret>> {
    Ok(load()?.remove(name).map(|stored| stored.value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_suggests_a_key_and_never_quotes_a_value() {
        let error = |text| parse(text).unwrap_err().to_string();
        let misspelt = error(r#"{"bank": {"value": "tulip", "Site": "bank.example"}}"#);
        assert_eq!(misspelt, r#"line 1: "Site" is not known here; did you mean "site"?"#);
        for text in [r#"{"bank": "tulip"}"#, r#"{"bank": {"tulip": ""}}"#, r#"{"bank": {"value": tulip}}"#] {
            assert!(
                error(text).starts_with("line 1: each entry") && !error(text).contains("tulip"),
                "{text}"
            );
        }
    }
}
