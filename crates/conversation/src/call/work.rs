//! What a call has under way: tool calls, the agent's runs, and requests to the agent that owns it.
//! Each runs on its own, so that none of them holds up the sound.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures_util::future::BoxFuture;
use omatron_protocol::bus::conversation::IDENTITY;
use omatron_protocol::{Capability, Error, ErrorKind, Json, Model, Origin, Request};
use omatron_service::files::Stamp;
use omatron_service::paths;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Owner;
use crate::briefing::{self, section};
use crate::engine::Input;
use crate::news::News;
use crate::peers::Peers;
use crate::tools::{self, Definition, Desktop, Reply, ToolCall};

const MOST_CALLS: usize = 32;
const POLICY_CHECK: Duration = Duration::from_millis(250);

enum Done {
    Reply(ToolCall, Reply),
    Started(String),
    News(News),
}

pub struct Work {
    peers: Peers,
    model: Model,
    /// With an owner there is no desktop, and the other way round.
    owner: Option<mpsc::UnboundedSender<String>>,
    desktop: Option<Desktop>,
    awaits_owner: bool,
    /// By id. Dropping one withdraws the call.
    calls: HashMap<String, DropGuard>,
    runs: JoinSet<()>,
    done: (mpsc::UnboundedSender<Done>, mpsc::UnboundedReceiver<Done>),
}

impl Work {
    pub fn new(peers: Peers) -> Self {
        Self {
            peers,
            model: Model { identity: IDENTITY.into(), ..Model::unnamed(Request::fresh_id()) },
            owner: None,
            desktop: None,
            awaits_owner: false,
            calls: HashMap::new(),
            runs: JoinSet::new(),
            done: mpsc::unbounded_channel(),
        }
    }

    fn origin(&self) -> Origin {
        Origin::Model(self.model.clone())
    }

    /// Gives a live model's instructions and tools.
    pub async fn prepare(
        &mut self,
        owner: Option<Owner>,
        for_a_model: bool,
    ) -> Result<(String, Vec<Definition>)> {
        self.owner = owner.as_ref().map(|owner| owner.requests.clone());
        if !for_a_model {
            return Ok(Default::default());
        }
        let Json(usable) = self.peers.policy.usable(Json(&self.origin())).await?;
        let refusal = format!("the policy lets {IDENTITY} do nothing, so no live model was called");
        ensure!(!usable.is_empty(), Error::refused(refusal));
        let (role, tools) = match owner {
            Some(owner) => (
                briefing::FOR_A_CODING_AGENT.to_owned()
                    + &section("The project's instructions", &owner.instructions),
                vec![Definition::ask_agent()],
            ),
            None => {
                let desktop = self.desktop.insert(Desktop::connect(&self.peers).await?);
                let mut tools = desktop.definitions().await?;
                tools.extend(usable.contains(&Capability::Delegate).then(Definition::agent_task));
                (format!("{} {}", briefing::AT_THE_DESKTOP, desktop.instructions()), tools)
            }
        };
        Ok((briefing::compose(&self.peers, &self.origin(), &role).await?, tools))
    }

    /// Waits until the policy has turned the live model off, or has broken.
    pub fn revocation(&self) -> impl Future<Output = Error> + use<> {
        let (policy, origin) = (self.peers.policy.clone(), self.origin());
        async move {
            let mut judged = None;
            loop {
                tokio::time::sleep(POLICY_CHECK).await;
                // Asking only after a change lets Policy leave during a long call.
                let stamp = Some(Stamp::of(&paths::policy()));
                if stamp == judged {
                    continue;
                }
                match policy.usable(Json(&origin)).await {
                    Ok(Json(usable)) if usable.is_empty() => {
                        return Error::refused(format!(
                            "The call ended: the policy lets {IDENTITY} do nothing."
                        ));
                    }
                    Ok(_) => judged = stamp,
                    Err(error) if error.kind == ErrorKind::Refused => return error,
                    Err(_) => {}
                }
            }
        }
    }

    pub fn is_under_way(&self) -> bool {
        self.awaits_owner || !self.calls.is_empty() || !self.runs.is_empty()
    }

    pub fn note(&mut self, news: &News) {
        self.awaits_owner &= matches!(news, News::Progress(_));
    }

    pub fn ask_owner(&mut self, request: &str) {
        self.awaits_owner = self.owner.as_ref().is_some_and(|owner| owner.send(request.into()).is_ok());
    }

    pub async fn call(&mut self, call: ToolCall) {
        let (cancel, done) = (CancellationToken::new(), self.done.0.clone());
        let started = self.start(&call, cancel.clone()).await;
        self.calls.insert(call.id.clone(), cancel.drop_guard());
        tokio::spawn(async move {
            let reply = async { started?.await }.await.unwrap_or_else(Reply::failed);
            let _ = done.send(Done::Reply(call, reply));
        });
    }

    async fn start(
        &mut self,
        call: &ToolCall,
        cancel: CancellationToken,
    ) -> Result<BoxFuture<'static, Result<Reply>>> {
        ensure!(self.calls.len() < MOST_CALLS, "{MOST_CALLS} calls are under way already");
        let (peers, origin, done) = (self.peers.clone(), self.origin(), self.done.0.clone());
        Ok(match (&*call.name, &mut self.desktop) {
            (tools::ASK_AGENT, None) => {
                self.ask_owner(call.request()?);
                Box::pin(async { Ok(Reply::done("Passed on. The answer comes later.")) })
            }
            (name, None) => bail!("there is no tool called {name:?}"),
            (tools::AGENT_TASK, Some(_)) => {
                let prompt = call.request()?.to_owned();
                Box::pin(async move {
                    let _ =
                        done.send(Done::Started(tools::start_agent(&peers, origin, &prompt, cancel).await?));
                    Ok(Reply::done("The agent has started. Its result comes later."))
                })
            }
            (_, Some(desktop)) => {
                if desktop.is_closed() {
                    *desktop = Desktop::connect(&peers).await?;
                }
                Box::pin(desktop.call(call, cancel))
            }
        })
    }

    pub fn cancel(&mut self, id: &str) {
        self.calls.remove(id);
    }

    /// A run outlives the call, and then reports on the HUD alone.
    pub fn follow(&mut self, run: String) {
        let (peers, done) = (self.peers.clone(), self.done.0.clone());
        self.runs.spawn(async move {
            let report = peers.follow(&run, |text| drop(done.send(Done::News(News::Progress(text))))).await;
            let _ = done.send(Done::News(News::Result(report)));
        });
    }

    /// The next reply or news.
    pub async fn next(&mut self) -> Input {
        loop {
            tokio::select! {
                Some(_) = self.runs.join_next() => {}
                Some(done) = self.done.1.recv() => match done {
                    Done::Reply(call, reply) if self.calls.remove(&call.id).is_some() => return Input::Reply(call, reply),
                    Done::Reply(..) => {}
                    Done::Started(run) => self.follow(run),
                    Done::News(news) => return Input::News(news),
                },
            }
        }
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if self.desktop.is_some() {
            let (policy, task) = (self.peers.policy.clone(), self.model.task.clone());
            tokio::spawn(async move { policy.end_task(&task).await });
        }
    }
}
