//! `org.omatron.Speech1`: microphone to text.

mod approver;
mod calls;
mod command;
mod dictation;
mod engine;
mod hearing;
mod history;
mod hush;
mod interface;
mod listener;
mod media;
mod mictest;
mod pieces;
mod recognition;
mod speech;
mod take;
mod text;
mod transcribe;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use omatron_protocol::bus::{APPROVER_PATH, ServiceName};
use omatron_whisper::Recogniser;

/// Omatron's speech service. The session bus starts it.
#[derive(Parser)]
#[command(name = "omatron-speech", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// What `omatronctl transcribe` runs
    Transcribe(transcribe::Transcribe),
    /// What `omatronctl mictest --connection` runs
    CheckConnection,
    /// Load a model once, so that no take waits for its first load
    Prepare { folder: PathBuf },
}

pub fn main() -> ExitCode {
    omatron_whisper::prepare_process();
    if let Some(command) = Cli::parse().command {
        let ran = match command {
            Command::Transcribe(files) => block_on(files.run()),
            Command::CheckConnection => block_on(transcribe::check_connection()),
            Command::Prepare { folder } => Recogniser::load(&folder, 0).map(|_| ExitCode::SUCCESS),
        };
        return ran.unwrap_or_else(|error| transcribe::complain(&error));
    }
    omatron_service::run(ServiceName::Speech, async |service| {
        let speech = speech::Speech::start(service.clone());
        service.connection.object_server().at(APPROVER_PATH, approver::Approver::new(speech.clone())).await?;
        Ok(interface::Interface(speech))
    })
}

fn block_on(work: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}
