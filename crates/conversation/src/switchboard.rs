//! What the keys, the browsers and an attached agent share: the one call, the floor, and the events.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use omatron_protocol::bus::conversation::{CallState, Phase};
use omatron_protocol::{Error, ErrorKind, Event, Result};
use omatron_service::Service;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};
use tokio_tungstenite::tungstenite::Bytes;
use tokio_util::sync::CancellationToken;

use crate::call::{self, Order, Owner};
use crate::floor::{Floor, Place, Purpose};
use crate::peers::Peers;

/// A listener that falls further behind misses the oldest.
const FEED_BACKLOG: usize = 256;
const MOST_TEXT_BYTES: usize = 4000;

#[derive(Clone)]
pub enum Feed {
    Event(Event),
    /// A piece of the reply, as 16-bit PCM, for the browser that has the floor.
    Sound(Place, Bytes),
    /// What a browser has not played yet is no longer wanted.
    Hush,
    Trouble(String),
}

#[derive(Clone)]
pub struct Switchboard {
    pub service: Service,
    pub peers: Peers,
    floor: watch::Sender<Floor>,
    phase: watch::Sender<Phase>,
    feed: broadcast::Sender<Feed>,
    call: Arc<Mutex<Option<Handle>>>,
}

/// A call, from outside.
#[derive(Clone)]
pub struct Handle {
    orders: mpsc::UnboundedSender<Order>,
    hang_up: CancellationToken,
    ending: watch::Receiver<Option<Result<()>>>,
}

impl Handle {
    pub fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    pub async fn ended(&self) -> Result<()> {
        let ending =
            self.ending.clone().wait_for(Option::is_some).await.ok().and_then(|ending| ending.clone());
        ending.unwrap_or(Ok(()))
    }

    pub async fn hang_up(&self) {
        self.hang_up.cancel();
        let _ = self.ended().await;
    }
}

impl Switchboard {
    pub async fn new(service: Service) -> anyhow::Result<Self> {
        let (feed, mut events) = broadcast::channel(FEED_BACKLOG);
        let bus = service.clone();
        tokio::spawn(async move {
            loop {
                match events.recv().await {
                    Ok(Feed::Event(event)) => bus.emit(event).await,
                    Err(RecvError::Closed) => return,
                    _ => {}
                }
            }
        });
        let (floor, phase, call) = Default::default();
        Ok(Self { peers: Peers::new(&service.connection).await?, service, floor, phase, feed, call })
    }

    fn slot(&self) -> MutexGuard<'_, Option<Handle>> {
        self.call.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn call(&self) -> Option<Handle> {
        self.slot().clone()
    }

    pub fn require_call(&self) -> Result<Handle> {
        self.call().ok_or_else(|| Error::failed("No call is under way. `omatronctl talk` starts one."))
    }

    pub fn publish(&self, feed: Feed) {
        let _ = self.feed.send(feed);
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Feed> {
        self.feed.subscribe()
    }

    pub fn floor(&self) -> Floor {
        *self.floor.borrow()
    }

    pub fn watch_floor(&self) -> watch::Receiver<Floor> {
        self.floor.subscribe()
    }

    pub fn change_floor(&self, change: impl FnOnce(&mut Floor)) {
        let (mut floor, before) = (self.floor(), self.state());
        change(&mut floor);
        self.floor.send_if_modified(|current| std::mem::replace(current, floor) != floor);
        self.announce_change_from(before);
    }

    pub fn set_phase(&self, phase: Phase) {
        let before = self.state();
        self.phase.send_replace(phase);
        self.announce_change_from(before);
    }

    fn announce_change_from(&self, before: CallState) {
        if self.state() != before {
            self.publish(Feed::Event(Event::Call(self.state())));
        }
    }

    pub fn state(&self) -> CallState {
        match (*self.phase.borrow(), self.floor()) {
            (Phase::Off, _) => CallState::default(),
            (phase, floor) => CallState { phase, muted: floor.is_muted(), phone: floor.place != Place::Desk },
        }
    }

    /// Unmuting is done at the computer, so it takes the microphone back from a browser.
    pub fn set_muted(&self, muted: bool) -> Result<()> {
        self.require_call()?;
        self.change_floor(
            |floor| if muted { floor.mute_call() } else { floor.claim(Place::Desk, Purpose::Call) },
        );
        Ok(())
    }

    /// Starts a call with the microphone at `place`. However it ends, the person is told why.
    pub async fn begin(&self, place: Place, owner: Option<Owner>) -> Result<Handle> {
        let busy = self.service.hold().await;
        let ((orders, received), (end, ending)) = (mpsc::unbounded_channel(), watch::channel(None));
        let handle = Handle { orders, hang_up: CancellationToken::new(), ending };
        match &mut *self.slot() {
            Some(_) => {
                return Err(Error::failed("A call is under way already. `omatronctl talk stop` ends it."));
            }
            slot => *slot = Some(handle.clone()),
        }
        self.change_floor(|floor| floor.claim(place, Purpose::Call));
        self.set_phase(Phase::Connecting);
        let (board, hang_up) = (self.clone(), handle.hang_up.clone());
        tokio::spawn(async move {
            let ending = call::hold(&board, received, owner, hang_up).await;
            board.slot().take();
            board.set_phase(Phase::Off);
            board.change_floor(Floor::mute_call);
            board.publish(Feed::Hush);
            end.send_replace(Some(ending.clone()));
            if let Err(error) = ending {
                board.complain(&error).await;
            }
            drop(busy);
        });
        Ok(handle)
    }

    /// Waits until the call is live, or has failed to start.
    pub async fn connected(&self, call: &Handle) -> Result<()> {
        let mut phase = self.phase.subscribe();
        tokio::select! {
            _ = phase.wait_for(|phase| *phase == Phase::Live) => Ok(()),
            ending = call.ended() => ending,
        }
    }

    /// Tells the person, at the desk and in each browser.
    pub async fn complain(&self, error: &Error) {
        if error.kind == ErrorKind::Failed {
            log::warn!("{error}");
        }
        self.publish(Feed::Trouble(error.message.clone()));
        self.service.report(Err(error)).await;
    }
}

pub fn checked_request(text: &str) -> Result<String> {
    let text = text.trim();
    if !(1..=MOST_TEXT_BYTES).contains(&text.len()) {
        return Err(Error::invalid(format!("A request has from 1 to {MOST_TEXT_BYTES} bytes.")));
    }
    Ok(text.into())
}
