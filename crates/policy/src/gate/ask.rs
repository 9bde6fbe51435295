//! Puts a request to the person. The approver's reply is the only way to a yes.

use std::time::Duration;

use futures_util::future::select_ok;
use jiff::Timestamp;
use omatron_protocol::action::Severity;
use omatron_protocol::approval::{self, ANSWER_WITHIN_SECONDS, Answer, Question};
use omatron_protocol::bus::gate::ApproverProxy;
use omatron_protocol::bus::{APPROVER, owner};
use omatron_protocol::text::{command_line, printable, printable_lines};
use omatron_protocol::{Capability, Error, Json, Origin, OwnApprover, Request, Result, Role};

use super::{Passage, Step};
use crate::grants::Grants;

/// More than this at once is a flood, not a queue.
const MOST_WAITING: usize = 16;

impl Passage<'_> {
    pub(super) async fn ask(&self, steps: &[Step]) -> Result<()> {
        let approvers = self.approvers().await?;
        if self.gate.traffic.borrow().approvals >= MOST_WAITING && !self.origin.is_person() {
            return Err(Error::refused(format!("{MOST_WAITING} approvals are waiting already")));
        }
        let question = self.question(steps);
        let _turn = self.turn_to_ask().await;
        // An approver that fails, as a spoken one does on silence, leaves the answer to the other.
        let asks = approvers.iter().map(|approver| Box::pin(approver.ask(Json(&question))));
        let answered = tokio::time::timeout(Duration::from_secs(ANSWER_WITHIN_SECONDS), select_ok(asks));
        let answer = tokio::select! {
            answered = answered => match answered {
                Ok(Ok((answer, _))) => Ok(answer),
                Ok(Err(_)) => Err(Error::refused("the approver gave no answer")),
                Err(_) => Err(Error::refused(format!("nobody answered within {ANSWER_WITHIN_SECONDS} seconds"))),
            },
            reason = self.interrupted(steps.iter().any(|step| step.action.nature().on_desktop)) => Err(reason),
        };
        for approver in &approvers {
            let _ = approver.withdraw(&question.id).await;
        }
        match (answer?, &self.origin) {
            (answer, _) if !question.offers.contains(&answer) => Err(Error::refused("the person said no")),
            (answer @ (Answer::Task | Answer::Always), Origin::Model(model)) => {
                Ok(Grants::update(|grants| {
                    for scope in steps.iter().filter_map(|step| step.decision.grantable.clone()) {
                        if grants.covering(model, &scope).is_none() {
                            grants.add(model, scope, answer == Answer::Task);
                        }
                    }
                    Ok(())
                })?)
            }
            _ => Ok(()),
        }
    }

    async fn approvers(&self) -> Result<Vec<ApproverProxy<'static>>> {
        let connection = &self.gate.service.connection;
        let proposed = matches!(&self.origin, Origin::Model(model) if model.role == Role::Proposal);
        let own = match &self.request.approver {
            Some(OwnApprover::Terminal(name)) if self.origin.is_person() || proposed => Some(name.clone()),
            Some(OwnApprover::Voice(name)) if self.origin.is_person() => Some(name.clone()),
            _ => None,
        };
        let mut approvers = Vec::new();
        for name in own.into_iter().chain(owner(connection, APPROVER).await) {
            approvers.push(ApproverProxy::builder(connection).destination(name).build().await?);
        }
        if approvers.is_empty() {
            return Err(Error::refused(
                "it needs approval, and neither the panel nor `omatronctl approve` is running",
            ));
        }
        Ok(approvers)
    }

    fn question(&self, steps: &[Step]) -> Question {
        let asking =
            || steps.iter().filter(|step| step.decision.verdict == omatron_protocol::rules::Verdict::Ask);
        let grantable = |step: &Step| {
            step.decision
                .grantable
                .as_ref()
                .filter(|_| step.assessed == super::Assessed::Fully)
                .map(ToString::to_string)
        };
        let mut scopes: Option<Vec<String>> = asking().map(grantable).collect();
        scopes.iter_mut().for_each(Vec::dedup);
        let offers = match &self.origin {
            Origin::Model(model) if scopes.is_some() && model.role == Role::Subagent => {
                vec![Answer::Once, Answer::Task]
            }
            _ if scopes.is_some() => vec![Answer::Once, Answer::Task, Answer::Always],
            _ => vec![Answer::Once],
        };
        let dangerous = |step: &Step| match step.decision.severity {
            Severity::Normal => false,
            Severity::Unconfined => !self.origin.is_person(),
            Severity::Destructive => true,
        };
        Question {
            id: Request::fresh_id(),
            who: printable(&self.origin.to_string()),
            heard: self.request.heard.as_deref().map(printable),
            steps: steps.iter().map(shown).collect(),
            dangerous: steps.iter().any(dangerous),
            offers,
            grant: scopes.map(|scopes| printable(&scopes.join("; "))),
            expires_at: Timestamp::now().as_millisecond() + ANSWER_WITHIN_SECONDS as i64 * 1000,
        }
    }
}

fn shown(step: &Step) -> approval::Step {
    let (summary, target) = (step.summary(), &step.facts.target);
    let argv = match &step.action {
        omatron_protocol::Action::Run(run) => command_line(&run.argv()),
        _ => command_line(&target.argv),
    };
    let ceiling = step.action.ceiling().map(|approved| {
        let names: Vec<&str> = approved.iter().copied().map(Capability::name).collect();
        format!(
            "Unattended, it may use: {}",
            if names.is_empty() { "nothing".into() } else { names.join(", ") }
        )
    });
    let path = target.path.as_ref().map(|path| path.display().to_string());
    let parts = [Some(argv), path].map(|part| part.filter(|part| !summary.contains(part)));
    let parts: Vec<String> =
        parts.into_iter().chain([ceiling, target.detail.clone(), step.action.detail()]).flatten().collect();
    let detail = (!parts.is_empty()).then(|| printable_lines(&parts.join("\n")));
    approval::Step { summary: printable(&summary), detail, rule: printable(&step.decision.rule) }
}
