use xtask::scripted::{Reply, ScriptedModel};

use crate::*;

macro_rules! for_each_vendor {
    ($($test:ident),*) => {
        mod gemini { $(#[test] fn $test() { super::$test("gemini") })* }
        mod openai { $(#[test] fn $test() { super::$test("openai") })* }
    };
}

for_each_vendor!(
    a_model_acts_through_the_gate,
    a_call_outlives_its_connections,
    a_failed_start_names_the_cause_and_is_not_retried,
    the_vendors_sdk_accepts_the_stand_in_and_what_omatron_sent
);

/// The first message of the next connection.
#[track_caller]
fn opening(model: &mut LiveModel) -> String {
    model.expect("connected");
    model.expect("You are Omatron")
}

#[track_caller]
fn reply_to(model: &mut LiveModel, call: &str, tool: &str, arguments: Value) -> String {
    model.act(json!(["call", call, tool, arguments]));
    model.act(json!(["finish"]));
    model.expect(&format!("id\": \"{call}\""))
}

fn a_model_acts_through_the_gate(vendor: &str) {
    let (mut caller, mut model) = Caller::with_model(vendor);
    caller.write(".config/omatron/conversation.md", "\u{feff}Call me Captain.\r\n");
    caller.sh("omatronctl memory note 'the boat is blue'; omatronctl say workspace 2");
    caller.set("conversation.thinkingLevel", "high");
    caller.set(&format!("conversation.{vendor}.voice"), "chosen-voice");
    caller.talk("start");
    let setup = opening(&mut model);
    assert_holds(&setup, &["Call me Captain.", "the boat is blue", "Switch to workspace 2", "chosen-voice"]);
    assert_holds(&setup.to_lowercase(), &[": \"high\""]);
    for tool in mcp::Client::start(&caller).tools() {
        assert_holds(&setup, &[&format!("\"name\": \"{tool}\"")]);
    }

    model.act(json!(["heard", "Go to five"]));
    reply_to(&mut model, "first", "desktop_workspace", json!({"workspace": "5"}));
    assert_eq!(caller.workspace(), "5");
    assert_eq!(caller.turn("person"), "Go to five");
    let audit = caller.json_lines(&["omatronctl", "audit", "--json"]);
    assert!(audit.iter().any(|line| line["event"] == "sent" && line["destination"] == "127.0.0.1"));
    assert!(audit.iter().any(|line| line["origin"] == "model" && line["who"] == "conversation"));
    model.act(json!(["call", "look", "desktop_screenshot", {}]));
    assert_holds(&model.expect("image/png"), &["iVBORw0KGgo"]);
    assert_holds(&reply_to(&mut model, "odd", "desktop_window", json!("{oops")), &["JSON object"]);

    // Sound flows both ways while the card waits, and a cancelled call takes its card away.
    caller.ok(&["omatronctl", "policy", "set", "capabilities.workspace", "ask"]);
    let mut card = Approver::start(&caller);
    model.act(json!(["call", "second", "desktop_workspace", {"workspace": "6"}]));
    assert_eq!(card.question()["who"], "conversation");
    caller.speak("Workspace three.");
    model.expect("began");
    model.act(json!(["say", "One moment", caller.long_reply()]));
    caller.wait_until_speaking();
    model.act(json!(["cancel", "second"]));
    card.withdrawal();

    model.act(json!(["interrupt"]));
    caller.wait_until_silent();
    assert_eq!(caller.turn("omatron"), "One moment");
    if vendor == "openai" {
        let truncation: Value = serde_json::from_str(&model.expect("item.truncate")).unwrap();
        assert!((1..30_000).contains(&truncation["message"]["audio_end_ms"].as_u64().unwrap()));
    }
    model.act(json!(["call", "third", "desktop_workspace", {"workspace": "7"}]));
    card.question();
    card.answer("deny");
    assert_holds(&model.expect("third"), &["REFUSED"]);
    assert_eq!(caller.workspace(), "5");
    caller.talk("stop");
    model.expect("closed");
    wait_until("the microphone to close", || !caller.is_recording());
}

fn a_call_outlives_its_connections(vendor: &str) {
    let (mut caller, mut model) = Caller::with_model(vendor);
    caller.talk("start");
    opening(&mut model);
    model.act(json!(["heard", "My cat is called Biscuit"]));
    model.act(json!(["finish"]));
    caller.turn("person");
    caller.talk("mute");
    model.expect(if vendor == "gemini" { "audioStreamEnd" } else { "input_audio_buffer.clear" });
    caller.ok(&["truncate", "-s0", "heard.raw"]);

    for verb in ["go_away", "drop"] {
        model.act(json!([verb]));
        assert_holds(
            &opening(&mut model),
            &[if vendor == "gemini" { "\"handle\": \"handle-" } else { "Biscuit" }],
        );
        caller.wait_for_call("phase", "live");
    }
    model.act(json!(["forget"]));
    model.act(json!(["drop"]));
    let afresh =
        wait_for("a fresh session", || Some(opening(&mut model)).filter(|it| !it.contains("handle-")));
    assert_holds(&afresh, &["Biscuit"]);
    caller.wait_for_call("phase", "live");
    assert!(caller.call()["muted"] == true && !caller.is_recording());
    assert_eq!(caller.read("heard.raw").unwrap(), "");

    caller.talk("unmute");
    wait_until("sound to flow again", || caller.read("heard.raw").unwrap() != "");
    model.act(json!(["exhaust"]));
    assert_holds(&caller.complaint(), &["quota"]);
    assert_eq!(caller.call()["phase"], "off");
}

#[test]
fn turning_models_off_ends_a_hosted_call() {
    let (mut caller, _model) = Caller::with_model("openai");
    caller.talk("start");
    caller.wait_for_call("phase", "live");
    caller.ok(&["omatronctl", "policy", "set", "enabled", "false"]);
    assert_holds(&caller.complaint(), &["The call ended"]);
    wait_until("the microphone to close", || !caller.is_recording());
}

fn a_failed_start_names_the_cause_and_is_not_retried(vendor: &str) {
    let (caller, model) = Caller::with_model(vendor);
    let failure = |cause: &str| {
        let output = caller.ctl(&["talk"]);
        assert!(output.code != 0 && !output.stderr.contains("wrong-key"), "{output:?}");
        assert_holds(&output.stderr, &[cause]);
        assert_eq!(caller.call()["phase"], "off");
    };
    assert_holds(&caller.ok(&["omatronctl", "talk", "check"]), &["answered"]);
    for (key, cause) in [("wrong-key", "refused the API key"), ("spent-key", "quota is used up")] {
        caller.run_with_stdin(&["omatronctl", "secret", "add", vendor], key);
        failure(cause);
    }
    drop(model);
    failure("cannot be reached");
    assert_eq!(caller.ok(&["omatronctl", "audit", "--json"]).matches(r#""event":"sent""#).count(), 4);

    caller.write(".config/omatron/conversation.md", "x".repeat(8193));
    failure("conversation.md has 8193 bytes");
    caller.write(".config/omatron/policy.jsonc", r#"{"enabled": false}"#);
    failure("the policy lets conversation do nothing");
    caller.write(".config/omatron/secrets.json", "{}");
    failure(&format!("omatronctl secret add {vendor}"));
    wait_until("the microphone to close", || !caller.is_recording());
}

fn the_vendors_sdk_accepts_the_stand_in_and_what_omatron_sent(vendor: &str) {
    let (caller, mut model) = Caller::with_model(vendor);
    caller.set("conversation.thinkingLevel", "low");
    caller.talk("start");
    reply_to(&mut model, "look", "desktop_screenshot", json!({}));
    model.act(json!(["say", "Hello", caller.long_reply()]));
    model.act(json!(["interrupt"]));
    caller.ok(&["omatronctl", "talk", "say", "typed words"]);
    model.expect("typed words");
    caller.sh("until test -s heard.raw; do sleep 0.1; done; omatronctl talk mute; omatronctl talk stop");
    model.expect("closed");

    caller.write("short.raw", [1; 4800]);
    let sdk = [&live::python().unwrap(), "-c", include_str!("sdk.py"), vendor, &model.url];
    let mut sdk = caller.spawn(&sdk);
    sdk.line_with("Omatron's messages are valid");
    sdk.line_with("bad key: ");
    sdk.line_with("connected");
    for (verb, seen) in [
        (json!(["heard", "Hi"]), "heard Hi"),
        (json!(["say", "Hello", "short.raw"]), "4800 bytes of sound"),
        (json!(["call", "one", "desktop_windows", {}]), "call one desktop_windows"),
        (json!(["cancel", "one"]), "cancelled one"),
        (json!(["interrupt"]), "interrupted"),
        (json!(["go_away"]), "connected"),
        (json!(["exhaust"]), "quota"),
    ] {
        model.act(verb);
        sdk.line_with(seen);
    }
    model.expect("from the SDK");
    assert_eq!(sdk.finish(), 0);
}

#[test]
fn the_echo_is_cut_and_only_real_speech_interrupts() {
    let (mut caller, mut model) = Caller::with_model("gemini");
    let reply = caller.long_reply();
    live::call_in_echoing_room(&caller).unwrap();
    wait_until("sound to flow", || caller.read("heard.raw").is_some_and(|heard| heard.len() > 32_000));
    let recorder = live::record_microphone(&caller);
    caller.wait_sh("test -s microphone.raw && truncate -s0 heard.raw");
    model.act(json!(["listen"]));
    model.act(json!(["say", "A story", reply]));
    (0..70).for_each(|_| caller.wait_until_speaking());
    drop(recorder);
    let [echo, left] =
        ["microphone.raw", "heard.raw"].map(|file| live::decibels(&caller.read_bytes(file).unwrap()));
    assert!(echo > -30.0 && echo - left >= 20.0, "the echo had {echo} dB, and {left} dB were left");
    assert_eq!(caller.ok(&["omatronctl", "history"]), "", "the echo interrupted the turn");

    live::speak_in_time(&caller, &said("Go to workspace one.")).unwrap();
    model.expect("interrupted");
    caller.wait_until_silent();
}

#[test]
fn long_work_goes_to_the_agent_and_its_progress_and_result_come_back() {
    let caller = Caller::start();
    let (finish, finished) = std::sync::mpsc::channel::<()>();
    let finished = std::sync::Mutex::new(finished);
    let agent = ScriptedModel::start(&caller, move |request| match request.results().len() {
        0 => Reply::Call("desktop_workspace", json!({"workspace": "6"})),
        _ => {
            let _ = finished.lock().unwrap().recv();
            Reply::text("You are on six.")
        }
    });
    agent.unwrap().serve_as(&caller, "claude", json!({})).unwrap();
    let mut model = LiveModel::start(&caller, "gemini").unwrap();
    caller.talk("start");
    assert_holds(
        &reply_to(&mut model, "job", "agent_task", json!({"request": "Go to six"})),
        &["has started"],
    );
    model.expect("[Progress");
    wait_until("workspace 6", || caller.workspace() == "6");
    drop(finish);
    assert_holds(&model.expect("[The work has ended"), &["You are on six."]);
}
