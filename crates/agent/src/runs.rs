//! The runs that are under way, and the last few that ended.

use std::sync::{Arc, Mutex, MutexGuard};

use omatron_protocol::bus::agent::RunState;
use omatron_protocol::{Error, Request, Result};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

const ENDED_KEPT: usize = 32;
const MAX_UNDER_WAY: usize = 32;
const MAX_PROGRESS_LINES: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A person's request. It has the desktop, so there is one at a time.
    Task,
    Job,
    Subagents,
}

pub struct Run {
    pub id: String,
    pub kind: Kind,
    pub prompt: String,
    /// The request or job that started it.
    pub cause: String,
    pub stop: CancellationToken,
    progress: Mutex<Vec<String>>,
    ending: watch::Sender<Option<Result<Vec<String>>>>,
}

impl Run {
    pub fn note(&self, line: String) {
        let mut progress = lock(&self.progress);
        if progress.len() < MAX_PROGRESS_LINES {
            progress.push(line);
        }
    }

    pub fn progress(&self) -> Vec<String> {
        lock(&self.progress).clone()
    }

    /// Its subagents end with it.
    pub fn end(&self, reports: Result<Vec<String>>) {
        self.stop.cancel();
        self.ending.send_replace(Some(reports));
    }

    pub async fn reports(&self) -> Result<Vec<String>> {
        let ending = self.ending.subscribe().wait_for(Option::is_some).await.ok().and_then(|end| end.clone());
        ending.unwrap_or_else(|| Err(Error::cancelled()))
    }

    fn is_under_way(&self) -> bool {
        self.ending.borrow().is_none()
    }
}

#[derive(Default)]
pub struct Runs(Mutex<Vec<Arc<Run>>>);

impl Runs {
    pub fn begin(&self, kind: Kind, prompt: &str, cause: &str, parent: Option<&str>) -> Result<Arc<Run>> {
        let stop = parent.and_then(|id| self.find(id).ok()).map(|parent| parent.stop.child_token());
        let mut runs = lock(&self.0);
        let under_way: Vec<_> = runs.iter().filter(|run| run.is_under_way()).collect();
        if kind == Kind::Task && under_way.iter().any(|run| run.kind == Kind::Task) {
            return Err(Error::failed("the agent is still working on another task; cancel that first"));
        }
        if under_way.len() >= MAX_UNDER_WAY {
            return Err(Error::failed(format!("{MAX_UNDER_WAY} runs are under way, which is the limit")));
        }
        if runs.len() - under_way.len() >= ENDED_KEPT
            && let Some(oldest) = runs.iter().position(|run| !run.is_under_way())
        {
            runs.remove(oldest);
        }
        let run = Arc::new(Run {
            id: Request::fresh_id(),
            kind,
            prompt: prompt.into(),
            cause: cause.into(),
            stop: stop.unwrap_or_default(),
            progress: Mutex::default(),
            ending: watch::Sender::new(None),
        });
        runs.push(run.clone());
        Ok(run)
    }

    pub fn find(&self, id: &str) -> Result<Arc<Run>> {
        let found = lock(&self.0).iter().find(|run| run.id == id).cloned();
        found.ok_or_else(|| Error::invalid(format!("there is no run {id:?}")))
    }

    /// Stops the runs with this id or cause, or all of them for an empty one.
    pub fn stop(&self, id: &str) {
        for run in lock(&self.0).iter().filter(|run| ["", &run.id, &run.cause].contains(&id)) {
            run.stop.cancel();
        }
    }

    pub fn under_way(&self) -> Vec<RunState> {
        let state = |run: &Arc<Run>| RunState {
            run: run.id.clone(),
            prompt: run.prompt.clone(),
            progress: run.progress(),
        };
        lock(&self.0).iter().filter(|run| run.is_under_way()).map(state).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it is held")
}
