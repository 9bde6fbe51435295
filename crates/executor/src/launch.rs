//! Opening apps and web addresses.

mod placement;
mod program;
mod unit;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use omatron_protocol::action::launch::Launch;
use omatron_protocol::desktop::Workspace;
use omatron_protocol::text::shorten;
use omatron_protocol::work::Target;
use omatron_protocol::{Error, Origin, Outcome, web};
pub use placement::Placement;
use serde_json::json;

use self::program::Program;
use self::unit::{State, Unit};
use crate::compositor::WorkspaceName;
use crate::{Context, severity, workspace};

/// How long an app has to open a window before it counts as started without one.
const WINDOW_WAIT: Duration = Duration::from_secs(10);
/// The same, once its process has ended: it may have handed over to one that was already running.
const HANDOVER_WAIT: Duration = Duration::from_millis(1500);

/// A web address as the launch of the default browser.
pub fn of_url(address: &str) -> Result<Launch> {
    let url = web::parse(address)
        .ok_or_else(|| Error::invalid(format!("{:?} is no http or https address", shorten(address, 80))))?;
    Ok(Launch { app: "browser".into(), args: vec![url.into()], ..Launch::default() })
}

pub async fn resolve(launch: &Launch, origin: &Origin) -> Result<Target> {
    let program = Program::find(launch).await?;
    let wanted = match &launch.workspace {
        None if !origin.is_person() => placement::agent_workspace()?.map(|name| name.to_string()),
        asked => asked.clone(),
    };
    let mut workspace: Option<Workspace> = None;
    if let Some(wanted) = wanted {
        workspace = Some(workspace::resolve_destination(&wanted).await?);
    }
    let site = launch.args.iter().find(|argument| program::is_web_address(argument)).cloned();
    let own_words = &program.argv[..program.argv.len().saturating_sub(launch.args.len())];
    let destructive = severity::sounds_destructive(&format!("{} {}", program.name, own_words.join(" ")));
    Ok(Target { argv: program.argv, workspace, site, destructive, ..Target::default() })
}

pub async fn perform(cx: &Context<'_>, launch: &Launch) -> Result<Outcome> {
    let program = Program { argv: cx.work.target.argv.clone(), ..Program::find(launch).await? };
    let to = cx.work.target.workspace.as_ref().map(WorkspaceName::of).transpose()?;
    let placement = Placement::begin(to, cx.work.origin.is_person()).await?;
    let unit = Unit::start(&cx.service.connection, &program).await?;
    placement.expect(unit.pid, program.classes.first().map_or_default(String::as_str)).await?;
    // An address usually opens in a tab, and no window comes.
    let brief = cx.work.origin.is_person() && cx.work.target.site.is_some();
    let (start, mut limit) = (Instant::now(), if brief { HANDOVER_WAIT / 3 } else { WINDOW_WAIT });
    let outcome = Outcome::done(format!("Opened {}", cx.work.target.site.as_ref().unwrap_or(&program.name)));
    while start.elapsed() < limit {
        if let Some(window) =
            placement.try_adopt(|window| unit.runs(window.pid) || program.may_own(window)).await?
        {
            return Ok(
                outcome.with_data(json!({ "window": window.address, "workspace": window.workspace.name }))
            );
        }
        let state = unit.state().await?;
        ensure!(
            state != State::Failed,
            "{} failed to start; `journalctl --user -u {}` says why",
            program.name,
            unit.name
        );
        if state == State::Ended {
            limit = limit.min(start.elapsed() + HANDOVER_WAIT);
        }
        tokio::time::sleep(placement::POLL).await;
    }
    // A slow app's window must still go to its workspace.
    if cx.work.target.workspace.is_some() && unit.state().await? == State::Running {
        let busy = cx.service.hold().await;
        tokio::spawn(async move {
            let _ = placement.adopt(|window| unit.runs(window.pid) || program.may_own(window)).await;
            drop(busy);
        });
    }
    Ok(outcome)
}
