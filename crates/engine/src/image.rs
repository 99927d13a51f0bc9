//! The cluster's metadata as of one offset of the metadata log. The controller has the newest; each broker, a copy.

use std::rc::Rc;

use crate::chunks::Chunks;
use crate::config::{TopicConfig, TopicSetting, Version};
use crate::ids::{BrokerIx, Brokers, Epoch, Offset, PartitionIx, TopicIx};
use crate::rules::{PartitionState, effective_min_isr, without};
use crate::sorted_map::SortedMap;
use crate::spec::{BrokerSpec, Spec, TopicKind, TopicSpec};

#[derive(Clone, Debug)]
pub struct Image {
    /// The end of the metadata log: one more with each commit.
    pub offset: Offset,
    pub(crate) brokers: Vec<Registration>,
    pub(crate) partitions: Chunks<PartitionState>,
    pub(crate) assignments: Rc<Assignments>,
    pub(crate) configs: Rc<Configs>,
}

/// Which brokers hold each partition.
#[derive(Clone, Debug)]
pub(crate) struct Assignments {
    /// By partition, in assignment order.
    replicas: Vec<Brokers>,
    /// The same by broker, in rising order.
    hosted: Vec<Vec<PartitionIx>>,
    reassignments: SortedMap<PartitionIx, Reassignment>,
    /// By topic.
    pub lives: Vec<TopicLife>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TopicLife {
    pub exists: bool,
    /// Rises when it is deleted and when it is made anew, so that a broker knows a log of an earlier topic.
    pub deletions: u32,
    /// The bytes that each replica began with.
    pub size: u64,
}

/// The replicas that a move under way adds and removes. Both lists are empty if there is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reassignment {
    pub adding: Brokers,
    pub removing: Brokers,
}

impl Reassignment {
    pub fn is_under_way(&self) -> bool {
        !self.adding.is_empty() || !self.removing.is_empty()
    }

    /// The replicas that must be in the ISR for the move to end. The releases differ on those that stay.
    pub fn awaited(&self, version: Version, replicas: &[BrokerIx]) -> Brokers {
        let needs_all = match version {
            Version::V3_6 => false,
            Version::V3_9 => true,
            Version::V4_4 => self.removing.len() > self.adding.len(),
        };
        if needs_all { without(replicas, &self.removing) } else { self.adding.clone() }
    }

    pub(crate) fn is_complete(&self, version: Version, replicas: &[BrokerIx], isr: &[BrokerIx]) -> bool {
        self.is_under_way()
            && !without(isr, &self.removing).is_empty()
            && without(&self.awaited(version, replicas), isr).is_empty()
    }
}

impl Assignments {
    fn initial(spec: &Spec) -> Self {
        let (replicas, hosted) = (vec![Brokers::new(); spec.partitions.len()], vec![Vec::new(); spec.brokers.len()]);
        let life = |topic: &TopicSpec| TopicLife {
            exists: !matches!(topic.kind, TopicKind::ImpliedOffsets { exists: false, .. }),
            deletions: 0,
            size: topic.size,
        };
        let mut assignments = Self {
            replicas,
            hosted,
            reassignments: SortedMap::default(),
            lives: spec.topics.iter().map(life).collect(),
        };
        for (index, declared) in spec.partitions.iter().enumerate() {
            assignments.set(PartitionIx::new(index), &declared.replicas, Reassignment::default());
        }
        assignments
    }

    pub fn set(&mut self, partition: PartitionIx, replicas: &[BrokerIx], reassignment: Reassignment) {
        if reassignment.is_under_way() || self.reassignments.find(partition).is_some() {
            *self.reassignments.entry(partition) = reassignment;
        }
        for old in std::mem::replace(&mut self.replicas[partition.index()], replicas.into()) {
            self.hosted[old.index()].retain(|&hosted| hosted != partition);
        }
        for new in replicas {
            let hosted = &mut self.hosted[new.index()];
            hosted.insert(hosted.partition_point(|&other| other < partition), partition);
        }
    }

    pub fn replicas(&self, partition: PartitionIx) -> &[BrokerIx] {
        &self.replicas[partition.index()]
    }

    pub fn reassignment(&self, partition: PartitionIx) -> Reassignment {
        self.reassignments.find(partition).cloned().unwrap_or_default()
    }

    pub fn hosted_by(&self, broker: BrokerIx) -> &[PartitionIx] {
        &self.hosted[broker.index()]
    }
}

/// What the controller has on record for a broker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registration {
    /// The metadata offset of its registration.
    pub broker_epoch: Epoch,
    pub(crate) incarnation: u32,
    pub fenced: bool,
    pub shutting_down: bool,
}

impl Registration {
    /// Whether it may lead or join an ISR.
    pub fn is_active(self) -> bool {
        !self.fenced && !self.shutting_down
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Configs {
    pub defaults: TopicConfig,
    pub overrides: Vec<Vec<TopicSetting>>,
    pub replica_fetchers: u32,
    pub throttles: Throttles,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Throttles {
    /// Bytes a second, for the leader's side and for the follower's.
    pub rates: SortedMap<BrokerIx, u64>,
    pub replicas: SortedMap<PartitionIx, ThrottledReplicas>,
}

/// A partition's entries in `leader.replication.throttled.replicas` and `follower.replication.throttled.replicas`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ThrottledReplicas {
    pub leaders: Brokers,
    pub followers: Brokers,
}

impl Image {
    pub(crate) fn initial(spec: &Spec) -> Self {
        let mut partitions = Chunks::default();
        for index in 0..spec.partitions.len() {
            partitions.push(PartitionState::initial(spec, PartitionIx::new(index)));
        }
        let registration = |(index, broker): (usize, &BrokerSpec)| Registration {
            broker_epoch: index as Epoch,
            incarnation: 0,
            fenced: broker.down,
            shutting_down: false,
        };
        Self {
            offset: spec.brokers.len() as Offset,
            brokers: spec.brokers.iter().enumerate().map(registration).collect(),
            partitions,
            assignments: Rc::new(Assignments::initial(spec)),
            configs: Rc::new(Configs {
                defaults: spec.cluster.topic_defaults,
                overrides: spec.topics.iter().map(|topic| topic.overrides.clone()).collect(),
                replica_fetchers: spec.cluster.num_replica_fetchers,
                throttles: Throttles::default(),
            }),
        }
    }

    pub fn broker(&self, broker: BrokerIx) -> Registration {
        self.brokers[broker.index()]
    }

    pub fn partition(&self, partition: PartitionIx) -> &PartitionState {
        &self.partitions[partition.index()]
    }

    /// The partition's assignment, in order.
    pub fn replicas(&self, partition: PartitionIx) -> &[BrokerIx] {
        self.assignments.replicas(partition)
    }

    pub fn reassignment(&self, partition: PartitionIx) -> Reassignment {
        self.assignments.reassignment(partition)
    }

    /// The assignment that it will have once a move under way has ended.
    pub fn target_replicas(&self, partition: PartitionIx) -> Brokers {
        without(self.replicas(partition), &self.reassignment(partition).removing)
    }

    /// Replicas that are being added do not count, so a healthy move shows nothing.
    pub fn is_under_replicated(&self, partition: PartitionIx) -> bool {
        self.partition(partition).isr.len() + self.reassignment(partition).adding.len() < self.replicas(partition).len()
    }

    /// The broker's replication throttle, in bytes a second.
    pub fn throttle(&self, broker: BrokerIx) -> Option<u64> {
        self.configs.throttles.rates.find(broker).copied()
    }

    /// Whether the broker's replica is listed as throttled: as a leader, and as a follower.
    pub fn is_throttled(&self, partition: PartitionIx, broker: BrokerIx) -> (bool, bool) {
        let listed = self.configs.throttles.replicas.find(partition);
        listed.map_or((false, false), |it| (it.leaders.contains(&broker), it.followers.contains(&broker)))
    }

    pub fn exists(&self, topic: TopicIx) -> bool {
        self.life(topic).exists
    }

    pub(crate) fn life(&self, topic: TopicIx) -> TopicLife {
        self.assignments.lives[topic.index()]
    }

    pub fn topic_config(&self, topic: TopicIx) -> TopicConfig {
        self.configs.defaults.with(self.topic_overrides(topic))
    }

    /// What is set on the topic itself.
    pub fn topic_overrides(&self, topic: TopicIx) -> &[TopicSetting] {
        &self.configs.overrides[topic.index()]
    }

    /// The ISR size below which the partition refuses acks=all writes.
    pub fn min_isr(&self, spec: &Spec, partition: PartitionIx) -> usize {
        let config = self.topic_config(spec.partitions[partition.index()].topic);
        effective_min_isr(spec.version, config.min_insync_replicas, self.replicas(partition).len())
    }
}
