//! Claude Code: `--tools ""` is a true allow-list.

use omatron_protocol::Secret;
use serde_json::json;

use super::{Launch, Login, RELAY, RELAY_ARGS, Recipe, TOOL_TIMEOUT_SECONDS, folder};
use crate::dialect::StreamJson;

pub fn recipe(launch: &Launch) -> Recipe {
    let login = Login {
        file: folder("CLAUDE_CONFIG_DIR", ".claude").join(".credentials.json"),
        inside: ".claude/.credentials.json",
        variables: &[
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "ANTHROPIC_BASE_URL",
            "CLAUDE_CODE_OAUTH_TOKEN",
        ],
    };
    let flags = [
        "--print",
        "--verbose",
        "--input-format=stream-json",
        "--output-format=stream-json",
        "--include-partial-messages",
        "--strict-mcp-config",
        "--permission-mode=dontAsk",
        "--disable-slash-commands",
        "--no-session-persistence",
    ];
    let mut recipe = Recipe::new(&flags, login, StreamJson);
    recipe.option("--tools", Some(""));
    recipe.option("--setting-sources", Some(""));
    recipe.option("--system-prompt", Some(&launch.system));
    recipe.option("--model", launch.choice.model.as_ref());
    if launch.tools {
        let servers = json!({"mcpServers": {"desktop": {"command": RELAY, "args": RELAY_ARGS}}});
        recipe.option("--mcp-config", Some(servers.to_string()));
        recipe.option("--allowedTools", Some("mcp__desktop"));
        recipe.set("MCP_TOOL_TIMEOUT", Some((TOOL_TIMEOUT_SECONDS * 1000).to_string()));
    } else {
        // Someone is waiting for this answer.
        recipe.option("--effort", Some("low"));
        recipe.set("CLAUDE_CODE_MAX_RETRIES", Some("0"));
    }
    recipe.switch_on(&[
        // Otherwise "@path" in a prompt, which a model may have written, attaches that file: the login.
        "CLAUDE_CODE_DISABLE_FILE_MENTIONS",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "CLAUDE_CODE_DISABLE_MCP_TASK_BACKGROUND",
    ]);
    recipe.set("ENABLE_TOOL_SEARCH", Some("false"));
    recipe.set("ANTHROPIC_BASE_URL", launch.choice.endpoint.as_ref());
    recipe.set("ANTHROPIC_API_KEY", launch.key.as_ref().map(Secret::expose));
    recipe
}
