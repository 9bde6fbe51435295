//! Keybindings and desktop entries declare no severity, so their words are all there is to go by.

const PHRASES: &[&str] = &[
    "close all",
    "delete",
    "erase",
    "exit",
    "factory reset",
    "force quit",
    "halt",
    "hibernate",
    "kill",
    "killactive",
    "log off",
    "log out",
    "logoff",
    "logout",
    "power off",
    "poweroff",
    "quit",
    "reboot",
    "relaunch",
    "restart",
    "shut down",
    "shutdown",
    "sign out",
    "suspend",
    "terminate",
    "uninstall",
    "wipe",
    "xkill",
];

pub fn sounds_destructive(text: &str) -> bool {
    let words = format!(" {} ", text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    PHRASES.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_count() {
        assert!(
            ["Close all windows", "systemctl poweroff", "omarchy-system-reboot"]
                .into_iter()
                .all(sounds_destructive)
        );
        assert!(!["Skill tree", "Toggle top bar", "Close window"].into_iter().any(sounds_destructive));
    }
}
