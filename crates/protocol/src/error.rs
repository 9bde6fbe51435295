use std::fmt;

use serde::{Deserialize, Serialize};
use zbus::fdo;
use zbus::message::{Header, Message};
use zbus::names::ErrorName;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// It was allowed, and did not work.
    Failed,
    /// The request itself is malformed.
    Invalid,
    /// The policy, the kill switch, the lock or the person said no.
    Refused,
    NotUnderstood,
    Cancelled,
}

impl ErrorKind {
    const ALL: [Self; 5] = [Self::Failed, Self::Invalid, Self::Refused, Self::NotUnderstood, Self::Cancelled];

    pub fn exit_code(self) -> u8 {
        match self {
            Self::Failed => 1,
            Self::Invalid => 2,
            Self::Refused | Self::Cancelled => 3,
            Self::NotUnderstood => 4,
        }
    }

    fn bus_name(self) -> &'static str {
        match self {
            Self::Failed => "org.omatron.Error.Failed",
            Self::Invalid => "org.omatron.Error.Invalid",
            Self::Refused => "org.omatron.Error.Refused",
            Self::NotUnderstood => "org.omatron.Error.NotUnderstood",
            Self::Cancelled => "org.omatron.Error.Cancelled",
        }
    }
}

/// An error that keeps its kind across the bus. The message is written for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub fn not_understood(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotUnderstood, message)
    }

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "cancelled")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        let kind = error.downcast_ref::<Self>().map_or(ErrorKind::Failed, |inner| inner.kind);
        Self::new(kind, format!("{error:#}"))
    }
}

impl From<zbus::Error> for Error {
    fn from(error: zbus::Error) -> Self {
        match &error {
            zbus::Error::MethodError(name, detail, _) => {
                let kind = ErrorKind::ALL.into_iter().find(|kind| kind.bus_name() == name.as_str());
                Self::new(kind.unwrap_or(ErrorKind::Failed), detail.as_deref().unwrap_or(name.as_str()))
            }
            zbus::Error::FDO(standard) => Self::failed(match **standard {
                fdo::Error::ServiceUnknown(_) => {
                    "Omatron's services are not installed. Run `omatronctl setup`.".into()
                }
                fdo::Error::NoReply(_) => "an Omatron service stopped before it answered".into(),
                _ => format!("{standard} (`omatronctl doctor` looks for the cause)"),
            }),
            _ => Self::failed(format!("the session bus failed: {error}")),
        }
    }
}

impl zbus::DBusError for Error {
    fn create_reply(&self, call: &Header<'_>) -> zbus::Result<Message> {
        Message::error(call, self.name()).build(&crate::text::for_the_bus(&self.message))
    }

    fn name(&self) -> ErrorName<'_> {
        ErrorName::from_static_str_unchecked(self.kind.bus_name())
    }

    fn description(&self) -> Option<&str> {
        Some(&self.message)
    }
}
