//! Every intent that can be said, compiled and indexed by word.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::Value;

use crate::pattern::Pattern;
use crate::repair::Lexicon;
use crate::role::Role;
use crate::slot::SlotKind;
use crate::template::{Compiler, SlotSpecs};
use crate::utterance::Utterance;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Builtin,
    User,
    Plugin(String),
}

/// Something that can be asked for, with the ways to ask.
#[derive(Debug, Clone, Serialize)]
pub struct Intent {
    pub id: String,
    pub description: String,
    pub source: Source,
    /// Whole sentences for built-ins, and the templates themselves for commands.
    pub examples: Vec<String>,
    pub slots: Vec<SlotInfo>,
    #[serde(skip)]
    pub(crate) unless: Vec<Pattern>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SlotInfo {
    pub name: String,
    /// Absent when the slot takes only `options`.
    #[serde(rename = "type", serialize_with = "kind_name")]
    pub kind: Option<SlotKind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<Value>,
}

impl SlotInfo {
    /// The value for a text that did not come through a phrase, if this slot can hold it.
    pub(crate) fn check(&self, text: &str) -> Result<Value> {
        let value = match self.kind {
            None => self.options.iter().find(|option| crate::parse::plain(option) == text).cloned(),
            Some(kind) => kind.value_of(text),
        };
        value.with_context(|| match self.kind {
            None => {
                format!("{} must be one of {}, not \"{text}\"", self.name, Value::from(self.options.clone()))
            }
            Some(kind) => format!("\"{text}\" is not a {} that {} can take", kind.name(), self.name),
        })
    }
}

fn kind_name<S: serde::Serializer>(kind: &Option<SlotKind>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(kind.map_or("enum", SlotKind::name))
}

pub(crate) struct Phrase {
    pub intent: usize,
    pub role: Role,
    pub template: Arc<str>,
    pub pattern: Pattern,
}

#[derive(Default)]
pub(crate) struct Draft {
    pub compiler: Compiler,
    /// The lead, tail and connector rules.
    pub frame: Option<[Pattern; 3]>,
    ids: HashSet<String>,
    intents: Vec<Intent>,
    phrases: Vec<Phrase>,
}

impl Draft {
    pub fn check_id_is_free(&self, id: &str) -> Result<()> {
        ensure!(!self.ids.contains(id), "a built-in or an earlier command has that id");
        Ok(())
    }

    /// Adds all of an intent's phrases, or none if they or `check` fail. Answers with its slots.
    pub fn add(
        &mut self,
        mut intent: Intent,
        templates: &[(Role, String)],
        slots: &SlotSpecs,
        check: impl FnOnce(&[SlotInfo]) -> Result<()>,
    ) -> Result<&[SlotInfo]> {
        ensure!(!templates.is_empty(), "it has no phrase");
        let mut phrases = Vec::with_capacity(templates.len());
        for (role, template) in templates {
            let pattern = self.compiler.compile(template, slots)?;
            ensure!(!pattern.can_be_empty(), "the phrase \"{template}\" needs a word that is not optional");
            pattern.for_each_capture(&mut |capture| note_slot(&mut intent.slots, capture));
            phrases.push(Phrase {
                intent: self.next_index(),
                role: *role,
                template: template.as_str().into(),
                pattern,
            });
        }
        check(&intent.slots)?;
        self.ids.insert(intent.id.clone());
        self.phrases.append(&mut phrases);
        Ok(&self.intents.push_mut(intent).slots)
    }

    pub fn next_index(&self) -> usize {
        self.intents.len()
    }

    pub fn finish(self) -> Phrasebook {
        let [lead, tail, connector] = self.frame.expect("only a draft of the built-ins is finished");
        let mut by_word = vec![Vec::new(); self.compiler.vocabulary.words().len()];
        let mut unindexed = Vec::new();
        for (index, phrase) in self.phrases.iter().enumerate() {
            match phrase.pattern.key_words(&self.compiler.vocabulary) {
                Some((_, ids)) => ids.into_iter().for_each(|id| by_word[id as usize].push(index)),
                None => unindexed.push(index),
            }
        }
        let Self { compiler, intents, phrases, .. } = self;
        Phrasebook {
            compiler,
            intents,
            phrases,
            by_word,
            unindexed,
            lead,
            tail,
            connector,
            lexicon: OnceLock::new(),
        }
    }
}

fn note_slot(slots: &mut Vec<SlotInfo>, capture: &Pattern) {
    let (name, kind, option) = match capture {
        Pattern::Slot(slot) => (&slot.name, Some(slot.kind), None),
        Pattern::Constant(constant) => (&constant.0, None, Some(&constant.1)),
        _ => return,
    };
    let index = slots.iter().position(|slot| slot.name == *name).unwrap_or_else(|| {
        slots.push(SlotInfo { name: name.clone(), kind, options: Vec::new() });
        slots.len() - 1
    });
    let slot = &mut slots[index];
    slot.kind = slot.kind.or(kind);
    match option {
        _ if slot.kind.is_some() => slot.options.clear(),
        Some(option) if !slot.options.contains(option) => slot.options.push(option.clone()),
        _ => {}
    }
}

pub(crate) struct Phrasebook {
    pub compiler: Compiler,
    pub intents: Vec<Intent>,
    pub phrases: Vec<Phrase>,
    by_word: Vec<Vec<usize>>,
    unindexed: Vec<usize>,
    /// Politeness before and after a step, and what joins two steps.
    pub lead: Pattern,
    pub tail: Pattern,
    pub connector: Pattern,
    lexicon: OnceLock<Lexicon>,
}

impl Phrasebook {
    /// Built at the first miss.
    pub fn lexicon(&self) -> &Lexicon {
        self.lexicon.get_or_init(|| Lexicon::new(self))
    }

    /// The phrases whose key word was said, in the order declared.
    pub fn candidates(&self, said: &Utterance) -> Vec<&Phrase> {
        let mut indices = self.unindexed.clone();
        for id in said.ids.iter().flatten().flatten() {
            indices.extend(&self.by_word[*id as usize]);
        }
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|index| &self.phrases[index]).collect()
    }
}
