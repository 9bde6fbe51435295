use super::*;

fn install(desktop: &Desktop, id: &str, command: &str) {
    let entry = format!("[Desktop Entry]\nType=Application\nName={id}\nExec={command}\n");
    desktop.write(&format!(".local/share/applications/{id}.desktop"), entry);
}

#[test]
fn an_app_runs_in_a_unit_of_its_own_and_outlives_the_service() {
    let desktop = Desktop::start();
    desktop.write(
        ".config/systemd/user/omatron-executor.service.d/mark.conf",
        "[Service]\nEnvironment=MARK=1\n",
    );
    desktop.sh("systemctl --user daemon-reload");
    install(&desktop, "notes", "foot --app-id notes cat");
    desktop.act(json!({"do": "launch", "app": "notes", "workspace": "3"}));
    assert_eq!((desktop.workspace(), node(&desktop, "notes")["focused"].clone()), ("3".into(), json!(true)));
    desktop.sh("systemctl --user stop omatron-executor");
    let pid = &node(&desktop, "notes")["pid"];
    assert_mentions(desktop.sh(&format!("cat /proc/{pid}/cgroup")), "/app-omatron-notes@");
    assert!(!desktop.sh(&format!("cat /proc/{pid}/environ")).contains("MARK="));

    assert_mentions(
        desktop.fail(json!({"do": "launch", "app": "photoshop"})),
        "\"photoshop\" is not installed",
    );
    install(&desktop, "broken", "false");
    assert_mentions(desktop.fail(json!({"do": "launch", "app": "broken"})), "broken failed to start");
    install(&desktop, "goodbye", "systemctl poweroff");
    assert_eq!(desktop.ctl(&["do", r#"{"do": "launch", "app": "goodbye"}"#]).code, 3);
}

#[test]
fn a_models_app_opens_on_its_own_workspace_and_never_has_the_focus() {
    let desktop = Desktop::start();
    desktop.allow(&["launch"]);
    install(&desktop, "notes", "foot --app-id notes cat");
    open_terminal(&desktop, "work", "cat");
    let mut events = desktop.spawn(&["swaymsg", "-r", "-m", "-t", "subscribe", r#"["window", "tick"]"#]);
    events.line();
    assert_eq!(desktop.act_as_model(json!({"do": "launch", "app": "notes"}))["data"]["workspace"], "10");
    desktop.sh("swaymsg -t send_tick end");
    while let Some(change) = serde_json::from_str::<Value>(&events.line()).unwrap()["change"].as_str() {
        assert_ne!(change, "focus");
    }
    assert_eq!(desktop.workspace(), "1");
}

#[test]
fn roles_and_addresses_go_to_the_defaults_or_to_omarchys_launchers() {
    let desktop = Desktop::start();
    stand_in(&desktop, "surf", "");
    install(&desktop, "surf", "surf %u");
    desktop.sh("xdg-mime default surf.desktop x-scheme-handler/https");
    desktop.act(json!({"do": "open_url", "url": "https://example.org/a%20b?c=$HOME&d=%h"}));
    let mut calls = "surf https://example.org/a%20b?c=$HOME&d=%h\n".to_owned();
    desktop.expect_in_file("calls", &calls);
    assert_mentions(desktop.fail(json!({"do": "open_url", "url": "file:///etc/passwd"})), "no http or https");
    assert_mentions(desktop.fail(json!({"do": "launch", "app": "surf", "args": ["--run"]})), "neither");
    desktop.act(json!({"do": "launch", "app": "terminal"}));
    wait_until("a terminal", || desktop.windows().len() == 1);

    stand_in(&desktop, "uwsm-app", "exec foot cat");
    for (role, launcher) in
        [("browser", "browser"), ("terminal", "terminal"), ("editor", "editor"), ("files", "nautilus")]
    {
        stand_in(&desktop, &format!("omarchy-launch-{launcher}"), "");
        desktop.act(json!({"do": "launch", "app": role}));
        calls += &format!("uwsm-app -- omarchy-launch-{launcher}\n");
    }
    desktop.expect_in_file("calls", &calls);
}

#[test]
fn a_declared_command_gets_its_slots_as_arguments_and_is_blocked_after_failing() {
    let desktop = Desktop::start();
    let commands = json!({
        "greet": {"phrases": ["greet {who}"], "run": ["echo", "hello", "{who}"]},
        "break": {"phrases": ["break things"], "run": "echo no luck >&2; exit 1"},
    });
    desktop.write(".config/omatron/commands.jsonc", commands.to_string());
    let greeted = desktop.act(json!({"do": "command", "id": "greet", "slots": {"who": "$(id); *"}}));
    assert_eq!(greeted["data"], "hello $(id); *");
    assert_mentions(desktop.fail(json!({"do": "command", "id": "break"})), "no luck");
    assert_mentions(
        desktop.fail(json!({"do": "command", "id": "break"})),
        "omatronctl commands unblock break",
    );
}
