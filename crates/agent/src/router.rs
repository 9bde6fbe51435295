//! Tiers 2 and 3 through a CLI. It is started at the key press, has no tools, and answers one question.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use omatron_service::providers::Choice;
use omatron_service::{Busy, Settings};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::cli::Launch;
use crate::session::Session;

const SYSTEM: &str = "Follow the instructions in the message. Reply with one JSON object and nothing else.";
/// Most presses end in tier 1, so one process waits through many of them.
const WAITS_FOR: Duration = Duration::from_secs(120);

type Question = (String, oneshot::Sender<Result<String>>);

#[derive(Default)]
pub struct Router(Mutex<Option<Spare>>);

struct Spare {
    launch: Launch,
    question: oneshot::Sender<Question>,
}

impl Router {
    pub fn prepare(&self, busy: Busy) -> Result<()> {
        let spare = self.take(busy, &Settings::load()?)?;
        *self.0.lock().expect("nothing panics while it is held") = Some(spare);
        Ok(())
    }

    pub async fn ask(&self, busy: Busy, question: String) -> Result<String> {
        let settings = Settings::load()?;
        let spare = self.take(busy, &settings)?;
        let (reply, answer) = oneshot::channel();
        let _ = spare.question.send((question, reply));
        let (name, seconds) = (spare.launch.choice.provider.label(), settings.ai.timeout_seconds.max(1));
        let answered = timeout(Duration::from_secs(seconds), answer).await;
        answered
            .ok()
            .with_context(|| format!("{name} did not answer within {seconds} s (ai.timeoutSeconds)"))??
    }

    /// The waiting process if the settings still mean it, or else a new one.
    fn take(&self, busy: Busy, settings: &Settings) -> Result<Spare> {
        let choice = Choice::router(settings)?.filter(|choice| choice.provider.is_cli());
        let launch = Launch::new(choice.context("ai.provider is no agent CLI")?, SYSTEM, false)?;
        let waiting = self.0.lock().expect("nothing panics while it is held").take();
        Ok(waiting.filter(|spare| spare.launch == launch && !spare.question.is_closed()).unwrap_or_else(
            || {
                let (question, asked) = oneshot::channel();
                tokio::spawn(serve(launch.clone(), asked, busy));
                Spare { launch, question }
            },
        ))
    }
}

async fn serve(launch: Launch, asked: oneshot::Receiver<Question>, _busy: Busy) {
    let mut starting = std::pin::pin!(futures_util::future::maybe_done(Session::start(&launch, None)));
    let mut asked = std::pin::pin!(timeout(WAITS_FOR, asked));
    let question = tokio::select! {
        question = &mut asked => question,
        () = &mut starting => match starting.as_mut().output_mut() {
            Some(Ok(_)) => asked.await,
            // A later question starts afresh, since the cause may be gone by then.
            _ => timeout(Duration::ZERO, asked).await.flatten(),
        },
    };
    let Ok(Ok((question, mut reply))) = question else { return };
    let mut session = None;
    let answering = async {
        starting.as_mut().await;
        let started = starting.as_mut().take_output().context("it never started")??;
        session.insert(started).answer(&question, Duration::MAX, drop).await
    };
    let answer = tokio::select! {
        answer = answering => answer,
        () = reply.closed() => return,
    };
    let _ = reply.send(answer);
    // The answer leaves before the time is spent on clearing up.
    tokio::time::sleep(Duration::from_millis(20)).await;
}
