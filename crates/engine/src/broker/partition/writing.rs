//! How a replica's log grows: by a leader's append or a follower's copy, and how the high watermark follows.

use std::rc::Rc;

use super::leadership::Progress;
use super::state::{Partition, Role};
use crate::batch::{Batch, EpochEnd, LogBatch};
use crate::config::Acks;
use crate::ctx::Ctx;
use crate::event::{Event, Traffic, TruncationCause};
use crate::ids::{BrokerIx, Offset, Time};
use crate::image::Image;
use crate::message::{ErrorCode, FetchOutcome, FetchResult};
use crate::spec::Spec;
use crate::view::Follower;

/// Where a leader has a producer's batch.
pub(crate) struct Appended {
    pub base_offset: Offset,
    /// False if an earlier attempt had put it there.
    pub is_new: bool,
}

impl Partition {
    pub fn is_under_min_isr(&self) -> bool {
        self.state.isr.len() < self.min_isr
    }

    pub fn is_watermark_frozen(&self, spec: &Spec) -> bool {
        spec.version.has_strict_min_isr() && self.is_under_min_isr()
    }

    /// A produce request carries no leader epoch, so a deposed leader that has not heard still takes it.
    pub fn append_as_leader(&mut self, ctx: &mut Ctx, batch: Rc<Batch>, acks: Acks) -> Result<Appended, ErrorCode> {
        let (broker, partition, too_few) = (self.broker, self.id, acks == Acks::All && self.is_under_min_isr());
        let Role::Leader(leadership) = &mut self.role else { return Err(ErrorCode::NotLeaderOrFollower) };
        if too_few {
            ctx.traffic(|| Traffic::Refused {
                leader: broker,
                partition,
                isr: self.state.isr.clone(),
                min_isr: self.min_isr,
            });
            return Err(ErrorCode::NotEnoughReplicas);
        }
        if batch.bytes > self.config.max_message_bytes {
            return Err(ErrorCode::MessageTooLarge);
        }
        let base_offset = self.log.end_offset();
        let stored = LogBatch { base_offset, leader_epoch: self.state.leader_epoch, batch };
        if let Some(sequence) = stored.batch.sequence {
            let producer = leadership.producers.state(sequence.producer_id, &self.log);
            if let Some(base_offset) = producer.check(sequence, stored.batch.records.len() as u32)? {
                return Ok(Appended { base_offset, is_new: false });
            }
            producer.remember(&stored);
        }
        ctx.traffic(|| Traffic::Appended { broker, partition, batch: stored.clone(), as_leader: true });
        self.segments.append(base_offset..stored.end_offset(), stored.batch.bytes.into(), ctx.now, &self.config);
        self.log.append(stored, ctx.now, &self.config);
        Ok(Appended { base_offset, is_new: true })
    }

    /// The followers that the watermark may not pass. One that was caught up lately counts even outside the ISR, or
    /// under constant writes it could never reach the watermark and rejoin.
    pub fn awaited_followers<'a>(
        &'a self,
        spec: &'a Spec,
        now: Time,
        image: Option<&'a Image>,
    ) -> impl Iterator<Item = &'a Follower> {
        let end = self.log.end_offset();
        let was_caught_up_lately = move |follower: &Progress| {
            spec.cluster.replica_lag_max_messages.is_none()
                && follower.is_caught_up(&spec.cluster, now, end)
                && image.is_some_and(|image| follower.is_eligible(image))
        };
        self.leadership().into_iter().flat_map(move |leadership| {
            let counts =
                move |f: &&Progress| leadership.in_maximal_isr(&self.state, f.seen.broker) || was_caught_up_lately(f);
            leadership.followers.iter().filter(move |f| f.seen.log_end < end).filter(counts).map(|f| &f.seen)
        })
    }

    /// Returns whether it moved.
    pub fn advance_watermark(&mut self, ctx: &mut Ctx, image: Option<&Image>) -> bool {
        if self.leadership().is_none() || self.is_watermark_frozen(ctx.spec) {
            return false;
        }
        let awaited = self.awaited_followers(ctx.spec, ctx.now, image);
        let high_watermark = awaited.fold(self.log.end_offset(), |low, follower| low.min(follower.log_end));
        let moves = high_watermark > self.log.high_watermark();
        if moves {
            self.log.set_high_watermark(high_watermark);
            ctx.traffic(|| Traffic::Committed { leader: self.broker, partition: self.id, high_watermark });
        }
        moves
    }

    /// What a follower makes of a fetch response: it appends, truncates, or waits.
    pub fn apply_fetch_result(&mut self, ctx: &mut Ctx, leader: BrokerIx, result: FetchResult) {
        let (broker, partition) = (self.broker, self.id);
        let log = &mut self.log;
        let Role::Follower(following) = &mut self.role else { return };
        if (result.current_leader_epoch, result.fetch_offset) != (self.state.leader_epoch, log.end_offset()) {
            return;
        }
        match result.outcome {
            FetchOutcome::Records { high_watermark, log_start_offset, batches } => {
                for batch in batches {
                    ctx.traffic(|| Traffic::Appended { broker, partition, batch: batch.clone(), as_leader: false });
                    self.segments.append(
                        batch.base_offset..batch.end_offset(),
                        batch.batch.bytes.into(),
                        ctx.now,
                        &self.config,
                    );
                    log.append(batch, ctx.now, &self.config);
                }
                log.set_high_watermark(high_watermark);
                if log_start_offset > log.start_offset() {
                    log.delete_before(log_start_offset);
                    self.segments.delete_before(log.start_offset());
                    ctx.emit(Event::RecordsDeleted { broker, partition, log_start: log.start_offset() });
                }
                following.lag = (high_watermark - log.end_offset()).max(0);
                following.is_in_sync = following.lag == 0;
                (following.known, following.paused_until) = ((high_watermark, log_start_offset), None);
            }
            FetchOutcome::OldBytes(part) => {
                let held = &mut self.segments.old_bytes;
                *held = if part.start > held.end { part } else { held.start.min(part.start)..part.end };
                (following.is_in_sync, following.paused_until) = (false, None);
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
                self.truncate(ctx, offset, TruncationCause::Diverged { leader, at });
            }
            FetchOutcome::OutOfRange { log_end_offset, .. } if log_end_offset < log.end_offset() => {
                self.truncate(ctx, log_end_offset, TruncationCause::OutOfRange { leader });
            }
            FetchOutcome::OutOfRange { log_start_offset, .. } if log_start_offset > log.end_offset() => {
                log.restart_at(log_start_offset);
                self.segments.delete_before(log_start_offset);
                ctx.emit(Event::RecordsDeleted { broker, partition, log_start: log_start_offset });
            }
            FetchOutcome::Error(ErrorCode::FencedLeaderEpoch, _) => self.role = Role::Idle,
            FetchOutcome::OutOfRange { .. } | FetchOutcome::Error(..) => following.pause(ctx),
        }
    }
}
