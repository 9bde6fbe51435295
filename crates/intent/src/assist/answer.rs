//! What a model may answer, and the checks on it. No I/O.

use anyhow::{Context, Result, bail, ensure};
use omatron_protocol::Action;
use omatron_protocol::text::shorten;
use omatron_protocol::tools::Tool;
use omatron_service::settings::agent::Assist;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::learn::Asked;
use super::prompt::{is_plannable, is_routable};

pub const MAX_STEPS: usize = 8;

/// A strict schema has no optional or free-form parts, so one flat shape serves every kind.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    kind: String,
    intent: String,
    slots: Vec<Slot>,
    steps: Vec<Step>,
    word: String,
    question: String,
    pub replies: bool,
}

#[derive(Debug, Deserialize)]
struct Slot {
    name: String,
    value: Value,
}

#[derive(Debug, Deserialize)]
pub struct Step {
    tool: String,
    /// An object, or its JSON in a string.
    arguments: Value,
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Intent(String, Map<String, Value>),
    Plan(Vec<Action>),
    Agent,
    Ask(Asked),
    Nothing,
}

/// Reads the one object in a reply. A model without a schema may fence it, or write null for what it leaves out.
pub fn read<T: DeserializeOwned>(reply: &str) -> Result<T> {
    let span = reply.find('{').zip(reply.rfind('}')).and_then(|(start, end)| reply.get(start..=end));
    let span = span.with_context(|| format!("it is no JSON: {:?}", shorten(reply, 120)))?;
    let mut object: Map<String, Value> = serde_json::from_str(span).context("it is no JSON object")?;
    object.retain(|_, value| !value.is_null());
    Ok(serde_json::from_value(object.into())?)
}

impl Answer {
    pub fn decide(self, level: Assist, request: &str) -> Result<Decision> {
        Ok(match self.kind.as_str() {
            "none" => Decision::Nothing,
            "agent" => Decision::Agent,
            "intent" if self.intent == "none" => Decision::Nothing,
            "intent" => {
                ensure!(is_routable(&self.intent), "{:?} was not on offer", self.intent);
                let filled = self.slots.into_iter().filter(|slot| slot.value != "");
                Decision::Intent(self.intent, filled.map(|slot| (slot.name, slot.value)).collect())
            }
            "plan" if level >= Assist::Plan => Decision::Plan(actions(self.steps)?),
            "plan" => bail!("it is a plan, and ai.assist allows only routing"),
            "ask" if !self.question.trim().is_empty() => {
                let (word, question) = (shorten(self.word.trim(), 39), shorten(self.question.trim(), 300));
                Decision::Ask(Asked { request: request.into(), word, question })
            }
            other => bail!("{other:?} is no kind of answer"),
        })
    }
}

pub fn actions(steps: Vec<Step>) -> Result<Vec<Action>> {
    ensure!((1..=MAX_STEPS).contains(&steps.len()), "a plan has from 1 to {MAX_STEPS} steps");
    let action = |Step { tool, arguments }| {
        let offered = Tool::all().iter().any(|known| known.name == tool && is_plannable(known));
        ensure!(offered, "{tool:?} cannot be a step of a plan");
        let arguments = match arguments {
            Value::String(json) => serde_json::from_str(&json),
            object => serde_json::from_value(object),
        };
        let action =
            Tool::call(&tool, arguments.with_context(|| format!("the arguments of {tool} are no object"))?)?;
        // A plan can be kept as a phrase, which then runs as the person's own.
        ensure!(!matches!(&action, Action::Launch(launch) if !launch.argv.is_empty()), "{tool} has no argv");
        Ok(action)
    };
    steps.into_iter().map(action).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn decide(reply: &str, level: Assist) -> Result<Decision> {
        read::<Answer>(reply)?.decide(level, "")
    }

    fn plan(steps: &[&str]) -> String {
        format!(r#"{{"kind": "plan", "intent": null, "steps": [{}]}}"#, steps.join(","))
    }

    const GOOD: &str = r#"{"tool": "desktop_workspace", "arguments": "{\"workspace\": \"2\"}"}"#;

    #[test]
    fn a_fenced_plan_is_read_but_only_where_plans_are_allowed() {
        let reply = format!("```json\n{}\n```", plan(&[GOOD]));
        std::assert_matches!(decide(&reply, Assist::Plan), Ok(Decision::Plan(actions)) if actions.len() == 1);
        assert!(decide(&reply, Assist::Route).is_err());
    }

    #[test]
    fn one_bad_step_spoils_the_plan() {
        for bad in [
            r#"{"tool": "desktop_dictate", "arguments": {"text": "x"}}"#,
            r#"{"tool": "desktop_delegate", "arguments": {"tasks": ["x"]}}"#,
            r#"{"tool": "desktop_launch", "arguments": {"app": "x", "argv": ["sh"]}}"#,
            r#"{"tool": "desktop_window", "arguments": {"action": "close", "windwo": "x"}}"#,
            r#"{"tool": "desktop_workspace", "arguments": "{"}"#,
        ] {
            assert!(decide(&plan(&[GOOD, bad]), Assist::Agent).is_err(), "{bad}");
        }
        assert!(decide(&plan(&[]), Assist::Agent).is_err());
        assert!(decide(&plan(&[GOOD; MAX_STEPS + 1]), Assist::Agent).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_reply_that_was_cut_short_runs_nothing(cut in 0..plan(&[GOOD, GOOD]).len(), noise in "[}{é\"]{0,2}") {
            let reply = format!("{noise}{}", &plan(&[GOOD, GOOD])[..cut]);
            prop_assert!(decide(&reply, Assist::Agent).is_err());
        }
    }
}
