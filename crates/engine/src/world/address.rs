//! How nodes and connections are named in a world.

use crate::ids::{BrokerIx, Node};

/// A node's place among all nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address(pub u32);

impl Address {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where the brokers, voters, producers and consumers begin among the addresses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Addresses(pub(super) [u32; 4]);

impl Addresses {
    pub fn of(&self, node: Node) -> Address {
        Address(match node {
            Node::Broker(ix) => self.0[0] + u32::from(ix.0),
            Node::Voter(ix) => self.0[1] + u32::from(ix.0),
            Node::Producer(ix) => self.0[2] + u32::from(ix.0),
            Node::Consumer(ix) => self.0[3] + u32::from(ix.0),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ConnId {
    /// Rises with each connection ever opened.
    pub serial: u32,
    /// Its place in the network's table, which a later connection may take over.
    pub(super) place: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Client,
    Server,
}

impl Side {
    pub(super) fn other(self) -> Self {
        if self == Self::Client { Self::Server } else { Self::Client }
    }
}

/// The part of a process that opened a connection. Each has its own sockets and timers, so they fail and recover apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Component {
    Heartbeat,
    AlterPartition,
    MetadataLog,
    Fetcher {
        leader: BrokerIx,
        number: u16,
    },
    Client(BrokerIx),
    /// A consumer's connections for its group.
    Coordinator(BrokerIx),
}
