use crate::*;

#[test]
fn a_command_is_decoded_while_the_key_is_held_and_acts_only_at_the_release() {
    let mut speaker = Speaker::start();
    speaker.sh(&format!("sox '{}' first.wav pad 0 0.7", said("Go to workspace")));
    speaker.ok(&["sox", "first.wav", &said("Seven."), "paused.wav"]);
    speaker.hold("command", "paused.wav");
    let is_whole = |line: String| line.contains("heard") && (line.contains('7') || line.contains("even"));
    while !is_whole(speaker.events.line()) {}
    assert_eq!(speaker.workspace(), "1");
    assert_done(&speaker.release());
    assert_eq!(speaker.workspace(), "7");
    speaker.wait_until_closed();
}

#[test]
fn clipped_quiet_and_abruptly_ended_speech_all_act() {
    let mut speaker = Speaker::start();
    for effect in ["reverse silence 1 0.01 2% reverse", "gain -40", "gain 18"] {
        speaker.sh(&format!("swaymsg workspace 1; sox '{}' changed.wav {effect}", said("Workspace three.")));
        assert_done(&speaker.take("command", "changed.wav"));
        assert_eq!(speaker.workspace(), "3", "{effect}");
    }
}

#[test]
fn a_tap_listens_for_one_command_even_if_its_release_arrives_first() {
    let (file, mut speaker) = (said("Workspace three."), Speaker::start());
    speaker.sh(&format!("{SPEECH} Stop; {SPEECH} Start s command"));
    speaker.wait_until_closed();
    assert!(speaker.outcome()["error"].is_string());

    speaker.key("Toggle s command");
    speaker.play(&file);
    assert_done(&speaker.outcome());
    assert_eq!(speaker.workspace(), "3");
    speaker.wait_until_closed();
}

#[test]
fn cancel_and_the_kill_switch_discard_the_take() {
    let mut speaker = Speaker::start();
    speaker.hold("command", &said("Workspace three."));
    speaker.key("Cancel");
    speaker.wait_until_closed();
    assert_eq!(speaker.release()["event"], "idle");

    speaker.hold("command", &said("Workspace three."));
    speaker.ok(&["omatronctl", "off"]);
    assert_failed(&speaker.outcome(), "omatronctl on");
    speaker.wait_until_closed();
    assert!(speaker.try_key("Start s dictate").stderr.contains("omatronctl on"));
    assert!(!speaker.is_recording());
    assert_eq!((speaker.workspace().as_str(), speaker.history()), ("1", Value::Array(vec![])));
}

#[test]
fn only_a_spoken_yes_approves_and_anything_unclear_is_left_to_the_card() {
    let [yes, no, unclear] = ["Yes, please.", "No, thanks.", "Yes, but not now."].map(said);
    let mut speaker = Speaker::start();
    speaker.set("command.confirm", "always");
    let ask = |speaker: &mut Speaker, answer: &str| {
        speaker.hold("command", &said("Workspace three."));
        speaker.key("Stop");
        speaker.events.line_with(r#""confirm","ready":true"#);
        speaker.play(answer);
    };
    ask(&mut speaker, &no);
    assert_eq!(speaker.outcome()["error"], "refused");

    let mut card = Approver::start(&speaker);
    ask(&mut speaker, &unclear);
    speaker.events.line_with("not now");
    speaker.wait_until_closed();
    card.question();
    card.answer("deny");
    assert_eq!(speaker.outcome()["error"], "refused");
    assert_eq!(speaker.workspace(), "1");

    ask(&mut speaker, &yes);
    assert_done(&speaker.outcome());
    assert_eq!(speaker.workspace(), "3");
}

#[test]
fn only_policy_may_open_the_microphone_for_an_answer() {
    let speaker = Speaker::start();
    let question = r#"{"id":"1","who":"me","steps":[],"dangerous":false,"offers":[],"expiresAt":0}"#;
    let approver = "org.omatron.Speech1 /org/omatron/Approver1 org.omatron.Approver1";
    let asked = speaker.run(&["sh", "-c", &format!("busctl --user call {approver} Ask s '{question}'")]);
    assert!(asked.stderr.contains("only from org.omatron.Policy1"), "{asked:?}");
}
