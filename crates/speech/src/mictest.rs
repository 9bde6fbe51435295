//! Measures a recording, and says what would improve it.

use std::time::Duration;

use omatron_audio::Source;
use omatron_audio::level::{SILENCE_DB, decibels, peak, rms};
use omatron_protocol::bus::speech::MicReport;
use omatron_protocol::{Error, Result};
use omatron_service::Settings;

use crate::speech::Speech;
use crate::take::{Limits, Mode};

const LONGEST_SECONDS: u32 = 60;
const QUIET_PEAK_DB: f32 = -30.0;
const CLIPPED: f32 = 0.99;
const TOLERABLE_CLIPPED_PERCENT: f32 = 0.1;

impl Speech {
    pub async fn mic_test(&self, seconds: u32) -> Result<MicReport> {
        if !(1..=LONGEST_SECONDS).contains(&seconds) {
            return Err(Error::invalid(format!("a microphone test takes 1 to {LONGEST_SECONDS} seconds")));
        }
        let (voice, length) = (Settings::load()?.voice, Duration::from_secs(seconds.into()));
        let limits =
            Limits { length, held_silence: length, opening_silence: length, closing_silence: length };
        let heard = self.take_for_caller(Mode::Record, limits, &voice).await?;
        let mut report = measure(&heard.audio, heard.whole_text()?);
        let label = |source: Source| format!("{} ({})", source.description, source.name);
        let sources =
            tokio::task::spawn_blocking(omatron_audio::sources).await.map_err(anyhow::Error::from)??;
        if let Some(wanted) =
            voice.microphone.filter(|wanted| !sources.iter().any(|one| one.answers_to(wanted)))
        {
            report.advice.push(format!(
                "voice.microphone is {wanted:?}, which is not connected, so the default recorded."
            ));
        }
        report.microphone = heard.source.map_or_default(label);
        report.microphones = sources.into_iter().map(label).collect();
        Ok(report)
    }
}

fn measure(samples: &[f32], text: String) -> MicReport {
    let peak_db = decibels(peak(samples));
    let clipped = samples.iter().filter(|sample| sample.abs() >= CLIPPED).count();
    let clipped_percent = 100.0 * clipped as f32 / samples.len().max(1) as f32;
    let advice = if peak_db <= SILENCE_DB {
        Some(
            "Nothing but silence arrived. Unmute the microphone (`wpctl set-mute @DEFAULT_SOURCE@ 0`), or name another in voice.microphone.",
        )
    } else if clipped_percent > TOLERABLE_CLIPPED_PERCENT {
        Some("The sound is clipped. Lower the input level: `wpctl set-volume @DEFAULT_SOURCE@ 10%-`.")
    } else if peak_db < QUIET_PEAK_DB {
        Some(
            "The sound is very quiet. Move closer, or raise the input level: `wpctl set-volume @DEFAULT_SOURCE@ 10%+`.",
        )
    } else if text.is_empty() {
        Some(
            "Sound arrived, but no speech. Speak during the test, or name another microphone in voice.microphone.",
        )
    } else {
        None
    };
    let (rms_db, advice) = (decibels(rms(samples)), advice.map(String::from).into_iter().collect());
    MicReport { peak_db, rms_db, clipped_percent, text, advice, ..MicReport::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_of_level_gets_its_advice() {
        let tone = |gain: f32| {
            (0..1600).map(|at| ((at as f32 / 5.0).sin() * gain).clamp(-1.0, 1.0)).collect::<Vec<_>>()
        };
        let advice = |gain| measure(&tone(gain), "hello".into()).advice.concat();
        assert!(advice(0.0).contains("Unmute"));
        assert!(advice(0.01).contains("very quiet"));
        assert!(advice(3.0).contains("clipped"));
        assert_eq!(advice(0.5), "");
        let report = measure(&tone(0.5), String::new());
        assert_eq!((report.peak_db.round(), report.rms_db.round()), (-6.0, -9.0));
    }
}
