//! Bus names and client proxies. `dbus-interfaces/` documents each method.

pub mod agent;
pub mod conversation;
pub mod gate;
pub mod intent;
pub mod mcp_bridge;
pub mod scheduler;
pub mod speech;

/// Owned by whoever answers approvals: the panel, or `omatronctl approve`.
pub const APPROVER: &str = "org.omatron.Approver1";
pub const APPROVER_PATH: &str = "/org/omatron/Approver1";
/// Owned while something shows events. Without an owner, results become notifications.
pub const HUD: &str = "org.omatron.Hud1";
/// Owned while the prompt or the panel is open, which shuts models out of the desktop.
pub const SURFACE: &str = "org.omatron.Surface1";
/// The interface that every service has beside its own, for `Wake` and `Event`.
pub const SERVICE_INTERFACE: &str = "org.omatron.Service1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceName {
    Speech,
    Intent,
    Policy,
    Executor,
    Scheduler,
    McpBridge,
    Agent,
    Conversation,
}

impl ServiceName {
    pub const ALL: [Self; 8] = [
        Self::Speech,
        Self::Intent,
        Self::Policy,
        Self::Executor,
        Self::Scheduler,
        Self::McpBridge,
        Self::Agent,
        Self::Conversation,
    ];

    /// Its bus name and the name of its interface.
    pub fn bus_name(self) -> &'static str {
        self.names().0
    }

    /// Its program, its unit without `.service`, and its name in the journal.
    pub fn program(self) -> &'static str {
        self.names().1
    }

    pub fn path(self) -> String {
        format!("/{}", self.bus_name().replace('.', "/"))
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Speech => ("org.omatron.Speech1", "omatron-speech"),
            Self::Intent => ("org.omatron.Intent1", "omatron-intent"),
            Self::Policy => ("org.omatron.Policy1", "omatron-policy"),
            Self::Executor => ("org.omatron.Executor1", "omatron-executor"),
            Self::Scheduler => ("org.omatron.Scheduler1", "omatron-scheduler"),
            Self::McpBridge => ("org.omatron.McpBridge1", "omatron-mcp-bridge"),
            Self::Agent => ("org.omatron.Agent1", "omatron-agent"),
            Self::Conversation => ("org.omatron.Conversation1", "omatron-conversation"),
        }
    }
}

/// The unique name of whoever owns `name` now. It starts nothing.
pub async fn owner(connection: &zbus::Connection, name: &str) -> Option<String> {
    ask_daemon(connection, "GetNameOwner", &name).await.ok()
}

/// Calls the bus itself.
pub async fn ask_daemon<R: serde::de::DeserializeOwned + zbus::Type>(
    connection: &zbus::Connection,
    method: &str,
    arguments: &(impl serde::Serialize + zbus::Type),
) -> zbus::Result<R> {
    let bus = Some("org.freedesktop.DBus");
    connection.call_method(bus, "/org/freedesktop/DBus", bus, method, arguments).await?.body().deserialize()
}
