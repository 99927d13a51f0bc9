//! The language's settings as Kafka's own files name them, for a reader of those files.

use isrlab_engine::{ClusterConfig, ProducerConfig, Version};

use super::Scope;
use super::fields::{self, BROKER_NAMES, Field, canonical};

/// A setting that bears on replication or on the producer, and who reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KafkaSetting {
    pub name: &'static str,
    pub kind: ValueKind,
    pub of_broker: bool,
    pub of_topic: bool,
    pub of_producer: bool,
    pub of_consumer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Number,
    /// `true` or `false`.
    Switch,
    /// `0`, `1`, `-1` or `all`.
    Acks,
}

/// Keys of the language that Kafka does not have.
const LANGUAGE_ONLY: [&str; 10] = [
    "size",
    "replicas",
    "partitions",
    "partition.numbers",
    "replication.factor",
    "topic",
    "partition",
    "rate",
    "record.size",
    "on-error",
];

/// Numbers that bear on replication, though the simulation ignores them.
const NOT_MODELLED: [&str; 7] = [
    "leader.imbalance.per.broker.percentage",
    "offsets.topic.replication.factor",
    "share.coordinator.state.topic.min.isr",
    "share.coordinator.state.topic.replication.factor",
    "transaction.state.log.min.isr",
    "transaction.state.log.replication.factor",
    "zookeeper.session.timeout.ms",
];

/// The settings of brokers, topics and producers that bear on replication or delivery, sorted by name.
pub fn replication_settings() -> Vec<KafkaSetting> {
    let modelled = [Scope::Cluster, Scope::Topic, Scope::Producer].into_iter().flat_map(Scope::modelled);
    let mut names: Vec<&str> = modelled.chain(BROKER_NAMES.map(|names| names.0)).chain(NOT_MODELLED).collect();
    // Size limits, retention and groups bear on records, of which a cluster's files say nothing.
    names.retain(|name| {
        !LANGUAGE_ONLY.contains(name) && (NOT_MODELLED.contains(name) || !fields::was_once_ignored(name))
    });
    names.sort_unstable();
    names.dedup();
    let setting = |name| KafkaSetting {
        name,
        kind: kind(name),
        of_broker: Scope::Cluster.knows(name) && BROKER_NAMES.iter().all(|names| names.1 != name),
        of_topic: Scope::Topic.models(name) && canonical(name) == name,
        of_producer: Scope::Producer.models(name),
        of_consumer: Scope::Consumer.models(name),
    };
    names.into_iter().map(setting).collect()
}

/// Whether the language knows this very name, modelled or not. A member of a family such as `ssl.` does not count.
pub fn is_kafka_setting(name: &str) -> bool {
    !LANGUAGE_ONLY.contains(&name) && Scope::ALL.into_iter().flat_map(Scope::keys).any(|key| key == name)
}

fn kind(name: &str) -> ValueKind {
    let version = Version::default();
    let (mut cluster, mut producer) = (ClusterConfig::defaults(version), ProducerConfig::defaults(version));
    let mut all = fields::of_cluster(&mut cluster).into_iter().chain(fields::of_producer(&mut producer));
    match all.find(|field| field.0 == name) {
        Some((_, Field::Switch(_))) => ValueKind::Switch,
        Some((_, Field::Acks(_))) => ValueKind::Acks,
        _ if matches!(fields::of_topic(name, "true"), Ok(Some(_))) => ValueKind::Switch,
        _ => ValueKind::Number,
    }
}
