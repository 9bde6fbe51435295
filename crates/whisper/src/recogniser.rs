//! Local recognition: from a clip to its text.

use std::path::Path;

use anyhow::{Context, Result};
use ct2rs::sys::WhisperOptions;

use crate::SAMPLE_RATE;
use crate::command::{Commands, Hearing};
use crate::guard::{self, Voice};
use crate::model::{Decoding, Encoding, Model, Window};
use crate::vad::{Speech, Vad};
use crate::{language, prompt};

/// Beyond this, more threads gain little and cost battery.
const MOST_AUTOMATIC_THREADS: usize = 4;
/// Longer speech that is no command is a request for a model, and should reach it without delay.
const LONGEST_MENDED_SECONDS: f32 = 3.5;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// A code such as `en`. Without one, the language is detected.
    pub language: Option<&'a str>,
    /// Names and terms to expect, the most important first.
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
        model.warm_up()?;
        Ok(Self { other_than_latin: model.tokens.other_than_latin(), model })
    }

    /// Transcribes raw audio of any length and level.
    pub fn transcribe(&mut self, samples: &[f32], request: &Request) -> Result<Transcript> {
        let mut transcript =
            Transcript { text: String::new(), language: language::pinned(&self.model, request.language)? };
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
                vocabulary: request.vocabulary,
                context: if transcript.text.is_empty() { request.context } else { &transcript.text },
            };
            // Part of a longer speech is never mended into a command.
            let text = match request.commands {
                Some(commands) if speech.spans.len() == 1 => self.command(utterance, encoding, commands)?,
                Some(_) => self.dictation(Utterance { vocabulary: &[], ..utterance }, encoding)?,
                None => self.dictation(utterance, encoding)?,
            };
            if !text.is_empty() {
                if !transcript.text.is_empty() && language::has_spaces(&language) {
                    transcript.text.push(' ');
                }
                transcript = Transcript { text: transcript.text + &text, language };
            }
        }
        Ok(transcript)
    }

    fn dictation(&self, utterance: Utterance, encoding: Encoding) -> Result<String> {
        let (decoding, _) = self.guarded(utterance, encoding, Decoding::is_unsure)?;
        Ok(if decoding.is_noise(utterance.voice) { String::new() } else { decoding.text })
    }

    /// A command is never decoded with a prompt, which could talk Whisper into one.
    fn command(&self, utterance: Utterance, encoding: Encoding, commands: &dyn Commands) -> Result<String> {
        let Utterance { voice, language, vocabulary, .. } = utterance;
        let unprompted = Utterance { vocabulary: &[], context: "", ..utterance };
        let (decoding, encoding) = self.guarded(unprompted, encoding, |_| false)?;
        if decoding.is_noise(voice) {
            return Ok(String::new());
        }
        let hearing = Hearing { model: &self.model, encoding: &encoding, language, text: &decoding.text };
        if commands.is_command(&decoding.text) {
            return Ok(hearing.negation(commands)?.unwrap_or(decoding.text));
        }
        let may_mend = !voice.is_doubtful() && voice.seconds <= LONGEST_MENDED_SECONDS;
        if may_mend && let Some(mended) = hearing.mend(commands)? {
            return Ok(mended);
        } else if vocabulary.is_empty() {
            return Ok(decoding.text);
        }
        // What is no command goes to a model, which is better off with the user's spellings.
        let spelt = self.dictation(utterance, encoding)?;
        Ok(if commands.is_command(&spelt) { decoding.text } else { spelt })
    }

    /// The decoding of the short window if it can be trusted, or else that of a wide one.
    fn guarded(
        &self,
        utterance: Utterance,
        mut encoding: Encoding,
        is_poor: fn(&Decoding) -> bool,
    ) -> Result<(Decoding, Encoding)> {
        let (voice, short) = (utterance.voice, self.decode(utterance, &mut encoding)?);
        let try_again = match short.is_noise(voice) {
            true => !voice.is_doubtful(),
            false => short.is_broken(voice) || is_poor(&short),
        };
        if !try_again {
            return Ok((short, encoding));
        }
        let mut encoding = self.model.encode(utterance.samples, Window::Wide)?;
        Ok((self.decode_wide(utterance, &mut encoding)?, encoding))
    }

    fn decode_wide(&self, utterance: Utterance, encoding: &mut Encoding) -> Result<Decoding> {
        let decoding = self.decode(Utterance { context: "", ..utterance }, encoding)?;
        if !decoding.reached_limit {
            return Ok(decoding);
        }
        // Speech this dense needs a higher limit, and a loop must not be allowed to fill it.
        let options = WhisperOptions { no_repeat_ngram_size: 4, ..self.options(utterance) };
        self.model.generate(encoding, &[], utterance.language, usize::MAX, options)
    }

    /// Decodes with the vocabulary and context, or without them if the model merely recites them.
    fn decode(&self, utterance: Utterance, encoding: &mut Encoding) -> Result<Decoding> {
        let Utterance { samples, language, vocabulary, context, .. } = utterance;
        let tokens_a_second = if language::is_written_in_latin(language) { 8 } else { 24 };
        let limit = 8 + samples.len().div_ceil(SAMPLE_RATE) * tokens_a_second;
        let mut generate =
            |previous| self.model.generate(encoding, previous, language, limit, self.options(utterance));
        let previous = prompt::previous_text(&self.model.tokens, vocabulary, context);
        let decoding = generate(&previous)?;
        let echoes = guard::echoes(&decoding.text, &self.model.tokens.decode(&previous));
        if echoes { generate(&[]) } else { Ok(decoding) }
    }

    /// Keeps a language that is written in Latin letters to them, unless the user's own terms are not.
    fn options(&self, utterance: Utterance) -> WhisperOptions {
        let mut options = WhisperOptions::default();
        if language::is_written_in_latin(utterance.language)
            && utterance.vocabulary.iter().all(|term| language::is_latin(term))
        {
            options.suppress_tokens.extend(&self.other_than_latin);
        }
        options
    }
}
