//! How long the gate's decision takes.

use std::process::Command;

use anyhow::{Result, ensure};

use super::Bench;
use super::timing::Timings;
use crate::host::{self, Profile};

const GOAL_MICROSECONDS: f64 = 20.0;

pub fn run(_: &Bench) -> Result<()> {
    // With Omatron's own package, so that the release build's libraries serve.
    let build = "build --quiet --release --package omatron --package omatron-policy --example decision_time";
    host::run(host::cargo().args(build.split(' ')))?;
    let mut example = Command::new(Profile::Release.folder().join("examples/decision_time"));
    println!("| A model's request to | median µs | p95 µs |\n|---|--:|--:|");
    let mut slowest = 0f64;
    for line in host::read(&mut example)?.lines() {
        let (name, times): (String, Vec<f64>) = serde_json::from_str(line)?;
        let times = Timings(times);
        println!("| {name} | {:.1} | {:.1} |", times.median(), times.p95());
        slowest = slowest.max(times.p95());
    }
    ensure!(slowest < GOAL_MICROSECONDS, "a decision should take under {GOAL_MICROSECONDS} µs");
    Ok(())
}
