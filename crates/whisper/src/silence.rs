//! Keeps the encoding of a silent window beside the model, since it takes a full window's time to make.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use crate::signal::floats;

/// The number changes whenever the input that stands for silence does.
const FILE: &str = "omatron-silence-1.f32";

pub fn stored_or(folder: &Path, encode: impl FnOnce() -> Result<Vec<f32>>) -> Result<Vec<f32>> {
    if let Some(stored) = read(folder) {
        return Ok(stored);
    }
    let encoding = encode()?;
    if let Err(error) = write(folder, &encoding) {
        log::warn!("the model will be slow to load each time, as {FILE} cannot be kept beside it: {error}");
    }
    Ok(encoding)
}

fn read(folder: &Path) -> Option<Vec<f32>> {
    let modified = |name| fs::metadata(folder.join(name)).and_then(|file| file.modified()).ok();
    let bytes = fs::read(folder.join(FILE)).ok()?;
    let whole = !bytes.is_empty() && bytes.len() % (crate::model::POSITIONS * size_of::<f32>()) == 0;
    (whole && modified(FILE)? >= modified("model.bin")?).then(|| floats(&bytes).collect())
}

fn write(folder: &Path, encoding: &[f32]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&encoding.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
    file.as_file().sync_all()?;
    file.as_file().set_permissions(fs::metadata(folder.join("model.bin"))?.permissions())?;
    file.persist(folder.join(FILE))?;
    Ok(())
}
