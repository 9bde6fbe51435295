//! The D-Bus edge.

use omatron_protocol::bus::conversation::{CallState, PhoneLink};
use omatron_protocol::{Json, Result};
use omatron_service::{Settings, socket};

use crate::attach;
use crate::call::Order;
use crate::engine::Engine;
use crate::floor::Place;
use crate::phone::Phone;
use crate::switchboard::{Switchboard, checked_request};

pub struct Interface {
    pub board: Switchboard,
    pub phone: Phone,
}

#[zbus::interface(name = "org.omatron.Conversation1")]
impl Interface {
    /// Starts a call unless one is under way, and answers once it is live. A failure is also shown to the person.
    async fn start(&self) -> Result<()> {
        let _busy = self.board.service.hold().await;
        let call = match self.board.call() {
            Some(call) => call,
            None => self.board.begin(Place::Desk, None).await?,
        };
        self.board.connected(&call).await
    }

    /// Ends the call, if there is one.
    async fn stop(&self) {
        let _busy = self.board.service.hold().await;
        if let Some(call) = self.board.call() {
            call.hang_up().await;
        }
    }

    /// Ends the call, even one that is still connecting, or else starts one.
    async fn toggle(&self) -> Result<()> {
        if self.board.call().is_none() {
            return self.start().await;
        }
        self.stop().await;
        Ok(())
    }

    /// Closes the call's microphone and discards what it captured, or opens the computer's own.
    async fn set_muted(&self, muted: bool) -> Result<()> {
        let _busy = self.board.service.hold().await;
        self.board.set_muted(muted)
    }

    /// Mutes the call, or unmutes it. A failure is also shown to the person.
    async fn toggle_mute(&self) -> Result<()> {
        let _busy = self.board.service.hold().await;
        let toggled = self.board.set_muted(!self.board.state().muted);
        if let Err(error) = &toggled {
            self.board.service.report(Err(error)).await;
        }
        toggled
    }

    /// Puts typed words into the call as the person's turn.
    async fn say(&self, text: &str) -> Result<()> {
        let _busy = self.board.service.hold().await;
        self.board.require_call()?.order(Order::Text { text: checked_request(text)?, spoken: false });
        Ok(())
    }

    /// The call as JSON: "phase" (off, connecting, live or reconnecting), "muted" and "phone".
    async fn state(&self) -> Json<CallState> {
        let _busy = self.board.service.hold().await;
        Json(self.board.state())
    }

    /// Tries the engine with its key and model, and answers with a sentence. The microphone stays closed.
    async fn check(&self) -> Result<String> {
        let _busy = self.board.service.hold().await;
        Engine::choose(&Settings::load()?.conversation, false)?.check(&self.board.peers).await
    }

    /// Holds a call for a coding agent, which speaks JSON lines on a Unix stream socket. Answers when it has ended.
    async fn attach(&self, stream: zbus::OwnedFd) -> Result<()> {
        let _busy = self.board.service.hold().await;
        Ok(attach::serve(&self.board, socket::received(stream)?).await?)
    }

    /// Serves the phone page on an address, with or without a port; an empty one is that of the local network.
    /// Answers with JSON: "url", "expiresAt" and "browsers". A link that works there already is kept.
    async fn open_phone(&self, address: &str) -> Result<Json<PhoneLink>> {
        let busy = self.board.service.hold().await;
        Ok(Json(self.phone.open(address, busy).await?))
    }

    /// Closes the phone page's listener and its connections. The link never works again.
    async fn close_phone(&self) {
        let _busy = self.board.service.hold().await;
        self.phone.close().await;
    }

    /// The phone page's link as JSON, or null if it is not being served.
    async fn phone(&self) -> Json<Option<PhoneLink>> {
        let _busy = self.board.service.hold().await;
        Json(self.phone.link().await)
    }
}
