//! Timings, and the table that shows them side by side.

use std::time::Instant;

use anyhow::{Context, Result};

use crate::desktop::Session;

/// Repeated timings of one thing, in milliseconds.
#[derive(Clone, Debug, Default)]
pub struct Timings(pub Vec<f64>);

impl Timings {
    /// Times `work` and keeps the result.
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0.push(start.elapsed().as_secs_f64() * 1e3);
        result
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    pub fn p95(&self) -> f64 {
        self.quantile(0.95)
    }

    fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = (share * sorted.len() as f64).ceil() as usize;
        sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
    }
}

/// Times commands inside the desktop, so that entering it is not counted. They take turns for `rounds`
/// rounds, after one round of warming up. The shell command `reset` runs, untimed, before each.
pub fn commands(session: &Session, rounds: usize, reset: &str, commands: &[&[&str]]) -> Result<Vec<Timings>> {
    let script = include_str!("../../desktop/time_commands.py");
    let output =
        session.ok(&["python3", "-c", script, &rounds.to_string(), reset, &serde_json::to_string(commands)?]);
    let timings: Vec<Vec<f64>> = serde_json::from_str(&output).context("cannot read the timings")?;
    Ok(timings.into_iter().map(Timings).collect())
}

/// Prints a Markdown table, with each median as a multiple of the first row's.
pub fn table(rows: &[(&str, &Timings)]) {
    println!("| | runs | median ms | p95 ms | ratio |\n|---|--:|--:|--:|--:|");
    for (name, timings) in rows {
        let (median, p95, runs) = (timings.median(), timings.p95(), timings.0.len());
        println!("| {name} | {runs} | {median:.2} | {p95:.2} | {:.2} |", median / rows[0].1.median());
    }
}
