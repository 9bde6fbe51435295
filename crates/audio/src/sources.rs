//! The microphones that exist, and which of them feeds a stream.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use pipewire::registry::{Listener, RegistryRc};
use pipewire::spa::utils::dict::DictRef;

use crate::connection::Connection;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// PipeWire's `node.name`.
    pub name: String,
    pub description: String,
    priority: u32,
}

impl Source {
    /// Whether a person who wrote `wanted` means this one.
    pub fn answers_to(&self, wanted: &str) -> bool {
        self.name == wanted || self.description.to_lowercase().contains(&wanted.to_lowercase())
    }

    pub(crate) fn is_bluetooth(&self) -> bool {
        self.name.starts_with("bluez")
    }
}

pub fn sources() -> Result<Vec<Source>> {
    let connection = Connection::open()?;
    let watch = Watch::start(&connection)?;
    Ok(watch.graph.take().sources.into_values().collect())
}

#[derive(Default)]
pub(crate) struct Graph {
    pub sources: BTreeMap<u32, Source>,
    /// From one node to another, by the link's id.
    links: BTreeMap<u32, (u32, u32)>,
}

impl Graph {
    pub fn find(&self, wanted: &str) -> Option<&Source> {
        let exact = self.sources.values().find(|source| source.name == wanted);
        exact.or_else(|| self.sources.values().find(|source| source.answers_to(wanted)))
    }

    pub fn best(&self) -> Option<&Source> {
        self.sources.values().max_by_key(|source| source.priority)
    }

    /// The node that is linked into this one.
    pub fn feeding(&self, node: u32) -> Option<u32> {
        self.links.values().find(|(_, to)| *to == node).map(|(from, _)| *from)
    }

    fn add(&mut self, id: u32, properties: &DictRef) {
        let number = |key| properties.get(key)?.parse().ok();
        let class = properties.get("media.class").unwrap_or_default();
        if let Some(link) = number("link.output.node").zip(number("link.input.node")) {
            self.links.insert(id, link);
        } else if matches!(class, "Audio/Source" | "Audio/Source/Virtual" | "Audio/Duplex") {
            let name = properties.get("node.name").unwrap_or_default();
            let description = properties.get("node.description").unwrap_or(name);
            let priority = number("priority.session").unwrap_or(0);
            self.sources.insert(id, Source { name: name.into(), description: description.into(), priority });
        }
    }
}

/// Keeps `graph` up to date while the connection's loop runs.
pub(crate) struct Watch {
    pub graph: Rc<RefCell<Graph>>,
    _listener: Listener,
    _registry: RegistryRc,
}

impl Watch {
    pub fn start(connection: &Connection) -> Result<Self> {
        let graph = Rc::new(RefCell::new(Graph::default()));
        let (added, removed) = (graph.clone(), graph.clone());
        let registry = connection.core.get_registry_rc()?;
        let listener = registry
            .add_listener_local()
            .global(move |global| {
                if let Some(properties) = global.props {
                    added.borrow_mut().add(global.id, properties);
                }
            })
            .global_remove(move |id| {
                let mut graph = removed.borrow_mut();
                graph.sources.remove(&id);
                graph.links.remove(&id);
            })
            .register();
        connection.round_trip()?;
        Ok(Self { graph, _listener: listener, _registry: registry })
    }
}
