//! One record as the ledger keeps it, and how such records are packed.

use isrlab_engine::packed::Row;
use isrlab_engine::{MILLISECOND, NEVER, PartitionIx, ProducerIx, RecordId, RecordRef, Time};

/// In a calm stretch no record waits longer than this for its acknowledgement, nor for the next record.
const CALM: Time = 500 * MILLISECOND;

/// What the application was told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Pending,
    Acked,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub sent: Time,
    /// When the application was told its fate; `NEVER` while it is pending.
    pub settled: Time,
    /// While it is missing: when it last left the leader's log, or `sent` if it was never there.
    pub(super) left: Time,
    pub partition: PartitionIx,
    /// In the leader's log.
    pub copies: u32,
    pub fate: Fate,
    pub deleted: bool,
    /// One past the highest id among its producer's records that lie before its first copy in the leader's log.
    pub(super) follows: RecordId,
}

impl Record {
    pub(super) fn new(sent: Time, partition: PartitionIx) -> Self {
        Self { sent, settled: NEVER, left: sent, partition, copies: 0, fate: Fate::Pending, deleted: false, follows: 0 }
    }

    pub(super) fn is_missing(&self) -> bool {
        self.copies == 0 && !self.deleted
    }

    /// Since when it has been both acknowledged and absent from the leader's log, if it is.
    pub fn lost_at(&self) -> Option<Time> {
        (self.fate == Fate::Acked && self.is_missing()).then(|| self.left.max(self.settled))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Named(pub RecordRef, pub Record);

impl Row for Named {
    const WIDTH: usize = 8;

    /// A pending record is about to change, so it is not worth packing.
    fn write(&self, numbers: &mut Vec<i64>) -> bool {
        let Self(name, record) = self;
        numbers.extend_from_slice(&[
            name.producer.0.into(),
            name.id.into(),
            record.sent,
            record.settled - record.sent,
            if record.is_missing() { record.left - record.sent } else { 0 },
            record.partition.0.into(),
            i64::from(record.copies) << 2 | i64::from(record.deleted) << 1 | i64::from(record.fate == Fate::Acked),
            record.follows.into(),
        ]);
        record.fate != Fate::Pending
    }

    fn read(numbers: &[i64]) -> Self {
        let (sent, flags) = (numbers[2], numbers[6]);
        let record = Record {
            sent,
            settled: sent + numbers[3],
            left: sent + numbers[4],
            partition: PartitionIx(numbers[5] as u32),
            copies: (flags >> 2) as u32,
            fate: if flags & 1 == 1 { Fate::Acked } else { Fate::Failed },
            deleted: flags & 2 != 0,
            follows: numbers[7] as RecordId,
        };
        Self(RecordRef { producer: ProducerIx::new(numbers[0] as usize), id: numbers[1] as RecordId }, record)
    }

    /// Of a calm stretch, in which all was acknowledged at once and kept: each producer's first and last record.
    fn outline(chunk: &[Self]) -> Vec<Self> {
        let (mut ends, mut previous) = (Vec::<[usize; 2]>::new(), chunk[0].1.sent);
        for (index, Self(name, record)) in chunk.iter().enumerate() {
            let is_calm = record.fate == Fate::Acked
                && !record.is_missing()
                && record.settled - record.sent <= CALM
                && record.sent - std::mem::replace(&mut previous, record.sent) <= CALM;
            match ends.iter().position(|ends| chunk[ends[0]].0.producer == name.producer) {
                Some(own) if is_calm && chunk[ends[own][1]].1.settled <= record.settled => ends[own][1] = index,
                None if is_calm && ends.len() < chunk.len() / 8 => ends.push([index; 2]),
                _ => return Vec::new(),
            }
        }
        let is_end = |index: usize| ends.as_flattened().contains(&index);
        (0..chunk.len()).filter(|&index| is_end(index)).map(|index| chunk[index]).collect()
    }
}
