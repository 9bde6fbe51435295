//! From a time as it was given to the moments that it means.

mod repeat;
mod spoken;
#[cfg(test)]
mod tests;

use anyhow::{Result, bail, ensure};
use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use omatron_grammar::time::{Day, Days, When};
use omatron_grammar::words;
use omatron_protocol::Error;
use omatron_protocol::action::job::Kind;
pub use repeat::Repeat;

use crate::wording;

const MAX_WHEN_BYTES: usize = 200;
const FURTHEST: SignedDuration = SignedDuration::from_hours(100 * 366 * 24);

#[derive(Debug, PartialEq)]
pub struct Plan {
    pub first: Timestamp,
    pub repeat: Option<Repeat>,
}

impl Plan {
    fn once(first: Timestamp) -> Self {
        Self { first, repeat: None }
    }

    fn repeating(repeat: Repeat, now: &ZonedDateTime) -> Result<Self> {
        let Some(first) = repeat.next_after(now)? else { bail!("that time never comes, or has passed") };
        Ok(Self { first, repeat: Some(repeat) })
    }
}

/// The zone is read afresh, since it may have changed while the service ran.
pub fn now() -> ZonedDateTime {
    let variable = std::env::var("TZ").ok();
    let zone = jiff::tz::TimeZone::try_system_with_tz_env(variable.as_deref().map(str::as_bytes));
    Timestamp::now().to_zoned_datetime(zone.unwrap_or(jiff::tz::TimeZone::UTC))
}

/// `recurrent` settles what the text leaves open, as in "Sun 10:00".
pub fn plan(when: &str, recurrent: Option<bool>, kind: Kind, now: &ZonedDateTime) -> Result<Plan, Error> {
    let checked = read(when.trim(), recurrent, kind, now).and_then(|plan| {
        let ahead = plan.first.duration_since(now.timestamp());
        ensure!(ahead.is_positive(), "{} has passed", wording::moment(plan.first, now));
        ensure!(ahead <= FURTHEST, "that is more than 100 years away");
        ensure!(
            recurrent != Some(true) || plan.repeat.is_some(),
            "{when:?} comes only once, so it cannot repeat"
        );
        Ok(plan)
    });
    checked.map_err(|error| Error::invalid(format!("{error:#}")))
}

fn read(when: &str, recurrent: Option<bool>, kind: Kind, now: &ZonedDateTime) -> Result<Plan> {
    ensure!(when.len() <= MAX_WHEN_BYTES, "a time may be at most {MAX_WHEN_BYTES} bytes long");
    ensure!(when.parse::<u64>().is_err(), "{when} what? Say \"in {when} minutes\" or \"at {when}\"");
    if let Some(moment) = iso(when, now) {
        return moment.map(Plan::once);
    }
    let as_asked = |plan: Plan, by_default: bool| {
        if recurrent.unwrap_or(by_default) { plan } else { Plan::once(plan.first) }
    };
    if let Some((days, second)) = days_and_clock(when, recurrent) {
        return Ok(as_asked(Plan::repeating(Repeat::weekly(days, second), now)?, days.count_ones() > 1));
    }
    // To systemd "daily" is midnight, which suits a backup and not a reminder.
    let is_shorthand =
        kind != Kind::Reminder && ["hourly", "daily", "weekly", "monthly", "yearly"].contains(&when);
    if let Some(said) = in_words(when).filter(|_| !is_shorthand) {
        let plan = spoken::resolve(said, recurrent == Some(true), now)?;
        ensure!(
            recurrent != Some(false) || plan.repeat.is_none(),
            "{when:?} repeats, but the job is to run once"
        );
        return Ok(plan);
    }
    let calendar = Repeat::Calendar(when.into());
    let plan = Plan::repeating(calendar.clone(), now)?;
    let comes_again = calendar.next_after(&plan.first.to_zoned_datetime(now.time_zone().clone()))?.is_some();
    Ok(if comes_again { as_asked(plan, true) } else { Plan::once(plan.first) })
}

/// "2027-03-01 15:00", with or without the time and an offset.
fn iso(when: &str, now: &ZonedDateTime) -> Option<Result<Timestamp>> {
    if let Ok(moment) = when.parse() {
        return Some(Ok(moment));
    }
    let local: DateTime = when.parse().ok()?;
    let second = if when.contains(':') { second_of(local.time()) } else { spoken::DEFAULT_SECOND };
    Some(spoken::moment(local.date(), second, now))
}

fn second_of(time: Time) -> i32 {
    time.duration_since(Time::midnight()).as_secs() as i32
}

/// "Mon-Fri 08:30", "Mon,Wed 18:00", and for what repeats, "8:30". Always the 24-hour clock.
fn days_and_clock(when: &str, recurrent: Option<bool>) -> Option<(u8, i32)> {
    let (days, clock) = when.rsplit_once(' ').or((recurrent == Some(true)).then_some(("mon-sun", when)))?;
    let second = second_of(Time::strptime("%H:%M", clock).ok()?);
    let weekday = |name: &str| Day::weekday_named(name.trim()).filter(|_| name.trim().len() == 3);
    let days = days.to_lowercase().replace("..", "-");
    let bits = days.split(',').try_fold(0, |bits, run| {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        Some(bits | Days::bits(weekday(first)?, weekday(last)?))
    });
    Some((bits?, second))
}

fn in_words(when: &str) -> Option<When> {
    // Splitting into words drops these marks, and with them an OnCalendar expression's meaning.
    if when.contains(['*', '/', '~']) || when.contains("..") {
        return None;
    }
    let split = words::split(when);
    let whole =
        |said: &[&str]| When::parse(said).filter(|&(_, used)| used == said.len()).map(|(when, _)| when);
    let said = words::texts(&split);
    whole(&said).or_else(|| whole(&[&["in"], &said[..]].concat()))
}
