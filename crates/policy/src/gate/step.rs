//! One action with its facts and its decision.

use std::sync::Arc;
use std::time::{Duration, Instant};

use omatron_protocol::action::Performer;
use omatron_protocol::desktop::{Window, WindowId};
use omatron_protocol::text::shorten;
use omatron_protocol::work::{Facts, Target};
use omatron_protocol::{Action, Capability, Error, Json, Result, Secret};
use omatron_service::secrets;

use super::Passage;
use crate::decide::{Case, Decision, Verb, decide, may_see};
use crate::file::Policy;
use crate::grants::Grants;
use crate::{lease, select};

pub struct Step {
    pub policy: Arc<Policy>,
    pub action: Action,
    pub facts: Facts,
    pub decision: Decision,
    pub secret: Option<Secret>,
    pub assessed: Assessed,
    /// The person has said yes to it.
    pub approved: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Assessed {
    Fully,
    /// Its target depends on the steps before it.
    WithoutTarget,
}

impl Step {
    /// For the person: it holds the window's title.
    pub fn summary(&self) -> String {
        let (effect, target) = (self.action.describe(), &self.facts.target);
        match (&target.window, self.action.selector(), &target.site) {
            (Some(window), ..) => format!("{effect} — {}, “{}”", window.class, shorten(&window.title, 80)),
            (_, Some(selector), _) if self.assessed == Assessed::WithoutTarget => {
                match select::means_active(selector) {
                    true => format!("{effect} — whichever has the focus by then"),
                    false => format!("{effect} — whichever matches {selector:?} by then"),
                }
            }
            (.., Some(site)) if !effect.contains(site.trim_end_matches('/')) => {
                format!("{effect} — {}", shorten(site, 200))
            }
            _ => effect,
        }
    }

    pub fn same_target(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// The target without what may change harmlessly. For input the title counts: it tells the page.
    fn identity(&self) -> Target {
        let (nature, target) = (self.action.nature(), &self.facts.target);
        let essence = |window: &Window| Window {
            address: window.address,
            class: window.class.clone(),
            pid: window.pid,
            title: if Verb::of(nature) == Verb::Input && !nature.person_only {
                window.title.clone()
            } else {
                String::new()
            },
            rect: if nature.capability == Capability::Mouse { window.rect } else { Default::default() },
            ..Window::default()
        };
        let (window, others) =
            (target.window.as_ref().map(essence), target.others.iter().map(essence).collect());
        Target { window, others, ..target.clone() }
    }

    /// Whether it could press a key, click, or move the focus for a model.
    pub fn is_model_input(&self, passage: &Passage) -> bool {
        let nature = self.action.nature();
        !passage.origin.is_person() && nature.on_desktop && !nature.read_only && !self.action.is_in_browser()
    }
}

impl Passage<'_> {
    /// Assesses step `index` before any step has run.
    pub(super) async fn look_ahead(
        &self,
        policy: &Arc<Policy>,
        action: &Action,
        index: usize,
    ) -> Result<Step> {
        let action = self.under(policy, action.clone());
        if index == 0 {
            let facts = self.facts(policy, &action, self.request.focus, None).await?;
            return self.assess(policy, action, facts, Assessed::Fully);
        }
        let follows_the_screen = action.selector().is_some_and(select::means_active)
            || matches!(
                action,
                Action::WaitFor(_) | Action::Mouse(_) | Action::Arrange(_) | Action::Workspace(_)
            )
            || matches!(action.nature().capability, Capability::Browser);
        let facts =
            if follows_the_screen { None } else { self.facts(policy, &action, None, None).await.ok() };
        let assessed = if facts.is_some() { Assessed::Fully } else { Assessed::WithoutTarget };
        self.assess(policy, action, facts.unwrap_or_default(), assessed)
    }

    /// With `approved`, it stays on the window that the card showed, wherever the focus has gone.
    pub(super) async fn assess_again(&self, earlier: &Step, approved: bool) -> Result<Step> {
        let again = async {
            if approved && !self.origin.is_person() && earlier.action.nature().on_desktop {
                self.wait_for_other_approvals().await?;
            }
            let policy = self.policy()?;
            let pinned =
                earlier.facts.target.window.as_ref().filter(|_| approved).map(|window| window.address);
            let facts = self.facts(&policy, &earlier.action, None, pinned).await?;
            self.assess(&policy, earlier.action.clone(), facts, Assessed::Fully)
        };
        again.await.map_err(|error| self.record_stop(&earlier.action, error))
    }

    /// Fills in what the policy, and nobody else, may say of an action.
    fn under(&self, policy: &Policy, mut action: Action) -> Action {
        match &mut action {
            Action::Launch(launch) if !self.origin.is_person() => {
                launch.argv =
                    policy.launch.get(&launch.app.to_lowercase()).map_or_default(|entry| entry.argv.clone());
            }
            Action::Run(run) if run.cwd.is_none() => run.cwd.clone_from(&policy.limits.run_folder),
            _ => {}
        }
        action
    }

    async fn facts(
        &self,
        policy: &Policy,
        action: &Action,
        focus: Option<WindowId>,
        pinned: Option<WindowId>,
    ) -> Result<Facts> {
        let patience = if let Action::WaitFor(wait) = action { wait.timeout() } else { Duration::ZERO };
        let deadline = Instant::now() + patience;
        loop {
            let mut facts = self.resolve(action).await?;
            let is_monitor = |name: &&str| {
                matches!(action, Action::Screenshot(_)) && facts.monitors.iter().any(|one| one.name == *name)
            };
            let Some(selector) = action.selector().filter(|name| !facts.locked && !is_monitor(name)) else {
                return Ok(facts);
            };
            let selector = pinned.map_or(selector.into(), |address| address.to_string());
            let visible = |window: &Window| self.origin.is_person() || may_see(policy, window);
            match select::pick(&selector, &facts.windows, focus, visible) {
                Ok(window) => {
                    facts.target.window = Some(window.clone());
                    return Ok(facts);
                }
                Err(_) if pinned.is_some() => {
                    return Err(Error::refused("its window closed while the approval waited"));
                }
                Err(error) if Instant::now() >= deadline => return Err(error),
                Err(_) => {
                    let pause = tokio::time::sleep(Duration::from_millis(30));
                    self.cancel.run_until_cancelled(pause).await.ok_or_else(Error::cancelled)?;
                }
            }
        }
    }

    async fn resolve(&self, action: &Action) -> Result<Facts> {
        let nature = action.nature();
        if nature.performer == Performer::Executor && !matches!(action, Action::Policy(_)) {
            return Ok(self.gate.executor.resolve(Json(action), Json(&self.origin)).await?.0);
        }
        Ok(Facts { locked: nature.on_desktop && self.gate.executor.locked().await?, ..Facts::default() })
    }

    fn assess(&self, policy: &Arc<Policy>, action: Action, facts: Facts, assessed: Assessed) -> Result<Step> {
        let secret = match &action {
            Action::TypeSecret(typed) => secrets::load()?.remove(&typed.name),
            Action::BrowserTypeSecret(typed) => secrets::load()?.remove(&typed.name),
            _ => None,
        };
        let by_model = !self.origin.is_person();
        let grants = if by_model { Grants::load()? } else { Grants::default() };
        let case = Case {
            origin: &self.origin,
            action: &action,
            facts: &facts,
            confirm: self.request.confirm,
            leased: by_model && lease::end(policy).is_some(),
            grants: &grants,
            secret: secret.as_ref(),
        };
        let decision = decide(policy, case);
        let secret = secret.map(|stored| stored.value);
        Ok(Step { policy: policy.clone(), action, facts, decision, secret, assessed, approved: false })
    }
}
