//! Picks the window that a selector names.

use omatron_protocol::action::ACTIVE;
use omatron_protocol::desktop::{Window, WindowId};
use omatron_protocol::rules::Pattern;
use omatron_protocol::text::shorten;
use omatron_protocol::{Error, Result};

const MOST_HITS: usize = 3;

pub fn means_active(selector: &str) -> bool {
    [ACTIVE, "focused", ""].iter().any(|word| word.eq_ignore_ascii_case(selector))
}

/// `windows` has the most recently focused first. Only titles that `may_see` passes are searched, so
/// that the difference between "refused" and "not found" tells nothing of the others.
pub fn pick<'a>(
    selector: &str,
    windows: &'a [Window],
    focus: Option<WindowId>,
    may_see: impl Fn(&Window) -> bool,
) -> Result<&'a Window> {
    let address = if means_active(selector) { focus } else { selector.parse().ok() };
    if let Some(address) = address {
        let found = windows.iter().find(|window| window.address == address);
        return found.ok_or_else(|| Error::failed("that window is no longer open"));
    }
    if means_active(selector) {
        return windows
            .iter()
            .find(|window| window.focused)
            .ok_or_else(|| Error::failed("no window has the focus"));
    }
    let pattern =
        Pattern::from(if selector.contains(['*', '?']) { selector.into() } else { format!("*{selector}*") });
    // The class comes first, so that no page can draw input to itself by its title.
    let ways: [&dyn Fn(&Window) -> bool; 4] = [
        &|window| window.class.eq_ignore_ascii_case(selector) && may_see(window),
        &|window| pattern.matches(&window.class) && may_see(window),
        &|window| pattern.matches(&window.title) && may_see(window),
        &|window| pattern.matches(&window.class),
    ];
    let mut hits = ways.iter().map(|way| windows.iter().filter(|window| way(window)).collect::<Vec<_>>());
    let selector = shorten(selector, 80);
    match hits.find(|hits| !hits.is_empty()) {
        Some(hits) if hits.len() <= MOST_HITS => Ok(hits[0]),
        Some(hits) => {
            Err(Error::failed(format!("{} windows match {selector:?}; name one by its address", hits.len())))
        }
        None => Err(Error::failed(format!("no window matches {selector:?}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(selector: &str, focus: Option<u64>) -> Result<u64> {
        let listed = [("chromium", "gedit tips"), ("vault", "Bank of Mars"), ("gedit", "notes")];
        let window = |(number, (class, title)): (u64, (&str, &str))| Window {
            address: WindowId(number),
            class: class.into(),
            title: title.into(),
            focused: number == 1,
            ..Window::default()
        };
        let windows: Vec<Window> = (1..).zip(listed).map(window).collect();
        pick(selector, &windows, focus.map(WindowId), |window| window.class != "vault")
            .map(|window| window.address.0)
    }

    #[test]
    fn a_class_beats_a_more_recent_title() {
        assert_eq!(picked("GEDIT", None), Ok(3));
        assert_eq!(picked("tips", None), Ok(1));
    }

    #[test]
    fn a_hidden_title_cannot_be_probed() {
        assert_eq!(picked("Bank", None), Err(Error::failed("no window matches \"Bank\"")));
        assert_eq!(picked("vault", None), Ok(2));
    }

    #[test]
    fn this_window_is_the_one_at_the_key_press_or_none() {
        assert_eq!(picked("active", None), Ok(1));
        assert_eq!(picked("active", Some(3)), Ok(3));
        assert!(picked("active", Some(9)).is_err());
    }
}
