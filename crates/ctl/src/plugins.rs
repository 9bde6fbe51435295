//! Approving the phrases that other plugins bring.

use anyhow::{Result, ensure};
use omatron_grammar::commands::plugins::{self, Approval, Plugin};
use omatron_protocol::text::printable;

use crate::consent::confirm;
use crate::{commands, out, say};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the Omarchy plugins that bring phrases, and approve or revoke them
    Plugins {
        #[command(subcommand)]
        verb: Option<Verb>,
        #[arg(long, global = true)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// List them with what they would run
    List,
    /// Show a plugin's phrases and turn them on, until its file changes
    Approve {
        name: String,
        /// Do not ask
        #[arg(long)]
        yes: bool,
    },
    /// Turn a plugin's phrases off
    Revoke { name: String },
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Plugins { verb, json } = self;
        match verb.unwrap_or(Verb::List) {
            Verb::List => list(json),
            Verb::Approve { name, yes } => approve(&plugins::find(&name)?, yes),
            Verb::Revoke { name } => plugins::revoke(&name),
        }
    }
}

fn show(plugin: &Plugin) -> Result<()> {
    say::warn(&plugin.problems);
    plugin.commands.iter().try_for_each(commands::show)
}

fn list(json: bool) -> Result<()> {
    let all = plugins::load();
    if json {
        out!("{}", serde_json::to_string(&all)?);
        return Ok(());
    }
    if all.is_empty() {
        out!("No plugin has a voice-intents.json.");
    }
    for plugin in &all {
        let state = match plugin.approval {
            Approval::Approved => "approved",
            Approval::Changed => "edited since it was approved, so off",
            Approval::Unapproved => "not approved",
        };
        out!("== {}: {state}", printable(&plugin.name));
        show(plugin)?;
    }
    Ok(())
}

fn approve(plugin: &Plugin, yes: bool) -> Result<()> {
    show(plugin)?;
    ensure!(!plugin.commands.is_empty(), "the plugin has no usable phrase to approve");
    if !yes {
        confirm("These will run as you, outside any sandbox. Approve?", "not approved")?;
    }
    plugins::approve(&plugin.name, &plugin.sha256)?;
    out!("Approved {}.", printable(&plugin.name));
    Ok(())
}
