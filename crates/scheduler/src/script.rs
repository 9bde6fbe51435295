//! Runs a routine's script in a unit of its own, which inherits nothing from the service.

use std::io::{Read, Seek, SeekFrom};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use omatron_protocol::action::job::Run;
use omatron_protocol::{Error, Outcome, Request, Result};
use omatron_service::{files, paths};
use tokio::process::Command;
use tokio::sync::Notify;

use crate::scheduler::Scheduler;
use crate::{drafts, store};

const TIME_LIMIT: Duration = Duration::from_secs(6 * 3600);
const KEPT_OUTPUT_BYTES: u64 = 4000;
const SIGKILL: i32 = 9;

impl Scheduler {
    pub async fn run_script(&self, work: &str, id: &str) -> Result<Outcome> {
        let job = store::job(id)?.context("that routine is gone")?;
        let Some(Run::Script { lang, source }) = &job.run else {
            return Err(Error::invalid("that job has no script"));
        };
        let argv = drafts::script_argv(&job, lang, source)?;
        let stop = Arc::new(Notify::new());
        self.scripts.lock().await.insert(work.into(), stop.clone());
        let ran = self.run_in_unit(&argv, &stop).await;
        self.scripts.lock().await.remove(work);
        Ok(Outcome::done("The script ran").with_data(ran?))
    }

    /// Stops the script of this work, or all of them for an empty id.
    pub async fn stop_scripts(&self, work: &str) {
        let scripts = self.scripts.lock().await;
        scripts
            .iter()
            .filter(|(id, _)| work.is_empty() || *id == work)
            .for_each(|(_, stop)| stop.notify_one());
    }

    async fn run_in_unit(&self, argv: &[String], stop: &Notify) -> anyhow::Result<String> {
        // A file, since an app that the script leaves running would hold a pipe open.
        files::create_folder(&paths::state())?;
        let mut output = tempfile::tempfile_in(paths::state())?;
        let unit = format!("omatron-routine-{}.service", Request::fresh_id());
        let mut child = Command::new("systemd-run")
            .args(["--user", "--quiet", "--wait", "--pipe", "--collect", "--expand-environment=no"])
            .args(["--description=Omatron routine", "--property=KillMode=process", "--unit", &unit, "--"])
            .args(argv)
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?)
            .spawn()
            .context("cannot run systemd-run")?;
        let ended = tokio::select! {
            status = child.wait() => Ok(status?),
            () = stop.notified() => Err(Error::cancelled()),
            () = tokio::time::sleep(TIME_LIMIT) => Err(Error::failed("the script ran for six hours, and was stopped")),
        };
        // The unit may not exist yet, so this goes on until it has ended.
        while ended.is_err() && child.try_wait()?.is_none() {
            let _ = self.systemd.kill_unit(&unit, "all", SIGKILL).await;
            let _ = tokio::time::timeout(Duration::from_millis(100), child.wait()).await;
        }
        let (status, mut tail) = (ended?, Vec::new());
        output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(KEPT_OUTPUT_BYTES)))?;
        output.take(KEPT_OUTPUT_BYTES).read_to_end(&mut tail)?;
        let tail = String::from_utf8_lossy(&tail).trim().to_owned();
        let colon = if tail.is_empty() { "" } else { ": " };
        anyhow::ensure!(
            status.success(),
            "the script ended with status {}{colon}{tail}",
            status.code().unwrap_or(-1)
        );
        Ok(tail)
    }
}
