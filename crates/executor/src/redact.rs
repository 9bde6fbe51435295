//! Keeps a secret that was typed from being read back, as when a page shows the password.

use anyhow::Result;
use omatron_service::secrets;

const MARK: &str = "[secret]";

/// Each spelling of each secret that can be typed, the longest first.
pub struct Redactor(Vec<String>);

impl Redactor {
    pub fn load() -> Result<Self> {
        let stored = secrets::load()?;
        let typable = stored.values().filter(|secret| secret.site.is_some() || secret.app.is_some());
        Ok(Self::new(typable.map(|secret| secret.value.expose())))
    }

    fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let spellings = |secret: &str| {
            let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            [secret.to_owned(), in_form.replace('+', "%20"), in_form]
        };
        let mut all: Vec<String> = secrets.filter(|secret| !secret.is_empty()).flat_map(spellings).collect();
        all.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        Self(all)
    }

    pub fn apply(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MARK))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finds_any(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_an_address_too() {
        let redactor = Redactor::new(["a b&c"].into_iter());
        assert_eq!(redactor.apply("a b&c at /?p=a+b%26c"), "[secret] at /?p=[secret]");
    }
}
