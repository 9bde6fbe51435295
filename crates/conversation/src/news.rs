//! Holds an agent's progress and results back until they talk over nobody. No I/O.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use omatron_protocol::text::shorten;

/// The silence after which nobody is about to go on.
const LULL: Duration = Duration::from_millis(900);
const BETWEEN_PROGRESS: Duration = Duration::from_secs(15);
const MOST_WAITING: usize = 16;
const LONGEST: usize = 6000;

#[derive(Clone, Debug, PartialEq)]
pub enum News {
    Progress(String),
    Result(String),
}

#[derive(Default)]
pub struct Newsroom {
    /// Only the latest is worth saying.
    progress: Option<String>,
    progress_told_at: Option<Instant>,
    results: VecDeque<String>,
}

impl Newsroom {
    pub fn add(&mut self, news: News) {
        match news {
            News::Progress(text) => self.progress = Some(shorten(&text, LONGEST)),
            News::Result(text) => {
                self.progress = None;
                self.results.push_back(shorten(&text, LONGEST));
                self.results.drain(..self.results.len().saturating_sub(MOST_WAITING));
            }
        }
    }

    /// `last_sound` is when either side last spoke.
    pub fn next(&mut self, now: Instant, last_sound: Instant) -> Option<News> {
        if now - last_sound < LULL {
            return None;
        }
        if let Some(result) = self.results.pop_front() {
            return Some(News::Result(result));
        }
        let is_due = self.progress_told_at.is_none_or(|told| now - told >= BETWEEN_PROGRESS);
        let progress = self.progress.take_if(|_| is_due)?;
        self.progress_told_at = Some(now);
        Some(News::Progress(progress))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_waits_for_a_lull_and_progress_is_rationed() {
        let (start, mut newsroom) = (Instant::now(), Newsroom::default());
        let next = |newsroom: &mut Newsroom, at| newsroom.next(start + Duration::from_secs(at), start);
        ["a", "b"].into_iter().for_each(|text| newsroom.add(News::Progress(text.into())));
        assert_eq!(next(&mut newsroom, 0), None);
        assert_eq!(next(&mut newsroom, 1), Some(News::Progress("b".into())));
        newsroom.add(News::Progress("c".into()));
        assert_eq!(next(&mut newsroom, 2), None);
        newsroom.add(News::Result("done".into()));
        assert_eq!(next(&mut newsroom, 3), Some(News::Result("done".into())));
        assert_eq!(next(&mut newsroom, 60), None, "progress is stale once the result is in");
    }
}
