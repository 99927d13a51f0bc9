//! The input of a run: a cluster, its clients and timed actions, with every name resolved to an index.

use std::ops::Range;

use crate::config::{ClusterConfig, ConsumerConfig, ProducerConfig, TopicConfig, TopicSetting, Version};
use crate::ids::{BrokerIx, Brokers, ConsumerIx, NEVER, Node, PartitionIx, ProducerIx, SECOND, Time, TopicIx, VoterIx};
use crate::recovery_spec::{FailoverOffsets, RecoverySpec, Region};

/// Everything that decides a run. The engine trusts its indexes; the parser validates them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    pub version: Version,
    /// 0 means that nothing is random.
    pub seed: u64,
    pub duration: Time,
    /// One way, on every link but those between voters.
    pub latency: Time,
    /// Bytes a second on each link.
    pub bandwidth: u64,
    /// Of each broker.
    pub capacity: Capacity,
    /// From `start` to registration.
    pub startup: Time,
    /// How long an unflushed append stays only in the page cache.
    pub writeback: Time,
    pub cluster: ClusterConfig,
    /// At least one.
    pub brokers: Vec<BrokerSpec>,
    /// At least one.
    pub voters: Vec<VoterSpec>,
    pub topics: Vec<TopicSpec>,
    /// Those of every topic, topic by topic.
    pub partitions: Vec<PartitionSpec>,
    pub producers: Vec<ProducerSpec>,
    pub consumers: Vec<ConsumerSpec>,
    pub recovery: RecoverySpec,
    /// Sorted by time, and by file order within an instant.
    pub steps: Vec<Step>,
}

impl Spec {
    pub fn topic_of(&self, partition: PartitionIx) -> &TopicSpec {
        &self.topics[self.partitions[partition.index()].topic.index()]
    }

    pub fn partitions_in(&self, region: Region) -> impl Iterator<Item = PartitionIx> {
        (0..self.partitions.len()).map(PartitionIx::new).filter(move |&it| self.region_of_partition(it) == region)
    }

    /// How many of `partitions` the report shows. The rest are of a `__consumer_offsets` that no line lays out.
    pub fn shown_partitions(&self) -> usize {
        let last = self.topics.iter().rfind(|topic| !matches!(topic.kind, TopicKind::ImpliedOffsets { .. }));
        last.map_or(0, |topic| topic.partitions.end as usize)
    }

    pub fn topic_of_client(&self, node: Node) -> Option<TopicIx> {
        match node {
            Node::Producer(ix) => Some(self.producers[ix.index()].topic),
            Node::Consumer(ix) => Some(self.consumers[ix.index()].topic),
            Node::Broker(_) | Node::Voter(_) => None,
        }
    }

    /// A topic's settings at time 0.
    pub fn topic_config(&self, topic: TopicIx) -> TopicConfig {
        self.cluster.topic_defaults.with(&self.topics[topic.index()].overrides)
    }

    /// Longer than a healthy write takes from the producer, to the followers, and back. What takes longer is late.
    pub fn healthy_write_time(&self) -> Time {
        6 * self.latency + SECOND
    }

    /// Every node: brokers, voters, producers, then consumers.
    pub fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        let brokers = (0..self.brokers.len()).map(|index| Node::Broker(BrokerIx::new(index)));
        let voters = (0..self.voters.len()).map(|index| Node::Voter(VoterIx::new(index)));
        let producers = (0..self.producers.len()).map(|index| Node::Producer(ProducerIx::new(index)));
        let consumers = (0..self.consumers.len()).map(|index| Node::Consumer(ConsumerIx::new(index)));
        brokers.chain(voters).chain(producers).chain(consumers)
    }

    /// The node that owns the host and process that `node` runs in: a combined voter's broker, the producer of a
    /// mirror or backup, else itself.
    pub fn host_of(&self, node: Node) -> Node {
        match node {
            Node::Voter(voter) => self.voters[voter.index()].on.map_or(node, Node::Broker),
            Node::Consumer(consumer) => self.recovery.partner_of(consumer).map_or(node, Node::Producer),
            _ => node,
        }
    }
}

/// What all of a broker's traffic shares, in bytes a second. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capacity {
    /// In each direction.
    pub network: Option<u64>,
    /// For what it appends, and for reading what a topic held at time 0. Newer records come from the page cache.
    pub disk: Option<u64>,
}

impl Capacity {
    pub fn of(self, resource: Resource) -> Option<u64> {
        if resource == Resource::Disk { self.disk } else { self.network }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokerSpec {
    pub id: u32,
    pub rack: Option<String>,
    /// Killed and fenced before time 0.
    pub down: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VoterSpec {
    /// The broker whose process this voter shares, in combined mode.
    pub on: Option<BrokerIx>,
    pub rack: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicSpec {
    pub name: String,
    /// Its slice of `Spec::partitions`; never empty.
    pub partitions: Range<u32>,
    pub overrides: Vec<TopicSetting>,
    /// The bytes that each partition holds at time 0. They lie before offset 0: replicas copy them, and nobody reads them.
    pub size: u64,
    pub kind: TopicKind,
}

impl TopicSpec {
    /// False for Kafka's internal topics and for a mirror's copies.
    pub fn is_for_applications(&self) -> bool {
        self.kind == TopicKind::Declared && !self.name.starts_with("__")
    }
}

/// Topics come in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TopicKind {
    #[default]
    Declared,
    /// The standby's topic for this one of the primary's.
    CopyOf(TopicIx),
    /// Those partitions of a cluster's `__consumer_offsets` that groups use. With too few brokers for its replication
    /// factor, the topic never comes to exist.
    ImpliedOffsets { region: Region, exists: bool },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionSpec {
    pub topic: TopicIx,
    /// Its number within the topic.
    pub number: u32,
    /// The assignment at time 0, in order; never empty. Later ones are in the metadata.
    pub replicas: Brokers,
    /// Left out, it is healthy but for what the loss of the `down` brokers does to it.
    pub initial: Option<InitialState>,
}

/// A partition's state at time 0. A running replica outside `isr` does not fetch until the leader epoch changes or
/// its broker restarts, like one whose fetcher has given the partition up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InitialState {
    /// A member of `isr`.
    pub leader: Option<BrokerIx>,
    pub isr: Brokers,
    pub elr: Brokers,
}

/// A steady rate, in records per million seconds, so that fractions stay integers. Zero is idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rate(pub u64);

impl Rate {
    pub const fn per_second(records: u64) -> Self {
        Self(records * 1_000_000)
    }

    /// How many whole records fit in `span`.
    pub(crate) fn records_in(self, span: Time) -> u64 {
        (span.max(0) as u128 * u128::from(self.0) / (SECOND as u128 * 1_000_000)) as u64
    }

    /// How long `halves` half records take. Halves, because the first record is due half an interval in.
    pub(crate) fn span_of_halves(self, halves: u64) -> Time {
        let span = u128::from(halves) * (SECOND as u128 * 500_000) / u128::from(self.0.max(1));
        span.min(NEVER as u128) as Time
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProducerSpec {
    pub name: String,
    pub topic: TopicIx,
    /// Left out, it writes to the topic's partitions in turn.
    pub partition: Option<PartitionIx>,
    pub rate: Rate,
    pub config: ProducerConfig,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConsumerSpec {
    pub name: String,
    pub topic: TopicIx,
    pub config: ConsumerConfig,
    /// Its group's partition of `__consumer_offsets`, if it has a `group.id`.
    pub offsets_partition: Option<PartitionIx>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub at: Time,
    /// Its line in the scenario text, from 1.
    pub line: u32,
    pub action: Action,
}

/// Whom an action is aimed at. Racks and `controllers` are plain lists of nodes; roles resolve when the step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Node(Node),
    LeaderOf(PartitionIx),
    ActiveController,
    /// As the second side of a link: everyone not on the first.
    Others,
}

/// What can be done to a process or its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProcessVerb {
    Stop,
    Kill,
    PowerOff,
    Start,
    Wipe,
    Pause,
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElectionKind {
    Preferred,
    Unclean,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Process(ProcessVerb, Vec<Target>),
    Cut(Vec<Target>, Vec<Target>),
    Heal(Vec<Target>, Vec<Target>),
    HealAll,
    Delay(Vec<Target>, Vec<Target>, Time),
    /// `None` is `off`.
    Slow(Vec<Target>, Option<Rate>),
    /// On one topic, or as the cluster's default.
    Set(TopicSetting, Option<TopicIx>),
    /// `num.replica.fetchers`, the one dynamic setting that is not a topic's.
    SetReplicaFetchers(u32),
    Elect(ElectionKind, PartitionIx),
    Send(ProducerIx, u32),
    Rate(ProducerIx, Rate),
    DeleteRecords(PartitionIx),
    /// `kafka-reassign-partitions.sh --execute`, with its `--throttle` in bytes a second.
    Reassign {
        partition: PartitionIx,
        replicas: Brokers,
        throttle: Option<u64>,
    },
    CancelReassignment(PartitionIx),
    /// A new rate on the brokers that have one; `None` lifts every throttle.
    Throttle(Option<u64>),
    /// Reassigns each partition that it takes, with a throttle if there is one.
    Relocate(Relocation, Option<u64>),
    RollingRestart(Roll),
    /// As leaders, these get to a follower's fetch only after that long. `None` is `off`.
    SlowLeader(Vec<Target>, Option<Time>),
    /// How many packets in a million are lost, each way.
    Loss(Vec<Target>, Vec<Target>, u32),
    /// Bytes a second; `None` is `off`.
    Limit(Vec<Target>, Resource, Option<u64>),
    DeleteTopic(TopicIx),
    CreateTopic(TopicIx),
    /// The records that the application makes for that long are worthless. Kafka cannot tell.
    Corrupt(ProducerIx, Time),
    /// These clients of the primary move to the standby.
    Failover(Vec<Node>, FailoverOffsets),
    Failback(Vec<Node>),
    /// `backup` is an index into `RecoverySpec::backups`. It brings back what was written up to that time.
    Restore {
        backup: usize,
        up_to: Option<Time>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Network,
    Disk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relocation {
    /// Its replicas go to the other brokers that have the fewest.
    Drain(BrokerIx),
    /// The first one's replicas go to the second.
    Replace(BrokerIx, BrokerIx),
    /// It takes replicas from the others until it has about as many.
    Fill(BrokerIx),
}

/// A rolling restart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Roll {
    /// The brokers that are restarted together, in turn. Never empty, and all of one cluster.
    pub groups: Vec<Vec<BrokerIx>>,
    /// From one group's start to the next one's stop. Without it, it waits until no partition is under-replicated.
    pub gap: Option<Time>,
    /// How long a group stays stopped.
    pub downtime: Time,
}
