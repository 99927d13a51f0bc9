//! The group coordinator: the leader of a partition of `__consumer_offsets`, which keeps commits as records in it.

use std::rc::Rc;

use super::connections::{Parked, Served};
use super::state::Broker;
use crate::batch::{BATCH_HEADER_BYTES, Batch, Commit, CommittedOffset};
use crate::config::Acks;
use crate::ctx::Ctx;
use crate::ids::{ConsumerIx, Offset, PartitionIx, ProducerIx, SECOND, Time};
use crate::message::{ErrorCode, Response};

/// `offsets.commit.timeout.ms`.
const COMMIT_TIMEOUT: Time = 5 * SECOND;
/// About what the key and value of one partition's commit take.
const BYTES_PER_PARTITION: u64 = 70;

impl Broker {
    pub(super) fn serve_commit(&mut self, ctx: &mut Ctx, partition: PartitionIx, commit: Rc<Commit>) -> Served {
        let end = match self.append_commit(ctx, partition, commit) {
            Ok(end) => end,
            Err(error) => return Served::Answer(Response::OffsetCommit(Err(error))),
        };
        let settled = self.settle_commit(ctx, partition, end, false);
        settled.map_or(Served::Park(Parked::Commit { partition, end }, COMMIT_TIMEOUT), Served::Answer)
    }

    /// Returns the offset that the high watermark must reach.
    pub fn append_commit(&mut self, ctx: &mut Ctx, id: PartitionIx, commit: Rc<Commit>) -> Result<Offset, ErrorCode> {
        let bytes = (BATCH_HEADER_BYTES + BYTES_PER_PARTITION * commit.offsets.len() as u64) as u32;
        let batch =
            Batch { producer: ProducerIx(0), sequence: None, records: [0][..].into(), bytes, commit: Some(commit) };
        // 4.x writes the commit even below min ISR, and lets it time out.
        let acks = if ctx.spec.version.has_coordinator_runtime() { Acks::One } else { Acks::All };
        match self.append(ctx, id, Rc::new(batch), acks) {
            Ok(base_offset) => Ok(base_offset + 1),
            Err(ErrorCode::NotLeaderOrFollower) => Err(ErrorCode::NotCoordinator),
            Err(_) => Err(ErrorCode::CoordinatorNotAvailable),
        }
    }

    pub(super) fn settle_commit(
        &self,
        ctx: &Ctx,
        partition: PartitionIx,
        end: Offset,
        expired: bool,
    ) -> Option<Response> {
        Some(Response::OffsetCommit(match self.led_log(partition) {
            None => Err(ErrorCode::NotCoordinator),
            Some(log) if log.high_watermark() >= end => Ok(()),
            Some(_) if !expired => return None,
            Some(_) if ctx.spec.version.has_coordinator_runtime() => Err(ErrorCode::CoordinatorNotAvailable),
            Some(_) => Err(ErrorCode::RequestTimedOut),
        }))
    }

    /// The group's offsets by partition number, or `None` if this broker is not its coordinator.
    ///
    /// A new coordinator loads all of its log, so a commit that was reported as failed can count after all.
    pub fn committed_offsets(&self, ctx: &Ctx, consumer: ConsumerIx) -> Option<Vec<Option<CommittedOffset>>> {
        let declared = &ctx.spec.consumers[consumer.index()];
        let partition = self.partitions.find(declared.offsets_partition?)?;
        let known = partition.log.high_watermark().max(partition.leadership()?.epoch_start);
        let life = self.image.as_ref()?.life(declared.topic);
        let mut offsets = vec![None; ctx.spec.topics[declared.topic.index()].partitions.len()];
        for stored in partition.log.batches_from(partition.log.start_offset()).rev().filter(|it| it.base_offset < known)
        {
            let Some(commit) = stored.batch.commit.as_ref().filter(|it| it.consumer == consumer) else { continue };
            // A topic's offsets are deleted with it, and no commit counts while it is gone.
            if commit.topic_deletions != life.deletions || !life.exists {
                break;
            }
            offsets.iter_mut().zip(&commit.offsets).for_each(|(newer, older)| *newer = newer.or(*older));
            if offsets.iter().all(Option::is_some) {
                break;
            }
        }
        Some(offsets)
    }
}
