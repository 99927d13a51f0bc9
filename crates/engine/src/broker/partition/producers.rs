//! What a leader remembers of idempotent producers, to tell a retry from a new batch.

use smallvec::SmallVec;

use crate::batch::{LogBatch, Sequence};
use crate::config::REMEMBERED_BATCHES;
use crate::ids::{Epoch, Offset};
use crate::log::Log;
use crate::message::ErrorCode;
use crate::sorted_map::SortedMap;

/// A new leader reads its log backwards only as far as the producers that write to it need, and no part twice.
#[derive(Clone, Debug, Default)]
pub(crate) struct Producers {
    by_id: SortedMap<u32, ProducerState>,
    /// Where the part of the log that has been read begins.
    read_from: Option<Offset>,
}

impl Producers {
    pub fn state(&mut self, producer_id: u32, log: &Log) -> &mut ProducerState {
        if !self.by_id.entry(producer_id).is_complete {
            for stored in log.scan_back_from(self.read_from.unwrap_or(log.end_offset())) {
                self.read_from = Some(stored.base_offset);
                let Some(sequence) = stored.batch.sequence else { continue };
                let state = self.by_id.entry(sequence.producer_id);
                state.recall(sequence, &stored);
                if state.is_complete && sequence.producer_id == producer_id {
                    break;
                }
            }
        }
        let state = self.by_id.entry(producer_id);
        state.is_complete = true;
        state
    }
}

/// An idempotent producer's last batches in this log.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProducerState {
    epoch: Epoch,
    /// First sequence, record count and base offset; newest first.
    recent: SmallVec<[(u32, u32, Offset); REMEMBERED_BATCHES]>,
    /// No older batch matters.
    is_complete: bool,
}

impl ProducerState {
    /// Takes in a batch that is older than those it knows.
    fn recall(&mut self, sequence: Sequence, stored: &LogBatch) {
        self.is_complete |= !self.recent.is_empty() && sequence.producer_epoch != self.epoch;
        if !self.is_complete {
            self.recent.push((sequence.first, stored.batch.records.len() as u32, stored.base_offset));
            (self.epoch, self.is_complete) = (sequence.producer_epoch, self.recent.len() == REMEMBERED_BATCHES);
        }
    }

    pub fn remember(&mut self, stored: &LogBatch) {
        let Some(Sequence { producer_epoch, first, .. }) = stored.batch.sequence else { return };
        self.recent.truncate(if producer_epoch == self.epoch { REMEMBERED_BATCHES - 1 } else { 0 });
        self.recent.insert(0, (first, stored.batch.records.len() as u32, stored.base_offset));
        self.epoch = producer_epoch;
    }

    /// The base offset of the batch, if it is here already. A producer that is not known may start anywhere.
    pub fn check(&self, sequence: Sequence, count: u32) -> Result<Option<Offset>, ErrorCode> {
        let Some(&(last_first, last_count, _)) = self.recent.first() else { return Ok(None) };
        if sequence.producer_epoch < self.epoch {
            return Err(ErrorCode::InvalidProducerEpoch);
        }
        let same_epoch = sequence.producer_epoch == self.epoch;
        match self.recent.iter().find(|known| same_epoch && (known.0, known.1) == (sequence.first, count)) {
            Some(&(.., base_offset)) => Ok(Some(base_offset)),
            None if sequence.first == if same_epoch { last_first + last_count } else { 0 } => Ok(None),
            None => Err(ErrorCode::OutOfOrderSequenceNumber),
        }
    }
}
