//! The Quickshell plugin: inside Omarchy's shell, or in a Quickshell of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use omatron_service::paths;

use super::embedded::PLUGIN;
use super::shipped::write_if_changed;
use crate::out;

pub const ID: &str = "omatron";

/// What can show the HUD, the panel and approvals.
#[derive(Clone, Copy, PartialEq)]
pub enum Shell {
    Omarchy,
    Own,
    None,
}

impl Shell {
    /// Starts [`Self::Own`].
    pub const START: &str = "systemctl --user start omatron-shell";

    pub fn find() -> Self {
        let programs = [("omarchy-shell", Self::Omarchy), ("qs", Self::Own)];
        programs
            .into_iter()
            .find(|(program, _)| which::which(program).is_ok())
            .map_or(Self::None, |(_, shell)| shell)
    }

    pub fn install(self) -> Result<()> {
        match self {
            Self::Omarchy => return install_in_omarchy(),
            Self::Own => {
                copy(&own_folder(), "quickshell-plugin/")?;
                out!("Installed the panel. It starts with your next session, or now with `{}`.", Self::START);
            }
            Self::None => out!(
                "Without Quickshell, results come as notifications and `omatronctl approve` takes questions."
            ),
        }
        Ok(())
    }
}

fn omarchy_folder() -> PathBuf {
    paths::config_home().join("omarchy/plugins").join(ID)
}

fn own_folder() -> PathBuf {
    paths::config_home().join("quickshell").join(ID)
}

/// `omarchy plugin add` made this copy, and `omarchy plugin update` looks after it.
fn is_cloned() -> bool {
    omarchy_folder().join(".git").exists()
}

/// Copies the plugin's files under `prefix`, and returns whether any was new.
fn copy(folder: &Path, prefix: &str) -> Result<bool> {
    let mut has_changed = false;
    // The manifest sorts first and is written last: a shell that sees it loads the plugin at once.
    for (path, content) in PLUGIN.iter().rev() {
        if let Some(path) = path.strip_prefix(prefix) {
            has_changed |= write_if_changed(&folder.join(path), content)?;
        }
    }
    Ok(has_changed)
}

fn install_in_omarchy() -> Result<()> {
    let folder = omarchy_folder();
    let is_new = !folder.exists();
    if is_cloned() || !copy(&folder, "")? {
        out!("Kept the plugin in {}.", folder.display());
    } else if !is_new {
        out!("Updated the plugin. `omarchy restart shell` loads it.");
    } else if succeeds(&["omarchy-shell", "shell", "rescanPlugins"])
        && succeeds(&["omarchy", "plugin", "enable", ID])
    {
        out!("Installed the plugin, and added its icon to the bar.");
    } else {
        out!("Installed the plugin. Turn it on with `omarchy plugin enable {ID}`.");
    }
    Ok(())
}

pub fn remove() -> Result<()> {
    let mut folders = vec![own_folder()];
    if is_cloned() {
        out!("Omarchy added the plugin. Remove it with `omarchy plugin remove {ID}`.");
    } else if omarchy_folder().exists() {
        succeeds(&["omarchy", "plugin", "disable", ID]);
        folders.push(omarchy_folder());
    }
    for folder in folders.iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

fn succeeds(argv: &[&str]) -> bool {
    Command::new(argv[0])
        .args(&argv[1..])
        .stdin(Stdio::null())
        .output()
        .is_ok_and(|output| output.status.success())
}
