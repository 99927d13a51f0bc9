//! What a leader lets followers and consumers read.

use std::cmp::Ordering;
use std::ops::Range;

use super::state::Partition;
use crate::batch::LogBatch;
use crate::ids::{Epoch, Offset};
use crate::log::Log;
use crate::message::{ErrorCode, FetchOutcome, FetchPartition, FetchRequest};

impl Partition {
    /// The log, if this broker leads in the epoch that the caller believes current.
    #[inline]
    pub fn led_log(&self, current_leader_epoch: Epoch) -> Result<&Log, ErrorCode> {
        match current_leader_epoch.cmp(&self.state.leader_epoch) {
            Ordering::Less => Err(ErrorCode::FencedLeaderEpoch),
            Ordering::Greater => Err(ErrorCode::UnknownLeaderEpoch),
            Ordering::Equal => self.leadership().map(|_| &self.log).ok_or(ErrorCode::NotLeaderOrFollower),
        }
    }

    /// The log, if the fetcher has the right leader and its own log is a prefix of this one.
    #[inline]
    pub fn admit(&self, wanted: &FetchPartition) -> Result<&Log, FetchOutcome> {
        let log = self.led_log(wanted.current_leader_epoch).map_err(|error| FetchOutcome::Error(error, None))?;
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

    /// The next part of what the partition held at time 0, of at most `most` bytes, unless the follower has just that.
    #[inline]
    pub fn old_bytes_for(&self, request: &FetchRequest, wanted: &FetchPartition, most: u64) -> Option<Range<u64>> {
        let held = &self.segments.old_bytes;
        let from = wanted.old_bytes_end.max(held.start).min(held.end);
        (request.replica.is_some() && wanted.old_bytes_end != held.end).then(|| from..held.end.min(from + most))
    }

    /// Whether a leader that is over its budget gives this fetcher nothing. Members of the ISR are never held back.
    #[inline]
    pub fn throttles(&self, request: &FetchRequest) -> bool {
        self.is_throttled_as_leader && request.replica.is_some_and(|(follower, _)| !self.state.isr.contains(&follower))
    }

    /// A new leader withholds the latest offset while its watermark may be below the old leader's (KIP-207).
    pub fn list_offset(&self, current_leader_epoch: Epoch, latest: bool) -> Result<Offset, ErrorCode> {
        let log = self.led_log(current_leader_epoch)?;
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
pub(crate) fn readable<'a>(
    log: &'a Log,
    request: &FetchRequest,
    wanted: &FetchPartition,
) -> impl Iterator<Item = LogBatch> + use<'a> {
    let end = if request.replica.is_some() { log.end_offset() } else { log.high_watermark() };
    // Most partitions of a fetch have nothing new, and then no batch need be looked at.
    let from = if wanted.fetch_offset < end { wanted.fetch_offset } else { Offset::MAX };
    log.scan_from(from).take_while(move |stored| stored.end_offset() <= end)
}
