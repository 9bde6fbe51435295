//! A request's way through the gate: resolve, decide, ask, record, perform.

mod ask;
mod perform;
mod record;
mod step;
mod watch;

use std::sync::{Arc, Mutex};

use omatron_protocol::action::job::{JobChange, Jobs};
use omatron_protocol::bus::gate::{ExecutorProxy, Explanation};
use omatron_protocol::rules::Verdict;
use omatron_protocol::{Action, Error, Origin, Outcome, Request, Result};
use omatron_service::{Service, switch};
use step::{Assessed, Step};
use tokio::sync::watch::Sender;
use tokio_util::sync::CancellationToken;

use crate::file::Policy;

pub struct Gate {
    pub service: Service,
    pub executor: ExecutorProxy<'static>,
    /// The file is read for every request. Only parsing the same text again is spared.
    parsed: Mutex<Option<(String, Arc<Policy>)>>,
    traffic: Sender<Traffic>,
}

/// Approvals and a model's input to the desktop exclude each other.
#[derive(Default)]
struct Traffic {
    approvals: usize,
    model_inputs: usize,
}

/// One request from a known origin.
pub struct Passage<'a> {
    pub gate: &'a Gate,
    pub request: Request,
    pub origin: Origin,
    /// The unique bus name of who sent it.
    pub sender: String,
    pub cancel: CancellationToken,
}

impl Gate {
    pub async fn new(service: Service) -> zbus::Result<Self> {
        let executor = ExecutorProxy::new(&service.connection).await?;
        Ok(Self { service, executor, parsed: Mutex::default(), traffic: Sender::default() })
    }

    /// The policy in force now, unless the kill switch is set.
    pub fn policy(&self) -> Result<Arc<Policy>> {
        switch::check()?;
        self.policy_file()
    }

    pub fn policy_file(&self) -> Result<Arc<Policy>> {
        let refusal = |error: anyhow::Error| Error::refused(format!("{error:#}"));
        let text = Policy::read().map_err(refusal)?;
        let mut parsed = self.parsed.lock().expect("no panic holds this lock");
        match &*parsed {
            Some((known, policy)) if *known == text => Ok(policy.clone()),
            _ => {
                let policy = Arc::new(Policy::of_user(&text).map_err(refusal)?);
                Ok(parsed.insert((text, policy)).1.clone())
            }
        }
    }
}

impl Passage<'_> {
    pub async fn run(&self) -> Result<Vec<Outcome>> {
        let steps = self.preview().await?;
        let approved = self.clear(&steps).await?;
        let count = steps.len();
        let mut outcomes = Vec::new();
        for (index, step) in steps.into_iter().enumerate() {
            // Time has passed or earlier steps have acted, so the preview may be out of date.
            let step = if approved || index > 0 { self.reassess(step, approved).await } else { Ok(step) };
            let outcome = async { self.perform(step?).await }.await.map_err(|error| match index {
                0 => error,
                _ => Error::new(error.kind, format!("stopped at step {} of {count}: {error}", index + 1)),
            })?;
            outcomes.push(outcome);
        }
        Ok(outcomes)
    }

    /// The person may cancel a job that the kill switch holds, which would otherwise fire at `on`.
    fn policy(&self) -> Result<Arc<Policy>> {
        if self.only_cancels_jobs() { self.gate.policy_file() } else { self.gate.policy() }
    }

    fn only_cancels_jobs(&self) -> bool {
        let cancels =
            |action: &Action| matches!(action, Action::Jobs(Jobs { change: JobChange::Cancel { .. } }));
        self.origin.is_person() && self.request.actions.iter().all(cancels)
    }

    pub async fn explain(&self) -> Result<Vec<Explanation>> {
        let policy = self.policy()?;
        let mut explanations = Vec::new();
        for (index, action) in self.request.actions.iter().enumerate() {
            let step = self.look_ahead(&policy, action, index).await?;
            explanations.push(Explanation {
                effect: step.summary(),
                verdict: step.decision.verdict,
                rule: step.decision.rule,
            });
        }
        Ok(explanations)
    }

    /// Assesses every step before any runs, so that a list is refused or approved whole.
    async fn preview(&self) -> Result<Vec<Step>> {
        let actions = &self.request.actions;
        if !(1..=Request::MAX_ACTIONS).contains(&actions.len()) {
            return Err(Error::invalid(format!(
                "a request holds from 1 to {} actions",
                Request::MAX_ACTIONS
            )));
        }
        let policy = self.policy().map_err(|error| self.record_stop(&actions[0], error))?;
        let mut steps = Vec::new();
        for (index, action) in actions.iter().enumerate() {
            steps.push(
                self.look_ahead(&policy, action, index)
                    .await
                    .map_err(|error| self.record_stop(action, error))?,
            );
        }
        Ok(steps)
    }

    /// Refuses, or gets the approval that the steps need. Says whether it asked.
    async fn clear(&self, steps: &[Step]) -> Result<bool> {
        let strictest =
            steps.iter().rev().max_by_key(|step| step.decision.verdict).expect("a request has a step");
        match strictest.decision.verdict {
            Verdict::Allow => Ok(false),
            Verdict::Deny => Err(self.refuse(strictest, &strictest.decision.rule)),
            Verdict::Ask => {
                let asked = self.ask(steps).await;
                asked.map_err(|error| {
                    self.refuse(strictest, &format!("{error} ({})", strictest.decision.rule))
                })?;
                Ok(true)
            }
        }
    }

    /// Decides a step again just before it runs. An approval covers it only if nothing has changed.
    async fn reassess(&self, earlier: Step, approved: bool) -> Result<Step> {
        let mut now = self.assess_again(&earlier, approved).await?;
        if approved && !Arc::ptr_eq(&earlier.policy, &now.policy) {
            return Err(self.refuse(&now, "the policy changed while the approval waited"));
        }
        if now.decision.verdict == Verdict::Deny {
            return Err(self.refuse(&now, &now.decision.rule));
        }
        let covered = match earlier.assessed {
            _ if !approved => false,
            Assessed::Fully if earlier.same_target(&now) => true,
            Assessed::Fully => return Err(self.refuse(&now, "its target changed while the approval waited")),
            // The card could not show its target, so the target must add no reason to ask.
            Assessed::WithoutTarget => {
                let (before, after) = (&earlier.decision, &now.decision);
                (&before.rule, before.severity) == (&after.rule, after.severity)
            }
        };
        if covered {
            now.approved = true;
        } else if self.clear(std::slice::from_ref(&now)).await? {
            return Box::pin(self.reassess(now, true)).await;
        }
        Ok(now)
    }
}
