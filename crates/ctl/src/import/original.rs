//! The original Omatron, which calls itself desktop-agent on disk.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use omatron_grammar::commands;
use omatron_protocol::Secret;
use omatron_protocol::action::job::{JobKind, Schedule};
use omatron_service::secrets::Stored;
use omatron_service::settings::voice::Voice;
use omatron_service::{jsonc, paths};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Change, Found, check_timers_are_off, leaves, policy};
use crate::setup::bindings;

const NAME: &str = "desktop-agent";

pub(super) fn read(found: &mut Found) {
    let (config, state) = (paths::config_home().join(NAME), paths::state_home().join(NAME));
    if let Some((text, warnings)) = found.file(&config.join("policy.jsonc"), policy::carry_over) {
        found.add(
            "the policy, with new capabilities set to ask and the shipped denials added",
            Ok(Change::Policy(text)),
        );
        warnings.iter().for_each(|warning| found.leave_out("a rule of the policy", warning));
    }
    settings(found, &config);
    secrets(found, &config.join("secrets.json"));
    intents(found, &config.join("intents.json"));
    jobs(found, &state.join("jobs"));
    // Last, since jobs cannot be made while it is set.
    if state.join("disabled").exists() {
        found.add("the kill switch, which is set (`omatronctl on` lifts it)", Ok(Change::SwitchOff));
    }
    found.leave_out_file(
        &config.join("approved-intent-sources.json"),
        "approve each again with `omatronctl plugins`",
    );
    found.leave_out_file(&state.join("yolo.json"), "grant a new lease with `omatronctl lease`");
    for record in
        [state.join("history.jsonl"), state.join("runs"), paths::data_home().join(NAME).join("desktop.log")]
    {
        found.leave_out_file(&record, "records of the past stay where they are");
    }
    for line in bindings::lines(NAME) {
        found.leave_out(format!("keybind {line}"), "delete it; `omatronctl setup` prints the new ones");
    }
}

fn settings(found: &mut Found, config: &Path) {
    let mut uses_groq = true;
    for (key, value) in leaves(found.object(&config.join("settings.json"))) {
        match (&*key, value.as_str()) {
            ("voice.remoteEndpoint", Some(url)) => {
                let base = url.trim_end_matches("/audio/transcriptions");
                uses_groq = base == Voice::GROQ_ENDPOINT;
                found.setting(&key, base.into());
            }
            // Naming a model that is not here would silence the one that is.
            ("voice.localModel", Some(name)) => match omatron_models::locate(&paths::models(), name) {
                Ok(_) => found.setting(&key, value),
                Err(error) => found.add(format!("setting {key}"), Err(error)),
            },
            ("ai.claudeModel", _) => found.setting("ai.model.claude", value),
            ("ai.localModel", _) => found.setting("ai.model.ollama", value),
            ("ai.timeoutSeconds", _) if value == 0 => {
                found.leave_out(format!("setting {key}"), "0 meant the default")
            }
            _ => found.setting(&key, value),
        }
    }
    if let Some(key) = found.file(&config.join("stt.key"), |key| Ok(key.to_owned())) {
        let name = if uses_groq { "groq" } else { "transcription" };
        found.add(format!("the transcription key, as the secret {name}"), Change::api_key(name, &key));
        if !uses_groq {
            found.setting("voice.remoteKeyName", name.into());
        }
    }
}

fn secrets(found: &mut Found, path: &Path) {
    // The parser's own message may quote a value.
    let parse = |text: &str| {
        jsonc::parse::<serde_json::Map<_, _>>(text).map_err(|_| anyhow!("it is not a JSON object"))
    };
    for (name, entry) in found.file(path, parse).unwrap_or_default() {
        let value = entry.as_str().or(entry["value"].as_str()).context("it has no value");
        let note = entry["note"].as_str().map(Into::into);
        let change = value
            .map(|value| Change::Secret(name.clone(), Stored { note, ..Stored::untied(Secret::new(value)) }));
        found.add(format!("secret {name} (typed only once you add it again with --site or --app)"), change);
    }
}

fn intents(found: &mut Found, path: &Path) {
    let parse = |text: &str| {
        let file: Value = jsonc::parse(text)?;
        file.get("intents").unwrap_or(&file).as_array().cloned().context("it holds no list of intents")
    };
    let convert = |intent: &Value| {
        let is_reserved = intent["run"][0].as_str().is_some_and(|program| program.starts_with("__"));
        ensure!(!is_reserved, "opening and closing apps by name is built in");
        let command =
            commands::file::read_import(&json!([intent]).to_string())?.pop().context("it is empty")?;
        Ok(Change::Command(command.into()))
    };
    for intent in found.file(path, parse).unwrap_or_default() {
        found.add(format!("intent {}", intent["id"].as_str().unwrap_or("without an id")), convert(&intent));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Job {
    kind: JobKind,
    text: String,
    when: String,
    recurrent: Option<bool>,
    #[serde(default)]
    expires_at: i64,
    #[serde(default)]
    capabilities: Vec<omatron_protocol::Capability>,
}

fn jobs(found: &mut Found, folder: &Path) {
    let mut files: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    for file in files.iter().filter(|file| file.extension().is_some_and(|kind| kind == "json")) {
        if let Some(job) = found.file(file, |text| Ok(serde_json::from_str::<Job>(text)?)) {
            found.add(format!("job {:?} at {}", job.text, job.when), job.into_change());
        }
    }
}

impl Job {
    fn into_change(self) -> Result<Change> {
        let Self { kind, text, when, recurrent, expires_at, capabilities } = self;
        ensure!(expires_at == 0 || expires_at > jiff::Timestamp::now().as_millisecond(), "it has expired");
        check_timers_are_off("desktop-agent-job-*.timer")?;
        Ok(Change::Job {
            text: text.clone(),
            when: when.clone(),
            action: Schedule { kind, text, when, recurrent, capabilities }.into(),
        })
    }
}
