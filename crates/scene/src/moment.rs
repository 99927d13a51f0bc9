//! What every part of the stage needs to know about the moment being drawn.

use isrlab_analysis::{Role, Span};
use isrlab_engine::rules::PartitionState;
use isrlab_engine::{
    Belief, BrokerIx, Epoch, Event, Leading, Node, PartitionIx, ReplicaView, SECOND, Sim, Spec, Time, VoterIx,
};

use crate::layout::{Layout, Row};
use crate::{Focus, Options};

pub(crate) struct Moment<'a> {
    pub focus: &'a Focus,
    pub spec: &'a Spec,
    pub sim: &'a Sim,
    pub layout: &'a Layout,
    pub options: &'a Options,
    pub now: Time,
    pub partition: PartitionIx,
    /// As the controller has it.
    pub state: &'a PartitionState,
    pub min_isr: usize,
    /// In the order of the layout's rows.
    pub replicas: Vec<Replica<'a>>,
}

pub(crate) struct Replica<'a> {
    pub broker: BrokerIx,
    pub row: Row,
    pub role: Role,
    pub view: ReplicaView<'a>,
}

impl Replica<'_> {
    pub fn belief(&self) -> Option<&Belief> {
        self.view.belief.as_ref()
    }

    pub fn leading(&self) -> Option<&Leading> {
        self.belief()?.leading.as_ref()
    }

    /// The broker that it fetches from.
    pub fn follows(&self) -> Option<BrokerIx> {
        self.belief()?.leader.filter(|&leader| leader != self.broker)
    }
}

impl<'a> Moment<'a> {
    pub fn new(focus: &'a Focus, sim: &'a Sim, layout: &'a Layout, options: &'a Options) -> Self {
        let (spec, partition, now) = (focus.spec(), focus.partition, options.now);
        let replica = |&row: &Row| {
            let (_, lane) = focus.lanes.replicas.iter().find(|(broker, _)| *broker == row.broker)?;
            let role = value_at(lane, now).copied().unwrap_or(Role::Down);
            Some(Replica { broker: row.broker, row, role, view: sim.replica(row.broker, partition)? })
        };
        let replicas = layout.rows.iter().filter_map(replica).collect();
        let (state, min_isr) = (sim.metadata().partition(partition), sim.metadata().min_isr(spec, partition));
        Self { focus, spec, sim, layout, options, now, partition, state, min_isr, replicas }
    }

    pub fn replica(&self, broker: BrokerIx) -> Option<&Replica<'a>> {
        self.replicas.iter().find(|replica| replica.broker == broker)
    }

    /// The leader that the controller has named, alive or not.
    pub fn leader(&self) -> Option<&Replica<'a>> {
        self.replica(self.state.leader?)
    }

    /// For how long the leader has seen this follower behind, if that is longer than a healthy fetch takes.
    pub fn lag(&self, broker: BrokerIx) -> Option<Time> {
        let (leader, cluster) = (self.leader()?, &self.spec.cluster);
        let follower = leader.leading()?.followers.iter().find(|follower| follower.broker == broker)?;
        let usual = cluster.replica_fetch_wait_max + 4 * self.spec.latency + SECOND / 4;
        let lag = self.now - follower.last_caught_up;
        (follower.log_end != leader.view.log.end_offset() && lag > usual.min(cluster.replica_lag_time_max))
            .then_some(lag)
    }

    /// The voter that the controller's box stands for.
    pub fn controller(&self) -> Node {
        Node::Voter(self.sim.active_controller().unwrap_or(VoterIx(0)))
    }

    /// The events of the last few seconds, newest first. At high speed they reach further back, to stay in sight.
    pub fn recent(&self, seconds: Time) -> impl Iterator<Item = &'a Event> + use<'a> {
        let events = &self.focus.run.events;
        let since = self.now - (seconds * SECOND).max(self.options.trail * 2);
        let (from, to) = (events.partition_point(|it| it.0 < since), events.partition_point(|it| it.0 <= self.now));
        events[from..to].iter().rev().map(|(_, event)| event)
    }

    pub fn id(&self, broker: BrokerIx) -> u32 {
        self.spec.brokers[broker.index()].id
    }
}

/// The class that colours the records of a leader epoch. Epochs up to four apart differ.
pub(crate) fn epoch_tone(epoch: Epoch) -> &'static str {
    ["epoch0", "epoch1", "epoch2", "epoch3", "epoch4"][epoch.rem_euclid(5) as usize]
}

/// The value of the last span that has begun.
pub(crate) fn value_at<T>(spans: &[Span<T>], now: Time) -> Option<&T> {
    spans[..spans.partition_point(|span| span.from <= now)].last().map(|span| &span.value)
}

/// Whole seconds, rounded up: what a countdown shows.
pub(crate) fn seconds_left(span: Time) -> Time {
    (span.max(0) + SECOND - 1) / SECOND
}
