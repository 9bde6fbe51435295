//! The connection to a provider's API.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use omatron_protocol::Secret;
use omatron_protocol::text::shorten;
use omatron_service::providers::Choice;
use omatron_service::secrets;
use omatron_service::settings::agent::Provider;
use reqwest::{Client, StatusCode, Url};
use serde_json::{Value, json};

use super::prompt::Question;
use super::wire;

const MAX_REPLY_BYTES: usize = 1 << 20;

/// Keeps the client of the last address, and with it the open connection.
#[derive(Default)]
pub struct Http(Mutex<Option<(Url, Client)>>);

struct Reply {
    status: StatusCode,
    retry_after: Option<u64>,
    body: Value,
}

impl Http {
    /// Gets the TLS handshake, or the loading of Ollama's model, out of the way. No key and no words are sent.
    pub async fn prepare(&self, choice: &Choice) -> Result<()> {
        let (url, client) = self.client(choice)?;
        let request = match choice.provider {
            Provider::Ollama => client.post(url).json(&wire::ollama(choice, json!([]))),
            _ if url.scheme() == "https" => client.head(url),
            _ => return Ok(()),
        };
        request.timeout(Duration::from_secs(60)).send().await?.bytes().await?;
        Ok(())
    }

    pub async fn ask(&self, choice: &Choice, question: &Question) -> Result<String> {
        let key = secrets::api_key(&choice.provider.to_string())?;
        let mut body = wire::body(choice, question);
        let mut reply = self.post(choice, key.as_ref(), &body).await?;
        // Many models behind such endpoints have no strict decoding. The answer is checked here either way.
        let lacks_schemas =
            reply.status == StatusCode::BAD_REQUEST && reply.body.to_string().contains("json_schema");
        if lacks_schemas && choice.provider == Provider::OpenaiCompatible {
            body["response_format"] = json!({"type": "json_object"});
            reply = self.post(choice, key.as_ref(), &body).await?;
        }
        if !reply.status.is_success() {
            bail!(complaint(choice, key.as_ref(), &reply));
        }
        wire::text(choice.provider, &reply.body)
            .with_context(|| format!("{} gave no answer", choice.destination()))
    }

    async fn post(&self, choice: &Choice, key: Option<&Secret>, body: &Value) -> Result<Reply> {
        let (url, client) = self.client(choice)?;
        let is_safe = url.scheme() == "https" || choice.is_local();
        let mut request = client.post(url).json(body);
        if let Some(key) = key {
            ensure!(is_safe, "ai.endpoint must start with https, or your key would travel in the clear");
            request = request.bearer_auth(key.expose().trim());
        }
        if choice.provider == Provider::Anthropic {
            request = request.header("anthropic-version", wire::ANTHROPIC_VERSION);
        }
        let unreachable = |error: reqwest::Error| {
            anyhow!(
                "cannot reach {}: {}",
                choice.destination(),
                anyhow::Error::from(error.without_url()).root_cause()
            )
        };
        let mut response = request.send().await.map_err(unreachable)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            bytes.extend(chunk);
            ensure!(
                bytes.len() <= MAX_REPLY_BYTES,
                "the reply of {} is over the limit of 1 MiB",
                choice.destination()
            );
        }
        let retry_after =
            response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        Ok(Reply {
            status: response.status(),
            retry_after,
            body: serde_json::from_slice(&bytes).unwrap_or_default(),
        })
    }

    fn client(&self, choice: &Choice) -> Result<(Url, Client)> {
        let url = wire::url(choice)?;
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kept) = kept.as_ref().filter(|kept| kept.0 == url) {
            return Ok(kept.clone());
        }
        // A redirect or a proxy could take a local request to a hosted service.
        let mut builder = omatron_service::http::client().redirect(reqwest::redirect::Policy::none());
        if choice.is_local() {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Reading the system's certificates would take longer than all the rest.
            builder = builder.tls_certs_only([]);
        }
        Ok(kept.insert((url, builder.build()?)).clone())
    }
}

fn complaint(choice: &Choice, key: Option<&Secret>, reply: &Reply) -> String {
    let (host, provider, status) = (choice.destination(), choice.provider, reply.status.as_u16());
    let error = &reply.body["error"];
    let said = error["message"].as_str().or(error.as_str()).unwrap_or_default();
    let said = shorten(&key.map_or(said.into(), |key| said.replace(key.expose().trim(), "[key]")), 300);
    let cause = match (status, reply.retry_after) {
        (401, _) if key.is_none() => {
            return format!("{host} needs an API key: `omatronctl secret add {provider}`");
        }
        (401, _) => {
            return format!(
                "{host} did not accept the API key: `omatronctl secret add {provider}` replaces it"
            );
        }
        (429, Some(seconds)) => return format!("{host} is rate-limiting you; try again in {seconds} s"),
        (429, None) => format!("{host} is rate-limiting you; try again later"),
        (404, _) => {
            format!("{host} does not know that model or address; check ai.model.{provider} and ai.endpoint")
        }
        (500.., _) => format!("{host} is overloaded or down (HTTP {status}); try again later"),
        _ => format!("{host} turned the request down (HTTP {status})"),
    };
    if said.is_empty() { cause } else { format!("{cause}. It says: {said}") }
}
