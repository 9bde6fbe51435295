//! One call to whichever provider is chosen.

use std::time::Duration;

use omatron_protocol::bus::agent::AgentProxy;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::text::for_the_bus;
use omatron_protocol::{Error, Result};
use omatron_service::Service;
use omatron_service::providers::Choice;
use tokio::sync::Notify;

use super::Consultation;
use super::http::Http;
use super::prompt::Question;

#[derive(Default)]
pub struct Models {
    http: Http,
    cancelled: Notify,
}

impl Models {
    pub async fn prepare(&self, service: &Service, choice: &Choice) -> Result<()> {
        if choice.provider.is_cli() {
            AgentProxy::new(&service.connection).await?.prepare().await
        } else {
            Ok(self.http.prepare(choice).await?)
        }
    }

    /// Drops the calls that are under way, so that their answers come to nothing.
    pub fn cancel(&self) {
        self.cancelled.notify_waiters();
    }

    pub(super) async fn ask(
        &self,
        service: &Service,
        policy: &PolicyProxy<'_>,
        with: &Consultation,
        question: &Question,
    ) -> Result<String> {
        let choice = &with.choice;
        let asking = async {
            policy.record_sent(&choice.destination(), &question.holds).await?;
            if choice.provider.is_cli() {
                let agent = AgentProxy::new(&service.connection).await?;
                return agent.ask(&for_the_bus(format!("{}\n\n{}", question.system, question.request))).await;
            }
            let seconds = with.settings.ai.timeout_seconds.max(1);
            let late = |_| {
                Error::failed(format!(
                    "{} did not answer within {seconds} s (ai.timeoutSeconds)",
                    choice.destination()
                ))
            };
            Ok(tokio::time::timeout(Duration::from_secs(seconds), self.http.ask(choice, question))
                .await
                .map_err(late)??)
        };
        tokio::select! {
            biased;
            () = self.cancelled.notified() => Err(Error::cancelled()),
            answer = asking => answer,
        }
    }
}
