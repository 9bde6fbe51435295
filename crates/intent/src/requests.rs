//! A request's way through the service: understand it, plan it, and hand it to Policy.

use std::sync::{Mutex, MutexGuard, PoisonError};

use omatron_grammar::{Grammar, Parse, Step};
use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::bus::intent::{Preview, PreviewStep, Utterance};
use omatron_protocol::{Action, Error, ErrorKind, Origin, Request, Result, Via};
use omatron_service::Service;

use crate::assist::Models;
use crate::errand::Errand;
use crate::here::Here;
use crate::plan::{self, Plan};
use crate::recent::Recent;
use crate::{answer, miss};

pub struct Intent {
    pub service: Service,
    pub policy: PolicyProxy<'static>,
    pub models: Models,
    grammar: Mutex<Grammar>,
    recent: Mutex<Recent>,
}

pub fn person(utterance: &Utterance) -> Origin {
    Origin::Person { via: if utterance.spoken { Via::Voice } else { Via::Typed } }
}

impl Intent {
    pub async fn new(service: Service) -> anyhow::Result<Self> {
        // They start while the catalogue loads.
        service.wake(&[ServiceName::Policy, ServiceName::Executor]);
        let policy = PolicyProxy::new(&service.connection).await?;
        let grammar = tokio::task::spawn_blocking(Grammar::load).await?;
        grammar.problems().iter().for_each(|problem| log::warn!("{problem}"));
        Ok(Self {
            service,
            policy,
            models: Models::default(),
            grammar: Mutex::new(grammar),
            recent: Mutex::new(Recent::load()),
        })
    }

    pub fn grammar(&self) -> MutexGuard<'_, Grammar> {
        self.grammar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn recent(&self) -> MutexGuard<'_, Recent> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks at the desktop only if the phrases alone do not settle the request.
    async fn understand(&self, text: &str) -> Result<Parse> {
        let parse = {
            let mut grammar = self.grammar();
            grammar.refresh();
            grammar.settings()?;
            self.recent().chosen(text).map_or_else(|| grammar.parse(text), Parse::Steps)
        };
        if !parse.may_change_with_desktop() {
            return Ok(parse);
        }
        match self.policy.survey(true).await {
            Ok(survey) => {
                let mut grammar = self.grammar();
                grammar.see(survey.0);
                Ok(grammar.parse(text))
            }
            Err(error) if parse == Parse::NeedsDesktop => Err(error),
            Err(_) => Ok(parse),
        }
    }

    pub async fn plan(&self, steps: &[Step], utterance: &Utterance) -> Result<Plan> {
        let needs_here = plan::needs_here(steps, &self.grammar());
        let here = if needs_here {
            Here::new(&self.policy.survey(false).await?.0, utterance.focus)
        } else {
            Here::default()
        };
        Ok(Plan::new(steps, &self.grammar(), &self.recent(), &here)?)
    }

    pub async fn act(&self, utterance: &Utterance) -> Result<String> {
        let parse = self.understand(&utterance.text).await?;
        if utterance.spoken && !self.grammar().settings()?.command.enabled {
            return Err(Error::refused(
                "Spoken commands are off. `omatronctl config set command.enabled true` turns them on.",
            ));
        }
        match &parse {
            Parse::Steps(steps) if let Some(errand) = Errand::of(steps) => {
                return errand.run(&self.service).await;
            }
            Parse::Steps(steps) => {
                return self.submit(self.plan(steps, utterance).await?, person(utterance), utterance).await;
            }
            Parse::Tie(readings) => {
                let mut recent = self.recent();
                recent.note_tie(readings);
                recent.save();
            }
            Parse::Miss | Parse::Unknown(_) => {
                if let Some(done) = self.assist(utterance).await? {
                    return Ok(done);
                }
            }
            _ => {}
        }
        Err(miss::explain(&parse, &utterance.text, &mut self.grammar()))
    }

    /// Passes a plan through the gate, and keeps what follow-ups need.
    pub async fn submit(&self, plan: Plan, origin: Origin, utterance: &Utterance) -> Result<String> {
        let by_person = origin.is_person();
        let result = self.policy.submit(&request(&plan, origin, utterance)).await;
        let mut recent = self.recent();
        match &result {
            Ok(outcomes) => recent.note_done(&plan, outcomes, by_person),
            Err(error) => {
                recent.drop_undos(if error.kind == ErrorKind::Failed { plan.undoes } else { 0 });
                recent.note_failure();
            }
        }
        recent.save();
        let outcomes = result?;
        let done = plan.intents.iter().zip(&plan.actions).zip(&outcomes);
        Ok(done
            .map(|((intent, action), outcome)| answer::of(intent, action, outcome))
            .collect::<Vec<_>>()
            .join("\n"))
    }

    /// What a text would come to, and the request that it would make.
    pub async fn foresee(&self, text: String) -> Result<(Preview, Option<Request>)> {
        let utterance = Utterance { text, ..Utterance::default() };
        let parse = self.understand(&utterance.text).await?;
        let errand = Errand::of(parse.steps());
        let planned = match &parse {
            _ if errand.is_some() => Ok(Plan::default()),
            Parse::Steps(steps) => self.plan(steps, &utterance).await,
            _ => Err(miss::explain(&parse, &utterance.text, &mut self.grammar())),
        };
        let shown = |step: &Step| PreviewStep {
            intent: step.intent.clone(),
            slots: step.slots.clone(),
            template: step.template.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        let actions = planned.iter().flat_map(|plan| &plan.actions);
        let preview = Preview {
            steps: parse.steps().iter().map(shown).collect(),
            effects: actions.map(|action| action.describe()).chain(errand.map(Errand::describe)).collect(),
            obstacle: planned.as_ref().err().cloned(),
            ..Preview::default()
        };
        Ok((
            preview,
            planned
                .ok()
                .filter(|_| errand.is_none())
                .map(|plan| request(&plan, person(&utterance), &utterance)),
        ))
    }
}

fn request(plan: &Plan, origin: Origin, utterance: &Utterance) -> Request {
    // Text that is typed or copied stays out of the audit log, and the words of the request hold it.
    let is_private =
        plan.actions.iter().any(|action| matches!(action, Action::Type(_) | Action::ClipboardWrite(_)));
    Request {
        heard: Some(utterance.text.clone()).filter(|text| !is_private && !text.is_empty()),
        focus: utterance.focus,
        confirm: plan.confirm,
        approver: utterance.approver.clone(),
        ..Request::new(origin, plan.actions.clone())
    }
}
