//! Gives a window the focus for a moment.

use anyhow::Result;
use omatron_protocol::desktop::{Window, WindowId, Workspace};

use crate::compositor::{Compositor, Order, Snapshot, WorkspaceName};
use crate::{window, workspace};

/// Dropping it goes back, unless the focus has moved on meanwhile.
pub struct Visit<'a> {
    compositor: &'a dyn Compositor,
    host: WindowId,
    home: Option<Place>,
}

/// What the person was looking at.
#[derive(Clone)]
pub struct Place {
    /// The workspace on each monitor, the focused one last.
    workspaces: Vec<Workspace>,
    window: Option<WindowId>,
}

impl Place {
    pub fn of(seen: &Snapshot) -> Self {
        let mut monitors = seen.monitors.clone();
        monitors.sort_by_key(|monitor| monitor.focused);
        let workspaces = monitors.into_iter().map(|monitor| monitor.workspace).collect();
        Self { workspaces, window: seen.focused().map(|window| window.address) }
    }

    pub fn go_back(&self, compositor: &dyn Compositor) -> Result<()> {
        let seen = compositor.snapshot()?;
        let hidden = |wanted: &&Workspace| seen.monitors.iter().all(|monitor| monitor.workspace != **wanted);
        for wanted in self.workspaces.iter().filter(hidden).chain(self.workspaces.last()) {
            workspace::show(compositor, workspace::current(compositor)?, &WorkspaceName::of(wanted)?)?;
        }
        match self.window.filter(|&id| seen.window(id).is_some_and(|window| !window.focused)) {
            Some(id) => compositor.apply(Order::Focus(id)),
            None => Ok(()),
        }
    }
}

impl<'a> Visit<'a> {
    /// A window that was in view keeps the focus unless `always_return` is set: its menus would close otherwise.
    pub fn begin(
        compositor: &'a dyn Compositor,
        seen: &Snapshot,
        host: &Window,
        always_return: bool,
    ) -> Result<Self> {
        if !host.focused {
            window::focus(compositor, host)?;
        }
        let home = (!host.focused && (always_return || !host.visible)).then(|| Place::of(seen));
        Ok(Self { compositor, host: host.address, home })
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let Some(home) = &self.home else { return };
        let returned = self.compositor.snapshot().and_then(|seen| match seen.window(self.host) {
            Some(host) if !host.focused => Ok(()),
            _ => home.go_back(self.compositor),
        });
        if let Err(error) = returned {
            log::warn!("cannot give the focus back: {error:#}");
        }
    }
}
