//! `omatronctl setup`: from installed programs to a working key.

pub mod bindings;
pub mod keys;
pub mod plugin;
mod schemas;
pub mod shipped;
pub mod systemd;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::desktop::Survey;
use omatron_protocol::{Error, ErrorKind};
use omatron_service::settings::voice::SttMode;
use omatron_service::{DEFAULT_POLICY, Settings, files, paths};
use zbus::Connection;

use self::keys::{Choices, Dialect, Keys};
use self::plugin::Shell;
use crate::{connect, model, out};

/// Files of the repository, by their path in it.
mod embedded {
    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install the services, policy, plugin and speech model, and print the keybinds. Safe to repeat
    Setup(Setup),
    /// Write the files that a package ships beside the programs
    #[command(hide = true)]
    PackageFiles { prefix: PathBuf },
}

#[derive(clap::Args)]
pub struct Setup {
    /// Never ask, and download the speech model
    #[arg(long, short)]
    yes: bool,
    /// Leave the speech model for later
    #[arg(long)]
    no_model: bool,
    /// Write the keybinds into your compositor's configuration, after a backup
    #[arg(long)]
    edit_bindings: bool,
    #[command(flatten)]
    keys: Choices,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Setup(setup) => setup.run().await,
            Self::PackageFiles { prefix } => shipped::write_for_package(&prefix),
        }
    }
}

impl Setup {
    async fn run(self) -> Result<()> {
        Keys::choose(&self.keys, &[])?;
        let bus = connect().await?;
        seed_policy()?;
        install_services(&bus).await?;
        let shell = Shell::find();
        shell.install()?;
        // A failed download is reported last, and leaves everything else done.
        let model = if self.no_model { Ok(()) } else { self.offer_model().await };
        crate::agent::providers::suggest().await?;
        self.keybinds(&bus, shell).await?;
        model
    }

    async fn offer_model(&self) -> Result<()> {
        let Some(name) = needed_model(&Settings::load()?) else { return Ok(()) };
        if let Err(error) = omatron_models::cpu_support() {
            out!("No speech model: {error}.");
            return Ok(());
        }
        match model::install(&name, self.yes).await.map_err(Error::from) {
            Err(error) if matches!(error.kind, ErrorKind::Refused | ErrorKind::Invalid) => {
                out!("No speech model yet ({error}). Voice needs `omatronctl model install {name}`.");
                Ok(())
            }
            installed => installed.context("the speech model is missing; run setup again to go on with it"),
        }
    }

    async fn keybinds(&self, bus: &Connection, shell: Shell) -> Result<()> {
        let survey = survey(bus).await;
        let live = survey.as_ref().map_or(&[][..], |survey| &survey.keybinds);
        let dialect = Dialect::of(survey.as_ref().ok());
        let mut keys = Keys::choose(&self.keys, live)?;
        if shell == Shell::None {
            keys.leave_out_prompt();
        }
        if let Err(error) = &survey {
            out!("The keys could not be checked against your own: {error}");
        }
        for note in keys.notes(live) {
            out!("{note}");
        }
        let (block, file) = (keys.block(dialect, shell), bindings::file(dialect));
        if self.edit_bindings {
            match bindings::write_block(&file, &block)? {
                Some(backup) => {
                    out!("Wrote the keybinds to {}. The old file is {}.", file.display(), backup.display())
                }
                None => out!("{} has the keybinds already.", file.display()),
            }
        } else if keys.are_live(live) {
            out!("\nThese keybinds are in place:\n\n{block}");
        } else {
            out!(
                "\nPaste this at the end of {}, or run setup with --edit-bindings:\n\n{block}",
                file.display()
            );
        }
        let first_try = match can_hear() {
            true => keys.first_try(dialect),
            false => "Voice does not work yet, but `omatronctl say workspace three` does. ".into(),
        };
        out!("{first_try}`omatronctl doctor` checks every step.");
        Ok(())
    }
}

/// The local model that voice needs, if it needs one.
pub fn needed_model(settings: &Settings) -> Option<String> {
    (settings.voice.stt_mode == SttMode::Local).then(|| settings.voice.local_model.clone())
}

fn can_hear() -> bool {
    let is_usable = |name: String| {
        omatron_models::cpu_support().is_ok() && omatron_models::locate(&paths::models(), &name).is_ok()
    };
    Settings::load().is_ok_and(|settings| needed_model(&settings).is_none_or(is_usable))
}

pub async fn survey(bus: &Connection) -> Result<Survey, Error> {
    Ok(PolicyProxy::new(bus).await?.survey(true).await?.0)
}

fn seed_policy() -> Result<()> {
    let path = paths::policy();
    if path.symlink_metadata().is_ok() {
        out!("Kept your policy, {}.", path.display());
    } else {
        files::write(&path, DEFAULT_POLICY)?;
        out!("Wrote the default policy to {}.", path.display());
    }
    Ok(())
}

async fn install_services(bus: &Connection) -> Result<()> {
    for program in ServiceName::ALL.map(|service| paths::sibling(service.program())) {
        ensure!(program.exists(), "{} is missing: Omatron's programs belong side by side", program.display());
    }
    if shipped::are_packaged() {
        // Those of an earlier install in the home folder would hide the package's.
        shipped::remove_for_user()?;
        out!("The package provides the services.");
    } else {
        shipped::write_for_user()?;
        out!("Installed the services, manual and completions in {}.", paths::data_home().display());
    }
    if which::which("omatronctl").is_err() {
        out!(
            "Add {} to your session's PATH: the panel looks for omatronctl there.",
            paths::sibling("").display()
        );
    }
    systemd::reload(bus).await?;
    systemd::share_session_variables()
}
