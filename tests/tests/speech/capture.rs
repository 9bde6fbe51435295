use crate::*;

impl Speaker {
    /// Another microphone, which hears what is played to `NAME-in`. It goes with the process.
    fn plug_in(&self, name: &str) -> Process {
        let input = format!("--capture-props=node.name={name}-in media.class=Audio/Sink priority.session=1");
        let output =
            format!("--playback-props=node.name={name} node.description=Headset media.class=Audio/Source");
        let process = self.spawn(&["pw-loopback", "--channel-map=MONO", &input, &output]);
        self.wait_sh(&format!("pw-link --output | grep -q '^{name}:'"));
        process
    }

    fn microphone(&self) -> String {
        self.json(&["omatronctl", "mictest", "--json", "--seconds", "1"])["microphone"].to_string()
    }
}

#[test]
fn each_take_uses_the_microphone_that_is_chosen_or_default_then() {
    let speaker = Speaker::start();
    speaker.set("voice.microphone", "headset");
    let report = speaker.ok(&["omatronctl", "mictest", "--seconds", "1"]);
    assert!(
        report.contains("rig-mic") && report.contains("not connected") && report.contains("Unmute"),
        "{report}"
    );
    let _headset = speaker.plug_in("usb");
    assert!(speaker.microphone().contains("(usb)"));

    speaker.ok(&["omatronctl", "config", "unset", "voice.microphone"]);
    assert!(speaker.microphone().contains("(rig-mic)"));
    speaker.ok(&["pw-metadata", "0", "default.configured.audio.source", r#"{"name":"usb"}"#]);
    speaker.wait_sh("wpctl inspect @DEFAULT_AUDIO_SOURCE@ | grep -q '\"usb\"'");
    assert!(speaker.microphone().contains("(usb)"));
}

#[test]
fn with_no_microphone_the_message_names_the_fix_and_the_speakers_never_stand_in() {
    let mut speaker = Speaker::start();
    speaker.sh("pw-cli destroy rig-mic");
    speaker.wait_sh("! pw-link --output | grep -q '^rig-mic:'");
    speaker.try_key("Start s command");
    assert_failed(&speaker.outcome(), "no microphone. Plug one in");
    let _headset = speaker.plug_in("usb");
    assert!(speaker.microphone().contains("(usb)"));
}

#[test]
fn speech_that_begins_at_the_ready_signal_keeps_its_first_word_and_shows_its_level() {
    let (file, mut speaker) = (said("No, don't do that."), Speaker::start());
    speaker.sh(&format!("sox {file} abrupt.wav silence 1 0.001 1%"));
    let mut levels = speaker.spawn(&["dbus-monitor", "interface=org.omatron.Service1,member=Event"]);
    levels.line_with("NameLost");
    let mut printed = speaker.spawn(&["omatronctl", "dictate", "--print"]);
    speaker.events.line_with(r#""ready":true"#);
    speaker.ok(&["pw-play", "--target", "rig-mic-in", "abrupt.wav"]);
    speaker.key("Stop");
    assert!(printed.line().replace(',', "").starts_with("No don't"));
    while levels.line_with(r#""level":"#).contains(r#""level":0.0"#) {}
}

#[test]
fn mictest_reports_the_level_the_clipping_and_the_words() {
    let (file, speaker) = (said("Thank you."), Speaker::start());
    speaker.sh(&format!("sox -V0 {file} loud.wav gain -n 12"));
    let mut test = speaker.spawn(&["omatronctl", "mictest", "--seconds", "30", "--json"]);
    speaker.play("loud.wav");
    speaker.key("Stop");
    let report: Value = serde_json::from_str(&test.line()).unwrap();
    let [peak, rms, clipped] = ["peakDb", "rmsDb", "clippedPercent"].map(|key| report[key].as_f64().unwrap());
    assert!(peak > -1.0 && rms < peak && clipped > 0.0 && report["text"] == "Thank you.", "{report}");
    assert!(report["advice"][0].as_str().unwrap().contains("Lower the input level"), "{report}");
}

#[test]
fn a_sleeping_headset_is_ready_only_once_it_hears_and_loses_no_word() {
    let (file, mut speaker) = (said("No, don't do that."), Speaker::start());
    let _headset = speaker.plug_in("bluez_input");
    speaker.set("voice.microphone", "bluez_input");
    speaker.set("voice.cues", "true");
    let mut links = speaker.spawn(&["stdbuf", "-oL", "pw-link", "--monitor", "--output"]);
    let mut printed = speaker.spawn(&["omatronctl", "dictate", "--print"]);
    speaker.events.line_with(r#""ready":false"#);
    speaker.wait_sh("pw-link --links | grep -q '^bluez_input:'");
    // Whatever was announced before this signal came too early.
    speaker.sh("busctl --user emit /org/omatron/Speech1 org.omatron.Service1 Event s speaking");
    assert_eq!(speaker.events.line(), "speaking");
    speaker.ok(&["pw-play", "--target", "bluez_input-in", &file]);
    speaker.events.line_with(r#""ready":true"#);
    links.line_with("omatron-cue");
    assert!(printed.line().replace(',', "").starts_with("No don't"));
}

#[test]
fn a_take_survives_the_audio_server_and_the_next_needs_no_restart() {
    let mut speaker = Speaker::start();
    speaker.hold("command", &said("Workspace three."));
    speaker.events.line_with("heard");
    speaker.sh("systemctl --user restart pipewire wireplumber");
    assert_failed(&speaker.outcome(), "microphone");
    assert!(speaker.history()[0]["text"].as_str().unwrap().contains("ork"));
    assert_eq!(speaker.workspace(), "1");

    speaker.sh("systemctl --user restart pipewire wireplumber");
    speaker.wait_for_microphone();
    assert_done(&speaker.take("command", &said("Workspace three.")));
    assert_eq!(speaker.workspace(), "3");
}

#[test]
fn only_the_player_that_was_playing_resumes_however_the_take_ends() {
    let mut speaker = Speaker::start();
    speaker.set("voice.pauseMedia", "true");
    let _players = [["music", "Playing"], ["film", "Paused"]].map(|[name, status]| {
        let mut player = speaker.spawn(&["python3", "-c", include_str!("player.py"), name, status]);
        player.line_with("ready");
        player
    });
    for (words, end) in [("Workspace three.", "Stop"), ("Yes.", "Cancel"), ("Yes.", "Stop")] {
        speaker.hold("command", &said(words));
        speaker.wait_sh("grep -q Paused music");
        speaker.key(end);
        speaker.outcome();
        speaker.wait_sh("grep -q Playing music");
        assert_eq!(speaker.read("film").unwrap(), "Paused");
    }
}

#[test]
fn a_caller_that_leaves_takes_its_recording_along() {
    let speaker = Speaker::start();
    speaker.set("voice.dictation.silenceSeconds", "600");
    let mut caller = speaker.spawn(&["sh", "-c", "echo $$; exec omatronctl dictate --print"]);
    wait_until("the microphone to open", || speaker.is_recording());
    speaker.ok(&["kill", &caller.line()]);
    speaker.wait_until_closed();
}
