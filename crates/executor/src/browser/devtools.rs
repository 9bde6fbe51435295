//! The DevTools protocol on a pipe: JSON messages, each ended by a NUL.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

/// The session of the browser itself.
pub const BROWSER: &str = "";

/// Each call's session and caller, by its id. It is gone once the pipe has closed.
type Waiting = Option<HashMap<u64, (String, oneshot::Sender<Vec<u8>>)>>;

#[derive(Deserialize)]
struct Envelope {
    id: Option<u64>,
}

#[derive(Deserialize)]
struct Answer<T> {
    result: Option<T>,
    #[serde(default)]
    error: Value,
}

#[derive(Clone)]
pub struct DevTools {
    outgoing: mpsc::UnboundedSender<String>,
    waiting: Arc<Mutex<Waiting>>,
}

impl DevTools {
    /// `on_event` sees each event before any later reply is delivered, and is dropped when the pipe closes.
    pub fn start(
        mut input: ChildStdin,
        output: ChildStdout,
        on_event: impl Fn(&Self, &Value) + Send + 'static,
    ) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        let devtools = Self { outgoing, waiting: Arc::new(Mutex::new(Some(HashMap::new()))) };
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await {
                let _ = input.write_all(message.as_bytes()).await;
            }
        });
        let reader = devtools.clone();
        tokio::spawn(async move {
            let mut messages = BufReader::with_capacity(1 << 16, output).split(0);
            while let Ok(Some(bytes)) = messages.next_segment().await {
                if let Ok(Envelope { id: Some(id) }) = parse(&bytes) {
                    if let Some((_, caller)) = reader.waiting().as_mut().and_then(|calls| calls.remove(&id)) {
                        let _ = caller.send(bytes);
                    }
                    continue;
                }
                let message: Value = parse(&bytes).unwrap_or_default();
                if message["method"] == "Target.detachedFromTarget"
                    && let Some(calls) = reader.waiting().as_mut()
                {
                    calls.retain(|_, (session, _)| message["params"]["sessionId"] != **session);
                }
                on_event(&reader, &message);
            }
            *reader.waiting() = None;
        });
        devtools
    }

    pub fn is_open(&self) -> bool {
        self.waiting().is_some()
    }

    /// Sends a command whose answer does not matter, and gives its id.
    pub fn send(&self, session: &str, method: &str, params: Value) -> u64 {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let id = LAST_ID.fetch_add(1, Ordering::Relaxed) + 1;
        let mut message = json!({"id": id, "method": method, "params": params});
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        let _ = self.outgoing.send(format!("{message}\0"));
        id
    }

    pub async fn call(&self, session: &str, method: &str, params: Value) -> Result<Value> {
        self.call_for(session, method, params).await
    }

    /// For a large answer, which as a [`Value`] would take twenty times its size.
    pub async fn call_for<T: DeserializeOwned>(
        &self,
        session: &str,
        method: &str,
        params: Value,
    ) -> Result<T> {
        let (caller, answer) = oneshot::channel();
        if let Some(calls) = self.waiting().as_mut() {
            calls.insert(self.send(session, method, params), (session.into(), caller));
        } else {
            drop(caller);
        }
        let Answer { result, error } =
            parse(&answer.await.ok().context("the page or the browser was closed")?)?;
        let problem = error["message"].as_str().unwrap_or_default();
        result.with_context(|| format!("the browser could not do that: {problem}"))
    }

    fn waiting(&self) -> std::sync::MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

/// A page's text may hold half a surrogate pair, which no Rust string can.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes).or_else(|_| {
        let text = String::from_utf8_lossy(bytes);
        let is_surrogate = |rest: &str| rest.starts_with(['8', '9', 'a', 'b', 'c', 'd', 'e', 'f']);
        let mut parts = text.split("\\ud");
        let mut mended = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.get(3..).filter(|_| is_surrogate(part)) {
                Some(rest) => mended.extend(["\\ufffd", rest]),
                None => mended.extend(["\\ud", part]),
            }
        }
        serde_json::from_str(&mended)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        assert_eq!(
            parse::<Value>(br#"{"id":1,"name":"a\ud83d b\ud55c"}"#).unwrap(),
            json!({"id": 1, "name": "a\u{fffd} b한"})
        );
    }
}
