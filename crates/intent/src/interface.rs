//! The D-Bus edge.

use omatron_protocol::bus::intent::{Invocation, Preview, Utterance};
use omatron_protocol::text::for_the_bus;
use omatron_protocol::{Error, Json, Result};

use crate::requests::{Intent, person};

const COMPLETIONS: usize = 8;

#[zbus::interface(name = "org.omatron.Intent1")]
impl Intent {
    /// Acts on a person's words and answers with what was done. The JSON object has "text", and may have "spoken",
    /// "focus" and "approver". The caller tells the person.
    async fn handle(&self, utterance: Json<Utterance>) -> Result<String> {
        let _busy = self.service.hold().await;
        self.act(&utterance.0).await.map(for_the_bus)
    }

    /// Acts on typed text, for keybinds and scripts. The result is also shown to the person.
    async fn say(&self, text: String) -> Result<String> {
        let _busy = self.service.hold().await;
        let result = self.act(&Utterance { text, ..Utterance::default() }).await;
        self.service.report(result.as_deref()).await;
        result.map(for_the_bus)
    }

    /// Opens the connection to the model's provider, or starts its CLI, while the person is still speaking. It sends
    /// no part of any request.
    async fn prepare(&self) -> Result<()> {
        let _busy = self.service.hold().await;
        self.prepare_model().await
    }

    /// Makes one small call to the model's provider, and answers with how long it took.
    async fn test_provider(&self) -> Result<String> {
        let _busy = self.service.hold().await;
        self.test_model().await
    }

    /// Drops the requests that are waiting for a model.
    async fn cancel(&self) {
        let _busy = self.service.hold().await;
        self.models.cancel();
    }

    /// Runs one intent or command by its id. The JSON object has "intent", and may have "slots" and "approver".
    async fn invoke(&self, invocation: Json<Invocation>) -> Result<String> {
        let _busy = self.service.hold().await;
        let Invocation { intent, slots, approver } = invocation.0;
        let survey = self.policy.survey(true).await;
        let step = {
            let mut grammar = self.grammar();
            grammar.refresh();
            grammar.see(survey.map_or_default(|survey| survey.0));
            grammar.step(&intent, &slots).map_err(|error| Error::invalid(error.to_string()))?
        };
        let utterance = Utterance { approver, ..Utterance::default() };
        self.submit(self.plan(&[step], &utterance).await?, person(&utterance), &utterance)
            .await
            .map(for_the_bus)
    }

    /// What a text would do, and ways to finish it, as JSON. It acts on nothing.
    async fn preview(&self, text: String) -> Result<Json<Preview>> {
        let _busy = self.service.hold().await;
        let (preview, _) = self.foresee(text.clone()).await?;
        Ok(Json(Preview { completions: self.grammar().complete(&text, COMPLETIONS), ..preview }))
    }

    /// What a text would do, and the policy's verdict on each action, as JSON. It acts on nothing.
    async fn explain(&self, text: String) -> Result<Json<Preview>> {
        let _busy = self.service.hold().await;
        let (mut preview, request) = self.foresee(text).await?;
        if let Some(request) = request {
            match self.policy.explain(Json(&request)).await {
                Ok(verdicts) => preview.verdicts = verdicts.0,
                Err(error) => preview.obstacle = Some(error),
            }
        }
        Ok(Json(preview))
    }
}
