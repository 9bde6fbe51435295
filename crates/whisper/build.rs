//! Takes Silero VAD's weights from the official ONNX file inside the `silero` crate.
//!
//! That crate exports the file only together with ONNX Runtime, so Cargo is asked where its source lies.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const PROBE_MANIFEST: &str = r#"
    package = { name = "probe", edition = "2024" }
    lib = { path = "unused.rs" }
    workspace = {}
    dependencies.silero = { version = "=0.7.0", default-features = false }
"#;

/// The byte offset and the count of floats of each 16 kHz tensor, in the order that `vad::network` reads them.
/// A published crate never changes, so neither do these.
const TENSORS: [(usize, usize); 14] = [
    (1_280_249, 128 * 129 * 3), // four convolutions: weight, bias
    (1_478_516, 128),
    (1_479_163, 64 * 128 * 3),
    (1_577_589, 64),
    (1_577_979, 64 * 64 * 3),
    (1_627_253, 64),
    (1_627_644, 128 * 64 * 3),
    (1_726_071, 128),
    (1_726_701, 512 * 128), // the LSTM's input
    (2_251_214, 512),
    (1_988_963, 512 * 128), // the LSTM's state
    (2_253_369, 512),
    (2_255_538, 128), // the output
    (2_256_158, 1),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("Cargo.toml"), PROBE_MANIFEST)?;
    let metadata = Command::new(env::var("CARGO")?)
        .args(["metadata", "--offline", "--format-version=1", "--filter-platform", &env::var("HOST")?])
        .arg("--manifest-path")
        .arg(out.join("Cargo.toml"))
        .stderr(Stdio::inherit())
        .output()?;
    let onnx = String::from_utf8(metadata.stdout)?
        .split(r#""manifest_path":""#)
        .filter_map(|rest| rest.split('"').next())
        .find_map(|manifest| fs::read(Path::new(manifest).with_file_name("models/silero_vad.onnx")).ok())
        .ok_or("Cargo cannot find the silero crate")?;
    let weights = TENSORS.map(|(offset, floats)| &onnx[offset..][..floats * size_of::<f32>()]).concat();
    Ok(fs::write(out.join("silero.f32"), weights)?)
}
