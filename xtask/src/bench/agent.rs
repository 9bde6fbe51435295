//! A request that a model routes, from the words to the effect. The model and the approver answer at once.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Bench, timing};
use crate::desktop::{Desktop, Options, Process};
use crate::scripted::{CLIS, PRESS, Reply, ScriptedModel};

/// No phrase matches it.
pub(super) const ROUTED: &str = "take me over to where my code lives";
const SAY: [&str; 3] = ["omatronctl", "say", ROUTED];
const MOST_ADDED_MS: f64 = 20.0;
const SPEAKING_SECONDS: u32 = 3;

/// The model's answer.
pub(super) fn switch_workspace() -> Value {
    json!({"kind": "intent", "intent": "workspace.switch", "slots": [{"name": "n", "value": "3"}]})
}

/// Says yes to every card, at once.
pub(super) fn approver(desktop: &Desktop) -> Process {
    let mut approver =
        desktop.spawn(&["python3", "-c", include_str!("../../../tests/src/approver.py"), "once"]);
    approver.line_with("ready");
    approver
}

fn scene(bench: &Bench) -> Result<(Desktop, ScriptedModel, Process)> {
    let desktop = bench.desktop(Options::default())?;
    let model = ScriptedModel::start(&desktop, |_| Reply::text(switch_workspace()))?;
    let approver = approver(&desktop);
    Ok((desktop, model, approver))
}

pub fn over_http(bench: &Bench) -> Result<()> {
    let (desktop, model, _approver) = scene(bench)?;
    model.serve_as(&desktop, "openai-compatible", json!({}))?;
    desktop.ok(&SAY);
    let request = model.requests().pop().context("nothing was sent")?;
    desktop.write("request.json", request.body.to_string());
    let curl = ["curl", "--silent", "--json", "@request.json", &format!("{}{}", model.url, request.path)];
    let rounds = bench.limit.unwrap_or(200);
    let warm = timing::commands(&desktop, rounds, "swaymsg workspace 1", &[&curl, &SAY])?;
    let stop = "swaymsg workspace 1; systemctl --user stop 'omatron-*'";
    let cold = timing::commands(&desktop, rounds.div_ceil(10), stop, &[&SAY])?;
    timing::table(&[
        ("`curl`, posting the same request", &warm[0]),
        ("`omatronctl say`, with the approval and the effect", &warm[1]),
        ("the same, with no service running", &cold[0]),
    ]);
    println!("\nThe request has {} bytes.", request.body.to_string().len());
    ensure!(warm[1].median() < MOST_ADDED_MS, "a routed request should take under {MOST_ADDED_MS} ms");
    Ok(())
}

pub fn through_clis(bench: &Bench) -> Result<()> {
    let (desktop, model, _approver) = scene(bench)?;
    let rounds = bench.limit.unwrap_or(10);
    println!(
        "| | runs | started at release: median ms | p95 | started at the press: median ms | p95 | ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let mut worst: f64 = 0.0;
    for cli in CLIS {
        model.serve_as(&desktop, cli, json!({}))?;
        let late = timing::commands(&desktop, rounds, "true", &[&SAY])?.remove(0);
        let early =
            timing::commands(&desktop, rounds, &format!("{PRESS}; sleep {SPEAKING_SECONDS}"), &[&SAY])?
                .remove(0);
        let ratio = early.median() / late.median();
        let [a, b, c, d] = [late.median(), late.p95(), early.median(), early.p95()];
        println!("| {cli} | {rounds} | {a:.0} | {b:.0} | {c:.0} | {d:.0} | {ratio:.2} |");
        worst = worst.max(ratio);
    }
    ensure!(worst <= 0.5, "starting a CLI at the press should at least halve the wait");
    Ok(())
}
