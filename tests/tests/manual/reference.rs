//! The pages that are made from the types.

use std::collections::BTreeSet;
use std::fmt::Write;

use omatron_protocol::Capability;
use omatron_protocol::tools::Tool;
use omatron_service::Settings;
use omatron_tests::assert_generated;
use schemars::generate::SchemaSettings;
use serde_json::Value;

const NOTICE: &str = "<!-- Generated from the doc comments. See development.md. -->";

fn cell(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}

/// The values of an enum, or else its type.
fn takes(schema: &Value) -> Vec<String> {
    let code = |value: &Value| value.as_str().map(|text| format!("`{text}`"));
    if let Some(choices) = schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        return choices.iter().flat_map(takes).collect();
    }
    if let Some(values) = schema["enum"].as_array() {
        return values.iter().filter_map(code).collect();
    }
    if let (Some((name, _)), 1) = (fields(schema).next(), fields(schema).count()) {
        return vec![format!("`{{\"{name}\": …}}`")];
    }
    let kind = schema["type"].get(0).unwrap_or(&schema["type"]).as_str().filter(|kind| *kind != "null");
    code(&schema["const"]).or(kind.map(Into::into)).into_iter().collect()
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn setting_rows(page: &mut String, prefix: &str, schema: &Value, defaults: &Value) {
    for (name, field) in fields(schema) {
        let (key, default) = (format!("{prefix}{name}"), &defaults[name]);
        if default.as_object().is_some_and(|section| !section.is_empty()) {
            setting_rows(page, &format!("{key}."), field, default);
            continue;
        }
        let meaning = cell(&field["description"]);
        assert!(!meaning.is_empty(), "{key} has no description");
        let default = if default.is_null() { String::new() } else { format!("`{default}`") };
        writeln!(page, "| `{key}` | {} | {default} | {meaning} |", takes(field).join(", ")).unwrap();
        setting_rows(page, &format!("{key}[]."), &field["items"], &Value::Null);
    }
}

#[test]
fn the_settings_page_is_current() {
    let mut page = format!(
        "# Settings\n\n{NOTICE}\n
`~/.config/omatron/settings.jsonc` holds them as nested objects. Every key is optional, and an edit applies at the
next request. An unknown key is an error that suggests the nearest known one.

```sh
omatronctl config set voice.cues true    # keeps your comments
omatronctl config get voice.cues
omatronctl config unset voice.cues
```

| Key | Takes | Default | Meaning |\n|---|---|---|---|\n"
    );
    let inlined = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = inlined.into_generator().into_root_schema_for::<Settings>().to_value();
    setting_rows(&mut page, "", &schema, &Settings::default().get("").unwrap());
    assert_generated("docs/settings.md", &page);
}

#[test]
fn the_actions_page_is_current() {
    let mut page = format!(
        "# Actions and capabilities\n\n{NOTICE}\n
Each action is the tool `desktop_NAME` for a model, and `{{\"do\": \"NAME\", …}}` for `omatronctl do` and on the bus.
The [policy](policy.md) rules on its capability. Arguments in bold are required.

| Capability | Covers |\n|---|---|\n"
    );
    Capability::all().for_each(|one| writeln!(page, "| `{one}` | {} |", one.covers()).unwrap());
    for tool in Tool::all() {
        let capabilities: BTreeSet<_> = tool.capabilities().map(|one| format!("`{one}`")).collect();
        let (name, needs) = (&tool.name["desktop_".len()..], Vec::from_iter(capabilities).join(" or "));
        writeln!(page, "\n## {name}\n\n{} Needs {needs}.", tool.description).unwrap();
        let schema = Value::from(tool.schema.clone());
        for (index, (name, field)) in fields(&schema).enumerate() {
            if index == 0 {
                page += "\n| Argument | Takes | Meaning |\n|---|---|---|\n";
            }
            let is_required =
                schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
            let name = if is_required { format!("**`{name}`**") } else { format!("`{name}`") };
            writeln!(page, "| {name} | {} | {} |", takes(field).join(", "), cell(&field["description"]))
                .unwrap();
        }
    }
    assert_generated("docs/actions.md", &page);
}
