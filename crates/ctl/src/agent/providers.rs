//! The providers that setup and the panel offer.

use std::time::Duration;

use anyhow::Result;
use omatron_service::providers::{CLIS, Choice, HTTP, find_program, installed_clis};
use omatron_service::settings::agent::Provider;
use omatron_service::{Settings, secrets};
use serde::Serialize;

use crate::out;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub id: Provider,
    pub label: &'static str,
    /// Its program is here, or for an API, its key or address is set.
    pub installed: bool,
    pub suggested: bool,
    pub local: bool,
    /// It can run tasks too.
    pub runner: bool,
    pub needs_key: bool,
    pub has_key: bool,
    pub model: Option<String>,
    pub models: Vec<String>,
}

/// Those that are installed come first, and of them Omarchy's default agent.
pub async fn list() -> Result<Vec<Entry>> {
    let (settings, keys, clis) = (Settings::load()?, secrets::load()?, installed_clis());
    let absent = CLIS.into_iter().filter(|cli| !clis.contains(cli));
    let mut entries = Vec::new();
    for id in clis.iter().copied().chain(HTTP).chain(absent) {
        let choice = Choice::routing_with(id, &settings);
        let has_key = keys.contains_key(&id.to_string());
        let installed = match id {
            Provider::Ollama => find_program("ollama").is_some(),
            Provider::Anthropic => has_key,
            Provider::OpenaiCompatible => choice.endpoint.is_some(),
            cli => clis.contains(&cli),
        };
        let pulled = if id == Provider::Ollama && installed { ollama_models().await } else { None };
        entries.push(Entry {
            id,
            label: id.label(),
            installed,
            suggested: false,
            local: choice.is_local(),
            runner: id.is_cli(),
            needs_key: !id.is_cli() && !choice.is_local(),
            has_key,
            model: choice.model,
            models: pulled.unwrap_or_else(|| id.models().iter().map(|&name| name.into()).collect()),
        });
    }
    entries.sort_by_key(|entry| !entry.installed);
    entries[0].suggested = entries[0].installed;
    Ok(entries)
}

async fn ollama_models() -> Option<Vec<String>> {
    let mut ollama = tokio::process::Command::new(find_program("ollama")?);
    let listing =
        tokio::time::timeout(Duration::from_secs(2), ollama.arg("list").kill_on_drop(true).output());
    let table = String::from_utf8(listing.await.ok()?.ok()?.stdout).ok()?;
    let names: Vec<_> =
        table.lines().skip(1).filter_map(|row| Some(row.split_whitespace().next()?.into())).collect();
    (!names.is_empty()).then_some(names)
}

/// For setup: names the best provider that is installed, unless one is chosen.
pub async fn suggest() -> Result<()> {
    if Settings::load()?.ai.provider != Provider::None {
        return Ok(());
    }
    if let Some(Entry { id, label, model, .. }) = list().await?.into_iter().find(|entry| entry.suggested) {
        let with = model.map_or_default(|model| format!(", with {model}"));
        out!("No model is in use. {label} could take what no phrase matches{with}:");
        out!("  omatronctl config set ai.provider {id}");
    }
    Ok(())
}

pub async fn show(json: bool) -> Result<()> {
    let entries = list().await?;
    if json {
        out!("{}", serde_json::to_string(&entries)?);
        return Ok(());
    }
    let chosen = Settings::load()?.ai.provider;
    for entry in &entries {
        let state = match entry {
            _ if entry.id == chosen => "in use",
            Entry { suggested: true, .. } => "suggested",
            Entry { installed: true, .. } => "ready",
            Entry { runner: false, local: false, .. } => "not set up",
            _ => "not installed",
        };
        out!("{:<19}{state:<15}{}", entry.id.to_string(), entry.model.as_deref().unwrap_or_default());
    }
    out!("\nChoose one with `omatronctl config set ai.provider NAME`.");
    Ok(())
}
