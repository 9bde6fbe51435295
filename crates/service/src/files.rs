//! Private files, written so that a crash leaves the old content or the new.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that is read of a settings or state file.
pub const MAX_BYTES: u64 = 16 << 20;

pub fn create_folder(folder: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    created.with_context(|| format!("cannot create {}", folder.display()))
}

/// The file's text, or nothing if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => within_limit(opened, path).map(Some),
    }
}

/// The text of a file that a person named, where `-` is standard input.
pub fn read_named(path: &Path) -> Result<String> {
    if path == "-" {
        return within_limit(Ok(std::io::stdin()), Path::new("standard input"));
    }
    read(path)?.with_context(|| format!("there is no file {}", path.display()))
}

fn within_limit(opened: std::io::Result<impl Read>, name: &Path) -> Result<String> {
    let (mut text, name) = (String::new(), name.display());
    let read = opened.and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text));
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(text.len() as u64 <= MAX_BYTES, "{name} is over the limit of {} MiB", MAX_BYTES >> 20);
    Ok(text)
}

/// Replaces the file atomically, readable by its owner alone. A symlink, as dotfile managers make, stays one.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().context("a file needs a folder")?;
    create_folder(folder)?;
    let written = tempfile::NamedTempFile::new_in(folder).and_then(|mut file| {
        file.write_all(content.as_ref())?;
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// A file that is already gone is no error.
pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Opens a private file for appending, making it and its folder if need be.
pub fn open_to_append(path: &Path) -> Result<File> {
    create_folder(path.parent().context("a file needs a folder")?)?;
    let opened = OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path);
    opened.with_context(|| format!("cannot write {}", path.display()))
}

/// Keeps other processes from changing `path` until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let lock = open_to_append(&path.with_file_name(format!(".{name}.lock")))?;
    lock.lock().with_context(|| format!("cannot lock {}", path.display()))?;
    Ok(lock)
}

/// Reads, changes and rewrites a JSON file under its lock. A damaged file is an error, and stays.
pub fn update<T, R>(path: &Path, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R>
where
    T: Default + Serialize + DeserializeOwned,
{
    let _lock = lock(path)?;
    let mut value = crate::jsonc::load(path)?;
    let result = change(&mut value)?;
    write(path, serde_json::to_string_pretty(&value)? + "\n")?;
    Ok(result)
}

/// Differs whenever a file or folder has changed, appeared or gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp(Option<(u64, u64, i64, i64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(fs::metadata(path).ok().map(|meta| (meta.ino(), meta.size(), meta.ctime(), meta.ctime_nsec())))
    }
}
