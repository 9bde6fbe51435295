use super::*;

fn window(verb: &str, class: &str, more: Value) -> Value {
    let mut action = json!({"do": "window", "action": verb, "window": class});
    action.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    action
}

fn listed(session: &Session, class: &str) -> Value {
    let list = session.act(json!({"do": "windows"}));
    let found = list["data"]["windows"].as_array().unwrap().iter().find(|window| window["class"] == class);
    found.cloned().unwrap_or_default()
}

/// Every window and layout verb with its undo, on terminals "alpha" and "beta" side by side on workspace 1.
pub fn check_every_verb(session: &Session, workspace: impl Fn() -> String, alpha_is: impl Fn(&str) -> bool) {
    let (alpha, none) = (|| listed(session, "alpha"), Value::Null);
    let act = |verb, more: &Value| session.act(window(verb, "alpha", more.clone()));
    let arrange = |verb: &str, direction: Value| {
        session.act(json!({"do": "arrange", "action": verb, "direction": direction}))
    };

    let switched = session.act(json!({"do": "workspace", "workspace": "3"}));
    assert_eq!(workspace(), "3");
    session.undo(switched);
    assert_eq!(workspace(), "1");
    session.act(json!({"do": "workspace", "workspace": "café (new)"}));
    assert_eq!(workspace(), "café (new)");
    session.act(json!({"do": "workspace", "workspace": "last"}));
    assert_eq!(workspace(), "1");

    act("focus", &none);
    for (verb, direction, focused) in [
        ("focus", json!("right"), false),
        ("focus_last", none.clone(), true),
        ("focus_next", none.clone(), false),
    ] {
        arrange(verb, direction);
        assert_eq!(alpha()["focused"], focused, "{verb}");
    }
    let place = || Some(alpha()).map(|alpha| [alpha["at"].clone(), alpha["size"].clone()]);
    let home = place();
    let changes: [&dyn Fn() -> Value; 4] = [
        &|| act("swap", &json!({"direction": "right"})),
        &|| act("shift", &json!({"direction": "right"})),
        &|| arrange("toggle_split", none.clone()),
        &|| act("resize", &json!({"x": 100, "relative": true})),
    ];
    for change in changes {
        let outcome = change();
        assert_ne!(place(), home, "{outcome}");
        session.undo(outcome);
        wait_until("the old layout", || place() == home);
    }

    for verb in ["fullscreen", "maximize", "float"] {
        let outcome = act(verb, &json!({"on": true}));
        act(verb, &json!({"on": true}));
        assert!(alpha_is(verb), "{verb}");
        session.undo(outcome);
        assert!(!alpha_is(verb), "{verb}");
    }
    assert_mentions(session.fail(window("center", "alpha", none.clone())), "float it first");
    act("float", &none);
    act("resize", &json!({"x": 400, "y": 300}));
    act("move", &json!({"x": 50, "y": 60}));
    let centred = act("center", &none);
    assert!(alpha()["at"][0].as_i64().unwrap().abs_diff(440) < 10);
    session.undo(centred);
    assert_eq!([&alpha()["at"][0], &alpha()["at"][1]], [50, 60]);
    let pinned = act("pin", &none);
    assert!(alpha_is("pin"));
    session.undo(pinned);

    let sent = act("to_workspace", &json!({"workspace": "4"}));
    assert_eq!((alpha()["workspace"].clone(), workspace()), (json!("4"), "1".into()));
    session.undo(sent);
    act("to_workspace", &json!({"workspace": "5", "follow": true}));
    assert_eq!(workspace(), "5");
    session.act(json!({"do": "arrange", "action": "gather", "workspace": "2"}));
    assert_eq!([&alpha()["workspace"], &listed(session, "beta")["workspace"]], ["2", "2"]);
}

#[test]
fn every_verb_works_and_can_be_undone_on_sway() {
    let desktop = Desktop::start();
    open_terminal(&desktop, "alpha", "cat");
    open_terminal(&desktop, "beta", "cat");
    let alpha_is = |verb: &str| match verb {
        "float" => node(&desktop, "alpha")["type"] == "floating_con",
        "pin" => node(&desktop, "alpha")["sticky"] == true,
        _ => node(&desktop, "alpha")["fullscreen_mode"] == 1,
    };
    check_every_verb(&desktop, || desktop.workspace(), alpha_is);

    desktop.sh("swaymsg create_output");
    let moved = desktop.act(json!({"do": "arrange", "action": "workspace_to_monitor", "direction": "right"}));
    assert_eq!(listed(&desktop, "beta")["monitor"], "HEADLESS-2");
    desktop.undo(moved);
    assert_eq!(listed(&desktop, "beta")["monitor"], "HEADLESS-1");

    let mut approver = Approver::start(&desktop);
    for (verb, class) in [("close", "alpha"), ("kill", "beta")] {
        let mut request = desktop.spawn(&["omatronctl", "do", &window(verb, class, Value::Null).to_string()]);
        approver.question();
        approver.answer("once");
        assert_eq!(request.finish(), 0);
    }
    wait_until("both have gone", || desktop.windows().is_empty());
}

#[test]
fn a_workspace_name_is_never_a_command() {
    let desktop = Desktop::start();
    assert_mentions(
        desktop.fail(json!({"do": "workspace", "workspace": "2\"; exec touch ran"})),
        "is no workspace",
    );
    assert_eq!(desktop.workspace(), "1");
}

#[test]
fn a_model_cannot_reach_a_denied_window_by_direction() {
    let desktop = Desktop::start();
    desktop.allow(&["manage"]);
    open_terminal(&desktop, "keepassxc", "cat");
    open_terminal(&desktop, "beta", "cat");
    desktop.fail_as_model(json!({"do": "arrange", "action": "focus", "direction": "left"}));
    desktop.fail_as_model(window("swap", "beta", json!({"direction": "left"})));
    assert_eq!(
        (node(&desktop, "beta")["focused"].clone(), node(&desktop, "keepassxc")["rect"]["x"].clone()),
        (json!(true), json!(0))
    );
}

#[test]
fn the_compositor_is_found_again_after_it_restarts() {
    let desktop = Desktop::start();
    let switch = json!({"do": "workspace", "workspace": "2"});
    desktop.act(switch.clone());
    desktop.sh("systemctl --user stop sway");
    assert_mentions(desktop.fail(switch.clone()), "Log in to Hyprland or Sway");
    desktop.sh("rm -f $SWAYSOCK; systemctl --user start sway");
    desktop.wait_sh("swaymsg nop");
    desktop.act(switch);
    assert_eq!(desktop.workspace(), "2");
}

#[test]
fn every_method_refuses_a_caller_that_is_not_policy() {
    let desktop = Desktop::start();
    let action = json!({"do": "workspace", "workspace": "2"});
    let origin = json!({"kind": "person", "via": "typed"});
    let work = json!({"id": "1", "origin": origin, "action": action, "target": {"workspace": {"name": "2"}}, "terms": {}});
    let (action, origin, work) = (action.to_string(), origin.to_string(), work.to_string());
    let calls: [&[&str]; 5] = [
        &["Resolve", "ss", &action, &origin],
        &["Survey", "b", "false"],
        &["Locked"],
        &["Perform", "s", &work],
        &["Cancel", "s", ""],
    ];
    for call in calls {
        let start = [
            "busctl",
            "--user",
            "call",
            "org.omatron.Executor1",
            "/org/omatron/Executor1",
            "org.omatron.Executor1",
        ];
        assert_mentions(complaint(desktop.run(&[&start, call].concat())), "only from org.omatron.Policy1");
    }
    assert_eq!(desktop.workspace(), "1");
}
