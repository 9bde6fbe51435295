//! JSON over a WebSocket. It is opened by the usual HTTP client, which knows the proxy and the trusted roots.

use std::time::Duration;

use anyhow::{Context, bail};
use futures_util::stream::SplitStream;
use futures_util::{SinkExt, StreamExt};
use omatron_service::http;
use reqwest::header::{self, HeaderName, HeaderValue};
use reqwest::{StatusCode, Upgraded, redirect};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::{Host, Url};

use super::fault::Fault;

const MOST_MESSAGE_BYTES: usize = 16 << 20;
const OUTBOX: usize = 64;
/// More is sent only while fewer wait than this, so that a mute can still discard it.
const IN_FLIGHT: usize = 4;
/// A silent server is pinged after this long, and given up after as long again.
const QUIET: Duration = Duration::from_secs(15);

pub struct Address {
    url: Url,
    credential: (HeaderName, HeaderValue),
}

impl Address {
    pub fn new(url: &str, header: &'static str, credential: &str) -> anyhow::Result<Self> {
        let url = url.strip_prefix("ws").map_or(url.into(), |rest| format!("http{rest}"));
        let url = Url::parse(&url).context("the endpoint is not a URL")?;
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            name => name == Some(Host::Domain("localhost")),
        };
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback) {
            bail!("the endpoint must begin with https://, since the key and your voice go there");
        }
        let mut value =
            HeaderValue::from_str(credential).ok().context("the API key is not one line of text")?;
        value.set_sensitive(true);
        Ok(Self { url, credential: (HeaderName::from_static(header), value) })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }
}

pub struct Socket {
    incoming: SplitStream<WebSocketStream<Upgraded>>,
    outbox: mpsc::Sender<Message>,
    deadline: Instant,
    has_pinged: bool,
}

pub struct Room(mpsc::Sender<Message>);

impl Room {
    pub async fn wait(&self) {
        let _ = self.0.reserve_many(OUTBOX - IN_FLIGHT).await;
    }
}

impl Socket {
    pub async fn open(address: &Address) -> Result<Self, Fault> {
        let client = http::client().redirect(redirect::Policy::none()).build().map_err(unreachable)?;
        let (name, value) = address.credential.clone();
        let request = client
            .get(address.url.clone())
            .header(name, value)
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        if status != StatusCode::SWITCHING_PROTOCOLS {
            return Err(refusal(status, response.json().await.unwrap_or_default()));
        }
        let config = WebSocketConfig::default().max_message_size(Some(MOST_MESSAGE_BYTES));
        let stream = response.upgrade().await.map_err(unreachable)?;
        let (mut sink, incoming) =
            WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await.split();
        let (outbox, mut outgoing) = mpsc::channel(OUTBOX);
        // On its own, so that uploading a screenshot does not hold up the reply's sound.
        tokio::spawn(async move {
            while let Some(message) = outgoing.recv().await {
                tokio::time::timeout(2 * QUIET, sink.send(message)).await.ok()?.ok()?;
            }
            tokio::time::timeout(QUIET, sink.close()).await.ok()
        });
        Ok(Self { incoming, outbox, deadline: Instant::now() + QUIET, has_pinged: false })
    }

    pub fn room(&self) -> Room {
        Room(self.outbox.clone())
    }

    pub fn send(&self, message: &Value) -> Result<(), Fault> {
        match self.outbox.try_send(Message::text(message.to_string())) {
            Err(mpsc::error::TrySendError::Full(_)) => {
                Err(Fault::Unreachable("the connection is stuck".into()))
            }
            // If the connection has closed, reading tells why.
            _ => Ok(()),
        }
    }

    pub async fn next(&mut self) -> Result<Value, Fault> {
        loop {
            let message = tokio::select! {
                message = self.incoming.next() => message,
                () = sleep_until(self.deadline) => {
                    if std::mem::replace(&mut self.has_pinged, true) {
                        return Err(Fault::Unreachable("it has fallen silent".into()));
                    }
                    self.deadline = Instant::now() + QUIET;
                    let _ = self.outbox.try_send(Message::Ping(Default::default()));
                    continue;
                }
            };
            (self.deadline, self.has_pinged) = (Instant::now() + QUIET, false);
            match message.transpose().map_err(|error| Fault::Unreachable(error.to_string()))? {
                Some(Message::Close(Some(frame))) => {
                    return Err(Fault::from_reason(format!("{} {}", frame.code, frame.reason).trim().into()));
                }
                None | Some(Message::Close(None)) => return Err(Fault::Closed("it gave no reason".into())),
                Some(message @ (Message::Text(_) | Message::Binary(_))) => {
                    return serde_json::from_slice(&message.into_data()).map_err(|error| {
                        Fault::Closed(format!("it sent something that is not JSON: {error}"))
                    });
                }
                Some(_) => {}
            }
        }
    }
}

fn unreachable(error: reqwest::Error) -> Fault {
    Fault::Unreachable(anyhow::Error::from(error).root_cause().to_string())
}

fn refusal(status: StatusCode, body: Value) -> Fault {
    let reason = body["error"]["message"].as_str().map_or(status.to_string(), String::from);
    match status {
        StatusCode::UNAUTHORIZED => Fault::BadKey(reason),
        StatusCode::TOO_MANY_REQUESTS => Fault::Quota(reason),
        _ => Fault::from_reason(reason),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_leaves_the_machine_only_encrypted() {
        let is_taken = |url| Address::new(url, "authorization", "key").is_ok();
        assert!(
            ["https://a.example", "wss://a.example", "ws://127.0.0.1:1", "http://[::1]"]
                .into_iter()
                .all(is_taken)
        );
        assert!(
            !["http://a.example", "ws://10.0.0.1", "a.example", "ftp://localhost"].into_iter().any(is_taken)
        );
    }
}
