//! What a follower makes of a fetch response: append, truncate, or wait.

use super::Broker;
use super::roles::Role;
use crate::ctx::{Ctx, TICK};
use crate::event::{Event, Traffic, TruncationCause};
use crate::ids::{BrokerIx, Offset, PartitionIx, Time};
use crate::image::Image;
use crate::message::{EpochEnd, ErrorCode, FetchOutcome, FetchResult};

/// A replica's place in a fetcher.
#[derive(Clone, Copy, Debug)]
pub(super) struct Following {
    pub leader: BrokerIx,
    pub number: u16,
    /// In the list that the fetcher asks for, unless it is paused.
    pub position: usize,
    /// Set by an error, and until the next good response.
    pub paused_until: Option<Time>,
    /// The leader's watermark and log start as last heard.
    pub known: (Offset, Offset),
    /// How far the leader's watermark was ahead in the last good response.
    pub lag: Offset,
}

impl Following {
    pub fn new(image: &Image, partition: PartitionIx, leader: BrokerIx) -> Self {
        let number = (partition.0 % image.configs.replica_fetchers.max(1)) as u16;
        Self { leader, number, position: 0, paused_until: None, known: (0, 0), lag: 0 }
    }

    pub fn pause(&mut self, ctx: &Ctx) {
        self.paused_until = Some(ctx.now + ctx.spec.cluster.replica_fetch_backoff.max(TICK));
    }
}

impl Broker {
    pub(super) fn handle_fetch_result(&mut self, ctx: &mut Ctx, leader: BrokerIx, slot: usize, result: FetchResult) {
        let (broker, partition) = (self.id, result.partition);
        let (replica, log) = (&mut self.replicas[slot], &mut self.disk.logs[slot]);
        let Role::Follower(following) = &mut replica.role else { return };
        if (result.current_leader_epoch, result.fetch_offset) != (replica.state.leader_epoch, log.end_offset()) {
            return;
        }
        match result.outcome {
            FetchOutcome::Records { high_watermark, log_start_offset, batches } => {
                for batch in batches {
                    ctx.traffic(|| Traffic::Appended { broker, partition, batch: batch.clone(), as_leader: false });
                    log.append(batch, ctx.now, &replica.config);
                }
                log.set_high_watermark(high_watermark);
                if log_start_offset > log.start_offset() {
                    log.delete_before(log_start_offset);
                    ctx.emit(Event::RecordsDeleted { broker, partition, log_start: log.start_offset() });
                }
                following.lag = (high_watermark - log.end_offset()).max(0);
                (following.known, following.paused_until) = ((high_watermark, log_start_offset), None);
            }
            FetchOutcome::Diverging(at) => {
                if following.paused_until.is_some() {
                    following.pause(ctx);
                }
                let offset = match log.end_of_epoch(at.epoch) {
                    Some(EpochEnd { epoch, end_offset }) if epoch == at.epoch => end_offset.min(at.end_offset),
                    Some(own) => own.end_offset,
                    None => at.end_offset,
                };
                self.disk.truncate(ctx, slot, offset, TruncationCause::Diverged { leader, at });
            }
            FetchOutcome::OutOfRange { log_end_offset, .. } if log_end_offset < log.end_offset() => {
                self.disk.truncate(ctx, slot, log_end_offset, TruncationCause::OutOfRange { leader });
            }
            FetchOutcome::OutOfRange { log_start_offset, .. } if log_start_offset > log.end_offset() => {
                log.restart_at(log_start_offset);
                ctx.emit(Event::RecordsDeleted { broker, partition, log_start: log_start_offset });
            }
            FetchOutcome::Error(ErrorCode::FencedLeaderEpoch, _) => replica.role = Role::Idle,
            FetchOutcome::OutOfRange { .. } | FetchOutcome::Error(..) => following.pause(ctx),
        }
    }
}
