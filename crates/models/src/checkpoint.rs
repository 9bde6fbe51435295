//! Reads a model as its publisher ships it: safetensors weights and three JSON files.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub const WEIGHTS: &str = "model.safetensors";
pub const TOKENIZER: &str = "tokenizer.json";
pub const DESCRIPTIONS: [&str; 3] = ["config.json", "generation_config.json", TOKENIZER];

#[derive(Deserialize)]
pub struct Architecture {
    pub encoder_layers: usize,
    pub encoder_attention_heads: i16,
    pub decoder_layers: usize,
    pub decoder_attention_heads: i16,
    vocab_size: usize,
}

#[derive(Deserialize)]
pub struct Generation {
    #[serde(default)]
    pub suppress_tokens: Vec<u32>,
    #[serde(default)]
    pub begin_suppress_tokens: Vec<u32>,
    #[serde(default)]
    pub lang_to_id: HashMap<String, u32>,
    pub alignment_heads: Option<Vec<[usize; 2]>>,
}

pub struct Checkpoint {
    pub architecture: Architecture,
    pub generation: Generation,
    /// Every token, in order of id.
    pub vocabulary: Vec<String>,
    weights: Mmap,
}

impl Checkpoint {
    pub fn open(folder: &Path) -> Result<Self> {
        let [architecture, generation, tokenizer] = DESCRIPTIONS.map(|name| folder.join(name));
        let architecture: Architecture = read_json(&architecture)?;
        let path = folder.join(WEIGHTS);
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            generation: read_json(&generation)?,
            vocabulary: read_json::<Tokenizer>(&tokenizer)?.vocabulary(architecture.vocab_size)?,
            architecture,
            // SAFETY: the map is only read. The file is a finished download under a lock, or the user's own.
            #[expect(unsafe_code)]
            weights: unsafe { Mmap::map(&file) }?,
        })
    }

    pub fn weights(&self) -> Result<Weights<'_>> {
        Ok(Weights(SafeTensors::deserialize(&self.weights).context("model.safetensors is damaged")?))
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_slice(&bytes).with_context(|| format!("{} is not a Whisper model's", path.display()))
}

#[derive(Deserialize)]
struct Tokenizer {
    model: TextTokens,
    added_tokens: Vec<SpecialToken>,
}

#[derive(Deserialize)]
struct TextTokens {
    vocab: HashMap<String, usize>,
}

#[derive(Deserialize)]
struct SpecialToken {
    id: usize,
    content: String,
}

impl Tokenizer {
    fn vocabulary(self, size: usize) -> Result<Vec<String>> {
        let mut ids = self.model.vocab;
        ids.extend(self.added_tokens.into_iter().map(|token| (token.content, token.id)));
        let mut tokens: Vec<_> = ids.into_iter().collect();
        tokens.sort_by_key(|&(_, id)| id);
        ensure!(tokens.len() <= size, "tokenizer.json has more tokens than the model");
        // Older tokenizers leave out the timestamps, which come last.
        let timestamps = (0..size - tokens.len()).map(|step| format!("<|{:.2}|>", step as f64 * 0.02));
        Ok(tokens.into_iter().map(|(token, _)| token).chain(timestamps).collect())
    }
}

pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub struct Weights<'a>(SafeTensors<'a>);

impl Weights<'_> {
    pub fn get(&self, name: &str) -> Result<Tensor> {
        let view = self.0.tensor(&format!("model.{name}")).context("these are not Whisper's weights")?;
        let halves = view.data().as_chunks().0.iter();
        let values = match view.dtype() {
            Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            Dtype::F16 => halves.map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            Dtype::BF16 => halves.map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
            other => bail!("{name} holds {other:?} numbers: only unquantised weights can be converted"),
        };
        ensure!(!view.shape().is_empty() && !view.data().is_empty(), "{name} is empty");
        Ok(Tensor { shape: view.shape().to_vec(), values })
    }
}
