//! The requests and replies of the three HTTP APIs. No I/O.

use anyhow::{Context, Result, bail};
use omatron_service::providers::Choice;
use omatron_service::settings::agent::Provider;
use reqwest::Url;
use serde_json::{Value, json};

use super::prompt::Question;

pub const ANTHROPIC_VERSION: &str = "2026-10-21";
/// Room for a script or some reasoning. Free tiers count what is asked for, not what is used.
const MAX_TOKENS: u32 = 2000;
/// Ollama cuts a prompt that is over its context without a word.
const OLLAMA_CONTEXT: u32 = 16_384;

/// People paste the base URL with and without its version, or the whole address.
pub fn url(choice: &Choice) -> Result<Url> {
    let base = choice.endpoint.as_deref();
    let base = base.context("set ai.endpoint to the API's base URL, such as http://localhost:8080/v1")?;
    let mut url = Url::parse(base).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let url = url.as_mut().context("ai.endpoint must be an address that starts with https:// or http://")?;
    let (tail, version) = match choice.provider {
        Provider::Anthropic => ("/v1/messages", "/v1"),
        Provider::Ollama => ("/api/chat", "/v1"),
        _ => ("/chat/completions", ""),
    };
    let path = url.path().trim_end_matches('/').trim_end_matches(tail);
    let path = format!("{}{tail}", path.trim_suffix(version));
    url.set_path(&path);
    Ok(url.clone())
}

pub fn ollama(choice: &Choice, messages: Value) -> Value {
    let options = json!({"num_ctx": OLLAMA_CONTEXT, "num_predict": MAX_TOKENS, "temperature": 0});
    json!({"model": choice.model, "messages": messages, "stream": false, "think": false, "options": options})
}

pub fn body(choice: &Choice, Question { system, request, schema, .. }: &Question) -> Value {
    let user = json!({"role": "user", "content": request});
    let both = || json!([{"role": "system", "content": system}, user]);
    match choice.provider {
        Provider::Anthropic => json!({
            "model": choice.model,
            "max_tokens": MAX_TOKENS,
            "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
            "messages": [user],
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
        }),
        Provider::Ollama => {
            let mut body = ollama(choice, both());
            body["format"] = schema.clone();
            body
        }
        _ => json!({
            "model": choice.model,
            "max_completion_tokens": MAX_TOKENS,
            "messages": both(),
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": schema}},
        }),
    }
}

pub fn text(provider: Provider, reply: &Value) -> Result<String> {
    let choice = &reply["choices"][0];
    let (stop, text) = match provider {
        Provider::Anthropic => {
            let block =
                reply["content"].as_array().into_iter().flatten().find(|block| block["type"] == "text");
            (reply["stop_reason"].as_str(), block.and_then(|block| block["text"].as_str()))
        }
        Provider::Ollama => (reply["done_reason"].as_str(), reply["message"]["content"].as_str()),
        _ if choice["message"]["refusal"].as_str().is_some_and(|why| !why.is_empty()) => {
            (Some("refusal"), None)
        }
        _ => (choice["finish_reason"].as_str(), choice["message"]["content"].as_str()),
    };
    match stop {
        Some("stop" | "end_turn") | None => {
            Ok(text.context("its reply is not of this API; check ai.endpoint")?.into())
        }
        Some("refusal" | "content_filter") => bail!("the model declined the request"),
        Some("length" | "max_tokens") => bail!("the model ran out of tokens"),
        Some(other) => bail!("the model stopped with {other:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_may_be_pasted_in_any_usual_form() {
        for (provider, given, meant) in [
            (Provider::Anthropic, "https://h/v1/", "https://h/v1/messages"),
            (Provider::Ollama, "http://h:1/v1", "http://h:1/api/chat"),
            (Provider::OpenaiCompatible, "https://h/openai/v1", "https://h/openai/v1/chat/completions"),
            (
                Provider::OpenaiCompatible,
                "https://h/v1/chat/completions?v=2",
                "https://h/v1/chat/completions?v=2",
            ),
        ] {
            assert_eq!(
                url(&Choice { provider, model: None, endpoint: Some(given.into()) }).unwrap().as_str(),
                meant
            );
        }
    }
}
