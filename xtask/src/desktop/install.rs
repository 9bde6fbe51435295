//! Puts this checkout's build of Omatron into a mounted root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::{HOME, UID, mounts};
use crate::host::{self, Profile};

/// Copies the tree `xtask/desktop/NAME` over the root.
pub fn fixtures(top: &Path, name: &str) -> Result<()> {
    let tree = host::checkout().join("xtask/desktop").join(name).join(".");
    host::run(Command::new("cp").args(["--recursive", "--remove-destination"]).arg(tree).arg(top))
}

/// The binaries, the units and the shipped policy.
pub fn omatron(top: &Path, profile: Profile) -> Result<()> {
    let binaries = profile.binaries()?;
    ensure!(!binaries.is_empty(), "Omatron is not built: run `cargo build --package omatron`");
    for binary in binaries {
        let target = Path::new("/usr/local/bin").join(binary.strip_prefix(profile.folder())?);
        mounts::bind_read_only(&binary, top, target)?;
    }
    let units = host::checkout().join("systemd-user-units");
    for file in host::entries(&units)? {
        let name = file.strip_prefix(&units)?;
        let is_activation = name.to_string_lossy().starts_with("org.");
        let folder = top.join("usr/local").join(if is_activation {
            "share/dbus-1/services"
        } else {
            "lib/systemd/user"
        });
        fs::create_dir_all(&folder)?;
        fs::copy(&file, folder.join(name))?;
    }
    let policy = host::checkout().join("crates/service/policy.default.jsonc");
    let config = user_folder(top, ".config/omatron")?;
    host::run(owned_by_user().arg("--mode=600").arg(policy).arg(config.join("policy.jsonc")))
}

/// The `base` model, which this build converts once per machine.
pub fn model(top: &Path, profile: Profile) -> Result<()> {
    let place = user_folder(top, ".local/share/omatron/models")?.join("base");
    mounts::bind_read_only(&converted_model("base", profile)?, top, place.strip_prefix(top)?)
}

/// The host's folder of one of the publisher's models.
pub fn converted_model(name: &str, profile: Profile) -> Result<PathBuf> {
    let data = host::cache("desktop/models")?.join(name);
    host::make_once(&data, name, || {
        let mut install = Command::new(profile.folder().join("omatronctl"));
        host::run(install.args(["model", "install", name, "--yes"]).env("XDG_DATA_HOME", &data))?;
        host::run(Command::new("chown").arg("--recursive").arg(format!("{UID}:{UID}")).arg(&data))
    })?;
    Ok(data.join("omatron/models").join(name))
}

fn owned_by_user() -> Command {
    let mut install = Command::new("install");
    install.args([format!("--owner={UID}"), format!("--group={UID}")]);
    install
}

fn user_folder(top: &Path, path: &str) -> Result<PathBuf> {
    let home = mounts::inside(top, HOME);
    let folder = home.join(path);
    let new = folder.ancestors().take_while(|ancestor| *ancestor != home);
    host::run(owned_by_user().args(["--directory", "--mode=700"]).args(new))?;
    Ok(folder)
}
