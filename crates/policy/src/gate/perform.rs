//! Carries out an allowed step, and strips from the answer what its origin may not see.

use omatron_protocol::action::Performer;
use omatron_protocol::action::system::{Control, System};
use omatron_protocol::bus::gate::PerformerProxy;
use omatron_protocol::bus::{self, ServiceName};
use omatron_protocol::desktop::Window;
use omatron_protocol::work::Work;
use omatron_protocol::{Action, Capability, Error, Event, Json, Origin, Outcome, Request, Result};
use omatron_service::secrets;
use serde_json::json;

use super::{Gate, Passage, Step};
use crate::decide::may_see;
use crate::grants::Grants;
use crate::{summary, terms};

const APPROVAL_WAITS: &str =
    "an approval is waiting, and no model's input reaches the desktop until it is answered";

impl Gate {
    pub async fn performer(&self, performer: Performer) -> zbus::Result<PerformerProxy<'static>> {
        let service = match performer {
            Performer::Executor => ServiceName::Executor,
            Performer::Scheduler => ServiceName::Scheduler,
            Performer::Agent => ServiceName::Agent,
        };
        let builder = PerformerProxy::builder(&self.service.connection).destination(service.bus_name());
        builder.path(service.path()).interface(service.bus_name()).build().await
    }
}

impl Passage<'_> {
    pub(super) async fn perform(&self, step: Step) -> Result<Outcome> {
        if self.cancel.is_cancelled() {
            return Err(self.refuse(&step, "cancelled"));
        }
        if let Some(reason) = self.own_surface_in_the_way(&step).await {
            return Err(self.refuse(&step, reason));
        }
        let _turn = match step.is_model_input(self) {
            true => Some(self.turn_for_input().ok_or_else(|| self.refuse(&step, APPROVAL_WAITS))?),
            false => None,
        };
        let rule = if step.approved {
            format!("approved, for {}", step.decision.rule)
        } else {
            step.decision.rule.clone()
        };
        self.record_allowed(&step, &rule)?;
        let nature = step.action.nature();
        if !self.origin.is_person()
            && nature.on_desktop
            && nature.read_only
            && nature.capability != Capability::Browser
        {
            self.gate.service.emit(Event::Looking { who: self.origin.to_string() }).await;
        }
        let result = self
            .carry_out(&step)
            .await
            .map_err(|error| Error::new(error.kind, self.strip(&step, error.message)));
        self.record_outcome(&step.action, result.as_ref().err());
        let mut outcome = result?;
        outcome.message = self.strip(&step, outcome.message);
        if let Origin::Model(model) = &self.origin
            && !nature.read_only
        {
            let (who, task) = (self.origin.to_string(), model.task.clone());
            self.gate.service.emit(Event::Acted { who, task, message: step.action.describe() }).await;
        }
        Ok(Outcome { rule, ..outcome })
    }

    /// Not every compositor tells where layer surfaces are, so models wait while one of ours is up.
    async fn own_surface_in_the_way(&self, step: &Step) -> Option<&'static str> {
        let captures = !self.origin.is_person() && step.action.nature().capability == Capability::Screenshot;
        if !captures && !step.is_model_input(self) {
            return None;
        }
        if bus::owner(&self.gate.service.connection, bus::SURFACE).await.is_some() {
            return Some("Omatron's prompt or panel is open, and models cannot see or touch it");
        }
        (captures && self.gate.traffic.borrow().approvals > 0)
            .then_some("an approval is waiting, and models cannot see its card")
    }

    async fn carry_out(&self, step: &Step) -> Result<Outcome> {
        match &step.action {
            Action::Policy(_) => Ok(Outcome::done("The policy").with_data(policy_for_models(step)?)),
            Action::Windows(list) => Ok(self.list_windows(step, list.workspace.as_deref())),
            _ => {
                let outcome = self.hand_over(step).await?;
                if let Some((approved, job)) = step.action.ceiling().zip(outcome.data["id"].as_str()) {
                    Grants::update(|grants| Ok(grants.jobs.insert(job.into(), approved.to_vec())))?;
                }
                Ok(outcome)
            }
        }
    }

    async fn hand_over(&self, step: &Step) -> Result<Outcome> {
        let nature = step.action.nature();
        let work = Work {
            id: Request::fresh_id(),
            origin: self.origin.clone(),
            action: step.action.clone(),
            target: step.facts.target.clone(),
            terms: terms::terms(&step.policy, &self.origin, &step.action, &step.facts, step.secret.clone()),
        };
        let performer = self.gate.performer(nature.performer).await?;
        // These lock the screen themselves.
        let locks = matches!(
            &step.action,
            Action::System(System { control: Control::Lock | Control::Power(_) }) | Action::Keybind(_)
        );
        let mut performing = std::pin::pin!(performer.perform(Json(&work)));
        let reason = tokio::select! {
            biased;
            done = &mut performing => return only(done?),
            reason = self.interrupted(nature.on_desktop && !locks) => reason,
            () = self.displaced_by_approval(), if step.is_model_input(self) => Error::refused(APPROVAL_WAITS),
        };
        let _ = performer.cancel(&work.id).await;
        // It may have finished first, and then that is the truth.
        performing.await.map_err(|_| reason).and_then(only)
    }

    fn list_windows(&self, step: &Step, workspace: Option<&str>) -> Outcome {
        let there = step
            .facts
            .windows
            .iter()
            .filter(|window| workspace.is_none_or(|name| window.workspace.name == name));
        let (shown, hidden): (Vec<&Window>, Vec<&Window>) = there.partition(|window| self.sees(step, window));
        let brief = |window: &Window| {
            let Window {
                address, class, title, workspace, monitor, rect, focused, floating, fullscreen, ..
            } = window;
            json!({
                "address": address, "class": class, "title": title, "workspace": workspace.name, "monitor": monitor,
                "at": [rect.x, rect.y], "size": [rect.width, rect.height],
                "focused": focused, "floating": floating, "fullscreen": fullscreen,
            })
        };
        let windows: Vec<_> = shown.iter().copied().map(brief).collect();
        let message = match hidden.len() {
            0 => format!("Windows: {}", shown.len()),
            count => format!("Windows: {}, and {count} that the policy hides", shown.len()),
        };
        Outcome::done(message).with_data(json!({ "windows": windows, "monitors": step.facts.monitors }))
    }

    fn sees(&self, step: &Step, window: &Window) -> bool {
        self.origin.is_person() || may_see(&step.policy, window)
    }

    /// Takes hidden titles and the secret's value out of a message.
    fn strip(&self, step: &Step, message: String) -> String {
        let target = &step.facts.target;
        let windows = step.facts.windows.iter().chain(&target.window).chain(&target.others);
        let hidden = windows.filter(|window| {
            window.title.len() > 2 && message.contains(&window.title) && !self.sees(step, window)
        });
        let private: Vec<&str> = hidden
            .map(|window| &*window.title)
            .chain(step.secret.iter().map(|secret| secret.expose()))
            .collect();
        private.into_iter().fold(message, |message, text| message.replace(text, "[hidden]"))
    }
}

fn only(packed: omatron_protocol::Packed) -> Result<Outcome> {
    Outcome::unpack(packed).pop().ok_or_else(|| Error::failed("the action gave no outcome"))
}

/// The rules, and the names of the secrets that could be typed.
fn policy_for_models(step: &Step) -> Result<String> {
    let tied = secrets::load()?.into_iter().filter_map(|(name, stored)| {
        let places: Vec<String> = stored.site.into_iter().chain(stored.app).collect();
        (!places.is_empty()).then(|| format!("\nSecret {name}: for {}", places.join(" and ")))
    });
    Ok(summary::describe(&step.policy) + &tied.collect::<String>())
}
