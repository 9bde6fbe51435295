//! Moments and lengths, for people.

use jiff::{Timestamp, ZonedDateTime};

/// "today at 15:00", "tomorrow (Fri 8 Jan) at 15:00:30".
pub fn moment(moment: Timestamp, now: &ZonedDateTime) -> String {
    let local = now.time_zone().to_datetime(moment);
    let day = match local.date().duration_since(now.date()).as_hours() / 24 {
        0 => "today",
        1 => "tomorrow (%a %-d %b)",
        _ if local.year() == now.year() => "%a %-d %b",
        _ => "%a %-d %b %Y",
    };
    let clock = if local.second() == 0 { "%H:%M" } else { "%H:%M:%S" };
    format!("{} at {}", local.strftime(day), local.strftime(clock))
}

/// RFC 3339 with the local offset, to the second.
pub fn exact(moment: Timestamp, now: &ZonedDateTime) -> String {
    format!("{:.0}", moment.display_with_offset(now.time_zone().to_offset(moment)))
}

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "1 hour 5 minutes".
pub fn length(seconds: u64) -> String {
    let parts = [
        (seconds / 86_400, "day"),
        (seconds / 3600 % 24, "hour"),
        (seconds / 60 % 60, "minute"),
        (seconds % 60, "second"),
    ];
    let said: Vec<_> =
        parts.iter().filter(|part| part.0 > 0).map(|&(number, unit)| count(number, unit)).collect();
    if said.is_empty() { count(0, "second") } else { said.join(" ") }
}
