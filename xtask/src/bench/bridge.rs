//! Tool calls over `omatronctl mcp`, through the whole gate, against the desktop's own clients.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::timing::{self, Timings};
use crate::desktop::{Options, Session};

const LIST_GOAL: f64 = 5.0;
const SCREENSHOT_GOAL: f64 = 0.5;
const MEMORY_GOAL_MB: f64 = 20.0;
const CLIENTS: usize = 8;
const CALLS: usize = 10_000;

const FOUR_TERMINALS: &str = r#"swaymsg output HEADLESS-1 resolution 1920x1080
    for n in 1 2 3 4; do swaymsg exec "foot sh -c 'ls -l --color /usr/bin | shuf | tail -100; sleep 1d'"; done"#;

const PROJECT: &str = "import os
os.makedirs('Work/small'); open('Work/small/a', 'w')
for folder in range(2500):
    os.makedirs(f'Work/large/{folder // 50}/{folder}')
    for file in range(40): os.mknod(f'Work/large/{folder // 50}/{folder}/module-{file}.js')";

pub fn run(bench: &Bench) -> Result<()> {
    let (desktop, rounds) = (bench.desktop(Options::default())?, bench.limit.unwrap_or(300));
    desktop.sh(FOUR_TERMINALS);
    desktop.wait_sh("test $(pgrep -cx sleep) -ge 4 && test $(swaymsg -t get_tree | grep -c app_id) = 4");

    let list =
        compare(&desktop, rounds, &[json!(["swaymsg", "-t", "get_tree"]), call("windows", json!({}))])?;
    timing::table(&[("`swaymsg -t get_tree`", &list[0]), ("`desktop_windows`", &list[1])]);
    println!();
    let shot =
        compare(&desktop, rounds.div_ceil(10), &[json!(["grim", "-"]), call("screenshot", json!({}))])?;
    timing::table(&[("`grim`, 1080p", &shot[0]), ("`desktop_screenshot`", &shot[1])]);

    let load = &measure(&desktop, ["load", &CLIENTS.to_string(), &CALLS.to_string()])?[0];
    println!(
        "\n{CLIENTS} clients, {} calls, no error: median {:.2} ms, p95 {:.2} ms",
        load.0.len(),
        load.median(),
        load.p95()
    );
    let mut largest: f64 = 0.0;
    for service in ["omatron-mcp-bridge", "omatron-policy", "omatron-executor"] {
        let status = format!("/proc/$(systemctl --user show -P MainPID {service})/status");
        let megabytes = desktop.sh(&format!("awk '/VmRSS/ {{print $2}}' {status}")).parse::<f64>()? / 1000.0;
        println!("{service}: {megabytes:.1} MB resident afterwards");
        largest = largest.max(megabytes);
    }

    println!();
    desktop.ok(&["python3", "-c", PROJECT]);
    let find = |cwd| call("run", json!({"command": "find", "args": ["-name", "none"], "cwd": cwd}));
    let jobs = [
        json!(["find", "Work/large", "-name", "none"]),
        find("Work/large"),
        find("Work/small"),
        call("run", json!({"command": "date"})),
    ];
    let run = compare(&desktop, rounds.div_ceil(30), &jobs)?;
    timing::table(&[
        ("`find` in 100,000 files, unconfined", &run[0]),
        ("the same by `desktop_run`", &run[1]),
        ("`find` in one file by `desktop_run`", &run[2]),
        ("`date` in that home by `desktop_run`", &run[3]),
    ]);

    ensure!(
        list[1].median() <= LIST_GOAL * list[0].median(),
        "a window list should take at most {LIST_GOAL} times as long"
    );
    ensure!(
        shot[1].median() <= SCREENSHOT_GOAL * shot[0].median(),
        "a screenshot should take at most half as long"
    );
    ensure!(largest < MEMORY_GOAL_MB, "each service should stay under {MEMORY_GOAL_MB} MB");
    Ok(())
}

fn call(tool: &str, arguments: Value) -> Value {
    json!({"name": format!("desktop_{tool}"), "arguments": arguments})
}

fn compare(session: &Session, rounds: usize, jobs: &[Value]) -> Result<Vec<Timings>> {
    measure(session, ["compare", &rounds.to_string(), &serde_json::to_string(jobs)?])
}

fn measure(session: &Session, arguments: [&str; 3]) -> Result<Vec<Timings>> {
    let argv = [["python3", "-c", include_str!("../../desktop/time_mcp.py")], arguments].concat();
    let timings: Vec<Vec<f64>> = serde_json::from_value(session.json(&argv))?;
    Ok(timings.into_iter().map(Timings).collect())
}
