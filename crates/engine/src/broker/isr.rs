//! Shrinking and expanding the ISR. A leader only proposes; the controller decides.

use super::Broker;
use super::roles::Role;
use super::uplink::Uplink;
use crate::agenda::Timer;
use crate::config::ClusterConfig;
use crate::ctx::{Ctx, TICK};
use crate::event::{Event, Shrink};
use crate::ids::{BrokerIx, Brokers, Epoch, MILLISECOND, NEVER, Offset, Time};
use crate::message::{ErrorCode, Payload, Proposal, ProposalResult, Request, Response};
use crate::net::{ConnId, Lane};
use crate::view::Metric;

const RETRY_BACKOFF: Time = 50 * MILLISECOND;

#[derive(Clone, Debug)]
pub(super) struct IsrManager {
    pub next_check: Time,
    uplink: Uplink,
    /// Sent or waiting to be; at most one for a partition.
    proposals: Vec<Proposal>,
    not_before: Time,
}

impl IsrManager {
    pub fn new(ctx: &mut Ctx) -> Self {
        let uplink = Uplink::new(ctx, Lane::AlterPartition, ctx.spec.cluster.controller_socket_timeout, None);
        Self { next_check: NEVER, uplink, proposals: Vec::new(), not_before: 0 }
    }
}

/// Half the lag limit, so a follower leaves between one and one and a half limits after it was last caught up.
pub(super) fn check_period(config: &ClusterConfig) -> Time {
    let checks_per_limit = if config.replica_lag_max_messages.is_some() { 1 } else { 2 };
    (config.replica_lag_time_max / checks_per_limit).max(TICK)
}

impl Broker {
    pub(super) fn schedule_isr_check(&mut self, ctx: &mut Ctx, delay: Time) {
        self.isr.next_check = ctx.now + delay;
        ctx.at(self.isr.next_check, Timer::IsrCheck);
    }

    pub(super) fn check_isrs(&mut self, ctx: &mut Ctx) {
        // The task runs at a fixed rate, so a pause does not shift its phase.
        let period = check_period(&ctx.spec.cluster);
        self.schedule_isr_check(ctx, period - (ctx.now - self.isr.next_check) % period);
        (0..self.replicas.len()).for_each(|slot| self.maybe_shrink(ctx, slot));
    }

    fn maybe_shrink(&mut self, ctx: &mut Ctx, slot: usize) {
        let (replica, log) = (&self.replicas[slot], &self.disk.logs[slot]);
        let Some(leadership) = replica.leadership().filter(|l| l.proposed_isr.is_none()) else { return };
        let members = leadership.followers.iter().filter(|f| replica.state.isr.contains(&f.seen.broker));
        let laggards: Vec<_> =
            members.filter(|f| !f.is_caught_up(&ctx.spec.cluster, ctx.now, log.end_offset())).map(|f| f.seen).collect();
        if laggards.is_empty() {
            return;
        }
        let isr = replica.state.isr.clone();
        let smaller = isr.iter().copied().filter(|&member| laggards.iter().all(|f| f.broker != member)).collect();
        let (leader, partition) = (self.id, self.disk.partitions[slot]);
        let (high_watermark, log_end) = (log.high_watermark(), log.end_offset());
        ctx.emit(Event::ShrinkProposed(Box::new(Shrink { leader, partition, isr, high_watermark, log_end, laggards })));
        self.propose(ctx, slot, smaller);
    }

    /// A fetch is a follower's only acknowledgement: asking for `offset` says that it holds everything below.
    pub(super) fn note_follower_fetch(
        &mut self,
        ctx: &mut Ctx,
        slot: usize,
        follower: BrokerIx,
        broker_epoch: Epoch,
        offset: Offset,
    ) {
        // It may have been quiet on an earlier connection that the leader still believes open.
        self.end_quiet(slot, |known| known.seen.broker == follower);
        let (replica, log) = (&mut self.replicas[slot], &self.disk.logs[slot]);
        let Role::Leader(leadership) = &mut replica.role else { return };
        let Some(progress) = leadership.followers.iter_mut().find(|f| f.seen.broker == follower) else { return };
        let moved = progress.seen.log_end != offset;
        progress.note_fetch(ctx.now, offset, log.end_offset(), broker_epoch);
        let high_watermark = log.high_watermark();
        if !replica.state.isr.contains(&follower)
            && leadership.proposed_isr.is_none()
            && offset >= high_watermark.max(leadership.epoch_start)
            && self.image.as_ref().is_some_and(|image| progress.is_eligible(image))
        {
            let mut larger = replica.state.isr.clone();
            larger.push(follower);
            let (leader, partition) = (self.id, self.disk.partitions[slot]);
            if self.propose(ctx, slot, larger) {
                ctx.emit(Event::ExpandProposed { leader, partition, follower, follower_end: offset, high_watermark });
            }
        }
        if moved {
            self.advance_watermark(ctx, slot);
        }
    }

    /// Fails while an earlier proposal, since overtaken by metadata, is still unanswered.
    fn propose(&mut self, ctx: &mut Ctx, slot: usize, isr: Brokers) -> bool {
        let (replica, partition) = (&mut self.replicas[slot], self.disk.partitions[slot]);
        let Role::Leader(leadership) = &mut replica.role else { return false };
        if std::mem::replace(&mut replica.awaits_answer, true) {
            self.meters[Metric::FailedIsrUpdatesPerSec] += 1;
            return false;
        }
        let epoch_of = |member| match leadership.followers.iter().find(|f| f.seen.broker == member) {
            Some(follower) => follower.broker_epoch,
            None => self.lifecycle.broker_epoch,
        };
        self.isr.proposals.push(Proposal {
            partition,
            leader_epoch: replica.state.leader_epoch,
            partition_epoch: replica.state.partition_epoch,
            isr: isr.iter().map(|&member| (member, epoch_of(member))).collect(),
        });
        leadership.proposed_isr = Some(isr);
        self.poll_alter_partition(ctx);
        true
    }

    pub(super) fn poll_alter_partition(&mut self, ctx: &mut Ctx) {
        let isr = &mut self.isr;
        if isr.uplink.is_idle() && !isr.proposals.is_empty() && isr.not_before <= ctx.now {
            let (broker, broker_epoch) = (self.id, self.lifecycle.broker_epoch.unwrap_or(-1));
            isr.uplink
                .submit(Request::AlterPartition { broker, broker_epoch, proposals: isr.proposals.clone() }, NEVER);
        }
        isr.uplink.poll(ctx, self.observer.active);
    }

    pub(super) fn handle_alter_partition_reply(&mut self, ctx: &mut Ctx, conn: ConnId, payload: Payload) {
        match self.isr.uplink.receive(ctx, conn, payload) {
            Some(Response::AlterPartition(Ok(results))) => {
                // The request held the proposals that there were when it was made, which are the oldest.
                self.isr.proposals.drain(..results.len());
                results.into_iter().for_each(|result| self.handle_proposal_result(ctx, result));
            }
            Some(_) => {
                self.isr.not_before = ctx.now + RETRY_BACKOFF;
                ctx.at(self.isr.not_before, Timer::Lane(Lane::AlterPartition));
            }
            None => {}
        }
    }

    fn handle_proposal_result(&mut self, ctx: &mut Ctx, ProposalResult { partition, result }: ProposalResult) {
        let Some(slot) = self.disk.slot(partition) else { return };
        let replica = &mut self.replicas[slot];
        replica.awaits_answer = false;
        let Role::Leader(leadership) = &mut replica.role else { return };
        if leadership.proposed_isr.is_none() {
            return;
        }
        let leader = self.id;
        match result {
            Ok((isr, partition_epoch)) => {
                let grew = isr.len() > replica.state.isr.len();
                self.meters[if grew { Metric::IsrExpandsPerSec } else { Metric::IsrShrinksPerSec }] += 1;
                leadership.proposed_isr = None;
                (replica.state.isr, replica.state.partition_epoch) = (isr.clone(), partition_epoch);
                ctx.emit(Event::IsrUpdated {
                    leader,
                    partition,
                    isr,
                    partition_epoch,
                    under_min_isr: replica.is_under_min_isr(),
                });
                self.stir(slot);
                self.advance_watermark(ctx, slot);
            }
            Err(error) => {
                self.meters[Metric::FailedIsrUpdatesPerSec] += 1;
                // Any other error means that newer metadata is on its way, and that settles the proposal.
                if error == ErrorCode::IneligibleReplica {
                    leadership.proposed_isr = None;
                }
                ctx.emit(Event::ProposalRejected { leader, partition, error });
            }
        }
    }
}
