//! Requests that another of Omatron's programs carries out, passing the gate itself.

use anyhow::{Context, ensure};
use omatron_grammar::Step;
use omatron_protocol::Result;
use omatron_protocol::bus::speech::SpeechProxy;
use omatron_service::{Service, paths, switch};

#[derive(Clone, Copy)]
pub enum Errand {
    /// Speech keeps what was dictated.
    Paste,
    Scratch,
    Tour,
}

impl Errand {
    pub fn of(steps: &[Step]) -> Option<Self> {
        let [step] = steps else { return None };
        match step.intent.as_str() {
            "dictation.paste" => Some(Self::Paste),
            "dictation.scratch" => Some(Self::Scratch),
            "tour" => Some(Self::Tour),
            _ => None,
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Paste => "Type the last dictation again",
            Self::Scratch => "Delete the last dictation",
            Self::Tour => "Start the tour",
        }
        .into()
    }

    pub async fn run(self, service: &Service) -> Result<String> {
        let speech = SpeechProxy::new(&service.connection).await?;
        match self {
            Self::Paste => speech.paste_that().await,
            Self::Scratch => speech.scratch_that().await,
            Self::Tour => Ok(start_tour().await?),
        }
    }
}

async fn start_tour() -> anyhow::Result<String> {
    switch::check()?;
    let mut command = tokio::process::Command::new("systemd-run");
    command.args(["--user", "--quiet", "--collect", "--unit=omatron-tour", "--expand-environment=no"]);
    let started = command.arg(paths::sibling("omatronctl")).args(["tour", "--aloud"]).status().await;
    ensure!(started.context("cannot run systemd-run")?.success(), "the tour is running already");
    Ok("Starting the tour".into())
}
