use serde::{Deserialize, Serialize};

use crate::{Json, Result};

#[zbus::proxy(
    interface = "org.omatron.Agent1",
    default_service = "org.omatron.Agent1",
    default_path = "/org/omatron/Agent1"
)]
pub trait Agent {
    /// Waits for the run whose handle an outcome gave as `data.run`, and answers with its reports in order.
    fn wait(&self, run: &str) -> Result<Vec<String>>;
    /// Runs an unattended task with the `job` origin and answers with its report. For Scheduler alone.
    fn run_job(&self, job: &str, prompt: &str) -> Result<String>;
    /// Starts the CLI that routes, ahead of a question. For Intent alone.
    fn prepare(&self) -> Result<()>;
    /// Puts one question to the CLI that routes, with no tools. For Intent alone.
    fn ask(&self, question: &str) -> Result<String>;
    /// Finds out which tools a CLI offers its model. An empty name means the configured runner.
    fn check(&self, cli: &str) -> Result<Json<Offered>>;
    /// Ends a run by its handle or its job's id, or every run for an empty one.
    #[zbus(no_autostart)]
    fn stop(&self, run: &str) -> Result<()>;
    fn runs(&self) -> Result<Json<Vec<RunState>>>;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offered {
    pub cli: String,
    pub ours: Vec<String>,
    /// The CLI's own, which it cannot drop and which reach nothing.
    pub inert: Vec<String>,
    pub extra: Vec<String>,
}

/// A run that is under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunState {
    pub run: String,
    pub prompt: String,
    pub progress: Vec<String>,
}
