use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xtask::bench::Bench;
use xtask::desktop::{Desktop, Options, ROOT_REASON};
use xtask::host::{self, Profile};

/// Builds, tests, benchmarks and installs Omatron.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run a command on a fresh Sway test desktop
    Desktop {
        /// Make this folder readable at the same path
        #[arg(long = "bind", value_name = "DIR")]
        binds: Vec<PathBuf>,
        /// Use the development build as it is, and not the release build
        #[arg(long)]
        dev: bool,
        /// Leave out the speech model
        #[arg(long)]
        no_model: bool,
        #[arg(last = true, required = true, value_name = "CMD")]
        command: Vec<String>,
    },
    /// Time the release build beside its peers
    Bench(Bench),
}

fn main() -> Result<ExitCode> {
    match Task::parse() {
        Task::Desktop { binds, dev, no_model, command } => {
            let profile = if dev { Profile::Dev } else { Profile::Release };
            if !dev {
                prepare(profile)?;
            }
            let desktop = Desktop::boot(&Options { binds, model: !no_model, ..Options::voice(profile) })?;
            let status = desktop.command(&command.iter().map(String::as_str).collect::<Vec<_>>()).status()?;
            let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
            return Ok(ExitCode::from(code as u8));
        }
        Task::Bench(bench) => {
            prepare(Profile::Release)?;
            bench.run()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Builds Omatron as the user, then goes on as root.
fn prepare(profile: Profile) -> Result<()> {
    if std::env::var_os("SUDO_UID").is_none() {
        profile.build()?;
    }
    host::become_root(ROOT_REASON)
}
