//! Calls through the virtual microphone and speaker. Only the hosted models are stand-ins.

mod attach;
mod hosted;
mod offline;
mod panel;
mod phone;

use std::ops::Deref;

use omatron_tests::*;
use serde_json::{Value, json};
use xtask::live::{self, LiveModel, MONOLOGUE};

/// A desktop, and someone at it who watches the HUD.
struct Caller {
    events: Process,
    desktop: Desktop,
}

impl Deref for Caller {
    type Target = Desktop;

    fn deref(&self) -> &Desktop {
        &self.desktop
    }
}

impl Caller {
    fn start() -> Self {
        let desktop = Desktop::with_voice();
        let mut events = desktop.spawn(&["omatronctl", "link", "--observe"]);
        events.line_with(r#""event":"status""#);
        Self { events, desktop }
    }

    /// With a scripted model as the engine, and no call yet.
    fn with_model(vendor: &str) -> (Self, LiveModel) {
        let caller = Self::start();
        let model = LiveModel::start(&caller, vendor).unwrap();
        (caller, model)
    }

    #[track_caller]
    fn talk(&self, verb: &str) {
        self.ok(&["omatronctl", "talk", verb]);
    }

    fn call(&self) -> Value {
        self.json(&["omatronctl", "talk", "status", "--json"])
    }

    #[track_caller]
    fn wait_for_call(&self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        wait_until(&format!("the call's {key} to be {value}"), || self.call()[key] == value);
    }

    /// Skips to the next event that is wanted. Levels never stop coming, so the wait has its own end.
    #[track_caller]
    fn event(&mut self, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let began = std::time::Instant::now();
        loop {
            assert!(began.elapsed().as_secs() < 45, "gave up waiting for {what}");
            let event: Value = serde_json::from_str(&self.events.line()).unwrap();
            if event["done"] == true {
                println!("{event}");
            }
            if wanted(&event) {
                return event;
            }
        }
    }

    /// The next finished turn of `person` or `omatron`.
    #[track_caller]
    fn turn(&mut self, speaker: &str) -> String {
        let turn = self.event("a turn", |event| event["speaker"] == speaker && event["done"] == true);
        turn["text"].as_str().unwrap().into()
    }

    #[track_caller]
    fn complaint(&mut self) -> String {
        self.event("a complaint", |event| event["error"].is_string())["message"].as_str().unwrap().into()
    }

    #[track_caller]
    fn wait_until_speaking(&mut self) {
        self.event("an answer's sound", |event| event["omatron"].as_f64() > Some(0.3));
    }

    /// Waits for a second in which nothing is played.
    #[track_caller]
    fn wait_until_silent(&self) {
        let record =
            "timeout 1 pw-record --raw --channels=1 -P stream.capture.sink=true --target rig-speaker";
        wait_until("the speakers to fall silent", || {
            self.sh(&format!("{record} - >played.raw || true"));
            self.read_bytes("played.raw")
                .is_some_and(|pcm| pcm.len() > 40_000 && live::decibels(&pcm) < -80.0)
        });
    }

    /// Copies a PNG file of the desktop to `target/tmp/NAME.png`.
    fn keep_picture(&self, file: &str, name: &str) {
        std::fs::copy(self.host_path(file), format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
    }

    /// Speech for the scripted model that outlasts any wait.
    fn long_reply(&self) -> String {
        self.ok(&["sox", &said(MONOLOGUE), "long.wav", "repeat", "3"]);
        live::as_reply(self, "long.wav")
    }
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text}"));
}
