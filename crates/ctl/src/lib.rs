//! The `omatronctl` command.

mod agent;
mod approver;
mod audit;
mod commands;
mod config;
mod consent;
mod doctor;
mod gate;
mod import;
mod jobs;
mod link;
mod mcp;
mod memory;
mod model;
mod plugins;
mod policy;
mod say;
mod setup;
mod speech;
mod status;
mod talk;
mod tour;
mod uninstall;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use omatron_protocol::Error;
use omatron_protocol::text::printable_lines;

/// Control the desktop by voice and by agent, under one policy.
#[derive(Parser)]
#[command(name = "omatronctl", version)]
#[command(after_help = "Exit status: 0 done, 1 failed, 2 usage, 3 refused, 4 not understood.")]
enum Cli {
    #[command(flatten)]
    Status(status::Command),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Doctor(doctor::Command),
    #[command(flatten)]
    Tour(tour::Command),
    #[command(flatten)]
    Import(import::Command),
    #[command(flatten)]
    Uninstall(uninstall::Command),
    #[command(flatten)]
    Gate(gate::Command),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Audit(audit::Command),
    #[command(flatten)]
    Say(say::Command),
    #[command(flatten)]
    Commands(commands::Command),
    #[command(flatten)]
    Plugins(plugins::Command),
    #[command(flatten)]
    Agent(agent::Command),
    #[command(flatten)]
    Jobs(jobs::Command),
    #[command(flatten)]
    Config(config::Command),
    #[command(flatten)]
    Model(model::Command),
    #[command(flatten)]
    Link(link::Command),
    #[command(flatten)]
    Speech(speech::Command),
    #[command(flatten)]
    Talk(talk::Command),
    #[command(flatten)]
    Mcp(mcp::Command),
    #[command(flatten)]
    Memory(memory::Command),
}

/// Describing every command to the parser would add to a typed request's time and to the link's memory.
#[derive(Parser)]
#[command(name = "omatronctl")]
struct Only<Group: clap::Subcommand> {
    #[command(subcommand)]
    command: Group,
}

impl Cli {
    fn parse_quickly() -> Self {
        match std::env::args_os().nth(1).unwrap_or_default().to_str() {
            Some("say") => Self::Say(Only::parse().command),
            Some("link") => Self::Link(Only::parse().command),
            _ => Self::parse(),
        }
    }

    async fn run(self) -> Result<()> {
        match self {
            Self::Status(command) => command.run().await,
            Self::Setup(command) => command.run().await,
            Self::Doctor(command) => command.run().await,
            Self::Tour(command) => command.run().await,
            Self::Import(command) => command.run().await,
            Self::Uninstall(command) => command.run().await,
            Self::Gate(command) => command.run().await,
            Self::Policy(command) => command.run(),
            Self::Audit(command) => command.run().await,
            Self::Say(command) => command.run().await,
            Self::Commands(command) => command.run().await,
            Self::Plugins(command) => command.run(),
            Self::Agent(command) => command.run().await,
            Self::Jobs(command) => command.run().await,
            Self::Config(command) => command.run(),
            Self::Link(command) => command.run().await,
            Self::Model(command) => command.run().await,
            Self::Speech(command) => command.run().await,
            Self::Talk(command) => command.run().await,
            Self::Mcp(command) => command.run().await,
            Self::Memory(command) => command.run(),
        }
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse_quickly();
    let ran = tokio::runtime::Builder::new_current_thread().enable_all().build().map(|runtime| {
        let ran = runtime.block_on(cli.run());
        // A read of the terminal may still be blocking a thread.
        runtime.shutdown_background();
        ran
    });
    match ran.map_err(anyhow::Error::from).flatten() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let error = Error::from(error);
            eprintln!("omatronctl: {}", printable_lines(&error.message));
            ExitCode::from(error.kind.exit_code())
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().len() == 1
        && error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

async fn connect() -> Result<zbus::Connection> {
    zbus::Connection::session().await.map_err(|error| {
        anyhow::anyhow!("cannot reach the session bus ({error}). Run this inside your desktop session.")
    })
}

/// As `println!`, but a reader that has gone, such as `head`, ends the command quietly.
macro_rules! out {
    ($($argument:tt)*) => {
        std::io::Write::write_fmt(&mut std::io::stdout(), format_args!("{}\n", format_args!($($argument)*)))?
    };
}
use out;
