//! An app as a systemd unit of its own, which inherits nothing from this service.

use std::time::Duration;

use anyhow::{Context, Result};
use omatron_protocol::Request;
use omatron_service::paths;
use zbus::{Connection, OwnedObjectPath, OwnedVariant, Variant};

use super::program::Program;
use crate::processes::Stat;
use crate::session::{compositor_variables, has};

const SYSTEMD: Option<&str> = Some("org.freedesktop.systemd1");
const MANAGER: Option<&str> = Some("org.freedesktop.systemd1.Manager");
const PATH: &str = "/org/freedesktop/systemd1";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    Ended,
    Failed,
}

pub struct Unit {
    pub name: String,
    pub pid: u32,
    connection: Connection,
    path: OwnedObjectPath,
}

impl Unit {
    pub async fn start(connection: &Connection, program: &Program) -> Result<Self> {
        let label = program
            .classes
            .first()
            .unwrap_or(&program.name)
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("app-omatron-{label:.64}@{}.service", Request::fresh_id());
        let wrapper =
            if has("uwsm-app") { ["uwsm-app".to_owned(), "--".to_owned()].to_vec() } else { Vec::new() };
        let argv = [wrapper, program.argv.clone()].concat();
        let executable = which::which(&argv[0])?.to_string_lossy().into_owned();
        let folder = program.folder.clone().unwrap_or_else(paths::home).to_string_lossy().into_owned();
        let environment: Vec<String> = compositor_variables()
            .iter()
            .map(|(name, value)| format!("{name}={}", value.display()))
            .collect();
        let properties: Vec<(&str, Variant<'_>)> = vec![
            ("Description", program.name.as_str().into()),
            ("ExecStartEx", vec![(executable, argv, vec!["no-env-expand"])].into()),
            ("WorkingDirectory", folder.into()),
            ("Environment", environment.into()),
            ("Slice", "app.slice".into()),
            // Many apps start through a script that ends before they do.
            ("ExitType", "cgroup".into()),
            ("CollectMode", "inactive-or-failed".into()),
            // Keeps an ended unit around, to be asked how it ended, until this service exits.
            ("AddRef", true.into()),
        ];
        let no_others: Vec<(&str, Vec<(&str, Variant<'_>)>)> = Vec::new();
        let arguments = (&name, "fail", properties, no_others);
        let started = connection.call_method(SYSTEMD, PATH, MANAGER, "StartTransientUnit", &arguments).await;
        started.with_context(|| format!("systemd did not start {}", program.name))?;
        let path =
            connection.call_method(SYSTEMD, PATH, MANAGER, "GetUnit", &name).await?.body().deserialize()?;
        let mut unit = Self { name, pid: 0, connection: connection.clone(), path };
        for _ in 0..1000 {
            unit.pid = unit.property("Service", "ExecMainPID").await?.try_into()?;
            if unit.pid != 0 || unit.state().await? == State::Failed {
                break;
            }
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        Ok(unit)
    }

    async fn property(&self, interface: &str, name: &str) -> Result<OwnedVariant> {
        let (properties, wanted) = (
            Some("org.freedesktop.DBus.Properties"),
            (format!("org.freedesktop.systemd1.{interface}"), name),
        );
        Ok(self
            .connection
            .call_method(SYSTEMD, &self.path, properties, "Get", &wanted)
            .await?
            .body()
            .deserialize()?)
    }

    pub async fn state(&self) -> Result<State> {
        Ok(match String::try_from(self.property("Unit", "ActiveState").await?)?.as_str() {
            "failed" => State::Failed,
            // uwsm-app moves the process to a scope, which leaves this unit empty.
            "inactive" if !std::fs::exists(format!("/proc/{}", self.pid))? => State::Ended,
            _ => State::Running,
        })
    }

    /// Whether a process is in this unit or descends from its first one.
    pub fn runs(&self, pid: u32) -> bool {
        let parent = |&pid: &u32| Some(Stat::of(pid)?.parent).filter(|&parent| parent > 1);
        std::iter::successors(Some(pid), parent).any(|pid| pid == self.pid)
            || std::fs::read_to_string(format!("/proc/{pid}/cgroup"))
                .is_ok_and(|group| group.contains(&self.name))
    }
}
