//! Reads a transcription server's answer.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Response, StatusCode};
use serde::Deserialize;

const LARGEST_BODY: usize = 8 << 20;
const LONGEST_QUOTE: usize = 300;

pub struct Failure {
    pub message: String,
    pub retry: bool,
    /// How long the server asks us to wait first.
    pub wait: Option<Duration>,
}

impl Failure {
    fn lasting(message: &str) -> Self {
        Self { message: message.into(), retry: false, wait: None }
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::lasting("the server did not answer in time");
        }
        let message =
            format!("the connection failed ({})", anyhow::Error::from(error.without_url()).root_cause());
        Self { message, retry: true, wait: None }
    }
}

#[derive(Deserialize)]
struct Transcription {
    text: String,
    segments: Option<Vec<Segment>>,
}

#[derive(Deserialize)]
struct Segment {
    avg_logprob: Option<f32>,
    no_speech_prob: Option<f32>,
}

impl Segment {
    fn is_noise(&self) -> bool {
        self.no_speech_prob.is_some_and(|p| p > 0.6) && self.avg_logprob.is_some_and(|mean| mean < -1.0)
    }
}

/// The transcript, or why there is none. `key` is removed from whatever the server says.
pub async fn read(response: reqwest::Result<Response>, key: Option<&str>) -> Result<String, Failure> {
    let mut response = response?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > LARGEST_BODY {
            return Err(Failure::lasting("the answer is larger than 8 MiB"));
        }
    }
    if !response.status().is_success() {
        return Err(refusal(response.status(), response.headers(), &body, key));
    }
    let Transcription { text, segments } = serde_json::from_slice(&body)
        .map_err(|_| Failure::lasting("the answer is not a transcription; check the endpoint"))?;
    let noise =
        segments.is_some_and(|segments| !segments.is_empty() && segments.iter().all(Segment::is_noise));
    Ok(if noise { String::new() } else { text.trim().into() })
}

fn refusal(status: StatusCode, headers: &HeaderMap, body: &[u8], key: Option<&str>) -> Failure {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds =
        |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let passing = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
    let said = quote(body, key);
    let message = match status.as_u16() {
        // Servers quote parts of a wrong key, so their words are left out.
        401 if key.is_some() => "the API key was refused".into(),
        401 => "it needs an API key".into(),
        404 => format!("no such endpoint or model{said}"),
        413 => format!("the recording is too large for the server or for the account's quota{said}"),
        429 => format!("the rate limit is reached{said}"),
        _ => format!("{status}{said}"),
    };
    Failure {
        message,
        retry: header("x-should-retry").and_then(|value| value.parse().ok()).unwrap_or(passing),
        wait: seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)),
    }
}

/// The server's own explanation in brackets, if it gave one.
fn quote(body: &[u8], key: Option<&str>) -> String {
    let body: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let Some(said) = body["error"]["message"].as_str().or(body["error"].as_str()) else {
        return String::new();
    };
    let said = key.map_or(said.into(), |key| said.replace(key, "[key]"));
    format!(" ({})", said.chars().filter(|c| !c.is_control()).take(LONGEST_QUOTE).collect::<String>())
}
