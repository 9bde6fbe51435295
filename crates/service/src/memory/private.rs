//! Recognises what must not be remembered, since the memory is sent to models.

pub const SECRET: &str = "a secret";

const SECRET_NAMES: [&str; 11] =
    ["password", "passwd", "passphrase", "passcode", "pin", "token", "secret", "apikey", "cvv", "otp", "pwd"];
const KINDS_OF_KEY: [&str; 7] = ["api", "private", "access", "recovery", "license", "wifi", "seed"];

pub fn kind(text: &str) -> Option<&'static str> {
    if text.split_whitespace().any(is_address) {
        return Some("an email address");
    }
    let has_key = text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random);
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && c != ' ' && c != '-');
    (has_key || numbers.any(is_card) || names_a_secret(text) || text.contains("PRIVATE KEY"))
        .then_some(SECRET)
}

fn is_address(word: &str) -> bool {
    let Some((user, host)) = word.split_once('@') else { return false };
    let ending = host.trim_end_matches(|c: char| !c.is_alphanumeric()).rsplit_once('.');
    user.ends_with(char::is_alphanumeric)
        && ending.is_some_and(|(_, end)| end.starts_with(char::is_alphabetic))
}

fn is_random(word: &str) -> bool {
    word.len() >= 16 && word.contains(|c: char| c.is_ascii_digit()) && word.contains(char::is_alphabetic)
}

/// By Luhn's check.
fn is_card(number: &str) -> bool {
    let digits: Vec<u32> = number.chars().rev().filter_map(|c| c.to_digit(10)).collect();
    let weigh = |(at, digit): (usize, &u32)| if at % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    (13..=19).contains(&digits.len()) && digits.iter().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

/// "The password for the router is …" and "pin 1234", but not "password manager: …" or "pin the window".
fn names_a_secret(text: &str) -> bool {
    let text = text.to_lowercase().replace([':', '='], " is ");
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    (0..words.len()).any(|at| {
        let is_key =
            at > 0 && ["key", "code", "phrase"].contains(&words[at]) && KINDS_OF_KEY.contains(&words[at - 1]);
        let gives_value = match &words[at + 1..] {
            ["is" | "was", _, ..] => true,
            ["for" | "of" | "to" | "on" | "at", rest @ ..] => rest.contains(&"is"),
            [next, ..] => next.len() > 3 && next.contains(|c: char| c.is_ascii_digit()),
            [] => false,
        };
        gives_value && (is_key || SECRET_NAMES.contains(&words[at]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_and_addresses_are_recognised() {
        for text in [
            "write to <a.b+c@example.org>.",
            "wifi_password: correct horse",
            "The password for the router is tulip",
            "bank PIN 4821",
            "api key = abc",
            "use sk-ant-a1B2c3D4e5F6g7H8i9",
            "card 4111 1111 1111 1111",
        ] {
            assert!(kind(text).is_some(), "{text}");
        }
    }

    #[test]
    fn everyday_preferences_are_not() {
        for text in [
            "password manager: 1Password",
            "pin the video to workspace 2",
            "leader key: space",
            "install react@18.2.0, and ask @sam.",
            "notes: ~/Documents/2027-01-02-meeting-notes.md",
        ] {
            assert_eq!(kind(text), None, "{text}");
        }
    }
}
