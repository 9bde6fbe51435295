//! Puts what an action did, or read, into words.

use omatron_protocol::desktop::{Keybind, Monitor};
use omatron_protocol::text::shorten;
use omatron_protocol::{Action, Outcome};
use serde::Deserialize;

const MAX_LINES: usize = 40;

/// The parts of Policy's window list that an answer names.
#[derive(Default, Deserialize)]
struct Listed {
    windows: Vec<Window>,
    monitors: Vec<Monitor>,
}

#[derive(Deserialize)]
struct Window {
    class: String,
    title: String,
    workspace: String,
    focused: bool,
}

fn window_line(window: &Window) -> String {
    format!("{} ({}) on workspace {}", shorten(&window.title, 60), window.class, window.workspace)
}

fn monitor_line(Monitor { name, rect, workspace, .. }: &Monitor) -> String {
    format!("{name}: {} × {}, workspace {}", rect.width, rect.height, workspace.name)
}

pub fn of(intent: &str, action: &Action, outcome: &Outcome) -> String {
    let data = &outcome.data;
    let mut lines: Vec<String> = match action {
        Action::Windows(_) => {
            let Listed { windows, monitors } = Listed::deserialize(data).unwrap_or_default();
            match intent {
                "status.window" => match windows.iter().find(|window| window.focused) {
                    Some(window) => vec![window_line(window)],
                    None => monitors.iter().filter(|monitor| monitor.focused).map(monitor_line).collect(),
                },
                "status.monitors" => monitors.iter().map(monitor_line).collect(),
                _ => windows.iter().map(window_line).collect(),
            }
        }
        Action::Keybinds(_) => {
            let binds = Vec::<Keybind>::deserialize(data).unwrap_or_default();
            binds.iter().map(|bind| format!("{}: {}", bind.chord, bind.description)).collect()
        }
        Action::Notify(notify) => vec![notify.message.clone()],
        _ => data.as_str().unwrap_or_default().trim_end().lines().map(|line| shorten(line, 500)).collect(),
    };
    if lines.len() > MAX_LINES {
        let more = lines.split_off(MAX_LINES).len();
        lines.push(format!("… and {more} more"));
    }
    if lines.is_empty() { outcome.message.clone() } else { lines.join("\n") }
}
