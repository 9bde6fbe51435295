//! The service on the bus.

use std::sync::Arc;

use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::scheduler::{JobState, ListedJob, PastRun};
use omatron_protocol::text::for_the_bus;
use omatron_protocol::work::Work;
use omatron_protocol::{Action, Error, Json, Origin, Outcome, OwnApprover, Request, Result, Via};
use omatron_service::switch;
use zbus::message::Header;

use crate::scheduler::Scheduler;
use crate::{calendar, drafts, history, pick, store};

pub struct Interface(pub Arc<Scheduler>);

#[zbus::interface(name = "org.omatron.Scheduler1")]
impl Interface {
    /// Every job as a JSON array, the soonest first. A damaged file is listed with the state "damaged".
    async fn list(&self) -> Json<Vec<ListedJob>> {
        let _busy = self.0.service.hold().await;
        let (all, is_off, now) = (store::all_jobs(), switch::is_off(), calendar::now());
        let damaged = all.damaged.into_iter().map(|(id, text)| ListedJob {
            id,
            text,
            state: JobState::Damaged,
            status: "damaged".into(),
            ..ListedJob::default()
        });
        Json(all.sound.into_iter().map(|job| job.listed(is_off, &now)).chain(damaged).collect())
    }

    /// Passes a scheduling action, as JSON, through the gate as the person, and answers with its outcome.
    /// The approver is null, or the caller's terminal.
    async fn submit(
        &self,
        action: Json<Action>,
        approver: Json<Option<OwnApprover>>,
    ) -> Result<Json<Outcome>> {
        let _busy = self.0.service.hold().await;
        match &action.0 {
            // Nobody should be asked to approve a task whose time will then be refused.
            Action::Schedule(_) if action.0.ceiling().is_some() => {
                drop(drafts::draft(&action.0, &calendar::now())?)
            }
            Action::Schedule(_) | Action::Jobs(_) => {}
            _ => return Err(Error::invalid("Scheduler takes only actions about jobs")),
        }
        let request = Request {
            approver: approver.0,
            ..Request::new(Origin::Person { via: Via::Typed }, vec![action.0])
        };
        Ok(Json(self.0.policy.submit(&request).await?.pop().unwrap_or_default()))
    }

    /// What making this job would answer. It makes nothing.
    async fn preview(&self, action: Json<Action>) -> Result<String> {
        let _busy = self.0.service.hold().await;
        let now = calendar::now();
        Ok(for_the_bus(drafts::announcement(&self.0.draft(&action.0, &now).await?, &now)))
    }

    /// Past runs as a JSON array, the newest first: of the job with this id or these words, or of all.
    async fn history(&self, job: &str, limit: u32) -> Result<Json<Vec<PastRun>>> {
        let _busy = self.0.service.hold().await;
        Ok(Json(history::newest(limit as usize, |run| {
            job.is_empty() || run.id == job || pick::mentions(&run.text, job)
        })?))
    }

    /// Does what is due for this job, and answers when that is over. Its timer calls this.
    async fn fire(&self, id: &str) -> Result<()> {
        let _busy = self.0.service.hold().await;
        Ok(self.0.fire(id).await?)
    }

    /// Makes the timers agree with the job files, and catches up on what was missed.
    async fn sync(&self) -> Result<()> {
        let _busy = self.0.service.hold().await;
        Ok(self.0.sync().await?)
    }

    /// Shows the notifications that are waiting. The higher the attempt, the later the next one.
    async fn deliver(&self, attempt: u32) -> Result<()> {
        let _busy = self.0.service.hold().await;
        Ok(self.0.deliver(attempt).await?)
    }

    /// Carries out one allowed action. For Policy alone.
    async fn perform(
        &self,
        work: Json<Work>,
        #[zbus(header)] call: Header<'_>,
    ) -> Result<(Json<Vec<Outcome>>, Vec<(u32, zbus::OwnedFd)>)> {
        let _busy = self.0.service.hold().await;
        self.0.service.require_caller(&call, ServiceName::Policy).await?;
        Ok(Outcome::pack(vec![self.0.perform(&work.0).await?]))
    }

    /// Stops the script with this work id, or all of them for an empty one. For Policy alone.
    async fn cancel(&self, id: &str, #[zbus(header)] call: Header<'_>) -> Result<()> {
        let _busy = self.0.service.hold().await;
        self.0.service.require_caller(&call, ServiceName::Policy).await?;
        self.0.stop_scripts(id).await;
        Ok(())
    }
}
