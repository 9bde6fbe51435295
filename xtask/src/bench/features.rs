//! Each feature through each interface, on a usual desktop and on one with ten times as much of everything.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::Bench;
use super::timing::Timings;
use crate::desktop::{Desktop, Options};

const INTERFACES: [&str; 4] = ["CLI", "D-Bus", "MCP", "panel"];

pub fn run(bench: &Bench) -> Result<()> {
    let (usual, tenfold) = (measure(bench, 1)?, measure(bench, 10)?);
    println!("| median ms, usual / tenfold | {} |\n|---|--:|--:|--:|--:|", INTERFACES.join(" | "));
    for (((name, _), usual), tenfold) in features(1).iter().zip(usual).zip(tenfold) {
        let cell = |interface| {
            let [usual, tenfold] =
                [&usual, &tenfold].map(|by| Some(Timings(by.get(interface)?.clone()).median()));
            Some(format!("{:.1} / {:.1}", usual?, tenfold?))
        };
        println!(
            "| {name} | {} |",
            INTERFACES.map(|interface| cell(interface).unwrap_or_default()).join(" | ")
        );
    }
    Ok(())
}

fn features(scale: usize) -> Vec<(&'static str, Value)> {
    let text = "The quick brown fox, naïvely, jumps over it again. ".repeat(4 * scale);
    vec![
        ("say: switch workspace", json!("workspace one")),
        ("say: focus a window by name", json!("focus editor")),
        ("say: set the volume", json!("set the volume to forty")),
        ("say: what time is it", json!("what time is it")),
        ("say: your own command", json!("task aa")),
        ("switch workspace", json!({"do": "workspace", "workspace": "1"})),
        ("list windows", json!({"do": "windows"})),
        ("type text", json!({"do": "type", "window": "editor", "text": text, "submit": true})),
        ("press a key", json!({"do": "key", "window": "editor", "keys": ["Return"]})),
        ("click", json!({"do": "mouse", "action": "click", "x": 100, "y": 100})),
        ("screenshot", json!({"do": "screenshot"})),
        ("set the clipboard", json!({"do": "clipboard_write", "text": text})),
        ("read the clipboard", json!({"do": "clipboard_read"})),
        ("write a file", json!({"do": "write", "path": "~/Work/a.txt", "content": text.repeat(50)})),
        ("run `ls` in a project", json!({"do": "run", "command": "ls", "cwd": "~/Work"})),
        ("recall the memory", json!({"do": "memory", "action": "recall"})),
        ("`why`", json!(["why", "open program ab"])),
        ("`phrases`", json!(["phrases"])),
        ("`commands list`", json!(["commands", "list", "--json"])),
        ("`audit -n 100`", json!(["audit", "--json", "-n", "100"])),
        ("`status`", json!(["status", "--json"])),
        ("`policy check`", json!(["policy", "check"])),
        ("`config set`", json!(["config", "set", "voice.cues", "false"])),
        ("`jobs`", json!(["jobs", "--json"])),
        ("`remind`", json!(["remind", "in 5 hours", "stretch"])),
    ]
}

fn measure(bench: &Bench, scale: usize) -> Result<Vec<BTreeMap<String, Vec<f64>>>> {
    let desktop = bench.desktop(Options { audio: true, ..Options::default() })?;
    furnish(&desktop, scale);
    let features: Value = features(scale).into_iter().map(|(_, feature)| feature).collect();
    desktop.write("features.json", features.to_string());
    let (script, rounds) = (include_str!("../../desktop/time_features.py"), bench.limit.unwrap_or(11));
    Ok(serde_json::from_value(desktop.json(&[
        "python3",
        "-c",
        script,
        &rounds.to_string(),
        "features.json",
    ]))?)
}

/// At scale 1: 5 windows, 10 jobs and notes, 20 commands and app rules, 60 apps, 500 files and 5,000 audit lines.
fn furnish(desktop: &Desktop, scale: usize) {
    desktop.sh(&format!(
        r#"names=({{a..z}}{{a..z}})
        for capability in type key mouse clipboard; do omatronctl policy set capabilities.$capability allow; done
        mkdir -p .local/share/applications Work/{{1..{folders}}}; touch Work/{{1..{folders}}}/{{1..10}}.rs
        for name in ${{names[@]:0:60*{scale}}}; do
            printf '[Desktop Entry]\nType=Application\nName=Program %s\nExec=true\n' $name >.local/share/applications/$name.desktop
        done
        for name in ${{names[@]:0:20*{scale}}}; do
            omatronctl commands set "task $name" --script true
            omatronctl policy set apps "class:*private-$name*" deny
        done
        for name in ${{names[@]:0:10*{scale}}}; do
            omatronctl remind 'in 9 hours' $name
            omatronctl do '{{"do": "memory", "action": "note", "text": "The note called '$name'"}}'
        done
        log=.local/state/omatron/audit.jsonl; yes "$(tail -1 $log)" | head -$((5000 * {scale})) >>$log
        omatronctl policy set apps tag:terminal allow
        swaymsg 'for_window [app_id=other] move to workspace 2'
        for n in $(seq $((5 * {scale} - 1))); do systemd-run --user -q foot --app-id=other --title="Window $n" cat; done
        systemd-run --user -q foot --title=editor sh -c 'stty raw; cat >/dev/null'"#,
        folders = 50 * scale
    ));
    desktop.wait_sh(&format!("[ $(swaymsg -t get_tree | grep -c '\"pid\"') = {} ]", 5 * scale));
}
