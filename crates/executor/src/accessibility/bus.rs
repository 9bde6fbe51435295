//! The few calls of AT-SPI that Omatron needs.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::{Connection, OwnedObjectPath, OwnedVariant, Type};

use super::tree::Node;

/// A frozen app must not hold up the others for long.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_NODE_CHARACTERS: i32 = 200_000;
const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
const ACTION: &str = "org.a11y.atspi.Action";
const TEXT: &str = "org.a11y.atspi.Text";
/// The names that toolkits give to what a click does, the likeliest first.
const CLICKS: [&str; 10] =
    ["click", "press", "jump", "toggle", "check", "uncheck", "select", "open", "activate", "dodefault"];

/// A connection's name, and an object of it.
pub type Accessible = (String, OwnedObjectPath);

pub struct Bus(Connection);

impl Bus {
    pub async fn connect() -> Result<Self> {
        let (session, name) = (Connection::session().await?, Some("org.a11y.Bus"));
        let reply = session.call_method(name, "/org/a11y/bus", name, "GetAddress", &()).await?;
        let address: String = reply.body().deserialize()?;
        Ok(Self(zbus::connection::Builder::address(&*address).method_timeout(PATIENCE).build().await?))
    }

    async fn call<R: DeserializeOwned + Type>(
        &self,
        (name, path): &Accessible,
        interface: &str,
        method: &str,
        arguments: &(impl Serialize + Type),
    ) -> Result<R> {
        let reply = self.0.call_method(Some(&**name), path, Some(interface), method, arguments).await?;
        Ok(reply.body().deserialize()?)
    }

    async fn property<R>(&self, of: &Accessible, interface: &str, name: &str) -> Result<R>
    where
        R: TryFrom<OwnedVariant, Error: Into<anyhow::Error>>,
    {
        let value: OwnedVariant =
            self.call(of, "org.freedesktop.DBus.Properties", "Get", &(interface, name)).await?;
        value.try_into().map_err(Into::into)
    }

    /// The windows of the process.
    pub async fn frames(&self, pid: u32) -> Result<Vec<Node>> {
        let registry = ("org.a11y.atspi.Registry".into(), "/org/a11y/atspi/accessible/root".try_into()?);
        let daemon: Accessible = ("org.freedesktop.DBus".into(), "/org/freedesktop/DBus".try_into()?);
        let mut frames = Vec::new();
        for app in self.children(&registry).await? {
            let owner: Result<u32> =
                self.call(&daemon, &daemon.0, "GetConnectionUnixProcessID", &app.0).await;
            if owner.is_ok_and(|owner| owner == pid) {
                let children = self.children(&app).await?.into_iter().map(|frame| self.node(frame, 0));
                frames.extend(join_all(children).await.into_iter().flatten());
            }
        }
        Ok(frames)
    }

    pub async fn children(&self, of: &Accessible) -> Result<Vec<Accessible>> {
        self.call(of, ACCESSIBLE, "GetChildren", &()).await
    }

    pub async fn node(&self, accessible: Accessible, parent: usize) -> Result<Node> {
        let (role, states, interfaces, name) = tokio::try_join!(
            self.call::<String>(&accessible, ACCESSIBLE, "GetRoleName", &()),
            self.call::<Vec<u32>>(&accessible, ACCESSIBLE, "GetState", &()),
            self.call::<Vec<String>>(&accessible, ACCESSIBLE, "GetInterfaces", &()),
            self.property::<String>(&accessible, ACCESSIBLE, "Name"),
        )?;
        let mut text = String::new();
        if interfaces.iter().any(|name| name == TEXT) && !role.contains("password") {
            let length = self.property::<i32>(&accessible, TEXT, "CharacterCount").await?;
            text = self.call(&accessible, TEXT, "GetText", &(0, length.min(MAX_NODE_CHARACTERS))).await?;
        }
        let states = states.first().copied().unwrap_or_default();
        Ok(Node { accessible, parent, role, name, text, states, children: Vec::new() })
    }

    /// Does what a click on it would, and says whether the app took that.
    pub async fn press(&self, control: &Node, parent: &Accessible) -> Result<bool> {
        let target = &control.accessible;
        // To activate a text field is to press Enter in it.
        if control.is_editable() {
            return self.call(target, "org.a11y.atspi.Component", "GrabFocus", &()).await;
        }
        let mut names = Vec::new();
        for index in 0..self.property::<i32>(target, ACTION, "NActions").await.unwrap_or(0).min(20) {
            names.push(self.call::<String>(target, ACTION, "GetName", &index).await?.to_lowercase());
        }
        if let Some(index) = CLICKS.iter().find_map(|click| names.iter().position(|name| name == click)) {
            return self.call(target, ACTION, "DoAction", &(index as i32)).await;
        }
        // Tabs and rows are chosen through what holds them.
        let index: i32 = self.call(target, ACCESSIBLE, "GetIndexInParent", &()).await?;
        Ok(self.call(parent, "org.a11y.atspi.Selection", "SelectChild", &index).await.unwrap_or(false))
    }
}
