//! Maps the publisher's tensors to CTranslate2's variables.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::checkpoint::{Checkpoint, TOKENIZER, Tensor, Weights};
use crate::model_file::ModelFile;

const GELU: u8 = 3;

/// Writes the checkpoint in `source` to the existing folder `target`, as a CTranslate2 int8 model.
pub fn convert(source: &Path, target: &Path) -> Result<()> {
    let checkpoint = Checkpoint::open(source)?;
    let Checkpoint { architecture, generation, vocabulary, .. } = &checkpoint;

    let file = ModelFile::create(&target.join(crate::WEIGHTS))?;
    let mut converter = Converter { weights: checkpoint.weights()?, file };
    converter.encoder(architecture.encoder_layers, architecture.encoder_attention_heads)?;
    converter.decoder(architecture.decoder_layers, architecture.decoder_attention_heads)?;
    converter.file.finish(&[
        ("decoder/projection/weight", "decoder/embeddings/weight"),
        ("decoder/projection/weight_scale", "decoder/embeddings/weight_scale"),
    ])?;

    let mut languages: Vec<_> = generation.lang_to_id.values().collect();
    languages.sort();
    let config = json!({
        "suppress_ids": generation.suppress_tokens,
        "suppress_ids_begin": generation.begin_suppress_tokens,
        "lang_ids": languages,
        // Scoring a text needs some head named, though it ignores the alignment.
        "alignment_heads": generation.alignment_heads.as_deref().unwrap_or(&[[0, 0]]),
    });
    fs::write(target.join("config.json"), config.to_string())?;
    fs::write(target.join("vocabulary.txt"), vocabulary.join("\n") + "\n")?;
    // Omatron does not read this one, but with it faster-whisper can run the very same folder.
    fs::copy(source.join(TOKENIZER), target.join(TOKENIZER))?;
    Ok(())
}

struct Converter<'a> {
    weights: Weights<'a>,
    file: ModelFile,
}

impl Converter<'_> {
    fn encoder(&mut self, layers: usize, heads: i16) -> Result<()> {
        self.linear("encoder/conv1", "encoder", &["conv1"])?;
        self.linear("encoder/conv2", "encoder", &["conv2"])?;
        self.stack("encoder", layers, heads)
    }

    fn decoder(&mut self, layers: usize, heads: i16) -> Result<()> {
        self.file.int8("decoder/activation", GELU)?;
        self.file.int8("decoder/pre_norm", 1)?;
        self.file.int8("decoder/scale_embeddings", 0)?;
        self.file
            .quantised("decoder/embeddings/weight", &self.weights.get("decoder.embed_tokens.weight")?)?;
        for layer in 0..layers {
            let to = format!("decoder/layer_{layer}/attention");
            let from = format!("decoder.layers.{layer}.encoder_attn");
            self.linear(&format!("{to}/linear_0"), &from, &["q_proj"])?;
            self.linear(&format!("{to}/linear_1"), &from, &["k_proj", "v_proj"])?;
            self.linear(&format!("{to}/linear_2"), &from, &["out_proj"])?;
            self.norm(&to, &format!("{from}_layer_norm"))?;
        }
        self.stack("decoder", layers, heads)
    }

    /// What the encoder and the decoder have in common.
    fn stack(&mut self, side: &str, layers: usize, heads: i16) -> Result<()> {
        self.file.int16(&format!("{side}/num_heads"), heads)?;
        let positions = self.weights.get(&format!("{side}.embed_positions.weight"))?;
        self.file.floats(&format!("{side}/position_encodings/encodings"), &positions)?;
        self.norm(side, &format!("{side}.layer_norm"))?;
        for layer in 0..layers {
            let (to, from) = (format!("{side}/layer_{layer}"), format!("{side}.layers.{layer}"));
            let (attention_to, attention_from) =
                (format!("{to}/self_attention"), format!("{from}.self_attn"));
            self.linear(
                &format!("{attention_to}/linear_0"),
                &attention_from,
                &["q_proj", "k_proj", "v_proj"],
            )?;
            self.linear(&format!("{attention_to}/linear_1"), &attention_from, &["out_proj"])?;
            self.norm(&attention_to, &format!("{attention_from}_layer_norm"))?;
            self.linear(&format!("{to}/ffn/linear_0"), &from, &["fc1"])?;
            self.linear(&format!("{to}/ffn/linear_1"), &from, &["fc2"])?;
            self.norm(&format!("{to}/ffn"), &format!("{from}.final_layer_norm"))?;
        }
        Ok(())
    }

    /// Fuses the projections `parts` of `from` into one.
    fn linear(&mut self, to: &str, from: &str, parts: &[&str]) -> Result<()> {
        let (mut shape, mut weights, mut biases) = (Vec::new(), Vec::new(), Vec::new());
        for &part in parts {
            let weight = self.weights.get(&format!("{from}.{part}.weight"))?;
            biases.extend(match part {
                "k_proj" => vec![0.0; weight.shape[0]],
                _ => self.weights.get(&format!("{from}.{part}.bias"))?.values,
            });
            weights.extend(weight.values);
            shape = weight.shape;
        }
        shape[0] *= parts.len();
        self.file.floats(&format!("{to}/bias"), &Tensor { shape: vec![biases.len()], values: biases })?;
        Ok(self.file.quantised(&format!("{to}/weight"), &Tensor { shape, values: weights })?)
    }

    fn norm(&mut self, to: &str, from: &str) -> Result<()> {
        self.file.floats(&format!("{to}/layer_norm/gamma"), &self.weights.get(&format!("{from}.weight"))?)?;
        Ok(self.file.floats(&format!("{to}/layer_norm/beta"), &self.weights.get(&format!("{from}.bias"))?)?)
    }
}
