//! What waits for an engine that is connecting or behind.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use omatron_audio::SAMPLE_RATE;
use tokio::sync::Notify;

use super::Input;

/// Older sound is dropped: an order that arrives much later than it was given is a surprise.
const MOST_SAMPLES: usize = 5 * SAMPLE_RATE;
const MOST_MESSAGES: usize = 64;

/// Clones share one queue.
#[derive(Clone, Default)]
pub struct Inbox(Arc<(Mutex<Waiting>, Notify)>);

#[derive(Default)]
struct Waiting {
    inputs: VecDeque<Input>,
    samples: usize,
    messages: usize,
}

impl Inbox {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn push(&self, input: Input) {
        let mut waiting = self.waiting();
        if input == Input::Discard {
            while waiting.take(is_sound).is_some() {}
        }
        match &input {
            Input::Sound(samples) if samples.is_empty() => return,
            Input::Sound(samples) => waiting.samples += samples.len(),
            _ => waiting.messages += 1,
        }
        waiting.inputs.push_back(input);
        while waiting.samples > MOST_SAMPLES && waiting.take(is_sound).is_some() {}
        if waiting.messages > MOST_MESSAGES {
            waiting.take(|input| !is_sound(input));
        }
        self.0.1.notify_one();
    }

    pub async fn next(&self) -> Input {
        loop {
            if let Some(input) = self.waiting().take(|_| true) {
                return input;
            }
            self.0.1.notified().await;
        }
    }
}

impl Waiting {
    /// The oldest that is `wanted`.
    fn take(&mut self, wanted: impl Fn(&Input) -> bool) -> Option<Input> {
        let input = self.inputs.remove(self.inputs.iter().position(wanted)?)?;
        match &input {
            Input::Sound(samples) => self.samples -= samples.len(),
            _ => self.messages -= 1,
        }
        Some(input)
    }
}

fn is_sound(input: &Input) -> bool {
    matches!(input, Input::Sound(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hour_without_an_engine_keeps_seconds_and_a_mute_keeps_none() {
        let inbox = Inbox::default();
        inbox.push(Input::Context("kept".into()));
        (0..3600).for_each(|second| inbox.push(Input::Sound(vec![second as f32; SAMPLE_RATE])));
        assert_eq!(inbox.waiting().samples, MOST_SAMPLES);
        std::assert_matches!(&inbox.waiting().inputs[1], Input::Sound(oldest) if oldest[0] == 3595.0);
        inbox.push(Input::Discard);
        assert_eq!(inbox.waiting().inputs, [Input::Context("kept".into()), Input::Discard]);
    }
}
