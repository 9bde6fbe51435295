//! `cargo xtask demo`: the main job, on a test desktop.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::desktop::{Desktop, Options, Process, SPEECH, tools};
use crate::host::Profile;

const COMMANDS: [&str; 4] =
    ["Workspace three.", "Set the volume to seventy.", "Go to workspace one.", "Don't lock the screen."];
/// Each stage lasts from the previous call on the bus to this one. The first starts at the key's release.
const STAGES: [(&str, &str); 4] =
    [("Handle", "recognise"), ("Request", "match"), ("Perform", "decide"), ("Event", "act")];

/// Speaks each command, a text or a sound file, and tells `out` what became of it.
pub fn run(profile: Profile, commands: &[String], out: &mut impl Write) -> Result<()> {
    let commands = if commands.is_empty() { &COMMANDS.map(String::from) } else { commands };
    let desktop = Desktop::boot(&Options::voice(profile))?;
    let mut bus = desktop.spawn(&["sh", "-c", "exec busctl --user monitor --json=short 2>/dev/null"]);
    for command in commands {
        let recording = recording(&desktop, command)?;
        writeln!(out, "said    {command}")?;
        let audited = desktop.json_lines(&["omatronctl", "audit", "--json"]).len();
        desktop.sh(&format!("{SPEECH} Start s command"));
        desktop.play(&recording);
        desktop.sh(&format!("{SPEECH} Stop"));
        let take = Take::watch(&mut bus)?;
        let audit = desktop.json_lines(&["omatronctl", "audit", "--json"]);
        let rule = audit[audited..].iter().find_map(|line| line["rule"].as_str());
        writeln!(out, "heard   {}", take.heard)?;
        writeln!(out, "rule    {}", rule.unwrap_or("none was needed"))?;
        writeln!(out, "effect  {}", take.result)?;
        writeln!(out, "desktop {}", desktop_state(&desktop))?;
        writeln!(out, "time    {}\n", take.timing())?;
    }
    Ok(())
}

/// The desktop's sound file for a command.
fn recording(desktop: &Desktop, command: &str) -> Result<String> {
    let path = Path::new(command);
    if !path.is_file() && path.extension().is_none_or(|kind| kind != "wav" && kind != "flac") {
        return tools::recording(command);
    }
    desktop.write("recording", fs::read(path).with_context(|| format!("cannot read {command}"))?);
    ensure!(desktop.run(&["soxi", "recording"]).code == 0, "{command} is not a WAV or FLAC file");
    Ok("recording".into())
}

/// What the compositor and PipeWire themselves report.
fn desktop_state(desktop: &Desktop) -> String {
    let volume = desktop.ok(&["wpctl", "get-volume", "@DEFAULT_AUDIO_SINK@"]).to_lowercase().replace(':', "");
    format!("workspace {}, {volume}", desktop.workspace())
}

/// One take, as seen on the bus.
#[derive(Default)]
struct Take {
    heard: String,
    result: String,
    /// The milliseconds from the release to the end of each stage that was reached.
    stages: Vec<(&'static str, f64)>,
}

impl Take {
    fn watch(bus: &mut Process) -> Result<Self> {
        let time = |message: &Value| message["timestamp-realtime"].as_f64().unwrap_or(f64::NAN) / 1e3;
        let released = time(&serde_json::from_str(&bus.line_with(r#""member":"Stop""#))?);
        let mut take = Self { result: "nothing".into(), ..Self::default() };
        loop {
            let message: Value = serde_json::from_str(&bus.line())?;
            let body: Value =
                message["payload"]["data"][0].as_str().and_then(|json| json.parse().ok()).unwrap_or_default();
            if let Some(text) = body["text"].as_str().filter(|_| message["member"] == "Handle") {
                take.heard = text.into();
            }
            let is_over = body["event"] == "result" || body["event"] == "idle";
            let has_ended =
                |member: &str| if member == "Event" { is_over } else { message["member"] == member };
            if let Some((member, stage)) = STAGES.get(take.stages.len())
                && (has_ended(member) || is_over)
            {
                take.stages.push((stage, time(&message) - released));
            }
            if is_over {
                take.result = body["message"].as_str().map_or(take.result, Into::into);
                return Ok(take);
            }
        }
    }

    fn timing(&self) -> String {
        let mut total = 0.0;
        let lengths = self
            .stages
            .iter()
            .map(|&(stage, end)| format!("{stage} {:.1}", end - std::mem::replace(&mut total, end)));
        let lengths = lengths.collect::<Vec<_>>().join(", ");
        format!("{total:.1} ms from the key's release ({lengths})")
    }
}
