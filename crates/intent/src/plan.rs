//! From steps to the actions that Policy is asked for. No I/O.

use std::collections::BTreeMap;

use anyhow::Result;
use omatron_grammar::commands::{Command, Run};
use omatron_grammar::{Grammar, Step, plain};
use omatron_protocol::Action;
use omatron_protocol::action::launch::{Launch, RunCommand};
use omatron_protocol::action::window::{ChangeWindow, WindowVerb};
use omatron_service::settings::command::Confirm;
use wildmatch::WildMatch;

use crate::actions::{self, Slots};
use crate::here::Here;
use crate::jobs;
use crate::recent::Recent;

#[derive(Debug, Default)]
pub struct Plan {
    pub actions: Vec<Action>,
    /// For each action, the intent that it came from.
    pub intents: Vec<String>,
    pub confirm: bool,
    /// How many earlier requests it reverses.
    pub undoes: usize,
}

/// Whether planning these steps takes a look at the desktop.
pub fn needs_here(steps: &[Step], grammar: &Grammar) -> bool {
    const PLACED: [&str; 4] =
        ["workspace.gather", "workspace.toMonitor", "workspace.focusMonitor", "window.toMonitor"];
    steps.iter().any(|step| {
        PLACED.contains(&step.intent.as_str()) || command(step, grammar).is_some_and(|c| c.definition.window)
    })
}

fn command<'a>(step: &Step, grammar: &'a Grammar) -> Option<&'a Command> {
    grammar.command(if step.intent == "command.run" { step.ids.get("command")? } else { &step.intent })
}

impl Plan {
    pub fn new(steps: &[Step], grammar: &Grammar, recent: &Recent, here: &Here) -> Result<Self> {
        let settings = &grammar.settings()?.command;
        let mut plan = Self::default();
        for step in steps {
            let mut intent = &step.intent;
            let actions = match (step.intent.as_str(), command(step, grammar)) {
                (_, Some(command)) => {
                    plan.confirm |= command.definition.destructive;
                    intent = &command.id;
                    command_actions(command, step, here)?
                }
                ("followup.undo", _) => {
                    plan.undoes += 1;
                    recent.undo(plan.undoes)?
                }
                ("followup.again", _) => {
                    let (actions, confirm) = recent.again()?;
                    plan.confirm |= confirm;
                    actions
                }
                ("followup.more", _) => vec![recent.further(1)?],
                ("followup.less", _) => vec![recent.further(-1)?],
                ("routine.set", _) if !step.later.is_empty() => {
                    let later = Self::new(&step.later, grammar, recent, &Here::default())?;
                    plan.confirm |= later.confirm;
                    vec![jobs::routine(Slots(step), later.actions)?]
                }
                // The end is scheduled first, so that a time which is refused leaves the sound on.
                ("audio.mute", _) => {
                    jobs::unmute_later(Slots(step))?.into_iter().chain([actions::of(step, here)?]).collect()
                }
                ("job.cancel", _) => {
                    plan.confirm |= step.slots.contains_key("all");
                    vec![actions::of(step, here)?]
                }
                _ => vec![actions::of(step, here)?],
            };
            plan.confirm |= match settings.confirm {
                Confirm::Never => false,
                Confirm::DestructiveOnly => {
                    settings.confirm_intents.iter().any(|glob| WildMatch::new(glob).matches(intent))
                }
                Confirm::Always => true,
            };
            plan.intents.extend(actions.iter().map(|_| intent.clone()));
            plan.actions.extend(actions);
        }
        Ok(plan)
    }
}

fn command_actions(command: &Command, step: &Step, here: &Here) -> Result<Vec<Action>> {
    let definition = &command.definition;
    if definition.run.is_none() && !definition.actions.is_empty() {
        return Ok(definition.actions.clone());
    }
    let mut slots = BTreeMap::new();
    if step.intent == command.id {
        let value = |(name, value): (&String, _)| {
            (name.clone(), Slots(step).optional_id(name).unwrap_or_else(|| plain(value)))
        };
        slots.extend(step.slots.iter().map(value));
    }
    if definition.window {
        slots.insert("window".into(), here.window()?.to_string());
    }
    // The two programs that `voice-intents.json` reserves.
    let name = || command.argv(&slots).map(|argv| argv[1..].join(" "));
    Ok(vec![match &definition.run {
        Some(Run::Argv(argv)) if argv[0] == "__launch__" => {
            Launch { app: name()?, ..Launch::default() }.into()
        }
        Some(Run::Argv(argv)) if argv[0] == "__closewindow__" => {
            ChangeWindow::new(Some(name()?), WindowVerb::Close).into()
        }
        _ => RunCommand { id: command.id.clone(), slots }.into(),
    }])
}
