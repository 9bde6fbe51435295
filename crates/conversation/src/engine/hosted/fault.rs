//! Why a connection ended, or never began.

use omatron_protocol::Error;
use omatron_protocol::text::{printable, shorten};

#[derive(Debug, PartialEq)]
pub enum Fault {
    BadKey(String),
    Quota(String),
    /// The server was reached, and ended it.
    Closed(String),
    Unreachable(String),
    /// The server objected to one message or one answer.
    Complaint(String),
    /// The server gave notice, and this is a good moment to move.
    Leaving,
    /// The kill switch, the policy or the audit log.
    Ours(Error),
}

impl Fault {
    /// Gemini closes with the same codes for many causes, so only the words tell them apart.
    pub fn from_reason(reason: String) -> Self {
        let words = reason.to_lowercase().replace('_', " ");
        if words.contains("api key") {
            Self::BadKey(reason)
        } else if words.contains("quota") || words.contains("resource exhausted") {
            Self::Quota(reason)
        } else {
            Self::Closed(reason)
        }
    }

    pub fn may_pass(&self) -> bool {
        !matches!(self, Self::BadKey(_) | Self::Quota(_) | Self::Ours(_))
    }

    pub fn explain(self, vendor: &str, secret_name: &str) -> Error {
        let (what, reason) = match self {
            Self::Ours(error) => return error,
            Self::Leaving => return Error::failed(format!("{vendor} ended the call.")),
            Self::BadKey(reason) => {
                (format!("refused the API key; `omatronctl secret add {secret_name}` stores another"), reason)
            }
            Self::Quota(reason) => {
                ("says that your quota is used up; check your plan and billing".into(), reason)
            }
            Self::Closed(reason) => ("ended the call".into(), reason),
            Self::Unreachable(reason) => ("cannot be reached".into(), reason),
            Self::Complaint(reason) => ("reports an error".into(), reason),
        };
        Error::failed(format!("{vendor} {what} ({})", printable(&shorten(&reason, 300))))
    }
}
