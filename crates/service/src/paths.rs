//! Where Omatron keeps things. None of these folders need exist.

use std::env;
use std::path::PathBuf;

pub fn home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| "/".into())
}

fn base(variable: &str, under_home: &str) -> PathBuf {
    let set = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    set.unwrap_or_else(|| home().join(under_home))
}

pub fn config_home() -> PathBuf {
    base("XDG_CONFIG_HOME", ".config")
}

pub fn data_home() -> PathBuf {
    base("XDG_DATA_HOME", ".local/share")
}

pub fn state_home() -> PathBuf {
    base("XDG_STATE_HOME", ".local/state")
}

pub fn runtime_home() -> PathBuf {
    base("XDG_RUNTIME_DIR", ".cache")
}

pub fn config() -> PathBuf {
    config_home().join("omatron")
}

pub fn data() -> PathBuf {
    data_home().join("omatron")
}

pub fn state() -> PathBuf {
    state_home().join("omatron")
}

/// Emptied at logout.
pub fn runtime() -> PathBuf {
    runtime_home().join("omatron")
}

pub fn policy() -> PathBuf {
    config().join("policy.jsonc")
}

pub fn settings() -> PathBuf {
    config().join("settings.jsonc")
}

pub fn models() -> PathBuf {
    data().join("models")
}

/// Another of Omatron's programs, which are installed side by side.
pub fn sibling(program: &str) -> PathBuf {
    env::current_exe().unwrap_or_default().with_file_name(program)
}

/// Expands a leading `~`.
pub fn expand(path: &str) -> PathBuf {
    match path.strip_prefix('~') {
        Some("") => home(),
        Some(rest) if rest.starts_with('/') => home().join(rest.trim_start_matches('/')),
        _ => path.into(),
    }
}
