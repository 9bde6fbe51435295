//! The providers of models: which are installed, and which the settings mean.

use std::env;
use std::net::IpAddr;
use std::path::PathBuf;

use omatron_protocol::{Error, Result};

use crate::settings::agent::Provider;
use crate::{Settings, files, paths};

pub const CLIS: [Provider; 4] = [Provider::Claude, Provider::Opencode, Provider::Codex, Provider::Gemini];
pub const HTTP: [Provider; 3] = [Provider::Ollama, Provider::Anthropic, Provider::OpenaiCompatible];

/// Where installers put programs. A service's `PATH` often lacks them.
const USER_FOLDERS: [&str; 5] =
    [".local/bin", ".opencode/bin", ".npm-global/bin", ".bun/bin", ".local/share/mise/shims"];

pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(USER_FOLDERS.map(|folder| paths::home().join(folder)));
    folders.map(|folder| folder.join(name)).find(|program| program.is_absolute() && program.is_file())
}

/// The agent CLIs on this machine, Omarchy's default agent first.
pub fn installed_clis() -> Vec<Provider> {
    let default = files::read(&paths::config_home().join("omarchy/defaults/agent")).ok().flatten();
    let mut clis: Vec<_> = CLIS.into_iter().filter(|cli| find_program(&cli.to_string()).is_some()).collect();
    clis.sort_by_key(|cli| default.as_deref().map(str::trim) != Some(&cli.to_string()));
    clis
}

fn first_cli() -> Result<Provider> {
    let missing =
        || Error::failed("no agent CLI is installed: Omatron runs claude, opencode, codex or gemini");
    installed_clis().first().copied().ok_or_else(missing)
}

impl Provider {
    pub fn is_cli(self) -> bool {
        CLIS.contains(&self)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::None => "None",
            Self::Auto => "Automatic",
            Self::Claude => "Claude Code",
            Self::Opencode => "OpenCode",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Ollama => "Ollama",
            Self::Anthropic => "Anthropic",
            Self::OpenaiCompatible => "OpenAI-compatible endpoint",
        }
    }

    /// Models to suggest for routing. The first is the default.
    pub fn models(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &["haiku", "sonnet", "opus"],
            Self::Codex => &["gpt-6-luna", "gpt-6.1-terra", "gpt-6.3-astra"],
            Self::Gemini => &["flash", "flash-lite", "pro"],
            Self::Ollama => &["llama3.2:3b"],
            Self::Anthropic => &["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"],
            Self::OpenaiCompatible => &["openai/gpt-oss-20b", "openai/gpt-oss-120b"],
            Self::Opencode | Self::None | Self::Auto => &[],
        }
    }

    /// A CLI knows its own, and an OpenAI-compatible endpoint has to be named.
    pub fn usual_endpoint(self) -> Option<&'static str> {
        match self {
            Self::Ollama => Some("http://localhost:11434"),
            Self::Anthropic => Some("https://api.anthropic.com"),
            _ => None,
        }
    }
}

/// A provider with all that the settings say about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub provider: Provider,
    pub model: Option<String>,
    pub endpoint: Option<String>,
}

impl Choice {
    /// Who routes and plans, if anyone.
    pub fn router(settings: &Settings) -> Result<Option<Self>> {
        Ok(match settings.ai.provider {
            Provider::None => None,
            Provider::Auto => Some(Self::routing_with(first_cli()?, settings)),
            named => Some(Self::routing_with(named, settings)),
        })
    }

    pub fn routing_with(provider: Provider, settings: &Settings) -> Self {
        let chosen = [provider, Provider::Auto].contains(&settings.ai.provider);
        let endpoint = set(settings.ai.endpoint.as_ref().filter(|_| chosen));
        Self {
            provider,
            model: set(settings.ai.model.get(&provider))
                .or(provider.models().first().map(|&name| name.into())),
            endpoint: endpoint.or(provider.usual_endpoint().map(Into::into)),
        }
    }

    /// Who runs tasks.
    pub fn runner(settings: &Settings) -> Result<Self> {
        let provider = match (settings.agent.runner, Self::router(settings)?) {
            (Provider::Auto, None) => {
                return Err(Error::refused("no model is set up: choose ai.provider or agent.runner"));
            }
            (Provider::Auto, Some(router)) if router.provider.is_cli() => router.provider,
            (Provider::Auto, Some(router)) if router.is_local() => {
                return Err(Error::refused(
                    "this needs the agent, and your model is local. Set agent.runner to send tasks to a CLI",
                ));
            }
            (Provider::Auto, Some(_)) => first_cli()?,
            (cli, _) if cli.is_cli() => cli,
            (other, _) => {
                return Err(Error::refused(format!("agent.runner is {other}, which is no agent CLI")));
            }
        };
        let endpoint =
            set(settings.agent.endpoint.as_ref()).or(Self::routing_with(provider, settings).endpoint);
        // OpenCode's model names its vendor too, and may be the local one that the person chose.
        let routing = settings.ai.model.get(&provider).filter(|_| provider == Provider::Opencode);
        Ok(Self { provider, model: set(settings.agent.model.get(&provider)).or(set(routing)), endpoint })
    }

    /// Whether the model runs on this machine or its own network.
    pub fn is_local(&self) -> bool {
        let private = |host: &str| match host.parse() {
            Ok(IpAddr::V4(address)) => {
                address.is_loopback() || address.is_private() || address.is_unspecified()
            }
            Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
            Err(_) => {
                !host.contains('.') || [".local", ".lan", ".internal"].iter().any(|end| host.ends_with(end))
            }
        };
        self.provider == Provider::Ollama
            || self.host().is_some_and(|host| private(host.trim_matches(['[', ']'])))
    }

    /// Where requests go, for messages and the audit log.
    pub fn destination(&self) -> String {
        self.host().unwrap_or_else(|| self.provider.label().into())
    }

    fn host(&self) -> Option<String> {
        Some(reqwest::Url::parse(self.endpoint.as_ref()?).ok()?.host_str()?.to_owned())
    }
}

/// The panel clears a field by storing an empty string.
fn set(value: Option<&String>) -> Option<String> {
    value.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runner(settings: &str) -> Result<Choice> {
        Choice::runner(&crate::jsonc::parse(settings).unwrap())
    }

    #[test]
    fn a_local_provider_never_falls_back_to_a_hosted_one() {
        assert!(runner("{}").is_err());
        for endpoint in ["localhost:8080", "127.0.0.1", "[::1]:80", "192.168.1.9", "tower.local"] {
            let ai =
                format!(r#"{{"ai": {{"provider": "openai-compatible", "endpoint": "http://{endpoint}"}}}}"#);
            assert!(runner(&ai).unwrap_err().message.contains("local"), "{endpoint}");
        }
        let named =
            runner(r#"{"ai": {"provider": "ollama", "endpoint": "http://x"}, "agent": {"runner": "codex"}}"#);
        assert_eq!(named.unwrap(), Choice { provider: Provider::Codex, model: None, endpoint: None });
    }
}
