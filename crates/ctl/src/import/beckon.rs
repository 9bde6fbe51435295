//! Beckon.

use anyhow::{Context, Result, ensure};
use omatron_service::{jsonc, paths};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Change, Found, leaves};

pub(super) fn read(found: &mut Found) {
    let config = paths::config_home().join("beckon");
    for tool in found.file(&config.join("custom_tools.json"), jsonc::parse::<Vec<Value>>).unwrap_or_default()
    {
        match Tool::deserialize(&tool) {
            Ok(tool) => {
                found.add(format!("tool {}, as the command {:?}", tool.name, tool.phrase()), tool.command())
            }
            Err(error) => found.add(format!("tool {}", tool["name"]), Err(error.into())),
        }
    }
    let memory = Value::from(found.object(&config.join("memory.json")));
    let entry = |key: Option<&String>, text: &Value| {
        let text = text.as_str().context("it is not text")?;
        Ok(Change::Memory { key: key.cloned(), text: text.into() })
    };
    for (key, value) in memory["preferences"].as_object().into_iter().flatten() {
        found.add(format!("preference {key}"), entry(Some(key), value));
    }
    for note in memory["notes"].as_array().into_iter().flatten() {
        found.add(format!("note {}", note["text"]), entry(None, &note["text"]));
    }
    if let Some(key) = found.file(&config.join("api_key"), |key| Ok(key.to_owned())) {
        found.add("the API key, as the secret gemini", Change::api_key("gemini", &key));
    }
    for (key, value) in leaves(found.object(&config.join("settings.json"))) {
        let (ours, value) = match (&*key, value.as_str()) {
            ("model" | "voice", Some(text)) => (format!("conversation.gemini.{key}"), text.to_owned()),
            ("thinking_level", Some(text)) => ("conversation.thinkingLevel".into(), text.to_lowercase()),
            _ => {
                found.leave_out(format!("setting {key}"), "there is no such setting here");
                continue;
            }
        };
        let keys = ours.split('.').map(Into::into).collect();
        found.add(format!("setting {key}, as {ours}"), Ok(Change::Setting(keys, value.into())));
    }
    found.leave_out_file(
        &paths::data_home().join("beckon/history.jsonl"),
        "records of the past stay where they are",
    );
}

#[derive(Deserialize)]
struct Tool {
    name: String,
    #[serde(default)]
    description: String,
    command: String,
    #[serde(default)]
    args: Vec<String>,
}

impl Tool {
    /// Its name and first argument, then each further argument after its name.
    fn phrase(&self) -> String {
        let spoken = |name: &str| name.replace('_', " ");
        let slots = self.args.iter().enumerate().map(|(index, name)| match index {
            0 => format!(" {{{name}:text}}"),
            _ => format!(" {} {{{name}:text}}", spoken(name)),
        });
        spoken(&self.name) + &slots.collect::<String>()
    }

    /// The values reach the script as its arguments, never as its source.
    fn script(&self) -> Result<String> {
        let mut script = self.command.clone();
        for (number, name) in (1..).zip(&self.args) {
            let placeholder = format!("{{{name}}}");
            let is_bare = |(at, _): (usize, &str)| shlex::split(&self.command[..at]).is_some();
            ensure!(
                self.command.match_indices(&placeholder).all(is_bare),
                "it has {placeholder} inside quotes"
            );
            script = script.replace(&placeholder, &format!("\"${{{number}}}\""));
        }
        Ok(script)
    }

    fn command(&self) -> Result<Change> {
        let definition =
            json!({ "phrases": [self.phrase()], "description": self.description, "run": self.script()? });
        Change::command(&self.name.replace('_', "-"), definition)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(command: &str) -> Tool {
        let args = vec!["text".into(), "to_whom".into()];
        Tool { name: "send_note".into(), description: String::new(), command: command.into(), args }
    }

    #[test]
    fn arguments_stay_data() {
        assert_eq!(tool("").phrase(), "send note {text:text} to whom {to_whom:text}");
        assert_eq!(tool("mail {to_whom} <<< {text}").script().unwrap(), r#"mail "${2}" <<< "${1}""#);
        assert!(tool("sh -c 'echo {text}'").script().is_err());
    }
}
