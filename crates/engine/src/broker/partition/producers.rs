//! What a leader remembers of idempotent producers, to tell a retry from a new batch.

use smallvec::SmallVec;

use crate::batch::{LogBatch, Sequence};
use crate::config::REMEMBERED_BATCHES;
use crate::ids::{Epoch, Offset};
use crate::log::Log;
use crate::message::ErrorCode;

/// An idempotent producer's last batches in this log.
#[derive(Clone, Debug)]
pub(crate) struct ProducerState {
    pub producer_id: u32,
    epoch: Epoch,
    /// First sequence, record count and base offset; newest first.
    recent: SmallVec<[(u32, u32, Offset); REMEMBERED_BATCHES]>,
}

impl ProducerState {
    pub fn from_log(producer_id: u32, log: &Log) -> Self {
        let own = log
            .scan_from(0)
            .rev()
            .filter(|stored| stored.batch.sequence.is_some_and(|sequence| sequence.producer_id == producer_id));
        let newest: Vec<LogBatch> = own.take(REMEMBERED_BATCHES).collect();
        let mut state = Self { producer_id, epoch: -1, recent: SmallVec::new() };
        newest.iter().rev().for_each(|stored| state.remember(stored));
        state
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
