//! The policy in words, for `omatronctl policy check` and for a model that asks.

use omatron_protocol::Capability;
use omatron_protocol::rules::{Rule, Rules, Verdict};

use crate::file::Policy;

pub fn describe(policy: &Policy) -> String {
    let mut lines = vec![format!("The person: {}", by_verdict(&policy.person))];
    if let Some(line) = policy.disabled_at {
        lines.push(format!("Models: all off, since \"enabled\" is false on line {line}."));
        return lines.join("\n");
    }
    lines.push(
        "Models (within a list the last match wins and no match denies; across lists the strictest wins):"
            .into(),
    );
    lines.push(format!("  capabilities: {}", by_verdict(&policy.capabilities)));
    let nested = |rule: &Rule<Rules>| by_verdict(&rule.value);
    let plain = |rule: &Rule| rule.value.to_string();
    let permit = |rule: &Rule<crate::file::Permit>| match rule.value.read_only {
        true => "allow, read-only".into(),
        false => rule.value.verdict.to_string(),
    };
    if !policy.agents.0.is_empty() {
        lines.extend(section("agents", &policy.agents, nested));
    }
    lines.extend(section("workspaces", &policy.workspaces, plain));
    lines.extend(section("apps", &policy.apps, |rule| match &rule.value.0[..] {
        [only] if only.pattern.as_str() == "*" => only.value.to_string(),
        verbs => verbs
            .iter()
            .map(|verb| format!("{} {}", verb.value, verb.pattern.as_str()))
            .collect::<Vec<_>>()
            .join(", "),
    }));
    lines.extend(section("paths", &policy.paths, plain));
    lines.extend(section("run.commands", &policy.commands, permit));
    lines.extend(section("run.network", &policy.network, permit));
    lines.extend(section("sites", &policy.sites, plain));
    lines.extend(section("forbidKeys", &policy.forbid_keys, |_| "deny".into()));
    lines.push(match policy.lease_minutes {
        Some(minutes) => format!("A lease may last up to {minutes} minutes."),
        None => "No lease is permitted.".into(),
    });
    lines.join("\n")
}

fn by_verdict(rules: &Rules) -> String {
    let groups = Verdict::ALL.into_iter().filter_map(|verdict| {
        let names: Vec<&str> = Capability::all()
            .filter(|one| rules.verdict_for(one.name()) == verdict)
            .map(Capability::name)
            .collect();
        match names.len() {
            0 => None,
            count if count == Capability::all().count() => Some(format!("{verdict} everything")),
            _ => Some(format!("{verdict} {}", names.join(", "))),
        }
    });
    groups.collect::<Vec<_>>().join("; ")
}

/// One line for each run of rules that say the same.
fn section<V>(name: &str, rules: &Rules<V>, value: impl Fn(&Rule<V>) -> String) -> Vec<String> {
    if rules.0.is_empty() {
        return vec![format!("  {name}: no rules")];
    }
    let runs = rules.0.chunk_by(|a, b| value(a) == value(b) && (a.line == 0) == (b.line == 0)).map(|run| {
        let patterns: Vec<&str> = run.iter().map(|rule| rule.pattern.as_str()).collect();
        let place = if run[0].line == 0 { "built in".into() } else { format!("line {}", run[0].line) };
        format!("    {place}: {}: {}", value(&run[0]), patterns.join(", "))
    });
    std::iter::once(format!("  {name}:")).chain(runs).collect()
}
