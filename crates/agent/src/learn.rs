//! Saves a command that the person has approved.

use anyhow::Result;
use omatron_grammar::commands::{Command, file};
use omatron_protocol::Outcome;
use omatron_protocol::action::agent::Learn;

pub fn save(Learn { id, command }: Learn) -> Result<Outcome> {
    let command = Command::new(id, serde_json::from_value(command)?);
    file::set(std::slice::from_ref(&command), false)?;
    let phrase = command.definition.phrases.first().unwrap_or(&command.id);
    Ok(Outcome::done(format!("Saved. \"{phrase}\" now works offline")))
}
