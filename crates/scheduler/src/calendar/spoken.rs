//! What a time in words means now. Where people would disagree, it asks.

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::{self, Weekday};
use jiff::tz::AmbiguousOffset;
use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};
use omatron_grammar::time::{Clock, Date, Day, Days, PartOfDay, When};

use super::repeat::{Dates, on_the_wall};
use super::{Plan, Repeat, second_of};

const HOUR: i32 = 3600;
/// For a day that is named without a time.
pub const DEFAULT_SECOND: i32 = 9 * HOUR;

pub fn resolve(when: When, must_repeat: bool, now: &ZonedDateTime) -> Result<Plan> {
    let every = |days| Plan::repeating(recurrence(days, second(when)?, now)?, now);
    match when.date {
        Some(Date::In(seconds)) => {
            Ok(Plan::once(now.timestamp() + SignedDuration::from_secs(seconds as i64)))
        }
        Some(Date::Interval(seconds)) => {
            Plan::repeating(Repeat::Interval { from: now.timestamp(), seconds: seconds.try_into()? }, now)
        }
        Some(Date::Every(days)) => every(days),
        None if must_repeat => every(Days::DAILY),
        Some(Date::On(Day::Weekday(day))) if must_repeat => every(Days::Weekdays(Days::bits(day, day))),
        Some(Date::On(day)) => once(Some(day), when, now).map(Plan::once),
        None => once(None, when, now).map(Plan::once),
    }
}

fn once(day: Option<Day>, when: When, now: &ZonedDateTime) -> Result<Timestamp> {
    let is_ahead = |date, second| {
        now.time_zone()
            .to_ambiguous_timestamp(on_the_wall(date, second))
            .later()
            .is_ok_and(|it| it > now.timestamp())
    };
    let today = now.date();
    if let (None | Some(Day::Offset(0)), Some(Clock::Dial { hour, seconds }), None) =
        (day, when.clock, when.part)
    {
        let morning = hour % 12 * HOUR + seconds.unwrap_or(0);
        let next = [morning, morning + 12 * HOUR].into_iter().find(|&second| is_ahead(today, second));
        if let Some(second) = next.or(day.map(|_| morning + 12 * HOUR)) {
            return moment(today, second, now);
        }
    }
    let is_timeless = when.clock.is_none() && when.part.is_none();
    ensure!(!(is_timeless && day == Some(Day::Offset(0))), "at what time today?");
    if let (true, Some(Day::After { months, days })) = (is_timeless, day) {
        return Ok(now.checked_add(i32::from(months).months().days(i32::from(days)))?.timestamp());
    }
    let second = second(when)?;
    let first_ahead = |dates: &mut dyn Iterator<Item = civil::Date>| {
        dates.take(9 * 366).find(|&date| is_ahead(date, second)).context("there is no such date")
    };
    let mut coming = today.series(1.day());
    let date = match day {
        // At half past midnight, "tonight at 1" is this night still.
        None | Some(Day::Offset(0)) if second > 24 * HOUR && is_ahead(today.yesterday()?, second) => {
            today.yesterday()?
        }
        None => first_ahead(&mut coming)?,
        Some(Day::Offset(days)) => today.checked_add(days.days())?,
        Some(Day::After { months, days }) => {
            today.checked_add(i32::from(months).months().days(i32::from(days)))?
        }
        Some(Day::Weekday(weekday)) => first_ahead(&mut coming.filter(|date| date.weekday() == weekday))?,
        Some(Day::OfNextWeek(weekday)) => of_next_week(weekday, today)?,
        Some(Day::Next(weekday)) => {
            let (sooner, later) = (today.nth_weekday(1, weekday)?, of_next_week(weekday, today)?);
            let (format, name) = ("%-d %B", sooner.strftime("%A"));
            ensure!(
                sooner == later,
                "{name} {} or {}? Say \"on {name}\" or \"{name} next week\"",
                sooner.strftime(format),
                later.strftime(format)
            );
            sooner
        }
        Some(Day::Date { year: Some(year), month: Some(month), day }) => {
            civil::Date::new(year, month, day).ok().context("there is no such date")?
        }
        Some(Day::Date { month, day, .. }) => {
            let is_named =
                |date: &civil::Date| date.day() == day && month.is_none_or(|month| month == date.month());
            // Today's date with an hour that has gone is a slip, not a plan for next year.
            coming.take(9 * 366).find(is_named).context("there is no such date")?
        }
    };
    moment(date, second, now)
}

fn of_next_week(weekday: Weekday, today: civil::Date) -> Result<civil::Date> {
    Ok(today.nth_weekday(1, Weekday::Monday)?.checked_add(weekday.to_monday_zero_offset().days())?)
}

/// A single time on the wall, which a clock change may have skipped or doubled.
pub fn moment(date: civil::Date, second: i32, now: &ZonedDateTime) -> Result<Timestamp> {
    let local = on_the_wall(date, second);
    let found = now.time_zone().to_ambiguous_timestamp(local);
    let shown = local.strftime("%H:%M on %-d %B");
    match found.offset() {
        AmbiguousOffset::Unambiguous { .. } => Ok(found.unambiguous()?),
        AmbiguousOffset::Gap { .. } => bail!("there is no {shown}: the clocks go forward then"),
        AmbiguousOffset::Fold { before, after } => {
            let (first, again) = (found.earlier()?, found.later()?);
            ensure!(
                first <= now.timestamp(),
                "{shown} comes twice, as the clocks go back. Give {} or {}, or say how long from now",
                first.display_with_offset(before),
                again.display_with_offset(after)
            );
            Ok(again)
        }
    }
}

/// Seconds from the start of the named day. Its night runs on into the next.
fn second(when: When) -> Result<i32> {
    use PartOfDay::{Afternoon, Evening, Morning, Night};
    let (hour, seconds) = match (when.clock, when.part) {
        (Some(Clock::Exact(second)), Some(Night)) if second < 6 * HOUR => return Ok(second + 24 * HOUR),
        (Some(Clock::Exact(second)), Some(part)) => {
            ensure!((part == Morning) == (second < 12 * HOUR), "that hour is not in that part of the day");
            return Ok(second);
        }
        (Some(Clock::Exact(second)), None) => return Ok(second),
        (Some(Clock::Dial { hour, seconds }), _) => (hour, seconds),
        (None, None | Some(Morning)) => return Ok(DEFAULT_SECOND),
        (None, Some(Afternoon)) => return Ok(15 * HOUR),
        (None, Some(Evening)) => return Ok(18 * HOUR),
        (None, Some(Night)) => return Ok(20 * HOUR),
    };
    let half_days = match when.part {
        Some(Morning) => 0,
        Some(Night) if hour % 12 < 6 => 2,
        Some(Evening) if hour == 12 => 2,
        Some(_) => 1,
        None if hour == 12 => 1,
        None if hour >= 7 && seconds.is_some() => 0,
        None => {
            let shown =
                on_the_wall(civil::Date::default(), hour * HOUR + seconds.unwrap_or(0)).strftime("%-I:%M");
            bail!("{shown} in the morning or the evening? Say it again with am or pm")
        }
    };
    Ok((hour % 12 + 12 * half_days) * HOUR + seconds.unwrap_or(0))
}

fn recurrence(days: Days, second: i32, now: &ZonedDateTime) -> Result<Repeat> {
    let today = now.date();
    let on = match days {
        Days::Weekdays(bits) => Dates::weekdays(bits),
        Days::Apart { days, first: None } => Dates::Apart { from: today, days },
        Days::Apart { days, first: Some(weekday) } => {
            let before = if second > second_of(now.time()) { today.yesterday()? } else { today };
            Dates::Apart { from: before.nth_weekday(1, weekday)?, days }
        }
        Days::Monthly(day) => Dates::Monthly { day: day.unwrap_or(today.day()) },
        Days::Yearly(date) => {
            let (month, day) = date.unwrap_or((today.month(), today.day()));
            civil::Date::new(2000, month, day).ok().context("there is no such date")?;
            Dates::Yearly { month, day }
        }
    };
    Ok(Repeat::Wall { on, second })
}
