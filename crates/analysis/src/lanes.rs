//! One partition's run as lanes: each replica's role, the fate of writes, and when the lost records were sent.

use isrlab_engine::rules::PartitionState;
use isrlab_engine::{BrokerIx, Event, Node, PartitionIx, Status, Time};

use crate::stalls::patience;
use crate::{Run, WriteState, writes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<T> {
    pub from: Time,
    pub to: Time,
    pub value: T,
}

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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes {
    /// In assignment order. Each lane covers the whole run, as does `writes`.
    pub replicas: Vec<(BrokerIx, Vec<Span<Role>>)>,
    pub writes: Vec<Span<WriteState>>,
    pub lost: Vec<Span<()>>,
}

impl Run {
    pub fn lanes(&self, partition: PartitionIx) -> Lanes {
        let replicas = &self.spec().partitions[partition.index()].replicas;
        Lanes {
            replicas: replicas.iter().map(|&broker| (broker, roles(self, partition, broker))).collect(),
            writes: writes::lane(self, partition),
            lost: writes::lost(self, partition),
        }
    }
}

/// Ends the lane's last span at `at`, and goes on with `value` until `end`.
pub(crate) fn turn<T: PartialEq>(lane: &mut Vec<Span<T>>, at: Time, end: Time, value: T) {
    lane.pop_if(|last| last.from >= at);
    match lane.last_mut() {
        Some(last) if last.value == value => last.to = end,
        last => {
            last.into_iter().for_each(|last| last.to = at);
            lane.push(Span { from: at, to: end, value });
        }
    }
}

pub(crate) fn roles(run: &Run, partition: PartitionIx, me: BrokerIx) -> Vec<Span<Role>> {
    let (spec, initial) = (run.spec(), PartitionState::initial(run.spec(), partition));
    let role = |state: &PartitionState, status, claims_lead| match status {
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
    let mut lane = vec![Span { from: 0, to: run.end(), value: role(state, status, claims_lead) }];
    for (at, event) in &run.events {
        match event {
            Event::PartitionChanged(change) if change.partition == partition => state = &change.new,
            &Event::Process { node, status: new } if node == Node::Broker(me) => {
                (status, claims_lead) = (new, claims_lead && new.is_alive());
            }
            &Event::RoleChanged { broker, partition: of, leader, .. } if (broker, of) == (me, partition) => {
                claims_lead = leader == Some(me);
            }
            _ => continue,
        }
        let (mut at, now) = (*at, role(state, status, claims_lead));
        // Every leader that is replaced hears of it a moment later. That is no zombie.
        if let Some(brief) = lane.last().filter(|last| last.value == Role::Zombie && at - last.from < patience(spec))
            && now != Role::Zombie
        {
            at = brief.from;
        }
        turn(&mut lane, at, run.end(), now);
    }
    lane
}
