//! Several steps and a final look in one call, which saves a model a round trip for each.

use omatron_protocol::tools::own_name;
use omatron_protocol::{Action, Error, Request, Result};
use rmcp::model::{JsonObject, Tool};
use serde::Deserialize;
use serde_json::json;

use crate::catalogue;

pub const NAME: &str = "desktop_steps";
const LOOKS: [&str; 5] = ["screenshot", "windows", "read_window", "browser_read", "browser_screenshot"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Arguments {
    steps: Vec<Step>,
    look: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    tool: String,
    #[serde(alias = "args")]
    arguments: Option<JsonObject>,
}

pub struct Steps {
    pub actions: Vec<Action>,
    pub look: Option<Action>,
}

impl Steps {
    /// Checks every step, so that none runs if a later one is malformed.
    pub fn parse(arguments: JsonObject) -> Result<Self> {
        let Arguments { steps, look } = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid(format!("{NAME}: {error}")))?;
        if !(1..=Request::MAX_ACTIONS).contains(&steps.len()) {
            return Err(Error::invalid(format!("{NAME} takes 1 to {} steps", Request::MAX_ACTIONS)));
        }
        let action = |(number, step): (usize, Step)| {
            // A model knows the tools by the names that its client gave them.
            catalogue::action(own_name(&step.tool).unwrap_or(&step.tool), step.arguments.unwrap_or_default())
                .map_err(|error| Error::invalid(format!("nothing was done; step {number}: {error}")))
        };
        let look = look.map(|look| match LOOKS.contains(&look.as_str()) {
            true => catalogue::action(&format!("desktop_{look}"), JsonObject::new()),
            false => Err(Error::invalid(format!("look is one of: {}", LOOKS.join(", ")))),
        });
        Ok(Self { actions: (1..).zip(steps).map(action).collect::<Result<_>>()?, look: look.transpose()? })
    }
}

pub fn tool(offered: &[Tool]) -> Tool {
    let is_offered =
        |look: &&str| offered.iter().any(|tool| tool.name.strip_prefix("desktop_") == Some(look));
    let looks: Vec<&str> = LOOKS.into_iter().filter(is_offered).collect();
    let step = json!({
        "type": "object",
        "properties": {
            "tool": {"type": "string", "description": "Another tool's name, such as desktop_key."},
            "arguments": {"type": "object", "additionalProperties": true},
        },
        "required": ["tool"],
    });
    let mut properties = json!({"steps": {"type": "array", "items": step, "maxItems": Request::MAX_ACTIONS}});
    if !looks.is_empty() {
        properties["look"] =
            json!({"type": "string", "enum": looks, "description": "What to return at the end."});
    }
    let schema = json!({"type": "object", "properties": properties, "required": ["steps"]});
    let description =
        "Call several tools in order, stopping at the first that fails, then look at the result.";
    Tool::new(NAME, description, rmcp::model::object(schema))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_malformed_later_step_stops_the_earlier_ones() {
        let steps = json!({"steps": [{"tool": "desktop_windows"}, {"tool": "desktop_key"}]});
        let error = Steps::parse(rmcp::model::object(steps)).err().unwrap();
        assert!(error.message.contains("step 2") && error.message.contains("keys"), "{error}");
    }

    #[test]
    fn a_step_may_name_its_tool_as_any_client_does() {
        for prefix in ["", "mcp__desktop__", "mcp_desktop_", "desktop_"] {
            let steps = json!({"steps": [{"tool": format!("{prefix}desktop_windows")}]});
            std::assert_matches!(
                Steps::parse(rmcp::model::object(steps)).unwrap().actions[..],
                [Action::Windows(_)]
            );
        }
    }

    #[test]
    fn every_look_is_an_action_that_changes_nothing() {
        for look in LOOKS {
            let steps = json!({"steps": [{"tool": "desktop_windows"}], "look": look});
            assert!(Steps::parse(rmcp::model::object(steps)).unwrap().look.unwrap().nature().read_only);
        }
    }
}
