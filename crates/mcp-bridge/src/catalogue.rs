//! The tools that a client is offered, and the action behind each.

use omatron_grammar::commands::{self, Command};
use omatron_protocol::action::Severity;
use omatron_protocol::action::launch::RunCommand;
use omatron_protocol::tools::{COMMAND_PREFIX, Tool};
use omatron_protocol::{Action, Capability, Origin, Result, Role};
use omatron_service::Settings;
use omatron_service::providers::Choice;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use crate::steps;

/// Clients add a prefix of their own, and models take 64 characters in all.
const MAX_NAME: usize = 48;
/// Some APIs take 128 tools in all. `desktop_command` runs the others by their id.
const MAX_COMMANDS: usize = 64;

pub fn offered(usable: &[Capability], origin: &Origin) -> Vec<model::Tool> {
    let is_subagent = matches!(origin, Origin::Model(model) if model.role == Role::Subagent);
    let commands = if usable.contains(&Capability::Command) { named_commands() } else { Vec::new() };
    let has_runner = || Settings::load().is_ok_and(|settings| Choice::runner(&settings).is_ok());
    let could_work = |action: &Action| {
        let nature = action.nature();
        usable.contains(&nature.capability)
            && !(is_subagent && nature.on_desktop)
            && match action {
                Action::Command(_) => !commands.is_empty(),
                Action::Delegate(_) => matches!(origin, Origin::Model(_)) && has_runner(),
                _ => true,
            }
    };
    let mut tools: Vec<_> =
        Tool::all().iter().filter(|tool| tool.samples.iter().any(could_work)).map(built_in).collect();
    tools.extend(commands.iter().filter_map(|(name, command)| declared(name, command)));
    if !tools.is_empty() {
        tools.push(steps::tool(&tools));
    }
    tools
}

pub fn action(name: &str, arguments: JsonObject) -> Result<Action> {
    let commands = if name.starts_with(COMMAND_PREFIX) { named_commands() } else { Vec::new() };
    let Some((_, command)) = commands.into_iter().find(|(known, _)| known == name) else {
        return Tool::call(name, arguments);
    };
    let slot = |(slot, value)| match value {
        Value::Null => None,
        Value::String(text) => Some((slot, text)),
        other => Some((slot, other.to_string())),
    };
    Ok(RunCommand { id: command.id, slots: arguments.into_iter().filter_map(slot).collect() }.into())
}

fn built_in(tool: &Tool) -> model::Tool {
    let natures = || tool.samples.iter().map(|sample| sample.nature());
    let read_only = natures().all(|nature| nature.read_only);
    let harmless = [Capability::Workspace, Capability::Focus, Capability::Notify];
    let is_mild = natures().all(|it| it.severity == Severity::Normal && harmless.contains(&it.capability));
    model::Tool::new(tool.name.clone(), tool.description.clone(), tool.schema.clone())
        .with_annotations(ToolAnnotations::new().read_only(read_only).destructive(!read_only && !is_mild))
}

/// Those with a description first, each with its tool's name, which no other has.
fn named_commands() -> Vec<(String, Command)> {
    let (mut all, mut named) = (commands::all(), Vec::<(String, Command)>::new());
    all.sort_by_key(|command| command.definition.description.is_empty());
    for command in all.into_iter().take(MAX_COMMANDS) {
        let letters = command.id.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        let stem: String = COMMAND_PREFIX.chars().chain(letters).take(MAX_NAME - 4).collect();
        let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}_{n}")));
        let name = candidates.find(|name| named.iter().all(|(taken, _)| taken != name)).unwrap_or_default();
        named.push((name, command));
    }
    named
}

fn declared(name: &str, command: &Command) -> Option<model::Tool> {
    let mut properties = JsonObject::new();
    for slot in command.slots().ok()? {
        let schema = match serde_json::to_value(&slot).ok()?["type"].as_str() {
            _ if slot.kind.is_none() => {
                json!({"type": "string", "enum": slot.options.iter().map(omatron_grammar::plain).collect::<Vec<_>>()})
            }
            Some("number" | "percent" | "ordinal") => json!({"type": "number"}),
            Some("duration") => json!({"type": "number", "description": "Seconds."}),
            kind => json!({"type": "string", "description": kind.unwrap_or_default()}),
        };
        properties.insert(slot.name, schema);
    }
    if command.definition.window {
        let schema = json!({"type": "string", "description": "An address from the window list."});
        properties.insert("window".into(), schema);
    }
    let schema =
        JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    Some(model::Tool::new(name.to_owned(), command.label().to_owned(), schema))
}
