//! A live model behind a WebSocket: one connection after another, for as long as the call lasts.

mod dialect;
mod fault;
mod gemini;
mod openai;
mod socket;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Context;
use omatron_protocol::bus::conversation::{Phase, Speaker};
use omatron_protocol::{Error, Result, Secret};
use omatron_service::secrets;
use omatron_service::settings::conversation::Conversation;
use tokio::sync::watch;

use self::dialect::{Dialect, Sign};
use self::fault::Fault;
use self::socket::{Address, Socket};
use super::{Brief, Input, Line, Output};
use crate::news::News;
use crate::peers::Peers;

const READY_WITHIN: Duration = Duration::from_secs(15);
/// The waits before each attempt to get a dropped call back.
const RETRY_MILLISECONDS: [u64; 7] = [0, 100, 250, 1000, 2000, 4000, 8000];
/// A connection that lasts this long was no failed attempt.
const STABLE: Duration = Duration::from_secs(20);

pub struct Hosted {
    /// Its name for people.
    vendor: &'static str,
    secret_name: &'static str,
    key: Secret,
    address: Address,
    dialect: Box<dyn Dialect>,
}

impl Hosted {
    pub fn gemini(settings: &Conversation) -> anyhow::Result<Self> {
        Self::new("Gemini", "gemini", gemini::Gemini::new(settings))
    }

    pub fn openai(settings: &Conversation) -> anyhow::Result<Self> {
        Self::new("OpenAI", "openai", openai::Openai::new(settings)?)
    }

    fn new(
        vendor: &'static str,
        secret_name: &'static str,
        dialect: impl Dialect + 'static,
    ) -> anyhow::Result<Self> {
        let missing = || format!("{vendor} needs an API key: run `omatronctl secret add {secret_name}`");
        let key = secrets::api_key(secret_name)?.with_context(missing)?;
        let address =
            dialect.address(&key).with_context(|| format!("cannot use conversation.{secret_name}"))?;
        Ok(Self { vendor, secret_name, key, address, dialect: Box::new(dialect) })
    }

    pub async fn check(mut self, peers: &Peers) -> Result<String> {
        let began = Instant::now();
        let brief = Brief { instructions: watch::channel("Say nothing.".into()).1, tools: Vec::new() };
        self.connect(peers, &brief, "a test of the key").await.map_err(|fault| self.explain(fault))?;
        Ok(format!("{} answered in {} ms", self.vendor, began.elapsed().as_millis()))
    }

    pub async fn run(mut self, line: Line, brief: Brief) -> Result<()> {
        let what = "a call: its sound, its instructions, and what its tools return";
        let mut socket =
            self.connect(&line.peers, &brief, what).await.map_err(|fault| self.explain(fault))?;
        self.dialect.notice().into_iter().for_each(|notice| line.tell(Output::Trouble(notice)));
        let mut waits = RETRY_MILLISECONDS.iter();
        loop {
            line.tell(Output::Phase(Phase::Live));
            let began = Instant::now();
            let Err(mut fault) = self.converse(socket, &line).await;
            if began.elapsed() >= STABLE || fault == Fault::Leaving {
                waits = RETRY_MILLISECONDS.iter();
            }
            line.tell(Output::Finished(Speaker::Person, None));
            line.tell(Output::Finished(Speaker::Omatron, None));
            socket = loop {
                let Some(&wait) = waits.next().filter(|_| fault.may_pass()) else {
                    return Err(self.explain(fault));
                };
                line.tell(Output::Phase(Phase::Reconnecting));
                tokio::time::sleep(Duration::from_millis(wait)).await;
                match self.connect(&line.peers, &brief, what).await {
                    Ok(socket) => break socket,
                    Err(next) => fault = next,
                }
                if matches!(fault, Fault::Closed(_)) {
                    self.dialect.forget_session();
                }
            };
        }
    }

    async fn connect(&mut self, peers: &Peers, brief: &Brief, what: &str) -> Result<Socket, Fault> {
        peers.policy.record_sent(self.address.host(), what).await.map_err(Fault::Ours)?;
        let connected = async {
            let mut socket = Socket::open(&self.address).await?;
            let opening = self.dialect.open(&brief.instructions.borrow(), &brief.tools);
            socket.send(&opening)?;
            loop {
                for sign in self.dialect.read(&socket.next().await?, &Default::default()) {
                    match sign {
                        Sign::Ready => return Ok(socket),
                        Sign::Fault(fault) => return Err(fault),
                        Sign::Output(Output::Trouble(reason)) => return Err(Fault::Closed(reason)),
                        _ => {}
                    }
                }
            }
        };
        let late = Fault::Unreachable(format!("no answer within {} s", READY_WITHIN.as_secs()));
        tokio::time::timeout(READY_WITHIN, connected).await.unwrap_or(Err(late))
    }

    async fn converse(&mut self, mut socket: Socket, line: &Line) -> Result<!, Fault> {
        let (mut asked, room) = (HashSet::new(), socket.room());
        loop {
            tokio::select! {
                message = socket.next() => for sign in self.dialect.read(&message?, &line.playback) {
                    match sign {
                        Sign::Ready => {}
                        Sign::Fault(fault) => return Err(fault),
                        Sign::Send(message) => socket.send(&message)?,
                        Sign::Output(Output::Trouble(reason)) => {
                            line.tell(Output::Trouble(self.explain(Fault::Complaint(reason)).message));
                        }
                        Sign::Output(output) => {
                            match &output {
                                Output::Call(call) => drop(asked.insert(call.id.clone())),
                                Output::Cancel(id) => drop(asked.remove(id)),
                                _ => {}
                            }
                            line.tell(output);
                        }
                    }
                },
                input = async { room.wait().await; line.inbox.next().await } => {
                    let input = match input {
                        // Only the connection that made a call knows its id.
                        Input::Reply(call, reply) if !asked.remove(&call.id) => {
                            Input::News(News::Result(format!("{}: {}", call.name, reply.text)))
                        }
                        other => other,
                    };
                    for message in self.dialect.write(input) {
                        socket.send(&message)?;
                    }
                }
            }
        }
    }

    fn explain(&self, fault: Fault) -> Error {
        let Error { kind, message } = fault.explain(self.vendor, self.secret_name);
        Error::new(kind, message.replace(self.key.expose(), "[the key]"))
    }
}
