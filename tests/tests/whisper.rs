//! Recognition with the real `base` model, through `omatronctl transcribe` and `omatronctl model`.

use omatron_tests::*;
use serde_json::{Value, json};

fn desktop() -> Desktop {
    Desktop::with(Options { model: true, sway: false, ..Options::default() })
}

fn said(text: &str) -> String {
    tools::recording(text).unwrap()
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
    desktop.ok(&["omatronctl", "config", "set", "voice.vocabulary", r#"["lock the screen", "mute"]"#]);
    let clips = ["Don't lock the screen.", "Don't mute.", "Look at the screen.", "Next week."].map(said);
    let lines = transcribe(&desktop, &[&["--command"], &clips.each_ref().map(String::as_str)[..]].concat());
    assert_eq!(lines.len(), clips.len());
    for line in lines {
        assert!(line["text"] != "" && line["steps"] == json!([]), "{line}");
    }
}

#[test]
fn only_speech_yields_text_even_with_a_vocabulary() {
    let desktop = desktop();
    desktop.ok(&["omatronctl", "config", "set", "voice.vocabulary", r#"["lock screen", "mute", "Omarchy"]"#]);
    desktop.sh("sox -D -n -r 16000 -b 16 zeros.wav trim 0 2
         sox -D -n -r 16000 -b 16 empty.wav trim 0 0
         sox -R -n -r 16000 -b 16 fan.wav synth 2 brownnoise gain -12
         sox -R -n -r 16000 -b 16 click.wav synth 0.01 whitenoise gain -3 pad 1 1");
    assert_eq!(texts(&desktop, &["zeros.wav", "empty.wav", "fan.wav", "click.wav"]), [""; 4]);
    let spoken = texts(&desktop, &[&said("Thank you."), &said("I run Omarchy on my laptop.")]);
    assert!(spoken[0].starts_with("thank you") && spoken[1].contains("omarchy"), "{spoken:?}");
}

#[test]
fn speech_longer_than_a_window_is_neither_dropped_nor_doubled() {
    let desktop = desktop();
    let fruit = ["apples", "bananas", "cherries", "lemons", "oranges", "peaches", "melons", "strawberries"];
    let sentences = fruit.map(|fruit| {
        format!("On the next morning we walked to the market again and asked for some {fruit}.")
    });
    let text = texts(&desktop, &[&said(&sentences.join(" "))]).remove(0);
    let words = text.split(|c: char| !c.is_alphabetic());
    assert_eq!(words.filter(|word| fruit.contains(word)).collect::<Vec<_>>(), fruit, "{text}");
}

#[test]
fn the_language_is_pinned_with_its_script_and_an_unknown_one_is_refused() {
    let (desktop, word) = (desktop(), said("Spasibo."));
    let heard_in = |language| {
        desktop.ok(&["omatronctl", "config", "set", "voice.language", language]);
        texts(&desktop, &[&word]).remove(0)
    };
    let is_cyrillic = |c: char| ('а'..='я').contains(&c);
    assert!(heard_in("ru").contains(is_cyrillic));
    let polish = heard_in("pl");
    assert!(!polish.is_empty() && !polish.contains(is_cyrillic), "{polish}");

    desktop.ok(&["omatronctl", "config", "set", "voice.language", "xx"]);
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
