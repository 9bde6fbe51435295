use std::fmt;

use serde::{Deserialize, Serialize};

/// Who wants an action. Policy believes it only from the services that serve that kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    Person {
        via: Via,
    },
    Model(Model),
    /// An unattended task, bound by the capabilities approved when job `id` was made.
    Job {
        id: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Voice,
    Typed,
    /// Nobody is there to answer, so whatever would ask is refused.
    Routine,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    /// The name that Omatron or the owner's configuration gave it, as `agents` rules see it.
    pub identity: String,
    /// The name that it gives itself. A rule that matches it can only take rights away.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claimed: Option<String>,
    pub role: Role,
    /// One stream, run or call: what a grant "for this task" covers.
    pub task: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// An MCP client, the agent or a live conversation.
    Agent,
    /// A routed intent or a plan, which asks even where the rules allow it.
    Proposal,
    /// Works without the desktop, and gains nothing from a lease.
    Subagent,
}

impl Model {
    pub const UNNAMED: &str = "agent";

    pub fn unnamed(task: impl Into<String>) -> Self {
        Self { identity: Self::UNNAMED.into(), claimed: None, role: Role::Agent, task: task.into() }
    }
}

impl Origin {
    pub fn is_person(&self) -> bool {
        matches!(self, Self::Person { .. })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Person { .. } => "person",
            Self::Model(_) => "model",
            Self::Job { .. } => "job",
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person { via: Via::Voice } => f.write_str("you, by voice"),
            Self::Person { via: Via::Typed } => f.write_str("you"),
            Self::Person { via: Via::Routine } => f.write_str("a routine"),
            Self::Model(Model { identity, claimed: Some(claimed), .. }) if claimed != identity => {
                write!(f, "{identity} (calls itself {:?})", crate::text::shorten(claimed, 40))
            }
            Self::Model(model) => f.write_str(&model.identity),
            Self::Job { id } => write!(f, "task {id}"),
        }
    }
}
