//! `omatronctl transcribe`, `dictate`, `mictest` and `history`.

use std::ffi::OsStr;
use std::io::IsTerminal;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::speech::{Entry, MicReport, SpeechProxy};
use omatron_protocol::text::{printable, printable_lines};
use omatron_service::paths;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Recognise the speech in WAV or FLAC files. Nothing is typed or done
    Transcribe {
        /// Print one object a file: file, text, ms, and with --command, steps
        #[arg(long)]
        json: bool,
        /// Hear each file as a command, not as dictation
        #[arg(long)]
        command: bool,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Start dictating into the focused window, or stop
    Dictate {
        /// Print the text instead. It records until Enter or a pause of two seconds
        #[arg(long)]
        print: bool,
    },
    /// Record a few seconds, and report the level, the words and what to improve
    Mictest {
        #[arg(long, default_value_t = 5)]
        seconds: u32,
        /// Try the remote service with the stored key instead. The microphone stays closed
        #[arg(long, conflicts_with_all = ["seconds", "json"])]
        connection: bool,
        #[arg(long)]
        json: bool,
    },
    /// List the recent takes, or copy, retry or clear them
    History {
        #[command(subcommand)]
        verb: Option<HistoryVerb>,
        /// Print an array, the newest first
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum HistoryVerb {
    /// Put a take's text on the clipboard; by default the last dictation's
    Copy { id: Option<u64> },
    /// Recognise a failed take's recording again, and print its text
    Retry { id: Option<u64> },
    /// Forget all takes and recordings
    Clear,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let speech = async || anyhow::Ok(SpeechProxy::new(&connect().await?).await?);
        match self {
            Self::Transcribe { json, command, files } => {
                let flags = [
                    Some("transcribe"),
                    json.then_some("--json"),
                    command.then_some("--command"),
                    Some("--"),
                ];
                exec_speech(flags.into_iter().flatten().map(PathBuf::from).chain(files))?;
            }
            Self::Dictate { print: false } => speech().await?.toggle("dictate").await?,
            Self::Dictate { print: true } => out!("{}", printable_lines(&record(&speech().await?).await?)),
            Self::Mictest { connection: true, .. } => exec_speech(["check-connection"])?,
            Self::Mictest { seconds, json: true, .. } => {
                out!("{}", serde_json::to_string(&speech().await?.mic_test(seconds).await?.0)?);
            }
            Self::Mictest { seconds, json: false, .. } => {
                eprintln!("Say a sentence. Recording for {seconds} s…");
                print_report(speech().await?.mic_test(seconds).await?.0)?;
            }
            Self::History { verb, json } => history(&speech().await?, verb, json).await?,
        }
        Ok(())
    }
}

/// The recogniser lives in the speech program alone, which keeps `omatronctl` small and quick to start.
fn exec_speech(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<()> {
    let program = paths::sibling(ServiceName::Speech.program());
    let error = std::process::Command::new(&program).args(arguments).exec();
    Err(error).with_context(|| format!("cannot run {}", program.display()))
}

async fn record(speech: &SpeechProxy<'_>) -> Result<String> {
    let stop_at_enter = async {
        if std::io::stdin().is_terminal() {
            eprintln!("Listening. Enter or a pause ends it.");
            BufReader::new(tokio::io::stdin()).read_line(&mut String::new()).await?;
            speech.stop().await?;
        }
        std::future::pending().await
    };
    tokio::select! {
        text = speech.record() => Ok(text?),
        failed = stop_at_enter => failed,
    }
}

fn print_report(report: MicReport) -> Result<()> {
    out!("Microphone  {}", printable(&report.microphone));
    for other in report.microphones.iter().filter(|other| **other != report.microphone) {
        out!("Also there  {}", printable(other));
    }
    out!("Peak        {:.1} dBFS", report.peak_db);
    out!("RMS         {:.1} dBFS", report.rms_db);
    out!("Clipped     {:.2}%", report.clipped_percent);
    out!("Heard       {}", if report.text.is_empty() { "nothing".into() } else { printable(&report.text) });
    if report.advice.is_empty() {
        out!("The microphone works well.");
    }
    for advice in &report.advice {
        out!("{}", printable(advice));
    }
    Ok(())
}

async fn history(speech: &SpeechProxy<'_>, verb: Option<HistoryVerb>, json: bool) -> Result<()> {
    match verb {
        Some(HistoryVerb::Copy { id }) => speech.copy(id.unwrap_or_default()).await?,
        Some(HistoryVerb::Retry { id }) => {
            out!("{}", printable_lines(&speech.retry(id.unwrap_or_default()).await?))
        }
        Some(HistoryVerb::Clear) => speech.clear_history().await?,
        None if json => out!("{}", serde_json::to_string(&speech.history().await?.0)?),
        None => {
            for entry in speech.history().await?.0.iter().rev() {
                out!("{}", line(entry)?);
            }
        }
    }
    Ok(())
}

fn line(entry: &Entry) -> Result<String> {
    let at = jiff::Timestamp::from_millisecond(entry.at)?.to_zoned_datetime(jiff::tz::TimeZone::system());
    let text = if entry.audio { "(recording kept)" } else { &entry.text };
    let error = entry.error.as_ref().map_or_default(|error| format!("  [{error}]"));
    Ok(printable(&format!("{:>4}  {}  {}  {text}{error}", entry.id, at.strftime("%b %d %H:%M"), entry.mode)))
}
