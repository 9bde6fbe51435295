//! A spoken yes or no, for the person's own spoken request.

use omatron_protocol::approval::{Answer, Question};
use omatron_protocol::bus::ServiceName;
use omatron_protocol::{Error, Event, Json, Result};
use omatron_service::Settings;
use tokio::sync::watch;
use zbus::message::Header;

use crate::speech::{Speech, limits};
use crate::take::Mode;
use crate::text;

/// Whole answers only: "yes, but wait" approves nothing. "Okay" and "sure" are too common in a room.
const YES: &[&str] = &[
    "yes",
    "yes please",
    "yes do it",
    "yes i am",
    "yes confirm",
    "yeah",
    "yep",
    "do it",
    "confirm",
    "confirmed",
    "approve",
    "go ahead",
    "ja",
    "oui",
    "sí",
    "sì",
    "sim",
    "tak",
    "да",
    "はい",
];
const NO: &[&str] = &[
    "no",
    "nope",
    "no thanks",
    "no thank you",
    "cancel",
    "stop",
    "don't",
    "deny",
    "nein",
    "non",
    "nee",
    "não",
    "nie",
    "нет",
    "いいえ",
];

pub struct Approver {
    speech: Speech,
    /// The id of the question that was last withdrawn.
    withdrawn: watch::Sender<String>,
}

impl Approver {
    pub fn new(speech: Speech) -> Self {
        Self { speech, withdrawn: watch::Sender::default() }
    }

    async fn listen(&self) -> Result<Answer> {
        let voice = Settings::load()?.voice;
        let heard = self.speech.take_for_caller(Mode::Confirm, limits(Mode::Confirm, &voice), &voice).await?;
        answer(&heard.whole_text()?).ok_or_else(|| Error::not_understood("no clear yes or no was heard"))
    }
}

#[zbus::interface(name = "org.omatron.Approver1")]
impl Approver {
    /// Listens for a few seconds. A clear yes is "once", a clear no is "deny", and all else is an error.
    async fn ask(&self, question: Json<Question>, #[zbus(header)] call: Header<'_>) -> Result<Answer> {
        let service = &self.speech.service;
        let (_busy, mut withdrawn) = (service.hold().await, self.withdrawn.subscribe());
        service.require_caller(&call, ServiceName::Policy).await?;
        let answer = tokio::select! {
            answer = self.listen() => answer,
            _ = withdrawn.wait_for(|id| *id == question.0.id) => return Err(Error::cancelled()),
        };
        service.emit(Event::Working).await;
        answer
    }

    /// The question with this id no longer needs an answer.
    async fn withdraw(&self, id: String) {
        self.withdrawn.send_replace(id);
    }
}

fn answer(heard: &str) -> Option<Answer> {
    let words = text::plain(heard);
    if YES.contains(&words.as_str()) && !heard.contains('?') {
        Some(Answer::Once)
    } else {
        NO.contains(&words.as_str()).then_some(Answer::Deny)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clear_yes_approves() {
        assert_eq!(answer("Yes."), Some(Answer::Once));
        assert_eq!(answer("Yes, please!"), Some(Answer::Once));
        assert_eq!(answer("No."), Some(Answer::Deny));
        for unclear in
            ["", "Yes?", "Yes, but wait.", "Yeah, no.", "Don't do it.", "Yesterday.", "Okay.", "I guess."]
        {
            assert_eq!(answer(unclear), None, "{unclear}");
        }
    }
}
