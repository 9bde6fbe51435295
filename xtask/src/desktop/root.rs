//! The Debian root: a stack of layers in the cache. A finished layer never changes, so packages can be
//! added while desktops run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::{UID, mounts};
use crate::host;

const SUITE: &str = "trixie";
const DEFAULT_MIRROR: &str = "http://deb.debian.org/debian";
/// Where [`Root::run`] shows the checkout.
const CHECKOUT: &str = "/srv/omatron";

/// The cached root, with every package of `xtask/desktop/packages.txt`.
pub struct Root {
    /// Oldest first. Each holds `files` and, once finished, the list `packages`.
    layers: Vec<PathBuf>,
}

impl Root {
    /// Builds whatever the cache lacks.
    pub fn prepare() -> Result<Self> {
        ensure!(host::is_root(), "the test desktop needs root: use `cargo xtask test`, which calls sudo");
        let folder = host::cache(&format!("desktop/{SUITE}"))?;
        let list = fs::read_to_string(host::checkout().join("xtask/desktop/packages.txt"))?;
        let wanted = package_names(&list);
        let mut root = Self::load(&folder);
        if root.missing(&wanted)?.is_empty() {
            return Ok(root);
        }
        let _lock = host::lock(&folder.join("lock"))?;
        root = Self::load(&folder);
        let missing = root.missing(&wanted)?;
        if !missing.is_empty() {
            let layer = folder.join(root.layers.len().to_string());
            eprintln!("Installing {} packages for the test desktop in {}", missing.len(), layer.display());
            host::empty_folder(&layer)?;
            if root.layers.is_empty() {
                bootstrap(&layer, &missing)?
            } else {
                root.extend(&layer, &missing)?
            }
            fs::write(layer.join("packages"), missing.join("\n"))?;
            root.layers.push(layer);
        }
        Ok(root)
    }

    fn load(folder: &Path) -> Self {
        let layers = (0..).map(|index| folder.join(index.to_string()));
        Self { layers: layers.take_while(|layer| layer.join("packages").exists()).collect() }
    }

    fn missing<'a>(&self, wanted: &BTreeSet<&'a str>) -> Result<Vec<&'a str>> {
        let mut missing = wanted.clone();
        for layer in &self.layers {
            for name in fs::read_to_string(layer.join("packages"))?.lines() {
                missing.remove(name);
            }
        }
        Ok(missing.into_iter().collect())
    }

    fn extend(&self, layer: &Path, packages: &[&str]) -> Result<()> {
        mounts::isolated(|| {
            let top = self.mount(Some(layer))?;
            mounts::share_network(&top)?;
            host::run(Command::new("chroot").arg(top).args(["sh", "-ec", &apt_script(packages)]))
        })
    }

    /// Mounts the root for a thread inside [`mounts::isolated`]. Changes go to `layer`, or else to memory.
    pub(super) fn mount(&self, layer: Option<&Path>) -> Result<PathBuf> {
        let lower: Vec<_> = self.layers.iter().rev().map(|layer| layer.join("files")).collect();
        mounts::overlay(&lower, layer)
    }

    /// Runs a program of the root as root, on the host's network, in the checkout (read-only).
    /// Only its writes to `shared` (host folder, folder in the root) last.
    pub fn run(&self, shared: &[(&Path, &str)], argv: &[&str]) -> Result<()> {
        mounts::isolated(|| {
            let top = self.mount(None)?;
            mounts::share_network(&top)?;
            mounts::bind_read_only(host::checkout(), &top, CHECKOUT)?;
            for (source, target) in shared {
                mounts::bind(source, &top, target)?;
            }
            let environment =
                ["env", "-C", CHECKOUT, "PATH=/usr/sbin:/usr/bin", "HOME=/root", "LANG=C.UTF-8"];
            host::run(Command::new("chroot").arg(top).args(environment).args(argv))
        })
    }
}

fn package_names(list: &str) -> BTreeSet<&str> {
    list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

/// Backports go last, so that only what they need comes from their suite.
fn apt_script(packages: &[&str]) -> String {
    let stable: Vec<_> = packages.iter().copied().filter(|name| !name.contains('/')).collect();
    let backports: Vec<_> = packages.iter().filter_map(|name| name.strip_suffix("/backports")).collect();
    let install = "DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends";
    let (stable, backports) = (stable.join(" "), backports.join(" "));
    format!("apt-get update; {install} {stable}; {install} -t {SUITE}-backports {backports}; apt-get clean")
}

fn bootstrap(layer: &Path, packages: &[&str]) -> Result<()> {
    let options = layer.join("apt.conf");
    fs::write(&options, host_apt_options())?;
    let mirror = host_mirror();
    let add_user = format!("useradd -m -u {UID} -s /bin/bash -G video,render,input -p '*' tester");
    let mut command = Command::new("mmdebstrap");
    command
        .args(["--variant=apt", "--mode=root", "--skip=cleanup/apt", "--dpkgopt=force-unsafe-io"])
        .args(["doc", "man", "locale"].map(|name| format!("--dpkgopt=path-exclude=/usr/share/{name}/*")))
        .arg(format!("--aptopt={}", options.display()))
        .arg(format!("--customize-hook=chroot \"$1\" sh -ec \"{}; {add_user}\"", apt_script(packages)))
        .arg(SUITE)
        .arg(layer.join("files"))
        .args(["", "-backports"].map(|pocket| format!("deb {mirror} {SUITE}{pocket} main")));
    mounts::isolated(|| host::run(&mut command))
}

/// How the host's apt reaches its mirror, without the lists and formats that its own tools ask for.
fn host_apt_options() -> String {
    let dump = host::read(Command::new("apt-config").args(["dump", "--no-empty", "Acquire"]));
    let is_local = |line: &str| {
        ["IndexTargets", "Changelogs", "cdrom", "CompressionTypes"].iter().any(|word| line.contains(word))
    };
    dump.unwrap_or_default().split_inclusive('\n').filter(|line| !is_local(line)).collect()
}

fn host_mirror() -> String {
    let query = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
    let mirrors = host::read(Command::new("apt-get").args(query)).unwrap_or_default();
    mirrors.lines().next().unwrap_or(DEFAULT_MIRROR).to_owned()
}
