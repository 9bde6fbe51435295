//! From the key press to the HUD's first frame, and what the link costs when idle.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::Bench;
use super::timing::{self, Timings};
use crate::desktop::Options;
use crate::host::{self, Profile};

const GOAL_MILLISECONDS: f64 = 50.0;
const GOAL_MEGABYTES: f64 = 10.0;
const IDLE: Duration = Duration::from_secs(10);

pub fn run(bench: &Bench) -> Result<()> {
    let folder = host::checkout().join("quickshell-plugin");
    let desktop =
        bench.desktop(Options { binds: vec![folder.clone()], ..Options::voice(Profile::Release) })?;
    let (script, rounds) = (include_str!("../../desktop/time_hud.py"), bench.limit.unwrap_or(30).to_string());
    let mut timer = desktop.spawn(&["python3", "-c", script, &folder.to_string_lossy(), &rounds]);
    let timings = Timings(serde_json::from_str(&timer.line())?);
    timing::table(&[("key press to the HUD's first frame", &timings)]);

    let link = "/proc/$(pgrep -f 'omatronctl link$')";
    let running =
        || desktop.sh(&format!("cat {link}/task/*/schedstat | awk '{{ ns += $1 }} END {{ print ns }}'"));
    std::thread::sleep(Duration::from_secs(1));
    let before: f64 = running().parse()?;
    std::thread::sleep(IDLE);
    let busy = (running().parse::<f64>()? - before) / 1e6;
    let memory = desktop.megabytes("omatronctl link", "VmRSS")?;
    println!("\nThe idle link: {memory:.1} MB resident, {busy:.2} ms of CPU in {IDLE:?}");
    ensure!(timings.median() < GOAL_MILLISECONDS, "the HUD should show within {GOAL_MILLISECONDS} ms");
    ensure!(memory < GOAL_MEGABYTES, "the link should stay under {GOAL_MEGABYTES} MB");
    Ok(())
}
