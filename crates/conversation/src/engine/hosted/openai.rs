//! OpenAI Realtime.

use anyhow::Result;
use omatron_audio::{Playback, SAMPLE_RATE};
use omatron_protocol::Secret;
use omatron_protocol::bus::conversation::Speaker;
use omatron_service::settings::conversation::{Conversation, Openai as Settings, ThinkingLevel};
use serde_json::{Value, json};

use super::dialect::{Dialect, Sign, announce, aside, decode, encode, items, text};
use super::fault::Fault;
use super::socket::Address;
use crate::engine::{Input, Output};
use crate::sound::Resampler;
use crate::tools::{Definition, Reply, ToolCall};

const RETIREMENTS: [(&str, &str); 3] =
    [("gpt-realtime", "2027-01-20"), ("gpt-realtime-mini", "2027-01-20"), ("gpt-realtime-2", "2027-06-01")];
/// Races between our requests and the server's own turn-taking, which cost nothing.
const HARMLESS: [&str; 2] = ["conversation_already_has_active_response", "response_cancel_not_active"];

pub struct Openai {
    settings: Settings,
    thinking: Option<ThinkingLevel>,
    resampler: Resampler,
    turn: Turn,
}

#[derive(Default)]
struct Turn {
    is_responding: bool,
    person_is_speaking: bool,
    /// Something was added that the model has not answered.
    wants_response: bool,
    /// The item that is being played, and how many of its samples have come.
    playing: Option<(String, usize)>,
    /// The item that was cut off, more of which may still be on its way.
    cut: Option<String>,
}

impl Openai {
    pub fn new(settings: &Conversation) -> Result<Self> {
        Ok(Self {
            settings: settings.openai.clone(),
            thinking: settings.thinking_level,
            resampler: Resampler::new(SAMPLE_RATE, Playback::RATE)?,
            turn: Turn::default(),
        })
    }
}

impl Turn {
    /// The server takes one response at a time.
    fn respond(&mut self) -> Option<Value> {
        let is_due = self.wants_response && !self.is_responding && !self.person_is_speaking;
        is_due.then(|| {
            (self.wants_response, self.is_responding) = (false, true);
            json!({"type": "response.create"})
        })
    }

    /// Stops the playback, and tells the model how much of its answer was heard.
    fn interrupt(&mut self, playback: &Playback) -> Option<Value> {
        let (unplayed, (item, samples)) = (playback.cut(), self.playing.take()?);
        let heard_ms = samples.saturating_sub(unplayed) * 1000 / Playback::RATE;
        self.cut = Some(item.clone());
        (unplayed > 0 || self.is_responding).then(|| {
            json!({"type": "conversation.item.truncate", "item_id": item, "content_index": 0, "audio_end_ms": heard_ms})
        })
    }

    fn play(&mut self, item: String, samples: &[f32], playback: &Playback) {
        if self.cut.as_ref() != Some(&item) {
            let earlier =
                self.playing.take().filter(|(playing, _)| *playing == item).map_or(0, |(_, count)| count);
            self.playing = Some((item, earlier + samples.len()));
            playback.push(samples);
        }
    }

    fn conclude(&mut self, response: &Value) -> Vec<Sign> {
        self.is_responding = false;
        let mut signs = vec![Sign::Output(Output::Finished(Speaker::Omatron, None))];
        match response["status"].as_str() {
            // There is no event for it: the calls of a response that was cut off are no longer wanted.
            Some("cancelled") => {
                let calls = items(&response["output"]).filter_map(|item| item["call_id"].as_str());
                for id in calls {
                    signs.push(Sign::Output(Output::Cancel(id.into())));
                }
            }
            Some("failed") => signs.extend(complaint(&response["status_details"]["error"])),
            _ => {}
        }
        signs.into_iter().chain(self.respond().map(Sign::Send)).collect()
    }
}

impl Dialect for Openai {
    fn address(&self, key: &Secret) -> Result<Address> {
        let base = self.settings.endpoint.trim().trim_end_matches('/');
        let model: String = url::form_urlencoded::byte_serialize(self.settings.model.as_bytes()).collect();
        Address::new(
            &format!("{base}/realtime?model={model}"),
            "authorization",
            &format!("Bearer {}", key.expose()),
        )
    }

    fn open(&mut self, instructions: &str, tools: &[Definition]) -> Value {
        self.turn = Turn::default();
        let format = json!({"type": "audio/pcm", "rate": Playback::RATE});
        let declare = |Definition { name, description, schema }: &Definition| json!({"type": "function", "name": name, "description": description, "parameters": schema});
        let input = json!({
            "format": format,
            "transcription": {"model": self.settings.transcription_model},
            "turn_detection": {"type": "semantic_vad", "interrupt_response": true},
        });
        let mut session = json!({
            "type": "realtime",
            "instructions": instructions,
            "output_modalities": ["audio"],
            "tools": tools.iter().map(declare).collect::<Vec<_>>(),
            "audio": {"input": input, "output": {"format": format, "voice": self.settings.voice}},
        });
        if let Some(effort) = self.thinking {
            session["reasoning"] = json!({"effort": effort});
        }
        json!({"type": "session.update", "session": session})
    }

    fn write(&mut self, input: Input) -> Vec<Value> {
        let added = match input {
            Input::Sound(samples) => {
                let audio = encode(&self.resampler.push(&samples));
                let append =
                    (!audio.is_empty()).then(|| json!({"type": "input_audio_buffer.append", "audio": audio}));
                return append.into_iter().collect();
            }
            Input::Discard => {
                self.turn.person_is_speaking = false;
                return [json!({"type": "input_audio_buffer.clear"})]
                    .into_iter()
                    .chain(self.turn.respond())
                    .collect();
            }
            Input::Context(context) => return vec![create(said(&aside(&context)))],
            Input::Text { text, .. } => vec![said(&text)],
            Input::News(news) => vec![said(&announce(&news))],
            Input::Reply(call, reply) => answer(call, reply),
        };
        self.turn.wants_response = true;
        added.into_iter().map(create).chain(self.turn.respond()).collect()
    }

    fn read(&mut self, event: &Value, playback: &Playback) -> Vec<Sign> {
        let turn = &mut self.turn;
        let output = match event["type"].as_str().unwrap_or_default() {
            "session.updated" => return vec![Sign::Ready],
            "error" => {
                // A refused `response.create` is followed by no `response.done`.
                turn.is_responding &= event["error"]["code"] == HARMLESS[0];
                return complaint(&event["error"]).into_iter().collect();
            }
            "response.done" => return turn.conclude(&event["response"]),
            "response.created" => {
                turn.is_responding = true;
                Output::Words(Speaker::Omatron, String::new())
            }
            "response.output_audio.delta" => {
                turn.play(text(&event["item_id"]), &decode(&event["delta"]), playback);
                return Vec::new();
            }
            "input_audio_buffer.speech_started" => {
                turn.person_is_speaking = true;
                let outputs = [Output::Interrupted, Output::Words(Speaker::Person, String::new())];
                return outputs
                    .into_iter()
                    .map(Sign::Output)
                    .chain(turn.interrupt(playback).map(Sign::Send))
                    .collect();
            }
            "input_audio_buffer.speech_stopped" => {
                // The server answers the turn itself, and with it whatever was added meanwhile.
                (turn.person_is_speaking, turn.wants_response) = (false, false);
                return Vec::new();
            }
            "conversation.item.input_audio_transcription.delta" => {
                Output::Words(Speaker::Person, text(&event["delta"]))
            }
            "conversation.item.input_audio_transcription.completed" => {
                Output::Finished(Speaker::Person, Some(text(&event["transcript"])))
            }
            "response.output_audio_transcript.delta" => {
                Output::Words(Speaker::Omatron, text(&event["delta"]))
            }
            // Unlike `function_call_arguments.done`, this tells a whole call from one that was cut off.
            "response.output_item.done" if event["item"]["type"] == "function_call" => {
                let item = &event["item"];
                if item["status"] == "incomplete" {
                    return Vec::new();
                }
                let arguments =
                    serde_json::from_str(&text(&item["arguments"])).unwrap_or(item["arguments"].clone());
                Output::Call(ToolCall { id: text(&item["call_id"]), name: text(&item["name"]), arguments })
            }
            _ => return Vec::new(),
        };
        vec![Sign::Output(output)]
    }

    fn notice(&self) -> Option<String> {
        let (model, day) = RETIREMENTS.into_iter().find(|(model, _)| *model == self.settings.model)?;
        Some(format!(
            "OpenAI shuts {model} down on {day}. Run `omatronctl config unset conversation.openai.model`."
        ))
    }
}

fn complaint(error: &Value) -> Option<Sign> {
    let (code, message) = (text(&error["code"]), text(&error["message"]));
    Some(match &*code {
        "session_expired" => Sign::Fault(Fault::Leaving),
        "invalid_api_key" => Sign::Fault(Fault::BadKey(message)),
        "insufficient_quota" => Sign::Fault(Fault::Quota(message)),
        code if HARMLESS.contains(&code) => return None,
        _ => Sign::Output(Output::Trouble(message)),
    })
}

fn create(item: Value) -> Value {
    json!({"type": "conversation.item.create", "item": item})
}

fn from_user(content: Value) -> Value {
    json!({"type": "message", "role": "user", "content": [content]})
}

fn said(text: &str) -> Value {
    from_user(json!({"type": "input_text", "text": text}))
}

fn answer(call: ToolCall, reply: Reply) -> Vec<Value> {
    let image = |(kind, data)| {
        from_user(json!({"type": "input_image", "image_url": format!("data:{kind};base64,{data}")}))
    };
    let output = json!({"type": "function_call_output", "call_id": call.id, "output": reply.text});
    [output].into_iter().chain(reply.images.into_iter().map(image)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start() -> (Openai, Playback) {
        (Openai::new(&Conversation::default()).unwrap(), Playback::default())
    }

    #[test]
    fn an_interruption_reports_what_was_played_and_drops_what_comes_late() {
        let (mut openai, playback) = start();
        let second =
            json!({"type": "response.output_audio.delta", "item_id": "a", "delta": encode(&[0.1; 24_000])});
        (0..2).for_each(|_| drop(openai.read(&second, &playback)));
        playback.pull(12_000);
        let signs = openai.read(&json!({"type": "input_audio_buffer.speech_started"}), &playback);
        std::assert_matches!(signs.last(), Some(Sign::Send(truncate)) if truncate["audio_end_ms"] == 500);
        openai.read(&second, &playback);
        assert!(playback.is_empty());
    }

    #[test]
    fn a_response_is_asked_for_only_once_the_last_has_ended() {
        let (mut openai, playback) = start();
        openai.read(&json!({"type": "response.created"}), &playback);
        assert_eq!(openai.write(Input::Text { text: "hello".into(), spoken: false }).len(), 1);
        let signs =
            openai.read(&json!({"type": "response.done", "response": {"status": "completed"}}), &playback);
        assert_eq!(signs.last(), Some(&Sign::Send(json!({"type": "response.create"}))));
    }

    #[test]
    fn a_call_that_was_cut_off_is_not_made() {
        let (mut openai, playback) = start();
        let item = json!({"type": "function_call", "status": "incomplete", "name": "desktop_window", "arguments": "{}"});
        assert_eq!(openai.read(&json!({"type": "response.output_item.done", "item": item}), &playback), []);
    }

    #[test]
    fn the_default_model_is_not_one_that_is_being_retired() {
        let mut settings = Conversation::default();
        assert_eq!(Openai::new(&settings).unwrap().notice(), None);
        settings.openai.model = "gpt-realtime".into();
        assert!(Openai::new(&settings).unwrap().notice().unwrap().contains("2027-01-20"));
    }
}
