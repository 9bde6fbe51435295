//! What people call the open windows.

use omatron_protocol::desktop::Window;

use crate::apps::{App, ROLES};
use crate::names::{Alias, Named, Names};

const BROWSERS: &[&str] = &[
    "chromium",
    "google-chrome",
    "brave-browser",
    "firefox",
    "firefox-esr",
    "librewolf",
    "zen",
    "vivaldi-stable",
];
const FILE_MANAGERS: &[&str] = &["nautilus", "thunar", "dolphin", "nemo", "pcmanfm"];

/// `windows` come most recently focused first, and so the latest of an app's windows answers to its name.
pub fn names(windows: &[Window], apps: &[App]) -> Names {
    let mut names = Names::default();
    for window in windows {
        let (label, aliases) = aliases(window, apps);
        names.add(
            Named { id: window.address.to_string(), label },
            aliases.iter().map(|(alias, text)| (*alias, &**text)),
        );
    }
    names
}

/// The host of a web app, whose class is like `chrome-web.whatsapp.com__-Default`.
fn web_app_host(class: &str) -> Option<&str> {
    let (_, site) = class.split_once('-')?;
    site.split_once("__").map(|(host, _)| host).filter(|host| host.contains('.'))
}

fn aliases(window: &Window, apps: &[App]) -> (String, Vec<(Alias, String)>) {
    let class = window.class.as_str();
    let host = web_app_host(class);
    let app = apps.iter().find(|app| match host {
        Some(host) => {
            app.argv(&[]).is_ok_and(|argv| argv.iter().any(|part| part.split('/').nth(2) == Some(host)))
        }
        None => {
            app.id.eq_ignore_ascii_case(class)
                || app.wm_class().is_some_and(|wm| wm.eq_ignore_ascii_case(class))
        }
    });
    let short = match host {
        Some(host) => host.rsplit('.').nth(1),
        None => class.rsplit('.').next(),
    };
    let short = short.unwrap_or_default();
    let mut aliases = app.map_or_default(App::aliases);
    aliases.extend([(Alias::Short, short.into()), (Alias::Short, class.into())]);

    // Only the whole title or the program's name at its end: "close YouTube" must not close a browser full of tabs.
    let title = window.title.as_str();
    let program =
        [" - ", " — ", " – "].iter().find_map(|dash| title.rsplit_once(dash)).map(|(_, program)| program);
    aliases.extend([title].into_iter().chain(program).map(|text| (Alias::Generic, text.into())));

    let is_one_of = |classes: &[&str]| classes.iter().any(|known| known.eq_ignore_ascii_case(short));
    let is_browser = host.is_none()
        && (is_one_of(BROWSERS) || window.tags.iter().any(|tag| tag.contains("-based-browser")));
    let roles = [("browser", is_browser), ("terminal", window.terminal), ("files", is_one_of(FILE_MANAGERS))];
    for (_, words) in ROLES.iter().filter(|(role, _)| roles.contains(&(role, true))) {
        aliases.extend(words.iter().map(|word| (Alias::Role, word.to_string())));
    }
    let label = app.map_or(if short.is_empty() { title } else { short }, |app| &app.name);
    (label.into(), aliases)
}
