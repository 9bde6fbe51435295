//! What differs between the vendors: their messages. A dialect has no I/O.

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD_INDIFFERENT, URL_SAFE_NO_PAD_INDIFFERENT};
use omatron_audio::Playback;
use omatron_protocol::Secret;
use serde_json::Value;

use super::fault::Fault;
use super::socket::Address;
use crate::engine::{Input, Output};
use crate::news::News;
use crate::sound;
use crate::tools::Definition;

#[derive(Debug, PartialEq)]
pub enum Sign {
    Ready,
    Output(Output),
    Send(Value),
    /// This connection is over.
    Fault(Fault),
}

pub trait Dialect: Send + Sync {
    fn address(&self, key: &Secret) -> Result<Address>;

    /// The first message of each connection.
    fn open(&mut self, instructions: &str, tools: &[Definition]) -> Value;

    fn write(&mut self, input: Input) -> Vec<Value>;

    fn read(&mut self, message: &Value, playback: &Playback) -> Vec<Sign>;

    /// The server would not resume, so the next connection starts afresh.
    fn forget_session(&mut self) {}

    /// What the person should know about their settings.
    fn notice(&self) -> Option<String> {
        None
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn encode(samples: &[f32]) -> String {
    STANDARD.encode(sound::encode(samples))
}

/// Protobuf's JSON allows both alphabets.
pub fn decode(data: &Value) -> Vec<f32> {
    let data = data.as_str().unwrap_or_default();
    let pcm = STANDARD_NO_PAD_INDIFFERENT.decode(data).or_else(|_| URL_SAFE_NO_PAD_INDIFFERENT.decode(data));
    sound::decode(&pcm.unwrap_or_default())
}

/// The quotes keep an agent's words, which may come from a web page, from passing for the person's.
pub fn announce(news: &News) -> String {
    match news {
        News::Progress(text) => format!("[Progress of the work. Tell the person in a few words.] {text:?}"),
        News::Result(text) => format!("[The work has ended. Tell the person the outcome.] {text:?}"),
    }
}

pub fn aside(context: &str) -> String {
    format!("[The context has changed. Say nothing about it.] {context:?}")
}
