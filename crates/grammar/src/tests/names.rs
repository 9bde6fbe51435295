use omatron_protocol::desktop::{Window, WindowId};

use super::{STRICTNESS, names};
use crate::names::{Names, key};

fn ids(names: &Names, said: &str, strictness: u8) -> Vec<String> {
    names.resolve(&key(said), strictness).into_iter().map(|named| named.id.clone()).collect()
}

#[test]
fn strictness_loosens_how_a_name_may_be_said() {
    let apps = names(&["Krita", "Foot", "1Password", "KeePassXC", "Google Maps", "Steam", "Docker"]);
    for (said, id) in [("crita", "krita"), ("one password", "1password"), ("key pass x c", "keepassxc")] {
        assert_eq!(ids(&apps, said, STRICTNESS), [id]);
    }
    for said in ["food", "stream", "doctor", "locker", "maps", "2 password"] {
        assert!(ids(&apps, said, STRICTNESS).is_empty(), "{said}");
    }
    assert!(ids(&apps, "crita", 100).is_empty());
    assert_eq!(ids(&apps, "maps", 40), ["google maps"]);
    assert_eq!(apps.suggest("maps", 3)[0].label, "Google Maps");
}

#[test]
fn windows_answer_to_their_app_site_role_or_whole_title() {
    let window = |address, class: &str, title: &str| Window {
        address: WindowId(address),
        class: class.into(),
        title: title.into(),
        terminal: class == "foot",
        ..Window::default()
    };
    let windows = [
        window(1, "chrome-discord.com__channels_@me-Default", "#general"),
        window(2, "chromium", "YouTube - Chromium"),
        window(3, "foot", "~"),
        window(4, "foot", "build log"),
        window(5, "org.gnome.Nautilus", "Home"),
    ];
    let names = crate::windows::names(&windows, &[]);
    let expected =
        [("discord", 1), ("browser", 2), ("foot", 3), ("terminal", 3), ("build log", 4), ("files", 5)];
    for (said, address) in expected {
        assert_eq!(ids(&names, said, STRICTNESS), [WindowId(address).to_string()], "{said}");
    }
    assert!(ids(&names, "youtube", STRICTNESS).is_empty());
}
