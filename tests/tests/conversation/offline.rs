use crate::*;

const KEY: &str =
    "busctl --user call org.omatron.Conversation1 /org/omatron/Conversation1 org.omatron.Conversation1";

#[test]
fn a_command_a_question_and_an_interruption() {
    let [command, question, other] =
        ["Workspace three.", "What time is it?", "Go to workspace one."].map(said);
    let mut caller = Caller::start();
    let story = json!({"story": {"phrases": ["tell me a story"], "actions": [{"do": "notify", "message": MONOLOGUE.repeat(2)}]}});
    caller.write(".config/omatron/commands.jsonc", story.to_string());
    caller.launch(&["mako"]);
    assert_eq!(caller.call()["phase"], "off");
    assert!(!caller.is_recording());

    live::call_in_echoing_room(&caller).unwrap();
    live::speak_in_time(&caller, &command).unwrap();
    assert_holds(&caller.turn("omatron"), &["3"]);
    assert_eq!(caller.workspace(), "3");
    caller.wait_until_speaking();
    caller.wait_until_silent();

    live::speak_in_time(&caller, &question).unwrap();
    assert_holds(&caller.turn("person").to_lowercase(), &["what time"]);
    assert_holds(&caller.turn("omatron"), &[":"]);
    caller.wait_until_silent();

    // The story would take half a minute.
    caller.ok(&["omatronctl", "talk", "say", "tell me a story"]);
    assert_holds(&caller.turn("omatron"), &["lighthouse"]);
    (0..40).for_each(|_| caller.wait_until_speaking());
    live::speak_in_time(&caller, &other).unwrap();
    caller.turn("person");
    caller.turn("omatron");
    caller.wait_until_silent();

    caller.sh(&format!("{KEY} Toggle"));
    let mut levels_with_sound = 0;
    while let Some(level) =
        caller.event("the end", |it| it["phase"] == "off" || it["event"] == "levels")["omatron"].as_f64()
    {
        levels_with_sound += usize::from(level > 0.3);
    }
    assert!(levels_with_sound < 150, "the story went on, for {levels_with_sound} levels");
    wait_until("the microphone to close", || !caller.is_recording());
    let history = caller.json(&["omatronctl", "history", "--json"]);
    let modes: Vec<_> = history.as_array().unwrap().iter().rev().map(|turn| turn["mode"].clone()).collect();
    assert_eq!(modes, ["talk", "reply"].repeat(4), "{history}");
    assert!(!caller.ok(&["omatronctl", "audit", "--json"]).contains(r#""event":"sent""#));
}

#[test]
fn mute_discards_the_words_so_far_and_a_take_is_not_heard_twice() {
    let mut caller = Caller::start();
    caller.sh(&format!("{KEY} Toggle"));
    wait_until("the microphone", || caller.is_recording());
    let speaking = caller.spawn(&["pw-play", "--target", "rig-mic-in", &said(MONOLOGUE)]);
    (0..10).for_each(|_| drop(caller.event("speech", |event| event["person"].as_f64() > Some(0.4))));
    caller.sh(&format!("{KEY} ToggleMute"));
    wait_until("the microphone to close", || !caller.is_recording());
    drop(speaking);
    caller.sh(&format!("{KEY} ToggleMute"));

    caller.sh(&format!("{SPEECH} Start s command"));
    caller.speak("Workspace three.");
    caller.sh(&format!("{SPEECH} Stop"));
    wait_until("workspace 3", || caller.workspace() == "3");
    caller.event("the take's end", |event| event["event"] == "result");
    caller.wait_until_silent();

    caller.speak("Go to workspace one.");
    assert_holds(&caller.turn("person").to_lowercase(), &["go to"]);
    caller.ok(&["omatronctl", "off"]);
    assert_holds(&caller.complaint(), &["omatronctl on"]);
    wait_until("the microphone to close", || !caller.is_recording());
    assert_eq!(caller.ctl(&["talk"]).code, 3);
}

#[test]
fn piper_speaks_and_a_silent_call_ends() {
    let mut caller = Caller::start();
    said("Workspace three.");
    let piper = format!("{}/piper", tools::PATH);
    caller.set("conversation.offline.voice", &format!("{piper}/en_US-ljspeech-medium.onnx"));
    assert_holds(&caller.ctl(&["talk"]).stderr, &["piper is not installed"]);
    caller.sh(&format!("mkdir -p .local/bin; ln -s {piper}/bin/piper .local/bin/"));
    caller.talk("start");
    caller.ok(&["omatronctl", "talk", "say", "workspace 2"]);
    caller.wait_until_speaking();
    caller.talk("stop");

    caller.set("conversation.offline.voice", "zzz");
    assert_holds(&caller.ctl(&["talk", "check"]).stderr, &["conversation.offline.voice"]);
    caller.set("conversation.offline.voice", "en-us");
    caller.set("conversation.idleSeconds", "1");
    caller.ctl(&["talk"]);
    assert_holds(&caller.complaint(), &["nothing was said"]);
}
