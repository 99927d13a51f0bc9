//! Serving writes: the min ISR check, duplicate detection, the append, and the wait of acks=all.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Broker;
use super::roles::Role;
use super::sessions::{Parked, Served};
use crate::config::Acks;
use crate::ctx::Ctx;
use crate::event::{Event, Traffic};
use crate::ids::{Epoch, Offset, PartitionIx, ProducerIx};
use crate::log::Log;
use crate::message::{Batch, ErrorCode, LogBatch, ProduceRequest, ProduceResult, Response, Sequence};
use crate::view::Metric;

/// How many of a producer's batches a replica remembers, and so how many may be in flight with idempotence.
const REMEMBERED_BATCHES: usize = 5;

/// One partition of a produce request.
#[derive(Clone, Debug)]
pub(super) struct AwaitedWrite {
    pub result: ProduceResult,
    /// The high watermark that it still waits for.
    awaits: Option<Offset>,
}

/// An idempotent producer's last batches in this log.
#[derive(Clone, Debug)]
pub(super) struct ProducerState {
    producer: ProducerIx,
    epoch: Epoch,
    /// First sequence, record count and base offset; newest first.
    recent: SmallVec<[(u32, u32, Offset); REMEMBERED_BATCHES]>,
}

impl ProducerState {
    fn from_log(producer: ProducerIx, log: &Log) -> Self {
        let own = log.batches_from(0).rev().filter(|stored| stored.batch.producer == producer);
        let newest: Vec<&LogBatch> = own.take(REMEMBERED_BATCHES).collect();
        let mut state = Self { producer, epoch: -1, recent: SmallVec::new() };
        newest.into_iter().rev().for_each(|stored| state.remember(stored));
        state
    }

    fn remember(&mut self, stored: &LogBatch) {
        let Some(Sequence { producer_epoch, first }) = stored.batch.sequence else { return };
        self.recent.truncate(if producer_epoch == self.epoch { REMEMBERED_BATCHES - 1 } else { 0 });
        self.recent.insert(0, (first, stored.batch.records.len() as u32, stored.base_offset));
        self.epoch = producer_epoch;
    }

    /// The base offset of the batch, if it is here already. A producer that is not known may start anywhere.
    fn check(&self, sequence: Sequence, count: u32) -> Result<Option<Offset>, ErrorCode> {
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

impl Broker {
    pub(super) fn serve_produce(&mut self, ctx: &mut Ctx, request: ProduceRequest) -> Served {
        let write = |(partition, batch): (PartitionIx, Rc<Batch>)| {
            let count = batch.records.len() as Offset;
            let result = self.append_as_leader(ctx, partition, batch, request.acks);
            let awaits = result.ok().filter(|_| request.acks == Acks::All).map(|base_offset| base_offset + count);
            AwaitedWrite { result: ProduceResult { partition, result, hint: None }, awaits }
        };
        let mut writes: Vec<AwaitedWrite> = request.batches.into_iter().map(write).collect();
        if request.acks == Acks::Zero {
            return if writes.iter().all(|write| write.result.result.is_ok()) {
                Served::Silence
            } else {
                Served::HangUp
            };
        }
        match self.settle_writes(ctx, &mut writes, false) {
            Some(response) => Served::Answer(response),
            None => Served::Park(Parked::Produce(writes), request.timeout),
        }
    }

    /// A produce request carries no leader epoch, so a deposed leader that has not heard still takes it.
    fn append_as_leader(
        &mut self,
        ctx: &mut Ctx,
        partition: PartitionIx,
        batch: Rc<Batch>,
        acks: Acks,
    ) -> Result<Offset, ErrorCode> {
        let slot = self.disk.slot(partition).ok_or(ErrorCode::NotLeaderOrFollower)?;
        let (replica, log) = (&mut self.replicas[slot], &mut self.disk.logs[slot]);
        let too_few = acks == Acks::All && replica.is_under_min_isr();
        let Role::Leader(leadership) = &mut replica.role else { return Err(ErrorCode::NotLeaderOrFollower) };
        let failures = &mut self.meters[Metric::FailedProduceRequestsPerSec];
        if too_few {
            *failures += 1;
            ctx.traffic(|| Traffic::Refused {
                leader: self.id,
                partition,
                isr: replica.state.isr.clone(),
                min_isr: replica.min_isr,
            });
            return Err(ErrorCode::NotEnoughReplicas);
        }
        let stored = LogBatch { base_offset: log.end_offset(), leader_epoch: replica.state.leader_epoch, batch };
        if let Some(sequence) = stored.batch.sequence {
            let (producers, producer) = (&mut leadership.producers, stored.batch.producer);
            let index = producers.iter().position(|state| state.producer == producer).unwrap_or_else(|| {
                producers.push(ProducerState::from_log(producer, log));
                producers.len() - 1
            });
            let earlier =
                producers[index].check(sequence, stored.batch.records.len() as u32).inspect_err(|_| *failures += 1)?;
            if let Some(base_offset) = earlier {
                self.advance_watermark(ctx, slot);
                return Ok(base_offset);
            }
            producers[index].remember(&stored);
        }
        let base_offset = stored.base_offset;
        ctx.traffic(|| Traffic::Appended { broker: self.id, partition, batch: stored.clone(), as_leader: true });
        log.append(stored, ctx.now, &replica.config);
        self.stir(slot);
        self.advance_watermark(ctx, slot);
        Ok(base_offset)
    }

    /// The response, once no write waits any more. None of the errors here undoes the append.
    pub(super) fn settle_writes(&self, ctx: &Ctx, writes: &mut [AwaitedWrite], expired: bool) -> Option<Response> {
        for write in writes.iter_mut() {
            let Some(slot) = self.disk.slot(write.result.partition) else { continue };
            let replica = &self.replicas[slot];
            if let Some(awaited) = write.awaits {
                let error = match replica.leadership() {
                    None => Some(ErrorCode::NotLeaderOrFollower),
                    Some(leadership) if self.disk.logs[slot].high_watermark() >= awaited => {
                        let members =
                            replica.state.isr.len().max(leadership.proposed_isr.as_ref().map_or(0, |isr| isr.len()));
                        (members < replica.min_isr).then_some(ErrorCode::NotEnoughReplicasAfterAppend)
                    }
                    Some(_) if expired => Some(ErrorCode::RequestTimedOut),
                    Some(_) => continue,
                };
                (write.awaits, write.result.result) = (None, error.map_or(write.result.result, Err));
            }
            if write.result.result == Err(ErrorCode::NotLeaderOrFollower) {
                write.result.hint = replica.leader_hint(ctx);
            }
        }
        writes
            .iter()
            .all(|write| write.awaits.is_none())
            .then(|| Response::Produce(writes.iter().map(|write| write.result).collect()))
    }

    /// Moves the log start up to the high watermark; followers learn of it from their fetches. False if it does not lead.
    pub fn delete_records(&mut self, ctx: &mut Ctx, partition: PartitionIx) -> bool {
        let leads = |slot: &usize| self.replicas.get(*slot).is_some_and(|replica| replica.leadership().is_some());
        let Some(slot) = self.disk.slot(partition).filter(leads) else { return false };
        let log = &mut self.disk.logs[slot];
        log.delete_before(log.high_watermark());
        ctx.emit(Event::RecordsDeleted { broker: self.id, partition, log_start: log.start_offset() });
        self.stir(slot);
        true
    }
}
