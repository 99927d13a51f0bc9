//! Records, in the batches that requests carry and logs hold.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::ids::{ConsumerIx, Epoch, Offset, ProducerIx, RecordId, RecordRef};
use crate::packed::Row;

pub(crate) const BATCH_HEADER_BYTES: u64 = 61;

/// What a record with a value of this size, no key and no headers adds to a batch.
pub(crate) fn record_bytes(value: u64) -> u64 {
    // The attributes, the timestamp and offset deltas, the key's length and the header count take a byte each.
    let body = 5 + varint_bytes(value) + value;
    varint_bytes(body) + body
}

/// The size of a batch of that many records, each with a value of this size.
pub fn batch_bytes(records: u64, value: u64) -> u64 {
    BATCH_HEADER_BYTES + records * record_bytes(value)
}

/// The producer's estimate of a batch of one such record, with its length and deltas at their longest.
pub(crate) fn lone_record_upper_bound(value: u64) -> u64 {
    BATCH_HEADER_BYTES + 23 + varint_bytes(value) + value
}

/// Kafka writes a length with seven bits to the byte, one of them a sign.
fn varint_bytes(length: u64) -> u64 {
    (u64::BITS - length.leading_zeros() + 1).div_ceil(7).into()
}

/// A producer's batch, shared by the requests and logs that hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// Whose application made the records. Who wrote them to a log is in `sequence`.
    pub producer: ProducerIx,
    /// Present with idempotence.
    pub sequence: Option<Sequence>,
    /// Never empty.
    pub records: SmallVec<[RecordId; 4]>,
    pub bytes: u32,
    /// In `__consumer_offsets`. No application made such a batch, so its `producer` and `records` name nothing.
    pub commit: Option<Rc<Commit>>,
}

/// What a group's consumer has committed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub consumer: ConsumerIx,
    /// Tells the topic from an earlier one of the same name.
    pub(crate) topic_deletions: u32,
    /// By partition number; `None` where it had no position.
    pub offsets: Vec<Option<CommittedOffset>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommittedOffset {
    /// The next to read.
    pub offset: Offset,
    /// Of the last record read, by which a later process finds out about a truncation.
    pub leader_epoch: Option<Epoch>,
}

impl Batch {
    /// The identity of each of its records, which is the same in every log that holds a copy.
    pub fn record_refs(&self) -> impl Iterator<Item = RecordRef> {
        self.records.iter().map(|&id| RecordRef { producer: self.producer, id })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// Each process of an idempotent producer has its own.
    pub producer_id: u32,
    pub producer_epoch: Epoch,
    pub first: u32,
}

/// A batch at its place in a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogBatch {
    pub base_offset: Offset,
    pub leader_epoch: Epoch,
    pub batch: Rc<Batch>,
}

impl LogBatch {
    /// One past its last offset.
    pub fn end_offset(&self) -> Offset {
        self.base_offset + self.batch.records.len() as Offset
    }
}

impl Row for LogBatch {
    const WIDTH: usize = 8;

    /// It fits if its records' ids rise evenly, as those of an application's batch do.
    fn write(&self, numbers: &mut Vec<i64>) -> bool {
        let Batch { producer, sequence, ref records, bytes, ref commit } = *self.batch;
        let (first, step) = (records[0], records.get(1).map_or(0, |second| second.wrapping_sub(records[0])));
        numbers.extend_from_slice(&[
            sequence.map_or(0, |it| i64::from(it.producer_id) + 1) << 16 | i64::from(producer.0),
            self.base_offset,
            (i64::from(self.leader_epoch) << 32) + sequence.map_or(0, |it| it.producer_epoch.into()),
            sequence.map_or(0, |it| it.first.into()),
            first.into(),
            step.into(),
            records.len() as i64,
            bytes.into(),
        ]);
        commit.is_none() && records.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step)
    }

    fn read(numbers: &[i64]) -> Self {
        let sequence = (numbers[0] >> 16 > 0).then(|| Sequence {
            producer_id: ((numbers[0] >> 16) - 1) as u32,
            producer_epoch: numbers[2] as Epoch,
            first: numbers[3] as u32,
        });
        let records = (0..numbers[6]).map(|index| (numbers[4] + index * numbers[5]) as RecordId).collect();
        let batch = Batch {
            producer: ProducerIx(numbers[0] as u16),
            sequence,
            records,
            bytes: numbers[7] as u32,
            commit: None,
        };
        Self { base_offset: numbers[1], leader_epoch: (numbers[2] >> 32) as Epoch, batch: Rc::new(batch) }
    }

    fn keys(&self) -> [i64; 2] {
        [self.base_offset, self.end_offset()]
    }
}

/// Where a leader epoch ends in some replica's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EpochEnd {
    pub epoch: Epoch,
    pub end_offset: Offset,
}
