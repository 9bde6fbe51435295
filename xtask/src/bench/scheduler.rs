//! Adding and listing jobs with none and with 1,000, beside systemd's own client, and how late a job fires.

use anyhow::{Result, ensure};

use super::Bench;
use super::timing::{self, Timings};
use crate::desktop::{Desktop, Options};

const JOBS: usize = 1000;
const LIST_GOAL_MS: f64 = 50.0;
const ADD_GOAL: f64 = 2.0;
const LATENESS_GOAL_MS: f64 = 1000.0;

/// Times systemd's client, a reminder, a routine, and a routine with no service running.
fn add(desktop: &Desktop, rounds: usize) -> Result<Vec<Timings>> {
    let peer = ["systemd-run", "--user", "--quiet", "--unit=peer", "--on-calendar=2099-01-01", "true"];
    let reminder = ["omatronctl", "remind", "tomorrow at 3pm", "sample"];
    let routine = ["omatronctl", "routines", "set", "sample", "Mon-Fri 08:30", "--script", "true"];
    let reset =
        "systemctl --user stop peer.timer 2>/dev/null; omatronctl job-cancel sample 2>/dev/null; true";
    let mut times = timing::commands(desktop, rounds, reset, &[&peer, &reminder, &routine])?;
    let stop = format!("{reset}; systemctl --user stop omatron-scheduler");
    times.extend(timing::commands(desktop, rounds.div_ceil(2), &stop, &[&routine])?);
    Ok(times)
}

/// From a routine's time to its script's first line, with no service running beforehand.
fn lateness(desktop: &Desktop, rounds: usize) -> Result<Timings> {
    let script = "due=$(($(date +%s) + 2)); rm -f fired
        omatronctl routines once probe $(date -Iseconds -d @$due) --script 'date +%s%3N >fired' >/dev/null
        systemctl --user stop omatron-scheduler omatron-policy omatron-executor
        until [ -s fired ]; do sleep .3; done; echo $(($(cat fired) - due * 1000))";
    Ok(Timings((0..rounds).map(|_| desktop.sh(script).parse()).collect::<Result<_, _>>()?))
}

pub fn run(bench: &Bench) -> Result<()> {
    let desktop = bench.desktop(Options::default())?;
    let rounds = bench.limit.unwrap_or(40);
    // The first job also writes the login unit, which would flatter the comparison.
    desktop.sh("omatronctl remind 'in 2 days' first");
    let few = add(&desktop, rounds)?;
    let entry = |n| serde_json::json!({"kind": "reminder", "text": format!("water plant {n}"), "when": format!("in {n} hours")});
    desktop.write("jobs.json", serde_json::to_string(&(1..JOBS).map(entry).collect::<Vec<_>>())?);
    desktop.sh("omatronctl job-import jobs.json");
    let many = add(&desktop, rounds)?;
    timing::table(&[
        ("`omatronctl remind`, 1 job", &few[1]),
        ("`omatronctl remind`, 1,000 jobs", &many[1]),
        ("`omatronctl routines set`, 1 job", &few[2]),
        ("`omatronctl routines set`, 1,000 jobs", &many[2]),
        ("the same with no service running, 1 job", &few[3]),
        ("the same with no service running, 1,000 jobs", &many[3]),
        ("`systemd-run --on-calendar`, 1 job", &few[0]),
        ("`systemd-run --on-calendar`, 1,000 jobs", &many[0]),
    ]);

    let (ours, peer) = (["omatronctl", "jobs", "--json"], ["systemctl", "--user", "list-timers"]);
    let list = timing::commands(&desktop, rounds.div_ceil(4), "true", &[&ours, &peer])?;
    let cold =
        timing::commands(&desktop, rounds.div_ceil(4), "systemctl --user stop omatron-scheduler", &[&ours])?;
    let late = lateness(&desktop, rounds.div_ceil(4))?;
    println!();
    timing::table(&[
        ("`omatronctl jobs --json`, 1,000 jobs", &list[0]),
        ("the same, with no service running", &cold[0]),
        ("`systemctl list-timers`, 1,000 jobs", &list[1]),
        ("from a routine's time to its script", &late),
    ]);
    ensure!(
        many.iter().zip(&few).skip(1).all(|(many, few)| many.median() <= ADD_GOAL * few.median()),
        "adding should take at most {ADD_GOAL} times as long"
    );
    ensure!(list[0].median() < LIST_GOAL_MS, "listing should take under {LIST_GOAL_MS} ms");
    ensure!(late.p95() < LATENESS_GOAL_MS, "a job should fire within {LATENESS_GOAL_MS} ms");
    Ok(())
}
