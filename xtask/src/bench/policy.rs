//! How long the gate's decision takes.

use anyhow::{Result, ensure};

use super::Bench;
use super::timing::Timings;
use crate::host;

const GOAL_MICROSECONDS: f64 = 20.0;

pub fn run(_: &Bench) -> Result<()> {
    let example =
        ["run", "--quiet", "--release", "--package", "omatron-policy", "--example", "decision_time"];
    println!("| A model's request to | median µs | p95 µs |\n|---|--:|--:|");
    let mut slowest = 0f64;
    for line in host::read(host::cargo().args(example))?.lines() {
        let (name, times): (String, Vec<f64>) = serde_json::from_str(line)?;
        let times = Timings(times);
        println!("| {name} | {:.1} | {:.1} |", times.median(), times.p95());
        slowest = slowest.max(times.p95());
    }
    ensure!(slowest < GOAL_MICROSECONDS, "a decision should take under {GOAL_MICROSECONDS} µs");
    Ok(())
}
