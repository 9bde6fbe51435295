//! Real Hyprland. It needs a graphics device, so it runs in a virtual machine, resumed from a cached state.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};

use super::fast::Entry;
use super::qemu::{self, Qemu};
use super::root::chroot;
use super::{Desktop, HOME, Options, RUNTIME_DIR, Root, Session, install, mounts, wait_until};
use crate::host;

const IS_READY: &str = "test -s $XDG_RUNTIME_DIR/hyprland-ready && hyprctl monitors | grep -q Virtual";

/// Where Omatron's services run.
#[derive(Clone, Copy, PartialEq)]
pub enum Services {
    /// In the machine, as Wayland input needs. Whisper is a thousand times slower there.
    Inside,
    /// At full speed in [`Hyprland::native`]. They reach Hyprland's sockets, and its keybinds reach their bus.
    Native,
}

/// The test user's session in the machine. Only one exists at a time, since it keeps two cores busy.
pub struct Hyprland {
    session: Session,
    qemu: Qemu,
    /// The fast desktop around the machine. It has no compositor of its own.
    pub native: Desktop,
    _turn: File,
}

impl Hyprland {
    pub fn boot(options: &Options, services: Services) -> Result<Self> {
        let turn = host::lock(&host::cache("desktop")?.join("vm.turn"))?;
        let folder = saved_state()?;
        let mut around = Options { sway: false, ..options.clone() };
        around.binds.push(folder.clone());
        let native = Desktop::boot(&around)?;
        let qemu = Qemu::resume(&native, &folder.join("disk"), &folder.join("state"))?;
        let session = ssh_session(native.entry(), "tester");
        let hyprland = Self { session, qemu, native, _turn: turn };
        hyprland.share(options)?;
        match services {
            Services::Inside => hyprland.load_units(),
            Services::Native => hyprland.forward_sockets(),
        }
        Ok(hyprland)
    }

    fn share(&self, options: &Options) -> Result<()> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs().to_string();
        let mut argv = vec!["resume".to_owned(), now, "/usr/local".to_owned()];
        argv.extend(options.model.then(|| format!("{HOME}/.local/share/omatron/models")));
        argv.extend(options.binds.iter().map(|folder| folder.display().to_string()));
        self.root().ok(&argv.iter().map(String::as_str).collect::<Vec<_>>());
        Ok(())
    }

    fn load_units(&self) {
        self.sh("systemctl --user daemon-reload; systemctl --user reload dbus");
    }

    fn forward_sockets(&self) {
        let signature = self.ok(&["printenv", "HYPRLAND_INSTANCE_SIGNATURE"]);
        let (here, there) = (format!("{RUNTIME_DIR}/hypr/vm"), format!("{RUNTIME_DIR}/hypr/{signature}"));
        let bus = format!("{RUNTIME_DIR}/native-bus");
        self.native.sh(&format!(
            "mkdir -p {here}
             ssh -O forward -R {bus}:{RUNTIME_DIR}/bus -L {here}/.socket.sock:{there}/.socket.sock \
                 -L {here}/.socket2.sock:{there}/.socket2.sock tester@vm
             systemctl --user set-environment HYPRLAND_INSTANCE_SIGNATURE=vm XDG_CURRENT_DESKTOP=Hyprland"
        ));
        self.eval(&format!("hl.env('DBUS_SESSION_BUS_ADDRESS', 'unix:path={bus}')"));
    }

    /// Root's session in the machine.
    pub fn root(&self) -> Session {
        ssh_session(self.native.entry(), "root")
    }

    /// Runs Lua in Hyprland.
    #[track_caller]
    pub fn eval(&self, lua: &str) {
        assert_eq!(self.ok(&["hyprctl", "eval", lua]).trim(), "ok");
    }

    /// The name of the active workspace.
    pub fn workspace(&self) -> String {
        self.json(&["hyprctl", "-j", "activeworkspace"])["name"].as_str().unwrap_or_default().to_owned()
    }

    /// Presses a key of the machine's keyboard, by qemu's name for it: `f10`, `meta_l`, `a`.
    pub fn press(&self, key: &str) {
        self.qemu.key(key, true).unwrap();
    }

    pub fn release(&self, key: &str) {
        self.qemu.key(key, false).unwrap();
    }

    /// Presses the keys in order, and releases them.
    pub fn tap(&self, chord: &[&str]) {
        chord.iter().for_each(|key| self.press(key));
        chord.iter().rev().for_each(|key| self.release(key));
    }
}

impl Deref for Hyprland {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}

fn ssh_session(entry: Entry, user: &'static str) -> Session {
    Session::new(move |argv| {
        let words = shlex::try_join(argv.iter().copied()).expect("arguments hold no NUL");
        entry.command("tester", &["ssh", "-l", user, "vm", "exec", "in-session", &words])
    })
}

/// The folder of this checkout's saved machine. Another checkout may need another, so two are kept.
fn saved_state() -> Result<PathBuf> {
    let (root, machines) = (Root::prepare()?, host::cache("desktop/machines")?);
    let recipe = recipe(&root)?;
    let home = machines.join(&recipe[..12]);
    let mut others: Vec<_> = host::entries(&machines)?.into_iter().filter(|other| *other != home).collect();
    others.sort_by_key(|other| other.metadata().and_then(|folder| folder.modified()).ok());
    others.iter().rev().skip(1).try_for_each(fs::remove_dir_all)?;
    fs::create_dir_all(&home)?;
    let folder = home.join("saved");
    host::make_once(&folder, &recipe, || make_state(&root, &folder))?;
    Ok(folder)
}

/// All that the saved state depends on.
fn recipe(root: &Root) -> Result<String> {
    let list = "find files vm-files -type f -exec sha256sum {} + | LC_ALL=C sort";
    let fixtures = host::read(
        Command::new("sh").args(["-c", list]).current_dir(host::checkout().join("xtask/desktop")),
    )?;
    Ok(host::sha256(format!("{}{}{fixtures}", root.identity()?, qemu::MACHINE)))
}

fn make_state(root: &Root, folder: &Path) -> Result<()> {
    eprintln!("Booting Hyprland once, in {}. This takes a few minutes.", folder.display());
    let disk = folder.join("disk");
    make_disk(root, &disk)?;
    let bare = Options { omatron: None, sway: false, ..Options::default() };
    let desktop = Desktop::boot_with(&bare, |top| mounts::bind(folder, top, folder).map(drop))?;
    let qemu = Qemu::boot(&desktop, &disk)?;
    let machine = ssh_session(desktop.entry(), "tester");
    let is_ready = || machine.run(&["sh", "-c", IS_READY]).code == 0;
    ensure!((0..15).any(|_| wait_until("Hyprland", is_ready).is_ok()), "Hyprland did not start");
    // The first window takes ten times as long as later ones.
    machine.ok(&["foot", "true"]);
    desktop.ok(&["ssh", "-O", "exit", "tester@vm"]);
    qemu.save(&folder.join("state"))
}

fn make_disk(root: &Root, disk: &Path) -> Result<()> {
    fs::write(disk, "")?;
    mounts::isolated(|| {
        let top = root.mount(None)?;
        install::fixtures(&top, "files")?;
        install::fixtures(&top, "vm-files")?;
        host::run(chroot(&top).arg("provision"))?;
        // A bind leaves out the mounts below it: /proc, /dev and these two.
        mounts::bind(&top, &top, "/run/files")?;
        mounts::bind(disk, &top, "/run/disk")?;
        let format = "mke2fs -q -t ext4 -O ^has_journal -d /run/files /run/disk 6G";
        host::run(chroot(&top).args(format.split(' ')))
    })
}
