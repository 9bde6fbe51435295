//! What the services announce for the HUD, as the `Event` signal of `org.omatron.Service1`.

use serde::{Deserialize, Serialize};

use crate::ErrorKind;
use crate::bus::conversation::{CallState, Speaker};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A take began. `mode` is `command`, `dictate` or `confirm`; `ready` turns true once sound arrives.
    Listening { mode: String, ready: bool },
    /// The microphone's loudness, from 0 to 1.
    Level { level: f32 },
    /// The words so far.
    Heard { text: String },
    /// The microphone is closed and the request is under way.
    Working,
    /// A take ended with nothing to report.
    Idle,
    /// What was done, or with `error`, why not.
    Result { message: String, error: Option<ErrorKind> },
    /// A model is reading the screen.
    Looking { who: String },
    /// A model's action has run.
    Acted { who: String, task: String, message: String },
    /// A line of progress from an agent run.
    Progress { run: String, text: String },
    /// An agent run ended.
    Recap { run: String, ok: bool, text: String },
    /// A call began, changed or ended.
    Call(CallState),
    /// How loud each side of a call is, from 0 to 1.
    Levels { person: f32, omatron: f32 },
    /// A turn of a call so far; `done` once it is whole.
    Caption { speaker: Speaker, text: String, done: bool },
}
