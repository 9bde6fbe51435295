//! Tiers 2 and 3 through a CLI. It is started at the key press, has no tools, and answers one question.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use omatron_service::providers::Choice;
use omatron_service::{Busy, Settings};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::cli::Launch;
use crate::session::Session;

const SYSTEM: &str = "Follow the instructions in the message. Reply with one JSON object and nothing else.";
/// Most presses end in tier 1, so one process waits through many of them.
const WAITS_FOR: Duration = Duration::from_secs(120);

struct Question {
    text: String,
    patience: Duration,
    reply: oneshot::Sender<Result<String>>,
}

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

    pub async fn ask(&self, busy: Busy, text: String) -> Result<String> {
        let settings = Settings::load()?;
        let spare = self.take(busy, &settings)?;
        let (reply, answer) = oneshot::channel();
        let patience = Duration::from_secs(settings.ai.timeout_seconds.max(1));
        let _ = spare.question.send(Question { text, patience, reply });
        answer.await?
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
    let Ok(Ok(Question { text, patience, mut reply })) = question else { return };
    let mut session = None;
    let answering = async {
        starting.as_mut().await;
        let started = starting.as_mut().take_output().context("it never started")??;
        session.insert(started).answer(&text, Duration::MAX, drop).await
    };
    let answer = tokio::select! {
        answer = timeout(patience, answering) => answer,
        () = reply.closed() => return,
    };
    let name = launch.choice.provider.label();
    let answer = match answer {
        Ok(Ok(text)) if text.is_empty() => Err(anyhow!("{name} gave no answer; the model may have declined")),
        Ok(answer) => answer,
        Err(_) => {
            let complaint = session.as_ref().map(Session::complaint).filter(|line| !line.is_empty());
            let cause = complaint.map_or_default(|line| format!(". It says: {line}"));
            Err(anyhow!("{name} did not answer within {} s (ai.timeoutSeconds){cause}", patience.as_secs()))
        }
    };
    let _ = reply.send(answer);
    // The answer leaves before the time is spent on clearing up.
    tokio::time::sleep(Duration::from_millis(20)).await;
}
