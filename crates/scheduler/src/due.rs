//! What the passing of time does to a job.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::calendar::Repeat;
use crate::job::{Halt, Job, zone_name};

/// Less than this is not called late.
pub const GRACE: SignedDuration = SignedDuration::from_secs(30);
const DEFAULT_CATCH_UP_SECONDS: u64 = 3600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// It is to be shown or run, for this moment.
    Fire(Timestamp),
    Missed(Timestamp),
    /// Its last run is still going.
    Overlap,
    /// The service ended during its last run, which is not tried again.
    Interrupted,
    ExpiresSoon,
    Expired,
}

/// Brings the job up to `now`. `is_running` says whether this process is running it.
pub fn advance(job: &mut Job, is_running: bool, now: &ZonedDateTime) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    if job.running && !is_running {
        job.running = false;
        events.push(Event::Interrupted);
    }
    if job.halt.is_some() {
        return Ok(events);
    }
    if job.expires.is_some_and(|expires| expires <= now.timestamp()) {
        job.halt = Some(Halt::Expired);
        events.push(Event::Expired);
        return Ok(events);
    }
    if job.next_deadline().is_some_and(|notice| notice <= now.timestamp()) {
        job.warned_of_expiry = true;
        events.push(Event::ExpiresSoon);
    }
    let passed = job.due.filter(|&due| due <= now.timestamp());
    if let Some(due) = passed {
        events.extend(if is_running { vec![Event::Overlap] } else { catch_up(job, due, now)? });
        job.running |= !job.is_alert() && matches!(events.last(), Some(Event::Fire(_)));
    }
    if passed.is_some() || has_moved(job, now) {
        job.due = next_after(job.repeat.as_ref(), now)?;
        job.zone = zone_name(now);
    }
    Ok(events)
}

/// It repeats, and the machine is now in another time zone.
pub fn has_moved(job: &Job, now: &ZonedDateTime) -> bool {
    job.repeat.is_some() && job.halt.is_none() && job.zone != zone_name(now)
}

pub fn next_after(repeat: Option<&Repeat>, now: &ZonedDateTime) -> Result<Option<Timestamp>> {
    repeat.map_or(Ok(None), |repeat| repeat.next_after(now))
}

/// However many times have passed, it fires once at most.
fn catch_up(job: &Job, due: Timestamp, now: &ZonedDateTime) -> Result<Vec<Event>> {
    let seconds = job.catch_up.unwrap_or(DEFAULT_CATCH_UP_SECONDS).min(u32::MAX.into());
    let earliest = now.saturating_sub(SignedDuration::from_secs(seconds as i64).max(GRACE));
    if job.is_alert() || due >= earliest.timestamp() {
        return Ok(vec![Event::Fire(due)]);
    }
    let recent = next_after(job.repeat.as_ref(), &earliest)?.filter(|&recent| recent <= now.timestamp());
    Ok([Event::Missed(due)].into_iter().chain(recent.map(Event::Fire)).collect())
}

#[cfg(test)]
mod tests {
    use omatron_protocol::action::job::Kind;

    use super::Event::*;
    use super::*;
    use crate::calendar;

    fn at(time: &str) -> ZonedDateTime {
        format!("2027-{time}[Europe/Berlin]").parse().unwrap()
    }

    fn job(kind: Kind, when: &str) -> Job {
        let now = at("01-01T08:00");
        Job::new(kind, "x", when, calendar::plan(when, None, kind, &now).unwrap(), &now)
    }

    #[test]
    fn a_reminder_missed_for_days_fires_once() {
        let (mut job, now) = (job(Kind::Reminder, "every day at 9am"), at("01-05T12:00"));
        assert_eq!(advance(&mut job, false, &now).unwrap(), [Fire(at("01-01T09:00").timestamp())]);
        assert_eq!(advance(&mut job, false, &now).unwrap(), []);
        assert_eq!(job.due, Some(at("01-06T09:00").timestamp()));
    }

    #[test]
    fn a_routine_runs_late_only_within_its_window() {
        let first = at("01-01T09:00").timestamp();
        for (now, events) in [
            ("01-01T08:59", vec![]),
            ("01-01T09:59", vec![Fire(first)]),
            ("01-01T10:01", vec![Missed(first)]),
            ("01-04T09:30", vec![Missed(first), Fire(at("01-04T09:00").timestamp())]),
        ] {
            assert_eq!(
                advance(&mut job(Kind::Routine, "every day at 9am"), false, &at(now)).unwrap(),
                events
            );
        }
    }

    #[test]
    fn a_run_is_neither_doubled_nor_repeated() {
        let mut job = job(Kind::Routine, "every 5 minutes");
        advance(&mut job, false, &at("01-01T08:05")).unwrap();
        assert_eq!(advance(&mut job, true, &at("01-01T08:10")).unwrap(), [Overlap]);
        assert_eq!(advance(&mut job, false, &at("01-01T08:11")).unwrap(), [Interrupted]);
    }

    #[test]
    fn a_repeating_task_warns_and_then_expires() {
        let mut job = job(Kind::Task, "every year on December 1");
        assert_eq!(job.wake(), Some(at("03-25T08:00").timestamp()));
        assert_eq!(advance(&mut job, false, &at("03-25T08:00")).unwrap(), [ExpiresSoon]);
        assert_eq!(job.wake(), job.expires);
        assert_eq!(advance(&mut job, false, &at("12-01T09:00")).unwrap(), [Expired]);
        assert_eq!(job.wake(), None);
    }

    #[test]
    fn only_a_repeating_job_follows_the_machine_to_another_zone() {
        let now = at("01-01T08:30").in_tz("America/New_York").unwrap();
        for (when, due) in [("every day at 9am", "01-01T15:00"), ("at 9am", "01-01T09:00")] {
            let mut job = job(Kind::Reminder, when);
            assert_eq!(advance(&mut job, false, &now).unwrap(), []);
            assert_eq!(job.due, Some(at(due).timestamp()));
        }
    }
}
