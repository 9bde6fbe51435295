//! From the key to the compositor.

use omatron_tests::{Desktop, Hyprland, Options, Profile, SPEECH, Session, said, wait_until};

fn running(session: &Session) -> String {
    session.run(&["pgrep", "--list-name", "^omatron"]).stdout
}

/// The keybinds that setup prints, with no Omatron process left behind.
fn printed_keybinds(session: &Session, options: &[&str]) -> String {
    let printed = session.ok(&[&["omatronctl", "setup", "--yes"], options].concat());
    session.ok(&["systemctl", "--user", "stop", "omatron-*"]);
    assert_eq!(running(session), "");
    let block = printed.split("\n\n").find(|paragraph| paragraph.contains("org.omatron.Speech1"));
    format!("{}\n", block.expect(&printed))
}

#[test]
fn a_held_key_and_workspace_three_switch_sway() {
    let desktop = Desktop::with_voice();
    desktop.write(".config/sway/omatron.conf", printed_keybinds(&desktop, &["--prompt-key", "none"]));
    desktop.ok(&["swaymsg", "reload"]);
    let mut key = desktop.spawn(&["wtype", "-s", "200", "-P", "F10", "-", "-p", "F10"]);
    desktop.speak("Workspace three.");
    assert_eq!(desktop.workspace(), "1", "nothing happens while the key is held");
    key.finish();
    wait_until("workspace 3", || desktop.workspace() == "3");
    wait_until("a closed microphone", || !desktop.is_recording());
}

#[test]
fn a_held_key_and_workspace_three_switch_hyprland() {
    let hyprland = Hyprland::with_voice();
    let native = &hyprland.native;
    let configuration = hyprland.read(".config/hypr/hyprland.lua").unwrap();
    let voxtype =
        "hl.bind('F9', hl.dsp.exec_cmd('voxtype record start'), { description = 'Start dictation' })\n";
    let load = |keybinds: &str| {
        hyprland.write(".config/hypr/hyprland.lua", format!("{configuration}{voxtype}{keybinds}"));
        hyprland.ok(&["hyprctl", "reload"]);
        assert_eq!(hyprland.ok(&["hyprctl", "configerrors"]).trim(), "");
    };
    load("");
    let advice = native.ok(&["omatronctl", "setup", "--yes"]);
    assert!(advice.contains("F9 is bound to \"Start dictation\""), "{advice}");

    // Pasted twice, as happens.
    load(&printed_keybinds(native, &[]).repeat(2));
    hyprland.press("f10");
    native.speak("Workspace three.");
    hyprland.release("f10");
    wait_until("workspace 3", || hyprland.workspace() == "3");
    let report = native.ok(&["omatronctl", "doctor"]);
    assert!(report.contains("F10 command, F9 dictate, SUPER+F1 prompt, SUPER+F2 cancel"), "{report}");

    // The modifier of a chord is let go first.
    load(&printed_keybinds(native, &["--command-key", "SUPER+V"]));
    hyprland.press("meta_l");
    hyprland.press("v");
    native.speak("Go to workspace one.");
    hyprland.release("meta_l");
    hyprland.release("v");
    wait_until("workspace 1", || hyprland.workspace() == "1");
}

#[test]
fn services_log_to_the_journal_and_leave_when_idle() {
    let desktop = Desktop::with_voice();
    desktop.set("idleSeconds", "1");
    desktop.sh(&format!("{SPEECH} Start s command"));
    desktop.speak("Workspace three.");
    desktop.sh(&format!("{SPEECH} Stop"));
    wait_until("workspace 3", || desktop.workspace() == "3");
    wait_until("every service to leave", || running(&desktop).is_empty());
    for service in ["speech", "intent", "policy", "executor"] {
        desktop.wait_sh(&format!("journalctl -t omatron-{service} | grep 'idle, exiting'"));
    }
    assert_eq!(desktop.ok(&["systemctl", "--user", "--failed", "--no-legend"]), "");
}

/// Speaks a command if the take starts, and returns the one message that the person gets.
fn complaint_about_a_take(desktop: &Desktop) -> String {
    let mut events =
        desktop.spawn(&["sh", "-c", "exec dbus-monitor interface=org.omatron.Service1,member=Event"]);
    events.line_with("NameLost");
    let key = |call: &str| desktop.run(&["sh", "-c", &format!("{SPEECH} {call}")]);
    if key("Start s command").code == 0 && desktop.is_recording() {
        desktop.run(&["pw-play", "--target", "rig-mic-in", &said("Workspace three.")]);
    }
    key("Stop");
    let complaint = events.line_with(r#""event":"result""#);
    assert!(!complaint.contains(r#""error":null"#), "{complaint}");
    assert!(!desktop.ok(&["omatronctl", "audit", "--json"]).contains(r#""event":"done""#));
    complaint
}

#[test]
fn no_microphone_names_the_fix() {
    let desktop = Desktop::with(Options { audio: false, ..Options::voice(Profile::Dev) });
    let complaint = complaint_about_a_take(&desktop);
    assert!(complaint.contains("systemctl --user"), "{complaint}");
}

#[test]
fn no_model_names_the_fix() {
    let desktop = Desktop::with(Options { model: false, ..Options::voice(Profile::Dev) });
    let complaint = complaint_about_a_take(&desktop);
    assert!(complaint.contains("omatronctl model install base"), "{complaint}");
    assert!(desktop.ok(&["omatronctl", "setup", "--yes", "--no-model"]).contains("Voice does not work yet"));
    assert_eq!(desktop.workspace(), "1");
}

#[test]
fn no_compositor_names_the_fix() {
    let desktop = Desktop::with(Options { sway: false, ..Options::voice(Profile::Dev) });
    let complaint = complaint_about_a_take(&desktop);
    assert!(complaint.contains("Log in to Hyprland or Sway"), "{complaint}");
}

#[test]
fn a_broken_policy_names_the_fix() {
    let desktop = Desktop::with_voice();
    desktop.write(".config/omatron/policy.jsonc", "{\n  \"person\": { \"*\" \"allow\" }\n}");
    let complaint = complaint_about_a_take(&desktop);
    assert!(complaint.contains("policy.jsonc, line 2") && complaint.contains("policy check"), "{complaint}");
    assert_eq!(desktop.workspace(), "1");
}

#[test]
fn the_demo_shows_each_command_and_what_it_did() {
    let mut shown = Vec::new();
    xtask::demo::run(Profile::Dev, &[], &mut shown).unwrap();
    let shown = String::from_utf8(shown).unwrap();
    let takes: Vec<_> = shown.split("\n\n").collect();
    assert!(takes[0].contains("desktop workspace 3") && takes[0].contains("rule    person"), "{shown}");
    assert!(takes[1].contains("volume 0.70"), "{shown}");
    assert!(takes[3].contains("rule    none") && !shown.contains("NaN"), "{shown}");
}
