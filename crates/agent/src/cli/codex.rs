//! Codex has no allow-list. Its features and its catalogue of models decide which tools it offers.

use anyhow::{Context, Result};
use omatron_protocol::Secret;
use serde_json::{Value, json};

use super::{HOME, Launch, Login, RELAY, RELAY_ARGS, Recipe, TOOL_TIMEOUT_SECONDS, folder};
use crate::dialect::AppServer;

const FEATURES: [&str; 11] = [
    "shell_tool",
    "shell_snapshot",
    "unified_exec",
    "view_image",
    "apps",
    "plugins",
    "hooks",
    "goals",
    "image_generation",
    "sleep_tool",
    "tool_suggest",
];

pub fn recipe(launch: &Launch, catalogue: &str) -> Result<Recipe> {
    let login = Login {
        file: folder("CODEX_HOME", ".codex").join("auth.json"),
        inside: ".codex/auth.json",
        variables: &[],
    };
    let mut config = json!({
        "approval_policy": "never",
        "sandbox_mode": "read-only",
        "web_search": "disabled",
        "project_doc_max_bytes": 0,
        "include_permissions_instructions": false,
        "model_catalog_json": format!("{HOME}/.codex/models.json"),
        "analytics": {"enabled": false},
        "agents": {"enabled": false},
        "skills": {"include_instructions": false},
        "tools": {"experimental_request_user_input": {"enabled": false}},
        "features": FEATURES.iter().map(|&name| (name, false)).collect::<Value>(),
    });
    if let Some(model) = &launch.choice.model {
        config["model"] = model.as_str().into();
    }
    if launch.tools {
        config["mcp_servers"]["desktop"] = json!({
            "command": RELAY,
            "args": RELAY_ARGS,
            "required": true,
            "default_tools_approval_mode": "approve",
            "tool_timeout_sec": TOOL_TIMEOUT_SECONDS,
        });
    }
    if launch.key.is_some() {
        let url = launch.choice.endpoint.as_deref().unwrap_or("https://api.openai.com/v1");
        let mut provider =
            json!({"name": "omatron", "base_url": url, "wire_api": "responses", "env_key": "OPENAI_API_KEY"});
        if !launch.tools {
            // Someone is waiting for this answer.
            provider["request_max_retries"] = 0.into();
            provider["stream_max_retries"] = 0.into();
        }
        config["model_provider"] = "omatron".into();
        config["model_providers"]["omatron"] = provider;
    }
    let mut recipe = Recipe::new(&["app-server"], login, AppServer::new(&launch.system));
    recipe.set("OPENAI_API_KEY", launch.key.as_ref().map(Secret::expose));
    recipe.files.push((".codex/config.toml", toml::to_string(&config)?));
    recipe.files.push((".codex/models.json", without_tools(catalogue)?));
    Ok(recipe)
}

fn without_tools(catalogue: &str) -> Result<String> {
    let mut catalogue: Value = serde_json::from_str(catalogue).unwrap_or_default();
    let models = catalogue.get_mut("models").and_then(Value::as_array_mut);
    let models = models.context("this Codex cannot list its models, so it cannot be confined; update it")?;
    for model in models.iter_mut().filter_map(Value::as_object_mut) {
        model.remove("multi_agent_version");
        model.insert("tool_mode".into(), "direct".into());
        model.insert("shell_type".into(), "disabled".into());
        model.insert("apply_patch_tool_type".into(), Value::Null);
        model.insert("experimental_supported_tools".into(), json!([]));
        model.insert("supports_search_tool".into(), false.into());
    }
    Ok(catalogue.to_string())
}
