//! The kill switch: a file whose existence stops everything.

use std::io::ErrorKind;
use std::path::PathBuf;

use crate::{files, paths};

pub const OFF_MESSAGE: &str = "Omatron is switched off. Run `omatronctl on` to switch it on.";

pub fn path() -> PathBuf {
    paths::state().join("disabled")
}

/// A switch that cannot be read counts as off.
pub fn is_off() -> bool {
    !path().symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

pub fn set_off(off: bool) -> anyhow::Result<()> {
    if off { files::open_to_append(&path()).map(drop) } else { files::remove(&path()) }
}
