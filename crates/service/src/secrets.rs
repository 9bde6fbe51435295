//! `secrets.json`: passwords that are typed by name, and API keys.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use omatron_protocol::Secret;
use serde::{Deserialize, Serialize};

use crate::{files, jsonc, paths};

/// One that is tied to no site and no app, as an API key is, can never be typed.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    let text = files::read(&path())?.unwrap_or_default();
    // The parser's own message may quote a value.
    jsonc::parse(&text).map_err(|error| {
        let line = error.to_string().split(':').next().unwrap_or_default().to_owned();
        anyhow!("{}, {line}: each entry must look like \"name\": {{\"value\": \"…\"}}", path().display())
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
