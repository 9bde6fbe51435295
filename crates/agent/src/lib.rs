//! Starts, confines, watches and stops agent CLIs and their subagents.

mod briefs;
mod check;
mod cli;
mod dialect;
mod home;
mod interface;
mod learn;
mod outside;
mod program;
mod report;
mod router;
mod runner;
mod runs;
mod session;

use std::process::ExitCode;

use omatron_protocol::bus::{ServiceName, owner};

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::Agent, async |service| {
        if owner(&service.connection, ServiceName::Agent.bus_name()).await.is_none() {
            home::sweep();
        }
        Ok(interface::Agent::new(service))
    })
}
