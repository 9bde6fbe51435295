//! The one interface of the engines: [`Input`] goes in, [`Output`] comes out, and speech goes to a playback.

mod hosted;
mod inbox;
mod offline;

use omatron_audio::Playback;
use omatron_protocol::Result;
use omatron_protocol::bus::conversation::{Phase, Speaker};
use omatron_service::settings::conversation::{Conversation, Engine as Kind};
use tokio::sync::{mpsc, watch};

pub use self::inbox::Inbox;
use crate::news::News;
use crate::peers::Peers;
use crate::tools::{Definition, Reply, ToolCall};

#[derive(Debug, PartialEq)]
pub enum Input {
    /// Cleaned, at 16 kHz.
    Sound(Vec<f32>),
    /// The microphone closed or changed hands. What it captured and is not yet a turn is dropped.
    Discard,
    /// A request that was typed, or recognised elsewhere.
    Text {
        text: String,
        spoken: bool,
    },
    News(News),
    /// Something for the model to know, and not to answer.
    Context(String),
    Reply(ToolCall, Reply),
}

#[derive(Debug, PartialEq)]
pub enum Output {
    Phase(Phase),
    /// More of a turn. It may be empty, to say that the speaker has begun.
    Words(Speaker, String),
    /// A turn is over, with its whole text if that differs from its pieces.
    Finished(Speaker, Option<String>),
    /// The playback has been cut.
    Interrupted,
    Call(ToolCall),
    Cancel(String),
    /// The person's words are for the agent that owns the call.
    Request(String),
    /// The person's words started this run of the agent.
    Started(String),
    /// A fault that the call survives.
    Trouble(String),
}

/// An engine's end of a call.
pub struct Line {
    pub inbox: Inbox,
    pub outputs: mpsc::UnboundedSender<Output>,
    pub playback: Playback,
    pub peers: Peers,
}

impl Line {
    fn tell(&self, output: Output) {
        let _ = self.outputs.send(output);
    }
}

/// What a live model starts with.
pub struct Brief {
    /// They grow a summary as the call goes on, for a model that has to start afresh.
    pub instructions: watch::Receiver<String>,
    pub tools: Vec<Definition>,
}

pub enum Engine {
    Offline(offline::Offline),
    Hosted(hosted::Hosted),
}

impl Engine {
    /// Fails, naming the fix, where it is plain that no call could work.
    pub fn choose(settings: &Conversation, is_attached: bool) -> anyhow::Result<Self> {
        Ok(match settings.engine {
            Kind::Offline => Self::Offline(offline::Offline::new(&settings.offline, is_attached)?),
            Kind::Gemini => Self::Hosted(hosted::Hosted::gemini(settings)?),
            Kind::Openai => Self::Hosted(hosted::Hosted::openai(settings)?),
        })
    }

    pub fn is_a_model(&self) -> bool {
        matches!(self, Self::Hosted(_))
    }

    /// Ends when the person takes their leave, or the call cannot go on.
    pub async fn run(self, line: Line, brief: Brief) -> Result<()> {
        match self {
            Self::Offline(engine) => engine.run(line).await,
            Self::Hosted(engine) => engine.run(line, brief).await,
        }
    }

    /// Tries what a call would need, without a microphone.
    pub async fn check(self, peers: &Peers) -> Result<String> {
        match self {
            Self::Offline(engine) => engine.check(peers).await,
            Self::Hosted(engine) => engine.check(peers).await,
        }
    }
}
