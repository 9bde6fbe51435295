//! The built-in intents, declared in `catalogue/*.toml`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::phrasebook::{Draft, Intent, Source};
use crate::role::{self, Role};
use crate::template::SlotSpecs;

/// A file may use the rules of the files before it.
const FILES: [&str; 8] = [
    include_str!("../catalogue/common.toml"),
    include_str!("../catalogue/windows.toml"),
    include_str!("../catalogue/apps.toml"),
    include_str!("../catalogue/media.toml"),
    include_str!("../catalogue/audio.toml"),
    include_str!("../catalogue/system.toml"),
    include_str!("../catalogue/input.toml"),
    include_str!("../catalogue/schedule.toml"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// Each is `name = template`.
    rules: Vec<String>,
    intent: BTreeMap<String, Declared>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    does: String,
    examples: Vec<String>,
    #[serde(default)]
    phrases: Vec<String>,
    /// The name of a thing that is turned on and off, which gives it those phrases.
    switch: Option<String>,
    /// A phrase that would mean something else beside another step.
    alone: Option<String>,
    /// Sentences that fit a phrase but mean something else.
    #[serde(default)]
    unless: Vec<String>,
    /// What may follow a step of this intent as another one, without its verb: "open Firefox and Discord".
    sequel: Option<String>,
}

pub fn builtins() -> Draft {
    let mut draft = Draft::default();
    FILES.iter().try_for_each(|text| add(&mut draft, text)).expect("tests load the built-in catalogue");
    draft.frame = ["<lead>", "<tail>", "<connector>"]
        .map(|rule| draft.compiler.compile(rule, &SlotSpecs::new()).expect("common.toml defines it"))
        .into();
    draft
}

fn add(draft: &mut Draft, text: &str) -> Result<()> {
    let file: File = toml::from_str(text)?;
    let no_slots = SlotSpecs::new();
    for rule in &file.rules {
        let (name, template) =
            rule.split_once(" = ").with_context(|| format!("the rule \"{rule}\" has no name"))?;
        draft.compiler.define(name, template, &no_slots)?;
    }
    for (id, Declared { does, examples, phrases, switch, alone, unless, sequel }) in file.intent {
        let unless = unless
            .iter()
            .map(|template| draft.compiler.compile(template, &no_slots))
            .collect::<Result<_>>()?;
        let intent =
            Intent { id, description: does, source: Source::Builtin, examples, slots: Vec::new(), unless };
        let index = draft.next_index();
        let role = if sequel.is_some() { Role::Verb(index) } else { Role::Whole };
        let mut templates: Vec<_> = switch.iter().flat_map(|thing| role::switch_templates(thing)).collect();
        templates.extend(phrases.into_iter().map(|phrase| (role, phrase)));
        templates.extend(alone.map(|phrase| (Role::Alone, phrase)));
        templates.extend(sequel.map(|phrase| (Role::Sequel(index), phrase)));
        draft.add(intent, &templates, &no_slots, |_| Ok(()))?;
    }
    Ok(())
}
