//! Serving reads: fetches from followers and consumers, and offset look-ups.

use std::cmp::Ordering;
use std::mem::take;

use super::Broker;
use super::sessions::{Parked, Served};
use crate::ctx::Ctx;
use crate::ids::{Epoch, Offset, PartitionIx};
use crate::log::Log;
use crate::message::{ErrorCode, FetchOutcome, FetchPartition, FetchRequest, FetchResult, LogBatch, Response};

impl Broker {
    pub(super) fn serve_fetch(&mut self, ctx: &mut Ctx, session: usize, request: FetchRequest) -> Served {
        self.continue_fetch_session(ctx.now, session, &request);
        // Read first: an immediate response carries the watermark from before this fetch was counted.
        let response = self.can_answer_fetch(session, &request).then(|| self.read_for_fetch(ctx, session, &request));
        if let Some((follower, broker_epoch)) = request.replica {
            // The retired rule reads a silent follower's clocks even when it lacks nothing.
            let may_skip = ctx.spec.cluster.replica_lag_max_messages.is_none();
            let (conn, mut active) = (self.sessions[session].conn, take(&mut self.sessions[session].fetch.active));
            active.retain(|&mut position| {
                let wanted = &request.partitions[position as usize];
                // A request that can wait has no refused partition.
                let is_admitted = response.is_none() || self.admit(wanted).is_ok();
                let Some(slot) = self.disk.slot(wanted.partition).filter(|_| is_admitted) else { return true };
                self.note_follower_fetch(ctx, slot, follower, broker_epoch, wanted.fetch_offset);
                !(may_skip && self.quieten(slot, follower, wanted, (conn, position)))
            });
            self.sessions[session].fetch.active = active;
        }
        let wait = request.max_wait;
        response.map_or_else(|| Served::Park(Parked::Fetch(request), wait), Served::Answer)
    }

    /// Those that are not quiet in the fetch session.
    fn active_partitions<'a>(
        &'a self,
        session: usize,
        request: &'a FetchRequest,
    ) -> impl Iterator<Item = &'a FetchPartition> {
        self.sessions[session].fetch.active.iter().map(|&position| &request.partitions[position as usize])
    }

    /// Whether there is enough data, or bad news. For a follower, a risen watermark alone is neither.
    pub(super) fn can_answer_fetch(&self, session: usize, request: &FetchRequest) -> bool {
        let mut missing = request.min_bytes.max(1);
        self.active_partitions(session, request).any(|wanted| {
            let Ok(log) = self.admit(wanted) else { return true };
            readable(log, request, wanted).any(|stored| {
                missing = missing.saturating_sub(stored.batch.bytes.into());
                missing == 0
            })
        })
    }

    pub(super) fn read_for_fetch(&self, ctx: &Ctx, session: usize, request: &FetchRequest) -> Response {
        let mut total = 0;
        let mut read = |wanted: &FetchPartition| match self.admit(wanted) {
            Ok(log) => {
                let limit = request.max_bytes.min(total + request.partition_max_bytes);
                // The response's first batch goes out whatever its size, or a large one would stop the fetcher for good.
                let fits = |stored: &&LogBatch| {
                    let fits = total == 0 || total + u64::from(stored.batch.bytes) <= limit;
                    total += if fits { u64::from(stored.batch.bytes) } else { 0 };
                    fits
                };
                let batches: Vec<LogBatch> = readable(log, request, wanted).take_while(fits).cloned().collect();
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
                let hint = self.disk.slot(wanted.partition).and_then(|slot| self.replicas[slot].leader_hint(ctx));
                Some(FetchOutcome::Error(error, hint))
            }
            Err(outcome) => Some(outcome),
        };
        let result = |wanted: &FetchPartition| {
            let FetchPartition { partition, fetch_offset, current_leader_epoch, .. } = *wanted;
            read(wanted).map(|outcome| FetchResult { partition, fetch_offset, current_leader_epoch, outcome })
        };
        Response::Fetch(self.active_partitions(session, request).filter_map(result).collect())
    }

    /// The log, if the fetcher has the right leader and its own log is a prefix of this one.
    #[inline]
    fn admit(&self, wanted: &FetchPartition) -> Result<&Log, FetchOutcome> {
        let log = self
            .led_log(wanted.partition, wanted.current_leader_epoch)
            .map_err(|error| FetchOutcome::Error(error, None))?;
        let out_of_range =
            || FetchOutcome::OutOfRange { log_start_offset: log.start_offset(), log_end_offset: log.end_offset() };
        if wanted.fetch_offset < log.start_offset() {
            return Err(out_of_range());
        }
        if let Some(last_epoch) = wanted.last_fetched_epoch {
            let end = log.end_of_epoch(last_epoch).ok_or_else(out_of_range)?;
            if end.epoch < last_epoch || end.end_offset < wanted.fetch_offset {
                return Err(FetchOutcome::Diverging(end));
            }
        }
        if wanted.fetch_offset > log.end_offset() { Err(out_of_range()) } else { Ok(log) }
    }

    #[inline]
    pub(super) fn led_log(&self, partition: PartitionIx, current_leader_epoch: Epoch) -> Result<&Log, ErrorCode> {
        let slot = self.disk.slot(partition).ok_or(ErrorCode::NotLeaderOrFollower)?;
        let replica = &self.replicas[slot];
        match current_leader_epoch.cmp(&replica.state.leader_epoch) {
            Ordering::Less => Err(ErrorCode::FencedLeaderEpoch),
            Ordering::Greater => Err(ErrorCode::UnknownLeaderEpoch),
            Ordering::Equal => {
                replica.leadership().map(|_| &self.disk.logs[slot]).ok_or(ErrorCode::NotLeaderOrFollower)
            }
        }
    }

    /// A new leader withholds the latest offset while its watermark may be below the old leader's (KIP-207).
    pub(super) fn list_offset(
        &self,
        partition: PartitionIx,
        current_leader_epoch: Epoch,
        latest: bool,
    ) -> Result<Offset, ErrorCode> {
        let log = self.led_log(partition, current_leader_epoch)?;
        let epoch_start = log.epochs().last().map_or(0, |&(_, first)| first);
        match latest {
            false => Ok(log.start_offset()),
            true if log.high_watermark() < epoch_start => Err(ErrorCode::OffsetNotAvailable),
            true => Ok(log.high_watermark()),
        }
    }
}

/// A follower may read to the log end; a consumer, only below the high watermark.
#[inline]
fn readable<'a>(
    log: &'a Log,
    request: &FetchRequest,
    wanted: &FetchPartition,
) -> impl Iterator<Item = &'a LogBatch> + use<'a> {
    let end = if request.replica.is_some() { log.end_offset() } else { log.high_watermark() };
    log.batches_from(wanted.fetch_offset).take_while(move |stored| stored.end_offset() <= end)
}
