//! The checks that need no service.

use anyhow::{Result, ensure};
use omatron_grammar::Grammar;
use omatron_policy::file::Policy;
use omatron_service::{Settings, paths, secrets, switch};

use super::Finding;
use crate::setup::needed_model;

pub fn settings() -> Result<Finding> {
    let (settings, path) = (Settings::load()?, paths::settings());
    if !settings.command.enabled {
        return Finding::note("commands are off: `omatronctl config set command.enabled true` turns them on");
    }
    Finding::ok(if path.exists() { path.display().to_string() } else { "the defaults".into() })
}

pub fn policy() -> Result<Finding> {
    let (warnings, path) = (Policy::load()?.warnings, paths::policy().display().to_string());
    if warnings.is_empty() {
        Finding::ok(path)
    } else {
        Finding::note(format!("{path}\n{}", warnings.join("\n")))
    }
}

pub fn commands() -> Result<Finding> {
    let grammar = Grammar::load();
    ensure!(grammar.problems().is_empty(), "{}", grammar.problems().join("\n"));
    Finding::ok(format!("{} intents", grammar.intents().len()))
}

pub fn secrets() -> Result<Finding> {
    Finding::ok(format!("{} stored", secrets::load()?.len()))
}

pub fn switch() -> Result<Finding> {
    switch::check()?;
    Finding::ok("on")
}

pub fn model() -> Result<Finding> {
    let settings = Settings::load()?;
    let Some(name) = needed_model(&settings) else {
        return Finding::ok(format!("{} at {}", settings.voice.remote_model, settings.voice.remote_endpoint));
    };
    omatron_models::cpu_support()?;
    let (command, dictation) = (settings.voice.command.model, settings.voice.dictation.model);
    let mut names = vec![command.unwrap_or(name.clone()), dictation.unwrap_or(name)];
    names.dedup();
    for name in &names {
        omatron_models::locate(&paths::models(), name)?;
    }
    Finding::ok(names.join(" and "))
}

pub fn sandbox() -> Result<Finding> {
    let consequence = "models can run no programs or agents";
    match omatron_sandbox::Sandbox::default().command(&["true"]).and_then(|mut probe| Ok(probe.output()?)) {
        Ok(output) if output.status.success() => Finding::ok("bubblewrap works"),
        Ok(output) => {
            let cause = String::from_utf8_lossy(&output.stderr);
            Finding::note(format!(
                "{consequence} until unprivileged user namespaces are allowed: {}",
                cause.trim()
            ))
        }
        Err(error) => Finding::note(format!("{consequence}: {error:#}")),
    }
}
