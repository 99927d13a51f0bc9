//! What every part of the stage needs to know about the moment being drawn.

use isrlab_analysis::{Cursor, Role, Span};
use isrlab_engine::rules::PartitionState;
use isrlab_engine::{
    Belief, BrokerIx, Epoch, Event, Flight, Leading, Node, PartitionIx, Region, ReplicaView, SECOND, Sim, Spec, Status,
    Time, Truncation, VoterIx,
};
use isrlab_scenario::Detail;

use crate::geometry::Area;
use crate::layout::Layout;
use crate::{Focus, Options};

pub(crate) struct Moment<'a> {
    pub focus: &'a Focus,
    pub spec: &'a Spec,
    pub sim: &'a Sim,
    /// In the order sent.
    pub flights: &'a [Flight],
    pub layout: &'a Layout,
    pub options: &'a Options,
    pub detail: Detail,
    pub now: Time,
    pub partition: PartitionIx,
    /// As the controller has it.
    pub state: &'a PartitionState,
    pub min_isr: usize,
    /// Those that are drawn, from the top down.
    pub replicas: Vec<Replica<'a>>,
}

pub(crate) struct Replica<'a> {
    pub broker: BrokerIx,
    pub row: usize,
    pub card: Area,
    /// Where its records go.
    pub cells: Area,
    pub role: Role,
    pub view: ReplicaView<'a>,
    /// What it has just cut from its log, and when.
    pub truncation: Option<(Time, &'a Truncation)>,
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
        self.belief().filter(|belief| belief.is_fetching)?.leader.filter(|&leader| leader != self.broker)
    }

    pub fn node(&self) -> Node {
        Node::Broker(self.broker)
    }

    /// Its part of a group's key.
    pub fn index(&self) -> u32 {
        self.broker.0.into()
    }
}

impl<'a> Moment<'a> {
    pub fn new(focus: &'a Focus, cursor: &'a Cursor, layout: &'a Layout, options: &'a Options, detail: Detail) -> Self {
        let (spec, partition, now, sim) = (focus.spec(), focus.partition, options.now, cursor.sim());
        let (state, min_isr) = (sim.metadata().partition(partition), sim.metadata().min_isr(spec, partition));
        let (flights, replicas) = (cursor.flights(), Vec::new());
        let mut moment =
            Self { focus, spec, sim, flights, layout, options, detail, now, partition, state, min_isr, replicas };
        for (row, (&(broker, card), (_, lane))) in layout.rows.iter().zip(&focus.lanes.replicas).enumerate() {
            let is_drawn = detail.has(Detail::REPLICAS) || broker == sim.last_leader(partition);
            let role = value_at(lane, now).copied().unwrap_or(Role::Down);
            let Some(view) = sim.replica(broker, partition).filter(|_| is_drawn && role != Role::Absent) else {
                continue;
            };
            let truncation = moment.recent(5).iter().rev().find_map(|(at, event)| match event {
                Event::Truncated(it) if (it.broker, it.partition) == (broker, partition) && it.from > it.to => {
                    Some((*at, &**it))
                }
                _ => None,
            });
            let cells = layout.log(card, options.buttons || detail.has(Detail::OFFSETS));
            moment.replicas.push(Replica { broker, row, card, cells, role, view, truncation });
        }
        moment
    }

    pub fn replica(&self, node: Node) -> Option<&Replica<'a>> {
        self.replicas.iter().find(|replica| replica.node() == node)
    }

    /// The leader that the controller has named, alive or not.
    pub fn leader(&self) -> Option<&Replica<'a>> {
        self.replica(Node::Broker(self.state.leader?))
    }

    /// That leader, if it knows that it leads.
    pub fn acting_leader(&self) -> Option<(&Replica<'a>, &Leading)> {
        self.leader().and_then(|leader| Some((leader, leader.leading()?)))
    }

    /// Whether the leader still goes by an ISR that the controller has changed.
    pub fn has_old_isr(&self) -> bool {
        let (belief, isr) = (self.acting_leader().and_then(|(leader, _)| leader.belief()), &self.state.isr);
        belief.is_some_and(|it| it.isr.len() != isr.len() || it.isr.iter().any(|member| !isr.contains(member)))
    }

    /// Whether a message between the two is on its way and will arrive. One that left before a cut does.
    pub fn is_passing(&self, [a, b]: [Node; 2]) -> bool {
        let is_between = |it: &Flight| (it.from, it.to) == (a, b) || (it.from, it.to) == (b, a);
        self.flights.iter().any(|it| self.now < it.arrives && !it.dropped && is_between(it))
    }

    /// For how long the leader has seen this follower behind, if that is longer than a healthy fetch takes.
    pub fn lag(&self, broker: BrokerIx) -> Option<Time> {
        let ((leader, leading), cluster) = (self.acting_leader()?, &self.spec.cluster);
        let follower = leading.followers.iter().find(|follower| follower.broker == broker)?;
        let usual = cluster.replica_fetch_wait_max + 4 * self.spec.latency + SECOND / 4;
        let lag = self.now - follower.last_caught_up;
        (follower.log_end != leader.view.log.end_offset() && lag > usual.min(cluster.replica_lag_time_max))
            .then_some(lag)
    }

    /// Whether a follower is further behind than every follower is for a moment.
    pub fn is_late(&self, replica: &Replica) -> bool {
        replica.role != Role::InSync || self.lag(replica.broker).is_some()
    }

    /// How long the controller will still wait for a broker whose heartbeats cannot reach it.
    pub fn session_left(&self, replica: &Replica) -> Option<Time> {
        let (left, cluster) = (self.sim.session_deadline(replica.broker)? - self.now, &self.spec.cluster);
        let is_silent = match self.sim.status(replica.node()) {
            Status::Running | Status::Stopping => false,
            // The session may be the new process's own, and then heartbeats renew it.
            Status::Starting => left < cluster.broker_session_timeout - cluster.broker_heartbeat_interval,
            _ => true,
        };
        ((is_silent || self.sim.is_cut(replica.node(), self.controller())) && !self.is_fenced(replica)).then_some(left)
    }

    pub fn is_fenced(&self, replica: &Replica) -> bool {
        self.sim.metadata().broker(replica.broker).fenced
    }

    /// The voter that the controller's box stands for.
    pub fn controller(&self) -> Node {
        Node::Voter(self.active_controller().unwrap_or(VoterIx::new(self.spec.voters_in(self.region()).start)))
    }

    pub fn active_controller(&self) -> Option<VoterIx> {
        self.sim.active_controller_in(self.region())
    }

    /// The cluster that has the partition.
    pub fn region(&self) -> Region {
        self.spec.region_of_partition(self.partition)
    }

    /// The events up to now.
    pub fn past(&self) -> &'a [(Time, Event)] {
        let events = &self.focus.run.events;
        &events[..events.partition_point(|it| it.0 <= self.now)]
    }

    /// The events of the last few seconds. At high speed they reach further back, to stay in sight.
    pub fn recent(&self, seconds: Time) -> &'a [(Time, Event)] {
        let events = &self.focus.run.events;
        let since = self.now - (seconds * SECOND).max(self.options.trail * 2);
        &events[events.partition_point(|it| it.0 < since)..events.partition_point(|it| it.0 <= self.now)]
    }

    /// Whether a message is over before the eye could follow it. Such a one is shown just after its time.
    pub fn is_quick(&self, flight: &Flight) -> bool {
        flight.arrives - flight.sent < self.options.trail / 4
    }

    /// How far along its way a message is drawn, in thousandths; `None` once it is out of sight.
    pub fn progress(&self, flight: &Flight) -> Option<i32> {
        let length = if self.is_quick(flight) { self.options.trail } else { flight.arrives - flight.sent };
        let age = self.now - flight.sent;
        (age == 0 || age < length).then(|| (age * 1000 / length.max(1)) as i32)
    }

    /// Goes from 0 to 1000 again and again: the progress of a steady flow.
    pub fn phase(&self) -> i32 {
        let period = self.options.trail.max(1);
        (self.now % period * 1000 / period) as i32
    }

    /// The class that colours the records of a leader epoch.
    pub fn record_tone(&self, epoch: Epoch) -> &'static str {
        epoch_tone(if self.detail.has(Detail::EPOCHS) { epoch } else { 0 })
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
