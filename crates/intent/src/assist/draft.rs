//! "Add a command that…" and "change my … routine": a model drafts, and the person reads it before it is saved.

use anyhow::{Context, bail, ensure};
use omatron_grammar::commands::{Command, Definition, Run, file};
use omatron_grammar::words;
use omatron_protocol::action::agent::Learn;
use omatron_protocol::action::job::{self, JobChange, Routine};
use omatron_protocol::bus::intent::Utterance;
use omatron_protocol::bus::scheduler::{ListedJob, SchedulerProxy};
use omatron_protocol::text::shorten;
use omatron_protocol::{Action, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::{self, Step};
use super::prompt::{self, Question, list, object, one_of, text};
use super::{Consultation, unusable};
use crate::requests::Intent;

const DRAFT: &str = "You draft a voice command or a scheduled routine for a Linux desktop (Omarchy, Hyprland). The \
person reads it before it is saved. Do not carry the request out. Give a short `name`. For a command give `phrases`, \
the ways to say it, in which {name:number} or {name:text} is a slot. For a routine give `when`, such as \"every \
weekday at 8:30 am\". Say what it does either as `steps`, which is better, or as a `script` in `lang`. Only a script \
can have slots, and gets them as its arguments. Set `destructive` if it is hard to take back. When changing one, give \
it whole, and keep all that you were not asked to change. If you cannot, say why in `problem`. Leave unused fields empty.";

#[derive(Debug, PartialEq)]
pub struct Wish {
    routine: bool,
    changes: bool,
}

impl Wish {
    pub fn of(text: &str) -> Option<Self> {
        let said = words::split(text);
        let mut said = words::texts(&said);
        said.retain(|word| !["please", "can", "could", "you"].contains(word));
        let noun = said.iter().position(|word| ["command", "routine"].contains(word))?;
        let is_filler = |word: &&str| {
            ["a", "me", "up", "new", "voice", "custom", "daily", "weekly", "morning"].contains(word)
        };
        let changes = match said[0] {
            "change" | "update" | "edit" | "modify" | "fix" if noun > 1 => true,
            "add" | "create" | "make" | "set" | "new" if said[1..noun].iter().all(is_filler) => false,
            _ => return None,
        };
        Some(Self { routine: said[noun] == "routine", changes })
    }

    fn noun(&self) -> &'static str {
        if self.routine { "routine" } else { "command" }
    }
}

/// A command or routine that exists.
struct Entry {
    /// What saving it again must name.
    key: String,
    names: Vec<String>,
    definition: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Draft {
    name: String,
    phrases: Vec<String>,
    when: String,
    steps: Vec<Step>,
    lang: String,
    script: String,
    destructive: bool,
    problem: String,
}

impl Intent {
    pub(super) async fn draft(
        &self,
        wish: Wish,
        with: &Consultation,
        utterance: &Utterance,
    ) -> Result<String> {
        let entries = if wish.routine { self.routines().await? } else { commands() };
        let unnamed =
            || Error::not_understood(format!("Which {} is that? Say its name as it is listed.", wish.noun()));
        let old = wish.changes.then(|| named(&entries, &utterance.text).ok_or_else(unnamed)).transpose()?;
        let draft: Draft = self.consult(with, &question(&wish, old, with, &utterance.text)).await?;
        if !draft.problem.trim().is_empty() {
            return Err(Error::not_understood(format!(
                "The model drafted nothing: {}",
                shorten(&draft.problem, 300)
            )));
        }
        self.confirm(draft.into_action(&wish, old, &entries).map_err(unusable)?, utterance).await
    }

    async fn routines(&self) -> Result<Vec<Entry>> {
        let jobs = SchedulerProxy::new(&self.service.connection).await?.list().await?.0;
        let entry = |job: ListedJob| Entry {
            definition: json!({"name": job.text, "when": job.when, "run": job.run}),
            names: vec![job.id, job.text.clone()],
            key: job.text,
        };
        Ok(jobs
            .into_iter()
            .filter(|job| job.kind == Some(job::Kind::Routine) && job.recurrent)
            .map(entry)
            .collect())
    }
}

fn commands() -> Vec<Entry> {
    let entry = |command: Command| Entry {
        names: [command.id.clone(), command.label().into()]
            .into_iter()
            .chain(command.definition.phrases.clone())
            .collect(),
        definition: json!(command.definition),
        key: command.id,
    };
    file::load().commands.into_iter().map(entry).collect()
}

/// The one entry that "change my … command" names. Only it is sent, since a script may hold a secret.
fn named<'a>(entries: &'a [Entry], request: &str) -> Option<&'a Entry> {
    let words_of =
        |text: &str| words::texts(&words::split(text)).into_iter().map(String::from).collect::<Vec<_>>();
    let mut name: Vec<_> =
        words_of(request).into_iter().skip_while(|word| word != "my" && word != "the").skip(1).collect();
    name.truncate(name.iter().position(|word| word == "command" || word == "routine")?);
    let only = |fits: &dyn Fn(Vec<String>) -> bool| {
        let mut found = entries.iter().filter(|entry| entry.names.iter().any(|own| fits(words_of(own))));
        found.next().filter(|_| !name.is_empty() && found.next().is_none())
    };
    only(&|own| own == name).or_else(|| only(&|own| name.iter().all(|word| own.contains(word))))
}

fn question(wish: &Wish, old: Option<&Entry>, with: &Consultation, request: &str) -> Question {
    let (tools, steps) = prompt::steps(&with.usable);
    let schema = object(json!({
        "name": text(),
        "phrases": list(text()),
        "when": text(),
        "steps": steps,
        "lang": one_of(&["bash", "python", "node", "ruby"]),
        "script": text(),
        "destructive": {"type": "boolean"},
        "problem": text(),
    }));
    let present = old.map_or_default(|old| format!("\nThe {} is now: {}", wish.noun(), old.definition));
    Question {
        system: format!("{DRAFT}{}{tools}", prompt::shape(&schema)),
        request: prompt::dated(request) + &present,
        schema,
        holds: format!(
            "a request for a {}{}",
            wish.noun(),
            if old.is_some() { ", and its definition" } else { "" }
        ),
    }
}

impl Draft {
    fn into_action(self, wish: &Wish, old: Option<&Entry>, entries: &[Entry]) -> anyhow::Result<Action> {
        let key = match old {
            Some(old) => old.key.clone(),
            None if wish.routine => self.name.trim().into(),
            None => file::id_for(&self.name),
        };
        ensure!(!key.is_empty(), "it has no name");
        let is_taken = entries.iter().any(|entry| entry.key.eq_ignore_ascii_case(&key));
        ensure!(old.is_some() || !is_taken, "it would replace your {} {key:?}", wish.noun());
        let lang = if self.lang.is_empty() { "bash".into() } else { self.lang };
        let run = match (self.steps.is_empty(), self.script.trim().is_empty()) {
            (false, true) => job::Run::Actions(answer::actions(self.steps)?),
            (true, false) => job::Run::Script { lang, source: self.script },
            _ => bail!("it needs either steps or a script"),
        };
        if wish.routine {
            ensure!(!self.when.trim().is_empty(), "it has no time");
            return Ok(JobChange::Routine(Routine { run, ..Routine::new(key, self.when, Vec::new()) }).into());
        }
        // A model may add the question before a command runs, but not take it away.
        let destructive = self.destructive || old.is_some_and(|old| old.definition["destructive"] == true);
        let mut definition = Definition {
            phrases: self.phrases,
            description: self.name,
            destructive,
            ..Definition::default()
        };
        match run {
            job::Run::Actions(actions) => definition.actions = actions,
            job::Run::Script { lang, source } => {
                definition.lang =
                    Some(serde_json::from_value(lang.into()).context("its language is unknown")?);
                definition.run = Some(Run::Script(source));
            }
        }
        let command = Command::new(key, definition);
        command.slots()?;
        Ok(Learn { command: json!(command.definition), id: command.id }.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wish_for_a_command_or_routine_is_a_draft() {
        assert_eq!(
            Wish::of("Please add a new command that mutes"),
            Some(Wish { routine: false, changes: false })
        );
        assert_eq!(Wish::of("change my backup routine to nine"), Some(Wish { routine: true, changes: true }));
        for other in [
            "",
            "command",
            "add milk to my routine list",
            "what is the command for ls",
            "make a note of this command",
        ] {
            assert_eq!(Wish::of(other), None, "{other}");
        }
    }

    #[test]
    fn a_change_names_exactly_one_entry() {
        let entry = |key: &str| Entry { key: key.into(), names: vec![key.into()], definition: Value::Null };
        let entries = ["joke", "dad-joke", "night backup", "day backup"].map(entry);
        let key = |name: &str| {
            named(&entries, &format!("change my {name} command to say joke")).map(|one| one.key.as_str())
        };
        assert_eq!(
            [key("joke"), key("night"), key("backup"), key("")],
            [Some("joke"), Some("night backup"), None, None]
        );
    }
}
