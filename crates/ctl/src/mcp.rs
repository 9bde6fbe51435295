//! `omatronctl mcp`.

pub mod install;
mod relay;

use std::path::PathBuf;

use anyhow::Result;
use install::Client;
use omatron_protocol::Model;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the desktop's tools to an MCP client on stdio
    #[command(args_conflicts_with_subcommands = true)]
    Mcp {
        /// The name by which the policy's "agents" rules know this client
        #[arg(long = "as", value_name = "IDENTITY", default_value = Model::UNNAMED)]
        identity: String,
        /// Use this socket and not the bus, as a confined agent does
        #[arg(long, hide = true, conflicts_with = "identity")]
        socket: Option<PathBuf>,
        #[command(subcommand)]
        verb: Option<Verb>,
    },
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Register with agent CLIs, as the server "desktop"
    Install {
        /// [default: each that is installed]
        clients: Vec<Client>,
        /// Replace another server of that name
        #[arg(long)]
        replace: bool,
    },
    /// Take the registration back
    Uninstall {
        /// [default: all]
        clients: Vec<Client>,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Mcp { identity, socket, verb } = self;
        match (verb, socket) {
            (Some(Verb::Install { clients, replace }), _) => install::install(clients, replace),
            (Some(Verb::Uninstall { clients }), _) => install::uninstall(clients),
            (None, Some(socket)) => relay::run(relay::Bridge::Socket(socket)).await,
            (None, None) => relay::run(relay::Bridge::Bus(crate::connect().await?, identity)).await,
        }
    }
}
