//! A notice waits on disk until a notification service has taken it. It then stays on the screen until it
//! is dismissed, so it is there after an unlock.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use omatron_protocol::action::job::JobChange;
use omatron_protocol::{Error, Origin, Outcome, Request, Via, bus};
use omatron_service::notify::{self, Notification};
use omatron_service::{files, jsonc, paths};
use zbus::{MatchRule, MessageStream};

use crate::changes::SNOOZE_SECONDS;
use crate::notices::Notice;
use crate::scheduler::Scheduler;
use crate::{calendar, firing, login, store, timers, wording};

/// A button needs a listener, and the service may not stay for long.
const BUTTON_LIFE: Duration = Duration::from_secs(60);
const PATIENCE: Duration = Duration::from_secs(5);

impl Scheduler {
    /// Sends each waiting notice through the gate. If one cannot be shown, a timer tries again.
    pub async fn deliver(&self, attempt: u32) -> Result<()> {
        let _showing = self.showing.lock().await;
        let folder = store::notices();
        let waiting = folder.ids().filter_map(|id| Some((folder.read::<Notice>(&id).ok()??, id)));
        let mut waiting: Vec<_> = waiting.filter(|(notice, _)| notice.is_claimed()).collect();
        if waiting.is_empty() || self.is_held().await? {
            return Ok(());
        }
        waiting.sort_by_key(|(notice, id)| (notice.due, id.clone()));
        store::marked(async {
            let mut failure = None;
            for (_, notice) in waiting {
                failure = self
                    .policy
                    .submit(&firing::unattended(vec![JobChange::Show { notice }.into()]))
                    .await
                    .err();
                if failure.is_some() {
                    break;
                }
            }
            let editor = self.editor().await;
            self.systemd.stop_all(&[timers::RETRY_TIMERS]).await?;
            if let Some(error) = failure {
                log::warn!("a notification has to wait: {error}");
                login::install(&self.systemd).await?;
                self.systemd.arm_retry(attempt).await?;
            }
            editor.tidy().await
        })
        .await
    }

    pub async fn show(self: &Arc<Self>, id: &str) -> Result<Outcome, Error> {
        let notice: Notice = store::notices().read(id)?.context("that notice is gone")?;
        let connection = &self.service.connection;
        let (server, has_buttons) = self.notification_service().await?;
        let rule = MatchRule::builder()
            .msg_type(zbus::message::Type::Signal)
            .sender(&*server)
            .interface(notify::NAME);
        let signals = MessageStream::for_match_rule(rule.build()?, connection, None).await?;

        let (title, label) =
            (notice.full_title(&calendar::now()), format!("Snooze {}", wording::length(SNOOZE_SECONDS)));
        let snooze = [("snooze", label.as_str())];
        let actions = if has_buttons && notice.due.is_some() { &snooze[..] } else { &[] };
        let (shown_path, key) = (paths::runtime().join("jobs-shown.json"), format!("{server} {id}"));
        let mut shown: BTreeMap<String, u32> = jsonc::load(&shown_path).unwrap_or_default();
        if let Some(&earlier) = shown.get(&key) {
            self.close(earlier).await;
        }
        let notification =
            Notification { title: &title, actions, urgent: true, ..Notification::new(&notice.body) };
        // The file goes as the call leaves, not when it is answered, so a kill neither loses nor doubles it.
        let (number, removed) =
            tokio::join!(biased; notification.show(connection), async { store::notices().remove(id) });
        if number.is_err() {
            store::notices().write(id, &notice)?;
        }
        let number = removed.map_err(Error::from).and(number)?;

        if notice.topic == "ran" {
            shown.insert(key, number);
            files::write(&shown_path, serde_json::to_vec(&shown).context("cannot note a notification")?)?;
        }
        if !actions.is_empty() {
            self.in_background(|scheduler| async move {
                scheduler.mind_button(signals, number, title, notice).await
            })
            .await;
        }
        Ok(Outcome::done("Shown"))
    }

    /// One that is gone already is no error.
    async fn close(&self, number: u32) {
        let name = Some(notify::NAME);
        let closed =
            self.service.connection.call_method(name, notify::PATH, name, "CloseNotification", &number);
        let _ = tokio::time::timeout(PATIENCE, closed).await;
    }

    /// Its unique name, and whether it draws buttons. Asking starts it, where the bus can.
    async fn notification_service(&self) -> Result<(String, bool)> {
        let (connection, name) = (&self.service.connection, Some(notify::NAME));
        let asked = connection.call_method(name, notify::PATH, name, "GetCapabilities", &());
        let reply = tokio::time::timeout(PATIENCE, asked).await.ok().and_then(Result::ok);
        let abilities: Vec<String> =
            reply.and_then(|reply| reply.body().deserialize().ok()).unwrap_or_default();
        let server =
            bus::owner(connection, notify::NAME).await.context("no notification service is running")?;
        Ok((server, abilities.iter().any(|ability| ability == "actions")))
    }

    /// Snoozes if the button is pressed in time, and otherwise swaps the notification for one without it.
    async fn mind_button(
        &self,
        mut signals: MessageStream,
        number: u32,
        title: String,
        notice: Notice,
    ) -> Result<()> {
        let pressed = async {
            while let Some(Ok(signal)) = signals.next().await {
                let body = signal.body();
                match signal.header().member().map(|member| member.as_str()) {
                    Some("ActionInvoked") if body.deserialize().ok() == Some((number, "snooze")) => {
                        return true;
                    }
                    Some("NotificationClosed")
                        if body.deserialize().is_ok_and(|(id, _): (u32, u32)| id == number) =>
                    {
                        break;
                    }
                    _ => {}
                }
            }
            false
        };
        let pressed = tokio::time::timeout(BUTTON_LIFE, pressed).await;
        drop(signals);
        match pressed {
            Ok(false) => {}
            Ok(true) => {
                let snooze = JobChange::Snooze { job: Some(notice.job), seconds: None };
                let done = self
                    .policy
                    .submit(&Request::new(Origin::Person { via: Via::Typed }, vec![snooze.into()]))
                    .await;
                self.service
                    .report(done.as_ref().map(|done| done.first().map_or_default(|one| one.message.as_str())))
                    .await;
            }
            Err(_) => {
                let plain = Notification { title: &title, urgent: true, ..Notification::new(&notice.body) };
                plain.show(&self.service.connection).await?;
                self.close(number).await;
            }
        }
        Ok(())
    }
}
