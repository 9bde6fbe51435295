//! The D-Bus edge.

use std::time::Duration;

use omatron_protocol::action::input::WriteClipboard;
use omatron_protocol::bus::speech::{Entry, MicReport, Recognised};
use omatron_protocol::bus::{ServiceName, owner};
use omatron_protocol::{Error, Event, Json, Result};
use omatron_service::{Settings, socket};
use zbus::message::Header;

use crate::command::nothing_heard;
use crate::speech::{Speech, Take, limits, now};
use crate::take::{Input, Mode};
use crate::{calls, history, text};

pub struct Interface(pub Speech);

#[zbus::interface(name = "org.omatron.Speech1")]
impl Interface {
    /// The key went down: opens the microphone. The mode is "command", "dictate", or "send" to dictate and
    /// then press Enter. It answers once sound flows, or after a second.
    async fn start(&self, mode: &str) -> Result<()> {
        self.0.key(key_mode(mode)?, Input::Press).await
    }

    /// The key came up: ends the take and acts on it. Within 300 ms of Start it is a tap, and the take goes
    /// on until the next Start or Stop, or until silence.
    async fn stop(&self) {
        let _busy = self.0.service.hold().await;
        self.0.listener.send(Input::Release);
    }

    /// Ends the open take, or begins one that needs no key held.
    async fn toggle(&self, mode: &str) -> Result<()> {
        self.0.key(key_mode(mode)?, Input::Toggle).await
    }

    /// Discards the take, and stops everything that Omatron is doing.
    async fn cancel(&self) -> Result<()> {
        let _busy = self.0.service.hold().await;
        self.0.cancel().await
    }

    /// Records until Stop or a pause of two seconds, and answers with the text. Nothing is typed.
    async fn record(&self, #[zbus(header)] call: Header<'_>) -> Result<String> {
        let recorded = async {
            let (voice, mode, pressed_at) = (Settings::load()?.voice, Mode::Record, now());
            let heard = self.0.take_for_caller(mode, limits(mode, &voice), &voice).await?;
            let take = Take { heard, mode, voice, pressed_at, focus: Ok(None) };
            let text = match take.heard.text.clone() {
                Ok(heard) if heard.is_empty() => {
                    return Err(take.heard.cut_off.unwrap_or_else(nothing_heard));
                }
                Ok(heard) => text::write(&heard, &take.voice, None).text,
                Err(error) => return Err(history::keep_audio(take, error).await),
            };
            history::add(&take, text.clone(), take.heard.cut_off.as_ref()).await;
            take.heard.cut_off.map_or(Ok(text), Err)
        };
        self.for_caller(&call, recorded).await
    }

    /// Records for some seconds, and answers with JSON: the source, its levels, the text and advice.
    async fn mic_test(&self, seconds: u32, #[zbus(header)] call: Header<'_>) -> Result<Json<MicReport>> {
        self.for_caller(&call, self.0.mic_test(seconds)).await.map(Json)
    }

    /// Types the last dictation, or the part of it that did not arrive, into the focused window.
    async fn paste_that(&self) -> Result<String> {
        let _busy = self.0.service.hold().await;
        self.0.paste_that().await
    }

    /// Erases the last dictation, unless that could erase something else.
    async fn scratch_that(&self) -> Result<String> {
        let _busy = self.0.service.hold().await;
        self.0.scratch_that().await
    }

    /// The recent takes as a JSON array, the newest first.
    async fn history(&self) -> Result<Json<Vec<Entry>>> {
        let _busy = self.0.service.hold().await;
        Ok(Json(history::entries()?))
    }

    /// Forgets all takes and recordings.
    async fn clear_history(&self) -> Result<()> {
        let _busy = self.0.service.hold().await;
        Ok(history::clear()?)
    }

    /// Recognises a kept recording again (0 for the newest) and answers with its text, which PasteThat types.
    async fn retry(&self, id: u64) -> Result<String> {
        let _busy = self.0.service.hold().await;
        Ok(self.0.retry(id).await?)
    }

    /// Puts a take's text on the clipboard; 0 is the newest dictation.
    async fn copy(&self, id: u64) -> Result<()> {
        let _busy = self.0.service.hold().await;
        let wanted = |entry: &Entry| !entry.audio && (id != 0 || entry.mode == Mode::Dictate.name());
        let entry =
            history::find(id, wanted)?.ok_or_else(|| Error::failed("the history has no such text"))?;
        self.0.submit(WriteClipboard { text: entry.text }.into()).await.map(drop)
    }

    /// Loads the local model for commands, and learns the windows' names. For Conversation alone.
    async fn prepare(&self, #[zbus(header)] call: Header<'_>) -> Result<()> {
        let _busy = self.0.service.hold().await;
        self.0.service.require_caller(&call, ServiceName::Conversation).await?;
        Ok(self.0.prepare_for_call().await?)
    }

    /// Recognises a turn of a call, always locally, from a file of 32-bit float samples at 16 kHz. Answers
    /// with JSON: "text", "isCommand" and "isWeighty". For Conversation alone.
    async fn recognise(
        &self,
        sound: zbus::OwnedFd,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<Json<Recognised>> {
        let _busy = self.0.service.hold().await;
        self.0.service.require_caller(&call, ServiceName::Conversation).await?;
        Ok(Json(self.0.recognise(std::os::fd::OwnedFd::from(sound).into()).await?))
    }

    /// Hears such samples as a "command" or as "dictate" while they arrive on a Unix socket, and answers with
    /// the text. The byte 1 follows the last sample; without it the take is discarded. For Conversation alone.
    async fn hear(
        &self,
        stream: zbus::OwnedFd,
        mode: &str,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<String> {
        let _busy = self.0.service.hold().await;
        self.0.service.require_caller(&call, ServiceName::Conversation).await?;
        Ok(self.0.hear_stream(socket::received(stream)?, key_mode(mode)?).await?)
    }

    /// Adds a turn of a call to the history. For Conversation alone.
    async fn add_turn(&self, mode: String, text: String, #[zbus(header)] call: Header<'_>) -> Result<()> {
        let _busy = self.0.service.hold().await;
        self.0.service.require_caller(&call, ServiceName::Conversation).await?;
        Ok(calls::add_turn(mode, text).await?)
    }
}

impl Interface {
    /// Runs a take for as long as its caller stays on the bus.
    async fn for_caller<T>(&self, call: &Header<'_>, take: impl Future<Output = Result<T>>) -> Result<T> {
        let service = &self.0.service;
        let _busy = service.hold().await;
        let caller = call.sender().map_or_default(ToString::to_string);
        let gone = async {
            while owner(&service.connection, &caller).await.is_some() {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        };
        let result = tokio::select! {
            result = take => result,
            () = gone => Err(Error::cancelled()),
        };
        service.emit(Event::Idle).await;
        result
    }
}

fn key_mode(name: &str) -> Result<Mode> {
    match name {
        "command" => Ok(Mode::Command),
        "dictate" => Ok(Mode::Dictate),
        "send" => Ok(Mode::Send),
        _ => Err(Error::invalid(format!("{name:?} is no mode: use command, dictate or send"))),
    }
}
