//! The `run.commands` and `run.network` rules. They choose what asks; the sandbox is the boundary.

use omatron_protocol::rules::{Pattern, Rule, Rules, Verdict};

use super::{Ruling, cite};
use crate::file::{Permit, Policy};

const SYSTEM_FOLDERS: [&str; 4] = ["", "/bin", "/usr/bin", "/usr/local/bin"];

pub(super) fn rule_on(policy: &Policy, argv: &[&str]) -> Ruling {
    let of = |section: &str, rule: &Rule<Permit>| {
        let Permit { verdict, read_only } = rule.value;
        Ruling { verdict, rule: cite(section, rule, if read_only { "read" } else { verdict.name() }) }
    };
    let Some(rule) = last_match(&policy.commands, argv) else {
        return Ruling::of("run.commands", argv[0], None);
    };
    let mut ruling = of("run.commands", rule);
    // A program that is denied the network still runs, without it.
    if let Some(rule) = network_rule(policy, argv) {
        ruling.and(of("run.network", rule));
    }
    ruling
}

pub fn is_read_only(policy: &Policy, argv: &[&str]) -> bool {
    last_match(&policy.commands, argv).is_some_and(|rule| rule.value.read_only)
}

pub fn has_network(policy: &Policy, argv: &[&str]) -> bool {
    network_rule(policy, argv).is_some()
}

fn network_rule<'a>(policy: &'a Policy, argv: &[&str]) -> Option<&'a Rule<Permit>> {
    last_match(&policy.network, argv).filter(|rule| rule.value.verdict != Verdict::Deny)
}

/// A rule that allows is read narrowly, and one that restricts widely.
fn last_match<'a>(rules: &'a Rules<Permit>, argv: &[&str]) -> Option<&'a Rule<Permit>> {
    let (program, arguments) = (argv[0].to_lowercase(), &argv[1..]);
    let (folder, name) = program.rsplit_once('/').unwrap_or(("", &program));
    let rest = arguments.join(" ").to_lowercase();
    rules.0.iter().rfind(|rule| {
        let restricts = rule.value.verdict != Verdict::Allow;
        // A file of the model's own making may be called anything.
        let names = [Some(&*program), (restricts || SYSTEM_FOLDERS.contains(&folder)).then_some(name)];
        let mut names = names.into_iter().flatten();
        let Some((head, tail)) = rule.pattern.as_str().split_once(' ') else {
            return names.any(|name| rule.pattern.matches_lowercase(name));
        };
        let head = Pattern::from(head);
        names.any(|name| head.matches_lowercase(name))
            && (Pattern::from(tail).matches_lowercase(&rest)
                || (restricts && occur_in_order(tail, arguments)))
    })
}

/// `-exec` occurs in `. -name x -exec rm`.
fn occur_in_order(words: &str, arguments: &[&str]) -> bool {
    let mut arguments = arguments.iter();
    words.split_whitespace().map(Pattern::from).all(|word| arguments.any(|argument| word.matches(argument)))
}
