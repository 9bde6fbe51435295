//! Puts what an action did, or read, into words.

use omatron_protocol::desktop::{Keybind, Survey, Window};
use omatron_protocol::text::shorten;
use omatron_protocol::{Action, Outcome};
use serde::Deserialize;

const MAX_LINES: usize = 40;

fn window_line(window: &Window) -> String {
    format!("{} ({}) on workspace {}", shorten(&window.title, 60), window.class, window.workspace.name)
}

pub fn of(intent: &str, action: &Action, outcome: &Outcome) -> String {
    let data = &outcome.data;
    let mut lines: Vec<String> = match action {
        Action::Windows(_) => {
            let survey = Survey::deserialize(data).unwrap_or_default();
            match intent {
                "status.window" => survey.focused().map(window_line).into_iter().collect(),
                "status.monitors" => (survey.monitors.iter())
                    .map(|m| {
                        format!(
                            "{}: {} × {}, workspace {}",
                            m.name, m.rect.width, m.rect.height, m.workspace.name
                        )
                    })
                    .collect(),
                _ => survey.windows.iter().map(window_line).collect(),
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
