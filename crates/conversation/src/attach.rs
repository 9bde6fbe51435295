//! A call that a coding agent owns, over JSON lines.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use omatron_protocol::{Error, Event};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::{broadcast, mpsc};

use crate::briefing;
use crate::call::{Order, Owner};
use crate::floor::Place;
use crate::news::News;
use crate::switchboard::{Feed, Handle, Switchboard};

const MOST_LINE_BYTES: usize = 256 << 10;
const MOST_CONTEXT_BYTES: usize = 16 << 10;
const READ_WITHIN: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum Message {
    Context {
        #[serde(default)]
        text: String,
        #[serde(default)]
        instructions: String,
    },
    Progress {
        text: String,
    },
    Result {
        text: String,
    },
    Mute {
        muted: bool,
    },
}

struct Lines {
    reader: BufReader<OwnedReadHalf>,
    line: Vec<u8>,
    writer: OwnedWriteHalf,
}

/// Ends with the call, which ends with the stream.
pub async fn serve(board: &Switchboard, stream: UnixStream) -> Result<()> {
    let (reader, writer) = stream.into_split();
    let mut lines = Lines { reader: BufReader::new(reader), line: Vec::new(), writer };
    let Some(first) = lines.read().await? else { return Ok(()) };
    let Message::Context { text, instructions } = first? else {
        bail!(Error::invalid(r#"the first line must have the type "context""#));
    };
    let instructions = briefing::within_limit(&instructions, "the project's instructions text")?;
    let ((requests, asked), feed) = (mpsc::unbounded_channel(), board.subscribe());
    let call =
        board.begin(Place::Desk, Some(Owner { instructions, context: newest(text), requests })).await?;
    let relayed = relay(board, &call, lines, asked, feed).await;
    call.hang_up().await;
    relayed
}

async fn relay(
    board: &Switchboard,
    call: &Handle,
    mut lines: Lines,
    mut requests: mpsc::UnboundedReceiver<String>,
    mut feed: broadcast::Receiver<Feed>,
) -> Result<()> {
    loop {
        let line = tokio::select! {
            biased;
            fed = feed.recv() => match fed {
                Ok(Feed::Event(Event::Call(state))) => json!({"type": "state", "phase": state.phase, "muted": state.muted}),
                Ok(Feed::Event(Event::Caption { speaker, text, done: true })) => {
                    json!({"type": "turn", "speaker": speaker, "text": text})
                }
                _ => continue,
            },
            Some(text) = requests.recv() => json!({"type": "request", "text": text}),
            ending = call.ended() => return Ok(ending?),
            message = lines.read() => match message?.map(|message| obey(board, call, message?)) {
                None => return Ok(()),
                Some(Ok(())) => continue,
                Some(Err(error)) => json!({"type": "error", "text": error.message}),
            },
        };
        lines.write(line).await?;
    }
}

fn obey(board: &Switchboard, call: &Handle, message: Message) -> Result<(), Error> {
    call.order(match message {
        Message::Mute { muted } => return board.set_muted(muted),
        Message::Context { text, .. } => Order::Context(newest(text)),
        Message::Progress { text } => Order::News(News::Progress(text)),
        Message::Result { text } => Order::News(News::Result(text)),
    });
    Ok(())
}

fn newest(mut context: String) -> String {
    context.split_off(context.ceil_char_boundary(context.len().saturating_sub(MOST_CONTEXT_BYTES)))
}

impl Lines {
    /// Nothing at the end of the stream. The inner error is that of one line, after which more can be read.
    async fn read(&mut self) -> Result<Option<Result<Message, Error>>> {
        loop {
            let room = (MOST_LINE_BYTES + 1).saturating_sub(self.line.len()) as u64;
            let count = (&mut self.reader).take(room).read_until(b'\n', &mut self.line).await?;
            let too_long = || Error::invalid(format!("a line has {MOST_LINE_BYTES} bytes at most"));
            ensure!(self.line.len() <= MOST_LINE_BYTES, too_long());
            let line = std::mem::take(&mut self.line);
            match String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim() {
                "" if count == 0 => return Ok(None),
                "" => {}
                line => {
                    let unusable = |error| Error::invalid(format!("cannot use that line: {error}"));
                    return Ok(Some(serde_json::from_str(line).map_err(unusable)));
                }
            }
        }
    }

    async fn write(&mut self, line: Value) -> Result<()> {
        let written =
            tokio::time::timeout(READ_WITHIN, self.writer.write_all(format!("{line}\n").as_bytes())).await;
        Ok(written.context("the attached agent has stopped reading")??)
    }
}
