use super::*;

#[test]
fn chords_mean_the_same_on_azerty() {
    let desktop = Desktop::start();
    desktop.sh("swaymsg input type:keyboard xkb_layout fr");
    desktop.allow(&["key", "type"]);
    desktop.open_form("form");
    desktop.act_as_model(json!({"do": "type", "text": "gone"}));
    desktop.act_as_model(json!({"do": "key", "keys": ["ctrl+a", "q", "1", "shift+w", "Home", "Delete", "End", "m"], "delay_ms": 0}));
    wait_until("the keys have arrived", || desktop.form("form")["text"] == "1Wm");

    open_terminal(&desktop, "shell", "trap 'touch ~/interrupted' INT; touch ~/ready; cat");
    desktop.wait_sh("test -e ~/ready");
    desktop.act(json!({"do": "key", "keys": ["ctrl+c"]}));
    desktop.wait_sh("test -e ~/interrupted");
}

#[test]
fn a_binding_fires_for_a_person_and_never_for_a_models_keys() {
    let desktop = Desktop::start();
    desktop.write(".config/sway/keys.conf", "bindsym F6 workspace 6\nbindsym F7 exec systemctl poweroff\n");
    desktop.sh("swaymsg reload");
    desktop.wait_sh("swaymsg 'bindsym F8 workspace 8'");
    desktop.allow(&["key"]);
    desktop.open_form("form");
    assert_mentions(desktop.fail_as_model(json!({"do": "key", "keys": ["F6"]})), "belongs to the desktop");
    // This one is in no file, so only the guard modifier stands in its way.
    desktop.act_as_model(json!({"do": "key", "keys": ["F8", "x"]}));
    desktop.expect_in_form("form", "x");
    assert_eq!(desktop.workspace(), "1");

    assert_mentions(desktop.fail(json!({"do": "key", "keys": ["F7"]})), "hard to take back");
    assert_eq!(desktop.ctl(&["do", r#"{"do": "keybind", "name": "exec systemctl poweroff"}"#]).code, 3);
    desktop.act(json!({"do": "key", "keys": ["F6"]}));
    assert_eq!(desktop.workspace(), "6");
    desktop.sh("swaymsg workspace 1");
    assert_eq!(desktop.act(json!({"do": "keybinds", "query": "work"}))["data"][0]["chord"], "F6");
    desktop.act(json!({"do": "keybind", "name": "Workspace 6"}));
    assert_eq!(desktop.workspace(), "6");
}

#[test]
fn the_clipboard_is_read_and_written_but_a_password_is_kept_from_models() {
    let desktop = Desktop::start();
    desktop.allow(&["clipboard"]);
    desktop.act_as_model(json!({"do": "clipboard_write", "text": "héllo\nthere"}));
    assert_eq!(desktop.sh("wl-paste"), "héllo\nthere");
    desktop.sh("wl-copy wörld >/dev/null 2>&1");
    assert_eq!(desktop.act_as_model(json!({"do": "clipboard_read"}))["data"], "wörld");
    desktop.sh("wl-copy -t x-kde-passwordManagerHint secret >/dev/null 2>&1");
    assert_mentions(desktop.fail_as_model(json!({"do": "clipboard_read"})), "holds a password");
}
