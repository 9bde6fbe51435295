//! Carries MCP's lines between stdio and the bridge, and outlives a restart of the bridge.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use omatron_protocol::bus::mcp_bridge::McpBridgeProxy;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

pub enum Bridge {
    /// With the client's identity.
    Bus(zbus::Connection, String),
    Socket(PathBuf),
}

struct Link {
    replies: Split<BufReader<OwnedReadHalf>>,
    requests: OwnedWriteHalf,
}

/// What the relay must know of a message.
#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
    params: Option<Cancellation>,
}

#[derive(Deserialize)]
struct Cancellation {
    #[serde(rename = "requestId")]
    request: Option<Value>,
}

impl Bridge {
    /// `handshake` is the client's own `initialize`, if it has sent one to an earlier bridge.
    async fn connect(&self, handshake: Option<&[u8]>) -> Result<Link> {
        let stream = match self {
            Self::Socket(path) => {
                UnixStream::connect(path).await.with_context(|| format!("cannot reach {}", path.display()))?
            }
            Self::Bus(connection, identity) => {
                let (ours, theirs) = omatron_service::socket::pair()?;
                McpBridgeProxy::new(connection).await?.serve(theirs, identity).await?;
                ours
            }
        };
        let (replies, requests) = stream.into_split();
        let mut link = Link { replies: BufReader::with_capacity(1 << 18, replies).split(b'\n'), requests };
        if let Some(handshake) = handshake {
            link.requests.write_all(handshake).await?;
            link.replies.next_segment().await?;
        }
        Ok(link)
    }
}

pub async fn run(bridge: Bridge) -> Result<()> {
    let mut input = BufReader::new(tokio::io::stdin()).split(b'\n');
    let mut link = Some(bridge.connect(None).await?);
    let (mut handshake, mut unanswered, mut input_is_open) = (None, Vec::new(), true);
    while input_is_open || link.is_some() {
        tokio::select! {
            // Replies first, so that a bridge that has gone is noticed before anything is sent to it.
            biased;
            Some(reply) = async { Some(link.as_mut()?.replies.next_segment().await) } => match reply {
                Ok(Some(line)) if let Ok(Envelope { id, .. }) = serde_json::from_slice(&line) => {
                    unanswered.retain(|open| Some(open) != id.as_ref());
                    print(line)?;
                }
                // Nothing is sent twice, since it may have been done.
                _ => {
                    link = None;
                    unanswered.drain(..).try_for_each(|id| print(lost(&id)))?;
                }
            },
            request = input.next_segment(), if input_is_open => {
                let Some(mut line) = request? else {
                    input_is_open = false;
                    if let Some(link) = &mut link {
                        let _ = link.requests.shutdown().await;
                    }
                    continue;
                };
                line.push(b'\n');
                let link = match &mut link {
                    Some(link) => link,
                    None => link.insert(bridge.connect(handshake.as_deref()).await?),
                };
                // If this fails, the next read does too.
                let _ = link.requests.write_all(&line).await;
                let Envelope { id, method, params } = serde_json::from_slice(&line).unwrap_or_default();
                let cancelled = params.and_then(|params| params.request);
                unanswered.retain(|open| Some(open) != cancelled.as_ref());
                unanswered.extend(id.filter(|_| method.is_some()));
                if method.as_deref() == Some("initialize") {
                    handshake = Some(line);
                }
            }
        }
    }
    Ok(())
}

fn lost(id: &Value) -> Vec<u8> {
    let message =
        "the connection to Omatron ended before it answered; the call may or may not have been done";
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32603, "message": message}}).to_string().into()
}

fn print(mut line: Vec<u8>) -> std::io::Result<()> {
    line.push(b'\n');
    std::io::stdout().write_all(&line)
}
