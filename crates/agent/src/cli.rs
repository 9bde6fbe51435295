//! How each agent CLI is reduced to the desktop tools. Nothing here starts anything.

mod claude;
mod codex;
mod gemini;
mod opencode;

use anyhow::{Result, bail};
use omatron_protocol::Secret;
use omatron_service::providers::Choice;
use omatron_service::secrets;
use omatron_service::settings::agent::Provider;

use crate::dialect::Dialect;

/// Paths inside the sandbox.
pub const HOME: &str = "/run/omatron/home";
pub const WORK: &str = "/run/omatron/home/work";
pub const RELAY: &str = "/run/omatron/omatronctl";
pub const SOCKET: &str = "/run/omatron/bridge.sock";

/// For an endpoint that needs none, since the CLIs insist on one.
pub const NO_KEY: &str = "none";

const RELAY_ARGS: [&str; 3] = ["mcp", "--socket", SOCKET];
/// A tool may wait for the person or for subagents. The run's own limits end it.
const TOOL_TIMEOUT_SECONDS: u64 = 24 * 3600;

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub choice: Choice,
    /// Without one, the CLI uses the person's login.
    pub key: Option<Secret>,
    pub system: String,
    pub tools: bool,
}

impl Launch {
    pub fn new(choice: Choice, system: impl Into<String>, tools: bool) -> Result<Self> {
        let key = secrets::api_key(&choice.provider.to_string())?;
        // A login is for its vendor, and not for whatever endpoint the settings name.
        let key = key.or_else(|| choice.endpoint.is_some().then(|| Secret::new(NO_KEY)));
        Ok(Self { choice, key, system: system.into(), tools })
    }

    /// `catalogue` is the output of [`catalogue_command`], for a CLI that has one.
    pub fn recipe(&self, catalogue: &str) -> Result<Recipe> {
        match self.choice.provider {
            Provider::Claude => Ok(claude::recipe(self)),
            Provider::Codex => codex::recipe(self, catalogue),
            Provider::Gemini => Ok(gemini::recipe(self)),
            Provider::Opencode => opencode::recipe(self),
            other => bail!("{other} is no agent CLI"),
        }
    }
}

/// The arguments that make a CLI print its models, where those decide which tools it has.
pub fn catalogue_command(cli: Provider) -> Option<&'static [&'static str]> {
    (cli == Provider::Codex).then_some(&["debug", "models"])
}

pub struct Recipe {
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Files to put in its home.
    pub files: Vec<(&'static str, String)>,
    pub login: Login,
    pub dialect: Box<dyn Dialect>,
}

/// Where the person's login is.
pub struct Login {
    pub file: std::path::PathBuf,
    /// The file's place in the throwaway home.
    pub inside: &'static str,
    /// Environment variables that can stand in for the file.
    pub variables: &'static [&'static str],
}

impl Recipe {
    fn new(args: &[&str], login: Login, dialect: impl Dialect + 'static) -> Self {
        let args = args.iter().map(|&arg| arg.into()).collect();
        Self { args, env: Vec::new(), files: Vec::new(), login, dialect: Box::new(dialect) }
    }

    fn option(&mut self, name: &str, value: Option<impl Into<String>>) {
        self.args.extend(value.into_iter().flat_map(|value| [name.into(), value.into()]));
    }

    fn set(&mut self, name: &'static str, value: Option<impl Into<String>>) {
        self.env.extend(value.map(|value| (name, value.into())));
    }

    fn switch_on(&mut self, names: &[&'static str]) {
        self.env.extend(names.iter().map(|&name| (name, "1".into())));
    }
}

/// A CLI's own folder, which `variable` can move.
fn folder(variable: &str, under_home: &str) -> std::path::PathBuf {
    std::env::var_os(variable).map_or_else(|| omatron_service::paths::home().join(under_home), Into::into)
}
