//! Writes CTranslate2's `model.bin`, one variable at a time.

use std::fs::File;
use std::io::{BufWriter, Result, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::checkpoint::Tensor;

const FORMAT_VERSION: usize = 6;
const WHISPER_REVISION: usize = 3;

/// In the order of CTranslate2's `DataType`.
enum Kind {
    Float32,
    Int8,
    Int16,
}

pub struct ModelFile {
    file: BufWriter<File>,
    variables: u32,
    count_position: u64,
}

impl ModelFile {
    pub fn create(path: &Path) -> Result<Self> {
        let mut model = Self { file: BufWriter::new(File::create(path)?), variables: 0, count_position: 0 };
        model.number(FORMAT_VERSION)?;
        model.text("WhisperSpec")?;
        model.number(WHISPER_REVISION)?;
        model.count_position = model.file.stream_position()?;
        model.number(0)?;
        Ok(model)
    }

    pub fn int8(&mut self, name: &str, value: u8) -> Result<()> {
        self.variable(name, &[], Kind::Int8, &[value])
    }

    pub fn int16(&mut self, name: &str, value: i16) -> Result<()> {
        self.variable(name, &[], Kind::Int16, &value.to_le_bytes())
    }

    pub fn floats(&mut self, name: &str, tensor: &Tensor) -> Result<()> {
        let bytes: Vec<u8> = tensor.values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.variable(name, &tensor.shape, Kind::Float32, &bytes)
    }

    /// Stores each row as int8, scaled so that its largest value is 127.
    pub fn quantised(&mut self, name: &str, tensor: &Tensor) -> Result<()> {
        let rows = tensor.shape[0];
        let mut scales = Vec::with_capacity(rows);
        let mut bytes = Vec::with_capacity(tensor.values.len());
        for row in tensor.values.chunks(tensor.values.len() / rows) {
            let largest = row.iter().fold(0.0, |largest, value| value.abs().max(largest));
            let scale = Some(127.0 / largest).filter(|scale: &f32| scale.is_finite()).unwrap_or(1.0);
            bytes.extend(row.iter().map(|value| ((value * scale).round_ties_even() as i8).cast_unsigned()));
            scales.push(scale);
        }
        self.variable(name, &tensor.shape, Kind::Int8, &bytes)?;
        self.floats(&format!("{name}_scale"), &Tensor { shape: vec![rows], values: scales })
    }

    /// Ends the file with its aliases: a second name for a variable, and that variable's own.
    pub fn finish(mut self, aliases: &[(&str, &str)]) -> Result<()> {
        self.number(aliases.len())?;
        for (alias, variable) in aliases {
            self.text(alias)?;
            self.text(variable)?;
        }
        self.file.into_inner()?.write_all_at(&self.variables.to_le_bytes(), self.count_position)
    }

    fn variable(&mut self, name: &str, shape: &[usize], kind: Kind, bytes: &[u8]) -> Result<()> {
        self.variables += 1;
        self.text(name)?;
        self.file.write_all(&[shape.len() as u8])?;
        shape.iter().try_for_each(|&size| self.number(size))?;
        self.file.write_all(&[kind as u8])?;
        self.number(bytes.len())?;
        self.file.write_all(bytes)
    }

    fn number(&mut self, number: usize) -> Result<()> {
        self.file.write_all(&(number as u32).to_le_bytes())
    }

    fn text(&mut self, text: &str) -> Result<()> {
        self.file.write_all(&(text.len() as u16 + 1).to_le_bytes())?;
        write!(self.file, "{text}\0")
    }
}
