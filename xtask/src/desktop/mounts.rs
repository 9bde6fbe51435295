//! Mounts that only one thread and its children see, and that vanish with them.

use std::ffi::CString;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, panic, thread};

use anyhow::{Context, Result};
use rustix::mount::{self, MountFlags, MountPropagationFlags, UnmountFlags};
use rustix::thread::UnshareFlags;

use crate::host;

/// Runs `work` on a thread of its own, which may then change its namespaces.
pub fn on_own_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| scope.spawn(work).join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
}

/// Runs `work` on a thread with its own mount namespace.
pub fn isolated<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    on_own_thread(|| {
        unshare(UnshareFlags::NEWNS)?;
        mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        work()
    })
}

#[expect(unsafe_code)]
pub fn unshare(namespaces: UnshareFlags) -> Result<()> {
    let namespaces = namespaces.difference(UnshareFlags::FILES);
    // SAFETY: the thread keeps sharing its file descriptors with the others.
    unsafe { rustix::thread::unshare_unsafe(namespaces) }.context("cannot create namespaces")
}

fn mount_new(kind: &str, target: &Path, flags: MountFlags, options: &str) -> Result<()> {
    fs::create_dir_all(target)?;
    mount::mount(kind, target, kind, flags, CString::new(options)?.as_c_str())
        .with_context(|| format!("cannot mount {kind} on {}", target.display()))
}

/// Mounts `lower` (topmost first) as a system, and returns its top. Changes go to `layer`, or else to memory.
pub fn overlay(lower: &[PathBuf], layer: Option<&Path>) -> Result<PathBuf> {
    let scratch = host::cache("desktop/mount")?;
    mount_new("tmpfs", &scratch, MountFlags::empty(), "")?;
    let [upper, work] = ["files", "work"].map(|name| layer.unwrap_or(&scratch).join(name));
    fs::create_dir_all(&upper)?;
    fs::create_dir_all(&work)?;
    let lower = env::join_paths(lower)?;
    let options =
        format!("lowerdir={},upperdir={},workdir={}", lower.display(), upper.display(), work.display());
    let top = scratch.join("top");
    mount_new("overlay", &top, MountFlags::empty(), &options)?;
    mount_new("proc", &top.join("proc"), MountFlags::empty(), "")?;
    mount_new("sysfs", &top.join("sys"), MountFlags::RDONLY, "")?;
    mount_new("tmpfs", &top.join("run"), MountFlags::empty(), "mode=755")?;
    mount_devices(&top)?;
    Ok(top)
}

fn mount_devices(top: &Path) -> Result<()> {
    let dev = top.join("dev");
    mount_new("tmpfs", &dev, MountFlags::empty(), "mode=755")?;
    mount_new("tmpfs", &dev.join("shm"), MountFlags::empty(), "")?;
    mount_new("devpts", &dev.join("pts"), MountFlags::empty(), "newinstance,ptmxmode=666")?;
    for name in ["null", "zero", "full", "random", "urandom", "tty"] {
        let device = Path::new("/dev").join(name);
        bind(&device, top, &device)?;
    }
    symlink("pts/ptmx", dev.join("ptmx"))?;
    for (name, number) in [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")] {
        symlink(format!("/proc/self/fd{number}"), dev.join(name))?;
    }
    Ok(())
}

/// The place of the absolute `path` in the system mounted at `top`.
pub fn inside(top: &Path, path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    top.join(path.strip_prefix("/").unwrap_or(path))
}

/// Shows the host's file or folder `source` at `target`, and lets every user pass the folders above it.
pub fn bind(source: &Path, top: &Path, target: impl AsRef<Path>) -> Result<PathBuf> {
    let place = inside(top, target);
    let parent = place.parent().context("cannot bind over the root")?;
    fs::create_dir_all(parent)?;
    for folder in parent.ancestors().take_while(|folder| *folder != top) {
        fs::set_permissions(
            folder,
            Permissions::from_mode(fs::metadata(folder)?.permissions().mode() | 0o011),
        )?;
    }
    if source.is_dir() {
        fs::create_dir_all(&place)?;
    } else if !place.exists() {
        File::create(&place)?;
    }
    mount::mount_bind(source, &place).with_context(|| format!("cannot bind {}", source.display()))?;
    Ok(place)
}

pub fn bind_read_only(source: &Path, top: &Path, target: impl AsRef<Path>) -> Result<()> {
    Ok(mount::mount_remount(bind(source, top, target)?, MountFlags::BIND | MountFlags::RDONLY, "")?)
}

/// Lets programs of the root resolve names and trust servers as the host does.
pub fn share_network(top: &Path) -> Result<()> {
    for file in ["/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs/ca-certificates.crt"].map(Path::new) {
        if file.exists() {
            let copy = inside(top, file);
            fs::create_dir_all(copy.parent().unwrap_or(top))?;
            fs::copy(file, copy)?;
        }
    }
    Ok(())
}

/// Makes `top` this thread's root. Unlike chroot, this still lets bubblewrap create user namespaces.
pub fn enter(top: &Path) -> Result<()> {
    env::set_current_dir(top)?;
    rustix::process::pivot_root(".", "mnt")?;
    Ok(mount::unmount("/mnt", UnmountFlags::DETACH)?)
}
