//! The two units on disk, which bring the jobs' timers back at login. They exist only while there are jobs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use omatron_protocol::bus::ServiceName;
use omatron_service::{files, paths};

use crate::timers::{self, ManagerProxy};

pub const SERVICE: &str = "omatron-jobs.service";
const TIMER: &str = "omatron-jobs.timer";
const TIMER_PATH: &str = "/org/freedesktop/systemd1/unit/omatron_2djobs_2etimer";
const STOP_POLLS: u32 = 400;
const WANTED: [(&str, &str); 2] =
    [("graphical-session.target.wants", SERVICE), ("timers.target.wants", TIMER)];

const TIMER_TEXT: &str = "\
[Unit]
Description=Omatron jobs, at login and in a new time zone

[Timer]
OnStartupSec=0
OnTimezoneChange=yes
AccuracySec=1ms
";

fn folder() -> PathBuf {
    paths::config_home().join("systemd/user")
}

fn all_files() -> [PathBuf; 4] {
    let [first, second] = WANTED.map(|(wants, unit)| folder().join(wants).join(unit));
    [first, second, folder().join(TIMER), folder().join(SERVICE)]
}

fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%"))
}

fn service_text() -> String {
    let program = quoted(&paths::sibling(ServiceName::Scheduler.program()));
    let (sync, files) = (timers::call(&["Sync"]).join(" "), all_files().map(|file| quoted(&file)).join(" "));
    format!(
        r#"[Unit]
Description=Omatron jobs: set their timers and catch up
CollectMode=inactive-or-failed

[Service]
# Once Omatron's program is gone, this removes itself and every timer.
ExecStart=:/bin/sh -c '[ -x "$0" ] && exec {sync}; rm -f "$@"; \
    systemctl --user stop "omatron-job*.timer" "omatron-job*.path"; systemctl --user daemon-reload' \
    {program} {files}
Restart=on-failure
RestartSec=1
"#
    )
}

pub async fn install(manager: &ManagerProxy<'_>) -> Result<()> {
    let (service, text) = (folder().join(SERVICE), service_text());
    let installed = files::read(&service)?;
    if installed.as_ref() == Some(&text) && all_files().iter().all(|file| file.exists()) {
        return Ok(());
    }
    files::write(&folder().join(TIMER), TIMER_TEXT)?;
    files::write(&service, text)?;
    for (wants, unit) in WANTED {
        let link = folder().join(wants).join(unit);
        files::create_folder(&folder().join(wants))?;
        files::remove(&link)?;
        let linked = std::os::unix::fs::symlink(Path::new("..").join(unit), &link);
        linked.with_context(|| format!("cannot write {}", link.display()))?;
    }
    if installed.is_some() {
        manager.reload().await?;
    }
    manager
        .start_unit(TIMER, "replace")
        .await
        .map(drop)
        .with_context(|| format!("systemd did not start {TIMER}"))
}

pub async fn remove(manager: &ManagerProxy<'_>) -> Result<()> {
    if !folder().join(SERVICE).exists() {
        return Ok(());
    }
    let proxy = manager.inner();
    let (properties, question) =
        (Some("org.freedesktop.DBus.Properties"), ("org.freedesktop.systemd1.Unit", "WantedBy"));
    let reply =
        proxy.connection().call_method(Some(proxy.destination()), TIMER_PATH, properties, "Get", &question);
    let wanted_by: Vec<String> = reply.await?.body().deserialize::<zbus::OwnedVariant>()?.try_into()?;
    manager.stop(TIMER).await?;
    // Stopping is only queued. A timer that loses its files while it runs stays listed as failed.
    for _ in 0..STOP_POLLS {
        if manager.active(&[TIMER]).await?.is_empty() {
            break;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    all_files().iter().try_for_each(|file| files::remove(file))?;
    // A target that has read its link keeps the unit listed until a reload, which is too slow to do always.
    if !wanted_by.is_empty() {
        manager.reload().await?;
    }
    Ok(())
}
