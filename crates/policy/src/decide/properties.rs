//! What holds for any policy and any action.

use omatron_protocol::Model;
use omatron_protocol::tools::Tool;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};

use super::tests::{Scene, model, parse};
use super::*;

fn rules(patterns: &'static [&'static str]) -> impl Strategy<Value = Value> {
    let rule = (select(patterns), select(&["allow", "allow", "ask", "deny"][..]));
    let to_object = |rules: Vec<(&str, &str)>| {
        rules.into_iter().map(|(key, value)| (key.into(), value.into())).collect::<Map<_, _>>().into()
    };
    prop::collection::vec(rule, 0..5).prop_map(to_object)
}

fn policies() -> impl Strategy<Value = Value> {
    let sections = (
        rules(&["*", "*", "*", "type", "write", "run", "browser"]),
        rules(&["*", "*", "class:foot", "tag:terminal", "title:*secret*", "gedit"]),
        rules(&["*", "*", "1", "id:2"]),
        rules(&["*", "/tmp/*", "~/*", "*.env"]),
        rules(&["*", "ls", "rm"]),
        rules(&["*", "a.example", "*.example"]),
    );
    sections.prop_map(|(capabilities, apps, workspaces, paths, commands, sites)| {
        json!({"capabilities": capabilities, "apps": apps, "workspaces": workspaces, "paths": paths, "run": {"commands": commands}, "sites": sites})
    })
}

/// Every tool, with the kind of target that Executor would find for it.
fn scenes() -> impl Strategy<Value = Scene> {
    let actions: Vec<Action> = Tool::all().iter().flat_map(|tool| tool.samples.clone()).collect();
    let windows = (select(&["foot", "gedit", "vault"][..]), select(&["a secret", "gedit", ""][..]));
    let paths = select(&["/tmp/a", "/home/a/x.env", "/home/a/.profile", "/etc/a"][..]);
    let roles = select(&[Role::Agent, Role::Agent, Role::Proposal, Role::Subagent][..]);
    (select(actions), windows, paths, roles).prop_map(|(action, (class, title), path, role)| {
        let origin = Origin::Model(Model { role, ..Model::unnamed("task") });
        let scene = Scene { origin, action, ..model(json!({"do": "policy"})) };
        match scene.action.nature().capability {
            Capability::Write => scene.at(path),
            Capability::Browser => scene.at_site("https://a.example/"),
            _ if scene.action.selector().is_some() => scene.on(class, title),
            _ => scene,
        }
    })
}

fn decided(policy: &Value, scene: &Scene) -> Decision {
    scene.decided(&parse(&policy.to_string()).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_lease_or_grant_passes_a_deny_or_a_danger(policy in policies(), scene in scenes()) {
        let plain = decided(&policy, &scene);
        let mut favoured = Scene { leased: true, ..scene.clone() };
        favoured.grants.add(&Model::unnamed("task"), Scope::of(&scene.action, &scene.facts.target), false);
        let favoured = decided(&policy, &favoured).verdict;
        prop_assert_eq!(plain.verdict == Verdict::Deny, favoured == Verdict::Deny);
        if plain.severity != Severity::Normal {
            prop_assert_ne!(favoured, Verdict::Allow);
            prop_assert_eq!(plain.grantable, None);
        }
    }

    #[test]
    fn nothing_unmatched_is_allowed(policy in policies(), scene in scenes()) {
        let target = &scene.facts.target;
        let sections = [
            ("capabilities", true),
            ("apps", target.window.is_some()),
            ("workspaces", target.window.is_some()),
            ("paths", target.path.is_some()),
            ("sites", target.site.is_some()),
            ("run", matches!(scene.action, Action::Run(_))),
        ];
        for (section, _) in sections.into_iter().filter(|(_, bears)| *bears) {
            let mut without = policy.clone();
            without[section] = json!({});
            prop_assert_eq!(decided(&without, &Scene { leased: true, ..scene.clone() }).verdict, Verdict::Deny, "{}", section);
        }
    }

    #[test]
    fn no_title_loosens_a_verdict(policy in policies(), scene in scenes()) {
        let mut untitled = scene.clone();
        untitled.facts.target.window.iter_mut().for_each(|window| window.title.clear());
        prop_assert!(decided(&policy, &scene).verdict >= decided(&policy, &untitled).verdict);
    }

    #[test]
    fn a_job_never_asks_and_never_passes_a_models_deny(policy in policies(), scene in scenes()) {
        let as_model = decided(&policy, &Scene { origin: Origin::Model(Model::unnamed("task")), ..scene.clone() }).verdict;
        let mut job = Scene { origin: Origin::Job { id: "j".into() }, leased: true, ..scene };
        prop_assert_eq!(decided(&policy, &job).verdict, Verdict::Deny);
        job.grants.jobs.insert("j".into(), Capability::all().collect());
        let verdict = decided(&policy, &job).verdict;
        prop_assert!(verdict == Verdict::Deny || (verdict == Verdict::Allow && as_model != Verdict::Deny));
    }

    #[test]
    fn a_damaged_policy_loads_or_names_a_line(start in 0..4000usize, length in 0..40usize) {
        let damaged: String = omatron_service::DEFAULT_POLICY.chars().enumerate()
            .filter(|(at, _)| !(start..start + length).contains(at)).map(|(_, c)| c).collect();
        if let Err(error) = parse(&damaged) {
            prop_assert!(error.to_string().starts_with("line "), "{}", error);
        }
    }
}
