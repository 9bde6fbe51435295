//! OpenCode does not offer the tools that its permissions deny.

use anyhow::{Context, Result};
use omatron_protocol::Secret;
use omatron_service::{jsonc, paths};
use serde_json::{Value, json};

use super::{HOME, Launch, Login, RELAY, RELAY_ARGS, Recipe, TOOL_TIMEOUT_SECONDS};
use crate::dialect::Acp;

pub fn recipe(launch: &Launch) -> Result<Recipe> {
    let login = Login {
        file: paths::data_home().join("opencode/auth.json"),
        inside: ".local/share/opencode/auth.json",
        variables: &["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENCODE_API_KEY", "OPENROUTER_API_KEY"],
    };
    let mut config = json!({
        "permission": {"*": "deny", "desktop_*": "allow"},
        "agent": {"build": {"prompt": format!("{{file:{HOME}/system.md}}")}, "title": {"disable": true}},
        "share": "disabled",
        "snapshot": false,
        "lsp": false,
        "formatter": false,
    });
    let own = own_config()?;
    // Left to itself it would pick a free hosted model, which the person never chose.
    let model = launch
        .choice
        .model
        .as_deref()
        .or(own["model"].as_str())
        .context("OpenCode needs a model such as anthropic/claude-haiku-5-5: set ai.model.opencode")?;
    if let Some(url) = &launch.choice.endpoint {
        config["model"] = format!("omatron/{model}").into();
        config["provider"]["omatron"] = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": url, "apiKey": "{env:OPENCODE_API_KEY}"},
            "models": {model: {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
        });
    } else {
        config["model"] = model.into();
        let provider = model.split('/').next().unwrap_or_default();
        if let Some(declared) = own["provider"].get(provider) {
            config["provider"][provider] = declared.clone();
        }
    }
    if launch.tools {
        let command = [&[RELAY][..], &RELAY_ARGS].concat();
        let timeout = TOOL_TIMEOUT_SECONDS * 1000;
        config["mcp"]["desktop"] = json!({"type": "local", "command": command, "timeout": timeout});
    }
    let mut recipe =
        Recipe::new(&["acp", "--pure", "--print-logs", "--log-level=ERROR"], login, Acp::default());
    recipe.switch_on(&[
        "OPENCODE_DISABLE_PROJECT_CONFIG",
        "OPENCODE_DISABLE_CLAUDE_CODE",
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_FFF",
        "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER",
    ]);
    // It serves HTTP on loopback too, where anyone could otherwise give it orders.
    recipe.set("OPENCODE_SERVER_PASSWORD", Some(password()?));
    recipe.set("OPENCODE_CONFIG_CONTENT", Some(config.to_string()));
    recipe.set("OPENCODE_API_KEY", launch.key.as_ref().map(Secret::expose));
    recipe.files.push(("system.md", launch.system.clone()));
    // Unless these say that it is there, it fetches its plugin kit from npm at every start.
    let lock = json!({"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}});
    recipe.files.push((".config/opencode/package-lock.json", lock.to_string()));
    recipe.files.push((".config/opencode/node_modules/.keep", String::new()));
    Ok(recipe)
}

fn own_config() -> Result<Value> {
    let files =
        ["opencode.jsonc", "opencode.json"].map(|name| paths::config_home().join("opencode").join(name));
    files.iter().find(|file| file.exists()).map_or(Ok(Value::Null), |file| jsonc::load(file))
}

fn password() -> Result<String> {
    Ok(std::fs::read_to_string("/proc/sys/kernel/random/uuid")?.trim().into())
}
