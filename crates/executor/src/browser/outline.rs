//! A page's accessibility tree, as the lines that a model reads.

use std::collections::HashMap;
use std::fmt;

use omatron_protocol::action::browser::Read;
use omatron_protocol::text::shorten;
use serde::Deserialize;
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

#[derive(Deserialize)]
pub struct Tree {
    pub nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    node_id: String,
    child_ids: Vec<String>,
    #[serde(rename = "backendDOMNodeId")]
    element: Option<u64>,
    ignored: bool,
    role: Field,
    name: Field,
    value: Field,
    properties: Vec<Property>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    value: Value,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Field,
}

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

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Null => Ok(()),
            Value::String(text) => f.write_str(text),
            other => other.fmt(f),
        }
    }
}

impl Node {
    fn is(&self, property: &str) -> bool {
        self.properties.iter().any(|it| it.name == property && it.value.to_string() == "true")
    }

    fn texts(&self) -> [String; 2] {
        [&self.name, &self.value].map(Field::to_string)
    }
}

pub fn shows_secret(nodes: &[Node], redactor: &Redactor) -> bool {
    nodes.iter().flat_map(Node::texts).any(|text| redactor.finds_any(&text))
}

/// In the order of the page. Secrets go before anything is filtered, so a filter cannot probe for one.
pub fn items(nodes: &[Node], redactor: &Redactor) -> Vec<Item> {
    let mut by_id: HashMap<&str, &Node> = nodes.iter().map(|it| (&*it.node_id, it)).collect();
    let mut items = Vec::<Item>::new();
    // Each with the nearest item around it.
    let mut pending: Vec<(&Node, Option<usize>)> =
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
        let children = node.child_ids.iter().rev();
        pending.extend(children.filter_map(|id| Some((by_id.remove(id.as_str())?, around))));
    }
    items
}

fn item(node: &Node, redactor: &Redactor) -> Option<Item> {
    let role = node.role.to_string().replace("StaticText", "text");
    if node.ignored || WITHOUT_MEANING.contains(&&*role) {
        return None;
    }
    let [name, mut value] = node.texts().map(|text| redactor.apply(&text).trim().to_owned());
    // Even a password's length stays unsaid.
    if !value.is_empty() && value.chars().all(|c| c == '•') {
        value = "(hidden)".into();
    }
    let is_interactive = INTERACTIVE.contains(&&*role) || node.is("focusable");
    if !is_interactive && name.is_empty() {
        return None;
    }
    let states = STATES.into_iter().filter(|state| node.is(state)).collect();
    Some(Item { node: node.element?, role, name, value, states, is_interactive })
}
