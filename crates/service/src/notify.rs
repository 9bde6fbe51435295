//! Desktop notifications.

use std::collections::HashMap;
use std::time::Duration;

use omatron_protocol::text::{for_the_bus, shorten};
use omatron_protocol::{Error, Result};
use zbus::{Connection, Variant};

pub const NAME: &str = "org.freedesktop.Notifications";
pub const PATH: &str = "/org/freedesktop/Notifications";

pub struct Notification<'a> {
    pub title: &'a str,
    /// Plain text.
    pub body: &'a str,
    /// Buttons, as a key and a label.
    pub actions: &'a [(&'a str, &'a str)],
    /// Stays until it is dismissed.
    pub urgent: bool,
    /// Goes soon, and stays out of the history.
    pub transient: bool,
}

impl<'a> Notification<'a> {
    pub fn new(body: &'a str) -> Self {
        Self { title: "Omatron", body, actions: &[], urgent: false, transient: false }
    }

    /// Shows it and answers with its id.
    pub async fn show(&self, connection: &Connection) -> Result<u32> {
        // Servers read the body as markup.
        let body = shorten(self.body, 4000).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let actions: Vec<&str> = self.actions.iter().flat_map(|&(key, label)| [key, label]).collect();
        let urgency = 1 + u8::from(self.urgent);
        let hints =
            HashMap::from([("urgency", Variant::from(urgency)), ("transient", self.transient.into())]);
        let timeout_ms: i32 = if self.transient { 2500 } else { i32::from(self.urgent) - 1 };
        let (title, body) = (for_the_bus(self.title), for_the_bus(body));
        let arguments = ("Omatron", 0u32, "omatron", title, body, actions, hints, timeout_ms);
        let call = connection.call_method(Some(NAME), PATH, Some(NAME), "Notify", &arguments);
        match tokio::time::timeout(Duration::from_secs(5), call).await {
            Ok(Ok(reply)) => Ok(reply.body().deserialize()?),
            Ok(Err(error)) => {
                Err(Error::failed(format!("no notification service took the message: {error}")))
            }
            Err(_) => Err(Error::failed("the notification service did not answer")),
        }
    }
}
