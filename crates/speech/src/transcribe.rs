//! `omatronctl transcribe`: a take's recognition on files. It needs no bus.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use omatron_protocol::text::{printable, printable_lines};
use omatron_service::settings::voice::{SttMode, Voice};
use omatron_service::{Settings, http};
use omatron_whisper::read_audio;
use serde_json::{Value, json};

use crate::engine::Engine;
use crate::recognition::{Recognition, remote};
use crate::take::Mode;
use crate::text;

#[derive(clap::Args)]
pub struct Transcribe {
    #[arg(long)]
    json: bool,
    #[arg(long)]
    command: bool,
    files: Vec<PathBuf>,
}

impl Transcribe {
    /// A file that fails does not stop the others.
    pub async fn run(self) -> Result<ExitCode> {
        let Self { json, command, files } = self;
        let (engine, voice) = (Engine::start(), Settings::load()?.voice);
        let mode = if command { Mode::Command } else { Mode::Dictate };
        let connection = match voice.stt_mode {
            SttMode::Remote => zbus::Connection::session().await.ok(),
            SttMode::Local => None,
        };
        let recognition = Recognition::new(&engine, connection.as_ref(), &voice, mode)?;
        recognition.prepare().await?;
        let transcriber = Transcriber { engine, recognition, voice, command };
        let mut status = ExitCode::SUCCESS;
        for file in &files {
            let line = match transcriber.transcribe(file).await {
                Ok(result) if json => result.to_string(),
                Ok(result) => printable_lines(result["text"].as_str().unwrap_or_default()),
                Err(error) => {
                    status = complain(&error);
                    if !json {
                        continue;
                    }
                    json!({"file": file.to_string_lossy(), "error": format!("{error:#}")}).to_string()
                }
            };
            if writeln!(std::io::stdout(), "{line}").is_err() {
                break;
            }
        }
        Ok(status)
    }
}

struct Transcriber {
    engine: Engine,
    recognition: Recognition,
    voice: Voice,
    command: bool,
}

impl Transcriber {
    async fn transcribe(&self, file: &Path) -> Result<Value> {
        let samples = read_audio(file)?;
        let began = Instant::now();
        let heard = self.recognition.decode(samples, String::new()).await?.text;
        let mut result = json!({"file": file.to_string_lossy(), "text": heard});
        if self.command {
            let parse = self
                .engine
                .run(move |bench| Ok(bench.phrases.with(|grammar| json!(grammar.parse(&heard).steps()))));
            result["steps"] = parse.await?;
        } else {
            result["text"] = text::write(&heard, &self.voice, None).text.into();
        }
        result["ms"] = (began.elapsed().as_micros() as f64 / 1000.0).into();
        Ok(result)
    }
}

/// Sends the remote service a moment of silence, which tries its address, the key and the model.
pub async fn check_connection() -> Result<ExitCode> {
    let (remote, began) = (remote(&Settings::load()?.voice)?, Instant::now());
    remote.check(&http::client().build()?).await?;
    println!("{} answered in {} ms", printable(&remote.model), began.elapsed().as_millis());
    Ok(ExitCode::SUCCESS)
}

pub fn complain(error: &anyhow::Error) -> ExitCode {
    eprintln!("omatronctl: {}", printable(&format!("{error:#}")));
    ExitCode::FAILURE
}
