use std::process::Command;

use crate::*;

/// How many pixels have this colour. The picture is kept for people to look at.
fn pixels(caller: &Caller, name: &str, colour: [u8; 3]) -> usize {
    caller.sh("grim -t ppm screen.ppm; grim screen.png");
    caller.keep_picture("screen.png", name);
    let picture = caller.read_bytes("screen.ppm").unwrap();
    picture.rchunks(3).filter(|pixel| *pixel == colour).count()
}

#[test]
fn the_hud_shows_a_call_and_the_panel_the_phones_code() {
    const ACCENT: [u8; 3] = [0x7f, 0xb4, 0xe8];
    let (caller, mut model) = Caller::with_model("gemini");
    caller.sh("omatronctl talk start; omatronctl phone --bind 127.0.0.1");
    let folder = checkout().join("quickshell-plugin");
    assert!(
        Command::new("cp").arg("-r").arg(folder).arg(caller.host_path("shell")).status().unwrap().success()
    );
    let _keyboard = caller.spawn(&["wtype", "-k", "Shift_L", "-s", "3600000", "-k", "Shift_L"]);
    caller.launch(&["env", "QT_QUICK_BACKEND=software", "qs", "-p", &format!("{HOME}/shell")]);
    let at_rest = wait_for("the HUD", || Some(pixels(&caller, "hud", ACCENT)).filter(|count| *count > 0));

    model.act(json!(["heard", "Tell me about <b>the lighthouse</b>"]));
    model.act(json!(["say", MONOLOGUE, caller.long_reply()]));
    wait_until("the meter and the captions", || pixels(&caller, "hud", ACCENT) > at_rest + 250);
    caller.talk("stop");
    wait_until("the HUD to go", || pixels(&caller, "panel", ACCENT) == 0);

    caller.ok(&["omatronctl", "show", "panel"]);
    wait_until("the QR code", || {
        caller.ok(&["wtype", "-s", "100", "-M", "ctrl", "9"]);
        pixels(&caller, "panel", [255; 3]) > 10_000
    });
    let journal = caller.journal();
    assert!(!journal.contains(".qml[") && !journal.contains(".qml:"), "{journal}");
}
