//! A set of records, at a bit for each.

use isrlab_engine::{Batch, ProducerIx, RecordRef};

/// By producer.
#[derive(Clone, Default)]
pub(crate) struct RecordSet(Vec<Vec<u64>>);

impl RecordSet {
    pub fn contains(&self, RecordRef { producer, id }: RecordRef) -> bool {
        let word = self.0.get(producer.index()).and_then(|words| words.get(id as usize / 64));
        word.is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, RecordRef { producer, id }: RecordRef) -> bool {
        let (index, bit) = (id as usize / 64, 1 << (id % 64));
        if self.0.get(producer.index()).is_none_or(|words| words.len() <= index) {
            self.0.resize(self.0.len().max(producer.index() + 1), Vec::new());
            self.0[producer.index()].resize(index + 1, 0);
        }
        let words = &mut self.0[producer.index()];
        let is_new = words[index] & bit == 0;
        words[index] |= bit;
        is_new
    }

    /// Returns how many are new. A batch that is retried for an hour has none, so that case is the quick one.
    pub fn insert_all(&mut self, batch: &Batch) -> u64 {
        let words = self.0.get(batch.producer.index()).map_or(&[][..], Vec::as_slice);
        if batch.records.iter().all(|id| words.get(*id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)) {
            return 0;
        }
        batch.record_refs().filter(|&record| self.insert(record)).count() as u64
    }

    pub fn remove(&mut self, record: RecordRef) {
        if self.contains(record) {
            self.0[record.producer.index()][record.id as usize / 64] ^= 1 << (record.id % 64);
        }
    }

    /// Those of one producer, by id.
    pub fn of(&self, producer: ProducerIx) -> impl Iterator<Item = RecordRef> {
        let count = self.0.get(producer.index()).map_or(0, |words| words.len() as u32 * 64);
        (0..count).map(move |id| RecordRef { producer, id }).filter(|&record| self.contains(record))
    }
}
