//! Sway's tree of containers, flattened to windows and monitors.

use omatron_protocol::desktop::{Monitor, Rect, Window, WindowId, Workspace};
use serde::Deserialize;

use super::{Snapshot, classified};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    id: u64,
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    num: Option<i64>,
    rect: Rect,
    window_rect: Rect,
    deco_rect: Rect,
    focused: bool,
    visible: bool,
    sticky: bool,
    fullscreen_mode: u8,
    pid: Option<u32>,
    app_id: Option<String>,
    window_properties: X11,
    marks: Vec<String>,
    scale: f64,
    /// The children's ids, the most recently focused first.
    focus: Vec<u64>,
    nodes: Vec<Node>,
    floating_nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct X11 {
    class: Option<String>,
}

impl Node {
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for output in self.children() {
            let real = output.name() != "__i3";
            if real {
                snapshot.monitors.push(Monitor {
                    name: output.name().into(),
                    rect: output.rect,
                    scale: output.scale,
                    focused: snapshot.monitors.is_empty(),
                    workspace: output.children().first().map_or_default(|front| front.workspace()),
                });
            }
            for workspace in output.children() {
                let monitor = if real { output.name().into() } else { String::new() };
                let place = Window { workspace: workspace.workspace(), monitor, ..Window::default() };
                workspace.collect(&place, &mut snapshot.windows);
            }
        }
        snapshot
    }

    /// How far a window's frame reaches left of its content and above it, and how much wider and higher it is.
    pub fn frame_of(&self, id: WindowId) -> Option<[i32; 4]> {
        if self.id != id.0 {
            return self.children().iter().find_map(|child| child.frame_of(id));
        }
        let (inner, title) = (self.window_rect, self.deco_rect.height);
        Some([
            inner.x,
            inner.y + title,
            self.rect.width - inner.width,
            self.rect.height - inner.height + title,
        ])
    }

    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn workspace(&self) -> Workspace {
        let name = if self.name() == "__i3_scratch" { "special:scratchpad" } else { self.name() };
        Workspace { id: self.num, name: name.into() }
    }

    fn children(&self) -> Vec<&Self> {
        let mut children: Vec<&Self> = self.nodes.iter().chain(&self.floating_nodes).collect();
        children.sort_by_key(|child| self.focus.iter().position(|&id| id == child.id).unwrap_or(usize::MAX));
        children
    }

    fn collect(&self, place: &Window, windows: &mut Vec<Window>) {
        let floating = place.floating || self.kind == "floating_con";
        let Some(pid) = self.pid else {
            let place = Window { floating, ..place.clone() };
            return self.children().iter().for_each(|child| child.collect(&place, windows));
        };
        let class = self.app_id.clone().or_else(|| self.window_properties.class.clone()).unwrap_or_default();
        let inner = self.window_rect;
        windows.push(classified(Window {
            address: WindowId(self.id),
            initial_class: class.clone(),
            class,
            title: self.name().into(),
            pid,
            tags: self.marks.clone(),
            rect: Rect { x: self.rect.x + inner.x, y: self.rect.y + inner.y, ..inner },
            focused: self.focused,
            visible: self.visible,
            floating,
            fullscreen: self.fullscreen_mode != 0,
            maximized: self.fullscreen_mode != 0,
            pinned: self.sticky,
            ..place.clone()
        }));
    }
}
