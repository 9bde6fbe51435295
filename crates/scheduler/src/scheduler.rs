//! The service's state, and the one place where a job's file and its timer change together.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use omatron_protocol::action::job::Kind;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_service::Service;
use tokio::sync::{Mutex, MutexGuard, Notify};

use crate::job::Job;
use crate::timers::{self, ManagerProxy};
use crate::{login, store};

pub struct Scheduler {
    pub service: Service,
    pub policy: PolicyProxy<'static>,
    pub systemd: ManagerProxy<'static>,
    /// The jobs that this process is running. Its lock is also the lock on the jobs' files.
    running: Mutex<HashSet<String>>,
    /// Held while notices are being shown, so that none is shown twice.
    pub showing: Mutex<()>,
    /// What stops each running script, by the id of its work.
    pub scripts: Mutex<HashMap<String, Arc<Notify>>>,
}

/// The right to change jobs. Policy may call back, so no request is made under it.
pub struct Editor<'a> {
    scheduler: &'a Scheduler,
    pub running: MutexGuard<'a, HashSet<String>>,
}

impl Scheduler {
    pub async fn new(service: Service) -> Result<Arc<Self>> {
        let policy = PolicyProxy::new(&service.connection).await?;
        let systemd = ManagerProxy::new(&service.connection).await?;
        let (running, showing, scripts) = Default::default();
        Ok(Arc::new(Self { service, policy, systemd, running, showing, scripts }))
    }

    pub async fn editor(&self) -> Editor<'_> {
        Editor { scheduler: self, running: self.running.lock().await }
    }

    /// Starts work that no caller waits for, and stays awake for it.
    pub async fn in_background<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        let (busy, work) = (self.service.hold().await, work(self.clone()));
        tokio::spawn(async move {
            if let Err(error) = work.await {
                log::error!("{error:#}");
            }
            drop(busy);
        });
    }
}

impl Editor<'_> {
    /// Stores `new` in place of `old`. A job with nothing left to do is removed.
    pub async fn save(&self, old: Option<&Job>, new: &Job) -> Result<()> {
        if new.due.is_none() && !new.running {
            return self.remove(old.unwrap_or(new)).await;
        }
        let systemd = &self.scheduler.systemd;
        let (old_timer, new_timer) = (old.and_then(timers::name), timers::name(new));
        // The timer comes first: a kill in between must not leave a job that nothing wakes.
        store::marked(async {
            login::install(systemd).await?;
            systemd.arm(new).await?;
            let written = if old == Some(new) { Ok(()) } else { store::jobs().write(&new.id, new) };
            if old_timer != new_timer
                && let Some(unused) = if written.is_ok() { &old_timer } else { &new_timer }
            {
                systemd.stop(unused).await?;
            }
            written
        })
        .await
    }

    pub async fn remove(&self, job: &Job) -> Result<()> {
        store::marked(async {
            store::jobs().remove(&job.id)?;
            if job.kind == Kind::Task {
                self.scheduler.policy.end_task(&job.id).await?;
            }
            if let Some(timer) = timers::name(job) {
                self.scheduler.systemd.stop(&timer).await?;
            }
            self.tidy().await
        })
        .await
    }

    /// With no job and no notice left, no unit stays either.
    pub async fn tidy(&self) -> Result<()> {
        if store::jobs().is_empty() && store::notices().is_empty() {
            let systemd = &self.scheduler.systemd;
            systemd.stop_all(&[timers::JOB_TIMERS, timers::RETRY_TIMERS, timers::SWITCH_WATCHES]).await?;
            login::remove(systemd).await?;
        }
        Ok(())
    }
}
