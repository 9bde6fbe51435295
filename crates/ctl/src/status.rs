//! `omatronctl status`. It starts no service and runs no program.

use anyhow::Result;
use jiff::Timestamp;
use omatron_policy::file::Policy;
use omatron_policy::lease;
use omatron_protocol::bus::{APPROVER, ServiceName, owner};
use omatron_service::{Settings, paths, switch};
use serde_json::json;

use crate::{connect, out};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the kill switch, the policy, the lease, the model and the services that are running
    Status {
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Status { json } = self;
        let policy = Policy::load();
        let model = Settings::load().map(|settings| settings.voice.local_model);
        let installed =
            model.as_ref().is_ok_and(|name| omatron_models::locate(&paths::models(), name).is_ok());
        let (mut running, mut approver) = (Vec::new(), false);
        if let Ok(connection) = connect().await {
            for service in ServiceName::ALL {
                running.extend(owner(&connection, service.bus_name()).await.map(|_| service.program()));
            }
            approver = owner(&connection, APPROVER).await.is_some();
        }
        if json {
            let status = json!({
                "on": !switch::is_off(),
                "policyError": policy.as_ref().err().map(ToString::to_string),
                "modelsEnabled": policy.as_ref().is_ok_and(|policy| policy.disabled_at.is_none()),
                "leaseUntil": policy.as_ref().ok().and_then(lease::end),
                "speechModel": model.as_ref().ok(),
                "speechModelInstalled": installed,
                "approver": approver,
                "running": running,
            });
            out!("{status}");
            return Ok(());
        }
        out!("Omatron:  {}", if switch::is_off() { "off; `omatronctl on` switches it on" } else { "on" });
        match &policy {
            Ok(policy) if policy.disabled_at.is_some() => out!("Policy:   models are off"),
            Ok(_) => out!("Policy:   {}", paths::policy().display()),
            Err(error) => out!("Policy:   {error:#}"),
        }
        out!("Lease:    {}", lease_text(policy.ok().as_ref()));
        match model {
            Ok(name) if installed => out!("Speech:   {name}"),
            Ok(name) => out!("Speech:   {name} is not installed; run `omatronctl model install {name}`"),
            Err(error) => out!("Settings: {error:#}"),
        }
        out!(
            "Approver: {}",
            if approver { "running" } else { "none; `omatronctl approve` answers on a terminal" }
        );
        out!(
            "Running:  {}",
            if running.is_empty() {
                "nothing; services start when needed".into()
            } else {
                running.join(", ")
            }
        );
        Ok(())
    }
}

pub fn lease_text(policy: Option<&Policy>) -> String {
    match policy.and_then(lease::end) {
        Some(end) => format!("{} min left", (end.duration_since(Timestamp::now()).as_secs() + 59) / 60),
        None => "none".into(),
    }
}
