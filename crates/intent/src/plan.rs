//! From steps to the actions that Policy is asked for. No I/O.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use omatron_grammar::commands::{Command, Run};
use omatron_grammar::{Grammar, Step, plain};
use omatron_protocol::Action;
use omatron_protocol::action::launch::{Launch, RunCommand};
use omatron_protocol::action::window::{ChangeWindow, WindowVerb};
use omatron_protocol::desktop::{Survey, WindowId};
use omatron_service::settings::command::Confirm;
use wildmatch::WildMatch;

use crate::actions::{self, Slots};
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

/// What "this window" and "here" mean.
#[derive(Debug, Default)]
pub struct Here {
    window: Option<WindowId>,
    workspace: Option<String>,
}

impl Here {
    pub fn is_needed(steps: &[Step], grammar: &Grammar) -> bool {
        steps.iter().any(|step| {
            step.intent == "workspace.gather" || command(step, grammar).is_some_and(|c| c.definition.window)
        })
    }

    pub fn new(survey: &Survey, focus_at_key_press: Option<WindowId>) -> Self {
        let window = match focus_at_key_press {
            Some(address) => survey.windows.iter().find(|window| window.address == address),
            None => survey.focused(),
        };
        let monitor = survey.monitors.iter().find(|monitor| monitor.focused);
        Self {
            window: window.map(|window| window.address),
            workspace: monitor.map(|m| m.workspace.name.clone()),
        }
    }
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
                    jobs::unmute_later(Slots(step))?.into_iter().chain([actions::of(step)?]).collect()
                }
                ("job.cancel", _) => {
                    plan.confirm |= step.slots.contains_key("all");
                    vec![actions::of(step)?]
                }
                ("workspace.gather", _) if !step.slots.contains_key("n") => {
                    let mut step = step.clone();
                    step.slots.insert(
                        "n".into(),
                        here.workspace.clone().context("no workspace has the focus")?.into(),
                    );
                    vec![actions::of(&step)?]
                }
                _ => vec![actions::of(step)?],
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
        slots.insert(
            "window".into(),
            here.window.context("the window that had the focus is gone")?.to_string(),
        );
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
