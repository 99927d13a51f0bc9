//! Kafka's settings by name: where each belongs, and whether it is modelled.

mod catalogue;
pub(crate) mod fields;
mod unmodelled;

use fields::TOPIC_KEYS;
pub(crate) use fields::canonical;
use isrlab_engine::{ClusterConfig, ConsumerConfig, ProducerConfig, Version};

pub use catalogue::{KafkaSetting, ValueKind, is_kafka_setting, replication_settings};

use crate::diagnostic::{Problem, quote};
use crate::text::{after, is};

/// The kind of line that takes a setting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Cluster,
    Topic,
    Producer,
    Consumer,
}

impl Scope {
    pub const ALL: [Self; 4] = [Self::Topic, Self::Cluster, Self::Producer, Self::Consumer];

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Cluster => "set",
            Self::Topic => "topic",
            Self::Producer => "producer",
            Self::Consumer => "consumer",
        }
    }

    fn noun(self) -> &'static str {
        if self == Self::Cluster { "cluster" } else { self.keyword() }
    }

    /// The keys that the line reads itself, and those of its table of fields.
    fn modelled(self) -> Vec<&'static str> {
        let keys = |fields: fields::Fields<'_>, own: &[&'static str]| {
            fields.iter().map(|field| field.0).chain(own.iter().copied()).collect::<Vec<_>>()
        };
        let version = Version::default();
        let mut keys = match self {
            Self::Cluster => keys(
                fields::of_cluster(&mut ClusterConfig::defaults(version)),
                &["num.partitions", "default.replication.factor", "replica.socket.timeout.ms"],
            ),
            Self::Topic => vec!["replicas", "partitions", "partition.numbers", "replication.factor", "size"],
            Self::Producer => {
                keys(fields::of_producer(&mut ProducerConfig::defaults(version)), &["topic", "partition", "rate"])
            }
            Self::Consumer => keys(fields::of_consumer(&mut ConsumerConfig::default()), &["topic", "isolation.level"]),
        };
        if matches!(self, Self::Cluster | Self::Topic) {
            keys.extend(TOPIC_KEYS);
        }
        keys
    }

    fn unmodelled(self) -> impl Iterator<Item = &'static str> {
        let lists: &[&str] = match self {
            Self::Cluster => &[unmodelled::BROKER, unmodelled::COMMON],
            Self::Topic => &[unmodelled::TOPIC],
            Self::Producer => &[unmodelled::PRODUCER, unmodelled::CLIENT, unmodelled::COMMON],
            Self::Consumer => &[unmodelled::CONSUMER, unmodelled::CLIENT, unmodelled::COMMON],
        };
        lists.iter().flat_map(|list| list.split(' '))
    }

    pub fn models(self, key: &str) -> bool {
        self.modelled().iter().any(|known| is(canonical(key), known))
    }

    /// Whether Kafka has such a setting here, though the simulation does not.
    pub fn ignores(self, key: &str) -> bool {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        let matches = |known: &str| if known.ends_with('.') { after(key, known).is_some() } else { is(key, known) };
        is_plain && self.unmodelled().any(matches)
    }

    pub fn knows(self, key: &str) -> bool {
        self.models(key) || self.ignores(key)
    }

    /// The error for a key that this line does not take.
    pub fn refuse(self, key: &str) -> Problem<'_> {
        let wanted = format!("a {} setting", self.noun());
        let home = match Self::ALL.into_iter().find(|scope| scope.knows(key)) {
            Some(scope) => scope.keyword(),
            None if is(key, "broker.rack") || is(key, "rack") => "broker",
            None => return Problem::unknown(key, &wanted, &mut self.keys()),
        };
        Problem::new(key, format!("expected {wanted}, but {} belongs on a `{home}` line", quote(key)))
    }

    pub fn keys<'k>(self) -> impl Iterator<Item = &'k str> {
        let keys = self.modelled().into_iter().chain(self.unmodelled().filter(|key| !key.ends_with('.')));
        keys.map(|key| -> &'k str { key })
    }
}

pub(crate) fn not_modelled(key: &str) -> Problem<'_> {
    Problem::new(key, format!("{} is a Kafka setting that is not modelled; it has no effect here", quote(key)))
}
