//! Reads a capture stream so that it keeps in step with the graph's clock.

use std::cell::Cell;

use pipewire::stream::Stream;

use crate::SAMPLE_RATE;

/// Less than this is the resampler's rounding.
const LEAST_GAP: f64 = 48.0;
/// More than this is a suspend or a new device, which nothing would be in step with.
const LONGEST_GAP: f64 = SAMPLE_RATE as f64 / 2.0;

/// Fills each cycle that the stream missed with silence. One missed by only the microphone or only the
/// monitor would shift the echo, which then passes until the canceller has found it again.
#[derive(Default)]
pub(crate) struct Steady(Cell<Count>);

#[derive(Clone, Copy, Default)]
struct Count {
    ticks: Option<u64>,
    /// Samples that the clock has passed and the stream has not given.
    owed: f64,
}

impl Steady {
    pub fn read(&self, stream: &Stream) -> Vec<f32> {
        let time = stream.time().ok().filter(|time| time.rate().denom > 0);
        let mut samples = waiting(stream);
        if let Some(time) = time {
            let samples_a_tick =
                SAMPLE_RATE as f64 * f64::from(time.rate().num) / f64::from(time.rate().denom);
            let mut count = self.0.get();
            let gap = count.advance(time.ticks(), samples_a_tick, samples.len());
            samples.splice(..0, std::iter::repeat_n(0.0, gap));
            self.0.set(count);
        }
        samples
    }
}

impl Count {
    /// Gives the silence to add. A debt counts once it is seen twice, as a buffer may lag behind its time.
    fn advance(&mut self, ticks: u64, samples_a_tick: f64, given: usize) -> usize {
        if given == 0 {
            return 0;
        }
        let Some(passed) = self.ticks.replace(ticks).and_then(|last| ticks.checked_sub(last)) else {
            return 0;
        };
        let before = self.owed;
        self.owed += passed as f64 * samples_a_tick - given as f64;
        if self.owed.abs() > LONGEST_GAP {
            self.owed = 0.0;
        }
        let gap = Some(before.min(self.owed).round()).filter(|gap| *gap >= LEAST_GAP).unwrap_or_default();
        self.owed -= gap;
        gap as usize
    }
}

pub(crate) fn waiting(stream: &Stream) -> Vec<f32> {
    std::iter::from_fn(|| dequeue(stream)).flatten().collect()
}

fn dequeue(stream: &Stream) -> Option<Vec<f32>> {
    let mut buffer = stream.dequeue_buffer()?;
    let data = buffer.datas_mut().first_mut()?;
    let (offset, size) = (data.chunk().offset() as usize, data.chunk().size() as usize);
    let (samples, _) = data.data()?.get(offset..offset + size)?.as_chunks();
    Some(samples.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missed_cycle_is_filled_and_a_late_one_is_not() {
        let gaps = |reads: &[(u64, usize)]| {
            let mut count = Count::default();
            reads.iter().map(|&(cycle, given)| count.advance(cycle * 480, 1.0 / 3.0, given)).sum::<usize>()
        };
        assert_eq!(gaps(&[(1, 160), (2, 160), (4, 160), (5, 160), (6, 160)]), 160);
        assert_eq!(gaps(&[(1, 160), (3, 160), (4, 320), (5, 160)]), 0);
        assert_eq!(gaps(&[(1, 160), (9000, 160), (9001, 160)]), 0);
    }
}
