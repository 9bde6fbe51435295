//! One browser's WebSocket. Sound is 16-bit PCM in binary messages, and all else is JSON.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{SinkExt, StreamExt};
use omatron_protocol::{Error, Event, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error as SocketError, Message};

use super::allowance::Allowance;
use super::take::Take;
use crate::call::Order;
use crate::floor::{Place, Purpose};
use crate::sound;
use crate::switchboard::{Feed, Switchboard, checked_request};

const MOST_MESSAGE_BYTES: usize = 16 << 10;
/// Twice what sound in real time needs. A stalled network may deliver several seconds at once.
const BYTES_A_SECOND: f64 = 64_000.0;
const LEAST_COST_BYTES: usize = 640;
const COMMANDS_A_SECOND: f64 = 4.0;
const BURST_SECONDS: f64 = 5.0;
const MOST_JOBS: usize = 4;

/// A browser that misses three pings in a row has gone.
const PING_EVERY: Duration = Duration::from_secs(4);

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case", deny_unknown_fields)]
enum Wish {
    /// Joins the call, or starts one.
    Converse,
    Command,
    Dictate,
    /// Gives the microphone up. A take is then recognised.
    Release,
    /// Gives it up, and discards a take.
    Discard,
    HangUp,
    Say {
        text: String,
    },
}

type Objection = (CloseCode, &'static str);

struct Browser {
    board: Switchboard,
    place: Place,
    take: Option<Take>,
    /// Each gives a message for this browser.
    jobs: FuturesUnordered<BoxFuture<'static, Result<Value>>>,
    bytes: Allowance,
    commands: Allowance,
}

pub async fn serve(stream: impl AsyncRead + AsyncWrite + Unpin, board: Switchboard) {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let limit = Some(MOST_MESSAGE_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let mut socket = WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await;
    let browser = Browser {
        board,
        place: Place::Browser(COUNT.fetch_add(1, Ordering::Relaxed)),
        take: None,
        jobs: FuturesUnordered::new(),
        bytes: Allowance::new(BYTES_A_SECOND, BYTES_A_SECOND * BURST_SECONDS),
        commands: Allowance::new(COMMANDS_A_SECOND, COMMANDS_A_SECOND * BURST_SECONDS),
    };
    if let Some((code, reason)) = browser.run(&mut socket).await {
        let closed = async {
            socket.close(Some(CloseFrame { code, reason: reason.into() })).await.ok()?;
            // Closing with unread input resets the connection, and the reason would be lost.
            tokio::io::copy(socket.get_mut(), &mut tokio::io::sink()).await.ok()
        };
        let _ = timeout(Duration::from_millis(500), closed).await;
    }
}

impl Browser {
    async fn run(
        mut self,
        socket: &mut WebSocketStream<impl AsyncRead + AsyncWrite + Unpin>,
    ) -> Option<Objection> {
        let (mut feed, mut floor) = (self.board.subscribe(), self.board.watch_floor());
        let (mut pings, mut heard_at) = (tokio::time::interval(PING_EVERY), Instant::now());
        let mut message = text(json!(Event::Call(self.board.state())));
        loop {
            timeout(3 * PING_EVERY, socket.send(message)).await.ok()?.ok()?;
            message = loop {
                tokio::select! {
                    received = socket.next() => {
                        heard_at = Instant::now();
                        match received? {
                            Ok(received) => if let Err(objection) = self.receive(received).await {
                                return Some(objection);
                            },
                            Err(SocketError::Capacity(_)) => return Some((CloseCode::Size, "That message is too large.")),
                            Err(_) => return None,
                        }
                    }
                    Ok(()) = floor.changed() => {
                        let purpose = self.board.floor().purpose_at(self.place);
                        self.take.take_if(|_| purpose != Some(Purpose::Take));
                        break text(json!({"event": "microphone", "yours": purpose.is_some()}));
                    }
                    fed = feed.recv() => match fed {
                        Ok(Feed::Event(event)) => break text(json!(event)),
                        Ok(Feed::Sound(place, pcm)) if place == self.place => break Message::Binary(pcm),
                        Ok(Feed::Hush) => break text(json!({"event": "hush"})),
                        Ok(Feed::Trouble(reason)) => break text(json!({"event": "trouble", "text": reason})),
                        _ => {}
                    },
                    Some(done) = self.jobs.next() => {
                        break text(done.unwrap_or_else(|error| json!({"event": "done", "error": error.message})));
                    }
                    _ = pings.tick() => break (heard_at.elapsed() < 3 * PING_EVERY).then(|| Message::Ping(Default::default()))?,
                }
            };
        }
    }

    async fn receive(&mut self, message: Message) -> Result<(), Objection> {
        let cost = message.len().max(LEAST_COST_BYTES) as f64;
        if !self.bytes.spend(cost) || (message.is_text() && !self.commands.spend(1.0)) {
            return Err((CloseCode::Policy, "That is too much at once."));
        }
        let done = match message {
            Message::Binary(pcm) => self.hear(sound::decode(&pcm)),
            Message::Text(command) => {
                let unknown = (CloseCode::Unsupported, "That is no message of this page.");
                self.obey(serde_json::from_str(&command).map_err(|_| unknown)?).await
            }
            _ => Ok(()),
        };
        if let Err(error) = done {
            self.jobs.push(Box::pin(async { Err(error) }));
        }
        Ok(())
    }

    fn hear(&mut self, samples: Vec<f32>) -> Result<()> {
        match (self.board.floor().purpose_at(self.place), &mut self.take) {
            (Some(Purpose::Call), _) => self.board.require_call()?.order(Order::Sound(self.place, samples)),
            (Some(Purpose::Take), Some(take)) => {
                take.push(&samples);
                if take.is_full() {
                    // What was cut off must not act, and must not be lost either.
                    take.is_command = false;
                    return self.release();
                }
            }
            _ => {}
        }
        Ok(())
    }

    async fn obey(&mut self, wish: Wish) -> Result<()> {
        let (board, place) = (self.board.clone(), self.place);
        match wish {
            Wish::Converse if board.call().is_some() => {
                board.change_floor(|floor| floor.claim(place, Purpose::Call))
            }
            Wish::Converse => drop(board.begin(place, None).await?),
            Wish::Command | Wish::Dictate => self.record(matches!(wish, Wish::Command)),
            Wish::Release => self.release()?,
            Wish::Discard => {
                self.take = None;
                self.release()?;
            }
            Wish::HangUp => board.require_call()?.hang_up().await,
            Wish::Say { text } => self.start(request(board, checked_request(&text)?, false))?,
        }
        Ok(())
    }

    fn record(&mut self, is_command: bool) {
        self.take = Some(Take::begin(self.board.peers.speech.clone(), is_command));
        self.board.change_floor(|floor| floor.claim(self.place, Purpose::Take));
        if is_command {
            self.board.peers.warm_up();
        }
    }

    fn release(&mut self) -> Result<()> {
        let is_ours = self.board.floor().purpose_at(self.place) == Some(Purpose::Take);
        self.board.change_floor(|floor| floor.release(self.place));
        let Some(take) = self.take.take().filter(|_| is_ours) else { return Ok(()) };
        let (board, is_command) = (self.board.clone(), take.is_command);
        self.start(async move {
            match take.finish().await? {
                text if text.is_empty() => Err(Error::not_understood("No speech was heard.")),
                text if !is_command => Ok(json!({"event": "done", "dictated": text})),
                text => request(board, text, true).await,
            }
        })
    }

    fn start(&mut self, job: impl Future<Output = Result<Value>> + Send + 'static) -> Result<()> {
        if self.jobs.len() >= MOST_JOBS {
            return Err(Error::failed(
                "Your earlier requests are still waiting. Approvals are answered on the computer.",
            ));
        }
        self.jobs.push(Box::pin(job));
        Ok(())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.board.change_floor(|floor| floor.release(self.place));
    }
}

/// During a call the words are a turn of it, and come back as captions.
async fn request(board: Switchboard, text: String, spoken: bool) -> Result<Value> {
    if let Some(call) = board.call() {
        call.order(Order::Text { text, spoken });
        return Ok(json!({"event": "done"}));
    }
    Ok(match board.peers.act(&text, spoken).await {
        Ok(reply) => json!({"event": "done", "heard": text, "reply": reply}),
        Err(error) => json!({"event": "done", "heard": text, "error": error.message}),
    })
}

fn text(message: Value) -> Message {
    Message::text(message.to_string())
}
