//! Gemini Live.

use anyhow::Result;
use omatron_audio::{Playback, SAMPLE_RATE};
use omatron_protocol::Secret;
use omatron_protocol::bus::conversation::Speaker;
use omatron_service::settings::conversation::{Conversation, Gemini as Settings, ThinkingLevel};
use serde_json::{Value, json};

use super::dialect::{Dialect, Sign, announce, aside, decode, encode, items, text};
use super::fault::Fault;
use super::socket::Address;
use crate::engine::{Input, Output};
use crate::sound::Resampler;
use crate::tools::{Definition, Reply, ToolCall};

pub struct Gemini {
    settings: Settings,
    thinking: Option<ThinkingLevel>,
    /// What resumes the session.
    handle: Option<String>,
    is_answering: bool,
    /// The server is about to close this connection.
    has_notice: bool,
    resampler: Option<Resampler>,
}

impl Gemini {
    pub fn new(settings: &Conversation) -> Self {
        // These refuse to start without a level.
        let required = settings.gemini.model.contains("extended-thinking").then_some(ThinkingLevel::Low);
        Self {
            settings: settings.gemini.clone(),
            thinking: settings.thinking_level.or(required),
            handle: None,
            is_answering: false,
            has_notice: false,
            resampler: None,
        }
    }

    fn content(&mut self, content: &Value, playback: &Playback) -> Vec<Output> {
        let mut outputs = Vec::new();
        for blob in items(&content["modelTurn"]["parts"]).filter_map(|part| part.get("inlineData")) {
            self.is_answering = true;
            outputs.extend(self.play(blob, playback).err().map(|error| Output::Trouble(error.to_string())));
        }
        for (field, speaker) in
            [("inputTranscription", Speaker::Person), ("outputTranscription", Speaker::Omatron)]
        {
            let Some(piece) = content.get(field) else { continue };
            outputs.push(Output::Words(speaker, text(&piece["text"])));
            outputs.extend((piece["finished"] == true).then_some(Output::Finished(speaker, None)));
        }
        if content["interrupted"] == true {
            playback.cut();
            outputs.push(Output::Interrupted);
        }
        if content["turnComplete"] == true {
            self.is_answering = false;
            outputs
                .extend([Speaker::Person, Speaker::Omatron].map(|speaker| Output::Finished(speaker, None)));
        }
        outputs
    }

    fn play(&mut self, blob: &Value, playback: &Playback) -> Result<()> {
        let kind = text(&blob["mimeType"]);
        let Some(options) = kind.strip_prefix("audio/pcm") else { return Ok(()) };
        let stated = options.split(';').find_map(|option| option.trim().strip_prefix("rate=")?.parse().ok());
        let rate = stated.unwrap_or(Playback::RATE);
        let resampler = match self.resampler.take().filter(|resampler| resampler.takes(rate)) {
            Some(resampler) => resampler,
            None => Resampler::new(rate, Playback::RATE)?,
        };
        playback.push(&self.resampler.insert(resampler).push(&decode(&blob["data"])));
        Ok(())
    }
}

impl Dialect for Gemini {
    fn address(&self, key: &Secret) -> Result<Address> {
        let (base, version) =
            (self.settings.endpoint.trim().trim_end_matches('/'), &self.settings.api_version);
        let method = format!("google.ai.generativelanguage.{version}.GenerativeService.BidiGenerateContent");
        Address::new(&format!("{base}/ws/{method}"), "x-goog-api-key", key.expose())
    }

    fn open(&mut self, instructions: &str, tools: &[Definition]) -> Value {
        (self.is_answering, self.has_notice) = (false, false);
        let voice = json!({"voiceConfig": {"prebuiltVoiceConfig": {"voiceName": self.settings.voice}}});
        let mut setup = json!({
            "model": format!("models/{}", self.settings.model.trim_start_matches("models/")),
            "generationConfig": {"responseModalities": ["AUDIO"], "speechConfig": voice},
            "systemInstruction": {"parts": [{"text": instructions}]},
            "inputAudioTranscription": {},
            "outputAudioTranscription": {},
            "sessionResumption": self.handle.as_ref().map_or(json!({}), |handle| json!({"handle": handle})),
            // Without it a session ends after a quarter of an hour.
            "contextWindowCompression": {"slidingWindow": {}},
        });
        if let Some(level) = self.thinking {
            setup["generationConfig"]["thinkingConfig"] =
                json!({"thinkingLevel": text(&json!(level)).to_uppercase()});
        }
        if !tools.is_empty() {
            setup["tools"] = json!([{"functionDeclarations": tools.iter().map(declare).collect::<Vec<_>>()}]);
        }
        json!({"setup": setup})
    }

    fn write(&mut self, input: Input) -> Vec<Value> {
        let realtime = match input {
            Input::Sound(samples) => {
                json!({"audio": {"data": encode(&samples), "mimeType": format!("audio/pcm;rate={SAMPLE_RATE}")}})
            }
            Input::Discard => json!({"audioStreamEnd": true}),
            Input::Text { text, .. } => json!({"text": text}),
            Input::News(news) => json!({"text": announce(&news)}),
            Input::Context(context) => json!({"text": aside(&context)}),
            Input::Reply(call, reply) => return answer(call, reply),
        };
        vec![json!({"realtimeInput": realtime})]
    }

    fn read(&mut self, message: &Value, playback: &Playback) -> Vec<Sign> {
        if message.get("setupComplete").is_some() {
            return vec![Sign::Ready];
        }
        if let Some(error) = message.get("error") {
            return vec![Sign::Fault(Fault::from_reason(text(&error["message"])))];
        }
        let mut outputs = self.content(&message["serverContent"], playback);
        for call in items(&message["toolCall"]["functionCalls"]) {
            self.is_answering = true;
            let (id, name, arguments) = (text(&call["id"]), text(&call["name"]), call["args"].clone());
            outputs.push(Output::Call(ToolCall { id, name, arguments }));
        }
        outputs.extend(items(&message["toolCallCancellation"]["ids"]).map(|id| Output::Cancel(text(id))));
        let update = &message["sessionResumptionUpdate"];
        let is_resumable = update["resumable"] == true && update["newHandle"].is_string();
        if is_resumable {
            (self.handle, self.is_answering) = (Some(text(&update["newHandle"])), false);
        }
        // An older handle would lose the turn under way, so that is heard out first.
        self.has_notice |= message.get("goAway").is_some();
        let leaves =
            self.has_notice && !self.is_answering && (is_resumable || message.get("goAway").is_some());
        outputs.into_iter().map(Sign::Output).chain(leaves.then_some(Sign::Fault(Fault::Leaving))).collect()
    }

    fn forget_session(&mut self) {
        self.handle = None;
    }
}

/// No tool blocks, so the talk goes on while an approval waits.
fn declare(Definition { name, description, schema }: &Definition) -> Value {
    json!({"name": name, "description": description, "parametersJsonSchema": schema, "behavior": "NON_BLOCKING"})
}

fn answer(call: ToolCall, reply: Reply) -> Vec<Value> {
    let frame = |(kind, data)| json!({"realtimeInput": {"video": {"data": data, "mimeType": kind}}});
    let response = json!({if reply.is_error { "error" } else { "output" }: reply.text});
    let response = json!({"id": call.id, "name": call.name, "response": response, "scheduling": "WHEN_IDLE"});
    reply
        .images
        .into_iter()
        .map(frame)
        .chain([json!({"toolResponse": {"functionResponses": [response]}})])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound(kind: &str, samples: usize) -> Value {
        let blob = json!({"mimeType": kind, "data": encode(&vec![0.25; samples])});
        json!({"serverContent": {"modelTurn": {"parts": [{"inlineData": blob}]}}})
    }

    #[test]
    fn sound_is_played_at_the_rate_that_it_states() {
        let (mut gemini, playback) = (Gemini::new(&Conversation::default()), Playback::default());
        gemini.read(&sound("audio/pcm;rate=16000", 1600), &playback);
        gemini.read(&sound("audio/pcm", 2400), &playback);
        gemini.read(&sound("image/png", 2400), &playback);
        assert_eq!(playback.cut(), 4800);
        std::assert_matches!(
            gemini.read(&sound("audio/pcm;rate=0", 9), &playback)[..],
            [Sign::Output(Output::Trouble(_))]
        );
    }

    #[test]
    fn notice_in_the_middle_of_an_answer_waits_for_the_next_handle() {
        let (mut gemini, playback) = (Gemini::new(&Conversation::default()), Playback::default());
        let mut leaves =
            |message: Value| gemini.read(&message, &playback).contains(&Sign::Fault(Fault::Leaving));
        assert!(!leaves(sound("audio/pcm", 10)));
        assert!(!leaves(json!({"goAway": {"timeLeft": "50s"}})));
        assert!(!leaves(json!({"sessionResumptionUpdate": {"resumable": false}})));
        assert!(!leaves(json!({"serverContent": {"turnComplete": true}})));
        assert!(leaves(json!({"sessionResumptionUpdate": {"resumable": true, "newHandle": "h"}})));
        assert_eq!(gemini.open("", &[])["setup"]["sessionResumption"]["handle"], "h");
    }
}
