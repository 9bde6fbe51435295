//! A page's accessibility tree, as the lines that a model reads.

use std::collections::HashMap;
use std::fmt;

use omatron_protocol::action::browser::Read;
use omatron_protocol::text::shorten;
use serde_json::Value;

use crate::redact::Redactor;

const INTERACTIVE: [&str; 17] = [
    "button",
    "checkbox",
    "combobox",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
];
const WITHOUT_MEANING: [&str; 4] = ["RootWebArea", "InlineTextBox", "LineBreak", "ListMarker"];
const STATES: [&str; 6] = ["checked", "pressed", "selected", "expanded", "disabled", "required"];
const MAX_CHARACTERS: usize = 2000;

pub struct Item {
    /// The browser's own number for the element.
    pub node: u64,
    role: String,
    name: String,
    value: String,
    states: Vec<&'static str>,
    is_interactive: bool,
}

impl Item {
    pub fn fits(&self, read: &Read) -> bool {
        let holds = |part: &String| {
            [&self.name, &self.value].iter().any(|it| it.to_lowercase().contains(&part.to_lowercase()))
        };
        (self.is_interactive || !read.interactive_only)
            && (read.roles.is_empty() || read.roles.iter().any(|role| role.eq_ignore_ascii_case(&self.role)))
            && read.filter.as_ref().is_none_or(holds)
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text| Value::from(shorten(text, MAX_CHARACTERS));
        write!(f, "{} {}", self.role, quoted(&self.name))?;
        if !self.value.is_empty() {
            write!(f, " = {}", quoted(&self.value))?;
        }
        self.states.iter().try_for_each(|state| write!(f, " {state}"))
    }
}

fn field(node: &Value, key: &str) -> String {
    match &node[key]["value"] {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn is_on(node: &Value, property: &str) -> bool {
    let mut properties = node["properties"].as_array().into_iter().flatten();
    properties.any(|it| it["name"] == property && field(it, "value") == "true")
}

pub fn shows_secret(nodes: &[Value], redactor: &Redactor) -> bool {
    nodes.iter().any(|node| ["name", "value"].iter().any(|key| redactor.finds_any(&field(node, key))))
}

/// In the order of the page. Secrets go before anything is filtered, so a filter cannot probe for one.
pub fn items(nodes: &[Value], redactor: &Redactor) -> Vec<Item> {
    let mut by_id: HashMap<&str, &Value> =
        nodes.iter().filter_map(|it| Some((it["nodeId"].as_str()?, it))).collect();
    let mut items = Vec::<Item>::new();
    // Each with the nearest item around it.
    let mut pending: Vec<(&Value, Option<usize>)> =
        nodes.first().map(|root| (root, None)).into_iter().collect();
    while let Some((node, mut around)) = pending.pop() {
        if let Some(item) = item(node, redactor) {
            let said = |outer: &Item| {
                outer.name.contains(&item.name) || outer.value.contains(&item.name) || outer.role == "textbox"
            };
            if item.is_interactive || item.role != "text" || !around.is_some_and(|at| said(&items[at])) {
                around = Some(items.len());
                items.push(item);
            }
        }
        let children = node["childIds"].as_array().into_iter().flatten().rev();
        pending.extend(children.filter_map(|id| Some((by_id.remove(id.as_str()?)?, around))));
    }
    items
}

fn item(node: &Value, redactor: &Redactor) -> Option<Item> {
    let role = field(node, "role").replace("StaticText", "text");
    if node["ignored"] == true || WITHOUT_MEANING.contains(&&*role) {
        return None;
    }
    let [name, mut value] = ["name", "value"].map(|key| redactor.apply(&field(node, key)).trim().to_owned());
    // Even a password's length stays unsaid.
    if !value.is_empty() && value.chars().all(|c| c == '•') {
        value = "(hidden)".into();
    }
    let is_interactive = INTERACTIVE.contains(&&*role) || is_on(node, "focusable");
    if !is_interactive && name.is_empty() {
        return None;
    }
    let states = STATES.into_iter().filter(|state| is_on(node, state)).collect();
    Some(Item { node: node["backendDOMNodeId"].as_u64()?, role, name, value, states, is_interactive })
}
