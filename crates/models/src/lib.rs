//! The folder of Whisper models: what is in it, and how a model gets there.
//!
//! `omatronctl` links this crate and must start at once, so nothing here needs CTranslate2.

mod catalogue;
mod checkpoint;
mod convert;
mod download;
mod install;
mod model_file;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use catalogue::{CATALOGUE, Published, published};
pub use install::Installation;

/// The converted weights. A folder that holds this file is a model.
const WEIGHTS: &str = "model.bin";

/// The folder of an installed model, or of one that the user names by its path.
pub fn locate(models: &Path, name_or_folder: &str) -> Result<PathBuf> {
    let folder = match (name_or_folder.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => models.join(name_or_folder),
    };
    if folder.join(WEIGHTS).is_file() {
        Ok(folder)
    } else if published(name_or_folder).is_ok() {
        bail!(
            "the speech model {name_or_folder} is not installed: run `omatronctl model install {name_or_folder}`"
        )
    } else if folder.join(checkpoint::WEIGHTS).is_file() {
        bail!("{0} must be converted first: run `omatronctl model install {0}`", folder.display())
    } else {
        bail!("there is no speech model in {}: choose one from `omatronctl model list`", folder.display())
    }
}

/// The name and the size in bytes of each installed model, in order of name.
pub fn installed(models: &Path) -> Result<Vec<(String, u64)>> {
    let entries = match fs::read_dir(models) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", models.display()))?,
    };
    let mut found: Vec<_> = entries
        .flatten()
        .filter_map(|entry| {
            let bytes = entry.path().join(WEIGHTS).metadata().ok()?.len();
            Some((entry.file_name().into_string().ok()?, bytes))
        })
        .collect();
    found.sort();
    Ok(found)
}

/// Deletes a model, and any unfinished download of it.
pub fn remove(models: &Path, name: &str) -> Result<()> {
    let installation = Installation::new(models, name)?;
    ensure!(installation.is_begun(), "no model called {name} is installed: see `omatronctl model list`");
    installation.remove()
}

/// Whether this processor can run local recognition.
pub fn cpu_support() -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    ensure!(
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
        "this processor lacks AVX2, which local speech recognition needs; \
         typed commands and remote transcription work without it"
    );
    Ok(())
}
