//! What a request came to.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::names::NameKind;

/// One intent with its values. A request is one step or a chain of them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Step {
    pub intent: String,
    /// A name appears by its label.
    pub slots: Map<String, Value>,
    /// For each slot that holds a name, the id of what it names.
    #[serde(skip)]
    pub ids: BTreeMap<String, String>,
    /// The steps of its `request` slot, if it has one.
    #[serde(skip)]
    pub later: Vec<Step>,
    /// The template that matched.
    #[serde(skip)]
    pub template: Arc<str>,
}

/// A slot's value as an argument: a string without its quotes.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl PartialEq for Step {
    fn eq(&self, other: &Self) -> bool {
        self.intent == other.intent && self.slots == other.slots
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct UnknownName {
    pub kind: NameKind,
    /// The name, and the request before and after it, as they were written.
    pub name: String,
    pub before: String,
    pub after: String,
}

impl UnknownName {
    /// The same request with another name.
    pub fn with(&self, name: &str) -> String {
        [&self.before, name, &self.after].join(" ").trim().into()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Parse {
    Steps(Vec<Step>),
    /// Several readings are equally good.
    Tie(Vec<Vec<Step>>),
    /// The words fit a phrase, but a name in them means nothing here.
    Unknown(UnknownName),
    /// The answer depends on the open windows or the keybindings, which were not given.
    NeedsDesktop,
    Miss,
    Empty,
    TooLong,
}

impl Parse {
    pub fn steps(&self) -> &[Step] {
        if let Self::Steps(steps) = self { steps } else { &[] }
    }

    /// Whether it is worth parsing again once the windows and keybindings are known.
    pub fn may_change_with_desktop(&self) -> bool {
        matches!(self, Self::NeedsDesktop | Self::Unknown(_) | Self::Miss)
    }

    /// Whether the text has the form of a command, though it may take a question or a look at the desktop to run.
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Steps(_) | Self::Tie(_) | Self::NeedsDesktop)
    }
}
