//! From the end of a request on the phone page's socket to its reply.

use anyhow::Result;
use serde_json::json;

use super::Bench;
use super::timing::{self, Timings};
use crate::desktop::{Options, tools};
use crate::host::Profile;
use crate::live::{self, MONOLOGUE};

pub fn run(bench: &Bench) -> Result<()> {
    let desktop = bench.desktop(Options::voice(Profile::Release))?;
    let (command, long) = (tools::recording("Workspace three.")?, tools::recording(MONOLOGUE)?);
    desktop.sh(&format!(
        "sox {command} -r16000 -b16 command.raw pad 0 0.3
         sox {long} -r16000 -b16 short.raw trim 0 2; sox {long} {long} -r16000 -b16 long.raw trim 0 20"
    ));
    let requests = [
        ("a typed command", ["say", "workspace 3"]),
        ("a spoken command", ["command", "command.raw"]),
        ("2 s of dictation", ["dictate", "short.raw"]),
        ("20 s of dictation", ["dictate", "long.raw"]),
    ];
    let link = desktop.json(&["omatronctl", "phone", "--json", "--bind", "127.0.0.1"]);
    let times: Vec<Vec<f64>> = serde_json::from_value(desktop.json(&[
        &live::python()?,
        "-c",
        include_str!("../../desktop/time_phone.py"),
        link["url"].as_str().unwrap_or_default(),
        &bench.limit.unwrap_or(3).to_string(),
        &json!(requests.map(|(_, request)| request)).to_string(),
    ]))?;
    let times: Vec<_> = times.into_iter().map(Timings).collect();
    timing::table(&requests.iter().map(|(name, _)| *name).zip(&times).collect::<Vec<_>>());
    Ok(())
}
