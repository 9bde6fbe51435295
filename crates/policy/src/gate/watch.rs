//! What ends a wait or work under way, and the turns that approvals and a model's input take.

use std::time::Duration;

use omatron_protocol::{Error, Result, bus};
use omatron_service::switch;
use tokio::sync::watch::Sender;

use super::{Passage, Traffic};
use crate::decide::LOCKED;

const SWITCH_CHECK: Duration = Duration::from_millis(20);
/// The lock and the sender each cost a call.
const SWITCH_CHECKS_PER_CALL: u32 = 10;

/// Counts in [`Traffic`] for as long as it lives.
pub(super) struct Turn<'a> {
    traffic: &'a Sender<Traffic>,
    counter: fn(&mut Traffic) -> &mut usize,
}

impl<'a> Turn<'a> {
    fn take(traffic: &'a Sender<Traffic>, counter: fn(&mut Traffic) -> &mut usize) -> Self {
        traffic.send_modify(|traffic| *counter(traffic) += 1);
        Self { traffic, counter }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.traffic.send_modify(|traffic| *(self.counter)(traffic) -= 1);
    }
}

impl Passage<'_> {
    /// Ends, with the reason, when this request must stop.
    pub(super) async fn interrupted(&self, on_desktop: bool) -> Error {
        let switched_off = async {
            loop {
                tokio::time::sleep(SWITCH_CHECK).await;
                if let Err(refusal) = switch::check()
                    && !self.only_cancels_jobs()
                {
                    return refusal;
                }
            }
        };
        let locked_or_abandoned = async {
            loop {
                tokio::time::sleep(SWITCH_CHECK * SWITCH_CHECKS_PER_CALL).await;
                if bus::owner(&self.gate.service.connection, &self.sender).await.is_none() {
                    return Error::cancelled();
                }
                if on_desktop && self.gate.executor.locked().await.unwrap_or(false) {
                    return Error::refused(LOCKED);
                }
            }
        };
        tokio::select! {
            () = self.cancel.cancelled() => Error::cancelled(),
            reason = switched_off => reason,
            reason = locked_or_abandoned => reason,
        }
    }

    /// Stops models' input, and waits until the last of it has ended.
    pub(super) async fn turn_to_ask(&self) -> Turn<'_> {
        let turn = Turn::take(&self.gate.traffic, |traffic| &mut traffic.approvals);
        let _ = self.gate.traffic.subscribe().wait_for(|traffic| traffic.model_inputs == 0).await;
        turn
    }

    pub(super) fn turn_for_input(&self) -> Option<Turn<'_>> {
        let free = self.gate.traffic.borrow().approvals == 0;
        free.then(|| Turn::take(&self.gate.traffic, |traffic| &mut traffic.model_inputs))
    }

    /// Ends when an approval has waited a moment for input under way, which must then stop.
    pub(super) async fn displaced_by_approval(&self) {
        let _ = self.gate.traffic.subscribe().wait_for(|traffic| traffic.approvals > 0).await;
        tokio::time::sleep(Duration::from_millis(500)).await;
    }

    pub(super) async fn wait_for_other_approvals(&self) -> Result<()> {
        let mut traffic = self.gate.traffic.subscribe();
        tokio::select! {
            _ = traffic.wait_for(|traffic| traffic.approvals == 0) => Ok(()),
            reason = self.interrupted(true) => Err(reason),
        }
    }
}
