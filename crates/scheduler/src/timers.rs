//! The transient systemd units that wake the service. No text of a job ever reaches one.

use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use omatron_protocol::bus::ServiceName;
use omatron_service::switch;
use zbus::{OwnedObjectPath, Variant};

use crate::job::Job;
use crate::login;

type Properties<'a> = Vec<(&'a str, Variant<'a>)>;
type ListedUnit =
    (String, String, String, String, String, String, OwnedObjectPath, u32, String, OwnedObjectPath);

#[zbus::proxy(
    interface = "org.freedesktop.systemd1.Manager",
    default_service = "org.freedesktop.systemd1",
    default_path = "/org/freedesktop/systemd1"
)]
pub trait Manager {
    fn start_unit(&self, name: &str, mode: &str) -> zbus::Result<OwnedObjectPath>;
    fn start_transient_unit(
        &self,
        name: &str,
        mode: &str,
        properties: Properties<'_>,
        others: Vec<(&str, Properties<'_>)>,
    ) -> zbus::Result<OwnedObjectPath>;
    fn stop_unit(&self, name: &str, mode: &str) -> zbus::Result<OwnedObjectPath>;
    fn kill_unit(&self, name: &str, whom: &str, signal: i32) -> zbus::Result<()>;
    fn list_units_by_patterns(&self, states: &[&str], patterns: &[&str]) -> zbus::Result<Vec<ListedUnit>>;
    fn reload(&self) -> zbus::Result<()>;
    #[zbus(property(emits_changed_signal = "false"))]
    fn environment(&self) -> zbus::Result<Vec<String>>;
}

pub const JOB_TIMERS: &str = "omatron-job-*.timer";
pub const RETRY_TIMERS: &str = "omatron-jobs-retry-*.timer";
pub const SWITCH_WATCHES: &str = "omatron-jobs-switch-*.path";

/// A new time is a new unit, since changing one would take a reload of all the user's units.
pub fn name(job: &Job) -> Option<String> {
    Some(format!("omatron-job-{}-{}.timer", job.id, job.wake()?.as_millisecond()))
}

/// The command that calls a method of this service.
pub fn call(arguments: &[&str]) -> Vec<String> {
    let (name, path) = (ServiceName::Scheduler.bus_name(), ServiceName::Scheduler.path());
    let start = ["busctl", "--user", "--timeout=1d", "--", "call", name, &path, name];
    start.iter().chain(arguments).map(|&word| word.into()).collect()
}

fn after(delay: Duration) -> Properties<'static> {
    vec![
        ("TimersMonotonic", vec![("OnActiveSec", delay.as_micros() as u64)].into()),
        ("AccuracyUSec", 1000u64.into()),
        ("RemainAfterElapse", false.into()),
    ]
}

fn is_error(error: &zbus::Error, kind: &str) -> bool {
    matches!(error, zbus::Error::MethodError(name, ..) if name.ends_with(kind))
}

impl ManagerProxy<'_> {
    /// Starts `trigger`, with a service beside it that calls this one.
    async fn call_back(
        &self,
        trigger: &str,
        about: &str,
        mut when: Properties<'_>,
        method: &[&str],
    ) -> Result<()> {
        let common = || [("Description", about.into()), ("CollectMode", "inactive-or-failed".into())];
        when.extend(common());
        let mut service: Properties = vec![
            ("ExecStart", vec![("busctl", call(method), false)].into()),
            // The call fails if this service is killed or its program is gone. That unit deals with both.
            ("OnFailure", vec![login::SERVICE].into()),
        ];
        service.extend(common());
        let name = format!("{}.service", trigger.rsplit_once('.').map_or(trigger, |(stem, _)| stem));
        let started = match self.start_transient_unit(trigger, "replace", when, vec![(&name, service)]).await
        {
            Err(error) if is_error(&error, ".UnitExists") => self.start_unit(trigger, "replace").await,
            started => started,
        };
        started.map(drop).with_context(|| format!("systemd did not start {trigger}"))
    }

    pub async fn arm(&self, job: &Job) -> Result<()> {
        let (Some(name), Some(wake)) = (name(job), job.wake()) else { return Ok(()) };
        // A calendar time counts sleep, but never fires if it passes before the timer starts. A delay does.
        let delay = wake.duration_since(Timestamp::now()).try_into().unwrap_or(Duration::ZERO);
        let mut when = after(delay + Duration::from_millis(100));
        let rounded_up = wake.checked_add(Duration::from_millis(1))?;
        when.push((
            "TimersCalendar",
            vec![("OnCalendar", rounded_up.strftime("%F %T%.3f UTC").to_string())].into(),
        ));
        self.call_back(
            &name,
            &format!("Omatron {} {}", job.kind.name(), job.id),
            when,
            &["Fire", "s", &job.id],
        )
        .await
    }

    /// Tries the waiting notices again, ever more rarely.
    pub async fn arm_retry(&self, attempt: u32) -> Result<()> {
        let delay = Duration::from_secs(2u64.saturating_pow(attempt).min(900));
        let name = RETRY_TIMERS.replace('*', &Timestamp::now().as_microsecond().to_string());
        let method = ["Deliver", "u", &attempt.saturating_add(1).to_string()];
        self.call_back(&name, "Omatron notifications that are waiting", after(delay), &method).await
    }

    /// Wakes the service when the kill switch is taken away.
    pub async fn watch_switch(&self) -> Result<()> {
        if !self.active(&[SWITCH_WATCHES]).await?.is_empty() {
            return Ok(());
        }
        let name = SWITCH_WATCHES.replace('*', &Timestamp::now().as_microsecond().to_string());
        let when = vec![("Paths", vec![("PathChanged", switch::path().display().to_string())].into())];
        self.call_back(&name, "Omatron jobs held by the kill switch", when, &["Sync"]).await
    }

    pub async fn active(&self, patterns: &[&str]) -> Result<Vec<String>> {
        let units =
            self.list_units_by_patterns(&["active"], patterns).await.context("cannot list the timers")?;
        Ok(units.into_iter().map(|unit| unit.0).collect())
    }

    pub async fn stop(&self, unit: &str) -> Result<()> {
        match self.stop_unit(unit, "replace").await {
            Err(error) if is_error(&error, ".NoSuchUnit") => Ok(()),
            stopped => stopped.map(drop).with_context(|| format!("systemd did not stop {unit}")),
        }
    }

    pub async fn stop_all(&self, patterns: &[&str]) -> Result<()> {
        for unit in self.active(patterns).await? {
            self.stop(&unit).await?;
        }
        Ok(())
    }

    /// Gives a desktop that is still starting some time to announce itself.
    pub async fn wait_for_desktop(&self) {
        let has_display = |all: Vec<String>| all.iter().any(|entry| entry.starts_with("WAYLAND_DISPLAY="));
        for _ in 0..60 {
            if self.environment().await.map_or(true, has_display) {
                return;
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
