//! `omatronctl policy`, `grants` and `secret`: the files that the gate reads.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use omatron_policy::file::{Places, Policy};
use omatron_policy::grants::Grants;
use omatron_policy::summary;
use omatron_protocol::text::{printable, printable_lines};
use omatron_protocol::{Error, Secret};
use omatron_service::secrets::{self, Stored};
use omatron_service::{files, paths};
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use serde_json::Value;

use crate::out;

const MAX_SECRET_BYTES: u64 = 16 << 10;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check, explain or edit the policy
    #[command(subcommand)]
    Policy(PolicyVerb),
    /// List what "For this task" and "Always" have allowed
    Grants {
        #[arg(long)]
        json: bool,
    },
    /// Take back a grant
    Revoke {
        #[arg(value_name = "ID|all")]
        grant: String,
    },
    /// Store passwords that models type by name and never see, and API keys
    #[command(subcommand)]
    Secret(SecretVerb),
}

#[derive(clap::Subcommand)]
pub enum PolicyVerb {
    /// Validate the policy, or another file, and say what it allows
    Check { file: Option<PathBuf> },
    /// Set one value and keep the comments: `set capabilities.type allow`, `set apps class:Slack deny`
    Set {
        /// A dotted key, optionally a pattern under it, and the value
        #[arg(num_args = 2..=3, required = true, value_name = "KEY [PATTERN] VALUE")]
        words: Vec<String>,
    },
    /// Remove one value or rule
    Unset { key: String, pattern: Option<String> },
}

#[derive(clap::Subcommand)]
pub enum SecretVerb {
    /// Read a value from standard input. With neither --site nor --app it is an API key, and is never typed
    #[command(alias = "set")]
    Add {
        name: String,
        /// The host whose password fields it may be typed into, such as example.com or *.example.com
        #[arg(long)]
        site: Option<String>,
        /// The class of the windows that it may be typed into
        #[arg(long)]
        app: Option<String>,
        #[arg(long)]
        note: Option<String>,
    },
    /// List the names, never the values
    List,
    /// Delete one
    Remove { name: String },
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Policy(PolicyVerb::Check { file }) => check(file.unwrap_or_else(paths::policy))?,
            Self::Policy(PolicyVerb::Set { mut words }) => {
                let text = words.pop().unwrap_or_default();
                let value = serde_json::from_str(&text).unwrap_or(Value::String(text));
                Policy::edit(&keys(&words[0], words.get(1)), Some(&value))?;
            }
            Self::Policy(PolicyVerb::Unset { key, pattern }) => {
                Policy::edit(&keys(&key, pattern.as_ref()), None)?
            }
            Self::Grants { json: true } => out!("{}", serde_json::to_string(&Grants::load()?.grants)?),
            Self::Grants { json: false } => {
                for grant in Grants::load()?.grants {
                    let who = grant
                        .claimed
                        .map_or(grant.identity.clone(), |name| format!("{} ({name})", grant.identity));
                    let length = if grant.task.is_some() { "for one task" } else { "always" };
                    out!("{}", printable(&format!("{:>3}  {who}: {}, {length}", grant.id, grant.scope)));
                }
            }
            Self::Revoke { grant } => {
                let id = (grant != "all").then(|| grant.parse()).transpose();
                let id = id.map_err(|_| Error::invalid("name a grant by its number, or say `all`"))?;
                Grants::update(|grants| grants.revoke(id))?;
            }
            Self::Secret(SecretVerb::Add { name, site, app, note }) => {
                let is_address = site.as_ref().is_some_and(|site| site.contains('/'));
                ensure!(
                    !is_address,
                    Error::invalid("--site takes a host such as example.com, not an address")
                );
                secrets::set(&name, Stored { value: read_secret()?, note, site, app })?;
            }
            Self::Secret(SecretVerb::List) => {
                for (name, Stored { note, site, app, .. }) in secrets::load()? {
                    let labelled = [("site", site), ("app", app), ("note", note)];
                    let facts = labelled
                        .into_iter()
                        .filter_map(|(label, value)| Some(format!("  {label}: {}", value?)));
                    out!("{}", printable(&(name + &facts.collect::<String>())));
                }
            }
            Self::Secret(SecretVerb::Remove { name }) => secrets::remove(&name)?,
        }
        Ok(())
    }
}

/// A pattern may hold dots, so it stays whole.
fn keys<'a>(key: &'a str, pattern: Option<&'a String>) -> Vec<&'a str> {
    key.split('.').chain(pattern.map(String::as_str)).collect()
}

fn check(path: PathBuf) -> Result<()> {
    let shown = path.display();
    let text = files::read(&path)?
        .with_context(|| format!("there is no {shown}; `omatronctl setup` writes the default"))?;
    let policy = Policy::parse(&text, &Places::of_user()).map_err(|error| anyhow!("{shown}, {error}"))?;
    out!("{}", printable_lines(&summary::describe(&policy)));
    for warning in &policy.warnings {
        eprintln!("warning: {}", printable(warning));
    }
    Ok(())
}

/// One line without echo from a terminal, or all of a pipe.
fn read_secret() -> Result<Secret> {
    let (stdin, mut value) = (std::io::stdin(), String::new());
    if stdin.is_terminal() {
        let shown = tcgetattr(&stdin)?;
        let mut hidden = shown.clone();
        hidden.local_modes.remove(LocalModes::ECHO);
        tcsetattr(&stdin, OptionalActions::Flush, &hidden)?;
        eprint!("Value (not shown): ");
        let read = stdin.read_line(&mut value);
        tcsetattr(&stdin, OptionalActions::Now, &shown)?;
        eprintln!();
        read?;
    } else {
        stdin.take(MAX_SECRET_BYTES + 1).read_to_string(&mut value).context("cannot read the value")?;
    }
    ensure!(value.len() as u64 <= MAX_SECRET_BYTES, "a secret is {} KiB at most", MAX_SECRET_BYTES >> 10);
    Ok(Secret::new(value.trim_end_matches(['\r', '\n'])))
}
