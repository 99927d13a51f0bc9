//! The world's state, and the nodes that live in it.

use std::rc::Rc;

use super::address::{Address, Addresses};
use super::agenda::{Agenda, Job};
use super::connections::Connections;
use super::host::Host;
use super::links::{Link, Links};
use super::pipes::{HostPipes, Pipe};
use crate::ids::{BrokerIx, Node, Origin, Time};
use crate::random::{Purpose, Random};
use crate::spec::{Resource, Spec};
use crate::trace::{TimerSet, Trace};

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub now: Time,
    /// What is being handled just now.
    pub origin: Origin,
    pub agenda: Agenda,
    /// Draws which thread of a resumed process runs first.
    pub races: Random,
    /// By address.
    residents: Rc<Vec<Resident>>,
    /// By the address of the node that owns the host.
    hosts: Vec<Host>,
    /// By address.
    pub(super) listening: Vec<bool>,
    pub(super) links: Links,
    /// Bytes a second on each link.
    pub(super) bandwidth: u64,
    /// By host. Empty while nothing is limited.
    pub(super) pipes: Vec<HostPipes>,
    /// By the region that it leads to.
    pub(super) between_regions: [Pipe; 2],
    pub(super) seed: u64,
    pub(super) connections: Connections,
    pub(super) messages_sent: u32,
}

#[derive(Clone, Copy, Debug)]
struct Resident {
    node: Node,
    /// The address of the node that owns its host.
    host: usize,
}

impl World {
    /// Gives each node an address and a host.
    pub fn new(spec: &Spec) -> (Self, Addresses) {
        let mut next = 0;
        let counts = [spec.brokers.len(), spec.voters.len(), spec.producers.len(), spec.consumers.len()];
        let addresses = Addresses(counts.map(|count| {
            next += count;
            (next - count) as u32
        }));
        let resident = |node| Resident { node, host: addresses.of(spec.host_of(node)).index() };
        let standby = spec.recovery.standby.as_ref();
        let regions = spec.nodes().map(|node| spec.region_of(node)).collect();
        let mut world = Self {
            now: 0,
            origin: Origin::Start,
            agenda: Agenda::default(),
            races: Random::new(spec.seed, Node::Broker(Default::default()), Purpose::Race),
            residents: Rc::new(spec.nodes().map(resident).collect()),
            hosts: vec![Host::default(); next],
            listening: vec![false; next],
            links: Links::new(spec.latency, standby.map_or(spec.latency, |it| it.latency), regions),
            bandwidth: spec.bandwidth,
            pipes: Vec::new(),
            between_regions: [Pipe::new(standby.map(|it| it.bandwidth), None); 2],
            seed: spec.seed,
            connections: Connections::default(),
            messages_sent: 0,
        };
        for broker in (0..spec.brokers.len()).map(|index| addresses.of(Node::Broker(BrokerIx::new(index)))) {
            world.limit(broker, Resource::Network, Pipe::new(spec.capacity.network, None));
            world.limit(broker, Resource::Disk, Pipe::new(spec.capacity.disk, None));
        }
        for backup in &spec.recovery.backups {
            world.limit(
                addresses.of(Node::Producer(backup.producer)),
                Resource::Network,
                Pipe::new(Some(backup.bandwidth), None),
            );
        }
        (world, addresses)
    }

    pub fn pipe(&self, address: Address, resource: Resource) -> Pipe {
        let pipes = self.pipes.get(self.host_index(address)).copied().unwrap_or_default();
        if resource == Resource::Disk { pipes.disk } else { pipes.outgoing }
    }

    /// Returns whether that made a difference.
    pub fn limit(&mut self, address: Address, resource: Resource, pipe: Pipe) -> bool {
        if self.pipe(address, resource).rate == pipe.rate {
            return false;
        }
        let host = self.host_index(address);
        self.pipes.resize(self.hosts.len(), HostPipes::default());
        match resource {
            Resource::Network => (self.pipes[host].outgoing, self.pipes[host].incoming) = (pipe, pipe),
            Resource::Disk => self.pipes[host].disk = pipe,
        }
        true
    }

    pub fn node(&self, address: Address) -> Node {
        self.residents[address.index()].node
    }

    /// A number that is equal for nodes that share a host.
    pub fn host_index(&self, address: Address) -> usize {
        self.residents[address.index()].host
    }

    pub fn host_count(&self) -> usize {
        self.hosts.len()
    }

    pub fn host(&self, address: Address) -> &Host {
        &self.hosts[self.host_index(address)]
    }

    pub fn host_mut(&mut self, address: Address) -> &mut Host {
        let index = self.host_index(address);
        &mut self.hosts[index]
    }

    pub fn link(&self, a: Address, b: Address) -> Link {
        self.links.between(self.host_index(a), self.host_index(b))
    }

    /// Changes the link between two hosts, both ways. Returns whether that made a difference.
    pub fn change_link(&mut self, a: Address, b: Address, change: &dyn Fn(&mut Link)) -> bool {
        self.links.change(self.host_index(a), self.host_index(b), change)
    }

    /// Returns whether any link was cut.
    pub fn heal_all(&mut self) -> bool {
        self.links.heal_all()
    }

    /// Sets a timer on the host of `owner`.
    pub fn schedule(&mut self, owner: Address, due: Time, job: Job, trace: &mut Trace) {
        let id = self.agenda.push(due, job);
        if let Some(timers) = &mut trace.timers {
            timers.push(TimerSet { id, origin: self.origin, node: self.node(owner), set: self.now, due });
        }
    }
}
