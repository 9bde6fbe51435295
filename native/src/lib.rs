//! As much of the `cmake` crate as the build scripts of `onednn-src` and `ct2rs` call.
//!
//! With the real one, Cargo would compile all of both libraries again for every profile and checkout. This
//! ignores their options and runs `build-once`. It is a patch, since `cargo install --git` reads no
//! `.cargo/config.toml`.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

pub struct Config(Command);

impl Config {
    pub fn new(project: &str) -> Self {
        let mut script = Command::new("bash");
        script.args(["-c", include_str!("../build-once"), "build-once", project]);
        Self(script)
    }

    /// Passes on where oneDNN is.
    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.0.env(name, value);
        self
    }

    pub fn define(&mut self, _name: &str, _value: impl AsRef<OsStr>) -> &mut Self {
        self
    }

    pub fn build_arg(&mut self, _argument: impl AsRef<OsStr>) -> &mut Self {
        self
    }

    pub fn profile(&mut self, _name: &str) -> &mut Self {
        self
    }

    pub fn cxxflag(&mut self, _flag: &str) -> &mut Self {
        self
    }

    pub fn static_crt(&mut self, _is_static: bool) -> &mut Self {
        self
    }

    pub fn build(&mut self) -> PathBuf {
        let status = self.0.status().expect("cannot run bash");
        assert!(status.success(), "the native build failed; it needs cmake, ninja and a C++ compiler");
        std::env::var_os("OUT_DIR").expect("only build scripts call this").into()
    }
}
