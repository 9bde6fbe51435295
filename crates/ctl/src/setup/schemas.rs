//! JSON Schemas of the files that users edit, for their editors.

use omatron_policy::decide::Verb;
use omatron_protocol::Capability;
use omatron_service::Settings;
use serde_json::{Map, Value, json};

pub fn all() -> [(&'static str, Value); 3] {
    [("settings", schemars::schema_for!(Settings).into()), ("policy", policy()), ("commands", commands())]
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn map_of(value: &Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

fn of_type(name: &str) -> Value {
    json!({ "type": name })
}

fn text_or_list() -> Value {
    json!({ "type": ["string", "array"], "items": of_type("string") })
}

fn policy() -> Value {
    let [flag, text, count] =
        [of_type("boolean"), of_type("string"), json!({ "type": "integer", "minimum": 0 })];
    let verdict = json!({ "enum": ["allow", "ask", "deny"] });
    let by_name = |names: Vec<&str>| {
        let each: Map<_, _> =
            names.into_iter().chain(["*"]).map(|name| (name.into(), verdict.clone())).collect();
        json!({ "anyOf": [verdict, object(each.into())] })
    };
    let by_capability = by_name(Capability::all().map(Capability::name).collect());
    let permits = map_of(&json!({ "enum": ["allow", "read", "ask", "deny"] }));
    let launch = object(json!({ "command": text_or_list(), "args": flag, "action": verdict }));
    object(json!({
        "person": by_capability,
        "enabled": flag,
        "yolo": object(json!({ "enabled": flag, "maxMinutes": count })),
        "capabilities": by_capability,
        "agents": map_of(&by_capability),
        "workspaces": map_of(&verdict),
        "apps": map_of(&by_name(Verb::ALL.map(Verb::name).into())),
        "paths": map_of(&verdict),
        "write": object(json!({ "backup": flag, "maxBytes": count })),
        "launch": map_of(&json!({ "anyOf": [text_or_list(), launch] })),
        "forbidKeys": { "type": "array", "items": text },
        "run": object(json!({
            "commands": permits, "network": permits, "timeoutMs": count, "maxOutputBytes": count, "cwd": text,
        })),
        "sites": map_of(&verdict),
        "browser": object(json!({ "command": text, "headless": flag, "allowLocalhost": flag })),
        "maxTextLength": count,
        "screenshot": object(json!({ "maxWidth": count, "redactDenied": flag })),
        "audit": { "const": true },
    }))
}

fn commands() -> Value {
    let [flag, text, number, list] = ["boolean", "string", "number", "array"].map(of_type);
    let slot = object(json!({ "type": text, "min": number, "max": number, "options": list }));
    map_of(&object(json!({
        "phrases": text_or_list(),
        "phrase": text_or_list(),
        "description": text,
        "name": text,
        "slots": map_of(&slot),
        "rules": map_of(&text),
        "run": text_or_list(),
        "lang": { "enum": ["bash", "python", "node", "ruby"] },
        "target": text,
        "method": text,
        "params": list,
        "actions": list,
        "destructive": flag,
        "window": flag,
    })))
}
