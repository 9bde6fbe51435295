//! Puts a model in place. All work happens in a hidden folder, and one rename publishes it.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use reqwest::Client;

use crate::download::{download, sha256};
use crate::{Published, checkpoint, convert::convert};

const DESCRIPTION_LIMIT: u64 = 32 << 20;

/// One model's place in the folder of models.
pub struct Installation {
    target: PathBuf,
    staging: PathBuf,
}

impl Installation {
    pub fn new(models: &Path, name: &str) -> Result<Self> {
        ensure!(
            !name.is_empty() && !name.starts_with('.') && !name.contains('/'),
            "{name:?} is not a model's name"
        );
        Ok(Self { target: models.join(name), staging: models.join(format!(".{name}.partial")) })
    }

    pub fn folder(&self) -> &Path {
        &self.target
    }

    pub fn is_complete(&self) -> bool {
        self.target.join(crate::WEIGHTS).is_file()
    }

    pub(crate) fn is_begun(&self) -> bool {
        self.target.exists() || self.staging.exists()
    }

    /// How many bytes of the weights an interrupted download has left.
    pub fn downloaded(&self) -> u64 {
        self.staging.join(checkpoint::WEIGHTS).metadata().map_or(0, |file| file.len())
    }

    /// Downloads, checks and converts a published model. `hub` is Hugging Face's address, or a mirror's.
    pub async fn fetch(
        &self,
        client: &Client,
        hub: &str,
        model: &Published<'_>,
        progress: &dyn Fn(u64),
    ) -> Result<()> {
        let _lock = self.lock()?;
        let base =
            format!("{}/openai/whisper-{}/resolve/{}", hub.trim_end_matches('/'), model.name, model.revision);
        for name in checkpoint::DESCRIPTIONS {
            download(client, &format!("{base}/{name}"), &self.staging.join(name), DESCRIPTION_LIMIT, &|_| ())
                .await?;
        }
        self.check(&checkpoint::DESCRIPTIONS, model.descriptions_sha256)?;
        let name = checkpoint::WEIGHTS;
        download(client, &format!("{base}/{name}"), &self.staging.join(name), model.bytes, progress)
            .await
            .context("the download stopped; run the same command again to resume it")?;
        self.check(&[name], model.weights_sha256)?;
        self.convert_and_publish(&self.staging)
    }

    /// Converts a model that is already on disk in the publisher's format.
    pub fn import(&self, folder: &Path) -> Result<()> {
        let _lock = self.lock()?;
        self.convert_and_publish(folder).inspect_err(|_| drop(fs::remove_dir_all(&self.staging)))
    }

    pub(crate) fn remove(&self) -> Result<()> {
        let _lock = self.lock()?;
        if self.target.exists() {
            fs::remove_dir_all(&self.target)
                .with_context(|| format!("cannot remove {}", self.target.display()))?;
        }
        Ok(fs::remove_dir_all(&self.staging)?)
    }

    fn lock(&self) -> Result<File> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.staging)
            .with_context(|| format!("cannot create {}", self.staging.display()))?;
        let folder = File::open(&self.staging)?;
        ensure!(folder.try_lock().is_ok(), "another omatronctl is installing this model");
        Ok(folder)
    }

    fn check(&self, names: &[&str], expected: &str) -> Result<()> {
        let paths: Vec<_> = names.iter().map(|name| self.staging.join(name)).collect();
        if sha256(&paths)? != expected {
            paths.iter().try_for_each(fs::remove_file)?;
            bail!(
                "the download of {} does not match the publisher's SHA-256 and was discarded: \
                 try again, and check HF_ENDPOINT if you set it",
                names.join(", ")
            );
        }
        Ok(())
    }

    fn convert_and_publish(&self, source: &Path) -> Result<()> {
        let converted = self.staging.join("converted");
        fs::create_dir_all(&converted)?;
        convert(source, &converted).context("cannot convert the model")?;
        for file in fs::read_dir(&converted)? {
            File::open(file?.path())?.sync_all()?;
        }
        fs::rename(&converted, &self.target)
            .with_context(|| format!("cannot create {}", self.target.display()))?;
        Ok(fs::remove_dir_all(&self.staging)?)
    }
}
