//! What a request writes to the audit log.

use omatron_protocol::text::{command_line, shorten};
use omatron_protocol::{Action, Error, ErrorKind, Result, web};

use super::{Passage, Step};
use crate::audit::{self, Entry, Kind};
use crate::decide::programs;

/// Characters kept of any one field.
const FIELD_LIMIT: usize = 2000;

impl Passage<'_> {
    fn entry(&self, event: Kind, action: &Action) -> Entry {
        Entry {
            event,
            request: shorten(&self.request.id, 64),
            origin: self.origin.kind().into(),
            who: shorten(&self.origin.to_string(), 200),
            heard: shorten(self.request.heard.as_deref().unwrap_or_default(), FIELD_LIMIT),
            capability: action.nature().capability.name().into(),
            effect: shorten(&action.describe(), FIELD_LIMIT),
            ..Entry::default()
        }
    }

    /// Titles are private, so a window is recorded by its class and address.
    fn decided(&self, event: Kind, step: &Step, rule: &str) -> Entry {
        let target = &step.facts.target;
        let named = (target.window.as_ref().map(|window| format!("{} {}", window.class, window.address)))
            .or_else(|| target.site.clone())
            .or_else(|| (!target.argv.is_empty()).then(|| command_line(&target.argv)))
            .or_else(|| target.path.as_ref().map(|path| path.display().to_string()));
        let target = shorten(&named.unwrap_or_default(), FIELD_LIMIT);
        Entry { target, rule: shorten(rule, FIELD_LIMIT), ..self.entry(event, &step.action) }
    }

    /// The line without which an action does not run.
    pub(super) fn record_allowed(&self, step: &Step, rule: &str) -> Result<()> {
        let entry = Entry {
            destination: destination(step).unwrap_or_default(),
            ..self.decided(Kind::Allowed, step, rule)
        };
        audit::append(entry)
            .map_err(|error| Error::refused(format!("nothing runs without the audit log: {error:#}")))
    }

    pub(super) fn record_outcome(&self, action: &Action, error: Option<&Error>) {
        let entry = self.entry(if error.is_some() { Kind::Failed } else { Kind::Done }, action);
        let error = error.map_or_default(|error| shorten(&error.message, FIELD_LIMIT));
        note(Entry { error, heard: String::new(), ..entry });
    }

    /// Records a refusal, and gives the error that tells of it.
    pub(super) fn refuse(&self, step: &Step, rule: &str) -> Error {
        note(self.decided(Kind::Refused, step, rule));
        if self.cancel.is_cancelled() {
            return Error::cancelled();
        }
        Error::refused(format!("{}: {rule}", shorten(&step.action.describe(), 200)))
    }

    /// Records what stopped an action before it was decided.
    pub(super) fn record_stop(&self, action: &Action, error: Error) -> Error {
        let reason = shorten(&error.message, FIELD_LIMIT);
        note(match error.kind {
            ErrorKind::Refused => Entry { rule: reason, ..self.entry(Kind::Refused, action) },
            _ => Entry { error: reason, ..self.entry(Kind::Failed, action) },
        });
        error
    }
}

fn destination(step: &Step) -> Option<String> {
    let address = match &step.action {
        Action::Run(run) => {
            return programs::has_network(&step.policy, &run.argv()).then(|| "any host".into());
        }
        Action::OpenUrl(open) => &open.url,
        _ => step.facts.target.site.as_ref().filter(|_| !step.action.nature().read_only)?,
    };
    web::host_of(address)
}

/// For entries that stop nothing if they cannot be written.
fn note(entry: Entry) {
    if let Err(error) = audit::append(entry) {
        log::error!("{error:#}");
    }
}
