//! The test desktop itself: the other tests mean nothing if it leaks or is deaf.

use omatron_tests::{Desktop, Hyprland, Options, Services};

fn bare() -> Options {
    Options { omatron: None, ..Options::default() }
}

#[test]
fn desktops_share_nothing() {
    let (one, other) = (Desktop::with(bare()), Desktop::with(bare()));
    one.write("notes/today.txt", "mine");
    one.ok(&["swaymsg", "workspace", "4"]);
    assert_eq!(one.open(&["foot"])["app_id"], "foot");
    assert_eq!((one.read("notes/today.txt").as_deref(), one.workspace().as_str()), (Some("mine"), "4"));
    assert_eq!((other.read("notes/today.txt"), other.workspace().as_str()), (None, "1"));
    assert!(other.windows().is_empty());
    one.sh("bwrap --unshare-all --ro-bind / / --proc /proc true");
}

#[test]
fn the_microphone_hears_what_is_spoken() {
    let desktop = Desktop::with(Options { audio: true, sway: false, ..bare() });
    assert!(!desktop.is_recording());
    let _recorder = desktop.spawn(&["sh", "-c", "exec pw-record --raw --format=s16 - >heard.raw"]);
    desktop.speak("Workspace three.");
    let heard = desktop.read_bytes("heard.raw").unwrap();
    let peak = heard.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).max();
    assert!(peak > Some(i16::MAX / 4), "{peak:?}");
}

#[test]
fn hyprland_keybinds_reach_the_native_bus() {
    let hyprland = Hyprland::with(bare(), Services::Native);
    hyprland.eval("hl.bind('F9', hl.dsp.exec_cmd('busctl --user call org.freedesktop.systemd1 /org/freedesktop/systemd1 org.freedesktop.systemd1.Manager SetEnvironment as 1 PRESSED=yes'))");
    hyprland.tap(&["f9"]);
    hyprland.native.wait_sh("systemctl --user show-environment | grep PRESSED=yes");
    hyprland.native.sh("HYPRLAND_INSTANCE_SIGNATURE=vm hyprctl dispatch 'hl.dsp.focus({ workspace = 2 })'");
    assert_eq!(hyprland.workspace(), "2");
}
