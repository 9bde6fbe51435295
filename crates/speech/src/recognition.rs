//! How one take becomes text: the engine, model and language that the settings choose for its mode.

use std::path::PathBuf;

use anyhow::{Context, Result};
use omatron_grammar::NameKind;
use omatron_protocol::bus::gate::PolicyProxy;
use omatron_service::settings::voice::{SttMode, Voice};
use omatron_service::{http, paths, secrets};
use omatron_whisper::{Commands, Remote, Request, SAMPLE_RATE, speech_spans};
use zbus::Connection;

use crate::engine::Engine;
use crate::pieces::Plan;
use crate::take::Mode;

#[derive(Clone)]
enum Backend {
    Local { folder: PathBuf, threads: usize },
    Remote { remote: Remote, with_app_names: bool },
}

#[derive(Clone)]
pub struct Recognition {
    engine: Engine,
    /// Where uploads are audited. `transcribe` may have no bus.
    connection: Option<Connection>,
    backend: Backend,
    mode: Mode,
    language: Option<String>,
    vocabulary: Vec<String>,
}

pub struct Decoded {
    pub text: String,
    /// It was meant as a command, and is none.
    pub doubtful: bool,
}

impl Recognition {
    /// Fails, naming the fix, where it is plain that recognition cannot work.
    pub fn new(engine: &Engine, connection: Option<&Connection>, voice: &Voice, mode: Mode) -> Result<Self> {
        let (model, language) = match mode {
            Mode::Command | Mode::Confirm => (&voice.command.model, &voice.command.language),
            _ => (&voice.dictation.model, &voice.dictation.language),
        };
        let backend = match voice.stt_mode {
            SttMode::Local => {
                omatron_models::cpu_support()?;
                let model = model.as_ref().unwrap_or(&voice.local_model);
                Backend::Local {
                    folder: omatron_models::locate(&paths::models(), model)?,
                    threads: voice.threads,
                }
            }
            SttMode::Remote => Backend::Remote { remote: remote(voice)?, with_app_names: voice.bias_prompt },
        };
        let language = language.as_ref().unwrap_or(&voice.language);
        Ok(Self {
            engine: engine.clone(),
            connection: connection.cloned(),
            backend,
            mode,
            language: Some(language.clone()).filter(|code| code != "auto"),
            vocabulary: if mode == Mode::Confirm { Vec::new() } else { voice.vocabulary.clone() },
        })
    }

    pub fn plan(&self) -> Plan {
        match (&self.backend, self.mode) {
            (Backend::Remote { .. }, _) => Plan::AtEnd,
            (_, Mode::Command | Mode::Confirm) => Plan::Whole,
            _ => Plan::InPieces,
        }
    }

    /// Loads what decoding will need.
    pub async fn prepare(&self) -> Result<()> {
        let (backend, is_command) = (self.backend.clone(), self.mode == Mode::Command);
        let prepared = self.engine.run(move |bench| {
            if let Backend::Local { folder, threads } = backend {
                bench.models.get(&folder, threads)?;
            }
            if is_command {
                bench.phrases.with(|grammar| {
                    grammar.refresh();
                    grammar.names(NameKind::App)
                });
            }
            Ok(())
        });
        prepared.await
    }

    /// `context` is the text just before.
    pub async fn decode(&self, samples: Vec<f32>, context: String) -> Result<Decoded> {
        let (folder, threads) = match &self.backend {
            Backend::Local { folder, threads } => (folder.clone(), *threads),
            Backend::Remote { remote, with_app_names } => {
                return Ok(Decoded {
                    text: self.upload(remote, *with_app_names, samples).await?,
                    doubtful: false,
                });
            }
        };
        let (mode, language, vocabulary) = (self.mode, self.language.clone(), self.vocabulary.clone());
        let decoded = self.engine.run(move |bench| {
            let commands = (mode == Mode::Command).then_some(&bench.phrases as &dyn Commands);
            let request = Request {
                language: language.as_deref(),
                vocabulary: &vocabulary,
                context: &context,
                commands,
            };
            let text = bench.models.get(&folder, threads)?.transcribe(&samples, &request)?.text;
            Ok(Decoded { doubtful: commands.is_some_and(|commands| !commands.is_command(&text)), text })
        });
        decoded.await
    }

    async fn upload(&self, remote: &Remote, with_app_names: bool, samples: Vec<f32>) -> Result<String> {
        let mut vocabulary = self.vocabulary.clone();
        let with_app_names = with_app_names && self.mode == Mode::Command;
        let checked = self.engine.run(move |bench| {
            let names = with_app_names.then(|| bench.phrases.with(|grammar| grammar.names(NameKind::App)));
            Ok((!speech_spans(&samples).is_empty()).then_some((samples, names)))
        });
        let Some((samples, app_names)) = checked.await? else { return Ok(String::new()) };
        vocabulary.extend(app_names.into_iter().flatten());
        if let Some(connection) = &self.connection {
            let url = url::Url::parse(&remote.endpoint).context("voice.remoteEndpoint is not a URL")?;
            let names = if with_app_names { " and the names of the apps" } else { "" };
            let what = format!("{} s of speech{names}", samples.len().div_ceil(SAMPLE_RATE));
            PolicyProxy::new(connection)
                .await?
                .record_sent(url.host_str().unwrap_or_default(), &what)
                .await?;
        }
        remote.transcribe(&http::client().build()?, &samples, self.language.as_deref(), &vocabulary).await
    }
}

pub fn remote(voice: &Voice) -> Result<Remote> {
    let endpoint =
        voice.remote_endpoint.trim().trim_end_matches('/').trim_end_matches("/audio/transcriptions");
    // Groq's key goes nowhere else unless it is named.
    let name = voice.remote_key_name.as_deref().or((endpoint == Voice::GROQ_ENDPOINT).then_some("groq"));
    let key = |name: &str| -> Result<String> {
        let missing = || format!("remote transcription needs an API key: run `omatronctl secret add {name}`");
        Ok(secrets::api_key(name)?.with_context(missing)?.expose().into())
    };
    Ok(Remote {
        endpoint: endpoint.into(),
        model: voice.remote_model.clone(),
        key: name.map(key).transpose()?,
    })
}
