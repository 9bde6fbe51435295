//! Recognition with the real `base` model, through `omatronctl transcribe` and `omatronctl model`.

use omatron_tests::*;
use serde_json::{Value, json};

fn desktop() -> Desktop {
    Desktop::with(Options { model: true, sway: false, ..Options::default() })
}

fn transcribe(desktop: &Desktop, arguments: &[&str]) -> Vec<Value> {
    desktop.json_lines(&[&["omatronctl", "transcribe", "--json"], arguments].concat())
}

fn texts(desktop: &Desktop, files: &[&str]) -> Vec<String> {
    transcribe(desktop, files).iter().map(|line| line["text"].as_str().unwrap().to_lowercase()).collect()
}

#[test]
fn a_command_survives_a_bad_recording() {
    let (desktop, clean) = (desktop(), said("Workspace three."));
    desktop.sh(&format!(
        "sox -R {clean} quiet.wav gain -n -55
         sox -V0 -R {clean} clipped.wav gain -n 20
         sox -R {clean} offset.wav gain -n -20 dcshift 0.4
         sox -R {clean} -r 44100 -c 2 -b 24 stereo.flac gain -3
         sox -R {clean} cut.wav silence 1 0.01 2% reverse silence 1 0.01 2% reverse"
    ));
    let lines = transcribe(
        &desktop,
        &["--command", "quiet.wav", "clipped.wav", "offset.wav", "stereo.flac", "cut.wav"],
    );
    assert_eq!(lines.len(), 5);
    for line in lines {
        assert_eq!(line["steps"], json!([{"intent": "workspace.switch", "slots": {"n": 3}}]), "{line}");
    }
}

#[test]
fn other_speech_is_never_forced_into_a_command() {
    let desktop = desktop();
    desktop.set("voice.vocabulary", r#"["lock the screen", "mute"]"#);
    let clips = ["Don't lock the screen.", "Don't mute.", "Look at the screen.", "Next week."].map(said);
    let lines = transcribe(&desktop, &[&["--command"], &clips.each_ref().map(String::as_str)[..]].concat());
    assert_eq!(lines.len(), clips.len());
    for line in lines {
        assert!(line["text"] != "" && line["steps"] == json!([]), "{line}");
    }
}

#[test]
fn a_misheard_dont_never_acts() {
    let desktop = desktop();
    // Whisper hears these as "and shut down", "and shot down", ".neut" and "them some newt".
    let clips = [
        ("en-029", "175", "Don't shut down."),
        ("en-029", "210", "Don't shut down."),
        ("en-us", "210", "Don't mute."),
        ("en-gb-x-rp", "210", "Don't unmute."),
    ];
    for (voice, speed, text) in clips {
        desktop.ok(&["espeak-ng", "-v", voice, "-s", speed, "-w", "clip.wav", text]);
        let line = transcribe(&desktop, &["--command", "clip.wav"]).remove(0);
        assert!(line["text"] != "" && line["steps"] == json!([]), "{voice} at {speed}: {line}");
    }
}

#[test]
fn only_speech_yields_text_even_with_a_vocabulary() {
    let desktop = desktop();
    desktop.set("voice.vocabulary", r#"["lock screen", "mute", "Omarchy"]"#);
    desktop.sh("sox -D -n -r 16000 -b 16 zeros.wav trim 0 2
         sox -D -n -r 16000 -b 16 empty.wav trim 0 0
         sox -R -n -r 16000 -b 16 fan.wav synth 2 brownnoise gain -12
         sox -R -n -r 16000 -b 16 click.wav synth 0.01 whitenoise gain -3 pad 1 1");
    assert_eq!(texts(&desktop, &["zeros.wav", "empty.wav", "fan.wav", "click.wav"]), [""; 4]);
    let spoken = texts(&desktop, &[&said("Thank you."), &said("I run Omarchy on my laptop.")]);
    assert!(spoken[0].starts_with("thank you") && spoken[1].contains("omarchy"), "{spoken:?}");
}

#[test]
fn three_minutes_of_numbered_sentences_each_appear_once_and_in_order() {
    let errands =
        ["walked to the market", "waited at the station", "drove to the harbour", "sat in the garden"];
    let sentences: Vec<_> =
        (21..=60).map(|day| format!("On day {day} of the journey we {} again.", errands[day % 4])).collect();
    let (desktop, file) = (desktop(), said(&sentences.join(" ")));
    let text = texts(&desktop, &[&file]).remove(0);
    let days: Vec<usize> = text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
    assert_eq!(days, Vec::from_iter(21..=60), "{text}");
}

#[test]
fn french_stays_french() {
    let desktop = desktop();
    desktop.set("voice.language", "fr");
    let subjects = ["je", "il", "elle", "on"];
    let phrases =
        ["parle avec vous", "cherche la maison", "regarde le ciel", "ferme la porte", "mange une pomme"];
    let mut files = Vec::new();
    for sentence in subjects.iter().flat_map(|subject| phrases.map(|phrase| format!("{subject} {phrase}"))) {
        files.push(format!("{}.wav", files.len()));
        desktop.ok(&["espeak-ng", "-v", "fr", "-s", "140", "-w", &files[files.len() - 1], &sentence]);
    }
    let texts = texts(&desktop, &files.iter().map(String::as_str).collect::<Vec<_>>());
    let english = ["i", "he", "she", "we", "the", "you", "with", "is", "house", "sky", "door", "apple"];
    let is_english = |text: &String| text.split([' ', '.', ',']).any(|word| english.contains(&word));
    assert!(texts.len() == 20 && !texts.iter().any(|text| text.is_empty() || is_english(text)), "{texts:?}");
}

#[test]
fn memory_does_not_grow_with_the_number_of_clips() {
    let (desktop, clips) = (desktop(), ["Workspace three.", "Look at the screen."].map(said).join(" "));
    // Opening a pipe for writing waits until the recogniser has come as far as that file.
    let resident = desktop.sh(&format!(
        "mkfifo early late
         omatronctl transcribe --command $(yes {clips} | head -5) early $(yes {clips} | head -30) late &>/dev/null &
         for pipe in early late; do ps -o rss= $! 3>$pipe; done"
    ));
    let resident: Vec<u64> = resident.split_whitespace().flat_map(str::parse).collect();
    assert!(resident[0] > 50_000 && resident[1] <= resident[0] * 11 / 10, "{resident:?}");
}

#[test]
fn the_language_is_pinned_with_its_script_and_an_unknown_one_is_refused() {
    let (desktop, word) = (desktop(), said("Spasibo."));
    let heard_in = |language| {
        desktop.set("voice.language", language);
        texts(&desktop, &[&word]).remove(0)
    };
    let is_cyrillic = |c: char| ('а'..='я').contains(&c);
    assert!(heard_in("ru").contains(is_cyrillic));
    let polish = heard_in("pl");
    assert!(!polish.is_empty() && !polish.contains(is_cyrillic), "{polish}");

    desktop.set("voice.language", "xx");
    let refused = desktop.ctl(&["transcribe", &word]);
    assert!(refused.code != 0 && refused.stderr.contains("knows no language"), "{}", refused.stderr);
}

#[test]
fn model_install_states_the_size_and_downloads_nothing_unasked() {
    let desktop = desktop();
    let unasked = desktop.ctl(&["model", "install", "tiny"]);
    assert_eq!(unasked.code, 2);
    assert!(unasked.stderr.contains("151 MB") && unasked.stderr.contains("--yes"), "{}", unasked.stderr);
    assert!(desktop.ctl(&["model", "install", "huge"]).stderr.contains("choose tiny, "));
    assert!(desktop.ok(&["omatronctl", "model", "install"]).contains("base is ready"));
    desktop.sh("omatronctl model list | grep '^base .* installed$' && omatronctl model list | grep '^tiny .* to download$'");
}

#[test]
fn model_install_asks_the_mirror_in_hf_endpoint() {
    use std::io::{BufRead, BufReader, Write};

    let desktop = desktop();
    let mirror = desktop.listen();
    let endpoint = format!("HF_ENDPOINT=http://{}", mirror.local_addr().unwrap());
    let request = std::thread::spawn(move || {
        let (mut stream, _) = mirror.accept().unwrap();
        let head: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        stream.write_all(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n").unwrap();
        head
    });
    let failed = desktop.run(&["env", &endpoint, "omatronctl", "model", "install", "tiny", "--yes"]);
    assert!(failed.code == 1 && failed.stderr.contains("404 Not Found"), "{}", failed.stderr);
    assert!(request.join().unwrap()[0].starts_with("GET /openai/whisper-tiny/resolve/"));
}
