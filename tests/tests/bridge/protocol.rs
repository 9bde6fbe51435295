use omatron_tests::mcp::Client;
use omatron_tests::{Approver, Desktop, wait_until};
use serde_json::json;

use crate::{amend, headless};

#[test]
fn a_client_is_offered_only_what_it_could_use_and_its_own_name_only_narrows() {
    let desktop = headless();
    amend(&desktop, r#""agents": {}"#, r#""agents": {"full": "allow", "reader": {"observe": "allow"}}"#);
    let offered = |identity, claimed| Client::start_as(&desktop, identity, claimed).tools();
    let has = |tools: &[String], name| tools.contains(&format!("desktop_{name}"));
    let full = offered("full", "any");
    assert!(has(&full, "run") && !has(&full, "delegate") && !has(&full, "command"), "{full:?}");
    for tools in [offered("reader", "full"), offered("full", "reader")] {
        assert!(has(&tools, "windows") && !has(&tools, "run") && !has(&tools, "type"), "{tools:?}");
    }
    assert_eq!(offered("stranger", "full"), [""; 0]);
    let refusal = Client::start_as(&desktop, "reader", "full").refused("run", json!({"command": "ls"}));
    assert!(refusal.contains("agents") && refusal.contains("line"), "{refusal}");
}

#[test]
fn a_waiting_call_sends_progress_and_is_withdrawn_by_a_cancel_or_by_leaving() {
    let desktop = headless();
    let (mut approver, mut client) = (Approver::start(&desktop), Client::start(&desktop));
    let write = json!({"path": "~/asked.txt", "content": "new line\n"});
    let id = client.begin("write", write.clone());
    assert!(approver.question().to_string().contains("+new line"));
    client.process.line_with("notifications/progress");
    client.notify("notifications/cancelled", json!({"requestId": id}));
    approver.withdrawal();

    client.begin("write", write);
    approver.question();
    drop(client);
    approver.withdrawal();
    assert_eq!(desktop.read("asked.txt"), None);
}

#[test]
fn a_client_that_closes_only_its_input_still_gets_its_answer() {
    let desktop = headless();
    let mut client = Client::start(&desktop);
    let id = client.begin("run", json!({"command": "echo", "args": ["last"]}));
    assert_eq!(client.process.finish(), 0);
    assert_eq!(client.reply(id).data(), "last");
}

#[test]
fn a_grant_for_the_task_ends_with_its_stream() {
    let desktop = headless();
    let (mut approver, mut client) = (Approver::start(&desktop), Client::start(&desktop));
    let id = client.begin("run", json!({"command": "true"}));
    approver.question();
    approver.answer("task");
    assert!(!client.reply(id).is_error);
    client.ok("run", json!({"command": "true"}));
    let is_listed = || desktop.ok(&["omatronctl", "grants"]).contains("the program true");
    assert!(is_listed());
    assert_eq!(client.process.finish(), 0);
    wait_until("the grant to end", || !is_listed());
}

#[test]
fn a_client_outlives_the_bridge_and_nothing_is_sent_twice() {
    let desktop = headless();
    let (mut approver, mut client) = (Approver::start(&desktop), Client::start(&desktop));
    let id = client.begin("write", json!({"path": "~/asked.txt", "content": "a"}));
    approver.question();
    desktop.sh("systemctl --user kill --signal=KILL omatron-mcp-bridge");
    assert!(client.reply(id).text.contains("may or may not have been done"));
    approver.withdrawal();
    assert_eq!(client.ok("run", json!({"command": "echo", "args": ["back"]})).data(), "back");
    assert_eq!(desktop.read("asked.txt"), None);
}

#[test]
fn steps_stop_at_a_refusal_and_tell_what_was_done() {
    let desktop = Desktop::start();
    let mut client = Client::start(&desktop);
    let switch = |to| json!({"tool": "desktop_workspace", "arguments": {"workspace": to}});
    let looked = client.ok("steps", json!({"steps": [switch(2), switch(3)], "look": "windows"}));
    assert!(looked.data().contains("monitors"), "{}", looked.text);
    let denied = json!({"tool": "desktop_write", "arguments": {"path": "~/.bashrc", "content": ""}});
    let refusal = client.refused("steps", json!({"steps": [switch(4), denied, switch(5)]}));
    assert!(refusal.contains("step 2 of 3") && refusal.contains("orkspace 4"), "{refusal}");
    assert_eq!(desktop.workspace(), "4");
}

#[test]
fn a_bad_line_or_call_leaves_the_stream_working() {
    let desktop = headless();
    let mut client = Client::start(&desktop);
    client.process.send("{not json");
    assert!(client.call("nothing", json!({})).text.starts_with("INVALID: there is no tool"));
    assert!(client.call("run", json!({"comand": "ls"})).text.contains(r#"it takes ["command""#));
    assert!(client.call("run", json!({"command": "ls -l"})).text.contains("the program alone"));
    assert!(client.ok("policy", json!({})).text.contains("observe"));
}

#[test]
fn a_declared_command_is_a_tool_that_asks_every_time() {
    let desktop = headless();
    let commands = json!({
        "note.add": {"phrases": "jot {word}", "description": "Jot a word", "run": "echo \"$1\" > ~/jotted"},
        "plain": {"phrases": "do the thing", "run": ["true"]},
    });
    desktop.write(".config/omatron/commands.jsonc", commands.to_string());
    let (mut approver, mut client) = (Approver::start(&desktop), Client::start(&desktop));
    let declared: Vec<_> = client.tools().into_iter().filter(|name| name.starts_with("command_")).collect();
    assert_eq!(declared, ["command_note_add", "command_plain"]);
    let id = client.begin("command_note_add", json!({"word": "tea"}));
    assert_eq!(approver.question()["offers"], json!(["once"]));
    approver.answer("once");
    assert!(!client.reply(id).is_error);
    assert_eq!(desktop.read("jotted").unwrap(), "tea\n");
}

#[test]
fn a_models_write_to_the_memory_is_shown_and_holds_nothing_private() {
    let desktop = Desktop::start();
    desktop.launch(&["mako"]);
    desktop.wait_sh("makoctl list");
    crate::add_secret(&desktop, "site", ["--site", "example.org"], "plain words");
    let mut client = Client::start(&desktop);
    client.ok("memory", json!({"action": "remember", "key": "Editor", "text": "helix"}));
    assert!(desktop.sh("makoctl list").contains("changed Omatron's memory"));
    for text in ["mail sam@example.org", "the password is tulip", "say plain words"] {
        client.refused("memory", json!({"action": "note", "text": text}));
    }
    assert_eq!(client.ok("memory", json!({"action": "recall"})).data(), "editor: helix");
    let stored = desktop.json(&["omatronctl", "memory", "--json"]);
    assert_eq!(stored, json!({"preferences": {"editor": "helix"}, "notes": []}));
    assert!(!desktop.ctl(&["audit", "--json"]).stdout.contains("tulip"));
    assert_eq!(desktop.ok(&["omatronctl", "memory", "forget", "editor"]), "Forgot editor: helix");
}
