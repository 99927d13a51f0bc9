//! A producer's batches for one partition, and their sequence numbers.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::batch::{BATCH_HEADER_BYTES, Batch, Sequence, record_bytes};
use crate::ids::{Epoch, ProducerIx, RecordId, Time};

/// Rises in the order of the records: how many batches were begun before, and where in that batch a split part began.
pub(super) type BatchId = (u64, usize);

#[derive(Clone, Debug)]
pub(super) struct Pending {
    pub id: BatchId,
    pub batch: Rc<Batch>,
    pub created: Time,
    /// Failed attempts so far.
    pub attempts: u32,
    /// When its linger or its backoff ends.
    pub ready_at: Time,
    /// The leader epoch of its last attempt; a newer one cuts the backoff short. `None` while it still takes records.
    pub leader_epoch: Option<Epoch>,
    /// Its sequence number changed after it was last sent.
    pub renumbered: bool,
    /// It is a part of a batch that a broker found too large.
    pub is_split: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct PartitionQueue {
    pub waiting: VecDeque<Pending>,
    pub in_flight: Vec<Pending>,
    /// Whether it is on the producer's list of queues to look at.
    pub listed: bool,
    producer_id: u32,
    producer_epoch: Epoch,
    next_sequence: u32,
    /// One past the last sequence number acknowledged.
    next_to_ack: u32,
    /// One past the last sequence number of a batch that expired unanswered, so may or may not be in the log.
    unresolved: Option<u32>,
}

impl Pending {
    pub fn new(id: BatchId, producer: ProducerIx, now: Time, linger: Time) -> Self {
        let batch = Batch {
            producer,
            sequence: None,
            records: Default::default(),
            bytes: BATCH_HEADER_BYTES as u32,
            commit: None,
        };
        Self {
            id,
            batch: Rc::new(batch),
            created: now,
            attempts: 0,
            ready_at: now + linger,
            leader_epoch: None,
            renumbered: false,
            is_split: false,
        }
    }

    pub fn has_room(&self, record_size: u64, batch_size: u64) -> bool {
        self.leader_epoch.is_none() && u64::from(self.batch.bytes) + record_bytes(record_size) <= batch_size
    }

    pub fn add(&mut self, record: RecordId, record_size: u64) {
        let batch = Rc::make_mut(&mut self.batch);
        batch.records.push(record);
        batch.bytes = (u64::from(batch.bytes) + record_bytes(record_size)).min(u32::MAX.into()) as u32;
    }

    /// Its records in batches of at most `size` bytes, which keep their sequence numbers and take no more records.
    pub fn split(&self, record_size: u64, size: u64) -> Vec<Self> {
        let each = (size.saturating_sub(BATCH_HEADER_BYTES) / record_bytes(record_size)).max(1) as usize;
        let part = |(index, records): (usize, &[RecordId])| {
            let skipped = index * each;
            let sequence = self.batch.sequence.map(|whole| Sequence { first: whole.first + skipped as u32, ..whole });
            let bytes = (BATCH_HEADER_BYTES + records.len() as u64 * record_bytes(record_size)) as u32;
            let batch = Rc::new(Batch {
                producer: self.batch.producer,
                sequence,
                records: records.into(),
                bytes,
                commit: None,
            });
            Self { id: (self.id.0, self.id.1 + skipped), batch, attempts: 0, is_split: true, ..*self }
        };
        self.batch.records.chunks(each).enumerate().map(part).collect()
    }

    fn sequence_end(&self) -> Option<u32> {
        self.batch.sequence.map(|sequence| sequence.first + self.batch.records.len() as u32)
    }
}

impl PartitionQueue {
    pub fn new(producer_id: u32) -> Self {
        Self { producer_id, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.in_flight.is_empty()
    }

    /// With idempotence, a retry waits until it is the oldest unanswered batch, and a new batch until any doubt
    /// about an expired one is settled.
    pub fn may_send_first(&self) -> bool {
        self.waiting.front().is_some_and(|first| match first.batch.sequence {
            Some(_) => self.in_flight.iter().all(|sent| sent.id > first.id),
            None => self.unresolved.is_none(),
        })
    }

    pub fn take_first(&mut self, idempotent: bool, leader_epoch: Epoch) -> Option<Pending> {
        let mut first = self.waiting.pop_front()?;
        if idempotent && first.batch.sequence.is_none() {
            self.number(&mut first);
        }
        (first.leader_epoch, first.renumbered) = (Some(leader_epoch), false);
        Some(first)
    }

    fn number(&mut self, pending: &mut Pending) {
        Rc::make_mut(&mut pending.batch).sequence = Some(Sequence {
            producer_id: self.producer_id,
            producer_epoch: self.producer_epoch,
            first: self.next_sequence,
        });
        self.next_sequence += pending.batch.records.len() as u32;
    }

    /// Without idempotence a retry simply goes to the front, which is how records get reordered.
    pub fn put_back(&mut self, pending: Pending) {
        let older =
            self.waiting.iter().take_while(|other| pending.batch.sequence.is_some() && other.id < pending.id).count();
        self.waiting.insert(older, pending);
    }

    pub fn note_acked(&mut self, pending: &Pending) {
        self.next_to_ack = self.next_to_ack.max(pending.sequence_end().unwrap_or(0));
    }

    pub fn note_expired(&mut self, pending: &Pending) {
        if pending.attempts > 0 {
            self.unresolved = self.unresolved.max(pending.sequence_end());
        }
    }

    /// Whether OUT_OF_ORDER_SEQUENCE_NUMBER for this batch shows a real gap, rather than an older batch still to come.
    pub fn shows_gap(&self, pending: &Pending) -> bool {
        let first = pending.batch.sequence.map(|sequence| sequence.first);
        match self.unresolved {
            None => !pending.renumbered && first == Some(self.next_to_ack),
            unresolved => first == unresolved,
        }
    }

    /// Once nothing numbered is left, any doubt is settled: either all was acknowledged, or it starts afresh.
    pub fn resolve(&mut self) {
        let is_drained =
            self.in_flight.is_empty() && self.waiting.front().is_none_or(|first| first.batch.sequence.is_none());
        if is_drained && self.unresolved.take().is_some() && self.next_to_ack != self.next_sequence {
            self.bump_epoch();
        }
    }

    /// Numbers the unanswered batches from 0 in a new producer epoch. The application never hears of the gap.
    pub fn bump_epoch(&mut self) {
        (self.producer_epoch, self.next_sequence, self.next_to_ack, self.unresolved) =
            (self.producer_epoch + 1, 0, 0, None);
        let (mut waiting, mut in_flight) = (std::mem::take(&mut self.waiting), std::mem::take(&mut self.in_flight));
        let mut numbered: Vec<&mut Pending> =
            waiting.iter_mut().chain(&mut in_flight).filter(|p| p.batch.sequence.is_some()).collect();
        while let Some(oldest) = (0..numbered.len()).min_by_key(|&index| numbered[index].id) {
            let pending = numbered.swap_remove(oldest);
            self.number(pending);
            pending.renumbered = true;
        }
        (self.waiting, self.in_flight) = (waiting, in_flight);
    }
}
