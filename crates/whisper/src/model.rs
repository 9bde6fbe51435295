//! Whisper on CTranslate2: encode sound, generate text from it, and score a given text against it.

use std::ffi::c_void;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use ct2rs::sys::{ComputeType, Config, Device, StorageView, Whisper, WhisperOptions};

use crate::mel::{self, Mel};
use crate::process::{ReleaseOnDrop, release_memory};
use crate::silence;
use crate::tokens::Tokens;

/// The encoder's outputs in a full window of 30 s: one for two frames.
pub const POSITIONS: usize = 1500;
const PER_SECOND: usize = 50;
/// The decoder's limit, prompt included.
const MOST_TOKENS: usize = 448;

/// The end of the stored encoding of silence follows the sound, or the decoder would miss the end and repeat
/// itself. The last seconds of the window do that nearly as well as all the rest, and each position costs time.
const TAIL: usize = 5 * PER_SECOND;
/// The end of the text is not scored, so less will do there.
const SCORING_TAIL: usize = 2 * PER_SECOND;

/// How much the encoder hears.
#[derive(Clone, Copy)]
pub enum Window {
    /// The speech and a second more, but at least 5 s.
    Short,
    /// 15 s more than that. Attention over all 30 s would take 140 MB.
    Wide,
}

pub struct Encoding {
    values: Vec<f32>,
    /// How many positions came from the sound itself.
    heard: usize,
}

pub struct Decoding {
    pub text: String,
    pub token_count: usize,
    /// The mean over the tokens and the end of the text.
    pub log_probability: f32,
    pub no_speech: f32,
    pub reached_limit: bool,
}

pub struct Model {
    whisper: Whisper,
    mel: Mel,
    silence: Vec<f32>,
    pub tokens: Tokens,
    _memory: ReleaseOnDrop,
}

impl Model {
    pub fn load(folder: &Path, threads: usize) -> Result<Self> {
        let config =
            Config { compute_type: ComputeType::INT8, num_threads_per_replica: threads, ..Config::default() };
        let (tokens, whisper) = std::thread::scope(|scope| {
            let tokens = scope.spawn(|| Tokens::load(folder));
            let whisper = Whisper::new(folder, config);
            (tokens.join().expect("reading the vocabulary does not panic"), whisper)
        });
        let whisper = whisper?;
        let shape = [1, whisper.n_mels(), 2 * POSITIONS];
        let silence = silence::stored_or(folder, || {
            encode(&whisper, &shape, &mut vec![mel::FLOOR; shape.iter().product()])
        })?;
        Ok(Self {
            mel: Mel::new(whisper.n_mels()),
            whisper,
            silence,
            tokens: tokens?,
            _memory: ReleaseOnDrop,
        })
    }

    pub fn is_multilingual(&self) -> bool {
        self.whisper.is_multilingual()
    }

    fn width(&self) -> usize {
        self.silence.len() / POSITIONS
    }

    pub fn encode(&self, samples: &[f32], window: Window) -> Result<Encoding> {
        let short = (samples.len() / mel::HOP / 2 + PER_SECOND).max(5 * PER_SECOND);
        let heard = POSITIONS.min(match window {
            Window::Short => short,
            Window::Wide => short + 15 * PER_SECOND,
        });
        if heard > POSITIONS / 2 {
            // The attention of a long window would come on top of what the heap has kept.
            release_memory();
        }
        let mut spectrogram = self.mel.spectrogram(samples, 2 * heard);
        let mut values = encode(&self.whisper, &[1, self.whisper.n_mels(), 2 * heard], &mut spectrogram)?;
        values.extend(self.tail(heard, TAIL));
        Ok(Encoding { values, heard })
    }

    /// At most `length` positions of silence, to follow the `heard` ones.
    fn tail(&self, heard: usize, length: usize) -> &[f32] {
        &self.silence[heard.max(POSITIONS - length) * self.width()..]
    }

    /// The first run compiles oneDNN's kernels and grows the heap, which no take should wait for.
    pub fn warm_up(&self) -> Result<()> {
        self.generate(&mut self.encode(&[0.0], Window::Short)?, &[], "en", 1, WhisperOptions::default())
            .map(drop)
    }

    fn view<'a>(&self, batch: usize, values: &'a mut [f32]) -> Result<StorageView<'a>> {
        StorageView::new(&[batch, values.len() / batch / self.width(), self.width()], values, Device::CPU)
    }

    pub fn detect_language(&self, encoding: &mut Encoding) -> Result<String> {
        let ranked = self.whisper.detect_language(&self.view(1, &mut encoding.values)?)?;
        let best =
            ranked.first().and_then(|languages| languages.first()).context("the model names no language")?;
        Ok(best.language.trim_matches(['<', '|', '>']).into())
    }

    /// The tokens that start a transcript in `language`, after the text `previous`.
    fn prompt(&self, previous: &[usize], language: &str) -> Result<Vec<usize>> {
        let special = |name| self.tokens.special(name).with_context(|| format!("the model lacks <|{name}|>"));
        let mut prompt = Vec::new();
        if !previous.is_empty() {
            prompt.push(special("startofprev")?);
            prompt.extend(previous);
        }
        prompt.push(special("startoftranscript")?);
        if self.is_multilingual() {
            prompt.extend([special(language)?, special("transcribe")?]);
        }
        Ok(prompt)
    }

    /// Decodes greedily, up to `limit` tokens. `options` says which tokens to avoid.
    pub fn generate(
        &self,
        encoding: &mut Encoding,
        previous: &[usize],
        language: &str,
        limit: usize,
        options: WhisperOptions,
    ) -> Result<Decoding> {
        let prompt = self.prompt(previous, language)?;
        let prompt: Vec<&str> =
            prompt.iter().map(|&id| self.tokens.name(id)).chain(["<|notimestamps|>"]).collect();
        let limit = limit.min(MOST_TOKENS - prompt.len());
        let options = WhisperOptions {
            beam_size: 1,
            // CTranslate2 generates at most half of this, and counts the prompt too.
            max_length: limit + limit.max(prompt.len() - 1),
            length_penalty: 0.0,
            return_scores: true,
            return_no_speech_prob: true,
            ..options
        };
        let results = self.whisper.generate(&self.view(1, &mut encoding.values)?, &[prompt], &options)?;
        let result = results.into_iter().next().context("the model gave no result")?;
        let tokens = result.sequences_ids.concat();
        Ok(Decoding {
            log_probability: result.scores.iter().sum::<f32>() / (tokens.len() + 1) as f32,
            no_speech: result.no_speech_prob,
            reached_limit: tokens.len() >= limit,
            token_count: tokens.len(),
            text: self.tokens.decode(&tokens),
        })
    }

    /// The log probability of each text, given the sound.
    pub fn score(
        &self,
        encoding: &Encoding,
        previous: &[usize],
        language: &str,
        texts: &[Vec<usize>],
    ) -> Result<Vec<f32>> {
        // Each text needs its own copy of the encoding.
        let heard = &encoding.values[..encoding.heard * self.width()];
        let mut batch = [heard, self.tail(encoding.heard, SCORING_TAIL)].concat().repeat(texts.len());
        let view = self.view(texts.len(), &mut batch)?;
        let results =
            self.whisper.align(&view, &self.prompt(previous, language)?, texts, &vec![0; texts.len()], 1)?;
        Ok(results.iter().map(|result| result.text_token_probs.iter().map(|p| p.ln()).sum()).collect())
    }
}

#[expect(unsafe_code, reason = "ct2rs offers no way to read the encoder's output")]
fn encode(whisper: &Whisper, shape: &[usize], spectrogram: &mut [f32]) -> Result<Vec<f32>> {
    unsafe extern "C" {
        /// `const void* ctranslate2::StorageView::buffer() const`
        #[link_name = "_ZNK11ctranslate211StorageView6bufferEv"]
        fn buffer(view: *const c_void) -> *const f32;
    }
    let output = whisper.encode(&StorageView::new(shape, spectrogram, Device::CPU)?, true)?;
    ensure!(!output.empty(), "the encoder gave no output");
    // SAFETY: `output` dereferences to the C++ object, which owns `size()` values until it is dropped.
    // On a CPU, a model that computes in int8 outputs f32.
    let values = unsafe {
        std::slice::from_raw_parts(buffer(std::ptr::from_ref(&*output).cast()), output.size() as usize)
    };
    Ok(values.to_vec())
}
