//! The person's declared commands.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use omatron_grammar::commands::{self, Command, runs};
use omatron_protocol::Outcome;
use omatron_protocol::action::launch::RunCommand;
use omatron_protocol::work::Target;

use crate::{Context, session};

/// A command that takes longer, such as one that opens a window, is answered with "Started".
const WAIT: Duration = Duration::from_secs(3);
/// How long after that its failure is still noticed.
const WATCH: Duration = Duration::from_hours(1);

pub fn resolve(run: &RunCommand) -> Result<Target> {
    let command = commands::find(&run.id)?;
    runs::check_not_blocked(&command)?;
    let (argv, destructive) = (command.argv(&run.slots)?, command.definition.destructive);
    Ok(Target { argv, destructive, detail: Some(command.label().into()), ..Target::default() })
}

/// Runs the argv that was allowed, even if the file has changed since.
pub async fn perform(cx: &Context<'_>, run: &RunCommand) -> Result<Outcome> {
    let (command, start) = (commands::find(&run.id)?, Instant::now());
    let mut running = match session::start(&cx.work.target.argv) {
        Ok(running) => running,
        Err(error) => return conclude(&command, start, Err(format!("{error:#}"))),
    };
    if let Some(ran) = running.wait(WAIT).await? {
        let result = if ran.status.success() { Ok(ran.stdout) } else { Err(ran.complaint()) };
        return conclude(&command, start, result);
    }
    let (outcome, service) = (Outcome::done(format!("Started: {}", command.label())), cx.service.clone());
    let busy = service.hold().await;
    tokio::spawn(async move {
        // An app that the person ends by a signal has not failed.
        let ended = running.wait(WATCH).await.ok().flatten();
        let failure = ended.filter(|ran| ran.status.code().is_some_and(|code| (1..128).contains(&code)));
        if let Err(error) =
            conclude(&command, start, failure.map_or(Ok(String::new()), |ran| Err(ran.complaint())))
        {
            service.report(Err(&error.into())).await;
        }
        drop(busy);
    });
    Ok(outcome)
}

/// Records the run, with its output or the cause of its failure.
fn conclude(command: &Command, start: Instant, result: Result<String, String>) -> Result<Outcome> {
    let id = &command.id;
    if let Err(error) = runs::record(command, start.elapsed(), result.as_ref().err().map(String::as_str)) {
        log::warn!("cannot record the run of {id}: {error:#}");
    }
    match result {
        Ok(output) if output.is_empty() => Ok(Outcome::done(command.label())),
        Ok(output) => Ok(Outcome::done(command.label()).with_data(output)),
        Err(cause) => {
            bail!("the command \"{id}\" failed, and is blocked until it is edited or unblocked: {cause}")
        }
    }
}
