//! Recurrences, as they are stored.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    /// Elapsed time, whatever the clock on the wall does.
    Interval { from: Timestamp, seconds: u32 },
    /// By the clock on the wall. `second` counts from the day's start, and may reach into the next day.
    Wall { on: Dates, second: i32 },
    /// A systemd OnCalendar expression.
    Calendar(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dates {
    /// Monday is 1.
    Weekdays(Vec<i8>),
    Apart {
        from: Date,
        days: u16,
    },
    /// A month that is too short has its last day instead.
    Monthly {
        day: i8,
    },
    Yearly {
        month: i8,
        day: i8,
    },
}

impl Dates {
    pub fn weekdays(bits: u8) -> Self {
        Self::Weekdays((1..=7).filter(|day| bits & (1 << (day - 1)) != 0).collect())
    }

    fn contains(&self, date: Date) -> bool {
        let is_day = |day: i8| date.day() == day.min(date.days_in_month());
        match *self {
            Self::Weekdays(ref days) => days.contains(&date.weekday().to_monday_one_offset()),
            Self::Apart { from, days } => {
                date >= from
                    && (date.duration_since(from).as_hours() / 24).checked_rem(days.into()) == Some(0)
            }
            Self::Monthly { day } => is_day(day),
            Self::Yearly { month, day } => date.month() == month && is_day(day),
        }
    }
}

pub fn on_the_wall(date: Date, second: i32) -> DateTime {
    date.to_datetime(Time::midnight()).saturating_add(SignedDuration::from_secs(second.into()))
}

impl Repeat {
    pub fn weekly(bits: u8, second: i32) -> Self {
        Self::Wall { on: Dates::weekdays(bits), second }
    }

    /// On the wall, a time that a clock change skips comes that much later, and one that it repeats comes once.
    pub fn next_after(&self, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
        Ok(match *self {
            Self::Interval { from, seconds } => {
                let step = i64::from(seconds.max(1));
                let passed = now.timestamp().duration_since(from).as_secs().max(0) / step;
                from.checked_add(SignedDuration::from_secs((passed + 1) * step)).ok()
            }
            Self::Wall { ref on, second } => {
                let dates = now.date().saturating_sub(1.day()).series(1.day()).take(u16::MAX.into());
                dates
                    .filter(|&date| on.contains(date))
                    .filter_map(|date| now.time_zone().to_timestamp(on_the_wall(date, second)).ok())
                    .find(|&moment| moment > now.timestamp())
            }
            Self::Calendar(ref expression) => ask_systemd(expression, now)?,
        })
    }
}

fn ask_systemd(expression: &str, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    let base = format!("--base-time=@{}", now.timestamp().as_second());
    let mut command = Command::new("systemd-analyze");
    command.args(["calendar", &base, "--", &expression.replace('\0', "?")]).env("LC_ALL", "C");
    let output = command.output().context("cannot run systemd-analyze to read the time")?;
    ensure!(
        output.status.success(),
        "{expression:?} is no time that I know. Try \"in 20 minutes\", \"tomorrow at 3pm\", \
         \"every weekday at 8:30\" or an OnCalendar expression"
    );
    let report = String::from_utf8_lossy(&output.stdout);
    let field = |name| report.lines().find_map(|line| line.trim().strip_prefix(name)).map(str::trim);
    match field("(in UTC):").or(field("Next elapse:")).context("systemd-analyze gave no next time")? {
        "never" => Ok(None),
        next => Ok(Some(TimeZone::UTC.to_timestamp(DateTime::strptime("%a %F %T UTC", next)?)?)),
    }
}
