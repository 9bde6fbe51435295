//! Recognition beside faster-whisper, on the same model, threads and clips.

pub mod clips;
pub mod engines;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Bench;
use clips::{Clip, word_error_rate};
use engines::{Engines, Heard, Row};

const COMMAND_GOAL: f64 = 5.0;
const SENTENCE_GOAL: f64 = 2.5;
const RIGHT_SHARE_GOAL: f64 = 0.95;

/// Spoken commands, and near misses that must do nothing.
pub fn commands(bench: &Bench) -> Result<()> {
    let clips = clips::spoken_commands(bench)?;
    let engines = Engines::start(bench)?;
    let rows =
        [engines.peer(&clips)?, engines.omatron(&clips, true)?, engines.omatron_on_avx2(&clips, true)?];
    table(&rows, "right, wrong", |row| right_and_wrong(&clips, row));
    for row in &rows[1..] {
        for (clip, heard) in clips.iter().zip(&row.heard).filter(|(clip, heard)| !is_right(clip, heard)) {
            eprintln!("{} heard {:?} for {:?}", row.name, heard.text, clip.transcript);
        }
    }
    for (right, wrong) in rows[1..].iter().map(|row| outcomes(&clips, row)) {
        ensure!(wrong == 0, "no command should be acted on wrongly");
        ensure!(right as f64 >= RIGHT_SHARE_GOAL * clips.len() as f64, "95% of commands should be right");
    }
    faster_by(COMMAND_GOAL, &rows)
}

/// The same commands while another program keeps one core busy.
pub fn commands_on_a_busy_core(bench: &Bench) -> Result<()> {
    let clips = clips::spoken_commands(bench)?;
    let engines = Engines::start(bench)?;
    let _busy = engines.keep_a_core_busy();
    let rows = [engines.peer(&clips)?, engines.omatron(&clips, true)?];
    table(&rows, "right, wrong", |row| right_and_wrong(&clips, row));
    faster_by(COMMAND_GOAL, &rows)
}

pub fn sentences(bench: &Bench) -> Result<()> {
    let clips = clips::speech(bench, "dictation/")?;
    let rows = dictated(bench, &clips)?;
    let errors = rows.each_ref().map(|row| word_error_rate(&clips, &row.heard));
    ensure!(
        errors[1].max(errors[2]) <= errors[0] + 1.0,
        "the word error rate should be at most 1 point worse"
    );
    faster_by(SENTENCE_GOAL, &rows)
}

/// Single words and short phrases, which are the hardest for a short window.
pub fn words(bench: &Bench) -> Result<()> {
    dictated(bench, &clips::speech(bench, "commands/")?).map(drop)
}

pub fn noise(bench: &Bench) -> Result<()> {
    let clips = clips::speech(bench, "noise/")?;
    let engines = Engines::start(bench)?;
    let rows = [engines.peer(&clips)?, engines.omatron(&clips, false)?, engines.omatron(&clips, true)?];
    let with_text = |row: &Row| row.heard.iter().filter(|heard| !heard.text.is_empty()).count();
    table(&rows, "clips with text", |row| with_text(row).to_string());
    ensure!(rows[1..].iter().all(|row| with_text(row) == 0), "no clip without speech should yield text");
    Ok(())
}

/// The models among which the default was chosen.
pub fn models(bench: &Bench) -> Result<()> {
    let (commands, sentences) = (clips::spoken_commands(bench)?, clips::speech(bench, "dictation/")?);
    let times = |row: &Row| format!("{:.0} | {:.0}", row.timings().median(), row.timings().p95());
    println!("| model | command ms | p95 | right, wrong | sentence ms | p95 | word errors |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for name in ["tiny", "base", "small"] {
        let engines = Engines::with_model(bench, name)?;
        let (short, long) = (engines.omatron(&commands, true)?, engines.omatron(&sentences, false)?);
        let (outcomes, errors) =
            (right_and_wrong(&commands, &short), word_error_rate(&sentences, &long.heard));
        println!("| {name} | {} | {outcomes} | {} | {errors:.1}% |", times(&short), times(&long));
    }
    Ok(())
}

fn dictated(bench: &Bench, clips: &[Clip]) -> Result<[Row; 3]> {
    let engines = Engines::start(bench)?;
    let rows = [engines.peer(clips)?, engines.omatron(clips, false)?, engines.omatron_on_avx2(clips, false)?];
    table(&rows, "word errors", |row| format!("{:.1}%", word_error_rate(clips, &row.heard)));
    Ok(rows)
}

/// How many clips did what they should, and how many did something else.
fn outcomes(clips: &[Clip], row: &Row) -> (usize, usize) {
    let others: Vec<_> =
        clips.iter().zip(&row.heard).filter(|(clip, heard)| !is_right(clip, heard)).collect();
    (clips.len() - others.len(), others.iter().filter(|(_, heard)| !heard.steps.is_empty()).count())
}

fn right_and_wrong(clips: &[Clip], row: &Row) -> String {
    let (right, wrong) = outcomes(clips, row);
    format!("{right}, {wrong}")
}

fn is_right(clip: &Clip, heard: &Heard) -> bool {
    let has_slots = |step: &Value| clip.slots.iter().all(|(name, value)| step["slots"][name] == *value);
    match heard.steps.as_slice() {
        [] => clip.intent.is_empty(),
        [step] => step["intent"] == clip.intent && has_slots(step),
        _ => false,
    }
}

/// The first row is the peer's, and the second Omatron's.
fn faster_by(goal: f64, rows: &[Row]) -> Result<()> {
    ensure!(
        rows[0].timings().median() >= goal * rows[1].timings().median(),
        "Omatron should be {goal} times faster"
    );
    Ok(())
}

fn table(rows: &[Row], heading: &str, accuracy: impl Fn(&Row) -> String) {
    println!("| | clips | median ms | p95 ms | times faster | {heading} |\n|---|--:|--:|--:|--:|--:|");
    for row in rows {
        let (median, p95) = (row.timings().median(), row.timings().p95());
        let ratio = rows[0].timings().median() / median;
        println!(
            "| {} | {} | {median:.0} | {p95:.0} | {ratio:.1} | {} |",
            row.name,
            row.heard.len(),
            accuracy(row)
        );
    }
}
