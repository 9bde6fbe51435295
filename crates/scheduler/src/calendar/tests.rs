use jiff::tz::TimeZone;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// The first moments of a plan, as many as `expected` lists.
fn moments(plan: Plan, expected: &str, now: &ZonedDateTime) -> String {
    let zoned = |moment: Timestamp| moment.to_zoned_datetime(now.time_zone().clone());
    let next = |last: &ZonedDateTime| plan.repeat.as_ref()?.next_after(last).unwrap().map(zoned);
    let all = std::iter::successors(Some(zoned(plan.first)), next).take(expected.split(", ").count().max(2));
    let shown = |moment: ZonedDateTime| {
        let year = if moment.year() == now.year() { "" } else { "%Y-" };
        let seconds = if moment.second() == 0 { "" } else { ":%S" };
        let offset = if moment.offset() == now.offset() { "" } else { " %:z" };
        moment.strftime(&format!("{year}%m-%d %H:%M{seconds}{offset}")).to_string()
    };
    all.map(shown).collect::<Vec<_>>().join(", ")
}

#[test]
fn the_table_of_times() {
    let (mut now, mut count, mut wrong) = (ZonedDateTime::default(), 0, Vec::new());
    for line in include_str!("times.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some((when, expected)) = line.split_once(" = ") else {
            now = line.parse().unwrap();
            continue;
        };
        count += 1;
        let (when, recurrent) = when.strip_prefix("repeat: ").map_or((when, None), |when| (when, Some(true)));
        let found = match plan(when, recurrent, Kind::Reminder, &now) {
            Ok(plan) => moments(plan, expected, &now),
            Err(error) => format!("! {error}"),
        };
        let is_cause = |cause: &str| found.starts_with('!') && found.contains(cause);
        if !expected.strip_prefix("! ").map_or(found == expected, is_cause) {
            wrong.push(format!("{when:?} at {now}: {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(count >= 150, "only {count} rows were read");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_daily_time_comes_once_a_day_all_year(
        zone in prop::sample::select(vec!["Europe/Berlin", "America/New_York", "Australia/Lord_Howe"]),
        minute in prop_oneof![0..240, 0..1440],
    ) {
        let zone = TimeZone::get(zone).unwrap();
        let mut last = "2026-12-31T23:59:59".parse::<DateTime>().unwrap().to_zoned_datetime(zone.clone()).unwrap();
        for _ in 0..365 {
            let next = Repeat::weekly(0x7f, minute * 60).next_after(&last).unwrap().unwrap();
            let next = next.to_zoned_datetime(zone.clone());
            prop_assert_eq!(next.date(), last.date().tomorrow().unwrap());
            last = next;
        }
    }
}
