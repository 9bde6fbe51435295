//! The rules that bind models and jobs, before any lease or grant.

use omatron_protocol::rules::{Pattern, Rules, Verdict};
use omatron_protocol::{Action, Capability, Chord, Origin, Role, web};

use super::windows::{self, Verb};
use super::{Case, Ruling, cite, programs};
use crate::file::Policy;

/// The identity that `agents` rules know every unattended task by.
const JOB_IDENTITY: &str = "job";

/// What an origin may do with a capability, whatever the target.
pub(super) fn standing(policy: &Policy, origin: &Origin, capability: Capability) -> Ruling {
    use Capability::*;
    if let Some(line) = policy.disabled_at {
        let rule = format!("\"enabled\" is false, which turns models off (policy.jsonc line {line})");
        return Ruling { verdict: Verdict::Deny, rule };
    }
    let mut ruling = Ruling::by_name("capabilities", &policy.capabilities, capability.name());
    let identity = match origin {
        Origin::Model(model) => {
            let headless = matches!(capability, Observe | Run | Write | Notify | Memory);
            ruling.deny_if(model.role == Role::Subagent && !headless, SUBAGENT);
            if let Some(claimed) = model.claimed.as_deref().and_then(|name| agent(policy, name, capability)) {
                ruling.and(claimed);
            }
            &model.identity
        }
        _ => {
            ruling.deny_if(
                matches!(capability, Secret | Schedule),
                "a task gets no secrets and schedules nothing",
            );
            JOB_IDENTITY
        }
    };
    if !policy.agents.0.is_empty() {
        ruling
            .and(agent(policy, identity, capability).unwrap_or_else(|| Ruling::of("agents", identity, None)));
    }
    ruling
}

const SUBAGENT: &str = "a subagent gets no desktop, browser, secrets, delegation or scheduling";

fn agent(policy: &Policy, name: &str, capability: Capability) -> Option<Ruling> {
    let rule = policy.agents.last_match(&[name])?;
    let verdict = rule.value.verdict_for(capability.name());
    Some(Ruling { verdict, rule: cite("agents", rule, &format!("{verdict} for {capability}")) })
}

/// What the rules say of everything that an action lands on.
pub(super) fn targets(policy: &Policy, case: Case) -> Ruling {
    let (nature, target) = (case.action.nature(), &case.facts.target);
    let mut ruling = Ruling { verdict: Verdict::Allow, rule: String::new() };
    ruling.deny_if(nature.person_only, "only a person may do this");
    let subagent = matches!(case.origin, Origin::Model(model) if model.role == Role::Subagent);
    ruling.deny_if(subagent && nature.on_desktop, SUBAGENT);

    for window in target.window.iter().chain(&target.others) {
        ruling.and(windows::rule_on(policy, window, Verb::of(nature)));
    }
    if let Some(workspace) = &target.workspace {
        ruling.and(windows::workspace(policy, workspace));
    }
    if let Some(address) = &target.site {
        ruling.and(site(policy, address));
    }
    if nature.capability == Capability::Write {
        ruling.and(match &target.path {
            Some(path) => Ruling::of("paths", &path.to_string_lossy(), policy.paths.for_path(path)),
            None => Ruling::of("paths", "a file without a path", None),
        });
    }
    arguments(policy, case, &mut ruling);
    ruling
}

fn arguments(policy: &Policy, case: Case, ruling: &mut Ruling) {
    let (limits, target) = (&policy.limits, &case.facts.target);
    let mut at_most = |size: usize, limit: u64, key: &str| {
        if limit > 0 && size as u64 > limit {
            ruling.tighten(Verdict::Deny, || format!("{key} is {limit}, and this is {size}"));
        }
    };
    match case.action {
        Action::Type(typing) => at_most(typing.text.chars().count(), limits.text_length, "maxTextLength"),
        Action::BrowserType(typing) => {
            at_most(typing.text.chars().count(), limits.text_length, "maxTextLength")
        }
        Action::Write(write) => at_most(write.content.len(), limits.write_bytes, "write.maxBytes"),
        Action::Edit(edit) => at_most(edit.new_string.len(), limits.write_bytes, "write.maxBytes"),
        Action::Key(press) => {
            for chord in press.keys.iter().filter_map(|chord| chord.parse::<Chord>().ok()) {
                if let Some(rule) = policy.forbid_keys.last_match(&[chord.to_string()]) {
                    ruling.tighten(Verdict::Deny, || cite("forbidKeys", rule, "forbidden"));
                }
            }
        }
        Action::OpenUrl(open) => ruling.and(site(policy, &open.url)),
        Action::Launch(launch) => {
            if let Some(entry) = policy.launch.get(&launch.app.to_lowercase()) {
                let rule = |value: &str| {
                    format!("launch {:?} {value} (policy.jsonc line {})", launch.app, entry.line)
                };
                ruling.tighten(entry.verdict, || rule(&format!("is {}", entry.verdict)));
                ruling
                    .deny_if(!entry.takes_arguments && !launch.args.is_empty(), &rule("takes no arguments"));
            }
        }
        Action::Run(run) => {
            ruling.and(programs::rule_on(policy, &run.argv()));
            // What no rule names, such as /usr, is left to the sandbox.
            for rule in target.named.iter().filter_map(|path| policy.paths.for_path(path)) {
                if rule.value == Verdict::Deny {
                    ruling.and(Ruling::of("paths", "", Some(rule)));
                }
            }
            if let Some(folder) = target.path.as_ref().filter(|_| run.cwd.is_some()) {
                let readable = Ruling::of("paths", &folder.to_string_lossy(), policy.paths.for_path(folder));
                ruling.deny_if(readable.verdict == Verdict::Deny, &readable.rule);
            }
        }
        Action::Screenshot(_) if !limits.mask_denied && target.window.is_none() => {
            let denied =
                case.facts.windows.iter().any(|window| window.visible && !windows::may_see(policy, window));
            ruling.deny_if(denied, "screenshot.redactDenied is false, and a denied window is on the screen");
        }
        Action::TypeSecret(_) => {
            let tie = case.secret.and_then(|secret| secret.app.as_deref()).map(Pattern::from);
            // Without a window yet, it is decided again once there is one.
            let fits = tie.is_some_and(|app| target.window.iter().all(|window| app.matches(&window.class)));
            ruling.deny_if(!fits, "no secret of that name is tied to this app");
        }
        Action::BrowserTypeSecret(_) => {
            let page = target.site.as_deref().and_then(web::parse);
            let tie = case.secret.and_then(|secret| secret.site.as_deref());
            let fits = page.as_ref().zip(tie).is_some_and(|(page, site)| only(site).for_site(page).is_some());
            ruling.deny_if(!fits, "no secret of that name is tied to this site");
            let private = page.is_some_and(|page| page.scheme() == "https" || web::is_local(&page));
            ruling.deny_if(!private, "a secret is typed only into a page served over https");
        }
        _ => {}
    }
}

fn only(pattern: &str) -> Rules {
    Rules(vec![omatron_protocol::rules::Rule { pattern: pattern.into(), value: Verdict::Allow, line: 0 }])
}

fn site(policy: &Policy, address: &str) -> Ruling {
    if address == "about:blank" {
        return Ruling { verdict: Verdict::Allow, rule: String::new() };
    }
    let Some(url) = web::parse(address) else {
        return Ruling { verdict: Verdict::Deny, rule: "only http and https addresses are opened".into() };
    };
    let mut ruling = Ruling::of("sites", url.host_str().unwrap_or_default(), policy.sites.for_site(&url));
    ruling.deny_if(
        !policy.limits.browser.allow_localhost && web::is_local(&url),
        "browser.allowLocalhost is false",
    );
    ruling
}
