//! `cargo xtask install`.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::host::Profile;
use crate::system;

/// Puts the release build in `~/.local/bin`, and hands over to `omatronctl setup`.
pub fn run(setup_arguments: &[String]) -> Result<()> {
    system::install(&[system::TO_BUILD, system::TO_RUN])?;
    Profile::Release.build()?;
    let folder = env::home_dir().context("there is no home folder")?.join(".local/bin");
    fs::create_dir_all(&folder)?;
    for binary in Profile::Release.binaries()? {
        // A running program cannot be written to, but it can be replaced.
        let new = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
        fs::copy(&binary, &new)?;
        new.persist(folder.join(binary.file_name().unwrap_or_default()))?;
    }
    eprintln!("Installed the programs in {}.", folder.display());
    Err(Command::new(folder.join("omatronctl")).arg("setup").args(setup_arguments).exec().into())
}
