//! The path rules, made quick enough to ask about every file of a large folder.

use std::path::{Path, PathBuf};

use omatron_protocol::rules::{Rule, Rules, Verdict};
use omatron_service::paths;

use crate::Access;

/// The sandbox has its own of these, or must not see them at all.
const NEVER_SHOWN: [&str; 5] = ["/proc", "/sys", "/dev", "/run/user", "/run/dbus"];

pub struct Judge {
    /// Last rule first, each with the longest text that a path must hold to match it.
    rules: Vec<(String, Rule)>,
    forbidden: Vec<PathBuf>,
}

impl Judge {
    pub fn new(rules: &Rules) -> Self {
        let with_literal = |rule: &Rule| {
            let literal = rule.pattern.as_str().split(['*', '?']).max_by_key(|part| part.len());
            (literal.unwrap_or_default().to_lowercase(), rule.clone())
        };
        let own = [paths::config(), paths::state(), paths::data(), paths::runtime()];
        let own = own.into_iter().map(|folder| folder.canonicalize().unwrap_or(folder));
        let forbidden = own.chain(NEVER_SHOWN.map(PathBuf::from)).collect();
        Self { rules: rules.0.iter().rev().map(with_literal).collect(), forbidden }
    }

    /// The same rule as [`Rules::for_path`] gives.
    pub fn rule(&self, path: &Path) -> Option<&Rule> {
        let mut as_folder = path.to_string_lossy().to_lowercase();
        let length = as_folder.len();
        as_folder.push('/');
        let matches = |(literal, rule): &&(String, Rule)| {
            as_folder.contains(literal.as_str())
                && (rule.pattern.matches_lowercase(&as_folder)
                    || rule.pattern.matches_lowercase(&as_folder[..length]))
        };
        self.rules.iter().find(matches).map(|(_, rule)| rule)
    }

    /// What a program may do with `path`, if it may see it.
    pub fn access(&self, path: &Path) -> Option<Access> {
        let bytes = path.as_os_str().as_encoded_bytes();
        let inside = |folder: &PathBuf| {
            let rest = bytes.strip_prefix(folder.as_os_str().as_encoded_bytes());
            rest.is_some_and(|rest| rest.first().is_none_or(|&next| next == b'/'))
        };
        if self.forbidden.iter().any(inside) {
            return None;
        }
        match self.rule(path)?.value {
            Verdict::Allow if !is_in_repository_data(bytes) => Some(Access::Write),
            Verdict::Allow | Verdict::Ask => Some(Access::Read),
            Verdict::Deny => None,
        }
    }
}

/// Hooks and several files of `.git` name programs that the person's own git would run unconfined.
fn is_in_repository_data(path: &[u8]) -> bool {
    path.split(|&byte| byte == b'/').any(|name| name.eq_ignore_ascii_case(b".git"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_finds_the_rule_that_policy_finds() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut text = |parts: &[&str]| -> String {
            (0..random.usize(1..6)).map(|_| parts[random.usize(..parts.len())]).collect()
        };
        for _ in 0..2000 {
            let rule = |line| {
                let pattern = text(&["*", "?", "/", "/a", "B", ".é"]).into();
                Rule { pattern, value: Verdict::Allow, line }
            };
            let rules = Rules((1..6).map(rule).collect());
            let path = PathBuf::from(format!("/{}", text(&["a", "b", "a/b", "A/a", ".É"])));
            assert_eq!(Judge::new(&rules).rule(&path), rules.for_path(&path), "{path:?} in {rules:?}");
        }
    }
}
