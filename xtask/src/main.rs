use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use xtask::bench::Bench;
use xtask::desktop::{Desktop, Options, ROOT_REASON};
use xtask::host::{self, Profile};
use xtask::{check, demo, install, package, system};

/// Builds, tests, benchmarks and installs Omatron.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Speak commands into a test desktop, and show what happens
    Demo {
        /// Your own commands, each a text or a WAV file
        #[arg(value_name = "TEXT|FILE")]
        commands: Vec<String>,
    },
    /// Put Omatron on your own desktop
    Install {
        /// Options for `omatronctl setup`, such as --yes
        #[arg(allow_hyphen_values = true)]
        setup: Vec<String>,
    },
    /// Run the tests
    Test {
        /// Run only the tests whose name contains one of these
        filters: Vec<String>,
    },
    /// Run rustfmt, clippy and the linters of the other languages
    Lint,
    /// Run a command on a fresh Sway test desktop
    Desktop(OnDesktop),
    /// Time the release build beside its peers
    Bench(Bench),
    /// Build a .deb, and a tarball with its PKGBUILD, in target/package
    Package,
}

#[derive(clap::Args)]
struct OnDesktop {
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
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("xtask: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Demo { commands } => {
            prepare_desktop()?;
            demo::run(Profile::Release, &commands, &mut std::io::stdout())?;
        }
        Task::Install { setup } => install::run(&setup)?,
        Task::Test { filters } => check::test(&filters)?,
        Task::Lint => check::lint()?,
        Task::Desktop(task) => return task.run(),
        Task::Bench(bench) => {
            prepare_desktop()?;
            bench.run()?;
        }
        Task::Package => {
            system::install(&[system::TO_BUILD])?;
            Profile::Release.build()?;
            let out = host::target_folder().join("package");
            package::build(Profile::Release, &out)?;
            host::entries(&out)?.iter().for_each(|file| println!("{}", file.display()));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Makes the release build as the user, then goes on as root.
fn prepare_desktop() -> Result<()> {
    host::become_root(ROOT_REASON, || {
        system::install_for_the_desktop()?;
        Profile::Release.build()
    })
}

impl OnDesktop {
    fn run(self) -> Result<ExitCode> {
        for folder in &self.binds {
            folder.metadata().with_context(|| format!("cannot bind {}", folder.display()))?;
        }
        let profile = if self.dev {
            host::become_root(ROOT_REASON, || Ok(()))?;
            Profile::Dev
        } else {
            prepare_desktop()?;
            Profile::Release
        };
        let desktop =
            Desktop::boot(&Options { binds: self.binds, model: !self.no_model, ..Options::voice(profile) })?;
        let status =
            desktop.command(&self.command.iter().map(String::as_str).collect::<Vec<_>>()).status()?;
        let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
        Ok(ExitCode::from(code as u8))
    }
}
