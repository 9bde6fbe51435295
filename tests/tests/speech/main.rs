//! Takes through the virtual microphone, with the real recogniser unless a test says otherwise.

mod capture;
mod commands;
mod dictation;
mod engines;

use std::ops::Deref;

use omatron_tests::*;
use serde_json::Value;

/// A desktop, and someone at it who speaks and watches the HUD.
struct Speaker {
    events: Process,
    endpoint: Option<Process>,
    desktop: Desktop,
}

impl Deref for Speaker {
    type Target = Desktop;

    fn deref(&self) -> &Desktop {
        &self.desktop
    }
}

impl Speaker {
    fn start() -> Self {
        let desktop = Desktop::with_voice();
        desktop.wait_for_microphone();
        let mut events = desktop.spawn(&["python3", "-c", include_str!("events.py")]);
        events.line_with("ready");
        Self { events, endpoint: None, desktop }
    }

    /// With a stand-in for a hosted service, which hears whatever [`Self::scripted`] says.
    fn with_endpoint() -> Self {
        let mut speaker = Self::start();
        let mut endpoint = speaker.spawn(&["python3", "-c", include_str!("endpoint.py")]);
        speaker.set("voice.remoteEndpoint", &endpoint.line());
        speaker.set("voice.sttMode", "remote");
        speaker.endpoint = Some(endpoint);
        speaker
    }

    /// What a keybind does, such as `Start s command`.
    fn try_key(&self, call: &str) -> Output {
        self.run(&format!("{SPEECH} {call}").split(' ').collect::<Vec<_>>())
    }

    #[track_caller]
    fn key(&self, call: &str) {
        let output = self.try_key(call);
        assert_eq!(output.code, 0, "{output:?}");
    }

    /// Presses the key of `mode`, plays `file`, and keeps the key down.
    #[track_caller]
    fn hold(&self, mode: &str, file: &str) {
        self.key(&format!("Start s {mode}"));
        self.play(file);
    }

    /// A whole take, and the event that ends it.
    #[track_caller]
    fn take(&mut self, mode: &str, file: &str) -> Value {
        self.hold(mode, file);
        self.release()
    }

    #[track_caller]
    fn scripted(&mut self, mode: &str, heard: &str) -> Value {
        self.write("reply", heard);
        self.take(mode, &said("Yes."))
    }

    #[track_caller]
    fn release(&mut self) -> Value {
        self.key("Stop");
        self.outcome()
    }

    #[track_caller]
    fn outcome(&mut self) -> Value {
        loop {
            let event: Value = serde_json::from_str(&self.events.line()).unwrap();
            if event["event"] == "result" || event["event"] == "idle" {
                return event;
            }
        }
    }

    #[track_caller]
    fn wait_until_closed(&self) {
        wait_until("the microphone to close", || !self.is_recording());
    }

    fn history(&self) -> Value {
        self.json(&["omatronctl", "history", "--json"])
    }
}

#[track_caller]
fn assert_done(outcome: &Value) {
    assert!(outcome["error"].is_null(), "{outcome}");
}

#[track_caller]
fn assert_failed(outcome: &Value, words: &str) {
    assert!(
        outcome["error"].is_string() && outcome["message"].as_str().unwrap().contains(words),
        "{outcome}"
    );
}
