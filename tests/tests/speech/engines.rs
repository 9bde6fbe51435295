use crate::*;

#[test]
fn transcribe_needs_no_bus_and_goes_on_past_a_bad_file() {
    let desktop = Desktop::with(Options { model: true, sway: false, ..Options::default() });
    let (file, no_bus) = (said("Workspace three."), "DBUS_SESSION_BUS_ADDRESS=unix:path=/nonexistent");
    let output =
        desktop.run(&["env", no_bus, "omatronctl", "transcribe", "--json", "--command", "gone.wav", &file]);
    let lines: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(output.code == 1 && output.stderr.contains("gone.wav"), "{output:?}");
    assert_eq!((&lines[1]["file"], &lines[1]["steps"][0]["slots"]["n"]), (&file.into(), &3.into()));
    assert!(lines[1]["ms"].is_number());
}

#[test]
fn sound_without_speech_yields_nothing_and_a_spoken_thank_you_does() {
    let (thanks, mut speaker) = (said("Thank you."), Speaker::start());
    speaker.set("voice.vocabulary", r#"["lock screen", "mute"]"#);
    speaker.sh("sox -R -n -r 16000 noise.wav synth 1 brownnoise gain -20 pad 0.3 0.2
                sox -R -n -r 16000 click.wav synth 0.01 whitenoise pad 0.3 0.3
                sox noise.wav click.wav room.wav");
    for mode in ["command", "dictate"] {
        assert_failed(&speaker.take(mode, "room.wav"), "No speech was heard");
    }
    let mut printed = speaker.spawn(&["omatronctl", "dictate", "--print"]);
    speaker.play(&thanks);
    speaker.key("Stop");
    assert_eq!(printed.line(), "Thank you.");
}

#[test]
fn each_mode_has_its_own_model_and_a_missing_one_names_the_fix() {
    let mut speaker = Speaker::start();
    speaker.set("voice.dictation.model", "small");
    assert!(speaker.try_key("Start s dictate").stderr.contains("omatronctl model install small"));
    assert_failed(&speaker.outcome(), "omatronctl model install small");
    assert!(!speaker.is_recording());
    assert_done(&speaker.take("command", &said("Workspace three.")));
}

#[test]
fn a_take_that_cannot_be_recognised_is_kept_for_a_retry() {
    let mut speaker = Speaker::start();
    speaker.set("voice.dictation.language", "klingon");
    assert_failed(&speaker.take("dictate", &said("Thank you.")), "omatronctl history retry");
    assert_eq!(speaker.sh("cd .local/state/omatron/takes; stat -c %a . 1.wav history.json"), "700\n600\n600");
    speaker.set("voice.dictation.language", "en");
    assert_eq!(speaker.ok(&["omatronctl", "history", "retry"]), "Thank you.");
    assert_eq!(speaker.history()[0]["text"], "Thank you.");
    assert_eq!(speaker.read_bytes(".local/state/omatron/takes/1.wav"), None);
    speaker.ok(&["omatronctl", "history", "clear"]);
    assert_eq!(speaker.sh("grep -rl 'Thank you' .local/state \"$XDG_RUNTIME_DIR/omatron\" || true"), "");
}

#[test]
fn the_model_is_unloaded_and_the_service_leaves_when_idle() {
    let mut speaker = Speaker::start();
    speaker.set("voice.keepModelSeconds", "0");
    speaker.set("idleSeconds", "600");
    let resident =
        |speaker: &Speaker| speaker.sh("ps -o rss= -C omatron-speech").trim().parse::<u64>().unwrap();
    speaker.hold("command", &said("Workspace three."));
    speaker.events.line_with("heard");
    let loaded = resident(&speaker);
    assert_done(&speaker.release());
    wait_until("the memory to fall", || resident(&speaker) < loaded / 2);

    speaker.set("idleSeconds", "1");
    speaker.sh("systemctl --user stop omatron-speech");
    assert_done(&speaker.take("command", &said("Workspace three.")));
    speaker.wait_sh("! pgrep -x omatron-speech");
}

#[test]
fn between_takes_the_service_never_wakes_and_holds_no_process_or_stream() {
    let mut speaker = Speaker::start();
    speaker.set("idleSeconds", "600");
    assert_done(&speaker.take("command", &said("Workspace three.")));
    speaker.wait_until_closed();
    speaker.wait_sh(
        "wakings() { cat /proc/$(pgrep -x omatron-speech)/task/*/status | grep ctxt_switches; }
         before=$(wakings); sleep 2; test \"$before\" = \"$(wakings)\"",
    );
    assert_eq!(speaker.sh("pgrep --parent $(pgrep -x omatron-speech) || true"), "");
}

#[test]
fn status_runs_no_other_program_and_opens_no_device() {
    let desktop = Desktop::with(Options { model: true, sway: false, ..Options::default() });
    let watched = "/usr/bin /usr/sbin /usr/local/bin /dev /sys/bus /sys/class $(ls -d /dev/dri /sys/bus/pci/devices /sys/class/drm)";
    let opened = desktop.sh(&format!(
        "busctl --user list >end
         coproc inotifywait --monitor --event open --exclude '/(null|omatronctl)$' --format %w%f {watched} end 2>&1
         until [[ $line = *established* ]]; do read -ru ${{COPROC[0]}} line; done
         omatronctl status >/dev/null; : <end
         while read -ru ${{COPROC[0]}} line && [ $line != end ]; do echo $line; done
         kill $COPROC_PID"
    ));
    assert_eq!(opened, "");
}

#[test]
fn a_remote_service_gets_only_finished_speech_and_what_the_settings_allow() {
    let mut speaker = Speaker::with_endpoint();
    speaker.set("voice.remoteKeyName", "mine");
    assert!(speaker.try_key("Start s command").stderr.contains("omatronctl secret add mine"));
    speaker.outcome();
    assert_eq!(speaker.run_with_stdin(&["omatronctl", "secret", "add", "mine"], "dummy-key").code, 0);
    speaker.set("voice.command.language", "fr");

    speaker.hold("command", &said("Workspace three."));
    speaker.key("Cancel");
    speaker.outcome();
    speaker.sh("sox -n -r 16000 silence.wav trim 0 0.5");
    speaker.take("command", "silence.wav");
    assert_eq!(speaker.read("uploads"), None);

    assert_done(&speaker.scripted("command", "Workspace 4."));
    assert_eq!(speaker.workspace(), "4");
    speaker.set("voice.biasPrompt", "true");
    speaker.scripted("command", "Workspace 5.");
    let uploads = speaker.json_lines(&["cat", "uploads"]);
    let has = |upload: usize, text| uploads[upload]["fields"].as_str().unwrap().contains(text);
    assert!(uploads.len() == 2 && has(0, "\nfr\r") && !has(0, "Foot") && has(1, "Foot"), "{uploads:?}");
    assert_eq!(uploads[0]["key"], "Bearer dummy-key");
    assert!(speaker.ok(&["omatronctl", "audit", "--json"]).contains("s of speech"));
    assert!(!speaker.journal().contains("dummy-key"));

    assert!(speaker.ok(&["omatronctl", "mictest", "--connection"]).contains("answered"));
    speaker.sh("rm reply");
    assert!(speaker.ctl(&["mictest", "--connection"]).stderr.contains("out of order"));
}
