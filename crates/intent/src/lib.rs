//! Text to actions: `org.omatron.Intent1`.

mod actions;
mod answer;
mod assist;
mod errand;
mod here;
mod interface;
mod jobs;
mod miss;
mod plan;
mod recent;
mod requests;

use std::process::ExitCode;

use omatron_protocol::bus::ServiceName;

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::Intent, async |service| requests::Intent::new(service).await)
}
