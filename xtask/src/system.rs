//! The host's system packages, by apt or pacman.

use std::process::{Command, Stdio};

use anyhow::Result;

use crate::host;

/// One need, by the names of its packages on Debian and on Arch.
pub struct Packages {
    pub apt: &'static str,
    pub pacman: &'static str,
}

pub const TO_BUILD: Packages = Packages {
    apt: "build-essential cmake ninja-build pkg-config libclang-dev libpipewire-0.3-dev libspa-0.2-dev ca-certificates",
    pacman: "gcc make cmake ninja pkgconf clang libpipewire ca-certificates",
};

pub const TO_RUN: Packages = Packages {
    apt: "bubblewrap ca-certificates dbus-user-session libgomp1 pipewire systemd wireplumber",
    pacman: "bubblewrap ca-certificates dbus gcc-libs libpipewire pipewire systemd wireplumber",
};

const FOR_THE_DESKTOP: Packages = Packages {
    apt: "debootstrap debian-archive-keyring util-linux git",
    pacman: "debootstrap debian-archive-keyring util-linux git",
};

const NPM: Packages = Packages { apt: "npm", pacman: "npm" };

/// Installs what it takes to build Omatron and run the test desktop. An npm from any source will do.
pub fn install_for_the_desktop() -> Result<()> {
    let mut needs = vec![TO_BUILD, FOR_THE_DESKTOP];
    needs.extend(which::which("npm").is_err().then_some(NPM));
    install(&needs)
}

/// Installs those that are missing.
pub fn install(needs: &[Packages]) -> Result<()> {
    let names = |of: fn(&Packages) -> &'static str| needs.iter().flat_map(move |need| of(need).split(' '));
    if which::which("pacman").is_ok() && which::which("apt-get").is_err() {
        let missing: Vec<_> = names(|need| need.pacman).filter(|name| !pacman_has(name)).collect();
        as_root("pacman --sync --needed --noconfirm", &missing)
    } else if which::which("apt-get").is_ok() {
        let missing: Vec<_> = names(|need| need.apt).filter(|name| !apt_has(name)).collect();
        as_root(
            "apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends",
            &missing,
        )
    } else {
        let names: Vec<_> = names(|need| need.apt).collect();
        eprintln!(
            "There is neither apt nor pacman. Make sure that you have the likes of: {}",
            names.join(" ")
        );
        Ok(())
    }
}

fn pacman_has(name: &str) -> bool {
    Command::new("pacman")
        .args(["--deptest", name])
        .stdout(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

fn apt_has(name: &str) -> bool {
    let status = host::read(Command::new("dpkg-query").args(["--show", "--showformat=${Status}", name]));
    status.is_ok_and(|status| status.contains("ok installed"))
}

fn as_root(installer: &str, missing: &[&str]) -> Result<()> {
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    let sudo = host::sudo(&format!("install {names}"))?;
    host::run(
        Command::new("env")
            .args(sudo)
            .args(["sh", "-c", &format!("{installer} {names}")])
            .stdin(Stdio::null()),
    )
}
