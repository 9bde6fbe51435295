//! "Paste that" and "scratch that". Speech keeps what was dictated, so it does them.

use omatron_grammar::Step;
use omatron_protocol::Result;
use omatron_protocol::bus::speech::SpeechProxy;
use omatron_service::Service;

#[derive(Clone, Copy)]
pub enum Edit {
    Paste,
    Scratch,
}

impl Edit {
    pub fn of(steps: &[Step]) -> Option<Self> {
        match steps {
            [step] if step.intent == "dictation.paste" => Some(Self::Paste),
            [step] if step.intent == "dictation.scratch" => Some(Self::Scratch),
            _ => None,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Paste => "Type the last dictation again",
            Self::Scratch => "Delete the last dictation",
        }
        .into()
    }

    pub async fn ask(self, service: &Service) -> Result<String> {
        let speech = SpeechProxy::new(&service.connection).await?;
        match self {
            Self::Paste => speech.paste_that().await,
            Self::Scratch => speech.scratch_that().await,
        }
    }
}
