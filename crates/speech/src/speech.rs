//! What the service's parts share, and how a take begins.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use omatron_protocol::bus::ServiceName;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_protocol::desktop::Window;
use omatron_protocol::{Error, ErrorKind, Event, Result};
use omatron_service::settings::voice::Voice;
use omatron_service::{Busy, Service, Settings, switch};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::engine::Engine;
use crate::hearing::{Heard, Hearing};
use crate::listener::Listener;
use crate::recognition::Recognition;
use crate::take::{Input, Limits, Mode};

/// `Start` answers by then even if the microphone is still waking.
const READY_WITHIN: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Speech {
    pub service: Service,
    pub listener: Listener,
    pub engine: Engine,
    state: Arc<Mutex<State>>,
    /// Held while text is typed or erased.
    pub typing: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
struct State {
    cancel: CancellationToken,
    /// Closes when the latest dictation has been dealt with.
    last_dictation: Option<oneshot::Receiver<()>>,
    /// When the key went down for the command that is under way.
    command_pressed_at: Option<i64>,
}

/// A take that a key began, with its text known.
pub struct Take {
    pub heard: Heard,
    pub mode: Mode,
    pub voice: Voice,
    /// Milliseconds since the epoch.
    pub pressed_at: i64,
    /// The window that had the focus at the press.
    pub focus: Result<Option<Window>>,
}

impl Speech {
    pub fn start(service: Service) -> Self {
        let (state, typing) = Default::default();
        Self { service, listener: Listener::start(), engine: Engine::start(), state, typing }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub async fn policy(&self) -> Result<PolicyProxy<'static>> {
        Ok(PolicyProxy::new(&self.service.connection).await?)
    }

    pub async fn focus(&self) -> Result<Option<Window>> {
        Ok(self.policy().await?.survey(false).await?.0.focused().cloned())
    }

    /// When the person asked for what is now being done.
    pub fn asked_at(&self) -> i64 {
        self.state().command_pressed_at.unwrap_or_else(now)
    }

    /// Opens the microphone, unless `input` belongs to a take that is open already.
    pub async fn listen(&self, mode: Mode, input: Input, voice: &Voice) -> Result<Option<Hearing>> {
        switch::check()?;
        let recognition = Recognition::new(&self.engine, Some(&self.service.connection), voice, mode)?;
        let hearing = |feeds| {
            let (service, pause_media) = (self.service.clone(), voice.pause_media);
            Hearing { service, mode, recognition, feeds, pause_media, is_at_the_desk: true, ready: None }
        };
        Ok(self.listener.open(input, voice).await.map(hearing))
    }

    /// Hears a take out, unless it is cancelled.
    pub async fn hear(&self, hearing: Hearing, voice: &Voice) -> Result<Heard> {
        let cancel = self.state().cancel.clone();
        let heard = cancel.run_until_cancelled(hearing.hear()).await;
        if let Some(seconds) = voice.keep_model_seconds {
            let (keep, busy) = (Duration::from_secs(seconds.into()), self.service.hold().await);
            self.engine.queue(move |bench| bench.unload_after = Some(keep));
            tokio::spawn(async move {
                tokio::time::sleep(keep).await;
                drop(busy);
            });
        }
        heard.unwrap_or_else(|| Err(Error::cancelled()))
    }

    /// A take for a caller, who gets its outcome in place of the person.
    pub async fn take_for_caller(&self, mode: Mode, limits: Limits, voice: &Voice) -> Result<Heard> {
        let hearing = self.listen(mode, Input::Request(mode, limits), voice).await?;
        self.hear(hearing.ok_or_else(|| Error::failed("another take has the microphone"))?, voice).await
    }

    /// A press or a toggle. A key has nobody to read the reply, so a failure is reported as well.
    pub async fn key(&self, mode: Mode, input: fn(Mode, Limits) -> Input) -> Result<()> {
        let (pressed_at, busy) = (now(), self.service.hold().await);
        let opened = async {
            let Settings { voice, command, .. } = Settings::load()?;
            if mode == Mode::Command && !command.enabled {
                return Err(Error::refused(
                    "Commands are off. Run `omatronctl config set command.enabled true`.",
                ));
            }
            Ok((self.listen(mode, input(mode, limits(mode, &voice)), &voice).await?, voice))
        };
        match opened.await {
            Ok((Some(hearing), voice)) => {
                let (tell, ready) = oneshot::channel();
                tokio::spawn(self.clone().follow(
                    Hearing { ready: Some(tell), ..hearing },
                    voice,
                    pressed_at,
                    busy,
                ));
                tokio::time::timeout(READY_WITHIN, ready).await.ok().and_then(Result::ok).unwrap_or(Ok(()))
            }
            Ok((None, _)) => Ok(()),
            Err(error) => {
                self.report(Err(error.clone())).await;
                Err(error)
            }
        }
    }

    /// Readies the rest of the chain while the person speaks, and acts once the take has ended.
    async fn follow(self, hearing: Hearing, voice: Voice, pressed_at: i64, _busy: Busy) {
        let (mode, cancel) = (hearing.mode, self.state().cancel.clone());
        self.service.wake(&[ServiceName::Executor]);
        let speech = self.clone();
        let focus = tokio::spawn(async move {
            let survey = speech.policy().await?.survey(false).await?.0;
            let focus = survey.focused().cloned();
            if mode == Mode::Command {
                speech.engine.queue(|bench| bench.phrases.with(|grammar| grammar.see(survey)));
            }
            Ok(focus)
        });
        let (_done, done) = oneshot::channel();
        let earlier = match mode {
            Mode::Command => {
                self.prepare_intent();
                None
            }
            _ => self.state().last_dictation.replace(done),
        };
        let outcome = async {
            let heard = self.hear(hearing, &voice).await;
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
            let take = Take {
                heard: heard?,
                mode,
                voice,
                pressed_at,
                focus: focus.await.map_err(anyhow::Error::from)?,
            };
            if cancel.is_cancelled() {
                return Err(Error::cancelled());
            } else if mode != Mode::Command {
                return self.dictate(take).await;
            }
            self.state().command_pressed_at = Some(pressed_at);
            let outcome = self.command(take).await;
            self.state().command_pressed_at.take_if(|at| *at == pressed_at);
            outcome
        };
        self.report(outcome.await).await;
    }

    /// An empty message leaves nothing to show.
    async fn report(&self, outcome: Result<String>) {
        match outcome {
            Ok(message) if !message.is_empty() => self.service.report(Ok(&message)).await,
            Err(error) if error.kind != ErrorKind::Cancelled => {
                // A phrase that was not understood is quoted in its message, and may be private.
                if error.kind == ErrorKind::Failed {
                    log::warn!("{error}");
                }
                self.service.report(Err(&error)).await;
            }
            _ => self.service.emit(Event::Idle).await,
        }
    }

    pub async fn cancel(&self) -> Result<()> {
        self.listener.send(Input::Cancel);
        std::mem::take(&mut self.state().cancel).cancel();
        self.policy().await?.cancel_all().await
    }
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

pub fn limits(mode: Mode, voice: &Voice) -> Limits {
    let (longest, silence) =
        (voice.dictation.max_seconds.max(1).into(), voice.dictation.silence_seconds.max(1).into());
    let [length, held_silence, opening_silence, closing_silence] = match mode {
        Mode::Command => [60.0, 10.0, 4.0, 1.2],
        Mode::Confirm => [10.0, 10.0, 5.0, 0.6],
        Mode::Record => [longest, 60.0, silence, 2.0],
        Mode::Dictate | Mode::Send => [longest, 60.0, silence, silence],
    }
    .map(Duration::from_secs_f64);
    Limits { length, held_silence, opening_silence, closing_silence }
}
