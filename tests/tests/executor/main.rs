//! Each kind of action, sent through the gate and checked on the real desktop.

mod hyprland;
mod keys;
mod launch;
mod screen;
mod system;
mod typing;
mod windows;

use omatron_tests::*;
use serde_json::{Value, json};

/// Requests as `omatronctl do` sends them, and apps that tell what reached them.
trait Actions {
    fn session(&self) -> &Session;

    /// The outcome of a person's action, which must succeed.
    #[track_caller]
    fn act(&self, action: Value) -> Value {
        self.session().json(&["omatronctl", "do", &action.to_string()])
    }

    #[track_caller]
    fn act_as_model(&self, action: Value) -> Value {
        self.session().json(&["omatronctl", "do", "--model", &action.to_string()])
    }

    /// The error of a person's action, which must fail.
    #[track_caller]
    fn fail(&self, action: Value) -> String {
        complaint(self.session().run(&["omatronctl", "do", &action.to_string()]))
    }

    #[track_caller]
    fn fail_as_model(&self, action: Value) -> String {
        complaint(self.session().run(&["omatronctl", "do", "--model", &action.to_string()]))
    }

    #[track_caller]
    fn undo(&self, outcome: Value) {
        self.act(outcome["undo"].clone());
    }

    #[track_caller]
    fn dictate(&self, window: &str, text: &str) {
        self.act(json!({"do": "dictate", "window": window, "text": text, "submit": false}));
    }

    /// Opens a GTK window with one text field.
    fn open_form(&self, name: &str) {
        self.session().launch(&["env", "NO_AT_BRIDGE=1", "python3", "-c", include_str!("form.py"), name]);
        self.session().wait_sh(&format!("omatronctl do '{{\"do\":\"windows\"}}' | grep -q '\"{name}\"'"));
    }

    fn form(&self, name: &str) -> Value {
        self.session().json(&["cat", &format!("{HOME}/{name}.json")])
    }

    /// Waits until as much has arrived as is expected, so that wrong text fails at once.
    #[track_caller]
    fn expect_text(&self, expected: &str, mut read: impl FnMut() -> Option<String>) {
        let enough = |text: &String| text.chars().count() >= expected.chars().count();
        assert_eq!(wait_for("the text", || read().filter(enough)), expected);
    }

    #[track_caller]
    fn expect_in_form(&self, name: &str, expected: &str) {
        self.expect_text(expected, || self.form(name)["text"].as_str().map(Into::into));
    }

    #[track_caller]
    fn expect_in_file(&self, path: &str, expected: &str) {
        self.expect_text(expected, || self.session().read(path));
    }
}

impl Actions for Session {
    fn session(&self) -> &Session {
        self
    }
}

#[track_caller]
fn complaint(output: Output) -> String {
    assert_ne!(output.code, 0, "it succeeded: {}", output.stdout);
    output.stderr
}

#[track_caller]
fn assert_mentions(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}

/// Sway's node of the window with this class.
#[track_caller]
fn node(desktop: &Desktop, class: &str) -> Value {
    desktop.windows().into_iter().find(|window| window["app_id"] == class).expect("the window is open")
}

fn open_terminal(desktop: &Desktop, class: &str, command: &str) {
    desktop.open(&["foot", "--app-id", class, "sh", "-c", command]);
}

/// Stands in for a program that needs Omarchy or hardware: it notes its argv in ~/calls, then runs `script`.
fn stand_in(desktop: &Desktop, program: &str, script: &str) {
    let text = format!("#!/bin/sh\necho \"${{0##*/}}${{1+ }}$*\" >>{HOME}/calls\n{script}\n");
    let install = "printf %s \"$1\" >/usr/local/sbin/$0 && chmod +x /usr/local/sbin/$0";
    assert!(desktop.root_command(&["sh", "-c", install, program, &text]).status().unwrap().success());
}
