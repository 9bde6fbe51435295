//! Ordered rules in which the last match wins. Policy decides with them, and hands the path and site
//! rules on to the sandbox and the browser, which meet files and pages that it never sees.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

/// Ordered from loosest to strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Allow, Self::Ask, Self::Deny];

    pub fn name(self) -> &'static str {
        ["allow", "ask", "deny"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Matches a whole string in any letter case. `*` is any run of characters, `?` any one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Pattern {
    text: String,
    lowercase: WildMatch,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, subject: &str) -> bool {
        self.matches_lowercase(&subject.to_lowercase())
    }

    /// For a subject that is tested many times and was lowered once.
    pub fn matches_lowercase(&self, subject: &str) -> bool {
        self.lowercase.matches(subject)
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self { lowercase: WildMatch::new(&text.to_lowercase()), text }
    }
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule<V = Verdict> {
    pub pattern: Pattern,
    pub value: V,
    /// Its line in the policy file, or 0 for a rule that is fixed in code.
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules<V = Verdict>(pub Vec<Rule<V>>);

impl<V> Default for Rules<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<V> Rules<V> {
    /// The last rule that matches any spelling of the subject. No match means deny.
    pub fn last_match<S: AsRef<str>>(&self, spellings: &[S]) -> Option<&Rule<V>> {
        let lowered: Vec<String> = spellings.iter().map(|text| text.as_ref().to_lowercase()).collect();
        self.0.iter().rev().find(|rule| lowered.iter().any(|text| rule.pattern.matches_lowercase(text)))
    }
}

impl Rules {
    /// For the name of a capability or a verb.
    pub fn verdict_for(&self, name: &str) -> Verdict {
        self.last_match(&[name]).map_or(Verdict::Deny, |rule| rule.value)
    }

    /// For an absolute path without symlinks. `~/.ssh/*` covers the folder itself too.
    pub fn for_path(&self, path: &Path) -> Option<&Rule> {
        let path = path.to_string_lossy();
        self.last_match(&[&*path, &format!("{}/", path.trim_end_matches('/'))])
    }

    /// For a page's address, as `host` and as `host:port`.
    pub fn for_site(&self, url: &url::Url) -> Option<&Rule> {
        let host = url.host_str()?.trim_end_matches('.');
        self.last_match(&[host, &format!("{host}:{}", url.port_or_known_default()?)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(list: &[(&str, Verdict)]) -> Rules {
        Rules(
            (1..)
                .zip(list)
                .map(|(line, &(text, value))| Rule { pattern: text.into(), value, line })
                .collect(),
        )
    }

    #[test]
    fn a_folder_falls_under_the_rule_for_its_contents() {
        let paths = rules(&[("*", Verdict::Allow), ("/home/a/.ssh/*", Verdict::Deny)]);
        let line = |path: &str| paths.for_path(Path::new(path)).unwrap().line;
        assert_eq!([line("/home/a/.ssh"), line("/home/a/.SSH/id"), line("/home/a/.sshx")], [2, 2, 1]);
    }

    #[test]
    fn a_site_is_its_host_however_it_is_written() {
        let sites = rules(&[("bank.example", Verdict::Deny)]);
        let matched = |url: &str| sites.for_site(&url.parse().unwrap()).is_some();
        assert!(matched("https://x@BANK.example.:8443/a"));
        assert!(!matched("https://bank.example@other.example/bank.example"));
    }
}
