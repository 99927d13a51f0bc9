//! Serving fetches, from followers and from consumers.

use std::mem::take;

use super::connections::{Connection, Parked, Served, start_skipping};
use super::partition::{Partition, Partitions, SkippedIn, readable};
use super::state::Broker;
use crate::batch::LogBatch;
use crate::cause_log::Note;
use crate::ctx::Ctx;
use crate::ids::Node;
use crate::message::{ErrorCode, FetchOutcome, FetchPartition, FetchRequest, FetchResult, Response};
use crate::view::Metric;

/// What a partition held at time 0 is taken to be in batches of this size, the producer's default.
const OLD_BATCH_BYTES: u64 = 16_384;

impl Broker {
    pub(super) fn receive_fetch(&mut self, ctx: &mut Ctx, index: usize, request: FetchRequest) -> Served {
        let Some(((delay, line), (follower, _))) = self.disk.slow_leader.zip(request.replica) else {
            return self.serve_fetch(ctx, index, request);
        };
        let (ends, from) = ([Node::Broker(self.id), Node::Broker(follower)], ctx.now);
        ctx.note(|| Note::Delayed { ends, line, from, until: from + delay });
        Served::Park(Parked::Unread(request), delay)
    }

    /// The response, if there is enough to say or the fetch has waited its time.
    pub(super) fn answer_fetch(
        &mut self,
        ctx: &Ctx,
        index: usize,
        request: &FetchRequest,
        expired: bool,
    ) -> Option<Response> {
        let (connection, partitions) = (&self.connections.by_serial[index], &self.partitions);
        let is_over_budget = self.leader_quota.is_exceeded(ctx.now);
        if !expired && !can_answer_fetch(partitions, connection, request, is_over_budget) {
            return None;
        }
        let results = read_for_fetch(ctx, partitions, connection, request, is_over_budget);
        if let Some((follower, _)) = request.replica {
            // What members of the ISR fetch is charged to the budget too.
            let mut charged = 0;
            for result in results.iter().filter(|_| self.has_moves) {
                let Some(partition) = partitions.find(result.partition) else { continue };
                let bytes = result.outcome.bytes();
                charged += if partition.is_throttled_as_leader { bytes } else { 0 };
                self.meters[Metric::ReassignmentBytesOutPerSec] +=
                    if partition.adding.contains(&follower) { bytes } else { 0 };
            }
            self.leader_quota.record(ctx.now, charged);
        }
        Some(Response::Fetch(results))
    }

    /// `index` is the connection's place in `Connections::by_serial`.
    pub(super) fn serve_fetch(&mut self, ctx: &mut Ctx, index: usize, request: FetchRequest) -> Served {
        let connection = &mut self.connections.by_serial[index];
        connection.continue_fetch_session(ctx.now, &request, &mut self.partitions);
        // Read first: an immediate response carries the watermark from before this fetch was counted.
        let response = self.answer_fetch(ctx, index, &request, false);
        let connection = &mut self.connections.by_serial[index];
        if let Some(replica) = request.replica {
            // The retired rule reads a silent follower's clocks even when it lacks nothing.
            let may_skip = ctx.spec.cluster.replica_lag_max_messages.is_none();
            let (conn, mut active) = (connection.id, take(&mut connection.fetch.active));
            active.retain(|&mut position| {
                let wanted = &request.partitions[position as usize];
                // A request that can wait has no refused partition.
                let is_admitted = |&place: &usize| response.is_none() || self.partitions[place].admit(wanted).is_ok();
                let Some(place) = self.partitions.position(wanted.partition).filter(is_admitted) else { return true };
                // Until it has what lies before offset 0, a follower has nothing that counts.
                let lacks_old_bytes = self.partitions[place].old_bytes_for(&request, wanted, 0).is_some();
                self.note_follower_fetch(ctx, place, replica, if lacks_old_bytes { -1 } else { wanted.fetch_offset });
                !(may_skip
                    && !lacks_old_bytes
                    && start_skipping(&mut self.partitions[place], replica.0, wanted, SkippedIn { conn, position }))
            });
            self.connections.by_serial[index].fetch.active = active;
        }
        let wait = request.max_wait;
        response.map_or_else(|| Served::Park(Parked::Fetch(request), wait), Served::Answer)
    }
}

#[inline]
fn admit<'a>(partitions: &'a Partitions, wanted: &FetchPartition) -> Result<&'a Partition, FetchOutcome> {
    let partition =
        partitions.find(wanted.partition).ok_or(FetchOutcome::Error(ErrorCode::NotLeaderOrFollower, None))?;
    partition.admit(wanted).map(|_| partition)
}

/// Whether there is enough data, or bad news. For a follower, a risen watermark alone is neither.
fn can_answer_fetch(
    partitions: &Partitions,
    connection: &Connection,
    request: &FetchRequest,
    is_over_budget: bool,
) -> bool {
    let mut missing = request.min_bytes.max(1);
    connection.active_partitions(request).any(|wanted| {
        let Ok(partition) = admit(partitions, wanted) else { return true };
        if is_over_budget && partition.throttles(request) {
            return false;
        }
        partition.old_bytes_for(request, wanted, 0).is_some()
            || readable(&partition.log, request, wanted).any(|stored| {
                missing = missing.saturating_sub(stored.batch.bytes.into());
                missing == 0
            })
    })
}

fn read_for_fetch(
    ctx: &Ctx,
    partitions: &Partitions,
    connection: &Connection,
    request: &FetchRequest,
    is_over_budget: bool,
) -> Vec<FetchResult> {
    let mut total = 0;
    let mut read = |wanted: &FetchPartition| match admit(partitions, wanted) {
        Ok(partition) => {
            let (log, is_held) = (&partition.log, is_over_budget && partition.throttles(request));
            let limit = request.max_bytes.min(total + request.partition_max_bytes);
            let room = if total == 0 { limit.max(OLD_BATCH_BYTES) } else { limit.saturating_sub(total) };
            if let Some(part) = partition.old_bytes_for(request, wanted, room) {
                total += if is_held { 0 } else { part.end - part.start };
                return (!is_held && room > 0).then_some(FetchOutcome::OldBytes(part));
            }
            // The response's first batch goes out whatever its size, or a large one would stop the fetcher for good.
            let fits = |stored: &LogBatch| {
                let fits = !is_held && (total == 0 || total + u64::from(stored.batch.bytes) <= limit);
                total += if fits { u64::from(stored.batch.bytes) } else { 0 };
                fits
            };
            let batches: Vec<LogBatch> = readable(log, request, wanted).take_while(fits).collect();
            let (high_watermark, log_start_offset) = (log.high_watermark(), log.start_offset());
            let known =
                (wanted.known_high_watermark, wanted.known_log_start_offset) == (high_watermark, log_start_offset);
            (!batches.is_empty() || !known).then_some(FetchOutcome::Records {
                high_watermark,
                log_start_offset,
                batches,
            })
        }
        Err(FetchOutcome::Error(error, _)) => {
            let hint = partitions.find(wanted.partition).and_then(|partition| partition.leader_hint(ctx));
            Some(FetchOutcome::Error(error, hint))
        }
        Err(outcome) => Some(outcome),
    };
    let result = |wanted: &FetchPartition| {
        let FetchPartition { partition, fetch_offset, current_leader_epoch, .. } = *wanted;
        read(wanted).map(|outcome| FetchResult { partition, fetch_offset, current_leader_epoch, outcome })
    };
    connection.active_partitions(request).filter_map(result).collect()
}
