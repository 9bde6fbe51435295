//! A typed command through the whole gate, against the compositor's own client.

use anyhow::{Result, ensure};

use super::{Bench, timing};
use crate::desktop::Options;

const GOAL: f64 = 5.0;

pub fn run(bench: &Bench) -> Result<()> {
    let desktop = bench.desktop(Options::default())?;
    let (peer, say) = (["swaymsg", "workspace", "3"], ["omatronctl", "say", "workspace 3"]);
    let rounds = bench.limit.unwrap_or(200);
    let warm = timing::commands(&desktop, rounds, "swaymsg workspace 1", &[&peer, &say])?;
    let stop = "swaymsg workspace 1; systemctl --user stop 'omatron-*'";
    let cold = timing::commands(&desktop, rounds.div_ceil(10), stop, &[&say])?;
    timing::table(&[
        ("`swaymsg workspace 3`", &warm[0]),
        ("`omatronctl say \"workspace 3\"`", &warm[1]),
        ("the same, with no service running", &cold[0]),
    ]);
    ensure!(
        warm[1].median() <= GOAL * warm[0].median(),
        "a warm request should take at most {GOAL} times as long"
    );
    Ok(())
}
