use crate::Result;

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
}
