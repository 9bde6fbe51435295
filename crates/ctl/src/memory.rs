//! `omatronctl memory`.

use anyhow::Result;
use omatron_protocol::text::printable_lines;
use omatron_service::memory::Memory;

use crate::out;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show or change the preferences and notes that models may recall
    Memory {
        /// Print the memory as one JSON object
        #[arg(long, global = true)]
        json: bool,
        #[command(subcommand)]
        verb: Option<Verb>,
    },
}

#[derive(clap::Subcommand)]
pub enum Verb {
    /// Print everything, or what holds some words
    #[command(alias = "recall")]
    List { words: Vec<String> },
    /// Keep a preference
    Remember { key: String, value: String },
    /// Keep a note
    Note { text: String },
    /// Forget the preference with this key, or the one entry that holds this text
    Forget { text: String },
    /// Forget everything
    Clear,
}

impl Command {
    pub fn run(self) -> Result<()> {
        let Self::Memory { json, verb } = self;
        let mut query = String::new();
        let text = match verb.unwrap_or(Verb::List { words: Vec::new() }) {
            Verb::List { words } => {
                query = words.join(" ");
                Memory::load()?.recall(&query)
            }
            Verb::Remember { key, value } => Memory::update(|memory| memory.remember(&key, &value))?,
            Verb::Note { text } => Memory::update(|memory| memory.note(&text))?,
            Verb::Forget { text } => Memory::update(|memory| memory.forget(&text))?,
            Verb::Clear => Memory::clear().map(|()| "Forgot everything".into())?,
        };
        match text {
            _ if json => out!("{}", serde_json::to_string(&Memory::load()?.matching(&query))?),
            text if text.is_empty() => eprintln!("Nothing is remembered."),
            text => out!("{}", printable_lines(&text)),
        }
        Ok(())
    }
}
