//! The template language: `(either|or)`, `[optional]`, `[repeated]...`, `<rule>`, `{slot}`,
//! `{slot:type}` and `{slot=constant}`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::pattern::{Pattern, Vocabulary};
use crate::slot::{Slot, SlotKind, SlotSpec};
use crate::{number, words};

const MAX_TEMPLATE_BYTES: usize = 2000;
const MAX_DEPTH: usize = 16;

pub type SlotSpecs = BTreeMap<String, SlotSpec>;

#[derive(Default)]
pub struct Compiler {
    pub vocabulary: Vocabulary,
    rules: HashMap<String, Pattern>,
}

impl Compiler {
    /// A rule may use only the rules defined before it, so none can loop.
    pub fn define(&mut self, name: &str, template: &str, slots: &SlotSpecs) -> Result<()> {
        let pattern = self.compile(template, slots)?;
        self.rules.insert(name.into(), pattern);
        Ok(())
    }

    /// A command sees only its own rules, so that the built-in ones are free to change.
    pub fn forget_rules(&mut self) {
        self.rules.clear();
    }

    pub fn compile(&mut self, template: &str, slots: &SlotSpecs) -> Result<Pattern> {
        ensure!(template.len() <= MAX_TEMPLATE_BYTES, "a phrase is longer than {MAX_TEMPLATE_BYTES} bytes");
        let mut reader = Reader { compiler: self, slots, rest: template, depth: 0 };
        reader.choice(None).with_context(|| format!("in the phrase \"{template}\""))
    }

    /// Filler is optional in a template as in speech, unless nothing follows it: "plan a" is not "plan".
    fn literal(&mut self, text: &str, is_followed: bool, parts: &mut Vec<Pattern>) {
        if text.bytes().all(|byte| byte == b' ') {
            return;
        }
        let split = words::split(text);
        let mut rest = &words::texts(&split)[..];
        while let Some(word) = rest.first() {
            let (pattern, used) = match number::cardinal(rest) {
                Some((value, used)) => (Pattern::Number(value), used),
                None => (Pattern::word(&[self.vocabulary.add(word)]), 1),
            };
            rest = &rest[used..];
            let is_optional = used == 1 && words::is_filler(word) && (is_followed || !rest.is_empty());
            parts.push(if is_optional { pattern.optional() } else { pattern });
        }
    }
}

struct Reader<'a> {
    compiler: &'a mut Compiler,
    slots: &'a SlotSpecs,
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn choice(&mut self, closer: Option<char>) -> Result<Pattern> {
        self.depth += 1;
        ensure!(self.depth <= MAX_DEPTH, "brackets nest more than {MAX_DEPTH} deep");
        let (mut options, mut parts) = (Vec::new(), Vec::new());
        loop {
            let end =
                self.rest.find(['(', ')', '[', ']', '{', '}', '<', '>', '|']).unwrap_or(self.rest.len());
            let (text, after) = self.rest.split_at(end);
            let mark = after.chars().next();
            self.rest = after.get(1..).unwrap_or_default();
            self.compiler.literal(text, matches!(mark, Some('(' | '[' | '{' | '<')), &mut parts);
            match mark {
                Some('(') => parts.push(self.choice(Some(')'))?),
                Some('[') => parts.push(self.optional()?),
                Some('<') => parts.push(self.rule()?),
                Some('{') => parts.push(self.slot()?),
                Some('|') => options.push(Pattern::sequence(std::mem::take(&mut parts))),
                _ if mark == closer => break,
                Some(stray) => bail!("\"{stray}\" closes nothing"),
                None => bail!("a bracket is never closed"),
            }
        }
        self.depth -= 1;
        options.push(Pattern::sequence(parts));
        Ok(Pattern::choice(options))
    }

    fn optional(&mut self) -> Result<Pattern> {
        let inside = self.choice(Some(']'))?;
        let Some(rest) = self.rest.strip_prefix("...") else { return Ok(inside.optional()) };
        ensure!(!inside.captures(), "a repeated part cannot hold a slot");
        self.rest = rest;
        Ok(Pattern::Repeat(Arc::new(inside)))
    }

    fn until(&mut self, closer: char) -> Result<&'a str> {
        let (inside, rest) =
            self.rest.split_once(closer).with_context(|| format!("\"{closer}\" is missing"))?;
        self.rest = rest;
        Ok(inside.trim())
    }

    fn rule(&mut self) -> Result<Pattern> {
        let name = self.until('>')?;
        self.compiler.rules.get(name).cloned().with_context(|| format!("there is no rule <{name}>"))
    }

    fn slot(&mut self) -> Result<Pattern> {
        let inside = self.until('}')?;
        let (name, detail) = inside.split_at(inside.find([':', '=']).unwrap_or(inside.len()));
        ensure!(
            crate::slot::is_name(name),
            "\"{{{inside}}}\" is no slot: a name has only letters, digits and _"
        );
        let constant = |value: Value| Pattern::Constant(Arc::new((name.into(), value)));
        if let Some(value) = detail.strip_prefix('=') {
            return Ok(constant(serde_json::from_str(value).unwrap_or_else(|_| value.into())));
        }
        let kind = match (detail.strip_prefix(':'), self.slots.get(name)) {
            (Some(kind), _) => SlotKind::named(kind)?,
            (None, Some(spec)) if spec.kind == "enum" => {
                ensure!(!spec.options.is_empty(), "the enum slot {{{name}}} has no options");
                let options = spec.options.iter().map(|option| {
                    let mut parts = Vec::new();
                    self.compiler.literal(option, false, &mut parts);
                    ensure!(!parts.is_empty(), "an option of {{{name}}} has no words");
                    parts.push(constant(option.as_str().into()));
                    Ok(Pattern::sequence(parts))
                });
                return Ok(Pattern::choice(options.collect::<Result<_>>()?));
            }
            (None, Some(spec)) => spec.kind()?,
            (None, None) => SlotKind::Word,
        };
        Ok(Pattern::Slot(Arc::new(Slot { name: name.into(), kind })))
    }
}
