//! How often `omatronctl match` is right on crowd-written sentences, and how long a match takes.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use crate::host::{self, Profile};

const RIGHT_SHARE: f64 = 0.75;
const BUILTIN_P99_MICROSECONDS: f64 = 100.0;
const LARGE_P99_MICROSECONDS: f64 = 1000.0;

/// The intents that do what a label asks. The sets file "volume to ten" and "unmute" under up and down.
fn intents_for(label: &str) -> &'static [&'static str] {
    match label {
        "next_song" => &["media.next"],
        "what_song" => &["status.media"],
        "audio_volume_up" => &["audio.up", "audio.volume", "audio.unmute"],
        "audio_volume_down" => &["audio.down", "audio.volume"],
        "audio_volume_mute" => &["audio.mute"],
        _ => &[],
    }
}

fn rows(path: &Path) -> Result<Vec<Vec<String>>> {
    Ok(fs::read_to_string(path)?
        .lines()
        .skip(1)
        .map(|line| line.split('\t').map(String::from).collect())
        .collect())
}

/// Matches each text, with `home` as the home folder, the real desktop entries, and no bus.
fn match_all(data: &Path, home: &Path, texts: &[&str]) -> Result<Vec<Value>> {
    let input = home.join("input");
    fs::write(&input, texts.join("\n"))?;
    let mut command = Command::new(Profile::Release.folder().join("omatronctl"));
    command.args(["match", "--json", "--timed"]).stdin(fs::File::open(input)?).env_clear();
    command.env("HOME", home).env("XDG_RUNTIME_DIR", home).env("XDG_DATA_DIRS", data.join("desktop"));
    Ok(host::read(&mut command)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn has_right_numbers(row: &[String], steps: &Value) -> Result<Option<bool>> {
    let wanted: Value = serde_json::from_str(&row[2])?;
    let names_a_place = ["area", "floor", "conversation_command"].iter().any(|key| wanted.get(key).is_some());
    if names_a_place || !(row[3] == "timer" || (row[3] == "volume" && wanted.get("name").is_none())) {
        return Ok(None);
    }
    let seconds = |prefix: &str| -> u64 {
        let units = [("hours", 3600), ("minutes", 60), ("seconds", 1)];
        units.iter().map(|(unit, size)| wanted[format!("{prefix}{unit}")].as_u64().unwrap_or(0) * size).sum()
    };
    let got = |slot: &str| steps[0]["slots"][slot].as_u64().unwrap_or(0);
    Ok(Some(
        steps[0].is_object()
            && (got("seconds"), got("length")) == (seconds(""), seconds("start_"))
            && got("n") == wanted["volume_level"].as_u64().unwrap_or(0)
            && got("step") == wanted["volume_step"].as_i64().unwrap_or(0).unsigned_abs(),
    ))
}

/// Adds 10,000 phrases and 2,000 apps with made-up names, and answers with requests for some of them.
fn crowd(home: &Path) -> Result<Vec<String>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || -> String {
        let syllables = random.usize(2..=4);
        let mut letter = |among: &[u8]| char::from(among[random.usize(..among.len())]);
        (0..syllables).flat_map(|_| [letter(b"bdfgklmnprstvz"), letter(b"aeiou")]).collect()
    };
    let (mut commands, mut requests) = (serde_json::Map::new(), Vec::new());
    for index in 0..10_000 {
        let (verb, name) =
            (["open", "set", "turn on", "play", "show"][index % 5], format!("{} {}", word(), word()));
        let (slot, value) =
            [("", ""), (" to {n:number}", " to nine"), (" [with] {x:text}", " with all of it")][index % 3];
        commands
            .insert(format!("c{index}"), json!({"phrase": format!("{verb} {name}{slot}"), "run": ["true"]}));
        requests.extend((index % 7 == 0).then(|| format!("please {verb} {name}{value}")));
    }
    let (config, apps) = (home.join(".config/omatron"), home.join(".local/share/applications"));
    fs::create_dir_all(&config)?;
    fs::create_dir_all(&apps)?;
    fs::write(config.join("commands.jsonc"), serde_json::to_string_pretty(&commands)?)?;
    for index in 0..2000 {
        let name = word();
        fs::write(
            apps.join(format!("app{index}.desktop")),
            format!("[Desktop Entry]\nType=Application\nName={name}\nExec=true\n"),
        )?;
        requests.extend(
            [format!("open {name}"), format!("launch {name}h on workspace two"), format!("open {}", word())]
                .into_iter()
                .filter(|_| index % 4 == 0),
        );
    }
    Ok(requests)
}

/// Prints a row, and answers with the 99th percentile.
fn latency(name: &str, matched: &[Value]) -> f64 {
    let mut times: Vec<f64> = matched.iter().filter_map(|line| line["us"].as_f64()).collect();
    times.sort_by(f64::total_cmp);
    let at = |share: f64| times[((times.len() - 1) as f64 * share).ceil() as usize];
    println!("| {name} | {} | {:.0} | {:.0} |", times.len(), at(0.5), at(0.99));
    at(0.99)
}

pub fn run(bench: &Bench) -> Result<()> {
    let (data, home) = (bench.data()?, tempfile::tempdir()?);
    let [commands, others, numbered] = ["commands", "not-commands", "home-assistant"]
        .map(|name| rows(&data.join(format!("text/{name}.tsv"))));
    let (commands, others, numbered) = (commands?, others?, numbered?);
    let texts: Vec<&str> =
        [&others, &commands, &numbered].into_iter().flatten().map(|row| row[0].as_str()).collect();
    let matched = match_all(data, home.path(), &texts)?;
    let (of_others, rest) = matched.split_at(others.len());
    let (of_commands, of_numbered) = rest.split_at(commands.len());

    let is_right = |(row, line): &(&Vec<String>, &Value)| matches!(line["steps"].as_array().map(Vec::as_slice), Some([step]) if intents_for(&row[1]).iter().any(|id| step["intent"] == *id));
    let right = commands.iter().zip(of_commands).filter(is_right).count();
    let acting = of_others
        .iter()
        .filter(|line| line["steps"][0].is_object())
        .inspect(|line| eprintln!("{line}"))
        .count();
    let numbers = numbered.iter().zip(of_numbered).map(|(row, line)| has_right_numbers(row, &line["steps"]));
    let numbers: Vec<bool> = numbers.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let right_numbers = numbers.iter().filter(|right| **right).count();
    println!("| | count | of |\n|---|--:|--:|");
    println!("| commands with the right intent | {right} | {} |", commands.len());
    println!("| other sentences that match anything | {acting} | {} |", others.len());
    println!("| timers and volumes with the right numbers | {right_numbers} | {} |", numbers.len());

    println!("\n| | matches | median µs | p99 µs |\n|---|--:|--:|--:|");
    let builtin = latency("built-ins, commands", rest).max(latency("built-ins, other sentences", of_others));
    let requests = crowd(home.path())?;
    let crowded = match_all(
        data,
        home.path(),
        &[texts.clone(), requests.iter().map(String::as_str).collect()].concat(),
    )?;
    let (same, theirs) = crowded.split_at(texts.len());
    let large = latency("10,000 more phrases and 2,000 apps, the same sentences", same)
        .max(latency("the same, requests for those phrases and apps", theirs));

    ensure!(right as f64 >= RIGHT_SHARE * commands.len() as f64, "too few commands get the right intent");
    ensure!(acting * 10_000 <= others.len().max(10_000), "too many other sentences match");
    ensure!(right_numbers == numbers.len(), "some numbers are wrong");
    ensure!(builtin < BUILTIN_P99_MICROSECONDS && large < LARGE_P99_MICROSECONDS, "matching is too slow");
    Ok(())
}
