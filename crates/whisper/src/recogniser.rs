//! Local recognition: from a clip to its text.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ct2rs::sys::WhisperOptions;

use crate::SAMPLE_RATE;
use crate::command::{Commands, Hearing};
use crate::guard::{self, Voice};
use crate::model::{Encoding, Generated, Model, Window};
use crate::signal::resample;
use crate::vad::{Speech, Vad};

/// Beyond this, more threads gain little and cost battery.
const MOST_AUTOMATIC_THREADS: usize = 4;
const VOCABULARY_TOKENS: usize = 160;
const CONTEXT_TOKENS: usize = 32;
/// Longer speech that is no command is a request for a model, and should reach it without delay.
const LONGEST_MENDED_SECONDS: f32 = 3.5;

/// Whisper's languages that are not written in Latin letters.
const OTHER_SCRIPTS: &str = "am ar as ba be bg bn bo el fa gu he hi hy ja ka kk km kn ko lo mk ml mn mr my ne pa ps \
                             ru sa sd si sr ta te tg th tt uk ur yi yue zh";
const WITHOUT_SPACES: &str = "ja km lo my th yue zh";

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// A code such as `en`. Without one, the language is detected.
    pub language: Option<&'a str>,
    /// Names and terms to expect, the most important first. Commands are decoded without them.
    pub vocabulary: &'a [String],
    /// The text just before this clip.
    pub context: &'a str,
    /// Set when the clip is meant as a command.
    pub commands: Option<&'a dyn Commands>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    /// Empty if the clip holds no speech.
    pub text: String,
    /// Empty if it was neither given nor detected.
    pub language: String,
}

pub struct Recogniser {
    model: Model,
    other_than_latin: Vec<i32>,
}

/// One stretch of speech, and what is known about it.
#[derive(Clone, Copy)]
struct Utterance<'a> {
    samples: &'a [f32],
    voice: Voice,
    language: &'a str,
    vocabulary: &'a [String],
    context: &'a str,
}

struct Decoding {
    text: String,
    generated: Generated,
}

impl Recogniser {
    /// Loads a CTranslate2 model. With `threads` 0, the count suits the machine.
    pub fn load(folder: &Path, threads: usize) -> Result<Self> {
        omatron_models::cpu_support()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = cores.min(if threads == 0 { MOST_AUTOMATIC_THREADS } else { threads });
        let model = Model::load(folder, threads).with_context(|| {
            format!(
                "cannot load the speech model in {}; remove and install it again with `omatronctl model`",
                folder.display()
            )
        })?;
        Ok(Self { other_than_latin: model.tokens.other_than_latin(), model })
    }

    /// Transcribes raw audio of any length and level.
    pub fn transcribe(&mut self, samples: &[f32], request: &Request) -> Result<Transcript> {
        let mut transcript = Transcript { text: String::new(), language: self.language(request.language)? };
        let speech = Speech::find(samples);
        for span in &speech.spans {
            let samples = &samples[span.clone()];
            let mut encoding = self.model.encode(samples, Window::Short)?;
            let language = match transcript.language.as_str() {
                "" => self.model.detect_language(&mut encoding)?,
                known => known.into(),
            };
            let utterance = Utterance {
                samples,
                voice: Voice {
                    seconds: speech.seconds_above(span, Vad::SPEECH),
                    certain_seconds: speech.seconds_above(span, Voice::CERTAIN),
                },
                language: &language,
                vocabulary: if request.commands.is_some() { &[] } else { request.vocabulary },
                context: if transcript.text.is_empty() { request.context } else { &transcript.text },
            };
            // Part of a longer speech is never mended into a command.
            let text =
                self.recognise(utterance, encoding, request.commands.filter(|_| speech.spans.len() == 1))?;
            if !text.is_empty() {
                if !transcript.text.is_empty() && !is_listed(WITHOUT_SPACES, &language) {
                    transcript.text.push(' ');
                }
                transcript = Transcript { text: transcript.text + &text, language };
            }
        }
        Ok(transcript)
    }

    /// The language to pin, or nothing if it is to be detected.
    fn language(&self, wanted: Option<&str>) -> Result<String> {
        let code = wanted.unwrap_or_default().split(['-', '_']).next().unwrap_or_default().to_lowercase();
        if !self.model.is_multilingual() {
            ensure!(
                matches!(&*code, "" | "en"),
                "this speech model knows only English: for {code:?}, choose one without .en"
            );
            return Ok("en".into());
        }
        let known = code.is_empty() || (code.len() <= 3 && self.model.tokens.special(&code).is_some());
        ensure!(known, "Whisper knows no language {code:?}: give a code such as en, de or ja");
        Ok(code)
    }

    /// The text of the short window if it can be trusted, or else that of a wide one.
    fn recognise(
        &self,
        utterance: Utterance,
        mut encoding: Encoding,
        commands: Option<&dyn Commands>,
    ) -> Result<String> {
        let voice = utterance.voice;
        let Decoding { text, generated } = self.decode(utterance, &mut encoding)?;
        let is_noise = guard::is_noise(&generated, &text, voice);
        if is_noise && voice.is_doubtful() {
            return Ok(String::new());
        }
        if !is_noise && !guard::is_broken(&generated, &text, voice) {
            if let Some(commands) = commands {
                if commands.is_command(&text) {
                    return Ok(text);
                }
                let hearing = Hearing {
                    model: &self.model,
                    encoding: &encoding,
                    language: utterance.language,
                    text: &text,
                };
                if let Some(mended) = self.near_command(utterance, &hearing, commands)? {
                    return Ok(mended);
                }
            }
            if !guard::is_unsure(&generated) {
                return Ok(text);
            }
        }
        let Decoding { text, generated } = self.decode_wide(utterance)?;
        Ok(if guard::is_noise(&generated, &text, voice) { String::new() } else { text })
    }

    fn near_command(
        &self,
        utterance: Utterance,
        hearing: &Hearing,
        commands: &dyn Commands,
    ) -> Result<Option<String>> {
        if utterance.voice.is_doubtful() || utterance.voice.seconds > LONGEST_MENDED_SECONDS {
            return Ok(None);
        }
        if let Some(mended) = hearing.mend(commands)? {
            return Ok(Some(mended));
        }
        // Played a tenth faster, a clip gets other mistakes, and no bias towards any command.
        let faster = resample(utterance.samples, SAMPLE_RATE + SAMPLE_RATE / 10)?;
        let Decoding { text, generated } =
            self.decode(utterance, &mut self.model.encode(&faster, Window::Short)?)?;
        let sound = !guard::is_broken(&generated, &text, utterance.voice) && !guard::is_unsure(&generated);
        Ok((sound && commands.is_command(&text) && hearing.allows(&text)?).then_some(text))
    }

    fn decode_wide(&self, utterance: Utterance) -> Result<Decoding> {
        let mut encoding = self.model.encode(utterance.samples, Window::Wide)?;
        let decoding = self.decode(Utterance { context: "", ..utterance }, &mut encoding)?;
        if !decoding.generated.reached_limit {
            return Ok(decoding);
        }
        // Speech this dense needs a higher limit, and a loop must not be allowed to fill it.
        let options = WhisperOptions { no_repeat_ngram_size: 4, ..self.options(utterance) };
        self.generate(&mut encoding, &[], utterance.language, usize::MAX, options)
    }

    /// Decodes with the vocabulary and context, or without them if the model merely recites them.
    fn decode(&self, utterance: Utterance, encoding: &mut Encoding) -> Result<Decoding> {
        let seconds = utterance.samples.len().div_ceil(SAMPLE_RATE);
        let limit = 8 + seconds * if is_listed(OTHER_SCRIPTS, utterance.language) { 24 } else { 8 };
        let previous = self.previous_text(utterance);
        let mut generate =
            |previous| self.generate(encoding, previous, utterance.language, limit, self.options(utterance));
        let decoding = generate(&previous)?;
        if guard::echoes(&decoding.text, &self.model.tokens.decode(&previous)) {
            generate(&[])
        } else {
            Ok(decoding)
        }
    }

    fn generate(
        &self,
        encoding: &mut Encoding,
        previous: &[usize],
        language: &str,
        limit: usize,
        options: WhisperOptions,
    ) -> Result<Decoding> {
        let generated =
            self.model.generate(encoding, &self.model.prompt(previous, language)?, limit, options)?;
        let text = self.model.tokens.decode(&generated.tokens);
        log::trace!(
            "{text:?} lp {:.2} ns {:.2} limit {}",
            generated.log_probability,
            generated.no_speech,
            generated.reached_limit
        );
        Ok(Decoding { text, generated })
    }

    /// What Whisper is told was said before: as much of the vocabulary as fits, then the end of the context.
    fn previous_text(&self, utterance: Utterance) -> Vec<usize> {
        let encode = |text: &str| self.model.tokens.encode(text);
        let mut previous = Vec::new();
        for (index, term) in utterance.vocabulary.iter().enumerate() {
            let separator = if index + 1 == utterance.vocabulary.len() { '.' } else { ',' };
            let term = encode(&format!("{}{separator}", &term[..term.floor_char_boundary(200)]));
            if previous.len() + term.len() > VOCABULARY_TOKENS {
                break;
            }
            previous.extend(term);
        }
        let context = utterance.context;
        let context = encode(&context[context.floor_char_boundary(context.len().saturating_sub(200))..]);
        previous.extend(&context[context.len().saturating_sub(CONTEXT_TOKENS)..]);
        previous
    }

    /// Keeps a language that is written in Latin letters to them, unless the user's own terms are not.
    fn options(&self, utterance: Utterance) -> WhisperOptions {
        let mut options = WhisperOptions::default();
        let is_foreign = |c: char| c.is_alphabetic() && c >= 'Ͱ' && !('Ḁ'..='ỿ').contains(&c);
        if !is_listed(OTHER_SCRIPTS, utterance.language)
            && !utterance.vocabulary.iter().any(|term| term.contains(is_foreign))
        {
            options.suppress_tokens.extend(&self.other_than_latin);
        }
        options
    }
}

fn is_listed(languages: &str, language: &str) -> bool {
    languages.split(' ').any(|listed| listed == language)
}
