//! `cargo xtask package`: a .deb, and a tarball with the PKGBUILD that makes an Arch package of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::host::{self, Profile};
use crate::system;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Writes the packages of a finished build into `out`, and returns the path of the .deb.
pub fn build(profile: Profile, out: &Path) -> Result<PathBuf> {
    let stage = tempfile::tempdir()?;
    let tree = stage.path().join("tree");
    fs::create_dir_all(out)?;
    lay_out(profile, &tree.join("usr"))?;
    host::run(Command::new("chmod").args(["--recursive", "u=rwX,go=rX"]).arg(&tree))?;

    let tarball = out.join(format!("omatron-{VERSION}-x86_64.tar.gz"));
    // Tests pack the large development build, and need not wait for tight compression.
    let level = if profile == Profile::Release { "-9" } else { "-1" };
    let pack = |file: &Path, folder: &Path, entry: &str| {
        let options =
            ["--create", "--sort=name", "--owner=0", "--group=0", "-I", &format!("gzip {level}"), "--file"];
        host::run(Command::new("tar").args(options).arg(file).arg("--directory").arg(folder).arg(entry))
    };
    pack(&tarball, &tree, "./usr")?;
    let pkgbuild = template("PKGBUILD.in")?.replace("@DEPENDS@", system::TO_RUN.pacman);
    fs::write(out.join("PKGBUILD"), pkgbuild.replace("@SHA256@", &host::sha256(fs::read(&tarball)?)))?;

    // A .deb is an ar archive of these three files, so making one needs no dpkg.
    let control = template("control.in")?.replace("@DEPENDS@", &system::TO_RUN.apt.replace(' ', ", "));
    fs::write(stage.path().join("control"), control.replace("@GLIBC@", &glibc_version()?))?;
    let members = ["debian-binary", "control.tar.gz", "data.tar.gz"].map(|name| stage.path().join(name));
    fs::write(&members[0], "2.0\n")?;
    pack(&members[1], stage.path(), "./control")?;
    fs::copy(&tarball, &members[2])?;
    let name = format!("omatron_{VERSION}_amd64.deb");
    host::run(Command::new("ar").arg("rc").arg(stage.path().join(&name)).args(members))?;
    fs::copy(stage.path().join(&name), out.join(&name))?;
    Ok(out.join(name))
}

fn lay_out(profile: Profile, usr: &Path) -> Result<()> {
    host::run(
        Command::new("install").args(["-D", "--strip", "-t"]).arg(usr.join("bin")).args(profile.binaries()?),
    )?;
    host::run(Command::new(usr.join("bin/omatronctl")).arg("package-files").arg(usr))?;
    for place in ["share/licenses/omatron/LICENSE", "share/doc/omatron/copyright"] {
        host::run(
            Command::new("install")
                .args(["-D", "--mode=644"])
                .arg(host::checkout().join("LICENSE"))
                .arg(usr.join(place)),
        )?;
    }
    Ok(())
}

fn template(name: &str) -> Result<String> {
    Ok(fs::read_to_string(host::checkout().join("packaging").join(name))?.replace("@VERSION@", VERSION))
}

/// The programs need at least the C library that they were built with.
fn glibc_version() -> Result<String> {
    let reply = host::read(Command::new("getconf").arg("GNU_LIBC_VERSION"))?;
    Ok(reply.split_whitespace().last().context("cannot tell the C library's version")?.to_owned())
}
