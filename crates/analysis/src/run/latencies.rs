//! How long acknowledgements took, with room only for the times that occur.

use isrlab_engine::Time;

/// A hash table of times, each with its count. A free slot has a count of 0.
#[derive(Clone, Default)]
pub(crate) struct Latencies {
    slots: Vec<(Time, u64)>,
    used: usize,
}

impl Latencies {
    pub fn add(&mut self, latency: Time, count: u64) {
        if 2 * self.used >= self.slots.len() {
            let larger = Self { slots: vec![(0, 0); (2 * self.slots.len()).max(16)], used: 0 };
            for (latency, count) in std::mem::replace(self, larger).slots.into_iter().filter(|slot| slot.1 > 0) {
                self.add(latency, count);
            }
        }
        let mask = self.slots.len() - 1;
        let mut index = ((latency as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask;
        while self.slots[index].1 > 0 && self.slots[index].0 != latency {
            index = (index + 1) & mask;
        }
        self.used += usize::from(self.slots[index].1 == 0);
        self.slots[index] = (latency, self.slots[index].1 + count);
    }

    /// Of all of `tables` together, by the nearest rank. It settles a byte of the answer in each pass, and sorts nothing.
    pub fn percentile(tables: &[Self], percent: u64) -> Option<Time> {
        let (mut found, mut rank) = (0, None);
        // No run is as long as 2^40 microseconds.
        for shift in [32, 24, 16, 8, 0] {
            let mut counts = [0; 256];
            for table in tables {
                for &(latency, count) in table.slots.iter().filter(|slot| slot.0 >> shift >> 8 == found) {
                    counts[(latency >> shift & 0xff) as usize] += count;
                }
            }
            let rank = rank.get_or_insert((counts.iter().sum::<u64>() * percent).div_ceil(100).saturating_sub(1));
            let byte = counts.iter().position(|&count| rank.checked_sub(count).map(|rest| *rank = rest).is_none())?;
            found = found << 8 | byte as Time;
        }
        Some(found)
    }
}
