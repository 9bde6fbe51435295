use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::desktop::WindowId;
use crate::{Action, Origin};

/// What the gate is asked for: one action, or a short list that runs in order until one fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// What its sender cancels it by.
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub origin: Option<Origin>,
    pub actions: Vec<Action>,
    /// The words that led to it, for the approval card and the audit log. Never dictated text.
    #[serde(default)]
    pub heard: Option<String>,
    /// The window that had the focus at the key press: what "this window" means in the first action.
    #[serde(default)]
    pub focus: Option<WindowId>,
    /// Ask first: an intent is marked destructive, or the settings say so.
    #[serde(default)]
    pub confirm: bool,
    #[serde(default)]
    pub approver: Option<OwnApprover>,
}

impl Request {
    pub const MAX_ACTIONS: usize = 20;

    pub fn new(origin: Origin, actions: Vec<Action>) -> Self {
        let id = Self::fresh_id();
        Self { id, origin: Some(origin), actions, heard: None, focus: None, confirm: false, approver: None }
    }

    /// Unique among all processes of this machine.
    pub fn fresh_id() -> String {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        format!("{now:x}-{:x}-{:x}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The unique bus name of a connection that serves `org.omatron.Approver1` for this request alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnApprover {
    Terminal(String),
    /// Never asked about what a model proposed.
    Voice(String),
}
