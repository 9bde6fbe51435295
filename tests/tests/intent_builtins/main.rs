//! Every built-in intent, from its phrase to its effect.
//!
//! Each line of a table is `intent | phrase | shell check`. The check is polled, and finds the answer in `$SAID`.
//! A line that starts with `$` is a shell command that prepares the next ones.

use std::collections::BTreeSet;

use omatron_tests::*;

const WINDOWS: &str = include_str!("windows.txt");
const KEYBINDS: &str = include_str!("keybinds.txt");
const SYSTEM: &str = include_str!("system.txt");
const INPUT: &str = include_str!("input.txt");
const SCHEDULE: &str = include_str!("schedule.txt");
const OMARCHYS_LAYOUT: &str = "hl.config({dwindle = {force_split = 2, preserve_split = true}})";

fn lines(table: &str) -> impl Iterator<Item = &str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn columns(line: &str) -> [&str; 3] {
    line.splitn(3, " | ").map(str::trim).collect::<Vec<_>>().try_into().expect(line)
}

/// Says each phrase to `omatron`, and runs the shell lines on `desktop`, after `helpers`.
fn run(table: &str, omatron: &Session, desktop: &Session, helpers: &str) {
    let helpers = format!("{}\n{helpers}\n", include_str!("helpers.sh"));
    let holds = |said: &str, script: &str| {
        desktop.run(&["env", &format!("SAID={said}"), "bash", "-c", &(helpers.clone() + script)]).code == 0
    };
    let mut approver = None;
    for line in lines(table) {
        if let Some(script) = line.strip_prefix("$ ") {
            assert!(holds("", script), "{line}");
            continue;
        }
        let [intent, phrase, check] = columns(line);
        let (intent, asks) = intent.strip_suffix('?').map_or((intent, false), |intent| (intent, true));
        assert_eq!(
            omatron.json(&["omatronctl", "why", "--json", phrase])["steps"][0]["intent"],
            intent,
            "{line}"
        );
        let said = std::thread::scope(|scope| {
            let approver = asks.then(|| approver.get_or_insert_with(|| Approver::start(omatron)));
            let said = scope.spawn(|| omatron.ctl(&["say", phrase]));
            if let Some(approver) = approver {
                approver.question();
                approver.answer("once");
            }
            said.join().unwrap()
        });
        assert_eq!(said.code, 0, "{line}: {said:?}");
        wait_until(&format!("{line} ({said:?})"), || holds(&said.stdout, check));
    }
}

#[test]
fn the_tables_hold_every_builtin() {
    let desktop = Desktop::with(Options { sway: false, ..Options::default() });
    let all = desktop.json(&["omatronctl", "phrases", "--json"]);
    let tested = [WINDOWS, KEYBINDS, SYSTEM, INPUT, SCHEDULE]
        .into_iter()
        .flat_map(lines)
        .filter(|line| !line.starts_with('$'));
    let tested: BTreeSet<_> = tested.map(|line| columns(line)[0].trim_end_matches('?')).collect();
    let ids = all.as_array().unwrap().iter().map(|intent| intent["id"].as_str().unwrap());
    // They need a dictation, and so are tested with Speech.
    let untested: Vec<_> = ids.filter(|id| !tested.contains(id) && !id.starts_with("dictation.")).collect();
    assert!(untested.is_empty(), "{untested:?}");
}

#[test]
fn windows_on_sway() {
    let desktop = Desktop::start();
    run(WINDOWS, &desktop, &desktop, include_str!("sway.sh"));
}

#[test]
fn windows_on_hyprland() {
    let hyprland = Hyprland::with(Options::default(), Services::Native);
    hyprland.eval(OMARCHYS_LAYOUT);
    run(&[WINDOWS, KEYBINDS].concat(), &hyprland.native, &hyprland, include_str!("hyprland.sh"));
}

/// PipeWire is real. Omarchy's commands are stand-ins that note how they were called.
#[test]
fn sound_and_system() {
    let desktop = Desktop::with(Options { audio: true, ..Options::default() });
    desktop.write("bin/stand-in", include_str!("stand-in.sh"));
    run(SYSTEM, &desktop, &desktop, include_str!("sway.sh"));
}

#[test]
fn apps_and_input() {
    let desktop = Desktop::start();
    desktop.write("bin/stand-in", include_str!("stand-in.sh"));
    run(INPUT, &desktop, &desktop, include_str!("sway.sh"));
}

#[test]
fn timers_and_reminders() {
    let desktop = Desktop::with(Options { audio: true, ..Options::default() });
    run(SCHEDULE, &desktop, &desktop, include_str!("sway.sh"));
}
