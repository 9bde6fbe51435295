//! WAV and FLAC files.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};

use crate::SAMPLE_RATE;
use crate::signal::resample;

const LARGEST_FILE: u64 = 1 << 30;
const LONGEST_SECONDS: usize = 2 * 60 * 60;

/// Reads a WAV or FLAC file of any rate and channel count as 16 kHz mono.
pub fn read_audio(path: &Path) -> Result<Vec<f32>> {
    let read = || {
        ensure!(fs::metadata(path)?.len() <= LARGEST_FILE, "it is larger than 1 GiB");
        decode(fs::read(path)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn decode(mut bytes: Vec<u8>) -> Result<Vec<f32>> {
    if bytes.starts_with(b"fLaC") {
        let mut reader = claxon::FlacReader::new(bytes.as_slice())?;
        let info = reader.streaminfo();
        let samples = reader.samples().map(|sample| Ok(scale(sample?, info.bits_per_sample)));
        return to_mono_16k(samples, info.channels as usize, info.sample_rate as usize);
    }
    if !bytes.starts_with(b"RIFF") {
        bail!("it is neither a WAV nor a FLAC file");
    }
    mend_data_length(&mut bytes);
    let reader = WavReader::new(bytes.as_slice())?;
    let spec = reader.spec();
    let (channels, rate) = (spec.channels.into(), spec.sample_rate as usize);
    match spec.sample_format {
        SampleFormat::Float => to_mono_16k(reader.into_samples().map(|sample| Ok(sample?)), channels, rate),
        SampleFormat::Int => {
            let samples = reader.into_samples().map(|sample| Ok(scale(sample?, spec.bits_per_sample.into())));
            to_mono_16k(samples, channels, rate)
        }
    }
}

/// A recorder that wrote to a pipe, or was interrupted, leaves a length of zero or one past the end.
fn mend_data_length(wav: &mut [u8]) {
    let (mut chunk, mut frame_bytes) = (12, 1);
    while let Some(&[a, b, c, d, e, f, g, h]) = wav.get(chunk..chunk + 8) {
        let (stated, present) = (u32::from_le_bytes([e, f, g, h]) as usize, wav.len() - chunk - 8);
        match &[a, b, c, d] {
            b"fmt " if present >= 14 => {
                frame_bytes = u16::from_le_bytes([wav[chunk + 20], wav[chunk + 21]]).max(1)
            }
            b"data" if stated == 0 || stated > present => {
                let length = present - present % usize::from(frame_bytes);
                return wav[chunk + 4..chunk + 8].copy_from_slice(&(length as u32).to_le_bytes());
            }
            _ => {}
        }
        chunk += 8 + stated.next_multiple_of(2);
    }
}

fn scale(sample: i32, bits: u32) -> f32 {
    sample as f32 / (1_u64 << (bits - 1)) as f32
}

fn to_mono_16k(samples: impl Iterator<Item = Result<f32>>, channels: usize, rate: usize) -> Result<Vec<f32>> {
    ensure!((4_000..=384_000).contains(&rate), "its sample rate of {rate} Hz is outside 4 to 384 kHz");
    let mut mono = Vec::new();
    let mut sum = 0.0;
    for (index, sample) in samples.enumerate() {
        sum += sample.context("it is damaged")?;
        if (index + 1) % channels == 0 {
            ensure!(mono.len() < LONGEST_SECONDS * rate, "it is longer than two hours");
            mono.push(std::mem::take(&mut sum) / channels as f32);
        }
    }
    if rate == SAMPLE_RATE || mono.is_empty() { Ok(mono) } else { resample(&mono, rate) }
}

/// A 16-bit WAV file of 16 kHz mono samples.
pub fn encode_wav(samples: &[f32]) -> Result<Vec<u8>> {
    let spec = WavSpec {
        channels: 1,
        sample_rate: SAMPLE_RATE as u32,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut file = Cursor::new(Vec::new());
    let mut writer = WavWriter::new(&mut file, spec)?;
    samples.iter().try_for_each(|sample| writer.write_sample((sample * 32768.0) as i16))?;
    writer.finalize()?;
    Ok(file.into_inner())
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use proptest::prelude::*;

    use super::*;

    fn tone(rate: usize) -> impl Iterator<Item = f32> {
        (0..rate).map(move |index| 0.5 * (TAU * 440.0 * index as f32 / rate as f32).sin())
    }

    #[test]
    fn stereo_at_48_khz_becomes_the_same_sound_at_16_khz() {
        let spec = WavSpec {
            channels: 2,
            sample_rate: 48_000,
            bits_per_sample: 24,
            sample_format: SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut file, spec).unwrap();
        tone(48_000)
            .flat_map(|sample| [(sample * 8_388_608.0) as i32; 2])
            .for_each(|s| writer.write_sample(s).unwrap());
        writer.finalize().unwrap();

        let samples = decode(file.into_inner()).unwrap();
        assert_eq!(samples.len(), SAMPLE_RATE);
        let mut middle = samples.iter().zip(tone(SAMPLE_RATE)).skip(1000).take(14_000);
        assert!(middle.all(|(got, expected)| (got - expected).abs() < 0.05));
    }

    #[test]
    fn a_recording_whose_header_was_never_finished_is_read_whole() {
        let whole = encode_wav(&tone(SAMPLE_RATE).collect::<Vec<_>>()).unwrap();
        for length in [0, u32::MAX] {
            let mut unfinished = whole.clone();
            unfinished[40..44].copy_from_slice(&length.to_le_bytes());
            assert_eq!(decode(unfinished).unwrap(), decode(whole.clone()).unwrap());
        }
    }

    #[test]
    fn another_format_is_named_as_such() {
        assert_eq!(
            decode(b"OggS....".to_vec()).unwrap_err().to_string(),
            "it is neither a WAV nor a FLAC file"
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_damaged_header_never_panics(damage in prop::collection::vec((4..44_usize, any::<u8>()), 1..4)) {
            let mut wav = encode_wav(&[0.25; 64]).unwrap();
            damage.into_iter().for_each(|(position, byte)| wav[position] = byte);
            prop_assert!(decode(wav).unwrap_or_default().len() < 4096);
        }
    }
}
