//! Days, single and recurring.

use jiff::civil::Weekday;

use super::Date;
use super::clock::{PartOfDay, part_named};
use super::cursor::Cursor;
use super::length::{self, DAY};
use crate::number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Day {
    /// Days from today: 1 is tomorrow.
    Offset(i8),
    /// "In two weeks", which keeps the time of day unless one is given.
    After {
        months: u16,
        days: u16,
    },
    /// The first such day to come.
    Weekday(Weekday),
    /// "Next Friday", which people use for two different days.
    Next(Weekday),
    OfNextWeek(Weekday),
    Date {
        year: Option<i16>,
        month: Option<i8>,
        day: i8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Days {
    /// One bit for each weekday, Monday lowest.
    Weekdays(u8),
    Apart {
        days: u16,
        first: Option<Weekday>,
    },
    /// Without a day, today's. A short month has its last day instead.
    Monthly(Option<i8>),
    /// A month and a day, or today's.
    Yearly(Option<(i8, i8)>),
}

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

impl Days {
    pub const DAILY: Self = Self::Weekdays(0x7f);

    /// The days from `first` to `last`, which may wrap around the weekend.
    pub fn bits(first: Weekday, last: Weekday) -> u8 {
        let days = first.cycle_forward().take(first.until(last) as usize + 1);
        days.fold(0, |bits, day| bits | 1 << day.to_monday_zero_offset())
    }
}

fn index_by_prefix(names: &[&str], word: &str) -> Option<i8> {
    names.iter().position(|name| word.len() >= 3 && name.starts_with(word)).map(|index| index as i8)
}

impl Day {
    /// "friday", or its first three letters or more.
    pub fn weekday_named(word: &str) -> Option<Weekday> {
        Weekday::from_monday_zero_offset(index_by_prefix(&WEEKDAYS, word)?).ok()
    }
}

fn plural_weekday(word: &str) -> Option<Weekday> {
    Day::weekday_named(word.strip_suffix('s').filter(|single| single.ends_with("day"))?)
}

fn month(cursor: &mut Cursor) -> Option<i8> {
    cursor.word(|word| index_by_prefix(&MONTHS, word)).map(|index| index + 1)
}

fn day_number(cursor: &mut Cursor) -> Option<i8> {
    let day = cursor.take(number::ordinal).or_else(|| cursor.take(number::cardinal))?;
    (1..=31).contains(&day).then_some(day as i8)
}

/// "March 3rd", "the third of March".
fn month_and_day(cursor: &mut Cursor) -> Option<(i8, i8)> {
    let month_first = month(cursor);
    cursor.skip(&["the"]);
    let day = day_number(cursor)?;
    if month_first.is_none() {
        cursor.skip(&["of"]);
    }
    Some((month_first.or_else(|| month(cursor))?, day))
}

/// "the 15th", "the last day".
fn day_of_month(cursor: &mut Cursor) -> Option<i8> {
    cursor.need(&["the"])?;
    let day = if cursor.skip(&["last"]) {
        31
    } else {
        cursor.take(number::ordinal).filter(|n| (1..=31).contains(n))?
    };
    cursor.skip(&["day"]);
    Some(day as i8)
}

fn weekday_list(cursor: &mut Cursor) -> Option<u8> {
    let weekday = |cursor: &mut Cursor| cursor.word(|word| plural_weekday(word).or(Day::weekday_named(word)));
    let run = |cursor: &mut Cursor| {
        if cursor.skip(&["weekday", "weekdays", "workday", "workdays"])
            || ["week", "work", "working", "business"].iter().any(|kind| cursor.phrase(&[kind, "day"]))
        {
            return Some(Days::bits(Weekday::Monday, Weekday::Friday));
        }
        if cursor.skip(&["weekend", "weekends"]) {
            return Some(Days::bits(Weekday::Saturday, Weekday::Sunday));
        }
        let first = weekday(cursor)?;
        let last =
            cursor.attempt(|cursor| cursor.need(&["to", "through", "thru"]).and_then(|()| weekday(cursor)));
        Some(Days::bits(first, last.unwrap_or(first)))
    };
    let (mut bits, mut said_and) = (run(cursor)?, Vec::new());
    while let Some((and, more)) = cursor.attempt(|cursor| Some((cursor.skip(&["and"]), run(cursor)?))) {
        bits |= more;
        said_and.push(and);
    }
    // Two days with nothing between them may have been written "Monday-Friday".
    (said_and != [false]).then_some(bits)
}

fn on<T>(cursor: &mut Cursor, what: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    cursor.attempt(|cursor| cursor.need(&["on"]).and_then(|()| what(cursor)))
}

fn spaced(seconds: u64, cursor: &mut Cursor) -> Date {
    if !seconds.is_multiple_of(DAY) {
        return Date::Interval(seconds);
    }
    let days = (seconds / DAY) as u16;
    Date::Every(match days {
        1 => Days::DAILY,
        7 => on(cursor, weekday_list).map_or(Days::Apart { days, first: None }, Days::Weekdays),
        _ if days.is_multiple_of(7) => {
            Days::Apart { days, first: on(cursor, |it| it.word(Day::weekday_named)) }
        }
        _ => Days::Apart { days, first: None },
    })
}

/// What follows "every".
fn every(cursor: &mut Cursor) -> Option<Date> {
    if cursor.skip(&["other"]) {
        return match cursor.word(Day::weekday_named) {
            None => Some(spaced(2 * cursor.word(length::unit)?, cursor)),
            first => Some(Date::Every(Days::Apart { days: 14, first })),
        };
    }
    if let Some(bits) = cursor.attempt(weekday_list) {
        return Some(Date::Every(Days::Weekdays(bits)));
    }
    if let Some(date) = cursor.attempt(month_and_day) {
        return Some(Date::Every(Days::Yearly(Some(date))));
    }
    match cursor.attempt(length::length) {
        Some(length) if length.days.is_none() => Some(Date::Interval(length.seconds)),
        Some(length) => Some(spaced(length.seconds, cursor)),
        None => period(cursor.word(Some)?, cursor),
    }
}

fn period(unit: &str, cursor: &mut Cursor) -> Option<Date> {
    Some(match unit {
        "month" => Date::Every(Days::Monthly(on(cursor, day_of_month))),
        "year" => Date::Every(Days::Yearly(on(cursor, month_and_day))),
        _ => spaced(length::unit(unit)?, cursor),
    })
}

fn recurring(cursor: &mut Cursor) -> Option<Date> {
    if cursor.skip(&["every", "each"]) {
        return every(cursor);
    }
    let adverb = |word| match word {
        "hourly" => Some("hour"),
        "daily" | "everyday" => Some("day"),
        "weekly" => Some("week"),
        "monthly" => Some("month"),
        "yearly" | "annually" => Some("year"),
        _ => None,
    };
    if let Some(unit) = cursor.word(adverb) {
        return period(unit, cursor);
    }
    cursor.skip(&["on"]);
    if let Some(day) = cursor.attempt(day_of_month) {
        cursor.need(&["of"])?;
        cursor.need(&["every", "each"])?;
        return cursor.need(&["month"]).map(|()| Date::Every(Days::Monthly(Some(day))));
    }
    let is_plural = cursor.rest().first().is_some_and(|word| word.ends_with("days") || *word == "weekends");
    let bits = weekday_list(cursor)?;
    (is_plural || matches!(bits.count_ones(), 3..)).then_some(Date::Every(Days::Weekdays(bits)))
}

fn from_now(cursor: &mut Cursor) -> Option<Date> {
    let is_introduced = cursor.skip(&["in", "after"]);
    if is_introduced {
        cursor.skip(&["about"]);
    }
    let months = cursor.attempt(|cursor| {
        let count = cursor.take(number::cardinal).or_else(|| cursor.need(&["a"]).map(|()| 1))?;
        let each = if cursor.skip(&["year", "years"]) {
            12
        } else {
            cursor.need(&["month", "months"]).map(|()| 1)?
        };
        (1..=100).contains(&count).then(|| count as u16 * each)
    });
    let date = match months {
        Some(months) => Date::On(Day::After { months, days: 0 }),
        None => {
            let length = length::length(cursor)?;
            length.days.map_or(Date::In(length.seconds), |days| Date::On(Day::After { months: 0, days }))
        }
    };
    let is_closed = cursor.phrase(&["from", "now"]) || cursor.phrase(&["from", "today"]);
    if is_introduced && !is_closed {
        cursor.skip(&["time"]);
    }
    (is_introduced || is_closed).then_some(date)
}

fn single(cursor: &mut Cursor) -> Option<Day> {
    for (phrase, offset) in [
        (&["today"][..], 0),
        (&["tomorrow"], 1),
        (&["the", "day", "after", "tomorrow"], 2),
        (&["day", "after", "tomorrow"], 2),
        (&["yesterday"], -1),
    ] {
        if cursor.phrase(phrase) {
            return Some(Day::Offset(offset));
        }
    }
    if cursor.skip(&["next"]) {
        if cursor.skip(&["week"]) {
            let weekday = cursor.attempt(|cursor| {
                cursor.skip(&["on"]);
                cursor.word(Day::weekday_named)
            });
            return Some(weekday.map_or(Day::After { months: 0, days: 7 }, Day::OfNextWeek));
        }
        let month = cursor.need(&["month"]).map(|()| Day::After { months: 1, days: 0 });
        return month.or_else(|| cursor.word(Day::weekday_named).map(Day::Next));
    }
    let is_introduced = cursor.skip(&["on", "this"]);
    if let Some((month, day)) = cursor.attempt(month_and_day) {
        let year = cursor.word(|word| word.parse().ok().filter(|year| (1970..2200).contains(year)));
        return Some(Day::Date { year, month: Some(month), day });
    }
    if is_introduced && cursor.skip(&["the"]) {
        let day = cursor.take(number::ordinal).filter(|day| (1..=31).contains(day))?;
        return Some(Day::Date { year: None, month: None, day: day as i8 });
    }
    // "Sun" and "sat" are ordinary words too.
    let weekday =
        cursor.word(|word| Day::weekday_named(word).filter(|_| is_introduced || word.ends_with("day")))?;
    Some(if cursor.phrase(&["next", "week"]) { Day::OfNextWeek(weekday) } else { Day::Weekday(weekday) })
}

/// A date, with the part of the day where one word gives both.
pub fn date(cursor: &mut Cursor) -> Option<(Date, Option<PartOfDay>)> {
    let today = Date::On(Day::Offset(0));
    if cursor.skip(&["tonight"]) {
        return Some((today, Some(PartOfDay::Night)));
    }
    for (openers, date) in [(&["this"][..], today), (&["every", "each"], Date::Every(Days::DAILY))] {
        if let Some(part) =
            cursor.attempt(|cursor| cursor.need(openers).and_then(|()| cursor.word(part_named)))
        {
            return Some((date, Some(part)));
        }
    }
    let date = cursor.attempt(recurring).or_else(|| cursor.attempt(from_now));
    Some((date.or_else(|| single(cursor).map(Date::On))?, None))
}
