//! From the key's release to its effect, in real time through the virtual microphone.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::whisper::clips::{self, Clip, word_error_rate};
use super::whisper::engines::{Engines, Heard, Row};
use crate::desktop::{Desktop, Options};
use crate::host::Profile;

/// How long after the last word people let go, in seconds.
const USUAL_RELEASE: f64 = 0.3;
const DICTATION_GOAL: f64 = 5.0;
const PEAK_MEGABYTES_GOAL: f64 = 250.0;

/// `--limit` is the number of takes in each row.
pub fn commands(bench: &Bench) -> Result<()> {
    let clips = workspace_commands(bench, bench.limit.unwrap_or(40))?;
    let peer = Engines::start(bench)?.peer(&clips)?;
    let desktop = voice_desktop(bench)?;
    speak(&desktop, "warming up", &[take(&clips[0], "command", USUAL_RELEASE, false)])?;
    let cases = [
        ("released 300 ms after the last word", USUAL_RELEASE, false, 10.0),
        ("released on the last word", 0.0, false, 2.0),
        ("300 ms after, with no service running at the press", USUAL_RELEASE, true, 5.0),
    ];
    heading("right");
    print_row(&peer, &peer, "");
    let mut missed = Vec::new();
    for (name, release, cold, goal) in cases {
        let takes: Vec<_> = clips.iter().map(|clip| take(clip, "command", release, cold)).collect();
        let row = speak(&desktop, name, &takes)?;
        let right = clips.iter().zip(&row.heard).filter(|(clip, heard)| is_right(clip, heard)).count();
        if print_row(&row, &peer, &right.to_string()) < goal || right * 100 < clips.len() * 95 {
            missed.push(format!("{name}: {goal} times faster, and 95% right"));
        }
    }
    ensure!(missed.is_empty(), "goals missed: {}", missed.join("; "));
    Ok(())
}

/// One minute of dictation. `--limit` is the number of takes.
pub fn dictation(bench: &Bench) -> Result<()> {
    dictate(bench, 60.0, bench.limit.unwrap_or(5))
}

/// Ten minutes of it, against the time that faster-whisper needs for one.
pub fn long_dictation(bench: &Bench) -> Result<()> {
    dictate(bench, 600.0, bench.limit.unwrap_or(1))
}

/// `--limit` is the number of takes.
pub fn memory(bench: &Bench) -> Result<()> {
    let clips = workspace_commands(bench, bench.limit.unwrap_or(500).max(20))?;
    let desktop = voice_desktop(bench)?;
    let megabytes = |field| desktop.megabytes("omatron-speech", field);
    println!("| takes | resident MB | peak MB |\n|--:|--:|--:|");
    let mut resident = Vec::new();
    for takes in [0..10, 10..clips.len()] {
        let spoken: Vec<_> =
            clips[takes.clone()].iter().map(|clip| take(clip, "command", 0.1, false)).collect();
        speak(&desktop, "memory", &spoken)?;
        resident.push(megabytes("VmRSS")?);
        println!("| {} | {:.0} | {:.0} |", takes.end, megabytes("VmRSS")?, megabytes("VmHWM")?);
    }
    ensure!(
        megabytes("VmHWM")? <= PEAK_MEGABYTES_GOAL,
        "the peak should be at most {PEAK_MEGABYTES_GOAL} MB"
    );
    ensure!(resident[1] <= 1.1 * resident[0], "memory should stay within 10% of that after ten takes");
    Ok(())
}

fn dictate(bench: &Bench, seconds: f64, count: usize) -> Result<()> {
    let sentences = clips::speech(&bench.unlimited(), "dictation/")?;
    let (engines, desktop) = (Engines::start(bench)?, voice_desktop(bench)?);
    let joined = |desktop: &Desktop, seconds: f64| -> Result<Vec<Clip>> {
        let mut sentences = sentences.iter().filter(|clip| !clip.file.contains("/long-")).cycle();
        (0..count)
            .map(|index| join(desktop, &mut sentences, seconds, &format!("joined-{index}.wav")))
            .collect()
    };
    let (minutes, clips) = (joined(&engines.desktop, 60.0)?, joined(&desktop, seconds)?);
    let peer = engines.peer(&minutes)?;
    let takes: Vec<_> = clips.iter().map(|clip| take(clip, "dictate", USUAL_RELEASE, false)).collect();
    let row = speak(&desktop, &format!("{seconds} s, release to last character"), &takes)?;
    let errors = [word_error_rate(&minutes, &peer.heard), word_error_rate(&clips, &row.heard)];
    heading("word errors");
    print_row(&peer, &peer, &format!("{:.1}%", errors[0]));
    let ratio = print_row(&row, &peer, &format!("{:.1}%", errors[1]));
    let words = |text: &str| text.split_whitespace().count();
    for (clip, heard) in clips.iter().zip(&row.heard) {
        let (spoken, typed) = (words(&clip.transcript), words(&heard.text));
        eprintln!("{spoken} words spoken, {typed} typed");
        ensure!(spoken.abs_diff(typed) * 20 <= spoken, "words were dropped or doubled: {}", heard.text);
    }
    ensure!(ratio >= DICTATION_GOAL, "the text should arrive {DICTATION_GOAL} times sooner");
    Ok(())
}

/// Sentences, one after another, until they last `seconds`.
fn join<'a>(
    desktop: &Desktop,
    sentences: impl Iterator<Item = &'a Clip>,
    seconds: f64,
    file: &str,
) -> Result<Clip> {
    let (mut argv, mut transcripts, mut length) = (vec!["sox"], Vec::new(), 0.0);
    for sentence in sentences {
        argv.push(&sentence.file);
        transcripts.push(sentence.transcript.as_str());
        length += desktop.ok(&["soxi", "-D", &sentence.file]).parse::<f64>()?;
        if length >= seconds {
            break;
        }
    }
    argv.push(file);
    desktop.ok(&argv);
    Ok(Clip {
        file: file.into(),
        transcript: transcripts.join(" "),
        intent: String::new(),
        slots: Default::default(),
    })
}

/// The commands whose effect the compositor announces, repeated or thinned out to `count`.
fn workspace_commands(bench: &Bench, count: usize) -> Result<Vec<Clip>> {
    let mut clips = clips::spoken_commands(&bench.unlimited())?;
    clips.retain(|clip| clip.intent == "workspace.switch");
    ensure!(!clips.is_empty() && count > 0, "there is no workspace command to speak");
    Ok((0..count).map(|at| clips[at * clips.len().max(count) / count % clips.len()].clone()).collect())
}

fn is_right(clip: &Clip, heard: &Heard) -> bool {
    heard.text.parse::<u64>().is_ok_and(|workspace| clip.slots["n"] == workspace)
}

fn voice_desktop(bench: &Bench) -> Result<Desktop> {
    let desktop = bench.desktop(Options::voice(Profile::Release))?;
    desktop.wait_for_microphone();
    Ok(desktop)
}

fn take(clip: &Clip, mode: &str, release: f64, cold: bool) -> Value {
    json!({"file": clip.file, "mode": mode, "release": release, "cold": cold})
}

fn speak(desktop: &Desktop, name: &str, takes: &[Value]) -> Result<Row> {
    let argv = ["python3", "-c", include_str!("../../desktop/time_takes.py"), &json!(takes).to_string()];
    let output = desktop.command(&argv).stderr(std::process::Stdio::inherit()).output()?;
    let heard: Vec<Heard> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<_, _>>()?;
    ensure!(heard.len() == takes.len(), "not every take was spoken");
    Ok(Row { name: name.into(), heard })
}

fn heading(accuracy: &str) {
    println!("| | takes | median ms | p95 ms | times faster | {accuracy} |\n|---|--:|--:|--:|--:|--:|");
}

/// Gives how many times faster than the peer's transcription it was.
fn print_row(row: &Row, peer: &Row, accuracy: &str) -> f64 {
    let (median, p95) = (row.timings().median(), row.timings().p95());
    let ratio = peer.timings().median() / median;
    println!("| {} | {} | {median:.0} | {p95:.0} | {ratio:.1} | {accuracy} |", row.name, row.heard.len());
    ratio
}
