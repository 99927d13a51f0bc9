//! What a leader knows of its followers, and the high watermark that follows from it.

use super::Broker;
use super::fetch_session::Quiet;
use super::produce::ProducerState;
use super::roles::{Replica, Role};
use crate::config::ClusterConfig;
use crate::ctx::Ctx;
use crate::event::Traffic;
use crate::ids::{BrokerIx, Brokers, Epoch, LONG_AGO, Offset, PartitionIx, Time};
use crate::image::Image;
use crate::rules::PartitionState;
use crate::spec::Spec;
use crate::view::Follower;

#[derive(Clone, Debug)]
pub(super) struct Leadership {
    /// The log end when this leader epoch began.
    pub epoch_start: Offset,
    pub followers: Vec<Progress>,
    /// Asked of the controller and not yet confirmed.
    pub proposed_isr: Option<Brokers>,
    /// Read from the log when a producer is first met.
    pub producers: Vec<ProducerState>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    pub seen: Follower,
    leader_end_at_last_fetch: Offset,
    /// From its last fetch.
    pub broker_epoch: Option<Epoch>,
    /// While set, the times in `seen` are stale; see `Broker::seen`.
    pub quiet: Option<Quiet>,
}

impl Leadership {
    /// ISR members get a fresh lag clock; nothing else is known of a follower until it fetches.
    pub fn begin(
        ctx: &Ctx,
        me: BrokerIx,
        partition: PartitionIx,
        state: &PartitionState,
        log_end: Offset,
        previous: Option<Self>,
    ) -> Self {
        let progress = |&broker: &BrokerIx| {
            let since = if state.isr.contains(&broker) { ctx.now } else { LONG_AGO };
            let kept = previous.iter().flat_map(|p| &p.followers).find(|f| f.seen.broker == broker);
            Progress {
                seen: Follower {
                    broker,
                    log_end: kept.map_or(-1, |f| f.seen.log_end),
                    last_caught_up: since,
                    last_fetch: kept.map_or(LONG_AGO, |_| since),
                },
                leader_end_at_last_fetch: kept.map_or(-1, |_| log_end),
                broker_epoch: kept.and_then(|f| f.broker_epoch),
                quiet: None,
            }
        };
        let followers =
            ctx.spec.partitions[partition.index()].replicas.iter().filter(|&&b| b != me).map(progress).collect();
        Self { epoch_start: log_end, followers, proposed_isr: None, producers: Vec::new() }
    }

    /// As at time 0, when every ISR member has just fetched.
    pub fn settled(ctx: &Ctx, me: BrokerIx, partition: PartitionIx, state: &PartitionState, image: &Image) -> Self {
        let mut leadership = Self::begin(ctx, me, partition, state, 0, None);
        for follower in leadership.followers.iter_mut().filter(|f| state.isr.contains(&f.seen.broker)) {
            follower.note_fetch(ctx.now, 0, 0, image.broker(follower.seen.broker).broker_epoch);
        }
        leadership
    }

    /// Whether `broker` is in the committed ISR or the proposed one: a joiner counts at once, a leaver until confirmed.
    pub fn in_maximal_isr(&self, state: &PartitionState, broker: BrokerIx) -> bool {
        state.isr.contains(&broker) || self.proposed_isr.as_ref().is_some_and(|isr| isr.contains(&broker))
    }
}

impl Progress {
    /// A follower is caught up as of now if it has everything, or as of its previous fetch if it has all there was then.
    pub fn note_fetch(&mut self, now: Time, offset: Offset, leader_end: Offset, broker_epoch: Epoch) {
        if offset >= leader_end {
            self.seen.last_caught_up = now;
        } else if offset >= self.leader_end_at_last_fetch {
            self.seen.last_caught_up = self.seen.last_caught_up.max(self.seen.last_fetch);
        }
        (self.seen.log_end, self.seen.last_fetch) = (offset, now);
        self.leader_end_at_last_fetch = self.leader_end_at_last_fetch.max(leader_end);
        self.broker_epoch = Some(broker_epoch);
    }

    pub fn is_caught_up(&self, config: &ClusterConfig, now: Time, leader_end: Offset) -> bool {
        let seen = &self.seen;
        match config.replica_lag_max_messages {
            None => seen.log_end == leader_end || now - seen.last_caught_up <= config.replica_lag_time_max,
            Some(max) => {
                let stuck = now - seen.last_fetch.max(seen.last_caught_up) > config.replica_lag_time_max;
                !stuck && (seen.log_end < 0 || (leader_end - seen.log_end).max(0) as u64 <= max)
            }
        }
    }

    /// Whether the leader's metadata lets it into an ISR.
    pub fn is_eligible(&self, image: &Image) -> bool {
        let registration = image.broker(self.seen.broker);
        registration.is_active() && self.broker_epoch == Some(registration.broker_epoch)
    }
}

impl Replica {
    pub fn is_under_min_isr(&self) -> bool {
        self.state.isr.len() < self.min_isr
    }

    pub fn is_watermark_frozen(&self, spec: &Spec) -> bool {
        spec.version.has_strict_min_isr() && self.is_under_min_isr()
    }
}

impl Broker {
    /// The followers that the watermark may not pass. One that is nearly back counts too, or under constant writes it
    /// could never reach the watermark and rejoin.
    pub(super) fn awaited_followers<'a>(
        &'a self,
        spec: &'a Spec,
        now: Time,
        slot: usize,
    ) -> impl Iterator<Item = &'a Follower> {
        let (replica, end) = (&self.replicas[slot], self.disk.logs[slot].end_offset());
        let nearly_back = move |follower: &Progress| {
            spec.cluster.replica_lag_max_messages.is_none()
                && follower.is_caught_up(&spec.cluster, now, end)
                && self.image.as_ref().is_some_and(|image| follower.is_eligible(image))
        };
        replica.leadership().into_iter().flat_map(move |leadership| {
            let counts =
                move |f: &&Progress| leadership.in_maximal_isr(&replica.state, f.seen.broker) || nearly_back(f);
            leadership.followers.iter().filter(move |f| f.seen.log_end < end).filter(counts).map(|f| &f.seen)
        })
    }

    pub(super) fn advance_watermark(&mut self, ctx: &mut Ctx, slot: usize) {
        let (replica, log) = (&self.replicas[slot], &self.disk.logs[slot]);
        if !matches!(replica.role, Role::Leader(_)) || replica.is_watermark_frozen(ctx.spec) {
            return;
        }
        let high_watermark =
            self.awaited_followers(ctx.spec, ctx.now, slot).fold(log.end_offset(), |low, f| low.min(f.log_end));
        if high_watermark > log.high_watermark() {
            self.disk.logs[slot].set_high_watermark(high_watermark);
            self.stir(slot);
            ctx.traffic(|| Traffic::Committed {
                leader: self.id,
                partition: self.disk.partitions[slot],
                high_watermark,
            });
        }
    }
}
