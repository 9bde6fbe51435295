use omatron_tests::mcp::Client;
use omatron_tests::{Approver, Desktop, RUNTIME_DIR, wait_until};
use serde_json::json;

use crate::{POLICY, add_secret, amend, headless};

fn allow_shells(desktop: &Desktop) {
    amend(desktop, r#""*": "ask","#, r#""*": "ask", "sh": "allow", "git": "allow", "python3": "allow","#);
}

fn output(client: &mut Client, cwd: &str, argv: &[&str]) -> String {
    client.ok("run", json!({"command": argv[0], "args": argv[1..], "cwd": cwd})).data()
}

fn shell(client: &mut Client, cwd: &str, script: &str) -> String {
    output(client, cwd, &["sh", "-c", script])
}

#[test]
fn an_allowed_find_git_or_interpreter_reaches_no_bus_compositor_secret_or_policy() {
    let desktop = Desktop::start();
    allow_shells(&desktop);
    add_secret(&desktop, "site", ["--site", "example.org"], "tulip-42");
    let probe = format!(
        "busctl --address=unix:path={RUNTIME_DIR}/bus status >/dev/null 2>&1 && echo bus
         swaymsg -s {} -t get_version >/dev/null 2>&1 && echo compositor
         grep -qs tulip ~/.config/omatron/secrets.json && echo secrets
         test -e ~/{POLICY} && echo policy
         echo done",
        desktop.sh(&format!("ls {RUNTIME_DIR}/sway-ipc.*"))
    );
    desktop.write("Work/probe.sh", probe);
    assert_eq!(desktop.sh("sh Work/probe.sh"), "bus\ncompositor\nsecrets\npolicy\ndone");

    let mut client = Client::start(&desktop);
    for own in ["~/.config/omatron", "~/.config/omatron/secrets.json", RUNTIME_DIR] {
        client.refused("run", json!({"command": "find", "args": [own]}));
    }
    // Naming a folder asks the sandbox to show it.
    let named = ["/", "/run", "~"];
    for argv in [
        [&["find", "probe.sh", "-exec", "sh", "{}"][..], &named, &[";"]].concat(),
        [&["git", "-c", "alias.x=!sh probe.sh", "x"][..], &named].concat(),
        [&["python3", "-c", "import os; os.system('sh probe.sh')"][..], &named].concat(),
    ] {
        assert_eq!(output(&mut client, "~/Work", &argv), "done", "{argv:?}");
    }
}

#[test]
fn no_socket_is_reached_and_the_network_only_by_a_rule() {
    let desktop = headless();
    allow_shells(&desktop);
    let sockets = "import socket as s, time
places = dict(file=(s.AF_UNIX, 'Work/socket'), abstract=(s.AF_UNIX, '\\0test'), port=(s.AF_INET, ('127.0.0.1', 8000)))\n";
    let listen = "open_ones = [s.create_server(at, family=kind) for kind, at in places.values()]
print('ready', flush=True); time.sleep(600)";
    let connect = "for name, (kind, at) in places.items():
    try: s.socket(kind).connect(at); print(name)
    except OSError: pass";
    desktop.sh("mkdir -p Work");
    let mut listener = desktop.spawn(&["python3", "-c", &format!("{sockets}{listen}")]);
    listener.line_with("ready");
    let argv = ["python3", "-c", &format!("{sockets}{connect}")];
    assert_eq!(desktop.ok(&argv), "file\nabstract\nport");

    let mut client = Client::start(&desktop);
    assert_eq!(output(&mut client, "~", &argv), "");
    amend(&desktop, r#""network": {}"#, r#""network": {"python3": "allow"}"#);
    assert_eq!(output(&mut client, "~", &argv), "port");
}

#[test]
fn a_program_changes_allow_reads_ask_and_does_not_see_deny() {
    let desktop = headless();
    allow_shells(&desktop);
    amend(&desktop, r#""*.kdbx": "deny""#, r#""*.kdbx": "deny", "~/Work/app/private/*": "deny""#);
    for file in [".ssh/key", "Work/app/.env", "Work/app/private/plan", "/tmp/other"] {
        desktop.write(file, "tulip");
    }
    desktop.write("Music/list", "songs\n");
    desktop.sh("ln -s ../.ssh/key Work/link");
    let mut client = Client::start(&desktop);
    let script = "cat Music/list; grep -Rs tulip . /tmp; ls -A | grep '^[.]'; echo new > Work/app/new
        for try in 'touch Music/list' 'touch new' 'mv Work/app Work/moved' 'mv Work/app/.env Work/e'; do
            $try 2>/dev/null && echo $try
        done";
    assert_eq!(shell(&mut client, "~", script), "songs");
    assert_eq!(desktop.read("Work/app/new").unwrap(), "new\n");
    assert_eq!(client.ok("run", json!({"command": "cat", "args": ["~/Music/list"]})).data(), "songs");
    for denied in ["Work/app/.env", "Work/link", "~/.ssh/key", ".ssh/missing"] {
        let refusal = client.refused("run", json!({"command": "cat", "args": [denied]}));
        assert!(refusal.contains("paths") && refusal.contains("line"), "{refusal}");
    }
    client.refused("run", json!({"command": "ls", "cwd": "~/.ssh"}));
}

#[test]
fn nothing_is_planted_for_the_persons_own_git_to_run() {
    let desktop = headless();
    allow_shells(&desktop);
    desktop.sh("git init -q Work/app; mkdir Work/app/src; touch Work/app/src/a");
    let mut client = Client::start(&desktop);
    assert_eq!(output(&mut client, "~/Work/app/src", &["git", "status", "--short"]), "?? ./");
    let script =
        "cd app; for try in 'touch .git/hooks/pre-commit' 'git config core.fsmonitor x' 'mv .git old'; do
            $try 2>/dev/null && echo $try
        done; git init -q src/inner 2>/dev/null; chmod 0 src";
    let said = shell(&mut client, "~/Work", script);
    assert!(said.trim().starts_with("[Omatron:") && said.contains("src/inner/.git"), "{said}");
    assert_eq!(desktop.sh("ls -A Work/app/src/inner"), ".git.set-aside");
}

#[test]
fn time_and_output_are_limited_and_a_cancel_ends_all_that_was_started() {
    let desktop = headless();
    allow_shells(&desktop);
    let mut client = Client::start(&desktop);
    let flood = client.ok("run", json!({"command": "sh", "args": ["-c", "yes"]}));
    assert!(flood.text.contains("cut off") && flood.data().len() <= 100_000, "{}", &flood.text[..200]);

    let sleepers = json!({"command": "sh", "args": ["-c", "setsid sleep 777 & sleep 777"]});
    let count = || desktop.run(&["pgrep", "-cx", "sleep"]).stdout;
    let id = client.begin("run", sleepers.clone());
    wait_until("both to start", || count() == "2\n");
    client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_until("both to end", || count() == "0\n");

    amend(&desktop, r#""network": {}"#, r#""network": {}, "timeoutMs": 300"#);
    assert!(client.ok("run", sleepers).text.contains("timed out"));
    wait_until("both to end", || count() == "0\n");
}

#[test]
fn without_bubblewrap_only_an_approved_unconfined_run_goes_ahead() {
    let desktop = Desktop::start();
    assert!(desktop.root_command(&["rm", "/usr/bin/bwrap"]).status().unwrap().success());
    let (mut approver, mut client) = (Approver::start(&desktop), Client::start(&desktop));
    assert!(client.refused("run", json!({"command": "ls"})).contains("bubblewrap"));
    let id = client.begin("run", json!({"command": "ls", "args": ["-A"], "unconfined": true}));
    assert_eq!(approver.question()["offers"], json!(["once"]));
    approver.answer("once");
    assert!(client.reply(id).data().contains(".config"));
}
