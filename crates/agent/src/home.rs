//! The throwaway home of one CLI process.

use std::fs::{self, OpenOptions};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use omatron_service::files::{self, Stamp};
use omatron_service::{jsonc, paths};
use rustix::fs::OFlags;
use serde_json::Value;
use tempfile::TempDir;

use crate::cli::Login;

const TOKEN_FIELDS: [&str; 11] = [
    "access",
    "accessToken",
    "access_token",
    "expires",
    "expiresAt",
    "expiry_date",
    "id_token",
    "last_refresh",
    "refresh",
    "refreshToken",
    "refresh_token",
];

pub struct Home {
    folder: TempDir,
    login: Option<Lent>,
}

/// A copy of the person's login.
struct Lent {
    original: PathBuf,
    original_stamp: Stamp,
    copy: PathBuf,
    copy_stamp: Stamp,
}

fn parent() -> PathBuf {
    paths::runtime().join("agents")
}

/// Removes the homes that a crash left, with the logins in them.
pub fn sweep() {
    let _ = fs::remove_dir_all(parent());
}

impl Home {
    pub fn new() -> Result<Self> {
        files::create_folder(&parent())?;
        let home = Self { folder: tempfile::tempdir_in(parent())?, login: None };
        files::create_folder(&home.path().join("work"))?;
        Ok(home)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("bridge.sock")
    }

    pub fn lend(&mut self, login: &Login) -> Result<()> {
        let original_stamp = Stamp::of(&login.file);
        let Some(text) = files::read(&login.file)? else { return Ok(()) };
        // The parser's own message may quote a token.
        let content = serde_json::from_str::<serde_json::Map<_, _>>(&text).ok();
        let mut content =
            content.with_context(|| format!("{} is damaged; log in again", login.file.display()))?;
        // Claude Code keeps its logins to other people's MCP servers in the same file.
        content.remove("mcpOAuth");
        let copy = self.path().join(login.inside);
        files::write(&copy, Value::from(content).to_string())?;
        self.login =
            Some(Lent { original: login.file.clone(), original_stamp, copy_stamp: Stamp::of(&copy), copy });
        Ok(())
    }

    /// A refresh can void the old token, so the new one goes back to the person's file at once.
    pub fn return_tokens(&mut self) {
        if let Some(Err(_)) = self.login.as_mut().map(Lent::return_tokens) {
            log::warn!("cannot copy a refreshed login back");
        }
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.return_tokens();
    }
}

impl Lent {
    fn return_tokens(&mut self) -> Result<()> {
        let stamp = Stamp::of(&self.copy);
        // If the person has logged in or out meanwhile, that stands.
        if stamp == self.copy_stamp || Stamp::of(&self.original) != self.original_stamp {
            return Ok(());
        }
        self.copy_stamp = stamp;
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let copy = OpenOptions::new().read(true).custom_flags(flags).open(&self.copy)?;
        let refreshed = serde_json::from_reader(std::io::BufReader::new(copy.take(files::MAX_BYTES)))?;
        let mut login: Value = jsonc::load(&self.original)?;
        if take_tokens(&mut login, &refreshed) {
            files::write(&self.original, format!("{login:#}\n"))?;
            self.original_stamp = Stamp::of(&self.original);
        }
        Ok(())
    }
}

/// Changes only token fields that `login` already has, and tells whether any differed.
fn take_tokens(login: &mut Value, refreshed: &Value) -> bool {
    let mut changed = false;
    for (name, value) in login.as_object_mut().into_iter().flatten() {
        let new = &refreshed[name];
        let same_kind = (value.is_string() && new.is_string()) || (value.is_number() && new.is_number());
        if same_kind && TOKEN_FIELDS.contains(&name.as_str()) && value != new {
            (*value, changed) = (new.clone(), true);
        } else {
            changed |= take_tokens(value, new);
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_refreshed_token_is_copied_back() {
        let own = tempfile::tempdir().unwrap();
        let login = Login { file: own.path().join("auth.json"), inside: "auth.json", variables: &[] };
        let before = json!({"oauth": {"accessToken": "old", "url": "a"}, "mcpOAuth": {"access": "other"}});
        fs::write(&login.file, before.to_string()).unwrap();
        let mut home = Home { folder: tempfile::tempdir().unwrap(), login: None };
        home.lend(&login).unwrap();
        let copy = home.path().join("auth.json");
        assert!(!fs::read_to_string(&copy).unwrap().contains("other"));

        let written = json!({"oauth": {"accessToken": "newer", "url": "b"}, "helper": "sh"});
        files::write(&copy, written.to_string()).unwrap();
        home.return_tokens();
        let after = json!({"oauth": {"accessToken": "newer", "url": "a"}, "mcpOAuth": {"access": "other"}});
        assert_eq!(jsonc::load::<Value>(&login.file).unwrap(), after);

        fs::remove_file(&login.file).unwrap();
        files::write(&copy, json!({"oauth": {"accessToken": "newest"}}).to_string()).unwrap();
        drop(home);
        assert!(!login.file.exists() && !copy.exists());
    }
}
