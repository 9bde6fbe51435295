//! The phrase matcher and the catalogue of what can be said.
//!
//! [`Grammar`] is the way in. Text is split into words (`words`), run through compiled templates (`template`,
//! `pattern`), and the readings are ranked and chained (`matcher`), all without I/O.

pub mod apps;
mod catalogue;
pub mod commands;
mod directory;
mod ear;
mod grammar;
mod matcher;
mod names;
pub mod number;
mod parse;
mod pattern;
mod phrasebook;
mod repair;
mod role;
mod slot;
mod spelled;
mod suggest;
mod template;
#[cfg(test)]
mod tests;
pub mod time;
mod utterance;
mod windows;
pub mod words;

pub use grammar::Grammar;
pub use matcher::{MAX_BYTES, MAX_STEPS};
pub use names::NameKind;
pub use parse::{Parse, Step, UnknownName, plain};
pub use phrasebook::{Intent, SlotInfo, Source};
pub use slot::{SlotKind, SlotSpec};
pub use utterance::MAX_WORDS;
