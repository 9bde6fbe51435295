//! Keeps a secret that was typed from being read back, as when a page shows the password.

use anyhow::Result;
use omatron_service::secrets;

const MARK: &str = "[secret]";

/// The secrets that can be typed, the longest first.
pub struct Redactor(Vec<String>);

impl Redactor {
    pub fn load() -> Result<Self> {
        let stored = secrets::load()?;
        let typable = stored.values().filter(|secret| secret.site.is_some() || secret.app.is_some());
        Ok(Self::new(typable.map(|secret| secret.value.expose())))
    }

    fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let mut all: Vec<String> = secrets.filter(|secret| !secret.is_empty()).map(Into::into).collect();
        all.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        Self(all)
    }

    pub fn apply(&self, text: &str) -> String {
        let (mut clean, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(first) = rest.chars().next() {
            let found = self.0.iter().find_map(|secret| after_secret(rest, secret));
            clean += if found.is_some() { MARK } else { &rest[..first.len_utf8()] };
            rest = found.unwrap_or(&rest[first.len_utf8()..]);
        }
        clean
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finds_any(&self, text: &str) -> bool {
        self.apply(text) != text
    }
}

/// The rest of `text`, if it starts with the secret. Forms and addresses each escape other characters.
fn after_secret<'a>(text: &'a str, secret: &str) -> Option<&'a str> {
    secret
        .chars()
        .try_fold(text, |text, wanted| {
            let space = || text.strip_prefix('+').filter(|_| wanted == ' ');
            after_escape(text, wanted).or_else(|| text.strip_prefix(wanted)).or_else(space)
        })
        // Its own text may look like an escape, as in "100%25".
        .or_else(|| text.strip_prefix(secret))
}

fn after_escape(text: &str, wanted: char) -> Option<&str> {
    let (first, after_first) = escaped_byte(text)?;
    let after_bytes = |spelling: String| {
        spelling.bytes().try_fold(text, |text, byte| match escaped_byte(text) {
            Some((escaped, rest)) => (escaped == byte).then_some(rest),
            None => text.strip_prefix(char::from(byte)),
        })
    };
    // A page that is not in UTF-8 sends one byte of its own character set, or else a reference.
    after_bytes(wanted.into())
        .or_else(|| after_bytes(format!("&#{};", u32::from(wanted))))
        .or((!wanted.is_ascii() && !first.is_ascii()).then_some(after_first))
}

fn escaped_byte(text: &str) -> Option<(u8, &str)> {
    let (digits, rest) = text.strip_prefix('%')?.split_at_checked(2)?;
    Some((u8::from_str_radix(digits, 16).ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_however_a_form_or_an_address_spells_it() {
        let redactor = Redactor::new(["a b&é", "100%25"].into_iter());
        for spelling in
            ["a b&é", "a+b%26%C3%A9", "a%20b&%c3%a9", "a+b%26%E9", "a+b%26%26%23233%3B", "100%25", "100%2525"]
        {
            assert_eq!(redactor.apply(&format!("/?p={spelling}&q=ü%")), "/?p=[secret]&q=ü%", "{spelling}");
        }
        assert!(!redactor.finds_any("a b&e 100%"));
    }
}
