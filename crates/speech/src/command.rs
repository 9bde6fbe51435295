//! A spoken command, on its way to Intent.

use omatron_protocol::bus::intent::{IntentProxy, Utterance};
use omatron_protocol::{Error, Json, OwnApprover, Result};

use crate::speech::{Speech, Take};
use crate::{dictation, history};

impl Speech {
    pub fn prepare_intent(&self) {
        let connection = self.service.connection.clone();
        tokio::spawn(async move { IntentProxy::new(&connection).await?.prepare().await });
    }

    pub async fn command(&self, take: Take) -> Result<String> {
        let text = match (take.heard.text.clone(), take.heard.cut_off.clone()) {
            (Err(error), _) => return Err(history::keep_audio(take, error).await),
            (Ok(text), cut_off) if text.is_empty() => return Err(cut_off.unwrap_or_else(nothing_heard)),
            (Ok(text), _) => text,
        };
        let outcome = match &take.heard.cut_off {
            Some(cause) => {
                Err(Error::failed(format!("{cause} Nothing was done; `omatronctl history` has the words.")))
            }
            None => self.handle(&take, &text).await,
        };
        dictation::forbid_scratching_before(take.pressed_at);
        history::add(&take, text, outcome.as_ref().err()).await;
        outcome
    }

    async fn handle(&self, take: &Take, text: &str) -> Result<String> {
        let connection = &self.service.connection;
        let utterance = Utterance {
            text: text.into(),
            spoken: true,
            // Where the desktop cannot be reached, Intent says so if the command needs it.
            focus: take.focus.iter().flatten().next().map(|window| window.address),
            approver: connection.unique_name().map(|name| OwnApprover::Voice(name.to_string())),
        };
        IntentProxy::new(connection).await?.handle(Json(&utterance)).await
    }
}

pub fn nothing_heard() -> Error {
    Error::not_understood("No speech was heard. If you spoke, `omatronctl mictest` checks the microphone.")
}
