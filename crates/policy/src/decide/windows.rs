//! The `apps` and `workspaces` rules.

use omatron_protocol::Capability;
use omatron_protocol::action::Nature;
use omatron_protocol::desktop::{Window, Workspace};
use omatron_protocol::rules::{Rule, Rules, Verdict};

use super::{Ruling, cite};
use crate::file::Policy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    See,
    Focus,
    Manage,
    Input,
}

impl Verb {
    pub const ALL: [Self; 4] = [Self::See, Self::Focus, Self::Manage, Self::Input];

    pub fn name(self) -> &'static str {
        ["see", "focus", "manage", "input"][self as usize]
    }

    pub(crate) fn of(nature: Nature) -> Self {
        match nature.capability {
            _ if nature.read_only => Self::See,
            Capability::Focus | Capability::Workspace => Self::Focus,
            Capability::Manage => Self::Manage,
            _ => Self::Input,
        }
    }
}

/// Whether a window is listed and shown to a model without asking.
pub fn may_see(policy: &Policy, window: &Window) -> bool {
    rule_on(policy, window, Verb::See).verdict == Verdict::Allow
}

pub(super) fn rule_on(policy: &Policy, window: &Window, verb: Verb) -> Ruling {
    let of = |rule: &Rule<Rules>| {
        let verdict = rule.value.verdict_for(verb.name());
        Ruling { verdict, rule: cite("apps", rule, &format!("{verdict} for {}", verb.name())) }
    };
    let matches = |rule: &Rule<Rules>, subjects: &[String]| {
        subjects.iter().any(|text| rule.pattern.matches_lowercase(text))
    };
    let (rules, identity) = (&policy.apps.0, identity(window));
    let Some(by_class) = rules.iter().rposition(|rule| matches(rule, &identity)) else {
        return Ruling::of("apps", &format!("class:{}", window.class), None);
    };
    let mut ruling = of(&rules[by_class]);

    // A page chooses its own title, so a title can only tighten.
    let titles = [
        format!("title:{}", window.title),
        format!("initialtitle:{}", window.initial_title),
        window.title.clone(),
    ];
    let titles = titles.map(|title| title.to_lowercase());
    let by_title = rules[by_class + 1..].iter().rfind(|rule| !names_identity(rule) && matches(rule, &titles));
    if let Some(rule) = by_title {
        ruling.and(of(rule));
    }
    ruling.deny_if(window.own && verb == Verb::Input, "no desktop input reaches Omatron's own windows");
    ruling.and(workspace(policy, &window.workspace));
    ruling
}

fn names_identity(rule: &Rule<Rules>) -> bool {
    let field = rule.pattern.as_str().split_once(':').map_or_default(|(field, _)| field);
    ["class", "initialclass", "pid", "exe", "tag"].iter().any(|known| known.eq_ignore_ascii_case(field))
}

/// What a window is, in lower case, as opposed to what it calls itself.
fn identity(window: &Window) -> Vec<String> {
    let mut subjects = vec![
        window.class.clone(),
        format!("class:{}", window.class),
        format!("initialclass:{}", window.initial_class),
        format!("pid:{}", window.pid),
        format!("exe:{}", window.exe),
        format!("exe:{}", window.exe.rsplit('/').next().unwrap_or_default()),
    ];
    let tags =
        window.tags.iter().map(|tag| tag.trim_end_matches('*')).chain(window.terminal.then_some("terminal"));
    subjects.extend(tags.map(|tag| format!("tag:{tag}")));
    subjects.iter().map(|subject| subject.to_lowercase()).collect()
}

pub(super) fn workspace(policy: &Policy, workspace: &Workspace) -> Ruling {
    let mut subjects = vec![workspace.name.clone(), format!("name:{}", workspace.name)];
    subjects.extend(workspace.id.map(|id| format!("id:{id}")));
    Ruling::of("workspaces", &workspace.name, policy.workspaces.last_match(&subjects))
}
