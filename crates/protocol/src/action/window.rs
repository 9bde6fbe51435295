use super::{Effect, Nature, or_active, payloads};
use crate::Capability;

payloads! {
    #[derive(Default)]
    pub struct ListWindows {
        /// Only those on this workspace.
        pub workspace: Option<String>,
    }

    pub struct ChangeWindow {
        /// "active", an address from the window list, or part of a class or title.
        pub window: Option<String>,
        pub action: WindowVerb,
        /// For move, the left edge; for resize, the width.
        pub x: Option<i32>,
        /// For move, the top edge; for resize, the height.
        pub y: Option<i32>,
        /// For to_workspace.
        pub workspace: Option<String>,
        /// For shift and swap.
        pub direction: Option<Direction>,
        /// For float, fullscreen, maximize and pin. Left out, they toggle.
        pub on: Option<bool>,
        /// For to_workspace, go there too.
        #[serde(default)]
        pub follow: bool,
        /// For move and resize, x and y are changes.
        #[serde(default)]
        pub relative: bool,
    }

    #[derive(Copy, Eq)]
    pub enum WindowVerb {
        Focus,
        Close,
        Kill,
        Float,
        Fullscreen,
        Maximize,
        Center,
        Pin,
        Move,
        Resize,
        ToWorkspace,
        Shift,
        Swap,
    }

    #[derive(Copy, Eq)]
    pub enum Direction {
        Left,
        Right,
        Up,
        Down,
    }

    #[derive(Default)]
    pub struct SwitchWorkspace {
        /// A number, a name, "next", "previous", or "last" for the one before this.
        pub workspace: Option<String>,
        pub monitor: Option<String>,
    }

    pub struct Arrange {
        pub action: Arrangement,
        /// For focus and workspace_to_monitor.
        pub direction: Option<Direction>,
        /// For gather.
        pub workspace: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum Arrangement {
        Focus,
        FocusLast,
        FocusNext,
        ToggleSplit,
        WorkspaceToMonitor,
        Gather,
    }
}

impl ChangeWindow {
    pub fn new(window: Option<String>, action: WindowVerb) -> Self {
        let (x, y, workspace, direction, on) = (None, None, None, None, None);
        Self { window, action, x, y, workspace, direction, on, follow: false, relative: false }
    }
}

impl Direction {
    pub fn name(self) -> &'static str {
        ["left", "right", "up", "down"][self as usize]
    }

    pub fn opposite(self) -> Self {
        [Self::Right, Self::Left, Self::Down, Self::Up][self as usize]
    }
}

impl Effect for ListWindows {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Observe).read_only()
    }

    fn describe(&self) -> String {
        "List the windows".into()
    }

    fn needs_windows(&self) -> bool {
        true
    }
}

impl Effect for ChangeWindow {
    fn nature(&self) -> Nature {
        let capability =
            if self.action == WindowVerb::Focus { Capability::Focus } else { Capability::Manage };
        Nature::desktop(capability).destructive_if(self.action == WindowVerb::Kill)
    }

    fn describe(&self) -> String {
        let state = |name: &str| match self.on {
            Some(true) => format!("Turn {name} on"),
            Some(false) => format!("Turn {name} off"),
            None => format!("Toggle {name}"),
        };
        let (x, y) = (self.x.unwrap_or_default(), self.y.unwrap_or_default());
        let how = if self.relative { "by" } else { "to" };
        let direction = self.direction.map_or_default(Direction::name);
        match self.action {
            WindowVerb::Focus => "Focus the window".into(),
            WindowVerb::Close => "Close the window".into(),
            WindowVerb::Kill => "Kill the window's program".into(),
            WindowVerb::Float => state("floating"),
            WindowVerb::Fullscreen => state("full screen"),
            WindowVerb::Maximize => state("maximizing"),
            WindowVerb::Pin => state("pinning"),
            WindowVerb::Center => "Center the window".into(),
            WindowVerb::Move => format!("Move the window {how} {x}, {y}"),
            WindowVerb::Resize => format!("Resize the window {how} {x} × {y}"),
            WindowVerb::ToWorkspace => {
                format!("Move the window to workspace {}", self.workspace.as_deref().unwrap_or_default())
            }
            WindowVerb::Shift => format!("Move the window {direction}"),
            WindowVerb::Swap => format!("Swap the window {direction}"),
        }
    }

    fn selector(&self) -> Option<&str> {
        or_active(&self.window)
    }
}

impl Effect for SwitchWorkspace {
    fn nature(&self) -> Nature {
        Nature::desktop(Capability::Workspace)
    }

    fn describe(&self) -> String {
        match (self.workspace.as_deref(), &self.monitor) {
            (Some(which @ ("next" | "previous" | "last")), _) => format!("Switch to the {which} workspace"),
            (Some(name), None) => format!("Switch to workspace {name}"),
            (Some(name), Some(monitor)) => format!("Switch to workspace {name} on {monitor}"),
            (None, monitor) => format!("Focus monitor {}", monitor.as_deref().unwrap_or_default()),
        }
    }
}

impl Effect for Arrange {
    fn nature(&self) -> Nature {
        Nature::desktop(match self.action {
            Arrangement::Focus | Arrangement::FocusLast | Arrangement::FocusNext => Capability::Focus,
            Arrangement::ToggleSplit | Arrangement::WorkspaceToMonitor | Arrangement::Gather => {
                Capability::Manage
            }
        })
    }

    fn describe(&self) -> String {
        let direction = self.direction.map_or_default(Direction::name);
        match self.action {
            Arrangement::Focus => format!("Move the focus {direction}"),
            Arrangement::FocusLast => "Focus the previous window".into(),
            Arrangement::FocusNext => "Focus the next window".into(),
            Arrangement::ToggleSplit => "Flip the split".into(),
            Arrangement::WorkspaceToMonitor => format!("Move the workspace one monitor {direction}"),
            Arrangement::Gather => {
                format!("Gather all windows on workspace {}", self.workspace.as_deref().unwrap_or("1"))
            }
        }
    }
}
