//! `omatronctl model`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use omatron_models::{CATALOGUE, Installation, Published};
use omatron_protocol::Error;
use omatron_service::{Settings, http, paths};

use crate::out;

const HUB: &str = "https://huggingface.co";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install, list or remove speech models
    #[command(subcommand)]
    Model(Verb),
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Download a Whisper model from its publisher, or convert one from a folder
    Install {
        /// A name from `model list`, or a folder with model.safetensors [default: voice.localModel]
        name: Option<String>,
        /// Download without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Show the models that are installed, and those that can be
    List,
    /// Delete a model, or an unfinished download
    Remove { name: String },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Model(verb) = self;
        match verb {
            Verb::Install { name: Some(name), yes } => install(&name, yes).await,
            Verb::Install { name: None, yes } => install(&Settings::load()?.voice.local_model, yes).await,
            Verb::List => list(),
            Verb::Remove { name } => {
                omatron_models::remove(&paths::models(), &name)?;
                out!("Removed {name}.");
                Ok(())
            }
        }
    }
}

pub async fn install(name_or_folder: &str, yes: bool) -> Result<()> {
    omatron_models::cpu_support()?;
    if let Ok(folder) = omatron_models::locate(&paths::models(), name_or_folder) {
        out!("The model {name_or_folder} is ready, in {}.", folder.display());
        return Ok(());
    }
    let (name, installation) = match omatron_models::published(name_or_folder) {
        Ok(model) => (model.name.into(), download(model, yes).await?),
        Err(_) if paths::expand(name_or_folder).is_dir() => import(&paths::expand(name_or_folder))?,
        Err(unknown) => return Err(Error::invalid(unknown.to_string()).into()),
    };
    prepare(installation.folder());
    out!("Installed {name} in {}.", installation.folder().display());
    if Settings::load().is_ok_and(|settings| settings.voice.local_model != name) {
        out!("To use it: omatronctl config set voice.localModel {name}");
    }
    Ok(())
}

async fn download(model: &Published<'_>, yes: bool) -> Result<Installation> {
    let installation = Installation::new(&paths::models(), model.name)?;
    let hub = std::env::var("HF_ENDPOINT").ok().filter(|hub| !hub.is_empty()).unwrap_or(HUB.into());
    let there = installation.downloaded();
    let resumed =
        if there > 0 { format!(", of which {} is here already", megabytes(there)) } else { String::new() };
    eprintln!("openai/whisper-{} is a download of {}{resumed}.", model.name, megabytes(model.bytes));
    if !yes {
        crate::consent::confirm("Download it?", "nothing was downloaded")?;
    }
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(model.bytes).with_style(style).with_position(there);
    let progress = |bytes| {
        bar.set_position(bytes);
        if bytes == model.bytes {
            bar.finish_and_clear();
            eprintln!("Checking and converting it.");
        }
    };
    installation.fetch(&http::client().build()?, &hub, model, &progress).await?;
    Ok(installation)
}

fn import(folder: &Path) -> Result<(String, Installation)> {
    let folder = folder.canonicalize()?;
    let name = folder.file_name().and_then(|name| name.to_str()).context("the folder needs a name")?;
    let installation = Installation::new(&paths::models(), name)?;
    ensure!(
        !installation.is_complete(),
        "a model called {name} is installed already: remove it, or rename the folder"
    );
    installation.import(&folder)?;
    Ok((name.into(), installation))
}

/// A model's first load is slow, so it happens now and not at the first key press.
fn prepare(folder: &Path) {
    let loaded =
        std::process::Command::new(paths::sibling("omatron-speech")).arg("prepare").arg(folder).status();
    if !loaded.is_ok_and(|status| status.success()) {
        eprintln!("omatron-speech could not try the model out: run `omatronctl doctor`.");
    }
}

fn list() -> Result<()> {
    let installed = omatron_models::installed(&paths::models())?;
    for (name, bytes) in &installed {
        out!("{name:16}{:>8}  installed", megabytes(*bytes));
    }
    for model in CATALOGUE.iter().filter(|model| installed.iter().all(|(name, _)| name != model.name)) {
        let begun = Installation::new(&paths::models(), model.name)?.downloaded() > 0;
        let state = if begun { "partly downloaded" } else { "to download" };
        out!("{:16}{:>8}  {state}", model.name, megabytes(model.bytes));
    }
    Ok(())
}

fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}
