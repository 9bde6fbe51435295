//! The gate: decides, asks and records. `omatronctl` uses the same modules to check and edit its files.

pub mod audit;
pub mod decide;
pub mod file;
mod gate;
pub mod grants;
pub mod lease;
mod select;
mod service;
pub mod summary;
mod terms;

use std::process::ExitCode;

use omatron_protocol::bus::ServiceName;

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::Policy, service::PolicyService::new)
}
