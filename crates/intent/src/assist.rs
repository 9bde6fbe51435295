//! Tiers 2 to 4: when no phrase matches, one model call may propose something.

mod answer;
mod draft;
mod http;
mod learn;
mod model;
mod prompt;
mod signature;
mod wire;

use omatron_protocol::action::agent::{HandOff, RunAgent};
use omatron_protocol::bus::intent::Utterance;
use omatron_protocol::{Action, Capability, Error, Json, Model, Origin, OwnApprover, Request, Result, Role};
use omatron_service::providers::Choice;
use omatron_service::settings::agent::Assist;
use omatron_service::{Settings, switch};

use self::answer::{Answer, Decision};
use self::learn::Pending;
pub use self::model::Models;
use self::prompt::Question;
use crate::plan::Plan;
use crate::requests::{Intent, person};

impl Intent {
    /// Gives nothing where no model may help or none could, so that the miss is explained as usual.
    pub async fn assist(&self, utterance: &Utterance) -> Result<Option<String>> {
        let settings = self.grammar().settings()?.clone();
        let pending = Pending::load();
        if let Some(offer) = pending.offer.clone().filter(|_| learn::asks_to_keep(&utterance.text)) {
            return self.confirm(offer, utterance).await.map(Some);
        }
        let Some(choice) = router(&settings)? else {
            return if settings.agent.hand_off {
                self.delegate(&settings, utterance).await.map(Some)
            } else {
                Ok(None)
            };
        };
        let consultation = self.consultation(settings, choice).await?;
        if consultation.usable.is_empty() {
            return Ok(None);
        }
        match draft::Wish::of(&utterance.text).filter(|_| consultation.settings.ai.assist >= Assist::Plan) {
            Some(wish) => self.draft(wish, &consultation, utterance).await.map(Some),
            None => self.route(&consultation, pending, utterance).await,
        }
    }

    /// Gets the provider ready while the person is still speaking.
    pub async fn prepare_model(&self) -> Result<()> {
        let settings = Settings::load()?;
        let Some(choice) = router(&settings)?.filter(|_| !switch::is_off()) else { return Ok(()) };
        let with = self.consultation(settings, choice).await?;
        if with.usable.is_empty() {
            return Ok(());
        }
        self.models.prepare(&self.service, &with.choice).await
    }

    /// Makes one small call, and says how long it took.
    pub async fn test_model(&self) -> Result<String> {
        let settings = Settings::load()?;
        let choice =
            Choice::router(&settings)?.ok_or_else(|| Error::failed("no provider is chosen (ai.provider)"))?;
        let with = self.consultation(settings, choice).await?;
        if with.usable.is_empty() {
            return Err(Error::refused(format!("the policy lets {} do nothing", with.origin)));
        }
        let start = std::time::Instant::now();
        self.consult::<Answer>(&with, &prompt::test()).await?;
        Ok(format!("{} answered in {} ms", with.choice.provider, start.elapsed().as_millis()))
    }

    async fn consultation(&self, settings: Settings, choice: Choice) -> Result<Consultation> {
        let identity = choice.provider.to_string();
        let origin =
            Origin::Model(Model { identity, claimed: None, role: Role::Proposal, task: Request::fresh_id() });
        let usable = self.policy.usable(Json(&origin)).await?.0;
        Ok(Consultation { settings, choice, origin, usable })
    }

    async fn route(
        &self,
        with: &Consultation,
        pending: Pending,
        utterance: &Utterance,
    ) -> Result<Option<String>> {
        let question = prompt::routing(&mut self.grammar(), with, pending.asked.as_ref(), &utterance.text);
        let answer: Answer = self.consult(with, &question).await?;
        let asked = pending.asked.filter(|_| answer.replies);
        // The card shows, and the agent gets, the person's own words and never the model's.
        let text = asked
            .as_ref()
            .map_or(utterance.text.clone(), |asked| format!("{} ({})", asked.request, utterance.text));
        let whole = Utterance { text, ..on_screen(utterance) };
        let mut plan = match answer.decide(with.settings.ai.assist, &utterance.text).map_err(unusable)? {
            Decision::Nothing => return Ok(None),
            Decision::Agent => return self.delegate(&with.settings, &whole).await.map(Some),
            Decision::Ask(asked) => {
                let question = Error::not_understood(&asked.question);
                Pending { asked: Some(asked), ..Pending::default() }.save();
                return Err(question);
            }
            Decision::Plan(actions) => {
                Plan { intents: vec![String::new(); actions.len()], actions, ..Plan::default() }
            }
            Decision::Intent(id, slots) => {
                // Windows may have come and gone while the model thought.
                let survey = self.policy.survey(true).await;
                self.grammar().see(survey.map_or_default(|survey| survey.0));
                let step = self.grammar().step(&id, &slots).map_err(unusable)?;
                self.plan(&[step], utterance).await.map_err(unusable)?
            }
        };
        let wording = asked.as_ref().map_or(&utterance.text, |asked| &asked.request);
        let mut offer = learn::phrase(wording, &plan, &self.grammar());
        if let Some(asked) = &asked {
            let memory = with
                .usable
                .contains(&Capability::Memory)
                .then(|| asked.preference(&utterance.text))
                .flatten();
            let phrase = offer.take().filter(|_| with.usable.contains(&Capability::Command));
            plan.actions.extend(memory.into_iter().chain(phrase));
            plan.intents.resize(plan.actions.len(), String::new());
        }
        let done = self.submit(plan, with.origin.clone(), &whole).await?;
        let hint = if offer.is_some() { learn::HINT } else { "" };
        Pending { offer, ..Pending::default() }.save();
        Ok(Some(done + hint))
    }

    async fn consult<T: serde::de::DeserializeOwned>(
        &self,
        with: &Consultation,
        question: &Question,
    ) -> Result<T> {
        let reply = self.models.ask(&self.service, &self.policy, with, question).await?;
        answer::read(&reply).map_err(unusable)
    }

    async fn delegate(&self, settings: &Settings, utterance: &Utterance) -> Result<String> {
        let prompt = utterance.text.clone();
        if settings.agent.hand_off {
            return self.confirm(HandOff { prompt }.into(), utterance).await;
        }
        if settings.ai.assist < Assist::Agent {
            return Err(Error::not_understood(
                "That takes the agent, which is off. `omatronctl config set ai.assist route+plan+agent` turns it on.",
            ));
        }
        self.submit(alone(RunAgent { prompt }.into()), person(utterance), utterance).await
    }

    /// For what only a person may do, and must read first.
    async fn confirm(&self, action: Action, utterance: &Utterance) -> Result<String> {
        self.submit(Plan { confirm: true, ..alone(action) }, person(utterance), &on_screen(utterance)).await
    }
}

/// Who is asked, and what its answer may come to.
struct Consultation {
    settings: Settings,
    choice: Choice,
    origin: Origin,
    usable: Vec<Capability>,
}

fn router(settings: &Settings) -> Result<Option<Choice>> {
    if settings.ai.assist == Assist::Off { Ok(None) } else { Choice::router(settings) }
}

fn alone(action: Action) -> Plan {
    Plan { actions: vec![action], intents: vec![String::new()], ..Plan::default() }
}

/// A spoken yes does not show that anything was read.
fn on_screen(utterance: &Utterance) -> Utterance {
    let approver = utterance.approver.clone().filter(|own| !matches!(own, OwnApprover::Voice(_)));
    Utterance { approver, ..utterance.clone() }
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    let cause = omatron_protocol::text::shorten(&format!("{cause:#}"), 300);
    Error::not_understood(format!("Nothing was done, because the model's answer cannot be used: {cause}"))
}
