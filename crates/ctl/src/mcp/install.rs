//! Registers `omatronctl mcp` with agent CLIs, and leaves the rest of their settings as they are.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use omatron_service::{files, jsonc, paths};
use serde_json::{Value, json};

use crate::out;

const SERVER: &str = "desktop";
/// Long enough for an approval and a delegation.
const TIMEOUT_MS: u32 = 3_600_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Client {
    Claude,
    Codex,
    Gemini,
    Opencode,
}

pub fn install(mut clients: Vec<Client>, replace: bool) -> Result<()> {
    if clients.is_empty() {
        clients.extend(Client::value_variants().iter().filter(|client| which::which(client.name()).is_ok()));
        ensure!(!clients.is_empty(), "none of claude, codex, gemini and opencode is installed");
    }
    each(&clients, |client| {
        let known = client.entry()?;
        ensure!(
            replace || known.as_ref().is_none_or(is_ours),
            "it already has another server called {SERVER:?}; add --replace to replace that"
        );
        client.register(known.is_some())?;
        out!("{}: registered as {SERVER:?} in {}", client.name(), client.settings().display());
        Ok(())
    })?;
    out!(
        "The policy binds these tools only. An agent that keeps its own shell can still do whatever you can."
    );
    Ok(())
}

pub fn uninstall(clients: Vec<Client>) -> Result<()> {
    each(if clients.is_empty() { Client::value_variants() } else { &clients }, |client| {
        if client.entry()?.is_some_and(|entry| is_ours(&entry)) {
            client.unregister()?;
            out!("{}: removed {SERVER:?} from {}", client.name(), client.settings().display());
        }
        Ok(())
    })
}

/// One client's failure does not stop the others.
fn each(clients: &[Client], change: impl Fn(Client) -> Result<()>) -> Result<()> {
    let failure =
        |&client: &Client| change(client).err().map(|error| format!("{}: {error:#}", client.name()));
    let failures: Vec<String> = clients.iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

fn is_ours(entry: &Value) -> bool {
    entry["command"].to_string().contains("omatronctl")
}

impl Client {
    fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "opencode"][self as usize]
    }

    fn table(self) -> &'static str {
        ["mcpServers", "mcp_servers", "mcpServers", "mcp"][self as usize]
    }

    fn settings(self) -> PathBuf {
        let folder = |variable, default| env::var_os(variable).map_or(paths::expand(default), PathBuf::from);
        match self {
            Self::Claude => folder("CLAUDE_CONFIG_DIR", "~").join(".claude.json"),
            Self::Codex => folder("CODEX_HOME", "~/.codex").join("config.toml"),
            Self::Gemini => folder("GEMINI_CLI_HOME", "~").join(".gemini/settings.json"),
            Self::Opencode => {
                let commented = paths::config_home().join("opencode/opencode.jsonc");
                if commented.exists() { commented } else { commented.with_extension("json") }
            }
        }
    }

    fn entry(self) -> Result<Option<Value>> {
        let path = self.settings();
        let settings: Value = match self {
            Self::Codex => toml::from_str(&files::read(&path)?.unwrap_or_default())
                .with_context(|| format!("cannot read {}", path.display()))?,
            _ => jsonc::load(&path)?,
        };
        Ok(settings[self.table()].get(SERVER).cloned())
    }

    fn register(self, is_known: bool) -> Result<()> {
        let program = paths::sibling("omatronctl");
        let argv = [&*program.to_string_lossy(), "mcp", "--as", self.name()];
        match self {
            Self::Claude => {
                if is_known {
                    self.unregister()?;
                }
                self.run(&[&["add", "--scope", "user", SERVER, "--"], &argv[..]].concat())
            }
            Self::Codex => self.run(&[&["add", SERVER, "--"], &argv[..]].concat()),
            Self::Gemini => {
                self.edit(Some(&json!({"command": argv[0], "args": argv[1..], "timeout": TIMEOUT_MS})))
            }
            Self::Opencode => self.edit(Some(&json!({"type": "local", "command": argv}))),
        }
    }

    fn unregister(self) -> Result<()> {
        match self {
            Self::Claude => self.run(&["remove", "--scope", "user", SERVER]),
            Self::Codex => self.run(&["remove", SERVER]),
            Self::Gemini | Self::Opencode => self.edit(None),
        }
    }

    fn edit(self, entry: Option<&Value>) -> Result<()> {
        let before = files::read(&self.settings())?.unwrap_or_default();
        files::write(&self.settings(), jsonc::edit(&before, &[self.table(), SERVER], entry)?)
    }

    /// These two rewrite their settings while they run, so only they can change them safely.
    fn run(self, arguments: &[&str]) -> Result<()> {
        let output = Command::new(self.name()).arg("mcp").args(arguments).stdin(Stdio::null()).output();
        let output = output.context("cannot run it; is it installed?")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(())
    }
}
