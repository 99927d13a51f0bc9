//! The part of a run's input that lies beyond one cluster: a standby, mirrors and backups.
//!
//! Both clusters' nodes and topics are in the one [`Spec`], the standby's after the primary's.

use std::ops::Range;

use crate::config::TopicSetting;
use crate::ids::{ConsumerIx, Node, PartitionIx, ProducerIx, SECOND, Time, TopicIx};
use crate::spec::{Spec, TopicKind};

/// One of the two clusters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Region {
    #[default]
    Primary,
    Standby,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RecoverySpec {
    pub standby: Option<StandbySpec>,
    pub mirrors: Vec<MirrorSpec>,
    pub backups: Vec<BackupSpec>,
    /// Each client of the primary, with the client that it becomes on the standby. That one is stopped at time 0.
    pub twins: Vec<(Node, Node)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StandbySpec {
    /// Indexes into `Spec::brokers` and `Spec::voters`. All from there on are the standby's.
    pub first_broker: usize,
    pub first_voter: usize,
    /// One way, between the regions.
    pub latency: Time,
    /// Bytes a second in each direction, shared by all that crosses.
    pub bandwidth: u64,
    /// Where its topics' defaults differ from the primary's.
    pub topic_defaults: Vec<TopicSetting>,
}

/// MirrorMaker 2 for one topic: a consumer and a producer in one process, beside the standby.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MirrorSpec {
    pub consumer: ConsumerIx,
    pub producer: ProducerIx,
    pub config: MirrorConfig,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MirrorConfig {
    pub replication_factor: u32,
    pub offset_flush_interval: Time,
    pub offset_lag_max: u32,
    pub emit_checkpoints_interval: Time,
    pub sync_group_offsets_enabled: bool,
    pub sync_group_offsets_interval: Time,
    pub sync_topic_configs_enabled: bool,
    pub sync_topic_configs_interval: Time,
}

impl Default for MirrorConfig {
    fn default() -> Self {
        Self {
            replication_factor: 2,
            offset_flush_interval: 60 * SECOND,
            offset_lag_max: 100,
            emit_checkpoints_interval: 60 * SECOND,
            sync_group_offsets_enabled: false,
            sync_group_offsets_interval: 60 * SECOND,
            sync_topic_configs_enabled: true,
            sync_topic_configs_interval: 600 * SECOND,
        }
    }
}

impl TopicSetting {
    /// Whether MirrorMaker 2 gives the copy of a topic this setting of the original.
    pub fn is_mirrored(self) -> bool {
        !matches!(self, Self::MinInsyncReplicas(_) | Self::UncleanLeaderElectionEnable(_))
    }
}

/// A generic backup tool, which Kafka does not have: a consumer that keeps what it reads, and a producer to restore it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BackupSpec {
    pub consumer: ConsumerIx,
    pub producer: ProducerIx,
    /// `None` if it copies all the time.
    pub every: Option<Time>,
    /// Bytes a second, in and out.
    pub bandwidth: u64,
}

/// Where a consumer that fails over begins to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailoverOffsets {
    /// Where its group stands on the standby, or else by `auto.offset.reset`.
    Group,
    /// At the mirror's last checkpoint for its group.
    Translated,
    /// At the numbers that it had reached on the primary.
    Same,
}

impl RecoverySpec {
    /// The producer that shares its process with this consumer, in a mirror or a backup.
    pub fn partner_of(&self, consumer: ConsumerIx) -> Option<ProducerIx> {
        self.relays().find(|relay| relay.0 == consumer).map(|relay| relay.1)
    }

    /// The two clients of each mirror, then of each backup.
    pub fn relays(&self) -> impl Iterator<Item = (ConsumerIx, ProducerIx)> {
        let mirrors = self.mirrors.iter().map(|it| (it.consumer, it.producer));
        mirrors.chain(self.backups.iter().map(|it| (it.consumer, it.producer)))
    }

    /// Whether the node is a part of a mirror or a backup, rather than an application's client.
    pub fn is_relay(&self, node: Node) -> bool {
        self.relays().any(|(consumer, producer)| [Node::Consumer(consumer), Node::Producer(producer)].contains(&node))
    }

    pub fn twin_of(&self, client: Node) -> Option<Node> {
        self.twins.iter().find(|pair| pair.0 == client).map(|pair| pair.1)
    }

    pub fn is_twin(&self, node: Node) -> bool {
        self.twins.iter().any(|pair| pair.1 == node)
    }
}

impl Spec {
    /// Indexes into `brokers`.
    pub fn brokers_in(&self, region: Region) -> Range<usize> {
        split(self.recovery.standby.as_ref().map(|it| it.first_broker), self.brokers.len(), region)
    }

    /// Indexes into `voters`.
    pub fn voters_in(&self, region: Region) -> Range<usize> {
        split(self.recovery.standby.as_ref().map(|it| it.first_voter), self.voters.len(), region)
    }

    /// The cluster that a node is a part of, or a client of.
    pub fn region_of(&self, node: Node) -> Region {
        match node {
            Node::Broker(ix) if ix.index() >= self.brokers_in(Region::Primary).end => Region::Standby,
            Node::Voter(ix) if ix.index() >= self.voters_in(Region::Primary).end => Region::Standby,
            Node::Broker(_) | Node::Voter(_) => Region::Primary,
            Node::Producer(ix) => self.region_of_topic(self.producers[ix.index()].topic),
            Node::Consumer(ix) => self.region_of_topic(self.consumers[ix.index()].topic),
        }
    }

    pub fn region_of_topic(&self, topic: TopicIx) -> Region {
        match self.topics[topic.index()].kind {
            TopicKind::Declared => Region::Primary,
            TopicKind::CopyOf(_) => Region::Standby,
            TopicKind::ImpliedOffsets { region, .. } => region,
        }
    }

    pub fn region_of_partition(&self, partition: PartitionIx) -> Region {
        self.region_of_topic(self.partitions[partition.index()].topic)
    }

    /// The standby's topic for one of the primary's.
    pub fn copy_of(&self, topic: TopicIx) -> Option<TopicIx> {
        self.topics.iter().position(|it| it.kind == TopicKind::CopyOf(topic)).map(TopicIx::new)
    }
}

fn split(first_of_standby: Option<usize>, count: usize, region: Region) -> Range<usize> {
    let border = first_of_standby.unwrap_or(count);
    if region == Region::Primary { 0..border } else { border..count }
}
