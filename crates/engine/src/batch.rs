//! Records, in the batches that requests carry and logs hold.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::ids::{ConsumerIx, Epoch, Offset, ProducerIx, RecordId, RecordRef};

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

/// Where a leader epoch ends in some replica's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EpochEnd {
    pub epoch: Epoch,
    pub end_offset: Offset,
}
