//! A file's place, reached without following any link. What Policy saw has none, so one that is there
//! now was swapped in since.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use omatron_protocol::Request;
use omatron_service::files::MAX_BYTES;
use omatron_service::paths;
use rustix::fs::{self, AtFlags, CWD, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

const MAX_LINKS: usize = 40;

/// The absolute path without links or `..`, whether or not it exists. A relative one starts at home.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let parts = |path: &Path| path.iter().rev().map(OsString::from).collect::<Vec<_>>();
    let (mut real, mut rest, mut links) = (PathBuf::new(), parts(&paths::home().join(path)), 0);
    while let Some(part) = rest.pop() {
        if part == ".." {
            real.pop();
        } else if part != "." {
            real.push(part);
            if let Ok(target) = real.read_link() {
                links += 1;
                ensure!(links <= MAX_LINKS, "{} has too many symbolic links", path.display());
                real.pop();
                rest.extend(parts(&target));
            }
        }
    }
    Ok(real)
}

pub struct Content {
    pub bytes: Vec<u8>,
    /// Without one, a file gets the usual permissions.
    pub mode: Option<u32>,
}

impl Content {
    pub fn is_writable(&self) -> bool {
        self.mode.is_none_or(|mode| mode & 0o200 != 0)
    }
}

pub struct Place {
    folder: OwnedFd,
    name: OsString,
}

fn open(at: impl std::os::fd::AsFd, path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    fs::openat2(at, path, flags | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

fn explain(error: Errno) -> anyhow::Error {
    if error == Errno::LOOP { anyhow!("a link was put in its path after the check") } else { error.into() }
}

impl Place {
    pub fn read_at(path: &Path) -> Result<Option<Content>> {
        // Merely opening a device or a pipe can have an effect.
        ensure!(path.metadata().ok().is_none_or(|meta| meta.is_file()), "it is not a plain file");
        let file = match open(CWD, path, OFlags::RDONLY | OFlags::NONBLOCK) {
            Err(Errno::NOENT) => return Ok(None),
            opened => File::from(opened.map_err(explain)?),
        };
        let (meta, mut bytes) = (file.metadata()?, Vec::new());
        ensure!(meta.len() <= MAX_BYTES, "it is over the limit of {} MiB", MAX_BYTES >> 20);
        file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        Ok(Some(Content { bytes, mode: Some(meta.mode() & 0o777) }))
    }

    /// Makes the folders above it too.
    pub fn make(path: &Path) -> Result<Self> {
        let (parent, name) = path.parent().zip(path.file_name()).context("it is not a file's path")?;
        let flags = OFlags::PATH | OFlags::DIRECTORY;
        let mut folder = open(CWD, Path::new("/"), flags)?;
        for part in parent.components().filter(|part| *part != Component::RootDir) {
            if open(&folder, part.as_ref(), flags).is_err_and(|error| error == Errno::NOENT) {
                fs::mkdirat(&folder, part, Mode::from_raw_mode(0o777))?;
            }
            folder = open(&folder, part.as_ref(), flags).map_err(explain)?;
        }
        Ok(Self { folder, name: name.into() })
    }

    /// Replaces the file in one step, or removes it.
    pub fn replace(&self, content: Option<&Content>) -> Result<()> {
        let Some(content) = content else {
            return Ok(fs::unlinkat(&self.folder, &self.name, AtFlags::empty())?);
        };
        let draft = format!(".omatron-{}", Request::fresh_id());
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mode = Mode::from_raw_mode(content.mode.unwrap_or(0o666));
        let mut file = File::from(fs::openat(&self.folder, &draft, flags, mode)?);
        let mut finish = || {
            if content.mode.is_some() {
                fs::fchmod(&file, mode)?;
            }
            file.write_all(&content.bytes)?;
            file.sync_data()?;
            anyhow::Ok(fs::renameat(&self.folder, &draft, &self.folder, &self.name)?)
        };
        finish().inspect_err(|_| _ = fs::unlinkat(&self.folder, &draft, AtFlags::empty()))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_dangling_link_resolves_to_where_it_would_write() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        symlink("missing/../other/file", root.join("link")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        assert_eq!(real_path(&root.join("new/.././link")).unwrap(), root.join("other/file"));
        assert!(real_path(&root.join("loop")).is_err());
    }

    #[test]
    fn a_link_swapped_in_after_the_check_is_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let checked = real_path(&root.join("notes/today")).unwrap();
        std::fs::create_dir(root.join("private")).unwrap();
        std::fs::write(root.join("private/today"), "kept").unwrap();
        symlink("private", root.join("notes")).unwrap();
        assert!(Place::read_at(&checked).is_err_and(|error| error.to_string().contains("a link")));
        assert!(Place::make(&checked).is_err());
    }
}
