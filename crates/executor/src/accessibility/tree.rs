//! A window's accessible objects, and the text that they make.

use std::time::{Duration, Instant};

use futures_util::future::join_all;

use super::bus::{Accessible, Bus};

const MAX_NODES: usize = 20_000;
const MAX_DEPTH: usize = 100;
const MAX_TIME: Duration = Duration::from_secs(15);
const NODES_AT_ONCE: usize = 16;
/// Stands in a text for one of its object's children.
const EMBEDDED: char = '\u{fffc}';

const CONTROLS: [&str; 14] = [
    "button",
    "check box",
    "combo box",
    "entry",
    "link",
    "list item",
    "menu",
    "page tab",
    "password text",
    "slider",
    "switch",
    "table cell",
    "tree item",
    "icon",
];

/// Bits of AT-SPI's state set.
#[derive(Clone, Copy)]
enum State {
    Active = 1,
    Checked = 4,
    Editable = 7,
    Sensitive = 24,
    Showing = 25,
    Visible = 30,
}

pub struct Node {
    pub accessible: Accessible,
    pub parent: usize,
    pub children: Vec<usize>,
    pub role: String,
    pub name: String,
    pub text: String,
    pub states: u32,
}

impl Node {
    fn is(&self, state: State) -> bool {
        self.states >> state as u32 & 1 == 1
    }

    pub fn is_active(&self) -> bool {
        self.is(State::Active)
    }

    pub fn is_editable(&self) -> bool {
        self.is(State::Editable)
    }

    pub fn is_enabled(&self) -> bool {
        self.is(State::Sensitive)
    }

    pub fn is_showing(&self) -> bool {
        self.is(State::Showing)
    }

    pub fn is_control(&self) -> bool {
        let is_holder = self.role.ends_with(" bar") || self.role.ends_with(" list");
        self.is_editable() || (!is_holder && CONTROLS.iter().any(|role| self.role.contains(role)))
    }

    /// What is scrolled away still counts. A browser's other tabs do not: the policy has not seen their titles.
    fn is_present(&self) -> bool {
        self.is(if self.role == "document web" { State::Showing } else { State::Visible })
    }
}

pub struct Tree {
    /// The window first.
    pub nodes: Vec<Node>,
    pub is_whole: bool,
}

impl Tree {
    /// Objects that vanish meanwhile are left out.
    pub async fn read(bus: &Bus, frame: Accessible) -> Self {
        let (deadline, mut nodes) = (Instant::now() + MAX_TIME, Vec::<Node>::new());
        // Depth first, so that what a limit cuts off is the end of the text.
        let (mut pending, mut is_whole) = (vec![(frame, 0, 0)], true);
        while !pending.is_empty() && nodes.len() < MAX_NODES && Instant::now() < deadline {
            let batch = pending.split_off(pending.len().saturating_sub(NODES_AT_ONCE));
            let fetch = async |(accessible, parent, depth): (Accessible, usize, usize)| {
                let (node, children) =
                    tokio::join!(bus.node(accessible.clone(), parent), bus.children(&accessible));
                Some((
                    node.ok().filter(|node| depth == 0 || node.is_present())?,
                    children.unwrap_or_default(),
                    depth,
                ))
            };
            let fetched = join_all(batch.into_iter().rev().map(fetch).collect::<Vec<_>>()).await;
            let mut next = Vec::new();
            for (node, children, depth) in fetched.into_iter().flatten() {
                let index = nodes.len();
                if let Some(parent) = nodes.get_mut(node.parent) {
                    parent.children.push(index);
                }
                nodes.push(node);
                is_whole &= depth < MAX_DEPTH;
                next.extend(
                    children.into_iter().filter(|_| depth < MAX_DEPTH).map(|child| (child, index, depth + 1)),
                );
            }
            pending.extend(next.into_iter().rev());
        }
        Self { nodes, is_whole: is_whole && pending.is_empty() }
    }

    /// Text as it stands, and each control as `[role "name"]`.
    pub fn text(&self) -> String {
        let mut text = String::new();
        self.nodes
            .first()
            .into_iter()
            .flat_map(|window| &window.children)
            .for_each(|&it| self.write(it, &mut text));
        text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn write(&self, index: usize, out: &mut String) {
        let node = &self.nodes[index];
        let is_control = node.is_control();
        if is_control {
            let checked = if node.is(State::Checked) { " checked" } else { "" };
            let disabled = if node.is_enabled() { "" } else { " disabled" };
            *out += &format!("[{} {:?}{checked}{disabled}] ", node.role, node.name);
        }
        let own = match &node.text {
            text if is_control && *text == node.name => "",
            text if text.is_empty() && node.children.is_empty() && !is_control => &node.name,
            text => text,
        };
        // A run of text, or a button's label, only repeats what its parent has said.
        let repeats = |child: &Node| match &*child.role {
            "static" => !node.text.is_empty() && child.children.is_empty(),
            "label" => is_control && child.name == node.name,
            _ => false,
        };
        let mut children = node.children.iter().copied().filter(|&child| !repeats(&self.nodes[child]));
        for (at, part) in own.split(EMBEDDED).enumerate() {
            if let Some(child) = (at > 0).then(|| children.next()).flatten() {
                self.write(child, out);
            }
            *out += part;
        }
        if node.role != "link" || !self.nodes[node.parent].text.contains(EMBEDDED) {
            out.push('\n');
        }
        children.for_each(|child| self.write(child, out));
    }
}
