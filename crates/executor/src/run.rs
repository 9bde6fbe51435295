//! Runs a program for a model: in the sandbox, or, with the person's yes each time, outside it.

mod child;
mod needs;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use child::{Finished, Limits};
use omatron_protocol::action::files::Run;
use omatron_protocol::work::{Target, Work};
use omatron_protocol::{Error, Outcome};
use omatron_sandbox::{Sandbox, View};
use omatron_service::paths;
use tokio_util::sync::CancellationToken;

use crate::Context;
use crate::files::real_path;

/// Longer than the sandbox's own limit, which a hung network folder would never let it notice.
const BUILD_TIME: Duration = Duration::from_secs(20);

pub fn resolve(run: &Run) -> Result<Target> {
    ensure!(!run.command.is_empty(), Error::invalid("the command is empty"));
    ensure!(
        !run.command.contains(' ') || real_path(&paths::expand(&run.command))?.is_file(),
        Error::invalid("command is the program alone, with no shell; give the rest as args")
    );
    ensure!(!run.argv().iter().any(|word| word.contains('\0')), Error::invalid("an argument holds a NUL"));
    let argv: Vec<_> =
        run.argv().into_iter().map(|word| paths::expand(word).to_string_lossy().into_owned()).collect();
    let cwd = real_path(&paths::expand(run.cwd.as_deref().unwrap_or("~")))?;
    Ok(Target { named: needs::surely_named(&argv[1..], &cwd), path: Some(cwd), argv, ..Target::default() })
}

pub async fn perform(run: &Run, cx: &Context<'_>) -> Result<Outcome> {
    let stop = CancellationToken::new();
    let _stop_when_dropped = stop.clone().drop_guard();
    let (run, work, busy) = (run.clone(), cx.work.clone(), cx.service.hold().await);
    // A task of its own, so that a cancelled program is still ended and cleared up after.
    let task = tokio::spawn(async move {
        let _busy = busy;
        let cwd = work.target.path.clone().context("the working folder was not resolved")?;
        ensure!(cwd.is_dir(), "{} is not a folder", cwd.display());
        let time = Duration::from_millis(work.terms.run_timeout_ms);
        let limits = Limits { time, output: work.terms.max_output_bytes, stop };
        let (finished, notes) = match run.unconfined {
            true => (unconfined(&work.target.argv, &cwd, &limits).await?, Vec::new()),
            false => confined(&run, &work, &cwd, &limits).await?,
        };
        let outcome = Outcome::done(format!("{} {}", run.command, finished.ending));
        let text = [vec![finished.output], notes].concat().join("\n");
        Ok(if text.is_empty() { outcome } else { outcome.with_data(text) })
    });
    task.await?
}

async fn unconfined(argv: &[String], cwd: &Path, limits: &Limits) -> Result<Finished> {
    let mut command = crate::session::command(&argv[0]);
    command.args(&argv[1..]).current_dir(cwd);
    child::run(command, limits).await.with_context(|| format!("cannot run {}", argv[0]))
}

async fn confined(run: &Run, work: &Work, cwd: &Path, limits: &Limits) -> Result<(Finished, Vec<String>)> {
    omatron_sandbox::bubblewrap()?;
    let argv = &work.target.argv;
    let names_tmp = needs::names_private_tmp(argv, cwd);
    ensure!(
        !(names_tmp && argv[0].rsplit('/').next() == Some("mv")),
        "the file would be lost: {PRIVATE_TMP}"
    );
    let (rules, home) = (work.terms.paths.clone(), real_path(&paths::home())?);
    let needs = needs::of(argv, cwd, &home, run.cwd.is_some());
    let view = tokio::task::spawn_blocking(move || View::new(&rules, &home, needs));
    let view = tokio::time::timeout(BUILD_TIME, view).await.context("a folder does not answer")???;

    let mut sandbox = Sandbox::default();
    sandbox.show(&view).cwd(cwd).network(work.terms.network).env("XDG_CACHE_HOME", "/tmp/.cache");
    let command = sandbox.command(argv)?.into();
    let finished = child::run(command, limits).await.context("cannot start bubblewrap")?;

    let mut notes = Vec::from_iter(names_tmp.then(|| format!("[Omatron: {PRIVATE_TMP}]")));
    if finished.output.contains("bwrap: execvp") {
        notes.push(format!("[Omatron: programs are looked for in {}]", omatron_sandbox::PATH));
    }
    notes.extend(note(
        &view.unchecked,
        "look empty, being too large to check for denied files; name one as cwd or as an argument",
    ));
    let planted = tokio::task::spawn_blocking(move || view.set_aside_planted()).await??;
    notes.extend(note(&planted, "may not be made by a model, and were renamed to end in .set-aside"));
    Ok((finished, notes))
}

const PRIVATE_TMP: &str =
    "/tmp is this run's own and is thrown away; only what exists in the real one and is named is shared";

fn note(paths: &[PathBuf], what: &str) -> Option<String> {
    let names: Vec<_> = paths.iter().take(20).map(|path| path.to_string_lossy()).collect();
    let more = if paths.len() > names.len() { ", and more" } else { "" };
    (!names.is_empty()).then(|| format!("[Omatron: these {what}: {}{more}]", names.join(", ")))
}
