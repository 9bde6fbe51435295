//! Web addresses and key chords, written or spelled out.

use crate::number;

/// Without a scheme, only these endings make an address: "notes.txt" and "main.rs" are not sites.
const DOMAINS: &[&str] = &[
    "com", "org", "net", "edu", "gov", "io", "dev", "app", "ai", "co", "me", "tv", "fm", "gg", "info", "xyz",
    "eu", "uk", "us", "ca", "au", "nz", "de", "fr", "es", "it", "nl", "be", "ch", "at", "se", "no", "dk",
    "fi", "jp", "br",
];

/// "example.com/docs" or "example dot com slash docs".
pub fn url(written: &str) -> Option<String> {
    let mut address = String::new();
    let mut may_continue = true;
    for part in written.trim_end_matches(['.', ',', '!', '?']).split_whitespace() {
        let marks = [("dot", "."), ("slash", "/"), ("dash", "-")];
        let mark = marks.iter().find(|(name, _)| part.eq_ignore_ascii_case(name)).map(|(_, mark)| *mark);
        if mark.is_none() && !may_continue {
            return None;
        }
        address.push_str(mark.unwrap_or(part));
        may_continue = mark.is_some();
    }
    if ["http://", "https://"]
        .iter()
        .any(|scheme| address.strip_prefix(scheme).is_some_and(|rest| !rest.is_empty()))
    {
        return Some(address);
    }
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    let host = host.to_lowercase();
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    let is_site = DOMAINS.contains(&host.rsplit_once('.')?.1) && host.split('.').all(is_label);
    is_site.then(|| format!("https://{host}{path}"))
}

fn modifier(word: &str) -> Option<&'static str> {
    Some(match word {
        "control" | "ctrl" => "ctrl",
        "alt" => "alt",
        "shift" => "shift",
        "super" | "meta" | "windows" => "super",
        _ => return None,
    })
}

fn key(words: &[&str]) -> Option<(String, usize)> {
    let (name, used) = match words {
        ["page", "up", ..] => ("Page_Up", 2),
        ["page", "down", ..] => ("Page_Down", 2),
        ["back", "space", ..] => ("BackSpace", 2),
        ["space", "bar", ..] => ("space", 2),
        ["arrow", rest @ ..] => return key(rest).map(|(name, used)| (name, used + 1)),
        ["f", rest @ ..] if let Some((n @ 1..=12, used)) = number::cardinal(rest) => {
            return Some((format!("F{n}"), used + 1));
        }
        _ if let Some((n @ 0..=9, used)) = number::cardinal(words) => return Some((n.to_string(), used)),
        [word, ..] => match *word {
            "enter" | "return" => ("Return", 1),
            "escape" | "esc" => ("Escape", 1),
            "tab" => ("Tab", 1),
            "space" | "spacebar" => ("space", 1),
            "backspace" => ("BackSpace", 1),
            "delete" => ("Delete", 1),
            "insert" => ("Insert", 1),
            "home" => ("Home", 1),
            "end" => ("End", 1),
            "up" => ("Up", 1),
            "down" => ("Down", 1),
            "left" => ("Left", 1),
            "right" => ("Right", 1),
            "period" | "dot" => ("period", 1),
            "dash" | "minus" => ("minus", 1),
            "equals" => ("equal", 1),
            "comma" | "slash" | "backslash" | "semicolon" | "plus" => (*word, 1),
            letter if matches!(letter.as_bytes(), [b'a'..=b'z']) => (letter, 1),
            _ => return None,
        },
        [] => return None,
    };
    Some((name.into(), used))
}

/// "control shift T" as `ctrl+shift+t`, with the count of words used.
pub fn chord(words: &[&str]) -> Option<(String, usize)> {
    let (mut chord, mut used) = (String::new(), 0);
    while let Some(name) = words.get(used).and_then(|word| modifier(word)) {
        chord.extend([name, "+"]);
        used += if matches!(words[used + 1..], ["plus" | "and", _, ..]) { 2 } else { 1 };
    }
    key(&words[used..]).map(|(name, more)| (chord + &name, used + more))
}
