use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sections;

sections! {
    pub struct Voice {
        /// Where speech is recognised. `local` never falls back to `remote`.
        pub stt_mode: SttMode,
        /// The Whisper model for both modes: a name such as `base`, or a folder.
        pub local_model: String,
        /// The language of both modes, as a Whisper code such as `de`, or `auto` to detect it.
        pub language: String,
        /// Names and jargon that the recogniser should expect.
        pub vocabulary: Vec<String>,
        /// How many threads recognise speech; 0 chooses by the processor.
        pub threads: usize,
        /// How long the model stays loaded after a take. Unset, it goes with the service (`idleSeconds`).
        pub keep_model_seconds: Option<u32>,
        /// A source's PipeWire name, or part of its description. Unset or unplugged, the default source records.
        pub microphone: Option<String>,
        /// Play a tone when the microphone is ready, and another when it closes.
        pub cues: bool,
        /// Pause the media players during a take.
        pub pause_media: bool,
        /// How many takes the history keeps; 0 keeps none.
        pub history_size: u16,
        /// The base URL of an OpenAI-compatible transcription service.
        pub remote_endpoint: String,
        /// The model that the remote service runs.
        pub remote_model: String,
        /// The name of the secret that holds the service's API key. Unset, it is `groq` for Groq and none elsewhere.
        pub remote_key_name: Option<String>,
        /// Also send the names of your apps to the remote service, so that it spells them rightly.
        pub bias_prompt: bool,
        pub command: Commands,
        pub dictation: Dictation,
    }

    #[derive(Default)]
    pub struct Commands {
        /// The model for commands, in place of `voice.localModel`.
        pub model: Option<String>,
        /// The language of commands, in place of `voice.language`.
        pub language: Option<String>,
    }

    pub struct Dictation {
        /// The model for dictation, in place of `voice.localModel`.
        pub model: Option<String>,
        /// The language of dictation, in place of `voice.language`.
        pub language: Option<String>,
        /// Turn "comma", "new line", "slash", "snake case" and the like into what they name.
        pub spoken_punctuation: bool,
        /// Words as they are heard, in any letter case, and the exact text to type for them.
        pub replacements: BTreeMap<String, String>,
        /// Closing words, such as "send it", that press Enter after the text.
        pub send_phrase: Option<String>,
        /// The silence that ends a take that began with a tap.
        pub silence_seconds: u16,
        /// The longest take.
        pub max_seconds: u16,
        /// Styles for particular windows. The last match wins.
        pub profiles: Vec<Profile>,
    }

    #[derive(Default)]
    pub struct Profile {
        /// A pattern for the window's class, with `*` and `?`.
        pub app: Option<String>,
        /// A pattern for the window's title.
        pub title: Option<String>,
        pub style: Style,
        /// In place of `voice.dictation.sendPhrase`; an empty one turns it off.
        pub send_phrase: Option<String>,
        /// Added to `voice.dictation.replacements`.
        pub replacements: BTreeMap<String, String>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum SttMode {
    Local,
    Remote,
}

/// `shell` has no capital or full stop. `auto` is `shell` for a command line in a terminal, else `prose`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Style {
    #[default]
    Auto,
    Prose,
    Shell,
}

impl Voice {
    pub const GROQ_ENDPOINT: &str = "https://api.groq.com/openai/v1";
}

impl Default for Voice {
    fn default() -> Self {
        Self {
            stt_mode: SttMode::Local,
            local_model: "base".into(),
            language: "en".into(),
            vocabulary: Vec::new(),
            threads: 0,
            keep_model_seconds: None,
            microphone: None,
            cues: false,
            pause_media: false,
            history_size: 100,
            remote_endpoint: Self::GROQ_ENDPOINT.into(),
            remote_model: "whisper-large-v3-turbo".into(),
            remote_key_name: None,
            bias_prompt: false,
            command: Commands::default(),
            dictation: Dictation::default(),
        }
    }
}

impl Default for Dictation {
    fn default() -> Self {
        Self {
            model: None,
            language: None,
            spoken_punctuation: true,
            replacements: BTreeMap::new(),
            send_phrase: None,
            silence_seconds: 10,
            max_seconds: 1200,
            profiles: Vec::new(),
        }
    }
}
