//! From each frame's probability to stretches of speech. All lengths are in frames of 32 ms.

use std::ops::Range;

use super::Vad;

/// Kept on both sides. A soft "don't" that the VAD missed must still reach the recogniser.
const MARGIN: usize = 14;
/// A longer silence is left out.
const LONGEST_PAUSE: usize = 62;
/// 25 s: speech that fills Whisper's window to its end loses words.
const LONGEST_SPAN: usize = 780;
/// A pause is sought as a run of this length, since a single quiet frame may lie inside a word.
const CUT: usize = 6;

pub fn find(samples: &[f32], probabilities: &[f32]) -> Vec<Range<usize>> {
    let mut voiced: Vec<Range<usize>> = Vec::new();
    for (frame, &probability) in probabilities.iter().enumerate() {
        match voiced.last_mut() {
            Some(last) if probability >= Vad::SILENCE && frame - last.end <= LONGEST_PAUSE => {
                last.end = frame + 1
            }
            _ if probability >= Vad::SILENCE => voiced.push(frame..frame + 1),
            _ => {}
        }
    }
    voiced.retain(|span| probabilities[span.clone()].iter().any(|&probability| probability >= Vad::SPEECH));

    let mut spans = Vec::new();
    for span in voiced {
        let (mut start, end) =
            (span.start.saturating_sub(MARGIN), probabilities.len().min(span.end + MARGIN));
        while end - start > LONGEST_SPAN {
            let shortest = LONGEST_SPAN / 4;
            let cut = quietest(
                samples,
                probabilities,
                start + shortest..(start + LONGEST_SPAN).min(end - shortest),
            );
            spans.push(start..cut);
            start = cut;
        }
        spans.push(start..end);
    }
    spans
}

/// The frame `within` at which to cut speech. The probabilities alone would miss a short pause.
pub fn quietest(samples: &[f32], probabilities: &[f32], within: Range<usize>) -> usize {
    let frames = samples.chunks(Vad::FRAME).zip(probabilities).take(within.end).skip(within.start);
    let energy = |frame: &[f32]| frame.iter().map(|sample| sample * sample).sum::<f32>();
    let loudness: Vec<f32> = frames.map(|(frame, voice)| (energy(frame) + 1e-9) * (0.1 + voice)).collect();
    let run = least(loudness.windows(CUT).map(|run| run.iter().sum()));
    within.start + run + 1 + least(loudness.into_iter().skip(run + 1).take(CUT - 2))
}

fn least(values: impl Iterator<Item = f32>) -> usize {
    values.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn frames(runs: &[(f32, usize)]) -> Vec<f32> {
        runs.iter().flat_map(|&(probability, length)| vec![probability; length]).collect()
    }

    fn find(probabilities: &[f32]) -> Vec<Range<usize>> {
        super::find(&vec![0.0; probabilities.len() * Vad::FRAME], probabilities)
    }

    #[test]
    fn a_short_pause_is_a_better_cut_than_a_silence_inside_a_word() {
        let levels = frames(&[(0.5, 20), (0.0, 2), (0.5, 20), (0.01, 5), (0.5, 20)]);
        let samples: Vec<f32> = levels.iter().flat_map(|&level| [level; Vad::FRAME]).collect();
        assert!((42..47).contains(&quietest(&samples, &vec![1.0; levels.len()], 5..60)));
    }

    #[test]
    fn doubtful_sound_alone_is_no_speech() {
        assert_eq!(find(&frames(&[(0.0, 10), (0.45, 50), (0.0, 10)])), []);
    }

    #[test]
    fn long_speech_is_cut_in_its_pause() {
        assert_eq!(find(&frames(&[(0.9, 500), (0.0, 8), (0.9, 500)])), [0..501, 501..1008]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn every_frame_of_speech_is_in_exactly_one_span(runs in prop::collection::vec((0.0..1.0_f32, 1..900_usize), 0..8)) {
            let probabilities = frames(&runs);
            let spans = find(&probabilities);
            prop_assert!(spans.iter().all(|span| (1..=LONGEST_SPAN).contains(&span.len())));
            prop_assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
            for (frame, &probability) in probabilities.iter().enumerate() {
                prop_assert!(probability < Vad::SPEECH || spans.iter().any(|span| span.contains(&frame)));
            }
        }
    }
}
