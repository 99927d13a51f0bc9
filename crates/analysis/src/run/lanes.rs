//! One partition's run as lanes: each replica's role, the fate of writes, and when the lost records were sent.

use isrlab_engine::rules::{PartitionState, without};
use isrlab_engine::{BrokerIx, Brokers, Event, Node, PartitionIx, ProducerIx, Status, Time, Trigger};

use super::play::Run;
use super::span::{Span, continue_with};
use super::writes::{self, ErrorStreak, WriteState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Leader,
    InSync,
    OutOfSync,
    /// It believes that it leads, well after the controller has decided otherwise.
    Zombie,
    Starting,
    Paused,
    Down,
    /// It is no replica just then: a move adds it later or has removed it, or the topic is deleted.
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes {
    /// In the order of [`Run::replicas_ever`]. Each lane covers the whole run, as does `writes`.
    pub replicas: Vec<(BrokerIx, Vec<Span<Role>>)>,
    pub writes: Vec<Span<WriteState>>,
    pub lost: Vec<Span<()>>,
}

/// One partition's run, worked out once for all who read it.
pub(crate) struct History {
    pub partition: PartitionIx,
    pub lanes: Lanes,
    /// When each acknowledgement in or next to a trouble came, and to whom.
    pub acks: Vec<(Time, ProducerIx)>,
    pub streaks: Vec<ErrorStreak>,
    /// Each stretch in which writes were in trouble and none was acknowledged.
    pub outages: Vec<(Time, Time)>,
}

impl Run {
    pub fn lanes(&self, partition: PartitionIx) -> Lanes {
        self.history(partition).lanes
    }

    /// The partition's replicas at time 0 in assignment order, and then those that moves add.
    pub fn replicas_ever(&self, partition: PartitionIx) -> Brokers {
        let mut replicas = self.spec().partitions[partition.index()].replicas.clone();
        for (_, event) in &self.events {
            match event {
                Event::PartitionChanged(change) if change.partition == partition => {
                    replicas.extend(without(&change.replicas, &replicas))
                }
                _ => {}
            }
        }
        replicas
    }

    pub(crate) fn history(&self, partition: PartitionIx) -> History {
        let replicas = self.replicas_ever(partition);
        let streaks = writes::error_streaks(self, partition);
        let lanes = Lanes {
            replicas: replicas.iter().map(|&broker| (broker, roles(self, partition, broker))).collect(),
            writes: writes::lane(self, partition, &streaks),
            lost: writes::lost(self, partition),
        };
        let acks = writes::acks_round_troubles(self, partition, &lanes.writes);
        History { partition, outages: writes::outages(self, partition, &lanes.writes, &acks), lanes, streaks, acks }
    }
}

fn roles(run: &Run, partition: PartitionIx, me: BrokerIx) -> Vec<Span<Role>> {
    let (spec, initial) = (run.spec(), PartitionState::initial(run.spec(), partition));
    let role = |state: &PartitionState, status, claims_lead, is_replica: bool| match status {
        _ if !is_replica => Role::Absent,
        Status::Paused => Role::Paused,
        Status::Stopped | Status::Killed | Status::PoweredOff => Role::Down,
        Status::Starting => Role::Starting,
        _ if state.leader == Some(me) => Role::Leader,
        _ if claims_lead => Role::Zombie,
        _ if state.isr.contains(&me) => Role::InSync,
        _ => Role::OutOfSync,
    };
    let mut status = if spec.brokers[me.index()].down { Status::Killed } else { Status::Running };
    let (mut state, mut claims_lead) = (&initial, initial.leader == Some(me));
    let mut is_replica = spec.partitions[partition.index()].replicas.contains(&me);
    let mut lane = vec![Span { from: 0, to: run.end(), value: role(state, status, claims_lead, is_replica) }];
    for (at, event) in &run.events {
        match event {
            Event::PartitionChanged(change) if change.partition == partition => {
                (state, is_replica) =
                    (&change.new, change.replicas.contains(&me) && change.trigger != Trigger::TopicDeleted);
                claims_lead &= is_replica;
            }
            &Event::Process { node, status: new } if node == Node::Broker(me) => {
                (status, claims_lead) = (new, claims_lead && new.is_alive());
            }
            &Event::RoleChanged { broker, partition: of, leader, .. } if (broker, of) == (me, partition) => {
                claims_lead = leader == Some(me);
            }
            _ => continue,
        }
        let (mut at, now) = (*at, role(state, status, claims_lead, is_replica));
        // Every leader that is replaced hears of it a moment later. That is no zombie.
        if let Some(brief) =
            lane.last().filter(|last| last.value == Role::Zombie && at - last.from < spec.healthy_write_time())
            && now != Role::Zombie
        {
            at = brief.from;
        }
        continue_with(&mut lane, at, run.end(), now);
    }
    lane
}
