//! Sway cannot be asked whether it is locked, so a running locker counts as locked.

use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::{fs, str};

use anyhow::{Context, Result};

use crate::processes::Stat;

const LOCKERS: &[&str] = &["swaylock", "hyprlock", "gtklock", "waylock"];

pub fn locker_is_running() -> Result<bool> {
    let user = rustix::process::getuid().as_raw();
    let entries = fs::read_dir("/proc").context("cannot tell whether the screen is locked")?.flatten();
    let mut own = entries
        .filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit())
        .filter(|process| process.metadata().is_ok_and(|meta| meta.uid() == user));
    Ok(own.any(|process| {
        let mut name = [0; 16];
        let read = fs::File::open(process.path().join("comm")).and_then(|mut file| file.read(&mut name));
        let name = str::from_utf8(&name[..read.unwrap_or(0)]).unwrap_or_default();
        LOCKERS.iter().any(|locker| name.trim_start_matches('.').starts_with(locker))
            && process
                .file_name()
                .to_str()
                .and_then(|pid| Stat::of(pid.parse().ok()?))
                .is_some_and(|stat| stat.state != 'Z')
    }))
}
