//! What "this window", "here" and "the other monitor" mean.

use anyhow::{Context, Result};
use omatron_protocol::action::window::Direction;
use omatron_protocol::desktop::{Monitor, Survey, WindowId};

#[derive(Debug, Default)]
pub struct Here {
    window: Option<WindowId>,
    monitors: Vec<Monitor>,
}

impl Here {
    pub fn new(survey: &Survey, focus_at_key_press: Option<WindowId>) -> Self {
        let window = match focus_at_key_press {
            Some(address) => survey.windows.iter().find(|window| window.address == address),
            None => survey.focused(),
        };
        Self { window: window.map(|window| window.address), monitors: survey.monitors.clone() }
    }

    pub fn window(&self) -> Result<WindowId> {
        self.window.context("the window that had the focus is gone")
    }

    pub fn workspace(&self) -> Result<String> {
        Ok(self.focused_monitor()?.workspace.name.clone())
    }

    /// The monitor that a direction, "next" or "previous" means, and the way to it.
    pub fn monitor(&self, which: &str) -> Result<(&Monitor, Direction)> {
        let from = centre(self.focused_monitor()?);
        let wanted = match which {
            "next" | "previous" if self.monitors.len() <= 2 => None,
            "next" => Some("right"),
            "previous" => Some("left"),
            direction => Some(direction),
        };
        let others = self.monitors.iter().filter(|monitor| !monitor.focused).map(|monitor| {
            let (x, y) = (centre(monitor).0 - from.0, centre(monitor).1 - from.1);
            let way = match (x.abs() >= y.abs(), x > 0, y > 0) {
                (true, true, _) => Direction::Right,
                (true, false, _) => Direction::Left,
                (false, _, true) => Direction::Down,
                (false, _, false) => Direction::Up,
            };
            (x.abs() + y.abs(), monitor, way)
        });
        let that_way = others.filter(|(_, _, way)| wanted.is_none_or(|wanted| wanted == way.name()));
        let nearest = that_way.min_by_key(|(distance, ..)| *distance).map(|(_, monitor, way)| (monitor, way));
        nearest
            .context(wanted.map_or("there is only one monitor", |_| "there is no monitor in that direction"))
    }

    fn focused_monitor(&self) -> Result<&Monitor> {
        self.monitors.iter().find(|monitor| monitor.focused).context("no monitor has the focus")
    }
}

fn centre(Monitor { rect, .. }: &Monitor) -> (i32, i32) {
    (rect.x + rect.width / 2, rect.y + rect.height / 2)
}

#[cfg(test)]
mod tests {
    use omatron_protocol::desktop::Rect;

    use super::*;

    /// The first place is the focused monitor's.
    fn monitor(places: &[(i32, i32)], which: &str) -> Option<(usize, Direction)> {
        let monitors = places.iter().enumerate().map(|(index, &(x, y))| Monitor {
            name: index.to_string(),
            rect: Rect { x: x * 1920, y: y * 1080, width: 1920, height: 1080 },
            focused: index == 0,
            ..Monitor::default()
        });
        let here = Here { window: None, monitors: monitors.collect() };
        here.monitor(which).ok().map(|(monitor, way)| (monitor.name.parse().unwrap(), way))
    }

    #[test]
    fn the_other_monitor_lies_in_any_direction_and_a_named_one_only_in_its_own() {
        assert_eq!(monitor(&[(1, 0), (0, 0)], "next"), Some((1, Direction::Left)));
        assert_eq!(monitor(&[(0, 1), (0, 0)], "next"), Some((1, Direction::Up)));
        assert_eq!(monitor(&[(0, 0), (2, 0), (1, 0)], "next"), Some((2, Direction::Right)));
        assert_eq!(monitor(&[(1, 0), (0, 0)], "right").or(monitor(&[(0, 0)], "next")), None);
    }
}
