//! `omatronctl tour`: shows what Omatron does, and leaves the desktop as it was.

use std::time::Duration;

use anyhow::{Context, Result};
use omatron_protocol::action::job::{JobChange, Pick};
use omatron_protocol::action::system::{Control, Notify, Power};
use omatron_protocol::action::window::SwitchWorkspace;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::bus::intent::{IntentProxy, Utterance};
use omatron_protocol::desktop::Survey;
use omatron_protocol::text::printable_lines;
use omatron_protocol::{Action, Error, Json, Origin, Request, Via};
use tokio::signal::unix::{SignalKind, signal};

use crate::{connect, out};

/// No job of the user's is likely to have this name.
const TIMER: &str = "omatron tour";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take a short tour, which puts back whatever it changes
    Tour {
        /// Speak the narration too, if a speech synthesiser is installed
        #[arg(long)]
        aloud: bool,
        /// Seconds to stay at each stop
        #[arg(long, default_value_t = 4, value_name = "SECONDS")]
        pause: u64,
    },
}

struct Tour<'a> {
    policy: PolicyProxy<'a>,
    intent: IntentProxy<'a>,
    aloud: bool,
    pause: Duration,
    /// What takes back each change so far.
    undo: Vec<Action>,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Tour { aloud, pause } = self;
        let bus = connect().await?;
        let (policy, intent) = (PolicyProxy::new(&bus).await?, IntentProxy::new(&bus).await?);
        let mut tour = Tour { policy, intent, aloud, pause: Duration::from_secs(pause), undo: Vec::new() };
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let ended = tokio::select! {
            ended = tour.walk() => ended,
            _ = interrupt.recv() => Err(Error::cancelled().into()),
            _ = terminate.recv() => Err(Error::cancelled().into()),
        };
        let restored = tour.put_back().await;
        ended.and(restored)
    }
}

impl Tour<'_> {
    async fn walk(&mut self) -> Result<()> {
        let survey = self.policy.survey(false).await?.0;
        let here =
            survey.monitors.iter().find(|monitor| monitor.focused).context("no monitor has the focus")?;
        self.narrate("Hold the command key, speak, and let go. This tour types its phrases for you.").await?;
        self.say("what time is it").await?;

        self.narrate("A known phrase acts at once, with no network. Watch the workspace.").await?;
        self.undo
            .push(SwitchWorkspace { workspace: Some(here.workspace.name.clone()), monitor: None }.into());
        self.say(&format!("workspace {}", unused_workspace(&survey))).await?;
        self.put_back().await?;

        self.narrate("Timers and reminders outlast a restart. This one is cancelled in a moment.").await?;
        out!("  {}", self.perform(JobChange::Timer { seconds: 300, name: Some(TIMER.into()) }.into()).await?);
        self.undo.push(JobChange::Cancel(Pick::named(TIMER)).into());
        tokio::time::sleep(self.pause).await;
        self.put_back().await?;

        self.narrate("Every action passes your policy. Whatever is hard to take back asks first.").await?;
        let shutdown = request(Control::Power(Power::Shutdown).into());
        for explanation in self.policy.explain(Json(&shutdown)).await?.0 {
            out!("  Not tried: {}. The rule: {}", explanation.effect, explanation.rule);
        }
        self.narrate("That is all, and the desktop is as it was.").await?;
        out!(
            "`omatronctl phrases` lists what you can say, `audit` what was done, and `off` stops everything."
        );
        Ok(())
    }

    async fn narrate(&self, message: &str) -> Result<()> {
        out!("{message}");
        // The terminal may be out of sight. Without a notification daemon, the tour goes on in print.
        let _ = self.perform(Notify { message: message.into(), aloud: self.aloud }.into()).await;
        tokio::time::sleep(self.pause).await;
        Ok(())
    }

    async fn say(&self, text: &str) -> Result<()> {
        let done = self.intent.handle(Json(&Utterance { text: text.into(), ..Utterance::default() })).await?;
        out!("  {text:?}: {}", printable_lines(&done));
        tokio::time::sleep(self.pause).await;
        Ok(())
    }

    async fn perform(&self, action: Action) -> Result<String> {
        Ok(self.policy.submit(&request(action)).await?.pop().map_or_default(|outcome| outcome.message))
    }

    async fn put_back(&mut self) -> Result<()> {
        while let Some(action) = self.undo.pop() {
            self.perform(action).await.context("could not put everything back")?;
        }
        Ok(())
    }
}

fn request(action: Action) -> Request {
    Request::new(Origin::Person { via: Via::Typed }, vec![action])
}

/// One with no window, so that the tour shows nothing private and moves no focus between monitors.
fn unused_workspace(survey: &Survey) -> u8 {
    let shown = survey.monitors.iter().map(|monitor| &monitor.workspace);
    let used: Vec<_> = survey.windows.iter().map(|window| &window.workspace).chain(shown).collect();
    (1..10).find(|number| used.iter().all(|workspace| workspace.name != number.to_string())).unwrap_or(10)
}
