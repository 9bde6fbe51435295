//! Times, lengths and recurrences as people say them. Nothing here reads a clock: Scheduler decides
//! which moment the words mean.
//!
//! Each parser takes the longest match at the start of `words`, and returns it with the count of words used.

mod clock;
mod cursor;
mod day;
mod length;

pub use clock::{Clock, PartOfDay};
pub use day::{Day, Days};

use cursor::Cursor;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct When {
    pub date: Option<Date>,
    pub clock: Option<Clock>,
    pub part: Option<PartOfDay>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Date {
    /// Seconds from now.
    In(u64),
    /// Seconds between runs.
    Interval(u64),
    On(Day),
    Every(Days),
}

/// "ten minutes", "an hour and a half", "1h 30m", in seconds.
pub fn duration(words: &[&str]) -> Option<(u64, usize)> {
    let mut cursor = Cursor::new(words);
    length::length(&mut cursor).map(|length| (length.seconds, cursor.used()))
}

/// The words of a time, joined as the `when` of a scheduling action.
pub fn when(words: &[&str]) -> Option<(String, usize)> {
    When::parse(words).map(|(_, used)| (words[..used].join(" "), used))
}

impl When {
    /// The day, the hour and the part of the day may come in any order, each once.
    pub fn parse(words: &[&str]) -> Option<(Self, usize)> {
        let mut cursor = Cursor::new(words);
        let mut when = Self::default();
        while let Some(longer) = cursor.attempt(|cursor| when.and_next(cursor)) {
            when = longer;
        }
        (cursor.used() > 0).then_some((when, cursor.used()))
    }

    fn and_next(self, cursor: &mut Cursor) -> Option<Self> {
        if matches!(self.date, Some(Date::In(_) | Date::Interval(_))) {
            return None;
        }
        if self.date.is_none()
            && let Some((date, part)) = cursor.attempt(day::date)
        {
            let is_elapsed = matches!(date, Date::In(_) | Date::Interval(_));
            let clashes = (is_elapsed && self != Self::default()) || part.and(self.part).is_some();
            return (!clashes).then_some(Self { date: Some(date), part: part.or(self.part), ..self });
        }
        if self.part.is_none()
            && let Some(part) = cursor.attempt(|cursor| clock::part_of_day(cursor, self.date.is_some()))
        {
            return Some(Self { part: Some(part), ..self });
        }
        self.clock.is_none().then_some(Self { clock: Some(clock::clock(cursor)?), ..self })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn words(text: &str) -> Vec<&str> {
        text.split(' ').collect()
    }

    #[test]
    fn lengths() {
        for (text, seconds, rest) in [
            ("ten minutes", 600, 0),
            ("1 hour 5 minutes 30 seconds timer", 3930, 1),
            ("1 hour and 5 minutes and mute", 3900, 2),
            ("1 and a half hours", 5400, 0),
            ("an hour and a half", 5400, 0),
            ("half an hour", 1800, 0),
            ("a half hour", 1800, 0),
            ("half a minute", 30, 0),
            ("a quarter of an hour", 900, 0),
            ("three quarters of an hour", 2700, 0),
            ("a couple of minutes", 120, 0),
            ("1.5 hours", 5400, 0),
            ("1 h 30 m", 5400, 0),
            ("5 more minutes", 300, 0),
            ("5 minutes 1 hour timer", 300, 3),
        ] {
            assert_eq!(duration(&words(text)), Some((seconds, words(text).len() - rest)), "{text}");
        }
        for text in ["minutes", "5", "a few minutes", "0 seconds", "a m", "9999999999999999 weeks"] {
            assert_eq!(duration(&words(text)), None, "{text}");
        }
    }

    #[test]
    fn a_time_ends_where_the_sentence_goes_on() {
        for (time, rest) in [
            ("at 3 pm tomorrow", "to renew the domain"),
            ("every weekday at 8:30", "run my focus command"),
            ("every monday and friday", "and mute"),
            ("at five", "to call mum"),
            ("at ten", "to one day leave"),
            ("in 5 minutes", "at the door"),
            ("tomorrow", "3 eggs"),
        ] {
            let text = format!("{time} {rest}");
            assert_eq!(when(&words(&text)).unwrap().0, time);
        }
    }

    #[test]
    fn ordinary_words_are_no_time() {
        for text in
            ["5", "may", "sun", "morning", "at home", "at 25", "in the car", "every one", "the second"]
        {
            assert_eq!(when(&words(text)), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn the_words_taken_read_the_same_alone(
            said in prop::collection::vec(prop::sample::select(words(
                "at in on every other the a and half past to of next this 0 5 12 30 8:30 21st twenty pm \
                 minutes hour days week monday may tomorrow morning night 99999999999999999999",
            )), 0..8)
        ) {
            if let Some((when, used)) = When::parse(&said) {
                prop_assert_eq!(When::parse(&said[..used]), Some((when, used)));
            }
        }
    }
}
