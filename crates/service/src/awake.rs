//! Counts the reasons to stay running.

use std::time::Duration;

use tokio::sync::watch;

#[derive(Clone, Copy, Default)]
struct State {
    held: usize,
    /// The name has been given up, and may have to be taken back.
    leaving: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Awake(watch::Sender<State>);

/// Keeps the service running for as long as it, or a clone of it, lives.
#[must_use]
pub struct Busy(Awake);

impl Awake {
    pub async fn hold(&self) -> Busy {
        let busy = self.count_one();
        // Other services know this one by its name, so no work starts without it.
        let _ = self.0.subscribe().wait_for(|state| !state.leaving).await;
        busy
    }

    fn count_one(&self) -> Busy {
        self.0.send_modify(|state| state.held += 1);
        Busy(self.clone())
    }

    pub async fn idle_for(&self, period: Duration) {
        let mut state = self.0.subscribe();
        loop {
            let _ = state.wait_for(|state| state.held == 0).await;
            if tokio::time::timeout(period, state.changed()).await.is_err() {
                return;
            }
        }
    }

    pub fn set_leaving(&self, leaving: bool) {
        self.0.send_modify(|state| state.leaving = leaving);
    }

    pub fn is_held(&self) -> bool {
        self.0.borrow().held > 0
    }
}

impl Clone for Busy {
    fn clone(&self) -> Self {
        self.0.count_one()
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.send_modify(|state| state.held -= 1);
    }
}
