use super::*;

/// hyprctl gives up after five seconds, which a busy machine can take.
fn clients(vm: &Hyprland) -> Vec<Value> {
    serde_json::from_str(&vm.wait_sh("hyprctl -j clients")).unwrap()
}

fn open_terminal(vm: &Hyprland, class: &str) {
    vm.launch(&["foot", "--app-id", class, "sh", "-c", &format!("cat >~/{class}")]);
    wait_until(class, || clients(vm).iter().any(|client| client["class"] == class));
}

#[test]
fn every_verb_works_and_can_be_undone() {
    let vm = Hyprland::with(Options::default(), Services::Native);
    vm.eval("hl.config({dwindle = {force_split = 2, preserve_split = true}})");
    open_terminal(&vm, "alpha");
    open_terminal(&vm, "beta");
    let alpha_is = |verb: &str| {
        let alpha = clients(&vm).into_iter().find(|client| client["class"] == "alpha").unwrap();
        match verb {
            "float" => alpha["floating"] == true,
            "pin" => alpha["pinned"] == true,
            "maximize" => alpha["fullscreen"] == 1,
            _ => alpha["fullscreen"] == 2,
        }
    };
    windows::check_every_verb(&vm.native, || vm.workspace(), alpha_is);
}

/// One test, because the services run inside the machine, which is slow.
#[test]
fn typing_launching_clicks_and_layers() {
    let vm = Hyprland::start();
    let clients = || clients(&vm);

    // Super is still down when the text is ready, and Super+W would switch the workspace.
    vm.eval(r#"hl.bind("SUPER + W", hl.dsp.focus({workspace = "7"}), {description = "Seventh heaven"})"#);
    open_terminal(&vm, "beta");
    vm.press("meta_l");
    let words = json!({"do": "dictate", "window": "beta", "text": "what is Straße 漢字", "submit": true});
    let mut dictation = vm.spawn(&["omatronctl", "do", &words.to_string()]);
    vm.wait_sh("hyprctl binds | grep 'modmask: 32'");
    assert_eq!(vm.read("beta").unwrap(), "");
    vm.release("meta_l");
    assert_eq!(dictation.finish(), 0);
    vm.expect_in_file("beta", "what is Straße 漢字\n");
    assert_eq!(vm.workspace(), "1");

    vm.allow(&["type", "key", "mouse", "launch"]);
    vm.write("form.py", include_str!("form.py"));
    let entry = format!(
        "[Desktop Entry]\nType=Application\nName=Form\nExec=env NO_AT_BRIDGE=1 python3 {HOME}/form.py form\n"
    );
    vm.write(".local/share/applications/form.desktop", entry);
    vm.act_as_model(json!({"do": "launch", "app": "form"}));
    let form = wait_for("the form", || clients().into_iter().find(|client| client["class"] == "form"));
    assert_eq!((form["workspace"]["id"].clone(), vm.workspace()), (json!(10), "1".into()));
    vm.act_as_model(json!({"do": "type", "window": "form", "text": "one\ntwo"}));
    vm.expect_in_form("form", "one\ntwo");
    assert_eq!(vm.workspace(), "1");
    vm.act_as_model(json!({"do": "window", "window": "form", "action": "focus"}));
    vm.act_as_model(json!({"do": "key", "keys": ["ctrl+a", "x"]}));
    wait_until("the text is replaced", || vm.form("form")["text"] == "x");
    let at = |axis: usize| form["at"][axis].as_i64().unwrap() + 50;
    let click = json!({"do": "mouse", "action": "click", "x": at(0), "y": at(1)});
    vm.act_as_model(click.clone());
    wait_until("the click", || vm.form("form")["buttons"][1] == json!(["up", 1, 50, 50]));

    vm.write("layers.qml", include_str!("layers.qml"));
    vm.launch(&["env", "QT_QUICK_BACKEND=software", "quickshell", "-p", &format!("{HOME}/layers.qml")]);
    vm.wait_sh("hyprctl layers | grep omatron-hud && hyprctl layers | grep omatron-glow");
    let masked = || vm.act_as_model(json!({"do": "screenshot"}))["data"]["masked"].clone();
    assert_eq!(masked(), 0);
    vm.act_as_model(click.clone());
    wait_until("a click through the clear layers", || {
        vm.form("form")["buttons"].as_array().unwrap().len() >= 4
    });

    vm.ok(&["quickshell", "ipc", "-p", &format!("{HOME}/layers.qml"), "call", "card", "open"]);
    vm.wait_sh("hyprctl layers | grep omatron-approval");
    assert_mentions(
        vm.fail_as_model(json!({"do": "key", "keys": ["Return"]})),
        "omatron-approval has the keyboard",
    );
    assert_mentions(vm.fail_as_model(click), "only to an app's window");
    assert_eq!(masked(), 1);

    vm.act(json!({"do": "keybind", "name": "seventh heaven"}));
    assert_eq!(vm.workspace(), "7");
    vm.act(json!({"do": "window", "window": "form", "action": "close"}));
    wait_until("the form has closed", || clients().len() == 1);
}
