//! Gemini CLI does not offer the tools that its own policy denies.

use omatron_protocol::Secret;
use serde_json::json;

use super::{HOME, Launch, Login, RELAY, RELAY_ARGS, Recipe, TOOL_TIMEOUT_SECONDS, folder};
use crate::dialect::Acp;

/// The second rule decides what is offered and the third what may be called. No other server is allowed.
const POLICY: &str = r#"rule = [
  { toolName = "*", decision = "deny", priority = 900 },
  { toolName = "*", mcpName = "desktop", decision = "allow", priority = 950 },
  { toolName = "mcp_*", decision = "allow", priority = 950 },
]"#;

pub fn recipe(launch: &Launch) -> Recipe {
    let login = Login {
        file: folder("GEMINI_CLI_HOME", "").join(".gemini/oauth_creds.json"),
        inside: ".gemini/oauth_creds.json",
        variables: &["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT"],
    };
    let by_login = launch.key.is_none() && login.file.exists();
    let mut settings = json!({
        "general": {"enableAutoUpdate": false},
        "privacy": {"usageStatisticsEnabled": false},
        "security": {
            "auth": {"selectedType": if by_login { "oauth-personal" } else { "gemini-api-key" }},
            "folderTrust": {"enabled": false},
        },
    });
    if launch.tools {
        let timeout = TOOL_TIMEOUT_SECONDS * 1000;
        settings["mcpServers"]["desktop"] =
            json!({"command": RELAY, "args": RELAY_ARGS, "trust": true, "timeout": timeout});
    } else {
        // Someone is waiting for this answer.
        settings["general"]["maxAttempts"] = 1.into();
    }
    let flags = ["--acp", "--skip-trust", "--extensions=none", "--allowed-mcp-server-names=desktop"];
    let mut recipe = Recipe::new(&flags, login, Acp::default());
    recipe.option("--policy", Some(format!("{HOME}/policy.toml")));
    recipe.option("--model", launch.choice.model.as_ref());
    recipe.set("GEMINI_SYSTEM_MD", Some(format!("{HOME}/system.md")));
    recipe.set("GEMINI_CLI_NO_RELAUNCH", Some("true"));
    recipe.set("GOOGLE_GEMINI_BASE_URL", launch.choice.endpoint.as_ref());
    recipe.set("GEMINI_API_KEY", launch.key.as_ref().map(Secret::expose));
    recipe.files = vec![
        (".gemini/settings.json", settings.to_string()),
        ("policy.toml", POLICY.into()),
        ("system.md", launch.system.clone()),
    ];
    recipe
}
