//! The cluster's metadata as of one offset of the metadata log. The controller has the newest; each broker, a copy.

use std::rc::Rc;

use crate::chunks::Chunks;
use crate::config::{TopicConfig, TopicSetting};
use crate::ids::{BrokerIx, Epoch, Offset, PartitionIx, TopicIx};
use crate::rules::{PartitionState, effective_min_isr};
use crate::spec::Spec;

#[derive(Clone, Debug)]
pub struct Image {
    /// The end of the metadata log: one more with each commit.
    pub offset: Offset,
    pub(crate) brokers: Vec<Registration>,
    pub(crate) partitions: Chunks<PartitionState>,
    pub(crate) configs: Rc<Configs>,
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
}

impl Image {
    pub(crate) fn initial(spec: &Spec) -> Self {
        let mut partitions = Chunks::default();
        for index in 0..spec.partitions.len() {
            partitions.push(PartitionState::initial(spec, PartitionIx::new(index)));
        }
        let registration = |(index, broker): (usize, &crate::BrokerSpec)| Registration {
            broker_epoch: index as Epoch,
            incarnation: 0,
            fenced: broker.down,
            shutting_down: false,
        };
        Self {
            offset: spec.brokers.len() as Offset,
            brokers: spec.brokers.iter().enumerate().map(registration).collect(),
            partitions,
            configs: Rc::new(Configs {
                defaults: spec.cluster.topic_defaults,
                overrides: spec.topics.iter().map(|topic| topic.overrides.clone()).collect(),
                replica_fetchers: spec.cluster.num_replica_fetchers,
            }),
        }
    }

    pub fn broker(&self, broker: BrokerIx) -> Registration {
        self.brokers[broker.index()]
    }

    pub fn partition(&self, partition: PartitionIx) -> &PartitionState {
        &self.partitions[partition.index()]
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
        let declared = &spec.partitions[partition.index()];
        effective_min_isr(spec.version, self.topic_config(declared.topic).min_insync_replicas, declared.replicas.len())
    }
}
