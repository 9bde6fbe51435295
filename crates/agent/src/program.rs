//! Finds a CLI's real files, since a launcher that fetches or picks a version cannot work in the sandbox.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use omatron_service::paths;
use omatron_service::providers::find_program;
use tokio::process::Command;

pub struct Program {
    pub argv: Vec<String>,
    /// What the sandbox must show of it.
    pub files: Vec<PathBuf>,
}

impl Program {
    pub async fn locate(name: &str) -> Result<Self> {
        let program = real_file(name).await?;
        let packages = program.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
        let mut files = vec![packages.unwrap_or(&program).to_owned()];
        let mut argv = vec![program.to_string_lossy().into_owned()];
        if script_of(&program).lines().next().is_some_and(|first| first.contains("node")) {
            let node = real_file("node").await?;
            argv.insert(0, node.to_string_lossy().into());
            files.push(node);
        }
        Ok(Self { argv, files })
    }
}

async fn real_file(name: &str) -> Result<PathBuf> {
    let found = fs::canonicalize(find_program(name).with_context(|| format!("{name} is not installed"))?)?;
    let script = script_of(&found);
    let calls = |launcher| script.split_whitespace().any(|word| word == launcher);
    if !found.ends_with("mise") && !calls("mise") && !calls("npx") {
        return Ok(found);
    }
    let installed = if calls("npx") { in_npx_cache(name) } else { ask_mise(name).await };
    let installed = installed.and_then(|path| fs::canonicalize(path).ok()).filter(|path| *path != found);
    installed.with_context(|| format!("{name} installs itself at its first start: run it once in a terminal"))
}

/// The start of a script, or nothing for a compiled program.
fn script_of(program: &Path) -> String {
    let mut start = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(2048).read_to_end(&mut start));
    if start.starts_with(b"#!") { String::from_utf8_lossy_owned(start) } else { String::new() }
}

async fn ask_mise(name: &str) -> Option<PathBuf> {
    let mut mise = Command::new(find_program("mise")?);
    let output = mise.args(["which", name]).current_dir(paths::home()).output().await.ok()?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}

fn in_npx_cache(name: &str) -> Option<PathBuf> {
    let copies = fs::read_dir(paths::home().join(".npm/_npx")).ok()?.flatten();
    let programs = copies.map(|copy| copy.path().join("node_modules/.bin").join(name));
    programs
        .filter_map(|path| Some((path.symlink_metadata().ok()?.modified().ok()?, path)))
        .max()
        .map(|newest| newest.1)
}
