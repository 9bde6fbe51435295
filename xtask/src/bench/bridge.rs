//! Tool calls over `omatronctl mcp`, through the whole gate, against the desktop's own clients.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::timing::{self, Timings};
use crate::desktop::{HOME, Options, Session};

const LIST_GOAL: f64 = 5.0;
const SCREENSHOT_GOAL: f64 = 0.5;
const MEMORY_GOAL_MB: f64 = 20.0;
const CLIENTS: usize = 8;
const CALLS_EACH: usize = 10_000;

const FOUR_TERMINALS: &str = r#"swaymsg output HEADLESS-1 resolution 1920x1080
    for n in 1 2 3 4; do swaymsg exec "foot sh -c 'ls -l --color /usr/bin | shuf | tail -100; sleep 1d'"; done"#;

const OWN_BROWSER: [&str; 8] = [
    "env",
    "ACCESSIBILITY_ENABLED=1",
    "chromium",
    "--ozone-platform=wayland",
    "--no-first-run",
    "--password-store=basic",
    "--force-renderer-accessibility",
    "--new-window",
];

const FIXTURES: &str = r#"import os
os.makedirs('Work/small'); open('Work/small/a', 'w')
for folder in range(2500):
    os.makedirs(f'Work/large/{folder // 50}/{folder}')
    for file in range(40): os.mknod(f'Work/large/{folder // 50}/{folder}/module-{file}.js')
for rows in [10, 200, 2000]:
    cells = (f'<tr><td><a href=/{n}>Hotel {n}</a><td>{n} dinars<td><button>Book</button>' for n in range(rows))
    open(f'{rows}.html', 'w').write(f'<title>{rows} rows</title><table>' + ''.join(cells))"#;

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
    let after_screenshots = largest_service(&desktop)?;

    let calls = bench.limit.map_or(CALLS_EACH, |limit| limit * 10).to_string();
    let load = &measure(&desktop, ["load", &CLIENTS.to_string(), &calls])?[0];
    let (median, p95) = (load.median(), load.p95());
    println!("{CLIENTS} clients, {} calls, no error: median {median:.2} ms, p95 {p95:.2} ms", load.0.len());
    let largest = largest_service(&desktop)?.max(after_screenshots);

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

/// Reading a window, the sandbox, files and the browser, each on a small input and a large one.
pub fn tools(bench: &Bench) -> Result<()> {
    let (desktop, rounds) = (bench.desktop(Options::default())?, bench.limit.unwrap_or(10));
    desktop.ok(&["python3", "-c", FIXTURES]);
    desktop.launch(&["python3", "-m", "http.server", "--bind", "127.0.0.1", "--directory", HOME]);
    desktop.wait_sh("curl -s localhost:8000; omatronctl policy set capabilities.browser allow");

    let find = |cwd| call("run", json!({"command": "find", "args": ["-name", "none"], "cwd": cwd}));
    let write = |lines| {
        call("write", json!({"path": format!("Work/{lines}"), "content": "some words\n".repeat(lines)}))
    };
    let open = |rows| call("browser_open", json!({"url": format!("localhost:8000/{rows}.html")}));
    let read = || call("browser_read", json!({}));
    let own = |rows| call("read_window", json!({"window": format!("{rows} rows - Chromium")}));
    for rows in [10, 200] {
        desktop.launch(&[&OWN_BROWSER[..], &[&format!("http://localhost:8000/{rows}.html")]].concat());
        desktop.wait_sh(&format!("swaymsg -t get_tree | grep '{rows} rows - Chromium'"));
    }
    for group in [
        vec![("`desktop_read_window`, a table of 10 rows", own(10)), ("the same, 200 rows", own(200))],
        vec![
            ("`find` in 100,000 files, unconfined", json!(["find", "Work/large", "-name", "none"])),
            ("the same by `desktop_run`", find("Work/large")),
            ("`find` in one file by `desktop_run`", find("Work/small")),
            ("`date` in that home by `desktop_run`", call("run", json!({"command": "date"}))),
        ],
        vec![("`desktop_write`, 1 line", write(1)), ("the same, 9,000 lines", write(9000))],
        vec![
            ("`desktop_browser_open`, a table of 10 rows", open(10)),
            ("`desktop_browser_read` of it", read()),
            ("`desktop_browser_open`, 2,000 rows", open(2000)),
            ("`desktop_browser_read` of it", read()),
        ],
    ] {
        let (names, jobs): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        let timings = compare(&desktop, rounds, &jobs)?;
        timing::table(&names.into_iter().zip(&timings).collect::<Vec<_>>());
        ensure!(
            largest_service(&desktop)? < MEMORY_GOAL_MB,
            "each service should stay under {MEMORY_GOAL_MB} MB"
        );
    }
    Ok(())
}

/// Prints each service's resident memory, and gives the largest in MB.
fn largest_service(session: &Session) -> Result<f64> {
    let mut largest: f64 = 0.0;
    print!("\nResident afterwards:");
    for service in ["mcp-bridge", "policy", "executor"] {
        let megabytes = session.megabytes(&format!("omatron-{service}"), "VmRSS")?;
        print!(" {service} {megabytes:.1} MB");
        largest = largest.max(megabytes);
    }
    println!("\n");
    Ok(largest)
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
