//! What tests and benchmarks of calls need: a scripted live model, ears, and a room with an echo.

use anyhow::Result;
use serde_json::Value;

use crate::desktop::{Desktop, HOME, Process, Session, tools, wait_until};

pub const VENDORS: [&str; 2] = ["gemini", "openai"];
/// Fourteen seconds of speech.
pub const MONOLOGUE: &str = "The old lighthouse stood at the far end of the harbour, where the fishing boats \
    came home each evening. Its keeper climbed two hundred steps to light the lamp, and wrote the weather in a \
    green book. Nobody remembered a night when the light had failed.";
/// Inside the server, where it misses no cycle that the microphone gets.
const ROOM: &str = "context.modules = [{ name = libpipewire-module-loopback, args = {
    audio.position = [ MONO ], target.delay.sec = 0.05
    capture.props = { stream.capture.sink = true, target.object = rig-speaker }
    playback.props = { node.name = room, target.object = rig-mic-in } } }]";
const EDGES: &str = include_str!("../desktop/edges.py");

/// A Python with `websockets` and the vendors' SDKs.
pub fn python() -> Result<String> {
    let packages = ["google-genai==3.13.0", "openai[realtime]==3.80.0"];
    Ok(format!("{}/bin/python", tools::python("live-sdks", &packages)?))
}

/// Stands in for Gemini Live or OpenAI Realtime. `desktop/live_model.py` has its verbs.
pub struct LiveModel {
    pub process: Process,
    pub url: String,
}

impl LiveModel {
    /// Makes it the engine, with a dummy key.
    pub fn start(session: &Session, vendor: &str) -> Result<Self> {
        session.write("edges.py", EDGES);
        let mut process =
            session.spawn(&[&python()?, "-c", include_str!("../desktop/live_model.py"), vendor]);
        let url =
            serde_json::from_str::<Value>(&process.line())?["url"].as_str().unwrap_or_default().to_owned();
        session.sh(&format!(
            "systemctl --user set-environment SSL_CERT_FILE={HOME}/model.crt
            omatronctl config set conversation.engine {vendor}
            omatronctl config set conversation.{vendor}.endpoint {url}
            printf dummy-key | omatronctl secret add {vendor}"
        ));
        Ok(Self { process, url })
    }

    /// A verb and its arguments, as a JSON array.
    #[track_caller]
    pub fn act(&mut self, verb: Value) {
        self.process.send(verb);
    }

    /// Skips to the next report that holds `text`.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        self.process.line_with(text)
    }
}

/// A file for the model's `say`, made from a sound file.
pub fn as_reply(session: &Session, file: &str) -> String {
    let reply = format!("{}.raw", &crate::host::sha256(file)[..8]);
    session.ok(&["sox", "-V1", file, "-r24000", "-c1", "-b16", "-esigned", &reply]);
    reply
}

/// Reports when sound `began` and `ended` at `rig-mic` or `rig-speaker`.
pub fn ear(session: &Session, node: &str) -> Process {
    let mut ear = session.spawn(&["python3", "-c", EDGES, node]);
    ear.line_with("ready");
    ear
}

/// The time in the next report of this kind, in seconds.
#[track_caller]
pub fn moment(reports: &mut Process, kind: &str) -> f64 {
    let report = serde_json::from_str::<Value>(&reports.line_with(&format!("{{\"{kind}\":")));
    report.ok().and_then(|report| report[kind].as_f64()).expect("the report has a time")
}

/// Starts a call in a room where the speakers reach the microphone at full level, 50 ms late.
pub fn call_in_echoing_room(desktop: &Desktop) -> Result<()> {
    desktop.write(".config/pipewire/pipewire.conf.d/room.conf", ROOM);
    desktop.sh("omatronctl talk stop; systemctl --user restart pipewire wireplumber");
    desktop.wait_for_microphone();
    desktop.ok(&["omatronctl", "talk", "start"]);
    wait_until("the echo", || {
        let links = desktop.run(&["pw-link", "--links"]).stdout;
        ["room:", "omatron:", "omatron-echo:", "omatron-voice:"].iter().all(|node| links.contains(node))
    })?;
    keep_time(desktop)
}

/// Gives PipeWire's threads the priority that RTKit gives them on a real desktop. Without it a busy machine
/// drops cycles all the time.
pub fn keep_time(desktop: &Desktop) -> Result<()> {
    let script = "grep -ls data-loop /proc/[0-9]*/task/*/comm | cut -d/ -f5 | xargs -n1 chrt --fifo --pid 20";
    desktop.root_command(&["sh", "-c", script]).status()?;
    Ok(())
}

/// Plays a file into the microphone at that priority too.
pub fn speak_in_time(desktop: &Desktop, file: &str) -> Result<()> {
    let script = r#"chrt --fifo --pid 20 $$; exec pw-play --latency=16ms --target=rig-mic-in "$0""#;
    crate::host::run(&mut desktop.root_command(&["sh", "-c", script, file]))
}

/// Records the microphone into `microphone.raw` for as long as it lives.
pub fn record_microphone(session: &Session) -> Process {
    session.spawn(&[
        "sh",
        "-c",
        "exec pw-record --raw --rate=16000 --channels=1 --target=rig-mic - >microphone.raw",
    ])
}

/// The level of raw 16-bit samples, in decibels below full scale.
pub fn decibels(pcm: &[u8]) -> f64 {
    let (samples, _) = pcm.as_chunks();
    let energy: f64 =
        samples.iter().map(|&bytes| (f64::from(i16::from_le_bytes(bytes)) / 32768.0).powi(2)).sum();
    10.0 * (energy / samples.len() as f64).max(1e-10).log10()
}
