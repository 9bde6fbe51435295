//! Calls, in real time through the virtual microphone and speaker.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Bench;
use super::timing::{self, Timings};
use super::whisper::clips;
use crate::desktop::{Desktop, Options, tools};
use crate::host::Profile;
use crate::live::{self, LiveModel, MONOLOGUE, VENDORS, moment};

const ANSWER_GOAL_MS: f64 = 500.0;
const ADDED_GOAL_MS: f64 = 30.0;
const ECHO_GOAL_DB: f64 = 20.0;
const GROWTH_GOAL: f64 = 1.1;
/// How often in a long call its memory is read.
const SAMPLES: usize = 6;

fn desktop(bench: &Bench) -> Result<Desktop> {
    bench.desktop(Options::voice(Profile::Release))
}

/// From the end of a spoken command to the first sound of the offline engine's answer.
pub fn answer(bench: &Bench) -> Result<()> {
    let mut clips = clips::spoken_commands(&bench.unlimited())?;
    clips.retain(|clip| clip.intent == "workspace.switch");
    let (desktop, mut times, mut right) = (desktop(bench)?, Timings::default(), 0);
    let [mut microphone, mut speaker] = ["rig-mic", "rig-speaker"].map(|node| live::ear(&desktop, node));
    desktop.ok(&["omatronctl", "talk", "start"]);
    for clip in clips.iter().cycle().take(bench.limit.unwrap_or(20)) {
        desktop.ok(&["swaymsg", "workspace 1"]);
        live::speak_in_time(&desktop, &clip.file)?;
        times.0.push(1e3 * (moment(&mut speaker, "began") - moment(&mut microphone, "ended")));
        right += usize::from(desktop.workspace().parse::<u64>().is_ok_and(|n| clip.slots["n"] == n));
        moment(&mut speaker, "ended");
    }
    timing::table(&[("end of speech to start of answer", &times)]);
    println!("\n{right} of {} commands were done rightly", times.0.len());
    ensure!(times.median() <= ANSWER_GOAL_MS, "an answer should start within {ANSWER_GOAL_MS} ms");
    Ok(())
}

/// What Omatron adds to a hosted call, and how much of the echo it lets through.
pub fn hosted(bench: &Bench) -> Result<()> {
    let mut is_met = true;
    for vendor in VENDORS {
        let desktop = desktop(bench)?;
        let mut model = LiveModel::start(&desktop, vendor)?;
        desktop.ok(&["omatronctl", "talk", "start"]);
        let [up, down, cut] = delays(&desktop, &mut model, bench.limit.unwrap_or(12))?;
        println!("{vendor}:\n");
        timing::table(&[
            ("microphone to server, beyond `pw-record`", &up),
            ("server to speaker, in all", &down),
        ]);
        let echo = echo_cut(&desktop, &mut model)?;
        println!(
            "\nPlayback stops {:.0} ms after an interruption. The echo is cut by {echo:.1} dB.\n",
            cut.median()
        );
        is_met &= up.median().max(down.median()) < ADDED_GOAL_MS && echo >= ECHO_GOAL_DB;
    }
    ensure!(is_met, "the goals are under {ADDED_GOAL_MS} ms each way, and {ECHO_GOAL_DB} dB");
    Ok(())
}

fn delays(desktop: &Desktop, model: &mut LiveModel, rounds: usize) -> Result<[Timings; 3]> {
    desktop.sh("sox -n -r24000 burst.wav synth 0.1 square 300 gain -12; sox -n -r24000 long.wav synth 3 sine 300 gain -12");
    let long = live::as_reply(desktop, "long.wav");
    let [mut microphone, mut speaker] = ["rig-mic", "rig-speaker"].map(|node| live::ear(desktop, node));
    let [mut up, mut down, mut cut] = <[Timings; 3]>::default();
    for _ in 0..rounds {
        live::speak_in_time(desktop, "burst.wav")?;
        up.0.push(1e3 * (moment(&mut model.process, "began") - moment(&mut microphone, "began")));
        moment(&mut model.process, "ended");
    }
    for _ in 0..rounds {
        model.act(json!(["say", "A tone.", long]));
        down.0.push(1e3 * (moment(&mut speaker, "began") - moment(&mut model.process, "speaking")));
        thread::sleep(Duration::from_millis(200));
        model.act(json!(["barge_in"]));
        cut.0.push(1e3 * (moment(&mut speaker, "ended") - moment(&mut model.process, "interrupted")));
    }
    Ok([up, down, cut])
}

/// From the first word of a fresh call, so the canceller's time to learn the room counts.
fn echo_cut(desktop: &Desktop, model: &mut LiveModel) -> Result<f64> {
    let reply = live::as_reply(desktop, &tools::recording(MONOLOGUE)?);
    live::call_in_echoing_room(desktop)?;
    desktop.ok(&["truncate", "-s0", "heard.raw"]);
    let _recorder = live::record_microphone(desktop);
    model.act(json!(["say", MONOLOGUE, reply]));
    thread::sleep(Duration::from_secs(12));
    let level = |file| live::decibels(&desktop.read_bytes(file).unwrap_or_default());
    Ok(level("microphone.raw") - level("heard.raw"))
}

/// Through the phone page, as fast as the machine goes. `--limit` is the minutes of audio in each call.
pub fn memory(bench: &Bench) -> Result<()> {
    const ROUND_SECONDS: usize = 20;
    let minutes = bench.limit.unwrap_or(60);
    for engine in ["offline"].into_iter().chain(VENDORS) {
        let mut call = LongCall::start(bench, engine)?;
        let url = call.desktop.json(&["omatronctl", "phone", "--json", "--bind", "127.0.0.1"])["url"].take();
        let pad = format!("pad 0 {ROUND_SECONDS} trim 0 {ROUND_SECONDS}");
        call.desktop.sh(&format!("sox '{}' -r16000 -b16 round.raw {pad}", call.command));
        let rounds = (minutes * 60).div_ceil(ROUND_SECONDS * SAMPLES);
        let answer = if call.model.is_none() { r#""speaker":"omatron""# } else { "" };
        let (python, count) = (live::python()?, rounds.to_string());
        let script = include_str!("../../desktop/hurry_call.py");
        call.watch_memory(|call| {
            call.desktop.ok(&[
                &python,
                "-c",
                script,
                url.as_str().unwrap_or_default(),
                "round.raw",
                &count,
                answer,
            ]);
            for _ in 0..rounds {
                call.reply();
            }
        })?;
        if let Some(heard) = call.desktop.host_path("heard.raw").metadata().ok().map(|file| file.len()) {
            let heard = heard as f64 / 60.0 / if engine == "gemini" { 32_000.0 } else { 48_000.0 };
            println!("  {heard:.1} minutes reached the model");
        }
    }
    Ok(())
}

/// At the desk with an echo, in real time. `--limit` is the minutes.
pub fn memory_at_the_desk(bench: &Bench) -> Result<()> {
    let part = Duration::from_secs((60 * bench.limit.unwrap_or(60) / SAMPLES) as u64);
    let mut call = LongCall::start(bench, "offline")?;
    live::call_in_echoing_room(&call.desktop)?;
    call.watch_memory(|call| {
        let began = Instant::now();
        while began.elapsed() < part {
            call.desktop.play(&call.command);
            thread::sleep(Duration::from_secs(18));
        }
    })
}

struct LongCall {
    engine: &'static str,
    model: Option<LiveModel>,
    desktop: Desktop,
    command: String,
    reply: String,
}

impl LongCall {
    fn start(bench: &Bench, engine: &'static str) -> Result<Self> {
        let (desktop, command) = (desktop(bench)?, tools::recording("Go to workspace one.")?);
        let model = (engine != "offline").then(|| LiveModel::start(&desktop, engine)).transpose()?;
        let reply = live::as_reply(&desktop, &tools::recording(MONOLOGUE)?);
        desktop.ok(&["omatronctl", "talk", "start"]);
        Ok(Self { engine, model, desktop, command, reply })
    }

    /// The scripted model calls a tool, answers at length, and is cut off.
    fn reply(&mut self) {
        let Some(model) = &mut self.model else { return };
        model.act(json!(["heard", "Workspace three."]));
        model.act(json!(["call", "switch", "desktop_workspace", {"workspace": "3"}]));
        model.expect(r#"id": "switch""#);
        model.act(json!(["say", MONOLOGUE, self.reply]));
        model.act(json!(["barge_in"]));
        model.expect("interrupted");
    }

    fn watch_memory(&mut self, mut part: impl FnMut(&mut Self)) -> Result<()> {
        let mut sizes = Vec::new();
        for _ in 0..SAMPLES {
            part(self);
            sizes.push(self.desktop.megabytes("omatron-conversation", "VmRSS")?);
            if let Some(model) = &mut self.model {
                model.act(json!(["drop"]));
                model.expect("You are Omatron");
            }
        }
        let done = self.desktop.ok(&["omatronctl", "audit", "--json"]).matches(r#""event":"done""#).count();
        println!("- {}: {done} commands; resident MB after each sixth: {sizes:.1?}", self.engine);
        let state = self.desktop.json(&["omatronctl", "talk", "status", "--json"]);
        ensure!(state["phase"] != "off" && done >= SAMPLES, "the call did not last");
        ensure!(
            sizes[SAMPLES - 1] <= GROWTH_GOAL * sizes[0],
            "memory should stay within 10% of the first figure"
        );
        Ok(())
    }
}
