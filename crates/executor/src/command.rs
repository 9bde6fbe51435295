//! The person's declared commands.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use omatron_grammar::commands::{self, runs};
use omatron_protocol::Outcome;
use omatron_protocol::action::launch::RunCommand;
use omatron_protocol::work::Target;

use crate::{Context, session};

/// A command that takes longer, such as one that opens a window, goes on by itself.
const WAIT: Duration = Duration::from_secs(10);

pub fn resolve(run: &RunCommand) -> Result<Target> {
    let command = commands::find(&run.id)?;
    runs::check_not_blocked(&command)?;
    let (argv, destructive) = (command.argv(&run.slots)?, command.definition.destructive);
    Ok(Target { argv, destructive, detail: Some(command.label().into()), ..Target::default() })
}

/// Runs the argv that was allowed, even if the file has changed since.
pub async fn perform(cx: &Context<'_>, run: &RunCommand) -> Result<Outcome> {
    let (command, start) = (commands::find(&run.id)?, Instant::now());
    let outcome = match session::run(&cx.work.target.argv, WAIT).await {
        Ok(None) => Ok(Outcome::done(format!("Started: {}", command.label()))),
        Ok(Some(ran)) if !ran.status.success() => Err(ran.complaint()),
        Ok(Some(ran)) if ran.stdout.is_empty() => Ok(Outcome::done(command.label())),
        Ok(Some(ran)) => Ok(Outcome::done(command.label()).with_data(ran.stdout)),
        Err(error) => Err(format!("{error:#}")),
    };
    if let Err(error) = runs::record(&command, start.elapsed(), outcome.as_ref().err().map(String::as_str)) {
        log::warn!("cannot record the run of {}: {error:#}", run.id);
    }
    match outcome {
        Ok(outcome) => Ok(outcome),
        Err(cause) => bail!(
            "the command \"{}\" failed, and is blocked until it is edited or unblocked: {cause}",
            run.id
        ),
    }
}
