//! Reminders, routines and unattended tasks as systemd user timers.
//!
//! A job is a file. Its next time is a transient timer, which calls this service back, and one enabled
//! timer makes those again at login.

mod calendar;
mod changes;
mod delivery;
mod drafts;
mod due;
mod edits;
mod firing;
mod history;
mod interface;
mod job;
mod login;
mod notices;
mod pick;
mod scheduler;
mod script;
mod store;
mod timers;
mod wording;

use std::process::ExitCode;

use omatron_protocol::bus::ServiceName;

pub fn main() -> ExitCode {
    omatron_service::run(ServiceName::Scheduler, async |service| {
        let scheduler = scheduler::Scheduler::new(service).await?;
        if store::take_abandoned_marks() {
            scheduler.in_background(|scheduler| async move { scheduler.sync().await }).await;
        }
        Ok(interface::Interface(scheduler))
    })
}
