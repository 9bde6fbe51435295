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

fn desktop(bench: &Bench) -> Result<Desktop> {
    bench.desktop(Options::voice(Profile::Release))
}

fn play(desktop: &Desktop, file: &str) {
    desktop.ok(&["pw-play", "--latency=16ms", "--target=rig-mic-in", file]);
}

/// From the end of a spoken command to the first sound of the offline engine's answer.
pub fn answer(bench: &Bench) -> Result<()> {
    let mut clips = clips::spoken_commands(&Bench { name: None, data: bench.data.clone(), limit: None })?;
    clips.retain(|clip| clip.intent == "workspace.switch");
    let (desktop, mut times, mut right) = (desktop(bench)?, Timings::default(), 0);
    let [mut microphone, mut speaker] = ["rig-mic", "rig-speaker"].map(|node| live::ear(&desktop, node));
    desktop.ok(&["omatronctl", "talk", "start"]);
    for clip in clips.iter().cycle().take(bench.limit.unwrap_or(20)) {
        desktop.ok(&["swaymsg", "workspace 1"]);
        play(&desktop, &clip.file);
        times.0.push(1e3 * (moment(&mut speaker, "began") - moment(&mut microphone, "ended")));
        right += usize::from(desktop.workspace() == clip.slots["n"].to_string());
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
        let [up, down, cut] = delays(&desktop, &mut model, bench.limit.unwrap_or(12));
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

fn delays(desktop: &Desktop, model: &mut LiveModel, rounds: usize) -> [Timings; 3] {
    desktop.sh("sox -n -r24000 burst.wav synth 0.1 square 300 gain -12; sox -n -r24000 long.wav synth 3 sine 300 gain -12");
    let long = live::as_reply(desktop, "long.wav");
    let [mut microphone, mut speaker] = ["rig-mic", "rig-speaker"].map(|node| live::ear(desktop, node));
    let [mut up, mut down, mut cut] = <[Timings; 3]>::default();
    for _ in 0..rounds {
        play(desktop, "burst.wav");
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
    [up, down, cut]
}

/// From the first word of a fresh call, so the canceller's time to learn the room counts.
fn echo_cut(desktop: &Desktop, model: &mut LiveModel) -> Result<f64> {
    let (reply, _room) =
        (live::as_reply(desktop, &tools::recording(MONOLOGUE)?), live::echoing_room(desktop)?);
    desktop.sh("omatronctl talk stop; omatronctl talk start; truncate -s0 heard.raw");
    let _recorder =
        desktop.spawn(&["pw-record", "--raw", "--channels=1", "--target=rig-mic", "microphone.raw"]);
    model.act(json!(["say", MONOLOGUE, reply]));
    thread::sleep(Duration::from_secs(12));
    let level = |file| live::decibels(&desktop.read_bytes(file).unwrap_or_default());
    Ok(level("microphone.raw") - level("heard.raw"))
}

/// `--limit` is the number of minutes. An offline and a hosted call run side by side.
pub fn memory(bench: &Bench) -> Result<()> {
    let length = Duration::from_secs(60 * bench.limit.unwrap_or(60) as u64);
    let (offline, hosted) = (desktop(bench)?, desktop(bench)?);
    let (mut model, command) = (LiveModel::start(&hosted, "gemini")?, tools::recording("Workspace three.")?);
    let reply = live::as_reply(&hosted, &tools::recording(MONOLOGUE)?);
    let desktops = [&offline, &hosted];
    desktops.iter().for_each(|desktop| drop(desktop.ok(&["omatronctl", "talk", "start"])));
    println!("| minute | offline MB | hosted MB |\n|--:|--:|--:|");
    let (began, mut samples) = (Instant::now(), Vec::new());
    for round in 1.. {
        desktops.iter().for_each(|desktop| play(desktop, &command));
        model.act(json!(["heard", "Workspace three."]));
        model.act(json!(["call", round.to_string(), "desktop_workspace", {"workspace": "3"}]));
        model.expect("toolResponse");
        model.act(json!(["say", MONOLOGUE, reply]));
        model.act(json!(["finish"]));
        thread::sleep(Duration::from_secs(16));
        hosted.ok(&["truncate", "-s0", "heard.raw"]);
        // Gemini moves a call about every ten minutes.
        if round % 30 == 0 {
            model.act(json!(["go_away"]));
            model.expect("setup");
        }
        if began.elapsed() >= length * (samples.len() as u32 + 1) / 6 {
            let [offline, hosted] = [megabytes(&offline)?, megabytes(&hosted)?];
            println!("| {:.0} | {offline:.1} | {hosted:.1} |", began.elapsed().as_secs_f64() / 60.0);
            samples.push([offline, hosted]);
        }
        if samples.len() == 6 {
            break;
        }
    }
    let is_live =
        |desktop: &&Desktop| desktop.json(&["omatronctl", "talk", "status", "--json"])["phase"] == "live";
    ensure!(desktops.iter().all(is_live), "a call ended on the way");
    let is_flat = (0..2).all(|call| samples[5][call] <= GROWTH_GOAL * samples[0][call]);
    ensure!(is_flat, "memory should stay within 10% of the first row");
    Ok(())
}

fn megabytes(desktop: &Desktop) -> Result<f64> {
    let status = "/proc/$(systemctl --user show -P MainPID omatron-conversation)/status";
    Ok(desktop.sh(&format!("awk '/VmRSS/ {{print $2}}' {status}")).parse::<f64>()? * 1024.0 / 1e6)
}
