use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Plays runs of speech and silence to a decoder that takes `lag` frames and writes the number of each
/// frame of speech. Gives the words, the frames of speech, and the decodes left at the end.
fn play(plan: Plan, runs: &[(usize, usize)], lag: usize) -> (Vec<usize>, Vec<usize>, Vec<Range<usize>>) {
    let voice: Vec<f32> =
        runs.iter().flat_map(|&(speech, pause)| [vec![1.0; speech], vec![0.0; pause]].concat()).collect();
    let spoken = |range: Range<usize>| range.filter(|at| voice[*at] > 0.5);
    let decode = |pieces: &mut Pieces, range: Range<usize>| {
        assert!(plan != Plan::InPieces || range.len() <= Vad::frames_in(29_000));
        let words: Vec<String> = spoken(range.clone()).map(|at| format!("{at}!")).collect();
        pieces.accept(range, words.join(" "), false);
    };
    let (mut pieces, mut running) = (Pieces::new(plan), None);
    for (now, &voice) in voice.iter().enumerate() {
        pieces.push(&[0.0; Vad::FRAME], voice);
        if let Some((_, range)) = running.take_if(|(done, _)| *done <= now) {
            decode(&mut pieces, range);
        }
        running = running.or_else(|| Some((now + lag, pieces.next(false)?)));
    }
    running.into_iter().for_each(|(_, range)| decode(&mut pieces, range));
    let mut left = Vec::new();
    while let Some(range) = pieces.next(true) {
        left.push(range.clone());
        decode(&mut pieces, range);
    }
    let words = pieces.text().split('!').filter_map(|word| word.trim().parse().ok()).collect();
    (words, spoken(0..voice.len()).collect(), left)
}

#[test]
fn a_command_with_a_pause_is_decoded_whole_and_before_the_release() {
    let (words, spoken, left) = play(Plan::Whole, &[(20, 60), (15, 9)], 4);
    assert_eq!((words, left), (spoken, vec![]));
}

#[test]
fn a_long_take_leaves_only_its_last_sentence_for_the_release() {
    let mut runs = vec![(170, 20); 40];
    runs.push((100, 0));
    let (words, spoken, left) = play(Plan::InPieces, &runs, 10);
    assert_eq!(words, spoken);
    std::assert_matches!(&left[..], [last] if last.len() < 130, "{left:?}");
}

#[test]
fn speech_that_a_decode_left_out_is_decoded_by_itself() {
    let mut pieces = Pieces::new(Plan::InPieces);
    for _ in 0..2 {
        (0..66).for_each(|at| pieces.push(&[0.0; Vad::FRAME], if at < 60 { 1.0 } else { 0.0 }));
        let everything = pieces.next(false).unwrap();
        pieces.accept(everything, "The first sentence.".into(), false);
    }
    assert_eq!(pieces.next(true), Some(64..132));
    pieces.accept(64..132, "The second one.".into(), false);
    assert_eq!((pieces.next(true), pieces.text()), (None, "The first sentence. The second one.".into()));
}

#[test]
fn a_remote_service_gets_one_request_at_the_end() {
    let (_, _, left) = play(Plan::AtEnd, &[(20, 60), (15, 9)], 4);
    assert_eq!((left.len(), left[0].len()), (1, 104));
}

#[test]
fn a_sharp_fall_in_level_starts_the_decode_but_soft_speech_still_counts() {
    let mut pieces = Pieces::new(Plan::Whole);
    let push = |pieces: &mut Pieces, count, level, voice| {
        (0..count).for_each(|_| pieces.push(&[level; Vad::FRAME], voice))
    };
    push(&mut pieces, 20, 0.5, 1.0);
    push(&mut pieces, 2, 0.005, 1.0);
    assert_eq!(pieces.next(false), Some(0..22));
    pieces.accept(0..22, "volume twenty".into(), false);
    push(&mut pieces, 2, 0.005, 1.0);
    assert_eq!(pieces.next(true), None);
    push(&mut pieces, 6, 0.005, 1.0);
    assert_eq!(pieces.next(true), Some(0..30));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_word_is_written_once_and_in_order(
        runs in prop::collection::vec((prop_oneof![4 => 1..150usize, 1 => 1..1200usize], prop_oneof![4 => 0..30usize, 1 => 0..900usize]), 1..8),
        lag in prop_oneof![0..20usize, 0..1500usize],
    ) {
        let (words, spoken, _) = play(Plan::InPieces, &runs, lag);
        prop_assert_eq!(words, spoken);
    }
}
