//! The kill switch: a file whose existence stops everything.

use std::io::ErrorKind;
use std::path::PathBuf;

use omatron_protocol::Error;

use crate::{files, paths};

pub fn path() -> PathBuf {
    paths::state().join("disabled")
}

/// A switch that cannot be read counts as off.
pub fn is_off() -> bool {
    !path().symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

/// Refuses while it is off.
pub fn check() -> Result<(), Error> {
    match is_off() {
        true => Err(Error::refused("Omatron is switched off. Run `omatronctl on` to switch it on.")),
        false => Ok(()),
    }
}

pub fn set_off(off: bool) -> anyhow::Result<()> {
    if off { files::open_to_append(&path()).map(drop) } else { files::remove(&path()) }
}
