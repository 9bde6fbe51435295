use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Ending::*;
use super::*;

const LIMITS: Limits = Limits {
    length: Duration::from_secs(30),
    held_silence: Duration::from_secs(10),
    opening_silence: Duration::from_secs(4),
    closing_silence: Duration::from_secs(1),
};
const PRESS: Input = Input::Press(Mode::Command, LIMITS);
const SPEECH: Input = Input::Sound { speaking: true };
const QUIET: Input = Input::Sound { speaking: false };

/// Feeds inputs at their times in milliseconds, and sound every 100 ms that is speech until `speech_until`.
/// Gives the number of takes and each one's end.
fn run(inputs: &[(u64, Input)], speech_until: u64) -> (usize, Vec<(u64, Ending)>) {
    let sound = (1..600).map(|n| (n * 100, if n * 100 < speech_until { SPEECH } else { QUIET }));
    let mut inputs: Vec<_> = inputs.iter().copied().chain(sound).collect();
    inputs.sort_by_key(|(at, _)| *at);
    let (mut takes, mut opened, mut ends) = (Takes::default(), 0, Vec::new());
    for (at, input) in inputs {
        let change = takes.step(Duration::from_millis(at), input);
        opened += usize::from(change.open);
        ends.extend(change.close.map(|ending| (at, ending)));
    }
    (opened, ends)
}

#[test]
fn a_release_waits_only_for_speech_that_runs_on() {
    let hold = [(0, PRESS), (1550, Input::Release)];
    assert_eq!(run(&hold, 1200), (1, vec![(1550, Finished)]));
    assert_eq!(run(&hold, 1700), (1, vec![(1700, Finished)]));
    assert_eq!(run(&hold, 9000), (1, vec![(2100, Finished)]));
}

#[test]
fn taps_start_and_stop_in_whichever_order_their_halves_arrive() {
    let tap = |at, overtaken| match overtaken {
        false => [(at, PRESS), (at + 10, Input::Release)],
        true => [(at, Input::Release), (at + 10, PRESS)],
    };
    for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
        let taps = [tap(0, first), tap(2550, second)].concat();
        assert_eq!(run(&taps, 2000), (1, vec![(2550, Finished)]), "{first} {second}");
    }
}

#[test]
fn a_tapped_take_ends_by_itself() {
    let tap = [(0, PRESS), (50, Input::Release)];
    assert_eq!(run(&tap, 2000), (1, vec![(2900, Finished)]));
    assert_eq!(run(&tap, 0), (1, vec![(4100, Finished)]));
}

#[test]
fn a_lost_release_never_acts_late_and_the_next_press_works() {
    assert_eq!(run(&[(0, PRESS)], 2000), (1, vec![(11900, TimedOut)]));
    assert_eq!(run(&[(0, PRESS)], 60_000), (1, vec![(30_100, TimedOut)]));
    let again = [(0, PRESS), (8000, PRESS), (9000, Input::Release)];
    assert_eq!(run(&again, 2000), (2, vec![(8000, TimedOut), (9000, Finished)]));
}

#[test]
fn a_repeating_key_makes_one_take() {
    let mut inputs: Vec<_> = (0..50).map(|n| (n * 40, PRESS)).collect();
    inputs.push((2010, Input::Release));
    assert_eq!(run(&inputs, 1000), (1, vec![(2010, Finished)]));
}

#[test]
fn the_release_after_a_cancel_does_not_spoil_the_next_hold() {
    let inputs =
        [(0, PRESS), (500, Input::Cancel), (600, Input::Release), (650, PRESS), (6000, Input::Release)];
    assert_eq!(run(&inputs, 1000), (2, vec![(500, Cancelled), (6000, Finished)]));
}

#[test]
fn a_microphone_that_sends_nothing_is_given_up() {
    let mut takes = Takes::default();
    takes.step(Duration::ZERO, PRESS);
    assert_eq!(takes.step(Duration::from_secs(3), Input::Tick).close, None);
    assert_eq!(takes.step(STALL, Input::Tick).close, Some(MicrophoneLost));
}

#[test]
fn a_take_does_not_go_on_after_a_suspend() {
    let mut takes = Takes::default();
    takes.step(Duration::ZERO, Input::Toggle(Mode::Command, LIMITS));
    takes.step(Duration::from_secs(1), SPEECH);
    assert_eq!(takes.step(Duration::from_secs(20), QUIET).close, Some(MicrophoneLost));
}

fn inputs() -> impl Strategy<Value = Vec<(u64, Input)>> {
    let modes = [Mode::Command, Mode::Dictate, Mode::Send, Mode::Confirm, Mode::Record];
    let mut all =
        vec![Input::Cancel, Input::MicrophoneLost, Input::Tick, Input::Request(Mode::Confirm, LIMITS)];
    for mode in modes {
        all.extend([Input::Press(mode, LIMITS), Input::Toggle(mode, LIMITS), Input::Release, SPEECH, QUIET]);
    }
    prop::collection::vec((prop_oneof![4 => 0..400u64, 1 => 0..12_000u64], prop::sample::select(all)), 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_order_of_events_leaves_the_microphone_open(inputs in inputs(), speaking: bool) {
        let (mut takes, mut now, mut open) = (Takes::default(), Duration::ZERO, false);
        let endless_sound = std::iter::repeat_n((1000, Input::Sound { speaking }), 31);
        for (delay, input) in inputs.into_iter().chain(endless_sound) {
            now += Duration::from_millis(delay);
            let change = takes.step(now, input);
            prop_assert!(open || change.close.is_none(), "closed twice");
            open &= change.close.is_none();
            prop_assert!(!(open && change.open), "opened twice");
            prop_assert!(!change.open || matches!(input, Input::Press(..) | Input::Toggle(..) | Input::Request(..)));
            open |= change.open;
            prop_assert!(!(open && input == Input::Cancel));
        }
        prop_assert!(!open);
    }

    #[test]
    fn a_hold_ends_with_its_release_whatever_came_before(inputs in inputs()) {
        let (mut takes, mut now) = (Takes::default(), Duration::ZERO);
        let hold = [(0, PRESS), (400, SPEECH), (0, Input::Release), (500, SPEECH)];
        for (delay, input) in inputs.into_iter().chain(hold) {
            now += Duration::from_millis(delay);
            takes.step(now, input);
        }
        prop_assert!(takes.open.is_none());
    }
}
