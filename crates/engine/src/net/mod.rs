//! The network: hosts, the links between them, and the connections that are open.

mod links;
mod tcp;

use std::rc::Rc;

use crate::ids::{BrokerIx, Node, Time};
use crate::message::Payload;
use crate::spec::Spec;
pub(crate) use links::Link;
use links::Links;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ConnId {
    /// Rises with each connection ever opened.
    pub serial: u32,
    slot: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Client,
    Server,
}

impl Side {
    fn other(self) -> Self {
        if self == Self::Client { Self::Server } else { Self::Client }
    }
}

/// Which part of a node opened a connection. Each has its own sockets and timers, so they fail and recover apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    Heartbeat,
    AlterPartition,
    MetadataLog,
    Fetcher { leader: BrokerIx, number: u16 },
    Client(BrokerIx),
}

#[derive(Clone, Debug)]
pub(crate) struct Net {
    /// Where voters, producers and consumers begin among the nodes, and how many nodes there are.
    starts: [usize; 4],
    /// By node: the node whose host it is on.
    host: Rc<[usize]>,
    links: Links,
    /// By node.
    listening: Vec<bool>,
    /// By host.
    powered: Vec<bool>,
    conns: Vec<Option<Conn>>,
    free: Vec<u32>,
    serial: u32,
}

#[derive(Clone, Debug)]
struct Conn {
    serial: u32,
    lane: Lane,
    /// By `Side`.
    ends: [End; 2],
}

#[derive(Clone, Debug)]
struct End {
    node: Node,
    open: bool,
    /// Of the last packet that it sent; none may overtake that.
    last_arrival: Time,
    /// What it could not get through, in order. A resend is scheduled while there is any.
    stalled: Vec<Payload>,
    resends: u32,
    resend_at: Time,
}

impl Net {
    pub fn new(spec: &Spec) -> Self {
        let voters = spec.brokers.len();
        let producers = voters + spec.voters.len();
        let consumers = producers + spec.producers.len();
        let count = consumers + spec.consumers.len();
        let on_broker = |node: usize| spec.voters.get(node.wrapping_sub(voters)).and_then(|voter| voter.on);
        Self {
            starts: [voters, producers, consumers, count],
            host: (0..count).map(|node| on_broker(node).map_or(node, BrokerIx::index)).collect(),
            links: Links::new(count, spec.latency),
            listening: vec![false; count],
            powered: vec![true; count],
            conns: Vec::new(),
            free: Vec::new(),
            serial: 0,
        }
    }

    pub fn node_count(&self) -> usize {
        self.starts[3]
    }

    fn index(&self, node: Node) -> usize {
        match node {
            Node::Broker(ix) => ix.index(),
            Node::Voter(ix) => self.starts[0] + ix.index(),
            Node::Producer(ix) => self.starts[1] + ix.index(),
            Node::Consumer(ix) => self.starts[2] + ix.index(),
        }
    }

    /// A number below `node_count`, equal for nodes that share a host.
    pub fn host(&self, node: Node) -> usize {
        self.host[self.index(node)]
    }

    pub fn link(&self, from: Node, to: Node) -> Link {
        self.links.between(self.host(from), self.host(to))
    }

    /// Changes the link between two hosts, both ways. Returns whether that made a difference.
    pub fn change_link(&mut self, a: Node, b: Node, change: &dyn Fn(&mut Link)) -> bool {
        self.links.change(self.host(a), self.host(b), change)
    }

    /// Returns whether any link was cut.
    pub fn heal_all(&mut self) -> bool {
        self.links.heal_all()
    }

    pub fn set_powered(&mut self, node: Node, powered: bool) {
        let host = self.host(node);
        self.powered[host] = powered;
    }

    fn conn(&mut self, id: ConnId) -> Option<&mut Conn> {
        self.conns[id.slot as usize].as_mut().filter(|conn| conn.serial == id.serial)
    }

    fn end(&mut self, id: ConnId, side: Side) -> Option<&mut End> {
        self.conn(id).map(|conn| &mut conn.ends[side as usize])
    }

    /// Forgets a connection that neither end can use or send on any more.
    fn release(&mut self, id: ConnId) {
        if self.conn(id).is_some_and(|conn| conn.ends.iter().all(|end| !end.open)) {
            self.conns[id.slot as usize] = None;
            self.free.push(id.slot);
        }
    }
}
