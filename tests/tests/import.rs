//! `omatronctl import`, on files in the formats of the four tools.

use omatron_tests::Desktop;
use serde_json::json;

const FILES: [(&str, &str); 13] = [
    (
        ".config/desktop-agent/policy.jsonc",
        "\u{feff}{ // mine\r\n\"capabilities\": {\"run\": \"deny\", \"blender\": \"ask\"},\r\n}",
    ),
    (
        ".config/desktop-agent/settings.json",
        r#"{"voice": {"localModel": "small.en"}, "ai": {"claudeModel": "opus"}, "agent": {"workspace": 7, "sandbox": false}}"#,
    ),
    (
        ".config/desktop-agent/secrets.json",
        r#"{"bank": {"value": "hunter2", "note": "n"}, "wifi": "hunter3"}"#,
    ),
    (".config/desktop-agent/stt.key", "gsk_hunter4\n"),
    (
        ".config/desktop-agent/intents.json",
        r#"[{"id": "mark", "phrases": ["leave mark {n}"], "slots": {"n": {"type": "number"}}, "run": ["touch", "/tmp/mark-{n}"]},
            {"id": "fire", "phrases": ["fire up {app}"], "run": ["__launch__", "{app}"]}]"#,
    ),
    (
        ".local/state/desktop-agent/jobs/a.json",
        r#"{"id": "a", "kind": "reminder", "text": "stand up", "when": "*-*-* 15:00:00", "recurrent": true, "expiresAt": 0}"#,
    ),
    (".local/state/desktop-agent/jobs/b.json", "{"),
    (
        ".config/genesis/config.json",
        r#"{"commands": {"movie": {"phrase": "movie time", "run": "touch /tmp/movie"}}, "tv": {"backend": "roku"},
            "routines": {"backup": {"schedule": "Mon-Fri 07:30", "run": "true"}},
            "homeAssistant": {"entities": {"st. desk lamp": "light.desk"}}}"#,
    ),
    (
        ".config/beckon/custom_tools.json",
        r#"[{"name": "jot_down", "description": "d", "command": "echo {words} > /tmp/jotted", "args": ["words"]}]"#,
    ),
    (
        ".config/beckon/memory.json",
        r#"{"preferences": {"editor": "helix"}, "notes": [{"ts": "2026-01-01", "text": "likes tea"}]}"#,
    ),
    (".config/beckon/settings.json", r#"{"voice": "Puck", "thinking_level": "LOW", "dev_line": "x"}"#),
    (
        ".config/voxtype/config.toml",
        "[hotkey]\nenabled = false\n[whisper]\ninitial_prompt = \"Hyprland, Omarchy\"\n[text]\nreplacements = { \"vox type\" = \"Voxtype\" }\n",
    ),
    (
        ".config/omatron/settings.jsonc",
        r#"{"agent": {"workspace": 4}, "voice": {"vocabulary": ["Omarchy", "zbus"]}}"#,
    ),
];

fn moving_in() -> Desktop {
    let desktop = Desktop::start();
    FILES.iter().for_each(|(path, content)| desktop.write(path, content));
    desktop
}

#[test]
fn a_dry_run_foretells_the_import_and_a_second_one_changes_nothing() {
    let desktop = moving_in();
    let files =
        || desktop.sh("find .config .local -type f -size +0 ! -name 'audit*' -exec sha256sum {} + | sort");
    let before = files();
    let preview = desktop.ok(&["omatronctl", "import", "--dry-run"]);
    assert_eq!(files(), before);
    let report = desktop.ok(&["omatronctl", "import"]);
    assert_eq!(preview.replace("to import  ", "imported   ").replace("to import", "imported"), report);
    assert!(!report.contains("hunter"), "{report}");
    for lost in [
        "blender",
        "small.en",
        "agent.sandbox",
        "agent.workspace",
        "intent fire",
        "b.json",
        "tv.backend",
        "dev_line",
        "hotkey",
    ] {
        assert!(
            report.lines().any(|line| line.contains("left out") && line.contains(lost)),
            "{lost}: {report}"
        );
    }
    let after = files();
    assert!(desktop.ok(&["omatronctl", "import"]).contains("\n0 imported"));
    assert_eq!(files(), after);
}

#[test]
fn what_is_imported_works() {
    let desktop = moving_in();
    let report = desktop.ok(&["omatronctl", "import"]);
    let settings = desktop.json(&["omatronctl", "config", "get"]);
    assert_eq!(settings["voice"]["vocabulary"], json!(["Omarchy", "zbus", "Hyprland"]));
    assert_eq!(settings["voice"]["dictation"]["replacements"], json!({ "vox type": "Voxtype" }));
    assert_eq!(settings["homeAssistant"]["entities"], json!({ "st. desk lamp": "light.desk" }));
    assert_eq!(
        (&settings["ai"]["model"]["claude"], &settings["agent"]["workspace"]),
        (&json!("opus"), &json!(4))
    );
    let call = &settings["conversation"];
    assert_eq!([&call["gemini"]["voice"], &call["thinkingLevel"]], ["Puck", "low"]);
    assert_eq!(desktop.json(&["cat", ".config/omatron/secrets.json"])["groq"]["value"], "gsk_hunter4");
    assert!(desktop.read(".config/omatron/policy.jsonc").unwrap().contains("// mine"));
    assert!(desktop.ok(&["omatronctl", "memory"]).contains("editor: helix"));
    let jobs = desktop.json(&["omatronctl", "jobs", "--json"]);
    assert!(
        jobs.as_array()
            .is_some_and(|jobs| jobs.len() == 2 && jobs.iter().all(|job| job["recurrent"] == true)),
        "{report}"
    );

    for phrase in ["leave mark seven", "movie time", "jot down buy $(milk)"] {
        desktop.ok(&["omatronctl", "say", phrase]);
    }
    desktop.wait_sh("test -e /tmp/mark-7 -a -e /tmp/movie && grep milk /tmp/jotted");
}

#[test]
fn a_routine_waits_until_its_old_timer_is_off() {
    let desktop = moving_in();
    desktop.sh("systemd-run --user --quiet --unit=genesis-routine-backup --on-active=1h true");
    let report = desktop.ok(&["omatronctl", "import", "genesis"]);
    assert!(report.contains("disable --now genesis-routine-backup.timer"), "{report}");
    assert_eq!(desktop.ok(&["omatronctl", "jobs", "--json"]), "[]");
}
