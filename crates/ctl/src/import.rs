//! `omatronctl import`: brings over what the user had in the tools that Omatron replaces.
//!
//! Each tool's module reads its files into a list of changes. Their files stay as they are, nothing of the
//! user's here is overwritten, and whatever is not carried over is listed with the reason.

mod beckon;
mod change;
mod genesis;
mod original;
mod policy;
mod voxtype;

use std::path::Path;

use anyhow::{Result, anyhow};
use omatron_protocol::text::printable_lines;
use omatron_service::{files, jsonc};
use serde_json::{Map, Value};

use self::change::{Change, Effect};
use crate::out;
use crate::setup::systemd::systemctl;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Bring over what you had in the original Omatron, Genesis, Beckon and Voxtype
    Import {
        /// The tools to import from [default: all]
        from: Vec<Tool>,
        /// Show what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Tool {
    /// The original Omatron, in ~/.config/desktop-agent
    Omatron,
    Genesis,
    Beckon,
    Voxtype,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Import { from, dry_run } = self;
        let tools: [(_, _, fn(&mut Found)); _] = [
            (Tool::Omatron, "The original Omatron", original::read),
            (Tool::Genesis, "Genesis", genesis::read),
            (Tool::Beckon, "Beckon", beckon::read),
            (Tool::Voxtype, "Voxtype", voxtype::read),
        ];
        let imported = if dry_run { "to import" } else { "imported" };
        let [mut new, mut present, mut left_out] = [0; 3];
        for (_, title, read) in tools.iter().filter(|(tool, ..)| from.is_empty() || from.contains(tool)) {
            let mut found = Found::default();
            read(&mut found);
            out!("{title}{}", if found.0.is_empty() { ": nothing found" } else { "" });
            for (name, change) in found.0 {
                let effect = async { change?.apply(dry_run).await }.await;
                let (count, state, line) = match effect {
                    Ok(Effect::New) => (&mut new, imported, name),
                    Ok(Effect::Present) => (&mut present, "present", name),
                    Err(error) => (&mut left_out, "left out", format!("{name}: {error:#}")),
                };
                *count += 1;
                out!("  {state:11}{}", printable_lines(&line).replace('\n', " "));
            }
        }
        out!("{new} {imported}, {present} present already, {left_out} left out.");
        Ok(())
    }
}

/// What one tool has: each thing's name, and the change that brings it over or the reason that none does.
#[derive(Default)]
struct Found(Vec<(String, Result<Change>)>);

impl Found {
    fn add(&mut self, name: impl Into<String>, change: Result<Change>) {
        self.0.push((name.into(), change));
    }

    fn leave_out(&mut self, name: impl Into<String>, reason: &str) {
        self.add(name, Err(anyhow!("{reason}")));
    }

    fn setting(&mut self, key: &str, value: Value) {
        self.add(
            format!("setting {key} = {value}"),
            Ok(Change::Setting(key.split('.').map(Into::into).collect(), value)),
        );
    }

    /// A file's content, if it exists. One that cannot be read is listed.
    fn file<T>(&mut self, path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Option<T> {
        let content =
            files::read(path).transpose()?.and_then(|text| parse(text.trim_start_matches('\u{feff}')));
        content.map_err(|error| self.add(path.display().to_string(), Err(error))).ok()
    }

    fn object(&mut self, path: &Path) -> Map<String, Value> {
        self.file(path, jsonc::parse).unwrap_or_default()
    }

    fn leave_out_file(&mut self, path: &Path, reason: &str) {
        if path.exists() {
            self.leave_out(path.display().to_string(), reason);
        }
    }
}

/// Every value that is no object, under its dotted key.
fn leaves(object: Map<String, Value>) -> Vec<(String, Value)> {
    let under = |(key, value): (String, Value)| match value {
        Value::Object(inner) => {
            leaves(inner).into_iter().map(|(rest, value)| (format!("{key}.{rest}"), value)).collect()
        }
        value => vec![(key, value)],
    };
    object.into_iter().flat_map(under).collect()
}

/// A job must not run twice, so it waits until the other tool's timers are off.
fn check_timers_are_off(pattern: &str) -> Result<()> {
    let active = systemctl(&["list-units", "--plain", "--no-legend", "--state=active", pattern])?;
    let units: Vec<_> = active.lines().filter_map(|line| line.split(' ').next()).collect();
    anyhow::ensure!(
        units.is_empty(),
        "it would run twice. Run `systemctl --user disable --now {}`, then import again",
        units.join(" ")
    );
    Ok(())
}
