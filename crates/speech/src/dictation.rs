//! Dictated text, on its way to a window, and what can be done about it afterwards.

use std::path::PathBuf;

use omatron_protocol::action::dictation::{Dictate, Erase};
use omatron_protocol::action::input::typed_before;
use omatron_protocol::desktop::Window;
use omatron_protocol::{Action, Error, ErrorKind, Origin, Outcome, Request, Result, Via};
use omatron_service::{files, jsonc, paths};

use crate::command::nothing_heard;
use crate::history;
use crate::speech::{Speech, Take, now};
use crate::take::Mode;
use crate::text::{self, Written};
use recent::{Recent, Typed};

mod recent;

const KEPT: &str = "The text is kept: say “paste that” to type it.";
const NO_WINDOW: &str = "No window has the focus.";

impl Speech {
    pub async fn dictate(&self, take: Take) -> Result<String> {
        let _typing = self.typing.lock().await;
        let heard = match take.heard.text.clone() {
            Ok(heard) if heard.is_empty() => return Err(take.heard.cut_off.unwrap_or_else(nothing_heard)),
            Ok(heard) => heard,
            Err(error) => {
                // "Paste that" must not bring older words in their place.
                keep_for_pasting("");
                return Err(history::keep_audio(take, error).await);
            }
        };
        let window = match (&take.heard.cut_off, take.focus.clone()) {
            (Some(cause), _) => Err(cause.clone()),
            (None, focus) => focus.and_then(|window| window.ok_or_else(|| Error::failed(NO_WINDOW))),
        };
        let mut written = text::write(&heard, &take.voice, window.as_ref().ok());
        written.submit |= take.mode == Mode::Send;
        match &window {
            Ok(window) if text::is_scratch_that(&heard) => {
                return self.scratch(window, take.pressed_at).await;
            }
            Ok(window) if text::is_paste_that(&heard) => return self.paste(window).await,
            _ if written.text.is_empty() && !written.submit => return Ok(String::new()),
            _ => {}
        }
        let outcome = match &window {
            Ok(window) => self.deliver(&written, window).await,
            Err(cause) => {
                keep_for_pasting(&written.text);
                Err(with_kept_text(cause))
            }
        };
        history::add(&take, written.text, outcome.as_ref().err()).await;
        outcome.map(|_| String::new())
    }

    pub async fn paste_that(&self) -> Result<String> {
        let _typing = self.typing.lock().await;
        self.paste(&self.focus().await?.ok_or_else(|| Error::failed(NO_WINDOW))?).await
    }

    pub async fn scratch_that(&self) -> Result<String> {
        let _typing = self.typing.lock().await;
        self.scratch(&self.focus().await?.ok_or_else(|| Error::failed(NO_WINDOW))?, self.asked_at()).await
    }

    async fn paste(&self, window: &Window) -> Result<String> {
        let text = load().text;
        if text.is_empty() {
            return Err(Error::failed(
                "There is no dictation to paste. `omatronctl history` has earlier ones.",
            ));
        }
        self.deliver(&Written { text, ..Written::default() }, window).await
    }

    async fn scratch(&self, window: &Window, asked_at: i64) -> Result<String> {
        let mut recent = load();
        let refusal = |reason| Error::refused(format!("Nothing was erased: {reason}."));
        let characters = recent.erasable(window, asked_at).map_err(refusal)?;
        let erase = Erase { characters, window: Some(window.address.to_string()), asked_at: Some(asked_at) };
        // Even a failure may have erased some of it, so there is no second try.
        let earlier = recent.typed.take().and_then(|typed| typed.follows);
        store(&recent);
        let outcome = self.submit(erase.into()).await?;
        recent.typed = earlier.map(|last| Typed::ending_in(window, last, now()));
        store(&recent);
        Ok(outcome.message)
    }

    async fn deliver(&self, written: &Written, window: &Window) -> Result<String> {
        let follows = load().last_character(window, now()).filter(|_| !written.begins_command_line);
        let space = follows.is_some_and(|last| text::needs_space(last, &written.text));
        let text = format!("{}{}", if space { " " } else { "" }, written.text);
        let dictate =
            Dictate { text: text.clone(), window: Some(window.address.to_string()), submit: written.submit };
        let outcome = self.submit(dictate.into()).await.map_err(|error| {
            let typed = typed_before(&error).saturating_sub(space.into());
            keep_for_pasting(&written.text.chars().skip(typed).collect::<String>());
            with_kept_text(&error)
        })?;
        let characters = outcome.data["characters"].as_u64().unwrap_or_default() as u32;
        let typed = Typed::new(window, &text, characters, follows, now()).filter(|_| !written.submit);
        store(&Recent { text: written.text.clone(), typed });
        Ok(outcome.message)
    }

    pub async fn submit(&self, action: Action) -> Result<Outcome> {
        let request = Request::new(Origin::Person { via: Via::Voice }, vec![action]);
        Ok(self.policy().await?.submit(&request).await?.pop().unwrap_or_default())
    }
}

fn with_kept_text(error: &Error) -> Error {
    match error.kind {
        ErrorKind::Cancelled => error.clone(),
        kind => Error::new(kind, format!("{}. {KEPT}", error.message.trim_end_matches('.'))),
    }
}

pub fn keep_for_pasting(text: &str) {
    store(&Recent { text: text.into(), typed: None });
}

/// A command may have moved the cursor or changed the text.
pub fn forbid_scratching_before(time: i64) {
    let mut recent = load();
    if let Some(typed) = recent.typed.as_mut().filter(|typed| typed.at < time && typed.erasable > 0) {
        typed.erasable = 0;
        store(&recent);
    }
}

pub fn forget() -> anyhow::Result<()> {
    files::remove(&path())
}

/// It outlives the service, but not the login.
fn path() -> PathBuf {
    paths::runtime().join("dictation.json")
}

fn load() -> Recent {
    jsonc::load(&path()).unwrap_or_default()
}

fn store(recent: &Recent) {
    let stored = serde_json::to_vec(recent).map_err(Into::into).and_then(|json| files::write(&path(), json));
    if let Err(error) = stored {
        log::warn!("{error:#}");
    }
}
