//! Carries questions to the card, and its answers back.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use omatron_protocol::approval::{Answer, Question};
use omatron_protocol::{Json, Result};
use serde_json::json;
use tokio::sync::oneshot;
use zbus::Connection;
use zbus::message::Header;

use super::send;
use crate::approver::require_policy;

#[derive(Clone, Default)]
pub struct Approvals(Arc<Mutex<HashMap<String, oneshot::Sender<Answer>>>>);

impl Approvals {
    fn waiting(&self) -> MutexGuard<'_, HashMap<String, oneshot::Sender<Answer>>> {
        self.0.lock().expect("no panic holds this lock")
    }

    /// Only the link's own input leads here. Nothing on the bus does.
    pub fn answer(&self, question: &str, answer: Answer) {
        if let Some(asker) = self.waiting().remove(question) {
            let _ = asker.send(answer);
        }
    }

    pub fn withdraw_all(&self) {
        self.waiting().clear();
    }
}

#[zbus::interface(name = "org.omatron.Approver1")]
impl Approvals {
    /// Puts a question, as JSON, to the person. The reply is the answer: deny, once, task or always.
    /// Only Policy may ask.
    async fn ask(
        &self,
        question: Json<Question>,
        #[zbus(header)] call: Header<'_>,
        #[zbus(connection)] connection: &Connection,
    ) -> Result<Answer> {
        let (Json(question), (asker, mut answer)) = (question, oneshot::channel());
        // Registered before the first wait, so that a withdrawal cannot overtake it.
        self.waiting().entry(question.id.clone()).or_insert(asker);
        if let Err(refusal) = require_policy(&call, connection).await {
            answer.close();
            self.waiting().retain(|_, asker| !asker.is_closed());
            return Err(refusal);
        }
        send(json!({ "event": "ask", "question": question }));
        let answer = answer.await;
        send(json!({ "event": "withdraw", "id": question.id }));
        Ok(answer.unwrap_or(Answer::Deny))
    }

    /// The question with this id no longer needs an answer.
    async fn withdraw(&self, id: String) {
        self.waiting().remove(&id);
    }
}
