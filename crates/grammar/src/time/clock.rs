//! Times of day.

use super::cursor::Cursor;
use crate::number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clock {
    /// Seconds after the day's start. Midnight is the day's end.
    Exact(i32),
    /// An hour from 1 to 12, said without am or pm. "Quarter to" gives negative seconds.
    Dial { hour: i32, seconds: Option<i32> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartOfDay {
    Morning,
    Afternoon,
    Evening,
    Night,
}

pub fn part_named(word: &str) -> Option<PartOfDay> {
    Some(match word.trim_suffix('s') {
        "morning" => PartOfDay::Morning,
        "afternoon" => PartOfDay::Afternoon,
        "evening" => PartOfDay::Evening,
        "night" => PartOfDay::Night,
        _ => return None,
    })
}

pub fn part_of_day(cursor: &mut Cursor, follows_a_day: bool) -> Option<PartOfDay> {
    let is_introduced = cursor.phrase(&["in", "the"]) || cursor.skip(&["at"]);
    cursor.word(part_named).filter(|_| is_introduced || follows_a_day)
}

/// An hour and the seconds after it, before am or pm is applied.
struct Reading {
    hour: i32,
    seconds: Option<i32>,
    /// It has a leading zero, as only the 24-hour clock does.
    padded: bool,
    /// It can be nothing but a time, so it needs no "at".
    unmistakable: bool,
}

fn small(cursor: &mut Cursor, range: std::ops::RangeInclusive<u64>) -> Option<i32> {
    cursor.attempt(|cursor| cursor.take(number::cardinal).filter(|n| range.contains(n)).map(|n| n as i32))
}

/// "8:30", "8.30", "830", "08:30:15".
fn written(word: &str) -> Option<Reading> {
    let (hour, rest) = match word.split_once([':', '.']) {
        Some(halves) => halves,
        None if (3..=4).contains(&word.len()) => word.split_at_checked(word.len() - 2)?,
        None => return None,
    };
    let sixtieths = |text: &str| text.parse().ok().filter(|n: &i32| text.len() == 2 && (0..60).contains(n));
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    Some(Reading {
        hour: hour.parse().ok().filter(|hour| (0..24).contains(hour))?,
        seconds: Some(sixtieths(minutes)? * 60 + sixtieths(seconds)?),
        padded: hour.starts_with('0') || rest.contains(':'),
        unmistakable: word.contains(':'),
    })
}

/// "half past three", "ten to five".
fn relative(cursor: &mut Cursor) -> Option<Reading> {
    cursor.skip(&["a"]);
    let named = cursor.word(|word| [("quarter", 15), ("half", 30)].into_iter().find(|named| named.0 == word));
    let minutes = named.map(|named| named.1).or_else(|| small(cursor, 1..=30))?;
    let said_minutes = cursor.skip(&["minutes", "minute"]);
    let is_before = !cursor.skip(&["past", "after"]);
    if is_before {
        cursor.need(&["to", "till", "before"])?;
    }
    let hour = small(cursor, 1..=12)?;
    let unmistakable = named.is_some() || said_minutes;
    // "Remind me at ten to one day leave" is about ten o'clock.
    let may_follow = |word: &&str| {
        ["to", "that", "about", "am", "pm", "in", "on", "at", "this", "today", "tonight", "tomorrow", "every"]
            .contains(word)
            || ["remind", "run"].contains(word)
    };
    if is_before && !unmistakable && !cursor.rest().first().is_none_or(may_follow) {
        return None;
    }
    let seconds = Some(if is_before { -60 * minutes } else { 60 * minutes });
    Some(Reading { hour, seconds, padded: false, unmistakable })
}

/// "three", "three thirty", "three oh five", "3 o'clock".
fn spoken(cursor: &mut Cursor) -> Option<Reading> {
    let padded = cursor.rest().first()?.starts_with('0');
    let hour = small(cursor, 0..=23)?;
    let unmistakable = cursor.skip(&["oclock"]) || cursor.phrase(&["o", "clock"]);
    let minutes = cursor.attempt(|cursor| match cursor.rest().first()? {
        _ if unmistakable => None,
        digits if digits.len() == 2 && digits.starts_with('0') => small(cursor, 0..=9),
        _ if cursor.skip(&["oh", "o", "zero"]) => small(cursor, 1..=9),
        _ => small(cursor, 10..=59),
    });
    Some(Reading { hour, seconds: minutes.map(|minutes| minutes * 60), padded, unmistakable })
}

pub fn clock(cursor: &mut Cursor) -> Option<Clock> {
    let is_introduced = cursor.skip(&["at"]);
    if is_introduced {
        cursor.skip(&["around", "about"]);
    }
    for (names, hour) in [(&["noon", "midday"][..], 12), (&["midnight"], 24)] {
        let named = |cursor: &mut Cursor| {
            cursor.skip(&["12", "twelve"]);
            cursor.need(names)
        };
        if cursor.attempt(named).is_some() {
            return Some(Clock::Exact(hour * 3600));
        }
    }
    let Reading { hour, seconds, padded, unmistakable } =
        cursor.word(written).or_else(|| cursor.attempt(relative)).or_else(|| spoken(cursor))?;
    let exact = |hour: i32| Clock::Exact(hour * 3600 + seconds.unwrap_or(0));
    if cursor.skip(&["pm"]) || cursor.phrase(&["p", "m"]) {
        (hour > 0).then(|| exact(hour % 12 + 12))
    } else if cursor.skip(&["am"]) || cursor.phrase(&["a", "m"]) {
        (hour <= 12).then(|| exact(hour % 12))
    } else if !is_introduced && !unmistakable {
        None
    } else if padded || !(1..=12).contains(&hour) {
        Some(exact(hour))
    } else {
        Some(Clock::Dial { hour, seconds })
    }
}
