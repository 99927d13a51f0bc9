//! Serving writes: the append, and the wait of acks=all.

use std::rc::Rc;

use super::connections::{AwaitedWrite, Parked, Served};
use super::partition::{Appended, Partition};
use super::state::Broker;
use crate::batch::Batch;
use crate::cause_log::Note;
use crate::config::Acks;
use crate::ctx::Ctx;
use crate::event::Event;
use crate::ids::{Offset, PartitionIx, ProducerIx};
use crate::message::{ErrorCode, ProduceRequest, ProduceResult, Response};
use crate::reason::FailureReason;
use crate::view::Metric;

impl Broker {
    pub(super) fn serve_produce(&mut self, ctx: &mut Ctx, request: ProduceRequest) -> Served {
        let write = |(partition, batch): (PartitionIx, Rc<Batch>)| {
            let (producer, count) = (batch.producer, batch.records.len() as Offset);
            let result = self.append(ctx, partition, batch, request.acks);
            result.err().into_iter().for_each(|error| self.note_error(ctx, producer, partition, error));
            let awaits = result.ok().filter(|_| request.acks == Acks::All).map(|base_offset| base_offset + count);
            AwaitedWrite { producer, result: ProduceResult { partition, result, hint: None }, awaits }
        };
        let mut writes: Vec<AwaitedWrite> = request.batches.into_iter().map(write).collect();
        if request.acks == Acks::Zero {
            let all_taken = writes.iter().all(|write| write.result.result.is_ok());
            return if all_taken { Served::Silence } else { Served::HangUp };
        }
        match self.settle_writes(ctx, &mut writes, false) {
            Some(response) => Served::Answer(response),
            None => Served::Park(Parked::Produce(writes), request.timeout),
        }
    }

    /// Returns the batch's base offset.
    pub(super) fn append(
        &mut self,
        ctx: &mut Ctx,
        id: PartitionIx,
        batch: Rc<Batch>,
        acks: Acks,
    ) -> Result<Offset, ErrorCode> {
        let place = self.partitions.position(id).ok_or(ErrorCode::NotLeaderOrFollower)?;
        let partition = &mut self.partitions[place];
        let Appended { base_offset, is_new } = partition.append_as_leader(ctx, batch, acks).inspect_err(|&error| {
            let is_expected = matches!(error, ErrorCode::NotLeaderOrFollower | ErrorCode::MessageTooLarge);
            self.meters[Metric::FailedProduceRequestsPerSec] += u64::from(!is_expected);
        })?;
        if is_new {
            self.connections.note_append(partition);
        }
        self.advance_watermark(ctx, place);
        Ok(base_offset)
    }

    /// The response, once no write waits any more. None of the errors here undoes the append.
    pub(super) fn settle_writes(&self, ctx: &mut Ctx, writes: &mut [AwaitedWrite], expired: bool) -> Option<Response> {
        for write in writes.iter_mut() {
            let partition = self.partitions.find(write.result.partition);
            if let Some(awaited) = write.awaits {
                let outcome = partition.map_or(Some(Err(ErrorCode::NotLeaderOrFollower)), |it| replicated(it, awaited));
                let Some(outcome) = outcome.or(expired.then_some(Err(ErrorCode::RequestTimedOut))) else { continue };
                (write.awaits, write.result.result) = (None, outcome.and(write.result.result));
                outcome
                    .err()
                    .into_iter()
                    .for_each(|it| self.note_error(ctx, write.producer, write.result.partition, it));
            }
            if write.result.result == Err(ErrorCode::NotLeaderOrFollower) {
                write.result.hint = partition.and_then(|partition| partition.leader_hint(ctx));
            }
        }
        let is_settled = writes.iter().all(|write| write.awaits.is_none());
        is_settled.then(|| Response::Produce(writes.iter().map(|write| write.result).collect()))
    }

    /// Tells the cause log what the broker knew when it decided on an error.
    fn note_error(&self, ctx: &mut Ctx, producer: ProducerIx, partition: PartitionIx, error: ErrorCode) {
        let broker = self.id;
        let reason = || match (error, self.partitions.find(partition)) {
            (ErrorCode::NotEnoughReplicas | ErrorCode::NotEnoughReplicasAfterAppend, Some(led)) => {
                FailureReason::TooFewInSync { leader: broker, isr: led.state.isr.clone(), min_isr: led.min_isr }
            }
            (ErrorCode::NotLeaderOrFollower, _) => FailureReason::NotLeader { broker, is_elected: false },
            (ErrorCode::RequestTimedOut, _) => FailureReason::NotReplicated { leader: broker },
            _ => FailureReason::Refused { broker },
        };
        ctx.note(|| Note::Answered { producer, partition, error, reason: reason() });
    }

    /// The partitions on which a request of this producer is waiting for followers.
    pub fn parked_writes(&self, producer: ProducerIx) -> Vec<PartitionIx> {
        let parked = self.connections.by_serial.iter().filter_map(|connection| match &connection.parked {
            Some((Parked::Produce(writes), _)) => Some(writes),
            _ => None,
        });
        let waiting = parked.flatten().filter(|write| write.producer == producer && write.awaits.is_some());
        waiting.map(|write| write.result.partition).collect()
    }

    /// Moves the log start up to the high watermark; followers learn of it from their fetches. False if it does not lead.
    pub fn delete_records(&mut self, ctx: &mut Ctx, id: PartitionIx) -> bool {
        let Some(partition) = self.partitions.find_mut(id).filter(|it| it.leadership().is_some()) else { return false };
        partition.log.delete_before(partition.log.high_watermark());
        partition.segments.delete_before(partition.log.start_offset());
        ctx.emit(Event::RecordsDeleted { broker: self.id, partition: id, log_start: partition.log.start_offset() });
        self.connections.note_change(partition);
        true
    }
}

/// How an acks=all write that ends at `offset` fares, or `None` while it must wait.
fn replicated(partition: &Partition, offset: Offset) -> Option<Result<(), ErrorCode>> {
    let Some(leadership) = partition.leadership() else { return Some(Err(ErrorCode::NotLeaderOrFollower)) };
    let members = partition.state.isr.len().max(leadership.proposed_isr.as_ref().map_or(0, |isr| isr.len()));
    let outcome = if members < partition.min_isr { Err(ErrorCode::NotEnoughReplicasAfterAppend) } else { Ok(()) };
    (partition.log.high_watermark() >= offset).then_some(outcome)
}
