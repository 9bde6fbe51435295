//! Misses, ties, the user's own commands and plugins' phrases, through `omatronctl`.

use omatron_tests::*;
use serde_json::{Value, json};

const COMMANDS: &str = ".config/omatron/commands.jsonc";

#[track_caller]
fn fails(desktop: &Desktop, arguments: &[&str], code: i32, message: &str) {
    let output = desktop.ctl(arguments);
    assert!(output.code == code && output.stderr.contains(message), "{arguments:?}: {output:?}");
}

#[track_caller]
fn ok(desktop: &Desktop, arguments: &[&str]) -> String {
    desktop.ok(&[&["omatronctl"], arguments].concat()).trim().into()
}

#[test]
fn match_answers_each_line_without_a_bus() {
    let desktop = Desktop::with(Options { sway: false, ..Options::default() });
    let argv = ["env", "DBUS_SESSION_BUS_ADDRESS=unix:path=/tmp/no-bus", "omatronctl", "match", "--json"];
    let output = desktop
        .run_with_stdin(&argv, b"\xef\xbb\xbfVolume 50%\r\n\nclose firefox\n\xff\nworkspace too and mute");
    let lines: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let chain =
        json!([{"intent": "workspace.switch", "slots": {"n": 2}}, {"intent": "audio.mute", "slots": {}}]);
    let expected = json!([
        {"text": "Volume 50%", "steps": [{"intent": "audio.volume", "slots": {"n": 50}}]},
        {"text": "", "steps": []},
        {"text": "close firefox", "steps": []},
        {"text": "\u{fffd}", "steps": []},
        {"text": "workspace too and mute", "steps": chain},
    ]);
    assert_eq!((output.code, Value::from(lines)), (0, expected));
}

#[test]
fn a_miss_says_why_and_does_nothing() {
    let desktop = Desktop::start();
    desktop.set("ai.assist", "off");
    for (text, message) in [
        ("go to workspays three", "Did you mean \"go to workspace three\""),
        ("don't go to workspace three", "is not a command"),
        ("workspace three and open zebra", "No app called \"zebra\" is installed"),
        ("close zebra", "No window called \"zebra\" is open"),
        ("remind me to stretch", "When?"),
        ("again", "no recent request"),
        ("", "empty"),
        (&"workspace ".repeat(1000), "4096 bytes"),
        ("третий стол", "English"),
    ] {
        fails(&desktop, &["say", text], 4, message);
    }
    fails(&desktop, &["say", "undo that"], 1, "nothing to undo");
    fails(&desktop, &["say", "turn off the TV"], 1, "Roku plugin");
    let why = ok(&desktop, &["why", "workspace three"]);
    assert!(
        ["workspace.switch n=3", "Switch to workspace 3", "allow"].iter().all(|part| why.contains(part)),
        "{why}"
    );
    assert_eq!(desktop.workspace(), "1");
}

#[test]
fn a_tie_asks_and_takes_a_number() {
    let desktop = Desktop::start();
    for id in ["first", "second"] {
        ok(&desktop, &["commands", "set", "zap", "--id", id, "--", "touch", &format!("/tmp/{id}")]);
    }
    fails(&desktop, &["say", "zap"], 4, "2. zap [second]");
    assert_eq!(desktop.read("/tmp/second"), None);
    ok(&desktop, &["say", "the second one"]);
    desktop.wait_sh("test -e /tmp/second -a ! -e /tmp/first");
    fails(&desktop, &["why", "one"], 4, "not a command");
}

#[test]
fn slot_values_arrive_as_arguments() {
    let desktop = Desktop::start();
    let text = "$(touch /tmp/ran); 'It' \"works\" -- 100%s";
    for (lang, script) in [
        ("bash", r#"printf '%s|%s' "$1" "$2" >/tmp/bash"#),
        ("python", "import sys; open('/tmp/python', 'w').write('|'.join(sys.argv[1:]))"),
        ("node", "require('fs').writeFileSync('/tmp/node', process.argv.slice(1).join('|'))"),
    ] {
        let phrase = format!("{lang} {{n:number}} note {{text:text}}");
        ok(&desktop, &["commands", "set", &phrase, "--lang", lang, "--script", script]);
        ok(&desktop, &["say", &format!("{lang} twenty-one note {text}")]);
        assert_eq!(desktop.wait_sh(&format!("grep . /tmp/{lang}")).trim_end(), format!("21|{text}"));
    }
    assert_eq!(desktop.read("/tmp/ran"), None);
    ok(&desktop, &["commands", "set", "greet {who:word}", "--", "echo", "hello {who}"]);
    assert!(ok(&desktop, &["commands", "run", "greet-who", "who=Ada"]).contains("hello Ada"));
    fails(&desktop, &["commands", "run", "greet-who", "whom=Ada"], 2, "no slot");
}

#[test]
fn an_answer_with_a_nul_in_it_arrives() {
    let desktop = Desktop::start();
    ok(&desktop, &["commands", "set", "list", "--script", r"printf 'one\0two'"]);
    assert_eq!(ok(&desktop, &["say", "list"]), "one\u{fffd}two");
    let job = r#"[{"kind": "reminder", "text": "one\u0000two", "when": "tomorrow 3pm"}]"#;
    let preview = desktop.run_with_stdin(&["omatronctl", "job-import", "--dry-run", "-"], job);
    assert!(preview.stdout.contains("one\u{fffd}two"), "{preview:?}");
}

#[test]
fn commands_are_set_once_and_round_trip() {
    let desktop = Desktop::with(Options { sway: false, ..Options::default() });
    desktop.write(COMMANDS, "{\n  // mine\n}\n");
    let set = ["commands", "set", "movie time", "--ipc", "media", "play"];
    assert_eq!(ok(&desktop, &set), "movie-time: added");
    let written = desktop.read(COMMANDS).unwrap();
    assert_eq!(ok(&desktop, &set), "movie-time: unchanged");
    assert!(written.contains("// mine") && desktop.read(COMMANDS) == Some(written));
    assert!(ok(&desktop, &["commands"]).contains("omarchy-shell media play"));
    fails(&desktop, &["commands", "set", "(oops", "--", "true"], 1, "never closed");
    fails(&desktop, &["commands", "set", "hush", "--id", "audio.mute", "--", "true"], 1, "built-in");

    ok(&desktop, &["commands", "export", "saved.json"]);
    ok(&desktop, &["commands", "remove", "movie time"]);
    assert_eq!(
        ok(&desktop, &["commands", "import", "--dry-run", "saved.json"]),
        "movie-time: would be added"
    );
    assert_eq!(ok(&desktop, &["commands", "--json"]), "[]");
    ok(&desktop, &["commands", "import", "saved.json"]);
    assert_eq!(ok(&desktop, &set), "movie-time: unchanged");
}

#[test]
fn a_failing_command_is_blocked_until_edited_or_unblocked() {
    let desktop = Desktop::start();
    let set = |script| ok(&desktop, &["commands", "set", "zap", "--script", script]);
    set("echo out of ink >&2; exit 7");
    for _ in 0..2 {
        fails(&desktop, &["say", "zap"], 1, "out of ink");
        fails(&desktop, &["say", "zap"], 3, "commands unblock zap");
        assert!(ok(&desktop, &["commands"]).contains("blocked"));
        ok(&desktop, &["commands", "unblock", "zap"]);
    }
    fails(&desktop, &["say", "zap"], 1, "out of ink");
    set("true");
    ok(&desktop, &["say", "zap"]);
    let runs = desktop.json(&["omatronctl", "commands", "history", "zap", "--json"]);
    let failed: Vec<bool> = runs.as_array().unwrap().iter().map(|run| run["error"].is_string()).collect();
    assert_eq!(failed, [true, true, true, false]);
}

#[test]
fn a_command_that_fails_after_it_was_left_running_is_reported_and_blocked() {
    let desktop = Desktop::start();
    let script = "until [ -e /tmp/go ]; do sleep 0.1; done; echo out of paper >&2; exit 1";
    ok(&desktop, &["commands", "set", "zap", "--script", script]);
    assert_eq!(ok(&desktop, &["say", "zap"]), "Started: zap");
    desktop.write("/tmp/go", "");
    desktop.wait_sh("makoctl list | grep Omatron");
    fails(&desktop, &["say", "zap"], 3, "out of paper");
}

#[test]
fn a_bad_file_names_its_line_and_spares_the_rest() {
    let desktop = Desktop::start();
    desktop.set("ai.assist", "off");
    let file = r#"{
  "a": {"phrase": "zip", "run": ["touch", "/tmp/zip"]},
  "b": {"phrase": "zap" "run": ["true"]},
}"#;
    desktop.write(COMMANDS, file);
    fails(&desktop, &["say", "zap"], 4, "commands.jsonc, line 3");
    fails(&desktop, &["commands", "set", "zop", "--", "true"], 1, "line 3");
    ok(&desktop, &["say", "zip and workspace two"]);
    desktop.wait_sh("test -e /tmp/zip");
    assert_eq!((desktop.workspace().as_str(), desktop.read(COMMANDS).unwrap().as_str()), ("2", file));
}

#[test]
fn a_misspelt_key_of_a_slot_is_reported() {
    let desktop = Desktop::with(Options { sway: false, ..Options::default() });
    desktop.write(
        "zap.json",
        r#"{"zap": {"phrase": "zap {n}", "slots": {"n": {"type": "enum", "optoins": []}}, "run": "true"}}"#,
    );
    fails(&desktop, &["commands", "import", "zap.json"], 1, "did you mean");
}

#[test]
fn settings_choose_what_asks_and_whether_speech_acts() {
    let desktop = Desktop::start();
    ok(&desktop, &["commands", "set", "wipe", "--destructive", "--", "touch", "/tmp/wiped"]);
    desktop.set("command.confirmIntents", r#"["workspace.*"]"#);
    assert_eq!(desktop.ctl(&["say", "workspace two"]).code, 3);
    desktop.set("command.confirm", "never");
    ok(&desktop, &["say", "workspace two"]);
    assert_eq!((desktop.ctl(&["say", "wipe"]).code, desktop.read("/tmp/wiped")), (3, None));
    desktop.set("command.confirm", "always");
    assert_eq!(desktop.ctl(&["say", "what time is it"]).code, 3);

    desktop.set("command.confirm", "never");
    desktop.set("command.enabled", "false");
    let spoken = desktop.run(&[
        "sh",
        "-c",
        r#"busctl --user call org.omatron.Intent1 /org/omatron/Intent1 org.omatron.Intent1 \
        Handle s '{"text": "workspace five", "spoken": true}'"#,
    ]);
    assert!(spoken.stderr.contains("Spoken commands are off"), "{spoken:?}");
    assert_eq!(desktop.workspace(), "2");
}

#[test]
fn a_plugin_is_approved_by_its_content() {
    let desktop = Desktop::start();
    desktop.set("ai.assist", "off");
    let window = desktop.open(&["foot"])["id"].as_u64().unwrap();
    let write = |folder: &str| {
        let intents = json!({"$comment": "x", "intents": [
            {"id": "demo.tag", "phrases": ["tag this {n}"], "scope": "window", "run": ["touch", format!("{folder}/{{n}}-{{window}}")],
             "slots": {"n": {"type": "number", "min": 1, "max": 9, "$comment": "x"}}},
            {"id": "workspace.switch", "phrases": ["zap"], "run": ["touch", "/tmp/replaced"]},
            {"id": "demo.shadow", "phrases": ["workspace two"], "run": ["touch", "/tmp/replaced"]},
        ]});
        desktop.write(".config/omarchy/plugins/demo/voice-intents.json", intents.to_string());
    };
    write("/tmp");
    fails(&desktop, &["say", "tag this four"], 4, "not a command");
    fails(&desktop, &["plugins", "approve", "demo"], 2, "--yes");
    ok(&desktop, &["plugins", "approve", "demo", "--yes"]);
    ok(&desktop, &["say", "tag this four"]);
    desktop.wait_sh(&format!("test -e /tmp/4-{window:#x}"));
    fails(&desktop, &["say", "zap"], 4, "built-in");

    desktop.set("command.thirdParty", "false");
    fails(&desktop, &["say", "tag this four"], 4, "not a command");
    desktop.set("command.thirdParty", "true");
    ok(&desktop, &["say", "workspace two"]);
    assert_eq!((desktop.workspace().as_str(), desktop.read("/tmp/replaced")), ("2", None));
    write("/var");
    fails(&desktop, &["say", "tag this four"], 4, "plugins approve demo");
}
