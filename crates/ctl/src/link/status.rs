//! What the files say, sent again whenever one of them changes.

use std::mem::MaybeUninit;

use anyhow::Result;
use omatron_models::CATALOGUE;
use omatron_policy::file::Policy;
use omatron_policy::grants::Grants;
use omatron_policy::lease;
use omatron_protocol::Capability;
use omatron_service::{Settings, files, paths, secrets, switch};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use serde_json::{Value, json};
use tokio::sync::mpsc;

pub fn current() -> Value {
    let (policy, settings) = (Policy::load(), Settings::load());
    let capabilities = |policy: &Policy| -> Vec<Value> {
        let row = |one: Capability| json!({ "name": one, "covers": one.covers(), "verdict": policy.capabilities.verdict_for(one.name()) });
        Capability::all().map(row).collect()
    };
    let valid = policy.as_ref().ok();
    json!({
        "event": "status",
        "on": !switch::is_off(),
        "policyPath": paths::policy(),
        "policyError": policy.as_ref().err().map(|error| format!("{error:#}")),
        "modelsEnabled": valid.is_some_and(|policy| policy.disabled_at.is_none()),
        "capabilities": valid.map(capabilities),
        "leaseMinutes": valid.and_then(|policy| policy.lease_minutes),
        "leaseUntil": valid.and_then(lease::end).map(|end| end.as_millisecond()),
        "grants": Grants::load().unwrap_or_default().grants,
        "secrets": secrets::load().unwrap_or_default().into_keys().collect::<Vec<_>>(),
        "settingsError": settings.as_ref().err().map(|error| format!("{error:#}")),
        "settings": settings.unwrap_or_default(),
        "models": models(),
    })
}

fn models() -> Vec<Value> {
    let installed = omatron_models::installed(&paths::models()).unwrap_or_default();
    let offered = CATALOGUE.iter().filter(|model| installed.iter().all(|(name, _)| name != model.name));
    let rows = installed.iter().map(|(name, bytes)| (&**name, *bytes, true));
    let rows = rows.chain(offered.map(|model| (model.name, model.bytes, false)));
    rows.map(|(name, bytes, installed)| json!({ "name": name, "megabytes": (bytes + 500_000) / 1_000_000, "installed": installed })).collect()
}

/// Gives a value after each change. The thread behind it sleeps in the kernel, so idling costs nothing.
pub fn changes() -> Result<mpsc::Receiver<()>> {
    let watcher = inotify::init(CreateFlags::CLOEXEC)?;
    let appears = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
    // The state folder is not watched for writes, because each request writes to the audit log.
    for (folder, events) in [
        (paths::config(), appears | WatchFlags::CLOSE_WRITE),
        (paths::state(), appears),
        (paths::models(), appears),
    ] {
        files::create_folder(&folder)?;
        inotify::add_watch(&watcher, folder, events)?;
    }
    let (changed, changes) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&watcher, &mut buffer);
        while let Ok(event) = reader.next() {
            if !event.file_name().is_some_and(|name| name.to_bytes().starts_with(b".")) {
                let _ = changed.try_send(());
            }
        }
    });
    Ok(changes)
}
