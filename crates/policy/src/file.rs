//! `policy.jsonc`, with the line of every rule.

mod parse;
mod places;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use omatron_protocol::rules::{Rules, Verdict};
use omatron_protocol::work::BrowserTerms;
use omatron_service::{files, jsonc, paths};
pub use places::Places;
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Policy {
    pub person: Rules,
    /// The line on which models are turned off.
    pub disabled_at: Option<usize>,
    /// The longest lease; none if leases are not permitted.
    pub lease_minutes: Option<u64>,
    pub capabilities: Rules,
    /// For each identity, rules on the names of capabilities.
    pub agents: Rules<Rules>,
    pub workspaces: Rules,
    /// For each window, rules on the names of verbs.
    pub apps: Rules<Rules>,
    pub paths: Rules,
    pub commands: Rules<Permit>,
    pub network: Rules<Permit>,
    pub sites: Rules,
    pub forbid_keys: Rules<()>,
    pub launch: BTreeMap<String, LaunchEntry>,
    pub limits: Limits,
    /// What is valid but probably not meant.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Permit {
    pub verdict: Verdict,
    pub read_only: bool,
}

#[derive(Clone, Debug)]
pub struct LaunchEntry {
    pub argv: Vec<String>,
    pub takes_arguments: bool,
    pub verdict: Verdict,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct Limits {
    pub text_length: u64,
    /// 0 is no limit.
    pub write_bytes: u64,
    pub backup: bool,
    pub run_timeout_ms: u64,
    pub run_output_bytes: u64,
    pub run_folder: Option<String>,
    pub screenshot_width: u32,
    /// Whether a screenshot that would show a denied window is masked rather than refused.
    pub mask_denied: bool,
    pub browser: BrowserTerms,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            text_length: 4000,
            write_bytes: 1_000_000,
            backup: true,
            run_timeout_ms: 15_000,
            run_output_bytes: 100_000,
            run_folder: None,
            screenshot_width: 1920,
            mask_denied: true,
            browser: BrowserTerms { allow_localhost: true, ..BrowserTerms::default() },
        }
    }
}

impl Policy {
    /// The text of the user's policy.
    pub fn read() -> Result<String> {
        let path = paths::policy();
        files::read(&path)?.ok_or_else(|| {
            anyhow!(
                "there is no policy at {}, so nothing may run. `omatronctl setup` writes the default.",
                path.display()
            )
        })
    }

    /// Parses the text of the user's policy, with an error that names the file and the fix.
    pub fn of_user(text: &str) -> Result<Self> {
        Self::parse(text, &Places::of_user()).map_err(|error| {
            let path = paths::policy();
            anyhow!(
                "{}, {error}. Nothing runs until that is fixed; `omatronctl policy check` tests it.",
                path.display()
            )
        })
    }

    pub fn load() -> Result<Self> {
        Self::of_user(&Self::read()?)
    }

    /// Changes one value of the user's policy, or removes it for `None`. Comments stay.
    pub fn edit(keys: &[&str], value: Option<&Value>) -> Result<()> {
        let warnings_before = Self::load()?.warnings.len();
        jsonc::edit_file(&paths::policy(), keys, value, |text| {
            let edited = Self::parse(text, &Places::of_user())?;
            match edited.warnings.len() > warnings_before {
                true => Err(anyhow!("not changed: {}", edited.warnings.join("; "))),
                false => Ok(()),
            }
        })
    }
}
