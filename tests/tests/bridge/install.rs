use serde_json::json;
use xtask::scripted::{CLIS, Reply, ScriptedModel};

use crate::headless;

#[test]
fn installing_keeps_other_settings_and_another_server_of_the_name() {
    let desktop = headless();
    let (gemini, opencode) = (".gemini/settings.json", ".config/opencode/opencode.jsonc");
    desktop.write(gemini, json!({"mcpServers": {"desktop": {"command": "theirs"}}}).to_string());
    desktop.write(opencode, "{\n  // mine\n  \"theme\": \"dark\"\n}\n");
    let partly = desktop.ctl(&["mcp", "install", "gemini", "opencode"]);
    assert!(partly.code == 1 && partly.stderr.contains("--replace"), "{partly:?}");
    assert!(desktop.read(opencode).unwrap().contains("/omatronctl"));

    desktop.ok(&["omatronctl", "mcp", "uninstall"]);
    assert!(desktop.read(gemini).unwrap().contains("theirs"));
    let left = desktop.read(opencode).unwrap();
    assert!(left.contains("// mine") && !left.contains("omatronctl"), "{left}");

    desktop.ok(&["omatronctl", "mcp", "install", "gemini", "--replace"]);
    assert_eq!(
        desktop.json(&["cat", gemini])["mcpServers"]["desktop"]["args"],
        json!(["mcp", "--as", "gemini"])
    );
}

#[test]
fn each_agent_cli_finds_the_server_that_was_installed() {
    let desktop = headless();
    let model = ScriptedModel::start(&desktop, |_| Reply::text("unused")).unwrap();
    for cli in CLIS {
        model.serve_as(&desktop, cli, json!({})).unwrap();
    }
    let clean = |line: &str| {
        let variables = "HOME=$HOME PATH=$HOME/.local/bin:$PATH GEMINI_CLI_TRUST_WORKSPACE=true";
        desktop.sh(&format!("env -i {variables} OPENCODE_DISABLE_MODELS_FETCH=1 {line} 2>&1"))
    };
    clean("omatronctl mcp install");
    assert_eq!(clean("omatronctl mcp install").matches("registered").count(), CLIS.len());
    for (cli, state) in
        [("claude", " Connected"), ("codex", " enabled"), ("gemini", " Connected"), ("opencode", "connected")]
    {
        let listed = clean(&format!("{cli} mcp list"));
        assert!(listed.contains(&format!("mcp --as {cli}")) && listed.contains(state), "{listed}");
    }
    assert_eq!(clean("omatronctl mcp uninstall").matches("removed").count(), CLIS.len());
}
