//! The limits that go with an allowed action.

use omatron_protocol::desktop::Window;
use omatron_protocol::rules::{Rule, Verdict};
use omatron_protocol::work::{Facts, Terms};
use omatron_protocol::{Action, Capability, Origin, Secret};

use crate::decide::{may_see, programs};
use crate::file::Policy;

pub fn terms(
    policy: &Policy,
    origin: &Origin,
    action: &Action,
    facts: &Facts,
    secret: Option<Secret>,
) -> Terms {
    let (limits, capability) = (&policy.limits, action.nature().capability);
    let mut terms = Terms { secret, backup: limits.backup, ..Terms::default() };
    if !origin.is_person() {
        terms.screenshot_width = limits.screenshot_width;
        let target = facts.target.window.as_ref().map(|window| window.address);
        let shown = |window: &&Window| Some(window.address) == target || may_see(policy, window);
        let windows = if capability == Capability::Screenshot { &facts.windows[..] } else { &[] };
        terms.visible =
            Some(windows.iter().filter(shown).map(|window| window.address).chain(target).collect());
    }
    if let Action::Run(run) = action {
        terms.paths = policy.paths.clone();
        if programs::is_read_only(policy, &run.argv()) {
            terms.paths.0.iter_mut().for_each(|rule| rule.value = rule.value.max(Verdict::Ask));
        }
        terms.network = programs::has_network(policy, &run.argv());
        terms.run_timeout_ms = limits.run_timeout_ms;
        terms.max_output_bytes = limits.run_output_bytes;
    }
    if matches!(capability, Capability::Browser | Capability::Secret) {
        terms.browser = limits.browser.clone();
        terms.sites = policy.sites.clone();
        let site = facts.target.site.as_deref().and_then(|address| url::Url::parse(address).ok());
        // A host may hold a `*`, which must not become a pattern.
        let host = site
            .as_ref()
            .and_then(|url| Some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?)));
        let approved = host.filter(|host| !host.contains('*'));
        terms.sites.0.extend(approved.map(|host| Rule {
            pattern: host.into(),
            value: Verdict::Allow,
            line: 0,
        }));
    }
    terms
}
