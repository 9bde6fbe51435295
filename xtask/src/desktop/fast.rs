//! The fast desktop: systemd --user, dbus-broker, PipeWire and headless Sway, in namespaces.

use std::fs::File;
use std::ops::Deref;
use std::os::fd::AsFd;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use anyhow::{Context, Result};
use rustix::thread::{LinkNameSpaceType, UnshareFlags, move_into_link_name_space};

use super::cgroup::{Cgroup, Entrance};
use super::{HOME, RUNTIME_DIR, Root, Session, install, mounts, tools, wait_until};
use crate::host::Profile;

/// What a desktop starts with.
#[derive(Clone, Debug)]
pub struct Options {
    /// The build to install with its units and the shipped policy, or none.
    pub omatron: Option<Profile>,
    /// Installs the `base` model.
    pub model: bool,
    /// Runs PipeWire with the virtual microphone and speaker.
    pub audio: bool,
    pub sway: bool,
    /// Folders of the host, shown read-only at the same path.
    pub binds: Vec<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self { omatron: Some(Profile::Dev), model: false, audio: false, sway: true, binds: Vec::new() }
    }
}

impl Options {
    /// Everything that a spoken command needs.
    pub fn voice(profile: Profile) -> Self {
        Self { omatron: Some(profile), model: true, audio: true, ..Self::default() }
    }

    /// Installs what these options name in the root mounted at `top`.
    fn furnish(&self, top: &Path) -> Result<()> {
        install::fixtures(top, "files")?;
        if let Some(profile) = self.omatron {
            install::omatron(top, profile)?;
        }
        if self.model {
            install::model(top, self.omatron.unwrap_or_default())?;
        }
        if !self.audio {
            for unit in ["pipewire.socket", "pipewire.service", "wireplumber.service", "filter-chain.service"]
            {
                symlink("/dev/null", top.join("etc/systemd/user").join(unit))?;
            }
        }
        symlink(tools::node()? + "/node", top.join("usr/local/bin/node"))?;
        mounts::bind_read_only(&tools::folder()?, top, tools::PATH)?;
        for folder in &self.binds {
            mounts::bind_read_only(folder, top, std::path::absolute(folder)?)?;
        }
        Ok(())
    }
}

/// A fresh desktop, which is gone when dropped. Any number can run side by side.
pub struct Desktop {
    // The session reports a failed test before the cgroup ends everything.
    session: Session,
    entry: Entry,
    _cgroup: Cgroup,
}

impl Desktop {
    pub fn boot(options: &Options) -> Result<Self> {
        Self::boot_with(options, |_| Ok(()))
    }

    /// Lets `adjust` change the mounted root before the start.
    pub(super) fn boot_with(
        options: &Options,
        adjust: impl FnOnce(&Path) -> Result<()> + Send,
    ) -> Result<Self> {
        let root = Root::prepare()?;
        let cgroup = Cgroup::create()?;
        let mut process = mounts::isolated(|| {
            let top = root.mount(None)?;
            options.furnish(&top)?;
            adjust(&top)?;
            start_init(&top, &cgroup)
        })?;
        let init = process.id();
        thread::spawn(move || process.wait());
        let bus = file(init, format!("{RUNTIME_DIR}/bus"));
        wait_until("the session bus", || bus.exists())?;

        let entry = Entry { init, cgroup: cgroup.entrance("commands")? };
        let way_in = entry.clone();
        let session = Session::new(move |argv| way_in.command("tester", argv));
        let desktop = Self { session, entry, _cgroup: cgroup };
        if options.sway {
            desktop.start_sway()?;
        }
        if options.audio {
            desktop.wait_for_microphone();
        }
        Ok(desktop)
    }

    /// Starts Sway, or starts it again, and waits until services can find it.
    pub fn start_sway(&self) -> Result<()> {
        self.sh("rm -f $XDG_RUNTIME_DIR/sway-ready $SWAYSOCK; systemctl --user restart sway");
        let ready = self.host_path(format!("{RUNTIME_DIR}/sway-ready"));
        wait_until("Sway", || ready.exists())
    }

    /// The name of the focused workspace.
    pub fn workspace(&self) -> String {
        self.sh("swaymsg -t get_workspaces | jq -r '.[] | select(.focused).name'")
    }

    /// A command that runs as the desktop's root user.
    pub fn root_command(&self, argv: &[&str]) -> Command {
        self.entry.command("root", argv)
    }

    pub(super) fn entry(&self) -> Entry {
        self.entry.clone()
    }

    /// Where this process finds a file or socket of the desktop.
    pub fn host_path(&self, path: impl AsRef<Path>) -> PathBuf {
        file(self.entry.init, Path::new(HOME).join(path))
    }

    /// Runs `work` on the desktop's network, which has only a loopback. A socket made there stays there.
    pub fn in_network<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T> {
        let network = File::open(format!("/proc/{}/ns/net", self.entry.init))?;
        mounts::on_own_thread(|| {
            move_into_link_name_space(network.as_fd(), Some(LinkNameSpaceType::Network))?;
            Ok(work())
        })
    }
}

impl Deref for Desktop {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

fn file(init: u32, path: impl AsRef<Path>) -> PathBuf {
    mounts::inside(Path::new(&format!("/proc/{init}/root")), path)
}

fn start_init(top: &Path, cgroup: &Cgroup) -> Result<Child> {
    let mut init = Command::new("/usr/bin/unshare");
    init.args(["--cgroup", "/usr/local/sbin/desktop-init"])
        .env_clear()
        .envs([("PATH", "/usr/local/bin:/usr/bin"), ("LANG", "C.UTF-8")])
        .stdin(Stdio::null())
        .stdout(Stdio::null());
    cgroup.entrance("")?.admit(&mut init);
    mounts::enter(top)?;
    mounts::unshare(UnshareFlags::NEWPID | UnshareFlags::NEWNET | UnshareFlags::NEWIPC)?;
    init.spawn().context("cannot start the desktop's first process")
}

/// The way into a running desktop.
#[derive(Clone)]
pub struct Entry {
    init: u32,
    cgroup: Entrance,
}

impl Entry {
    pub fn command(&self, user: &str, argv: &[&str]) -> Command {
        let mut command = Command::new("/usr/bin/nsenter");
        command
            .args(["--target", &self.init.to_string(), "--mount", "--pid", "--net", "--ipc", "--cgroup"])
            .args(["setpriv", "--reuid", user, "--regid", user, "--init-groups", "--pdeathsig", "KILL"])
            .args(["env", "-C", HOME])
            .args(argv)
            .env_clear()
            .envs([
                ("PATH", "/usr/local/bin:/usr/bin:/usr/sbin"),
                ("LANG", "C.UTF-8"),
                ("SHELL", "/bin/bash"),
            ])
            .envs([("HOME", HOME), ("USER", user), ("XDG_RUNTIME_DIR", RUNTIME_DIR)])
            .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={RUNTIME_DIR}/bus"))
            .env("WAYLAND_DISPLAY", "wayland-1")
            .env("SWAYSOCK", format!("{RUNTIME_DIR}/sway-ipc.1500.1.sock"));
        self.cgroup.admit(&mut command);
        command
    }
}
