//! The Debian root: a stack of layers in the cache. A finished layer never changes, so packages can be
//! added while desktops run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::{UID, install, mounts};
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
            eprintln!("Installing {} packages for the test desktop in {}", missing.len(), folder.display());
            if root.layers.is_empty() {
                root.add_layer(&folder, &[], |_, layer| bootstrap(&layer.join("files")))?;
            }
            root.add_layer(&folder, &missing, |root, layer| root.extend(layer, &missing))?;
        }
        Ok(root)
    }

    fn add_layer(
        &mut self,
        folder: &Path,
        packages: &[&str],
        fill: impl FnOnce(&Self, &Path) -> Result<()>,
    ) -> Result<()> {
        let layer = folder.join(self.layers.len().to_string());
        host::empty_folder(&layer)?;
        fill(self, &layer)?;
        fs::write(layer.join("packages"), packages.join("\n"))?;
        self.layers.push(layer);
        Ok(())
    }

    fn load(folder: &Path) -> Self {
        let layers = (0..).map(|index| folder.join(index.to_string()));
        Self { layers: layers.take_while(|layer| layer.join("packages").exists()).collect() }
    }

    /// Changes whenever the root does.
    pub(super) fn identity(&self) -> Result<String> {
        let newest = self.layers.last().expect("a prepared root has a layer");
        Ok(format!("{:?}", fs::metadata(newest.join("packages"))?.modified()?))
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
            host::run(chroot(&top).args(["sh", "-ec", &apt_script(packages)]))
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
            host::run(chroot(&top).args(["env", "-C", CHECKOUT]).args(argv))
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

/// A minimal Debian with apt and the test user.
fn bootstrap(top: &Path) -> Result<()> {
    let (mirror, options) = (host_mirror(), host_apt_options());
    let proxy = options.lines().find_map(|line| line.strip_circumfix("Acquire::http::Proxy \"", "\";"));
    let mut command = Command::new("debootstrap");
    command
        .args(["--variant=minbase", SUITE])
        .arg(top)
        .arg(&mirror)
        .envs(proxy.map(|url| ("http_proxy", url)));
    mounts::isolated(|| host::run(&mut command))?;
    fs::write(top.join("etc/apt/apt.conf.d/host"), options)?;
    let sources = ["", "-backports"].map(|pocket| format!("deb {mirror} {SUITE}{pocket} main\n"));
    fs::write(top.join("etc/apt/sources.list"), sources.concat())?;
    install::fixtures(top, "base-files")?;
    let add_user =
        format!("useradd --create-home --uid {UID} --shell /bin/bash --groups video --password * tester");
    host::run(chroot(top).args(add_user.split(' ')))
}

/// Runs the arguments that follow inside the root at `top`.
pub(super) fn chroot(top: &Path) -> Command {
    let mut command = Command::new("chroot");
    command.arg(top).args([
        "/usr/bin/env",
        "-u",
        "TMPDIR",
        "PATH=/usr/sbin:/usr/bin",
        "HOME=/root",
        "LC_ALL=C.UTF-8",
    ]);
    command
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
