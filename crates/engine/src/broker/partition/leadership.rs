//! What a leader knows of its followers.

use super::producers::Producers;
use crate::config::ClusterConfig;
use crate::ids::{BrokerIx, Brokers, Epoch, LONG_AGO, Offset, Time};
use crate::image::Image;
use crate::rules::PartitionState;
use crate::view::Follower;
use crate::world::ConnId;

#[derive(Clone, Debug)]
pub(crate) struct Leadership {
    /// The log end when this leader epoch began.
    pub epoch_start: Offset,
    pub followers: Vec<Progress>,
    /// Asked of the controller and not yet confirmed.
    pub proposed_isr: Option<Brokers>,
    /// Read from the log when a producer is first met.
    pub producers: Producers,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    pub seen: Follower,
    leader_end_at_last_fetch: Offset,
    /// From its last fetch.
    pub broker_epoch: Option<Epoch>,
    /// While this is set, the times in `seen` are stale: the fetch session has the true ones.
    pub skipped_in: Option<SkippedIn>,
}

/// The fetch session in which a leader skips a partition, because the follower has all of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SkippedIn {
    pub conn: ConnId,
    /// Of the partition in that session's requests.
    pub position: u32,
}

impl Leadership {
    /// ISR members get a fresh lag clock; nothing else is known of a follower until it fetches.
    pub fn begin(
        now: Time,
        state: &PartitionState,
        replicas: &[BrokerIx],
        log_end: Offset,
        previous: Option<Self>,
    ) -> Self {
        let mut leadership =
            Self { epoch_start: log_end, followers: Vec::new(), proposed_isr: None, producers: Producers::default() };
        leadership.track(state, replicas);
        for follower in &mut leadership.followers {
            let broker = follower.seen.broker;
            let since = if state.isr.contains(&broker) { now } else { LONG_AGO };
            follower.seen.last_caught_up = since;
            if let Some(kept) = previous.as_ref().and_then(|previous| previous.follower(broker)) {
                (follower.seen.log_end, follower.seen.last_fetch) = (kept.seen.log_end, since);
                (follower.leader_end_at_last_fetch, follower.broker_epoch) = (log_end, kept.broker_epoch);
            }
        }
        leadership
    }

    /// As at time 0, when every ISR member has just fetched.
    pub fn settled(now: Time, state: &PartitionState, replicas: &[BrokerIx], image: &Image) -> Self {
        let mut leadership = Self::begin(now, state, replicas, 0, None);
        for follower in leadership.followers.iter_mut().filter(|f| state.isr.contains(&f.seen.broker)) {
            follower.note_fetch(now, 0, 0, image.broker(follower.seen.broker).broker_epoch);
        }
        leadership
    }

    /// Has one follower for each of `replicas` but the leader, and keeps what it knew of those that it had.
    pub fn track(&mut self, state: &PartitionState, replicas: &[BrokerIx]) {
        let unheard = |broker| Progress {
            seen: Follower { broker, log_end: -1, last_caught_up: LONG_AGO, last_fetch: LONG_AGO },
            leader_end_at_last_fetch: -1,
            broker_epoch: None,
            skipped_in: None,
        };
        let others = replicas.iter().filter(|&&broker| Some(broker) != state.leader);
        self.followers = others.map(|&broker| self.follower(broker).copied().unwrap_or(unheard(broker))).collect();
    }

    pub fn follower(&self, broker: BrokerIx) -> Option<&Progress> {
        self.followers.iter().find(|follower| follower.seen.broker == broker)
    }

    pub fn follower_mut(&mut self, broker: BrokerIx) -> Option<&mut Progress> {
        self.followers.iter_mut().find(|follower| follower.seen.broker == broker)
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

    /// Counts the fetches up to `last_fetch` that skipped the partition. The follower lacked nothing at any of them.
    pub fn seen_up_to(&self, last_fetch: Time) -> Follower {
        Follower { last_fetch, last_caught_up: last_fetch, ..self.seen }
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
