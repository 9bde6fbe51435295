//! The decision: a pure function from the policy and the facts to a verdict and the rule responsible.

mod models;
pub(crate) mod programs;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod tests;
mod windows;

use omatron_protocol::action::window::WindowVerb;
use omatron_protocol::action::{Nature, Severity};
use omatron_protocol::rules::{Rule, Rules, Verdict};
use omatron_protocol::work::{Facts, Target};
use omatron_protocol::{Action, Capability, Origin, Role, Via};
use omatron_service::secrets::Stored;
pub use windows::{Verb, may_see};

use crate::file::Policy;
use crate::grants::{Grants, Scope};

/// Everything that bears on one action.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub origin: &'a Origin,
    pub action: &'a Action,
    pub facts: &'a Facts,
    /// The request asks to be confirmed.
    pub confirm: bool,
    pub leased: bool,
    pub grants: &'a Grants,
    /// The secret that the action names, if it exists.
    pub secret: Option<&'a Stored>,
}

#[must_use]
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub verdict: Verdict,
    pub rule: String,
    pub severity: Severity,
    /// What a grant would cover, where one may be offered.
    pub grantable: Option<Scope>,
}

/// The strictest verdict so far, and the first rule that gave it.
#[derive(Clone, Debug)]
struct Ruling {
    verdict: Verdict,
    rule: String,
}

impl Ruling {
    fn of(section: &str, subject: &str, rule: Option<&Rule>) -> Self {
        match rule {
            Some(rule) => Self { verdict: rule.value, rule: cite(section, rule, rule.value.name()) },
            None => Self { verdict: Verdict::Deny, rule: format!("{section}: no rule matches {subject}") },
        }
    }

    fn by_name(section: &str, rules: &Rules, name: &str) -> Self {
        Self::of(section, name, rules.last_match(&[name]))
    }

    fn tighten(&mut self, verdict: Verdict, rule: impl FnOnce() -> String) {
        if verdict > self.verdict {
            *self = Self { verdict, rule: rule() };
        }
    }

    fn and(&mut self, other: Self) {
        self.tighten(other.verdict, || other.rule);
    }

    fn deny_if(&mut self, condition: bool, rule: &str) {
        self.tighten(if condition { Verdict::Deny } else { Verdict::Allow }, || rule.into());
    }

    fn ask_if(&mut self, condition: bool, rule: &str) {
        self.tighten(if condition { Verdict::Ask } else { Verdict::Allow }, || rule.into());
    }

    /// Turns an ask, and never a deny, into an allow.
    fn answer(&mut self, by: &str) {
        if self.verdict == Verdict::Ask {
            *self = Self { verdict: Verdict::Allow, rule: format!("{by}, for {}", self.rule) };
        }
    }
}

fn cite<V>(section: &str, rule: &Rule<V>, value: &str) -> String {
    let pattern = rule.pattern.as_str();
    match rule.line {
        0 => format!("{section} {pattern:?} is {value} (built in)"),
        line => format!("{section} {pattern:?} is {value} (policy.jsonc line {line})"),
    }
}

pub fn decide(policy: &Policy, case: Case) -> Decision {
    let nature = case.action.nature();
    let severity = severity(case.action, nature, &case.facts.target);
    let mut grantable = None;
    let mut ruling = match case.origin {
        Origin::Person { via } => person(policy, case, *via, severity),
        Origin::Job { id } => job(policy, case, id, severity),
        Origin::Model(model) => {
            let mut ruling = models::standing(policy, case.origin, nature.capability);
            ruling.and(models::targets(policy, case));
            let asks_every_time = every_time(case, severity);
            ruling.ask_if(model.role == Role::Proposal, "a model's proposal always asks");
            if let Some(reason) = asks_every_time {
                ruling.ask_if(true, reason);
            } else if ruling.verdict == Verdict::Ask {
                let scope = Scope::of(case.action, &case.facts.target);
                if case.leased && model.role != Role::Subagent && nature.capability != Capability::Secret {
                    ruling.answer("the lease");
                } else if model.role != Role::Proposal {
                    match case.grants.covering(model, &scope) {
                        Some(grant) => ruling.answer(&format!("grant {}", grant.id)),
                        None => grantable = Some(scope),
                    }
                }
            }
            ruling
        }
    };
    if nature.on_desktop && case.facts.locked {
        ruling = Ruling { verdict: Verdict::Deny, rule: LOCKED.into() };
    }
    let grantable = grantable.filter(|_| ruling.verdict == Verdict::Ask);
    Decision { verdict: ruling.verdict, rule: ruling.rule, severity, grantable }
}

pub(crate) const LOCKED: &str = "the screen is locked";

/// Whether an origin could use a capability at all.
pub fn is_usable(policy: &Policy, grants: &Grants, origin: &Origin, capability: Capability) -> bool {
    let ruling = match origin {
        Origin::Person { .. } => Ruling::by_name("person", &policy.person, capability.name()),
        Origin::Job { id } if !grants.job_may(id, capability) => return false,
        _ => models::standing(policy, origin, capability),
    };
    ruling.verdict != Verdict::Deny
}

/// Why no lease or grant can answer for it.
fn every_time(case: Case, severity: Severity) -> Option<&'static str> {
    match severity {
        Severity::Destructive => Some("what is hard to take back always asks"),
        Severity::Unconfined if !case.origin.is_person() => Some("what runs outside the sandbox always asks"),
        _ if case.action.ceiling().is_some() => Some("a task's capabilities are approved when it is made"),
        _ if case.confirm => Some("this command asks first"),
        _ => None,
    }
}

fn person(policy: &Policy, case: Case, via: Via, severity: Severity) -> Ruling {
    let mut ruling = Ruling::by_name("person", &policy.person, case.action.nature().capability.name());
    if let Some(reason) = every_time(case, severity) {
        ruling.ask_if(true, reason);
    }
    if via == Via::Routine { unattended(ruling, "routine") } else { ruling }
}

fn job(policy: &Policy, case: Case, id: &str, severity: Severity) -> Ruling {
    let capability = case.action.nature().capability;
    let mut ruling = models::standing(policy, case.origin, capability);
    ruling.answer("the task's approval");
    if !case.grants.job_may(id, capability) {
        ruling.tighten(Verdict::Deny, || {
            format!("{capability} is not among the capabilities approved for this task")
        });
    }
    ruling.and(models::targets(policy, case));
    if let Some(reason) = every_time(case, severity) {
        ruling.ask_if(true, reason);
    }
    unattended(ruling, "task")
}

fn unattended(ruling: Ruling, kind: &str) -> Ruling {
    match ruling.verdict {
        Verdict::Ask => {
            Ruling { verdict: Verdict::Deny, rule: format!("{}, and a {kind} cannot ask", ruling.rule) }
        }
        _ => ruling,
    }
}

/// An action's own severity, raised by what it lands on.
fn severity(action: &Action, nature: Nature, target: &Target) -> Severity {
    let destructive = match action {
        Action::Window(change) if change.action == WindowVerb::Close => {
            target.window.as_ref().is_some_and(|window| window.terminal)
        }
        _ if nature.capability == Capability::Write => {
            target.path.iter().flatten().any(|part| part.as_encoded_bytes().starts_with(b"."))
        }
        _ => false,
    };
    if destructive || target.destructive { Severity::Destructive } else { nature.severity }
}
