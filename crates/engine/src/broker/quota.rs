//! A broker's budget for throttled replication, on the leader's side or the follower's.

use crate::ids::{SECOND, Time};

/// `replication.quota.window.num` and `replication.quota.window.size.seconds`.
const WINDOWS: usize = 11;
const WINDOW: Time = SECOND;

/// The rate is the bytes in the samples that are kept, over the time since the oldest of them began. So a broker that
/// has sent little for a while may send ten seconds' worth at once.
#[derive(Clone, Debug, Default)]
pub(super) struct Quota {
    /// Bytes a second, while a throttle is set.
    pub limit: Option<u64>,
    /// A ring, with one more than `WINDOWS` for the sample that reaches back past them.
    samples: Vec<Sample>,
    current: usize,
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    began: Time,
    last: Time,
    bytes: u64,
}

impl Sample {
    fn empty(now: Time) -> Self {
        Self { began: now, last: now, bytes: 0 }
    }
}

impl Quota {
    /// Even no bytes count, since they lengthen the time that the rate is taken over.
    pub fn record(&mut self, now: Time, bytes: u64) {
        if self.samples.get(self.current).is_none_or(|sample| now - sample.began >= WINDOW) {
            self.current = if self.samples.is_empty() { 0 } else { (self.current + 1) % (WINDOWS + 1) };
            match self.samples.get_mut(self.current) {
                Some(sample) => *sample = Sample::empty(now),
                None => self.samples.push(Sample::empty(now)),
            }
        }
        let sample = &mut self.samples[self.current];
        (sample.last, sample.bytes) = (now, sample.bytes + bytes);
    }

    /// As on a leader whose followers have long been fetching.
    pub fn assume_idle_since_before_time_zero(&mut self) {
        (1..=WINDOWS as Time).rev().for_each(|ago| self.record(-ago * WINDOW, 0));
    }

    pub fn is_exceeded(&mut self, now: Time) -> bool {
        let Some(limit) = self.limit else { return false };
        let (mut bytes, mut oldest) = (0, now - WINDOW);
        for sample in &mut self.samples {
            if now - sample.last >= WINDOWS as Time * WINDOW {
                *sample = Sample::empty(now);
            }
            (bytes, oldest) = (bytes + sample.bytes, oldest.min(sample.began));
        }
        u128::from(bytes) * SECOND as u128 > u128::from(limit) * (now - oldest) as u128
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_budget_allows_a_second_and_an_idle_one_its_whole_window() {
        let mut new = Quota { limit: Some(1000), ..Quota::default() };
        let mut idle = new.clone();
        idle.assume_idle_since_before_time_zero();
        [&mut new, &mut idle].into_iter().for_each(|quota| quota.record(0, 5000));
        assert_eq!([new.is_exceeded(0), new.is_exceeded(4 * SECOND), new.is_exceeded(5 * SECOND)], [true, true, false]);
        assert!(!idle.is_exceeded(0));
    }
}
