//! What the plugin asks of the link. The panel runs `omatronctl` itself, so that it holds no logic of its own.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use omatron_grammar::commands::plugins;
use omatron_protocol::Json;
use omatron_protocol::approval::Answer;
use omatron_protocol::bus::SURFACE;
use omatron_protocol::bus::intent::{IntentProxy, Utterance};
use omatron_protocol::bus::speech::SpeechProxy;
use omatron_protocol::text::for_the_bus;
use omatron_service::{files, paths};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use zbus::Connection;

use super::approvals::Approvals;

#[derive(Deserialize)]
struct Line {
    id: u64,
    #[serde(flatten)]
    call: Call,
}

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
enum Call {
    Answer {
        question: String,
        answer: Answer,
    },
    /// The prompt or the panel is about to open, or has closed.
    Guard {
        on: bool,
    },
    Start {
        mode: String,
    },
    Toggle {
        mode: String,
    },
    Stop,
    Record,
    Say {
        text: String,
    },
    Preview {
        text: String,
    },
    /// By the hash of what the panel showed, in case the file has changed since.
    ApprovePlugin {
        name: String,
        sha256: String,
    },
    EditPolicy,
    /// Keeps what a command prints.
    Export {
        args: Vec<String>,
        file: PathBuf,
    },
    Ctl {
        args: Vec<String>,
        input: Option<String>,
    },
}

pub async fn answer(line: String, connection: &Connection, approvals: &Approvals) -> Value {
    match serde_json::from_str(&line) {
        Err(error) => json!({ "ok": false, "error": error.to_string() }),
        Ok(Line { id, call }) => match perform(call, connection, approvals).await {
            Ok(value) => json!({ "id": id, "ok": true, "value": value }),
            Err(error) => json!({ "id": id, "ok": false, "error": format!("{error:#}") }),
        },
    }
}

async fn perform(call: Call, connection: &Connection, approvals: &Approvals) -> Result<Value> {
    let (speech, intent) = (SpeechProxy::new(connection).await?, IntentProxy::new(connection).await?);
    match call {
        Call::Answer { question, answer } => approvals.answer(&question, answer),
        Call::Guard { on: true } => connection.request_name(SURFACE).await?,
        Call::Guard { on: false } => drop(connection.release_name(SURFACE).await?),
        Call::Start { mode } => speech.start(&mode).await?,
        Call::Toggle { mode } => speech.toggle(&mode).await?,
        Call::Stop => speech.stop().await?,
        Call::Record => return Ok(speech.record().await?.into()),
        Call::Say { text } => {
            return Ok(intent.handle(Json(&Utterance { text, ..Utterance::default() })).await?.into());
        }
        Call::Preview { text } => {
            return Ok(serde_json::to_value(intent.preview(&for_the_bus(text)).await?.0)?);
        }
        Call::ApprovePlugin { name, sha256 } => plugins::approve(&name, &sha256)?,
        Call::EditPolicy => {
            let editor = which::which("omarchy-launch-editor").unwrap_or("xdg-open".into());
            let mut command = Command::new(editor);
            command.arg(paths::policy()).stdin(Stdio::null()).stdout(Stdio::null());
            command.process_group(0).spawn().context("cannot start an editor")?;
        }
        Call::Export { args, file } => {
            files::write(&paths::home().join(&file), ctl(&args, "").await?)?;
            return Ok(format!("Wrote {}", file.display()).into());
        }
        Call::Ctl { args, input } => return ctl(&args, &input.unwrap_or_default()).await.map(Value::from),
    }
    Ok("".into())
}

async fn ctl(arguments: &[String], input: &str) -> Result<String> {
    let mut command = Command::new(paths::sibling("omatronctl"));
    let mut child = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut stdin = child.stdin.take().context("no pipe to the command")?;
    let feed = async move { stdin.write_all(input.as_bytes()).await };
    let output = tokio::join!(feed, child.wait_with_output()).1?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{}",
        complaint.rsplit("omatronctl: ").next().unwrap_or_default().trim()
    );
    Ok(String::from_utf8_lossy_owned(output.stdout))
}
