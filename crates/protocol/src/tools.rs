//! The actions as tools for models, derived from [`Action`] so that no second list exists.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::action::TAG;
use crate::{Action, Capability, Error, Result};

const PREFIX: &str = "desktop_";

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
        if !Self::all().iter().any(|tool| tool.name == name) {
            return Err(Error::invalid(format!("there is no tool called {name:?}")));
        }
        // Models write null for what they leave out.
        arguments.retain(|_, value| !value.is_null());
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
        schema.shift_remove("description");
        let description = variant["description"].as_str().unwrap_or_default().replace('\n', " ");
        Self { name, description, schema, samples }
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
