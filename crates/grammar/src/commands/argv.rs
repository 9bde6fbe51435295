//! From a command and its slot values to an argv. A value is only ever an argument.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use super::{Command, Lang, Run};
use crate::slot;

/// Programs that run an argument as source code.
const INTERPRETERS: &[&str] =
    &["sh", "bash", "zsh", "dash", "fish", "python", "python3", "node", "ruby", "perl", "lua"];
const COMPOSITORS: &[&str] = &["hyprctl", "swaymsg"];

/// Splits off the text before the first `{name}`, the name, and the rest. Other braces, as in Lua tables, are text.
fn next_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(at, _)| {
        let (name, rest) = text[at + 1..].split_once('}')?;
        (slot::is_name(name) && !text[..at].ends_with(['$', '%'])).then_some((&text[..at], name, rest))
    })
}

pub fn placeholders(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (_, name, rest) = next_placeholder(text)?;
        text = rest;
        Some(name)
    })
}

fn is_source(before: &[String]) -> bool {
    let runs = |programs: &[&str]| {
        before.iter().any(|part| programs.contains(&part.rsplit('/').next().unwrap_or(part)))
    };
    let follows_flag = before.last().is_some_and(|flag| flag.starts_with('-') && flag.ends_with(['c', 'e']));
    runs(COMPOSITORS) || (runs(INTERPRETERS) && follows_flag)
}

impl Command {
    /// What to run for these slot values. They are checked, since a model may have chosen them.
    pub fn argv(&self, values: &BTreeMap<String, String>) -> Result<Vec<String>> {
        let slots = self.slots()?;
        for (name, value) in values {
            match slots.iter().find(|slot| slot.name == *name) {
                Some(slot) => drop(slot.check(value)?),
                None if self.definition.window && name == "window" => {
                    value.parse::<omatron_protocol::desktop::WindowId>().map_err(anyhow::Error::msg)?;
                }
                None => bail!("the command \"{}\" has no slot \"{name}\"", self.id),
            }
        }
        if let Some(Run::Script(script)) = &self.definition.run {
            let start: &[&str] = match self.definition.lang.unwrap_or(Lang::Bash) {
                Lang::Bash => &["bash", "-c", script, &self.id],
                Lang::Python => &["python3", "-c", script],
                Lang::Node => &["node", "-e", script, "--"],
                Lang::Ruby => &["ruby", "-e", script, "--"],
            };
            let names =
                slots.iter().map(|slot| slot.name.as_str()).chain(self.definition.window.then_some("window"));
            let arguments = names.map(|name| values.get(name).cloned().unwrap_or_default());
            return Ok(start.iter().map(|part| part.to_string()).chain(arguments).collect());
        }
        let template = self.argv_template()?;
        ensure!(
            !template.is_empty(),
            "the command \"{}\" is a list of actions, and runs only by its phrase",
            self.id
        );
        let fill = |(index, part): (usize, &String)| {
            let (mut filled, mut rest) = (String::new(), part.as_str());
            while let Some((before, name, after)) = next_placeholder(rest) {
                let value = values
                    .get(name)
                    .with_context(|| format!("\"{}\" needs a value for {{{name}}}", self.id))?;
                let is_declared = slots.iter().any(|slot| slot.name == name && slot.kind.is_none());
                let is_plain = value.chars().all(|c| c.is_alphanumeric() || " ._-".contains(c));
                ensure!(
                    is_declared || is_plain || !is_source(&template[..index]),
                    "\"{}\" puts {{{name}}} into source code, where only letters and digits are safe; \
                     make it a script, which gets its slots as arguments",
                    self.id
                );
                filled.extend([before, value]);
                rest = after;
            }
            Ok(filled + rest)
        };
        template.iter().enumerate().map(fill).collect()
    }
}
