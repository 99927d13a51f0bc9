//! A count over time.

use isrlab_engine::Time;
use isrlab_engine::packed::Packed;

/// Each time at which the count changed, with its new value.
#[derive(Default)]
pub(crate) struct Series(Packed<[i64; 2]>);

impl Series {
    /// Times must not fall.
    pub fn set(&mut self, at: Time, value: u64) {
        match self.0.last() {
            Some(last) if last[0] == at => self.0.get_mut(self.0.len() - 1)[1] = value as i64,
            _ => self.0.push([at, value as i64]),
        }
    }

    pub fn add(&mut self, at: Time, more: u64) {
        self.set(at, self.last() + more);
    }

    pub fn last(&self) -> u64 {
        self.0.last().map_or(0, |last| last[1] as u64)
    }

    pub fn at(&self, time: Time) -> u64 {
        self.0.count_up_to(0, time).checked_sub(1).map_or(0, |index| self.0.get(index)[1] as u64)
    }
}
