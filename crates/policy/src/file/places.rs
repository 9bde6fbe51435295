//! The home folder and Omatron's own files, which no policy can open to a model.

use std::path::{Path, PathBuf};

use omatron_protocol::rules::{Rule, Verdict};
use omatron_service::paths;

/// Both have their symlinks resolved, as the paths that rules are tested against do.
pub struct Places {
    pub home: PathBuf,
    /// Patterns.
    pub own: Vec<String>,
}

fn resolved(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), ..) => real,
        (_, Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    }
}

impl Places {
    pub fn of_user() -> Self {
        let (config, data) = (paths::config_home(), paths::data_home());
        let folders = [
            paths::config(),
            paths::state(),
            paths::data(),
            paths::runtime_home(),
            config.join("systemd"),
            config.join("omarchy/plugins"),
            config.join("quickshell/omatron"),
            data.join("systemd"),
            data.join("dbus-1"),
        ];
        let mut own: Vec<String> =
            folders.iter().map(|folder| format!("{}/*", resolved(folder).display())).collect();
        // Dotfile managers link single files into place.
        let linked = std::fs::read_dir(paths::config()).into_iter().flatten().flatten();
        let linked = linked.map(|entry| entry.path()).filter(|path| path.is_symlink());
        own.extend(linked.map(|path| resolved(&path).display().to_string()));
        own.push(paths::sibling("omatron*").display().to_string());
        Self { home: resolved(&paths::home()), own }
    }

    /// A pattern with its `~` expanded.
    pub(super) fn expand(&self, pattern: &str) -> String {
        match pattern.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                format!("{}{rest}", self.home.display())
            }
            _ => pattern.to_owned(),
        }
    }

    pub(super) fn fixed_rules(&self) -> impl Iterator<Item = Rule> {
        self.own.iter().map(|pattern| Rule {
            pattern: pattern.as_str().into(),
            value: Verdict::Deny,
            line: 0,
        })
    }
}
