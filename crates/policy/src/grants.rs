//! Standing approvals: narrow grants to models, and the capabilities approved for each unattended task.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use omatron_protocol::work::Target;
use omatron_protocol::{Action, Capability, Model, web};
use omatron_service::{files, jsonc, paths};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How long a grant for a task lasts if the task's end is never reported.
const TASK_LIFETIME: SignedDuration = SignedDuration::from_hours(12);

/// One capability on one app, site, file, program or secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    pub capability: Capability,
    pub on: String,
}

impl Scope {
    pub fn of(action: &Action, target: &Target) -> Self {
        let on = match (action, &target.window, &target.path) {
            (Action::TypeSecret(secret), ..) => format!("the secret {}", secret.name),
            (Action::BrowserTypeSecret(secret), ..) => format!("the secret {}", secret.name),
            (Action::Run(run), ..) => format!("the program {}", run.command),
            (Action::Launch(launch), ..) => format!("the app {}", launch.app),
            (_, Some(window), _) => format!("the app {}", window.class),
            (_, _, Some(path)) => format!("the file {}", path.display()),
            _ => match target.site.as_deref().and_then(web::host_of) {
                Some(host) => format!("the site {host}"),
                None => kind(action),
            },
        };
        Self { capability: action.nature().capability, on }
    }
}

/// The action's name and, where it has many uses, which one: `system volume`.
fn kind(action: &Action) -> String {
    let json = serde_json::to_value(action).unwrap_or_default();
    let (name, control) = (json["do"].as_str().unwrap_or_default(), &json["control"]);
    let feature = control.pointer("/switch/what").and_then(Value::as_str);
    let variant = control.as_str().or_else(|| Some(control.as_object()?.keys().next()?));
    match feature.or(variant).or(json["action"].as_str()) {
        Some(part) => format!("{name} {part}"),
        None => name.into(),
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, on {}", self.capability, self.on)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    pub id: u64,
    pub identity: String,
    pub claimed: Option<String>,
    /// Set if it lasts for this task only.
    pub task: Option<String>,
    pub scope: Scope,
    pub granted: Timestamp,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Grants {
    last_id: u64,
    pub grants: Vec<Grant>,
    pub jobs: BTreeMap<String, Vec<Capability>>,
}

impl Grants {
    pub fn path() -> PathBuf {
        paths::state().join("grants.json")
    }

    pub fn load() -> Result<Self> {
        let mut grants: Self = jsonc::load(&Self::path())?;
        grants.drop_expired();
        Ok(grants)
    }

    pub fn update<R>(change: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        files::update(&Self::path(), |grants: &mut Self| {
            grants.drop_expired();
            change(grants)
        })
    }

    fn drop_expired(&mut self) {
        let now = Timestamp::now();
        self.grants.retain(|grant| grant.task.is_none() || now.duration_since(grant.granted) < TASK_LIFETIME);
    }

    pub fn covering(&self, model: &Model, scope: &Scope) -> Option<&Grant> {
        self.grants.iter().find(|grant| {
            // Whoever may use the browser on some site may also close it.
            let closes_browser = scope.on == "browser_close" && grant.scope.capability == Capability::Browser;
            (grant.scope == *scope || closes_browser)
                && (&grant.identity, &grant.claimed) == (&model.identity, &model.claimed)
                && grant.task.as_ref().is_none_or(|task| *task == model.task)
        })
    }

    pub fn add(&mut self, model: &Model, scope: Scope, for_task_only: bool) {
        self.last_id += 1;
        self.grants.push(Grant {
            id: self.last_id,
            identity: model.identity.clone(),
            claimed: model.claimed.clone(),
            task: for_task_only.then(|| model.task.clone()),
            scope,
            granted: Timestamp::now(),
        });
    }

    /// Revokes one grant, or all of them for `None`.
    pub fn revoke(&mut self, id: Option<u64>) -> Result<()> {
        let before = self.grants.len();
        self.grants.retain(|grant| id.is_some_and(|id| id != grant.id));
        ensure!(
            id.is_none() || self.grants.len() < before,
            "there is no such grant; `omatronctl grants` lists them"
        );
        Ok(())
    }

    pub fn job_may(&self, job: &str, capability: Capability) -> bool {
        self.jobs.get(job).is_some_and(|approved| approved.contains(&capability))
    }
}
