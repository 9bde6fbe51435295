//! A JSON Schema in few tokens, since the length of a prompt is most of the wait for a small model.

use serde_json::Value;

pub fn of(schema: &Value) -> String {
    let either = |choices: Vec<String>| {
        choices.into_iter().filter(|choice| choice != "null").collect::<Vec<_>>().join("|")
    };
    if let Some(constant) = schema.get("const") {
        return constant.to_string();
    }
    if let Some(choices) = schema["enum"].as_array() {
        return either(choices.iter().map(Value::to_string).collect());
    }
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return either(choices.iter().map(of).collect());
    }
    match schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("any") {
        "array" => format!("[{}]", of(&schema["items"])),
        "object" if schema["properties"].is_object() => object(schema),
        other => other.into(),
    }
}

fn object(schema: &Value) -> String {
    let field = |(name, property): (&String, &Value)| {
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|one| one == name));
        let note = property["description"].as_str().map(|note| format!(" ({})", note.replace('\n', " ")));
        format!("{name}{}: {}{}", if required { "" } else { "?" }, of(property), note.unwrap_or_default())
    };
    let fields: Vec<_> = schema["properties"].as_object().into_iter().flatten().map(field).collect();
    format!("{{{}}}", fields.join(", "))
}
