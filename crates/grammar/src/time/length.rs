//! Lengths of time.

use super::cursor::Cursor;
use crate::number;

pub const DAY: u64 = 86_400;
const LONGEST: f64 = 100.0 * 366.0 * DAY as f64;

pub struct Length {
    pub seconds: u64,
    /// Said in whole days or weeks, which follow the calendar across a clock change.
    pub days: Option<u16>,
}

pub fn unit(word: &str) -> Option<u64> {
    Some(match word.trim_suffix('s') {
        "second" | "sec" => 1,
        "minute" | "min" => 60,
        "hour" | "hr" => 3600,
        "day" => DAY,
        "week" => 7 * DAY,
        "fortnight" => 14 * DAY,
        _ => return None,
    })
}

fn letter_unit(word: &str) -> Option<u64> {
    [("s", 1), ("m", 60), ("h", 3600), ("d", DAY)].iter().find(|unit| unit.0 == word).map(|unit| unit.1)
}

fn added_fraction(cursor: &mut Cursor) -> Option<f64> {
    cursor.attempt(|cursor| {
        cursor.need(&["and"])?;
        fraction(cursor)
    })
}

fn fraction(cursor: &mut Cursor) -> Option<f64> {
    if cursor.phrase(&["three", "quarters"]) || cursor.phrase(&["3", "quarters"]) {
        return Some(0.75);
    }
    cursor.skip(&["a", "one"]);
    if cursor.skip(&["half"]) { Some(0.5) } else { cursor.need(&["quarter"]).map(|()| 0.25) }
}

fn amount(cursor: &mut Cursor) -> Option<f64> {
    if let Some(fraction) = cursor.attempt(fraction) {
        cursor.skip(&["of"]);
        cursor.skip(&["a", "an"]);
        return Some(fraction);
    }
    if let Some(whole) = cursor.take(number::decimal) {
        return Some(whole + added_fraction(cursor).unwrap_or(0.0));
    }
    let has_article = cursor.skip(&["a", "an", "another"]);
    if cursor.skip(&["couple"]) {
        cursor.skip(&["of"]);
        return Some(2.0);
    }
    has_article.then_some(1.0)
}

/// An amount and its unit, both in seconds.
fn term(cursor: &mut Cursor) -> Option<(f64, u64)> {
    let is_written = cursor.rest().first()?.starts_with(|c: char| c.is_ascii_digit());
    let amount = amount(cursor)?;
    cursor.skip(&["more"]);
    let unit = cursor.word(|word| unit(word).or(letter_unit(word).filter(|_| is_written)))?;
    Some((amount * unit as f64, unit))
}

pub fn length(cursor: &mut Cursor) -> Option<Length> {
    let (mut total, mut smallest) = term(cursor)?;
    while let Some((seconds, unit)) = cursor.attempt(|cursor| {
        cursor.skip(&["and"]);
        term(cursor).filter(|&(_, unit)| unit < smallest)
    }) {
        (total, smallest) = (total + seconds, unit);
    }
    total += added_fraction(cursor).unwrap_or(0.0) * smallest as f64;
    let seconds = (1.0..=LONGEST).contains(&total).then_some(total.round() as u64)?;
    let days = (smallest >= DAY && seconds % DAY == 0).then_some((seconds / DAY) as u16);
    Some(Length { seconds, days })
}
