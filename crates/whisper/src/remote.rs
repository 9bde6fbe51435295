//! Transcription by Groq, OpenAI or any server that copies their API.

mod reply;
#[cfg(test)]
mod tests;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::multipart::{Form, Part};
use reqwest::{Client, Url};

use crate::{SAMPLE_RATE, encode_wav, guard, speech_spans};
use reply::Failure;

/// Ten minutes of 16-bit WAV is 19 MB, and the limit of an upload is 25 MB.
const UPLOAD_SAMPLES: usize = 600 * SAMPLE_RATE;
/// Groq refuses a longer prompt.
const PROMPT_BYTES: usize = 896;
const ATTEMPTS: u32 = 3;
/// Someone is waiting for the text, and would rather hear of a longer delay than sit through it.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Deliberately not `Debug`: it holds the key.
#[derive(Clone)]
pub struct Remote {
    /// The base URL, to which `/audio/transcriptions` is added.
    pub endpoint: String,
    pub model: String,
    pub key: Option<String>,
}

impl Remote {
    /// Sends the speech in `samples`, and nothing at all if they hold none.
    pub async fn transcribe(
        &self,
        client: &Client,
        samples: &[f32],
        language: Option<&str>,
        vocabulary: &[String],
    ) -> Result<String> {
        let url = self.url()?;
        let terms = fitting_terms(vocabulary);
        let mut texts = Vec::new();
        for upload in uploads(samples) {
            let mut text = self.send(client, &url, &upload, language, terms).await?;
            if guard::echoes(&text, &terms.join(" ")) {
                text = self.send(client, &url, &upload, language, &[]).await?;
            }
            texts.push(text);
        }
        Ok(texts.join(" ").trim().into())
    }

    /// Tries the endpoint, the model and the key with half a second of silence.
    pub async fn check(&self, client: &Client) -> Result<()> {
        self.send(client, &self.url()?, &[0.0; SAMPLE_RATE / 2], None, &[]).await.map(drop)
    }

    fn key(&self) -> Option<&str> {
        self.key.as_deref().map(str::trim).filter(|key| !key.is_empty())
    }

    fn url(&self) -> Result<Url> {
        let url =
            Url::parse(&format!("{}/audio/transcriptions", self.endpoint.trim().trim_end_matches('/'))).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https"))
            .context("the transcription endpoint is not an http or https URL")
    }

    async fn send(
        &self,
        client: &Client,
        url: &Url,
        samples: &[f32],
        language: Option<&str>,
        terms: &[String],
    ) -> Result<String> {
        let wav = encode_wav(samples)?;
        let timeout = Duration::from_secs(20 + (samples.len() / SAMPLE_RATE / 2) as u64);
        let mut attempt = 1;
        loop {
            let mut request =
                client.post(url.clone()).timeout(timeout).multipart(self.form(&wav, language, terms)?);
            if let Some(key) = self.key() {
                ensure!(
                    key.bytes().all(|byte| byte.is_ascii_graphic()),
                    "the API key holds a character that no key has"
                );
                request = request.bearer_auth(key);
            }
            let Failure { message, retry, wait } = match reply::read(request.send().await, self.key()).await {
                Ok(text) => return Ok(text),
                Err(failure) => failure,
            };
            let wait = wait.unwrap_or(Duration::from_millis(250) * attempt);
            let error = anyhow!("transcription by {} failed: {message}", url.host_str().unwrap_or_default());
            if retry && wait > LONGEST_WAIT {
                bail!("{error}; try again in {} s", wait.as_secs());
            } else if !retry || attempt == ATTEMPTS {
                return Err(error);
            }
            tokio::time::sleep(wait).await;
            attempt += 1;
        }
    }

    fn form(&self, wav: &[u8], language: Option<&str>, terms: &[String]) -> Result<Form> {
        let mut fields = vec![("model", self.model.clone())];
        if self.model.starts_with("gpt-transcribe") {
            fields.push(("response_format", "json".into()));
            fields.extend(language.map(|language| ("languages[]", language.into())));
            fields.extend(terms.iter().map(|term| ("keywords[]", term.clone())));
        } else {
            // Only Whisper models offer the segments' confidence.
            let format = if self.model.to_lowercase().contains("whisper") { "verbose_json" } else { "json" };
            fields.extend([("response_format", format.into()), ("temperature", "0".into())]);
            fields.extend(language.map(|language| ("language", language.into())));
            fields.extend((!terms.is_empty()).then(|| ("prompt", terms.join(", "))));
        }
        let form = fields.into_iter().fold(Form::new(), |form, (name, value)| form.text(name, value));
        Ok(form.part("file", Part::bytes(wav.to_vec()).file_name("speech.wav").mime_str("audio/wav")?))
    }
}

fn fitting_terms(vocabulary: &[String]) -> &[String] {
    let mut bytes = 0;
    let fits = |term: &&String| {
        bytes += term.len() + ", ".len();
        bytes <= PROMPT_BYTES
    };
    &vocabulary[..vocabulary.iter().take_while(fits).count()]
}

/// The speech alone, at a good level, in pieces that are each small enough to upload.
fn uploads(samples: &[f32]) -> Vec<Vec<f32>> {
    let mut uploads: Vec<Vec<f32>> = Vec::new();
    for span in speech_spans(samples) {
        let peak = samples[span.clone()].iter().fold(f32::EPSILON, |peak, sample| sample.abs().max(peak));
        let speech = samples[span].iter().map(|sample| sample * 0.9 / peak);
        match uploads.last_mut() {
            Some(upload) if upload.len() + speech.len() <= UPLOAD_SAMPLES => upload.extend(speech),
            _ => uploads.push(speech.collect()),
        }
    }
    uploads
}
