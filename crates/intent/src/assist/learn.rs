//! What one request leaves for the next: an offer to keep its wording, or a question.

use std::path::PathBuf;

use omatron_grammar::commands::{Definition, file};
use omatron_grammar::{Grammar, words};
use omatron_protocol::Action;
use omatron_protocol::action::agent::Learn;
use omatron_protocol::action::memory::{Memory, MemoryVerb};
use omatron_service::{files, jsonc, paths};
use serde::{Deserialize, Serialize};

use crate::plan::Plan;

pub const HINT: &str = "\nSay \"keep that\" to make these words an offline phrase.";
const STANDS_FOR_SECONDS: u64 = 120;

/// On disk, since the service may exit between the two requests.
#[derive(Default, Serialize, Deserialize)]
pub struct Pending {
    pub offer: Option<Action>,
    pub asked: Option<Asked>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    pub request: String,
    pub word: String,
    pub question: String,
}

fn path() -> PathBuf {
    paths::runtime().join("pending.json")
}

impl Pending {
    pub fn load() -> Self {
        let age =
            path().metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        let fresh = age.is_some_and(|age| age.as_secs() < STANDS_FOR_SECONDS);
        fresh.then(|| jsonc::load(&path()).ok()).flatten().unwrap_or_default()
    }

    pub fn save(&self) {
        if let Err(error) = files::write(&path(), serde_json::json!(self).to_string()) {
            log::warn!("{error:#}");
        }
    }
}

impl Asked {
    pub fn preference(&self, reply: &str) -> Option<Action> {
        let text = Some(reply.trim_end_matches(['.', ' ']).into());
        (!self.word.is_empty())
            .then(|| Memory { action: MemoryVerb::Remember, key: Some(self.word.clone()), text }.into())
    }
}

pub fn asks_to_keep(text: &str) -> bool {
    let said = words::split(text);
    let mut said = words::texts(&said);
    said.retain(|word| !["please", "yes", "ok", "okay"].contains(word));
    matches!(
        said[..],
        ["keep" | "learn", "that" | "this" | "it"]
            | ["keep" | "learn" | "save", "that" | "this", "phrase" | "wording"]
    )
}

/// The action that makes `wording` a phrase for `plan`, if the plan would mean the same another day.
pub fn phrase(wording: &str, plan: &Plan, grammar: &Grammar) -> Option<Action> {
    // Its words alone, so that no bracket is read as part of a template.
    let phrase = words::texts(&words::split(wording)).join(" ");
    let id = file::id_for(&phrase);
    let names_an_address = serde_json::json!(plan.actions).to_string().contains(":\"0x");
    let is_dated = plan.actions.iter().any(|action| matches!(action, Action::Schedule(_)));
    if names_an_address || is_dated || id.is_empty() || grammar.command(&id).is_some() {
        return None;
    }
    let definition = Definition {
        phrases: vec![phrase],
        description: plan.actions.iter().map(|action| action.describe()).collect::<Vec<_>>().join("; "),
        actions: plan.actions.clone(),
        destructive: plan.confirm,
        ..Definition::default()
    };
    Some(Learn { id, command: serde_json::json!(definition) }.into())
}
