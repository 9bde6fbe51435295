//! The gate's promises, against the real bus and compositor.

use omatron_tests::*;
use serde_json::{Value, json};

const POLICY: &str = ".config/omatron/policy.jsonc";

fn to_workspace(name: &str) -> String {
    json!({"do": "workspace", "workspace": name}).to_string()
}

fn set(desktop: &Desktop, words: &[&str]) {
    desktop.ok(&[&["omatronctl", "policy", "set"], words].concat());
}

fn as_model(desktop: &Desktop, action: &str) -> Process {
    desktop.spawn(&["omatronctl", "do", "--model", action])
}

fn audit(desktop: &Desktop) -> Vec<Value> {
    desktop.json_lines(&["omatronctl", "audit", "--json"])
}

fn last_rule(desktop: &Desktop) -> String {
    audit(desktop).pop().unwrap()["rule"].as_str().unwrap().into()
}

fn call(desktop: &Desktop, service: &str, method: &[&str]) -> Output {
    let (name, path) = (format!("org.omatron.{service}"), format!("/org/omatron/{service}"));
    desktop.run(&[&["busctl", "--user", "call", &name, &path, &name], method].concat())
}

/// A desktop on which a model must ask to switch workspaces.
fn asking() -> (Desktop, Approver) {
    let desktop = Desktop::start();
    set(&desktop, &["capabilities.workspace", "ask"]);
    let approver = Approver::start(&desktop);
    (desktop, approver)
}

#[test]
fn a_request_is_audited_before_it_runs_and_not_run_without_the_log() {
    let desktop = Desktop::start();
    assert_eq!(desktop.ctl(&["say", "workspace three"]).code, 0);
    let entries = audit(&desktop);
    assert_eq!((&entries[0]["event"], &entries[1]["event"]), (&json!("allowed"), &json!("done")));
    assert_eq!((&entries[0]["origin"], &entries[0]["heard"]), (&json!("person"), &json!("workspace three")));
    assert_eq!(desktop.sh("stat -c %a .local/state/omatron/audit.jsonl"), "600");

    desktop.sh("chmod 0 .local/state/omatron/audit.jsonl");
    let refused = desktop.ctl(&["say", "workspace four"]);
    assert!(refused.code == 3 && refused.stderr.contains("audit log"), "{}", refused.stderr);
    assert_eq!(desktop.workspace(), "3");
}

#[test]
fn the_kill_switch_and_a_broken_policy_stop_everything_at_once() {
    let desktop = Desktop::start();
    let refusal = || {
        let answer = desktop.ctl(&["say", "workspace 2"]);
        assert_eq!((answer.code, desktop.workspace()), (3, "1".into()));
        answer.stderr
    };
    desktop.ok(&["omatronctl", "say", "workspace 1"]);
    desktop.ok(&["omatronctl", "off"]);
    assert!(refusal().contains("omatronctl on"));
    desktop.ok(&["omatronctl", "on"]);

    let shipped = desktop.read(POLICY).unwrap();
    desktop.write(POLICY, "{\n\"enabled\": true\n\"apps\": {}}");
    assert!(refusal().contains("policy.jsonc, line 2"));
    desktop.ok(&["rm", POLICY]);
    assert!(refusal().contains("omatronctl setup"));
    assert_eq!(desktop.ok(&["omatronctl", "audit", "--refused"]).lines().count(), 3);

    desktop.write(POLICY, shipped);
    assert_eq!(desktop.ctl(&["say", "workspace 2"]).code, 0);
}

#[test]
fn a_stranger_on_the_bus_is_a_model_and_reaches_nothing_behind_the_gate() {
    let desktop = Desktop::start();
    set(&desktop, &["capabilities.workspace", "deny"]);
    let (person, action) =
        (json!({"kind": "person", "via": "typed"}), json!({"do": "workspace", "workspace": "2"}));
    let request = json!({"origin": person, "actions": [action]}).to_string();
    assert!(call(&desktop, "Policy1", &["Request", "s", &request]).stderr.contains("is deny"));
    assert_eq!(audit(&desktop)[0]["origin"], "model");
    assert!(call(&desktop, "Policy1", &["Survey", "b", "false"]).stderr.contains("only Omatron's own"));
    assert!(call(&desktop, "Policy1", &["RecordSent", "ss", "a", "b"]).stderr.contains("only Omatron's own"));

    let work = json!({"id": "1", "origin": person, "action": action, "target": {}, "terms": {}}).to_string();
    for service in ["Executor1", "Scheduler1", "Agent1"] {
        assert!(
            call(&desktop, service, &["Perform", "s", &work])
                .stderr
                .contains("only from org.omatron.Policy1")
        );
    }
    for method in [
        &["Survey", "b", "false"][..],
        &["Resolve", "ss", &action.to_string(), &person.to_string()],
        &["Locked"],
    ] {
        assert!(call(&desktop, "Executor1", method).stderr.contains("only from org.omatron.Policy1"));
    }
    assert_eq!(desktop.workspace(), "1");

    // With REPLACE_EXISTING and DO_NOT_QUEUE, 3 is "exists".
    let bus = "org.freedesktop.DBus";
    assert_eq!(
        desktop.sh(&format!("busctl --user call {bus} / {bus} RequestName su org.omatron.Policy1 6")),
        "u 3"
    );
}

#[test]
fn a_terminal_answers_for_its_own_request_and_for_others_with_approve() {
    let desktop = Desktop::start();
    set(&desktop, &["person.workspace", "ask"]);
    let alone = desktop.ctl(&["say", "workspace 2"]);
    assert!(alone.code == 3 && alone.stderr.contains("omatronctl approve"), "{}", alone.stderr);

    let on_terminal = |command: &str| desktop.spawn(&["script", "-qec", command, "/dev/null"]);
    for (answer, code, workspace) in [("", 3, "1"), ("always", 3, "1"), ("y", 0, "2")] {
        let mut terminal = on_terminal("omatronctl say 'workspace 2'");
        terminal.line_with("Rule: person");
        terminal.send(answer);
        assert_eq!((terminal.finish(), desktop.workspace()), (code, workspace.into()));
    }

    let mut terminal = on_terminal("omatronctl approve");
    terminal.line_with("Waiting");
    let mut request = desktop.spawn(&["omatronctl", "say", "workspace 3"]);
    terminal.line_with("Switch to workspace 3");
    terminal.send("yes");
    assert_eq!((request.finish(), desktop.workspace()), (0, "3".into()));
}

#[test]
fn grants_are_narrow_listed_and_revocable_and_never_cover_a_danger() {
    let (desktop, mut approver) = asking();
    let mut request = as_model(&desktop, &to_workspace("2"));
    let question = approver.question();
    assert_eq!(question["offers"], json!(["once", "task", "always"]));
    assert!(question["steps"][0]["rule"].as_str().unwrap().contains("policy.jsonc line"));
    approver.answer("always");
    assert_eq!(request.finish(), 0);
    assert_eq!(as_model(&desktop, &to_workspace("3")).finish(), 0);
    assert!(desktop.ok(&["omatronctl", "grants"]).contains("1  agent: workspace"));

    desktop.open(&["foot"]);
    let mut request = as_model(&desktop, r#"{"do": "window", "action": "close"}"#);
    assert_eq!(approver.question()["offers"], json!(["once"]));
    approver.answer("always");
    assert_eq!((request.finish(), desktop.windows().len()), (3, 1));

    desktop.ok(&["omatronctl", "revoke", "1"]);
    let mut request = as_model(&desktop, &to_workspace("4"));
    approver.question();
    approver.answer("deny");
    assert_eq!((request.finish(), desktop.workspace()), (3, "3".into()));
}

#[test]
fn a_lease_has_a_ceiling_and_ends_with_nothing_running() {
    let desktop = Desktop::start();
    set(&desktop, &["capabilities.workspace", "ask"]);
    assert_eq!(desktop.ctl(&["lease", "61"]).code, 3);
    desktop.ok(&["omatronctl", "lease", "60"]);
    assert_eq!(as_model(&desktop, &to_workspace("2")).finish(), 0);
    desktop.sh("systemctl --user stop 'omatron-*'; cd .local/state/omatron; jq '.grantedAt -= 3600000' lease.json > a; mv a lease.json");
    assert_eq!(as_model(&desktop, &to_workspace("3")).finish(), 3);
}

#[test]
fn a_window_that_changes_during_an_approval_is_not_acted_on() {
    let (desktop, mut approver) = asking();
    let close = r#"{"do": "window", "action": "close"}"#;
    let first = desktop.open(&["foot"]);
    let mut request = as_model(&desktop, close);
    approver.question();
    let second = desktop.open(&["foot"]);
    approver.answer("once");
    assert_eq!(request.finish(), 0);
    wait_until("the approved window alone to close", || desktop.windows().len() == 1);
    assert!(desktop.windows()[0]["id"] == second["id"] && first["id"] != second["id"]);

    let mut request = as_model(&desktop, close);
    approver.question();
    desktop.ok(&["swaymsg", "kill"]);
    desktop.open(&["foot"]);
    wait_until("the window to be replaced", || desktop.windows().len() == 1);
    approver.answer("once");
    assert_eq!((request.finish(), desktop.windows().len()), (3, 1));

    set(&desktop, &["apps", "class:page", "allow"]);
    desktop.open(&[
        "foot",
        "--app-id=page",
        "sh",
        "-c",
        r"until [ -e go ]; do sleep .05; done; printf '\033]0;Bank\a'; cat",
    ]);
    let mut request = as_model(&desktop, r#"{"do": "type", "text": "hello"}"#);
    assert_eq!(approver.question()["steps"][0]["detail"], "hello");
    desktop.write("go", "");
    wait_until("the new title", || desktop.windows().iter().any(|window| window["name"] == "Bank"));
    approver.answer("once");
    assert_eq!(request.finish(), 3);
    assert!(last_rule(&desktop).contains("target changed"));
}

#[test]
fn an_approval_falls_with_the_rules_the_switch_a_cancel_the_lock_or_its_asker() {
    let (desktop, mut approver) = asking();
    let mut request = as_model(&desktop, &to_workspace("2"));
    approver.question();
    set(&desktop, &["capabilities.mouse", "deny"]);
    approver.answer("once");
    assert_eq!(request.finish(), 3);
    assert!(last_rule(&desktop).contains("policy changed"));

    let request = as_model(&desktop, &to_workspace("2"));
    approver.question();
    desktop.sh("kill $(pgrep -f '^omatronctl do')");
    approver.withdrawal();
    drop(request);

    for interruption in
        ["touch .local/state/omatron/disabled", "omatronctl cancel", "swaylock -f >/dev/null 2>&1"]
    {
        let mut request = as_model(&desktop, &to_workspace("2"));
        approver.question();
        desktop.sh(interruption);
        approver.withdrawal();
        assert_eq!((request.finish(), desktop.workspace()), (3, "1".into()), "{interruption}");
        desktop.ok(&["omatronctl", "on"]);
    }
    assert!(desktop.ctl(&["say", "workspace 2"]).stderr.contains("locked"));
    assert_eq!(as_model(&desktop, r#"{"do": "run", "command": "date"}"#).finish(), 0);
}

#[test]
fn while_an_approval_waits_no_model_input_reaches_the_desktop() {
    let (desktop, mut approver) = asking();
    desktop.open(&["foot"]);
    let focus = r#"{"do": "window", "action": "focus"}"#;
    let mut request = as_model(&desktop, &to_workspace("1"));
    approver.question();
    assert!(desktop.ctl(&["do", "--model", focus]).stderr.contains("approval is waiting"));
    assert_eq!(desktop.ctl(&["do", focus]).code, 0);
    approver.answer("deny");
    assert_eq!(request.finish(), 3);
    assert_eq!(desktop.ctl(&["do", "--model", focus]).code, 0);
}

#[test]
fn a_list_with_one_denied_step_runs_none() {
    let desktop = Desktop::start();
    let denied = r#"{"do": "write", "path": "~/.ssh/config", "content": ""}"#;
    assert_eq!(desktop.ctl(&["do", "--model", &to_workspace("2"), denied]).code, 3);
    assert_eq!(desktop.workspace(), "1");
}

#[test]
fn a_denied_title_leaks_nowhere_and_no_title_forges_the_log() {
    let desktop = Desktop::start();
    desktop.open(&["foot", "--app-id=1Password", "--title=Vault of Mars", "cat"]);
    let attempts = [
        json!({"do": "windows"}),
        json!({"do": "window", "action": "focus"}),
        json!({"do": "window", "action": "focus", "window": "1password"}),
        json!({"do": "screenshot", "target": "active"}),
        json!({"do": "mouse", "action": "click", "x": 50, "y": 50}),
        json!({"do": "arrange", "action": "gather", "workspace": "2"}),
    ];
    for attempt in attempts {
        let answer = desktop.ctl(&["do", "--model", &attempt.to_string()]);
        assert_eq!(answer.code, if attempt["do"] == "windows" { 0 } else { 3 }, "{attempt}");
        assert!(!(answer.stdout + &answer.stderr).contains("Mars"), "{attempt}");
    }
    let probe = |title: &str| {
        desktop.ctl(&["do", "--model", &json!({"do": "read_window", "window": title}).to_string()]).code
    };
    assert_eq!(probe("Vault"), probe("No such"));

    let forged = "x\"}\n{\"event\":\"allowed\",\"who\":\"forger\"}\u{1b}[2J";
    desktop.open(&["foot", &format!("--app-id={forged}"), &format!("--title={forged}"), "cat"]);
    desktop.ok(&["omatronctl", "do", r#"{"do": "window", "action": "focus"}"#]);
    assert!(audit(&desktop).iter().all(|entry| entry["who"] != "forger"));
    let shown = desktop.ok(&["omatronctl", "audit"]);
    assert!(
        shown.lines().all(|line| line.starts_with("20"))
            && !shown.contains(['\u{1b}'])
            && !shown.contains("Mars")
    );
}

#[test]
fn a_secret_is_typed_by_name_into_its_app_and_shows_nowhere() {
    let desktop = Desktop::start();
    assert_eq!(
        desktop.run_with_stdin(&["omatronctl", "secret", "add", "pin", "--app", "bank"], "hunter2-é\n").code,
        0
    );
    set(&desktop, &["capabilities.secret", "allow"]);
    set(&desktop, &["apps", "tag:terminal", "allow"]);
    let typed = r#"{"do": "type_secret", "name": "pin", "submit": true}"#;
    desktop.open(&["foot", "--app-id=other", "cat"]);
    assert_eq!(desktop.ctl(&["do", "--model", typed]).code, 3);
    desktop.open(&["foot", "--app-id=bank", "sh", "-c", "cat > typed"]);
    let answers = desktop.ok(&["omatronctl", "do", "--model", typed, r#"{"do": "policy"}"#]);
    wait_until("the secret to arrive", || desktop.read("typed").as_deref() == Some("hunter2-é\n"));
    let shown = [
        answers,
        desktop.ok(&["omatronctl", "secret", "list"]),
        desktop.ok(&["omatronctl", "audit", "--json"]),
        desktop.journal(),
    ];
    assert!(shown[0].contains("Secret pin: for bank") && shown.iter().all(|text| !text.contains("hunter2")));
}

#[test]
fn audit_follows_and_filters() {
    let desktop = Desktop::start();
    let mut follower =
        desktop.spawn(&["omatronctl", "audit", "--follow", "--origin", "model", "--since", "1h"]);
    desktop.ok(&["omatronctl", "say", "workspace 2"]);
    desktop.ok(&["omatronctl", "do", "--model", &to_workspace("3")]);
    assert!(follower.line().contains("agent: Switch to workspace 3"));
    desktop.sh("cd .local/state/omatron; mv audit.jsonl audit.1.jsonl");
    desktop.ok(&["omatronctl", "do", "--model", &to_workspace("4")]);
    assert!(follower.line().contains("agent: Switch to workspace 4"));
    assert_eq!(desktop.ok(&["omatronctl", "audit", "--grep", "WORKSPACE", "-n", "2"]).lines().count(), 2);
}

#[test]
fn the_last_entries_are_found_however_far_back_they_lie() {
    let desktop = Desktop::start();
    desktop.sh("omatronctl say workspace 2; omatronctl say workspace 3; cd .local/state/omatron
        yes \"$(tail -1 audit.jsonl)\" | head -20000 >>audit.jsonl; omatronctl say workspace 4");
    let last = |options: &str| {
        desktop.sh(&format!("omatronctl audit --json {options} | jq -r .effect | uniq -c | xargs"))
    };
    assert_eq!(last("-n 15002"), "15000 Switch to workspace 3 2 Switch to workspace 4");
    assert_eq!(last("-n 5 --grep 'workspace 2'"), "2 Switch to workspace 2");
}

/// Each request appends its own number, and one service is killed a little later each time.
#[test]
fn killing_a_service_at_any_step_leaves_nothing_unaudited_or_done_twice() {
    let desktop = Desktop::start();
    desktop.ok(&["omatronctl", "commands", "set", "mark {n:number}", "--script", "echo $1 >> ~/marks"]);
    desktop.sh(r#"
        services=(intent policy executor)
        for n in $(seq 1 45); do
            omatronctl say 'workspace 1' || omatronctl say 'workspace 1'
            victim=$(systemctl --user show --value -p MainPID omatron-${services[n % 3]})
            omatronctl say "mark $n" &
            sleep 0.$(printf %03d $((n / 3 * 3)))
            kill -KILL $victim
            wait $! || true
            while kill -0 $victim; do sleep .01; done
            omatronctl commands unblock mark-n
        done 2>/dev/null
        omatronctl say 'mark 46'"#);
    let entries = audit(&desktop);
    let marks = desktop.read("marks").unwrap();
    assert!(marks.ends_with("46\n"));
    for mark in marks.lines() {
        let allowed = entries
            .iter()
            .filter(|entry| entry["event"] == "allowed" && entry["heard"] == format!("mark {mark}"));
        assert_eq!(
            (marks.lines().filter(|line| *line == mark).count(), allowed.count()),
            (1, 1),
            "mark {mark}"
        );
    }
}

/// The calls come at gaps that straddle the moment of the exit.
#[test]
fn a_call_that_meets_an_idle_exit_is_not_lost() {
    let desktop = Desktop::start();
    desktop.set("idleSeconds", "1");
    desktop.sh(
        r#"for gap in $(seq 0.976 0.003 1.012); do omatronctl say "workspace 2" || exit; sleep $gap; done"#,
    );
    assert_eq!(audit(&desktop).len(), 26);
    desktop.wait_sh("omatronctl status --json | jq -e '.running == []'");
}
