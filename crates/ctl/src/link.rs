//! `omatronctl link`: JSON lines on standard input and output for the Quickshell plugin, D-Bus on the
//! other side. It keeps no service awake, and ends when its input does.

mod approvals;
mod calls;
mod status;

use std::io::Write;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use omatron_protocol::bus::conversation::ConversationProxy;
use omatron_protocol::bus::{self, APPROVER, APPROVER_PATH, HUD, ServiceName};
use omatron_protocol::{Error, Event, Json};
use serde::Serialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use zbus::fdo::RequestNameFlags;
use zbus::{Connection, MessageStream};

use crate::connect;

const HUD_PATH: &str = "/org/omatron/Hud1";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open or close the prompt or the panel
    Show {
        #[arg(value_parser = ["prompt", "panel"])]
        surface: String,
    },
    /// Connect the Quickshell plugin to the services, by JSON lines on standard input and output
    Link {
        /// Only watch: answer no approvals, and leave notifications on
        #[arg(long)]
        observe: bool,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let connection = connect().await?;
        match self {
            Self::Link { observe } => link(&connection, observe).await,
            Self::Show { surface } => {
                let shown = connection.call_method(Some(HUD), HUD_PATH, Some(HUD), "Show", &surface).await;
                shown.ok().context("the Quickshell plugin is not running; `omatronctl setup` installs it")?;
                Ok(())
            }
        }
    }
}

/// Writes one line to the plugin. If that has gone, the end of the input ends the link.
fn send(message: impl Serialize) {
    let line = serde_json::to_string(&message).unwrap_or_default();
    let _ = writeln!(std::io::stdout(), "{line}");
}

async fn link(connection: &Connection, observe: bool) -> Result<()> {
    let approvals = approvals::Approvals::default();
    let events = format!("type='signal',interface='{}',member='Event'", bus::SERVICE_INTERFACE);
    let mut events = MessageStream::for_match_rule(events.as_str(), connection, None).await?;
    let owners =
        "type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0namespace='org.omatron'";
    let mut owners = MessageStream::for_match_rule(owners, connection, None).await?;
    let mut changes = status::changes()?;
    if !observe {
        connection.object_server().at(APPROVER_PATH, approvals.clone()).await?;
        connection.object_server().at(HUD_PATH, Hud).await?;
        for name in [HUD, APPROVER] {
            // It waits in line behind a terminal that answers, or a shell that is still closing.
            connection.request_name_with_flags(name, RequestNameFlags::empty()).await?;
        }
    }
    send(status::current());
    // A shell that restarts during a call must still show that the microphone is open.
    if bus::owner(connection, ServiceName::Conversation.bus_name()).await.is_some()
        && let Ok(Json(state)) = ConversationProxy::new(connection).await?.state().await
    {
        send(Event::Call(state));
    }

    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    let mut calls = FuturesUnordered::new();
    loop {
        tokio::select! {
            line = lines.next_line() => match line? {
                Some(line) => calls.push(calls::answer(line, connection, &approvals)),
                None => return Ok(()),
            },
            Some(reply) = calls.next() => send(reply),
            Some(()) = changes.recv() => send(status::current()),
            Some(Ok(signal)) = events.next() => {
                if let Ok(Json(event)) = signal.body().deserialize::<Json<Event>>() {
                    send(event);
                }
            }
            Some(Ok(signal)) = owners.next() => {
                // A service that dies leaves no take on the HUD and no card that nobody waits for.
                match signal.body().deserialize::<(&str, &str, &str)>()? {
                    (name, _, "") if name == ServiceName::Speech.bus_name() => send(Event::Idle),
                    (name, _, "") if name == ServiceName::Conversation.bus_name() => send(Event::Call(Default::default())),
                    (name, _, "") if name == ServiceName::Policy.bus_name() => approvals.withdraw_all(),
                    _ => {}
                }
            }
            () = connection.closed() => return Err(Error::failed("the session bus closed").into()),
        }
    }
}

struct Hud;

#[zbus::interface(name = "org.omatron.Hud1")]
impl Hud {
    /// Opens the "prompt" or the "panel", or closes it if it is open.
    async fn show(&self, surface: String) -> Result<(), Error> {
        if !["prompt", "panel"].contains(&&*surface) {
            return Err(Error::invalid("the surfaces are prompt and panel"));
        }
        send(json!({ "event": "show", "surface": surface }));
        Ok(())
    }
}
