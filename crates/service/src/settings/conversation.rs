use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sections;

sections! {
    pub struct Conversation {
        /// Who answers in a call. `gemini` and `openai` get its sound, and need the secret of the same name.
        pub engine: Engine,
        /// How hard a hosted model thinks before it answers. Unset, the model chooses.
        pub thinking_level: Option<ThinkingLevel>,
        /// A call in which nothing is said or under way for this long ends; 0 never ends one.
        pub idle_seconds: u32,
        pub offline: Offline,
        pub gemini: Gemini,
        pub openai: Openai,
        pub phone: Phone,
    }

    pub struct Offline {
        /// A voice of espeak-ng, or the path of a Piper voice's `.onnx` file.
        pub voice: String,
    }

    pub struct Gemini {
        /// A model of the Live API.
        pub model: String,
        /// A prebuilt voice, such as `Kore` or `Puck`.
        pub voice: String,
        /// The base URL of the API.
        pub endpoint: String,
        /// `v1` or `v1beta`.
        pub api_version: String,
    }

    pub struct Openai {
        /// A model of the Realtime API.
        pub model: String,
        /// A built-in voice, such as `marin` or `cedar`.
        pub voice: String,
        /// The base URL of the API.
        pub endpoint: String,
        /// The model that writes the captions of what you say.
        pub transcription_model: String,
    }

    pub struct Phone {
        /// The port of the phone page; 0 takes a free one.
        pub port: u16,
        /// How long a link works.
        pub link_seconds: u32,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Offline,
    Gemini,
    Openai,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ThinkingLevel {
    Minimal,
    Low,
    Medium,
    High,
}

impl Default for Conversation {
    fn default() -> Self {
        Self {
            engine: Engine::Offline,
            thinking_level: None,
            idle_seconds: 600,
            offline: Offline::default(),
            gemini: Gemini::default(),
            openai: Openai::default(),
            phone: Phone::default(),
        }
    }
}

impl Default for Offline {
    fn default() -> Self {
        Self { voice: "en-us".into() }
    }
}

impl Default for Gemini {
    fn default() -> Self {
        Self {
            model: "gemini-3.8-live".into(),
            voice: "Kore".into(),
            endpoint: "https://generativelanguage.googleapis.com".into(),
            api_version: "v1".into(),
        }
    }
}

impl Default for Openai {
    fn default() -> Self {
        Self {
            model: "gpt-realtime-2.1".into(),
            voice: "marin".into(),
            endpoint: "https://api.openai.com/v1".into(),
            transcription_model: "gpt-live-transcribe".into(),
        }
    }
}

impl Default for Phone {
    fn default() -> Self {
        Self { port: 47600, link_seconds: 4 * 3600 }
    }
}
