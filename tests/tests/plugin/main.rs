//! Real Quickshell with the stand-alone configuration, driven by real keys and clicks.

use omatron_tests::*;
use serde_json::{Value, json};

const WIDTH: usize = 1280;
/// The stand-in theme's accent, which every frame is drawn in.
const ACCENT: [u8; 3] = [0x7f, 0xb4, 0xe8];

struct Shell {
    /// A headless seat has none, and clients miss the input of a device that has only just appeared.
    _devices: [Process; 2],
    desktop: Desktop,
    folder: String,
}

impl Shell {
    fn start() -> Self {
        let folder = checkout().join("quickshell-plugin");
        let desktop = Desktop::with(Options { binds: vec![folder.clone()], ..Options::default() });
        let mut pointer = desktop.spawn(&["python3", "-c", include_str!("pointer.py")]);
        pointer.line_with("ready");
        let keyboard = desktop.spawn(&["wtype", "-k", "Shift_L", "-s", "3600000", "-k", "Shift_L"]);
        desktop.ok(&["omatronctl", "policy", "set", "capabilities.workspace", "ask"]);
        let shell = Self { _devices: [pointer, keyboard], desktop, folder: folder.display().to_string() };
        shell.launch();
        shell
    }

    fn launch(&self) {
        let (software, unit) = ("--setenv=QT_QUICK_BACKEND=software", "--unit=shell");
        self.desktop.ok(&["systemd-run", "--user", "--collect", unit, software, "qs", "-p", &self.folder]);
        self.wait("state", "idle");
    }

    fn state(&self) -> Value {
        let answer = self.desktop.run(&["qs", "ipc", "-p", &self.folder, "call", "omatron", "state"]);
        serde_json::from_str(&answer.stdout).unwrap_or_default()
    }

    #[track_caller]
    fn wait(&self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        wait_until(&format!("{key} to be {value}"), || self.state()[key] == value);
    }

    /// A model's request for a workspace, once its card takes keys.
    fn ask_for(&self, workspace: &str) -> Process {
        let action = json!({"do": "workspace", "workspace": workspace}).to_string();
        let request = self.desktop.spawn(&["omatronctl", "do", "--model", &action]);
        self.wait("armed", true);
        self.wait("hasKeyboard", true);
        request
    }

    fn keys(&self, keys: &[&str]) {
        self.desktop.ok(&[&["wtype", "-s", "100"], keys].concat());
    }

    /// The left, top, right and bottom of what is drawn in the accent colour.
    fn frame(&self) -> Option<[usize; 4]> {
        self.desktop.ok(&["grim", "-t", "ppm", "screen.ppm"]);
        let picture = self.desktop.read_bytes("screen.ppm")?;
        let pixels = picture[picture.len() - WIDTH * 720 * 3..].chunks(3).enumerate();
        let drawn = pixels.filter(|(_, pixel)| *pixel == ACCENT).map(|(at, _)| (at % WIDTH, at / WIDTH));
        drawn
            .map(|(x, y)| [x, y, x, y])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    }

    /// The middle of the card's first or last button.
    fn button(&self, last: bool) -> (usize, usize) {
        let [left, _, right, bottom] = wait_for("the card", || self.frame());
        (if last { right - 60 } else { left + 60 }, bottom - 50)
    }

    fn click(&self, (x, y): (usize, usize)) {
        let cursor = "seat seat0 cursor";
        self.desktop.ok(&[
            "swaymsg",
            &format!(
                "{cursor} set {x} {y}; {cursor} move 1 1; {cursor} press button1; {cursor} release button1"
            ),
        ]);
    }

    fn open(&self, surface: &str) {
        self.desktop.ok(&["omatronctl", "show", surface]);
        self.wait("surface", surface);
        wait_for("the surface to be drawn", || self.frame());
    }

    /// Has a real MCP client click there.
    fn model_clicks(&self, (x, y): (usize, usize)) -> String {
        mcp::Client::start(&self.desktop).refused("mouse", json!({"action": "click", "x": x, "y": y}))
    }

    #[track_caller]
    fn assert_no_qml_error(&self) {
        let journal = self.desktop.journal();
        let errors: Vec<&str> =
            journal.lines().filter(|line| line.contains(".qml[") || line.contains(".qml:")).collect();
        assert_eq!(errors, [""; 0]);
    }
}

#[test]
fn qmllint_finds_nothing() {
    let folder = checkout().join("quickshell-plugin");
    let desktop = Desktop::with(Options {
        omatron: None,
        sway: false,
        binds: vec![folder.clone()],
        ..Options::default()
    });
    desktop.ok(&["cp", "-r", &folder.display().to_string(), "qs"]);
    desktop.sh("find qs -name '*.qml' -exec /usr/lib/qt6/bin/qmllint -I . --max-warnings 0 {} +");
}

#[test]
fn the_card_takes_a_click_or_a_chord_and_no_ordinary_typing() {
    let shell = Shell::start();
    let mut request = shell.ask_for("2");
    shell.keys(&[
        "Yes, always.\nAllow once y\n\t\n\t \t\nY A T\n",
        "-M",
        "ctrl",
        "-k",
        "Return",
        "y",
        "a",
        "-m",
        "ctrl",
    ]);
    shell.keys(&["-k", "Escape"]);
    assert_eq!(request.finish(), 3);
    assert_eq!(shell.desktop.workspace(), "1");

    let mut request = shell.ask_for("3");
    shell.keys(&["-M", "ctrl", "-M", "alt", "y"]);
    assert_eq!((request.finish(), shell.desktop.workspace()), (0, "3".into()));

    let mut request = shell.ask_for("4");
    shell.click(shell.button(false));
    assert_eq!((request.finish(), shell.desktop.workspace()), (3, "3".into()));

    let mut request = shell.ask_for("5");
    wait_until("the HUD to leave the card alone on the screen", || {
        shell.frame().is_some_and(|frame| frame[3] < 600)
    });
    shell.click(shell.button(true));
    assert_eq!((request.finish(), shell.desktop.workspace()), (0, "5".into()));
    shell.assert_no_qml_error();
}

#[test]
fn killing_the_shell_refuses_what_waits_and_both_sides_recover() {
    let shell = Shell::start();
    let mut request = shell.ask_for("2");
    shell.desktop.sh("kill -KILL $(systemctl --user show --value -p MainPID shell)");
    assert_eq!((request.finish(), shell.desktop.workspace()), (3, "1".into()));

    shell.desktop.wait_sh("! systemctl --user status shell");
    shell.launch();
    let mut request = shell.ask_for("2");
    shell.desktop.ok(&["systemctl", "--user", "kill", "--signal=KILL", "omatron-policy"]);
    assert_eq!(request.finish(), 1);
    shell.wait("approvals", 0);

    let link = "busctl --user status org.omatron.Approver1 | sed -n 's/^PID=//p' | grep .";
    let first = shell.desktop.sh(link);
    shell.desktop.ok(&["kill", "-KILL", &first]);
    shell.desktop.wait_sh(&format!("{link} | grep -vx {first}"));
    let mut request = shell.ask_for("2");
    shell.keys(&["-M", "ctrl", "-M", "alt", "y"]);
    assert_eq!(request.finish(), 0);
}

#[test]
fn a_model_can_click_neither_the_card_nor_the_panel() {
    let shell = Shell::start();
    shell.desktop.ok(&["omatronctl", "policy", "set", "capabilities.mouse", "allow"]);
    shell.desktop.open(&["foot", "--app-id=page"]);
    shell.desktop.ok(&["omatronctl", "policy", "set", "apps", "class:page", "allow"]);
    let mut request = shell.ask_for("2");
    let answer = shell.model_clicks(shell.button(true));
    assert!(answer.contains("approval is waiting"), "{answer}");
    assert_eq!(shell.state()["approvals"], 1);
    shell.keys(&["-k", "Escape"]);
    assert_eq!(request.finish(), 3);

    shell.open("panel");
    let answer = shell.model_clicks((640, 360));
    assert!(answer.contains("panel is open"), "{answer}");
    assert_eq!(shell.desktop.ctl(&["do", "--model", r#"{"do": "screenshot"}"#]).code, 3);
    let functions = shell.desktop.sh(&format!(
        "qs ipc -p {} show | grep -o 'function [a-z]*' | cut -c10- | sort | xargs",
        shell.folder
    ));
    assert_eq!(functions, "begin end prompt state toggle");
}

#[test]
fn the_panel_works_by_keyboard_and_keeps_the_policys_comments() {
    let shell = Shell::start();
    let before = shell.desktop.read(".config/omatron/policy.jsonc").unwrap();
    shell.open("panel");
    // Two switches, three leases and the editor stand before the first capability's allow, ask and deny.
    shell.keys(&["-d", "30", "-M", "ctrl", "3", "-m", "ctrl", &format!("{} ", "\t".repeat(11))]);
    let expected = before.replacen("\"observe\": \"allow\"", "\"observe\": \"deny\"", 1);
    assert!(expected != before && expected.contains("// Bitwarden's browser extension"));
    wait_until("the policy to change", || {
        shell.desktop.read(".config/omatron/policy.jsonc").unwrap() == expected
    });

    shell.keys(&["-d", "30", "-M", "ctrl", "4", "-m", "ctrl", "\tmake a mark\ttouch ~/mark\t\t\t\t\t\t "]);
    shell.desktop.wait_sh("omatronctl say 'make a mark' && test -e mark");
    shell.keys(&["-d", "30", "-M", "ctrl", "5", "-m", "ctrl", "\tin 2 hours\t\t\tstretch\t "]);
    shell.desktop.wait_sh("omatronctl jobs | grep stretch");
    for page in ["1", "2", "5", "6", "7", "8"] {
        shell.keys(&["-M", "ctrl", page]);
    }
    shell.keys(&["-k", "Escape"]);
    shell.wait("surface", "");
    shell.assert_no_qml_error();
}

#[test]
fn the_prompt_sends_the_hud_answers_and_every_service_still_exits() {
    let shell = Shell::start();
    shell.desktop.set("idleSeconds", "1");
    shell.open("prompt");
    shell.keys(&["workspace four\n"]);
    wait_until("workspace 4", || shell.desktop.workspace() == "4");
    shell.desktop.ok(&[
        "busctl",
        "--user",
        "emit",
        "/",
        "org.omatron.Service1",
        "Event",
        "s",
        r#"{"event": "working"}"#,
    ]);
    wait_until("the HUD", || shell.frame().is_some_and(|frame| frame[1] > 500));
    shell.desktop.wait_sh("omatronctl status --json | jq -e '.running == [] and .approver'");
    shell.desktop.ok(&["omatronctl", "off"]);
    shell.wait("state", "off");
    shell.assert_no_qml_error();
}
