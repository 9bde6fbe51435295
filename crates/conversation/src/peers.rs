//! The other services.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;

use anyhow::Context;
use futures_util::{Stream, StreamExt};
use omatron_protocol::bus::agent::AgentProxy;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::bus::intent::{IntentProxy, Utterance};
use omatron_protocol::bus::speech::{Recognised, SpeechProxy};
use omatron_protocol::bus::{SERVICE_INTERFACE, ServiceName, owner};
use omatron_protocol::{Event, Json, Result};
use rustix::fs::{MemfdFlags, memfd_create};
use zbus::{Connection, MessageStream};

#[derive(Clone)]
pub struct Peers {
    pub connection: Connection,
    pub policy: PolicyProxy<'static>,
    pub speech: SpeechProxy<'static>,
    pub agent: AgentProxy<'static>,
    intent: IntentProxy<'static>,
}

impl Peers {
    pub async fn new(connection: &Connection) -> zbus::Result<Self> {
        Ok(Self {
            connection: connection.clone(),
            policy: PolicyProxy::new(connection).await?,
            speech: SpeechProxy::new(connection).await?,
            agent: AgentProxy::new(connection).await?,
            intent: IntentProxy::new(connection).await?,
        })
    }

    /// Readies the chain in the background, as a key press does. Faults show when it is used.
    pub fn warm_up(&self) {
        let Self { speech, intent, .. } = self.clone();
        tokio::spawn(async move { tokio::join!(speech.prepare(), intent.prepare()) });
    }

    pub async fn recognise(&self, samples: Vec<f32>) -> Result<Recognised> {
        let file = in_memory(&samples).context("cannot pass the sound on")?;
        Ok(self.speech.recognise(file.into()).await?.0)
    }

    /// Acts on the person's words. It brings no approver, so only the computer can answer.
    pub async fn act(&self, text: &str, spoken: bool) -> Result<String> {
        self.intent.handle(Json(&Utterance { text: text.into(), spoken, ..Utterance::default() })).await
    }

    /// The agent's run for these words, if they started one.
    pub async fn run_for(&self, text: &str) -> Option<String> {
        owner(&self.connection, ServiceName::Agent.bus_name()).await?;
        let Json(runs) = self.agent.runs().await.ok()?;
        runs.into_iter().find(|run| run.prompt.contains(text)).map(|run| run.run)
    }

    pub async fn events_of(&self, service: ServiceName) -> Result<impl Stream<Item = Event> + Unpin + use<>> {
        let rule = format!("type='signal',interface='{SERVICE_INTERFACE}',path='{}'", service.path());
        let signals = MessageStream::for_match_rule(rule.as_str(), &self.connection, None).await?;
        let event =
            |signal: zbus::Result<zbus::Message>| signal.ok()?.body().deserialize::<Json<Event>>().ok();
        Ok(signals.filter_map(move |signal| std::future::ready(event(signal).map(|event| event.0))))
    }

    /// Waits for a run's report, and passes its progress on meanwhile.
    pub async fn follow(&self, run: &str, progress: impl Fn(String)) -> String {
        let followed = async {
            let mut events = self.events_of(ServiceName::Agent).await?;
            let mut reports = std::pin::pin!(self.agent.wait(run));
            loop {
                tokio::select! {
                    reports = &mut reports => return reports,
                    Some(event) = events.next() => match event {
                        Event::Progress { run: of, text } if of == run => progress(text),
                        _ => {}
                    },
                }
            }
        };
        followed
            .await
            .map_or_else(|error| format!("The agent stopped: {error}"), |reports| reports.join("\n"))
    }
}

fn in_memory(samples: &[f32]) -> std::io::Result<OwnedFd> {
    let file = File::from(memfd_create("sound", MemfdFlags::CLOEXEC)?);
    file.write_all_at(&crate::sound::encode_floats(samples), 0)?;
    Ok(file.into())
}
