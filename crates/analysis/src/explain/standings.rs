//! How each process stands at one point of a run, as its events tell.

use isrlab_engine::{BrokerIx, Event, Node, PartitionIx, Region, Spec, Status, VoterIx};

use crate::run::Run;

pub(super) struct Standings {
    /// Those that are not simply running, by the node that owns the host.
    statuses: Vec<(Node, Status)>,
    /// By broker.
    fenced: Vec<bool>,
    region: Region,
    /// Of that region.
    pub active_controller: Option<VoterIx>,
}

impl Standings {
    pub fn at_start(run: &Run, partition: PartitionIx) -> Self {
        let (spec, sim) = (run.spec(), run.first());
        let statuses = spec.nodes().map(|node| (node, sim.status(node))).filter(|it| it.1 != Status::Running).collect();
        let fenced = spec.brokers.iter().map(|broker| broker.down).collect();
        let region = spec.region_of_partition(partition);
        Self { statuses, fenced, region, active_controller: sim.active_controller_in(region) }
    }

    /// Just before the event with this index.
    pub fn before(run: &Run, partition: PartitionIx, index: usize) -> Self {
        let mut standings = Self::at_start(run, partition);
        run.events[..index].iter().for_each(|(_, event)| standings.follow(event));
        standings
    }

    pub fn follow(&mut self, event: &Event) {
        match *event {
            Event::Process { node, status } => {
                self.statuses.retain(|&(known, _)| known != node);
                self.statuses.push((node, status));
            }
            Event::Fenced { broker, .. } | Event::Registered { broker, .. } => self.fenced[broker.index()] = true,
            Event::Unfenced { broker } => self.fenced[broker.index()] = false,
            _ => self.active_controller = self.quorum_change(event).unwrap_or(self.active_controller),
        }
    }

    /// The new active controller, or the lack of one, if the event tells of this region's quorum.
    pub fn quorum_change(&self, event: &Event) -> Option<Option<VoterIx>> {
        match (event, self.region) {
            (Event::Quorum { active }, Region::Primary) | (Event::StandbyQuorum { active }, Region::Standby) => {
                Some(*active)
            }
            _ => None,
        }
    }

    pub fn status(&self, host: Node) -> Status {
        self.statuses.iter().find(|&&(node, _)| node == host).map_or(Status::Running, |&(_, status)| status)
    }

    pub fn is_fenced(&self, broker: BrokerIx) -> bool {
        self.fenced[broker.index()]
    }

    pub fn controller_host(&self, spec: &Spec) -> Option<Node> {
        self.active_controller.map(|voter| spec.host_of(Node::Voter(voter)))
    }
}
