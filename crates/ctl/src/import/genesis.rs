//! Genesis.

use anyhow::{Context, Result};
use omatron_protocol::action::job::{JobChange, Routine, Run};
use omatron_service::paths;
use serde_json::Value;

use super::{Change, Found, check_timers_are_off, leaves};

pub(super) fn read(found: &mut Found) {
    let mut config = found.object(&paths::config_home().join("genesis/config.json"));
    let mut take = |section| match config.get(section).and_then(Value::as_object).cloned() {
        Some(entries) => config.shift_remove(section).map_or_default(|_| entries),
        None => Default::default(),
    };
    for (slug, definition) in take("commands") {
        found.add(format!("command {slug}"), Change::command(&slug, definition));
    }
    for (slug, definition) in take("routines") {
        found.add(format!("routine {slug}"), routine(&slug, &definition));
    }
    for (key, value) in leaves(config) {
        if let Some(name) = key.strip_prefix("homeAssistant.entities.") {
            let keys = ["homeAssistant", "entities", name].map(String::from).into();
            found.add(format!("device {name:?} = {value}"), Ok(Change::Setting(keys, value)));
            continue;
        }
        match &*key {
            "audio.feedback" => found.setting("voice.cues", value),
            "audio.microphone" if value == "default" => {}
            "audio.microphone" => found.setting("voice.microphone", value),
            "agent.enabled" => {
                found.leave_out(key, "choose a model with `omatronctl config set ai.provider NAME`")
            }
            "confirmActions" => {
                found.leave_out(key, "destructive actions always ask; command.confirmIntents adds others")
            }
            _ => found.leave_out(key, "there is no such setting here"),
        }
    }
}

fn routine(slug: &str, definition: &Value) -> Result<Change> {
    let text =
        |key: &str| definition[key].as_str().map(String::from).with_context(|| format!("it has no {key:?}"));
    let (name, when) = (text("name").unwrap_or(slug.into()), text("schedule")?);
    let run = Run::Script { lang: text("lang").unwrap_or("bash".into()), source: text("run")? };
    // Even a bare "7:30" repeats there. Only a full date does not.
    let recurrent = Some(when.split('-').next().is_none_or(|year| year.parse::<u16>().is_err()));
    let routine = Routine { name: name.clone(), when: when.clone(), recurrent, run, catch_up: None };
    check_timers_are_off("genesis-routine-*.timer")?;
    Ok(Change::Job { text: name, when, action: JobChange::Routine(routine).into() })
}
