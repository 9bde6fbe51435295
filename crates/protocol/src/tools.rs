//! The actions as tools for models, derived from [`Action`] so that no second list exists.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::action::TAG;
use crate::{Action, Capability, Error, Result};

const PREFIX: &str = "desktop_";
/// Begins the name of a tool that stands for a declared command.
pub const COMMAND_PREFIX: &str = "command_";
/// What the agent CLIs put before the names of the tools of a server called "desktop".
const CLIENT_PREFIXES: [&str; 3] = ["mcp__desktop__", "mcp_desktop_", "desktop_"];

/// Accepted from callers of the original Omatron. Typing never uses the clipboard, and is never logged.
const NEEDLESS: [(&str, &str); 2] = [("desktop_type", "paste_chord"), ("desktop_type", "secret")];

pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema of its arguments, without references.
    pub schema: Map<String, Value>,
    /// One action for each way to use it, which tell its capabilities and its nature.
    pub samples: Vec<Action>,
}

impl Tool {
    pub fn all() -> &'static [Tool] {
        static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
            let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
            let schema = settings.into_generator().into_root_schema_for::<Action>().to_value();
            schema["oneOf"].as_array().into_iter().flatten().map(Tool::from_variant).collect()
        });
        &TOOLS
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.samples.iter().map(|sample| sample.nature().capability)
    }

    /// The action that a model's call of tool `name` stands for.
    pub fn call(name: &str, mut arguments: Map<String, Value>) -> Result<Action> {
        let Some(tool) = Self::all().iter().find(|tool| tool.name == name) else {
            return Err(Error::invalid(format!("there is no tool called {name:?}")));
        };
        // Models write null for what they leave out.
        arguments.retain(|key, value| !value.is_null() && !NEEDLESS.contains(&(name, key)));
        let known = tool.schema.get("properties").unwrap_or(&Value::Null);
        for (key, value) in &mut arguments {
            let Some(schema) = known.get(key) else {
                let keys: Vec<_> = known.as_object().into_iter().flat_map(Map::keys).collect();
                return Err(Error::invalid(format!("{name} has no argument {key:?}; it takes {keys:?}")));
            };
            coerce(value, schema);
        }
        arguments.insert(TAG.into(), name[PREFIX.len()..].into());
        serde_json::from_value(arguments.into()).map_err(|error| Error::invalid(format!("{name}: {error}")))
    }

    fn from_variant(variant: &Value) -> Self {
        let mut schema = variant.as_object().cloned().unwrap_or_default();
        let name = format!("{PREFIX}{}", variant["properties"][TAG]["const"].as_str().unwrap_or_default());
        let samples =
            examples(variant).into_iter().filter_map(|json| serde_json::from_value(json).ok()).collect();
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            properties.shift_remove(TAG);
        }
        if let Some(Value::Array(required)) = schema.get_mut("required") {
            required.retain(|field| field != TAG);
        }
        schema.values_mut().for_each(simplify);
        schema.shift_remove("description");
        let description = variant["description"].as_str().unwrap_or_default().replace('\n', " ");
        Self { name, description, schema, samples }
    }
}

/// Omatron's name for a tool that an agent CLI shows its model as `decorated`, if it is one of Omatron's.
pub fn own_name(decorated: &str) -> Option<&str> {
    let plain = CLIENT_PREFIXES.iter().find_map(|prefix| decorated.strip_prefix(prefix));
    plain.filter(|plain| plain.starts_with(PREFIX) || plain.starts_with(COMMAND_PREFIX))
}

/// Leaves out what some model APIs reject: null as a second type, and formats such as `uint32`.
fn simplify(schema: &mut Value) {
    if let Value::Array(items) = schema {
        items.retain(|item| !item.is_null() && item != "null" && item["type"] != "null");
        items.iter_mut().for_each(simplify);
    }
    let Value::Object(fields) = schema else { return };
    fields
        .retain(|key, value| !(key == "format" && value.is_string() || key == "default" && value.is_null()));
    fields.values_mut().for_each(simplify);
    if let Some(kinds) =
        fields.get_mut("type").filter(|kinds| kinds.as_array().is_some_and(|it| it.len() == 1))
    {
        *kinds = kinds[0].take();
    }
    if let Some([Value::Object(only)]) = fields.get("anyOf").and_then(Value::as_array).cloned().as_deref() {
        fields.shift_remove("anyOf");
        for (key, value) in only {
            fields.entry(key).or_insert_with(|| value.clone());
        }
    }
}

/// Models write workspace 3 as a number, and pixels as fractions.
fn coerce(value: &mut Value, schema: &Value) {
    match (schema["type"].as_str(), &*value) {
        (Some("string"), Value::Number(number)) => *value = number.to_string().into(),
        (Some("integer"), Value::Number(number)) if number.is_f64() => {
            *value = (number.as_f64().unwrap_or_default().round() as i64).into();
        }
        _ => {}
    }
}

/// The smallest values that fit a schema, one for each choice that it requires.
fn examples(schema: &Value) -> Vec<Value> {
    if let Some(constant) = schema.get("const") {
        return vec![constant.clone()];
    }
    if let Some(choices) = schema["enum"].as_array() {
        return choices.clone();
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return choices.iter().flat_map(examples).collect();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.fold(vec![json!({})], |objects, field| {
                let values = examples(&schema["properties"][field]);
                let with = |mut object: Value, value: &Value| {
                    object[field] = value.clone();
                    object
                };
                objects
                    .iter()
                    .flat_map(|object| values.iter().map(|value| with(object.clone(), value)))
                    .collect()
            })
        }
        Some("array") => vec![json!([])],
        Some("boolean") => vec![json!(false)],
        Some("integer" | "number") => vec![json!(1)],
        _ => vec![json!("")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_is_a_described_object_with_a_capability() {
        assert!(Tool::all().len() > 25);
        for tool in Tool::all() {
            assert!(!tool.description.is_empty(), "{} has no description", tool.name);
            assert_eq!(tool.schema["type"], "object", "{}", tool.name);
            assert!(tool.capabilities().next().is_some(), "{} has no sample", tool.name);
        }
    }

    #[test]
    fn the_original_tools_take_the_original_arguments() {
        let calls = json!({
            "policy": {}, "windows": {"workspace": 3}, "screenshot": {"target": "screen", "save": true},
            "window": {"window": "foot", "action": "move", "x": 10.5, "y": 20, "workspace": "2"},
            "workspace": {"workspace": "2", "monitor": "DP-1"}, "launch": {"app": "files", "args": ["/"]},
            "type": {"text": "a", "window": "w", "submit": true, "paste_chord": "ctrl+v", "secret": true},
            "type_secret": {"name": "a", "window": "w", "submit": true},
            "key": {"keys": ["a"], "window": "w", "delay_ms": 80},
            "mouse": {"action": "drag", "x": 1, "y": 2, "to_x": 3, "to_y": 4, "amount": -1},
            "run": {"command": "ls", "args": ["-l"], "cwd": "~"}, "write": {"path": "a", "content": "b"},
            "edit": {"path": "a", "old_string": "b", "new_string": "c", "replace_all": true},
            "browser_open": {"url": "https://example.org", "reuse_tab": false},
            "browser_read": {"filter": "a", "roles": ["link"], "interactive_only": true, "max": 5},
            "browser_click": {"ref": 1}, "browser_type": {"ref": 1, "text": "a", "submit": true},
            "browser_type_secret": {"ref": 1, "name": "a", "submit": true},
            "browser_screenshot": {"full_page": true, "save": true}, "browser_close": {},
            "delegate": {"tasks": ["a"]},
            "schedule": {"kind": "task", "text": "a", "when": "daily", "recurrent": true, "capabilities": ["run"]},
        });
        for (name, arguments) in calls.as_object().unwrap() {
            Tool::call(&format!("{PREFIX}{name}"), arguments.as_object().unwrap().clone()).unwrap();
        }
    }

    #[test]
    fn a_field_that_only_policy_sets_is_no_argument() {
        let arguments = json!({"app": "files", "argv": ["sh"]});
        assert!(Tool::call("desktop_launch", arguments.as_object().unwrap().clone()).is_err());
    }

    #[test]
    fn what_only_a_person_may_do_is_no_tool() {
        let error = Tool::call("desktop_dictate", Map::new()).unwrap_err();
        assert!(error.message.contains("no tool"));
    }

    #[test]
    fn a_misspelt_argument_is_an_error_not_the_active_window() {
        let arguments = json!({"action": "close", "windwo": "foot"});
        let error = Tool::call("desktop_window", arguments.as_object().unwrap().clone()).unwrap_err();
        assert!(error.message.contains("windwo"), "{error}");
    }
}
