//! The bubblewrap sandbox for whatever runs for a model, built up from what it may see.

mod judge;
mod scan;
mod seccomp;
mod sweep;
mod view;

use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated, Scope};
use omatron_protocol::Error;
use omatron_service::paths;
use rustix::fs::{CWD, MemfdFlags, Mode, OFlags, ResolveFlags};
use rustix::io::FdFlags;
use view::Mount;
pub use view::{Need, View};

/// Where programs are looked for.
pub const PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/share/omarchy/bin";

const SYSTEM_FOLDERS: [&str; 7] = ["/usr", "/opt", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/// What programs need of /etc. The rest may hold credentials.
const SYSTEM_SETTINGS: &str = "alternatives ca-certificates fonts group hosts ld.so.cache localtime \
    mime.types nsswitch.conf os-release passwd pki resolv.conf ssl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

/// By default: the system's programs, a private /tmp, an empty home, no network and no Unix sockets.
#[derive(Default)]
pub struct Sandbox {
    network: bool,
    unix_sockets: bool,
    view: Option<Vec<Mount>>,
    binds: Vec<(PathBuf, PathBuf, Access)>,
    environment: Vec<(OsString, OsString)>,
    cwd: Option<PathBuf>,
}

pub fn bubblewrap() -> Result<PathBuf> {
    let missing = "bubblewrap is not installed, and nothing runs for a model without it";
    which::which("bwrap").map_err(|_| Error::refused(missing).into())
}

impl Sandbox {
    pub fn network(&mut self, reachable: bool) -> &mut Self {
        self.network = reachable;
        self
    }

    /// Shows the person's files in place of the empty home.
    pub fn show(&mut self, view: &View) -> &mut Self {
        self.view = Some(view.mounts.clone());
        self
    }

    pub fn read_only(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.bind(&path, &path, Access::Read)
    }

    /// Shows `host` whole, with no regard to the policy.
    pub fn bind(&mut self, host: impl AsRef<Path>, inside: impl AsRef<Path>, access: Access) -> &mut Self {
        self.binds.push((host.as_ref().into(), inside.as_ref().into(), access));
        self
    }

    /// Lets programs connect to this socket, and so also to any in a folder given to [`Self::bind`].
    pub fn socket(&mut self, host: impl AsRef<Path>, inside: impl AsRef<Path>) -> &mut Self {
        self.unix_sockets = true;
        self.bind(host, inside, Access::Read)
    }

    pub fn env(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> &mut Self {
        self.environment.push((name.as_ref().into(), value.as_ref().into()));
        self
    }

    pub fn cwd(&mut self, inside: impl AsRef<Path>) -> &mut Self {
        self.cwd = Some(inside.as_ref().into());
        self
    }

    /// Everything inside ends with this command's process, and with the thread that spawns it.
    pub fn command<S: AsRef<OsStr>>(&self, argv: &[S]) -> Result<Command> {
        let home = paths::home();
        let mut bwrap = Bwrap { command: Command::new(bubblewrap()?), inherited: Vec::new() };
        bwrap.command.args(["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]);
        bwrap.command.args(["--die-with-parent", "--new-session"]);
        bwrap.command.args(self.network.then_some("--share-net"));
        bwrap.filter(&seccomp::filter(self.unix_sockets))?;
        bwrap.system();
        match &self.view {
            Some(mounts) => mounts.iter().try_for_each(|mount| bwrap.mount(mount))?,
            None => bwrap.option("--tmpfs", &[&home]),
        }
        for (host, inside, access) in &self.binds {
            bwrap.option(if *access == Access::Write { "--bind" } else { "--ro-bind" }, &[host, inside]);
        }
        // A file that is moved to a folder which only exists inside would be lost.
        for mount in self.view.iter().flatten() {
            if let Mount::Empty(folder) = mount {
                bwrap.option("--remount-ro", &[folder]);
            }
        }
        let cwd = self.cwd.as_ref().unwrap_or(&home);
        bwrap.option("--dir", &[cwd]);
        bwrap.option("--chdir", &[cwd]);
        bwrap.command.args(["--remount-ro", "/", "--"]).args(argv);

        bwrap.command.env_clear().env("PATH", PATH).env("HOME", home).env("LANG", "C.UTF-8");
        bwrap.command.envs(self.environment.iter().cloned());
        let scope = (self.network && self.unix_sockets).then(no_abstract_sockets).transpose()?;
        Ok(bwrap.finish(scope))
    }
}

/// Abstract sockets, such as Xwayland's, belong to the network and not to any folder.
fn no_abstract_sockets() -> Result<RulesetCreated> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let created = ruleset.scope(Scope::AbstractUnixSocket).and_then(Ruleset::create);
    created.map_err(|_| Error::refused("confining an agent needs Landlock, from Linux 6.12 or later").into())
}

/// A command line, and the descriptors that it names.
struct Bwrap {
    command: Command,
    inherited: Vec<OwnedFd>,
}

impl Bwrap {
    fn option(&mut self, name: &str, paths: &[&Path]) {
        self.command.arg(name).args(paths);
    }

    fn descriptor(&mut self, name: &str, descriptor: OwnedFd) {
        self.command.arg(name).arg(descriptor.as_raw_fd().to_string());
        self.inherited.push(descriptor);
    }

    fn filter(&mut self, program: &[u8]) -> Result<()> {
        let mut file = std::fs::File::from(rustix::fs::memfd_create("seccomp", MemfdFlags::CLOEXEC)?);
        file.write_all(program)?;
        file.rewind()?;
        self.descriptor("--seccomp", file.into());
        Ok(())
    }

    fn system(&mut self) {
        for folder in SYSTEM_FOLDERS.map(Path::new) {
            match folder.read_link() {
                Ok(target) => self.option("--symlink", &[&target, folder]),
                Err(_) => self.option("--ro-bind-try", &[folder, folder]),
            }
        }
        for path in SYSTEM_SETTINGS.split(' ').map(|name| Path::new("/etc").join(name)) {
            self.option("--ro-bind-try", &[&path, &path]);
        }
        self.command.args(["--proc", "/proc", "--dev", "/dev", "--size", "1073741824", "--tmpfs", "/tmp"]);
    }

    fn mount(&mut self, mount: &Mount) -> Result<()> {
        match mount {
            Mount::Bind(path, access) => {
                // By descriptor, so that a link put there since the check leads nowhere.
                let flags = OFlags::PATH | OFlags::CLOEXEC;
                let opened = rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
                    .with_context(|| format!("{} changed while the sandbox was built", path.display()))?;
                self.descriptor(if *access == Access::Write { "--bind-fd" } else { "--ro-bind-fd" }, opened);
                self.command.arg(path);
            }
            Mount::Link { path, target } => self.option("--symlink", &[target, path]),
            Mount::MaskedFile(path) => self.option("--ro-bind", &[Path::new("/dev/null"), path]),
            Mount::Empty(path) | Mount::Cover(path) => self.option("--tmpfs", &[path]),
        }
        Ok(())
    }

    #[expect(unsafe_code)]
    fn finish(self, mut scope: Option<RulesetCreated>) -> Command {
        let Self { mut command, inherited } = self;
        let prepare = move || {
            for descriptor in &inherited {
                rustix::io::fcntl_setfd(descriptor, FdFlags::empty())?;
            }
            match scope.take().map(RulesetCreated::restrict_self) {
                Some(Err(_)) => Err(std::io::Error::last_os_error()),
                _ => Ok(()),
            }
        };
        // SAFETY: between fork and exec it makes system calls only, and neither allocates nor locks.
        unsafe { command.pre_exec(prepare) };
        command
    }
}
