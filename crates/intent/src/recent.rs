//! What follow-ups refer to. It outlives the service in the runtime folder, and ends with the login.

use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use omatron_grammar::{Step, number, words};
use omatron_protocol::action::input::MouseVerb;
use omatron_protocol::action::system::{Control, Level, System};
use omatron_protocol::action::window::{ChangeWindow, WindowVerb};
use omatron_protocol::{Action, Error, Outcome};
use omatron_service::{files, paths};
use serde::{Deserialize, Serialize};

use crate::actions::LEVEL_STEP;
use crate::plan::Plan;

/// After this, "again" and "more" are more likely meant for someone else.
const FOLLOW_UP_WITHIN: SignedDuration = SignedDuration::from_mins(5);
const UNDOS_KEPT: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recent {
    at: Timestamp,
    last: Vec<Action>,
    last_was_confirmed: bool,
    /// The action that "more" carries on.
    trend: Option<Action>,
    /// For each reversible request, oldest first, the actions that reverse it.
    undos: Vec<Vec<Action>>,
    /// The readings of a tie that the next request may choose among.
    tied: Vec<Vec<Kept>>,
}

/// A step with the ids that its own JSON leaves out.
#[derive(Debug, Serialize, Deserialize)]
struct Kept(Step, std::collections::BTreeMap<String, String>);

fn path() -> PathBuf {
    paths::runtime().join("recent.json")
}

impl Recent {
    pub fn load() -> Self {
        let text = files::read(&path()).ok().flatten();
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }

    pub fn save(&self) {
        if let Err(error) =
            serde_json::to_vec(self).map_err(Into::into).and_then(|json| files::write(&path(), json))
        {
            log::warn!("{error:#}");
        }
    }

    fn is_fresh(&self) -> bool {
        Timestamp::now().duration_since(self.at) < FOLLOW_UP_WITHIN
    }

    /// The last request, and whether it had to be confirmed.
    pub fn again(&self) -> Result<(Vec<Action>, bool)> {
        if self.last.is_empty() || !self.is_fresh() {
            bail!(Error::not_understood("There is no recent request to repeat."));
        }
        Ok((self.last.clone(), self.last_was_confirmed))
    }

    /// One more step the way that the last request went, or with -1 a step back.
    pub fn further(&self, sign: i8) -> Result<Action> {
        match self.trend.as_ref().filter(|_| self.is_fresh()).and_then(|trend| continued(trend, sign)) {
            Some(action) => Ok(action),
            None => bail!(Error::not_understood(
                "More or less of what? Say \"louder\", \"dimmer\" or \"wider\" first."
            )),
        }
    }

    /// What reverses the last reversible request, or for 2 the one before it.
    pub fn undo(&self, back: usize) -> Result<Vec<Action>> {
        match self.undos.iter().nth_back(back - 1) {
            Some(actions) => Ok(actions.clone()),
            None => bail!(Error::failed("There is nothing to undo.")),
        }
    }

    /// Whatever is asked next, "again" no longer means the request before it, and a tie is settled.
    pub fn note_failure(&mut self) {
        *self = Self { undos: std::mem::take(&mut self.undos), ..Self::default() };
    }

    pub fn note_done(&mut self, plan: &Plan, outcomes: &[Outcome], by_person: bool) {
        let is_follow_up = |intent: &String| intent.starts_with("followup.");
        let trend = if plan.intents.iter().all(is_follow_up) {
            self.trend.take()
        } else {
            plan.actions.last().cloned()
        };
        self.note_failure();
        self.undos.truncate(self.undos.len().saturating_sub(plan.undoes));
        let reversible = outcomes.iter().zip(&plan.intents).filter(|(_, intent)| *intent != "followup.undo");
        let undo: Vec<Action> = reversible.rev().filter_map(|(outcome, _)| outcome.undo.clone()).collect();
        self.undos.extend(Some(undo).filter(|undo| !undo.is_empty()));
        self.undos.drain(..self.undos.len().saturating_sub(UNDOS_KEPT));
        // "Again" runs as the person, so it must never repeat what a model proposed.
        if by_person && plan.undoes == 0 {
            (self.at, self.last, self.last_was_confirmed) =
                (Timestamp::now(), plan.actions.clone(), plan.confirm);
            self.trend = trend;
        }
    }

    /// An undo that fails, as for a window that is gone, must not stand before the older ones for ever.
    pub fn drop_undos(&mut self, count: usize) {
        self.undos.truncate(self.undos.len().saturating_sub(count));
    }

    pub fn note_tie(&mut self, readings: &[Vec<Step>]) {
        self.note_failure();
        let keep = |step: &Step| Kept(step.clone(), step.ids.clone());
        (self.at, self.tied) =
            (Timestamp::now(), readings.iter().map(|steps| steps.iter().map(keep).collect()).collect());
    }

    /// The reading that "two", "number two" or "the second one" chooses.
    pub fn chosen(&self, text: &str) -> Option<Vec<Step>> {
        if self.tied.is_empty() || !self.is_fresh() || text.len() > 100 {
            return None;
        }
        let split = words::split(text);
        let mut said = words::texts(&split);
        said.retain(|word| !words::is_filler(word) && !["number", "option"].contains(word));
        let (place, used) = number::ordinal(&said).or_else(|| number::cardinal(&said))?;
        let reading = self
            .tied
            .get((place as usize).checked_sub(1)?)
            .filter(|_| matches!(said[used..], [] | ["one"]))?;
        Some(reading.iter().map(|Kept(step, ids)| Step { ids: ids.clone(), ..step.clone() }).collect())
    }
}

fn continued(action: &Action, sign: i8) -> Option<Action> {
    let level = |level: &Level| match level {
        Level::By(step) => Level::By(sign * step.signum() * LEVEL_STEP),
        Level::To(_) => Level::By(sign * LEVEL_STEP),
    };
    Some(match action {
        Action::System(System { control: Control::Volume(last) }) => Control::Volume(level(last)).into(),
        Action::System(System { control: Control::Brightness(last) }) => {
            Control::Brightness(level(last)).into()
        }
        Action::Window(change) if change.action == WindowVerb::Resize && change.relative => {
            let signed = |by: Option<i32>| by.map(|by| by * i32::from(sign));
            ChangeWindow { x: signed(change.x), y: signed(change.y), ..change.clone() }.into()
        }
        Action::Mouse(mouse) if mouse.action == MouseVerb::Scroll => {
            let mut mouse = mouse.clone();
            mouse.amount = mouse.amount.map(|pages| pages * f64::from(sign));
            mouse.into()
        }
        _ => return None,
    })
}
