//! The settings worth keeping. Only a key listed here, with a value of its kind, leaves the reader:
//! that is what keeps passwords out of scenarios and links.

/// Who reads a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Broker,
    Topic,
    BrokerOrTopic,
    Producer,
    BrokerOrProducer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    Flag,
    Acks,
}

#[derive(Debug)]
pub(crate) struct Key {
    pub name: &'static str,
    pub owner: Owner,
    pub kind: Kind,
}

const fn number(name: &'static str, owner: Owner) -> Key {
    Key { name, owner, kind: Kind::Number }
}

const fn flag(name: &'static str, owner: Owner) -> Key {
    Key { name, owner, kind: Kind::Flag }
}

/// The key of `min.insync.replicas`.
pub const MIN_ISR: &str = "min.insync.replicas";
/// The key of `unclean.leader.election.enable`.
pub const UNCLEAN: &str = "unclean.leader.election.enable";

use Owner::*;

static KEYS: &[Key] = &[
    number(MIN_ISR, BrokerOrTopic),
    flag(UNCLEAN, BrokerOrTopic),
    number("flush.messages", Topic),
    number("flush.ms", Topic),
    flag("auto.leader.rebalance.enable", Broker),
    number("broker.heartbeat.interval.ms", Broker),
    number("broker.session.timeout.ms", Broker),
    flag("controlled.shutdown.enable", Broker),
    number("controller.quorum.election.timeout.ms", Broker),
    number("controller.quorum.fetch.timeout.ms", Broker),
    number("controller.socket.timeout.ms", Broker),
    number("default.replication.factor", Broker),
    number("eligible.leader.replicas.version", Broker),
    number("initial.broker.registration.timeout.ms", Broker),
    number("leader.imbalance.check.interval.seconds", Broker),
    number("leader.imbalance.per.broker.percentage", Broker),
    number("log.flush.interval.messages", Broker),
    number("log.flush.interval.ms", Broker),
    number("num.partitions", Broker),
    number("num.replica.fetchers", Broker),
    number("offsets.topic.replication.factor", Broker),
    number("replica.fetch.backoff.ms", Broker),
    number("replica.fetch.max.bytes", Broker),
    number("replica.fetch.min.bytes", Broker),
    number("replica.fetch.response.max.bytes", Broker),
    number("replica.fetch.wait.max.ms", Broker),
    number("replica.high.watermark.checkpoint.interval.ms", Broker),
    number("replica.lag.max.messages", Broker),
    number("replica.lag.time.max.ms", Broker),
    number("replica.socket.timeout.ms", Broker),
    number("share.coordinator.state.topic.min.isr", Broker),
    number("share.coordinator.state.topic.replication.factor", Broker),
    number("transaction.state.log.min.isr", Broker),
    number("transaction.state.log.replication.factor", Broker),
    number("unclean.leader.election.interval.ms", Broker),
    number("zookeeper.session.timeout.ms", Broker),
    number("request.timeout.ms", BrokerOrProducer),
    number("socket.connection.setup.timeout.max.ms", BrokerOrProducer),
    number("socket.connection.setup.timeout.ms", BrokerOrProducer),
    Key { name: "acks", owner: Producer, kind: Kind::Acks },
    number("batch.size", Producer),
    number("buffer.memory", Producer),
    number("delivery.timeout.ms", Producer),
    flag("enable.idempotence", Producer),
    number("linger.ms", Producer),
    number("max.block.ms", Producer),
    number("max.in.flight.requests.per.connection", Producer),
    number("metadata.max.age.ms", Producer),
    number("reconnect.backoff.max.ms", Producer),
    number("reconnect.backoff.ms", Producer),
    number("retries", Producer),
    number("retry.backoff.max.ms", Producer),
    number("retry.backoff.ms", Producer),
];

/// Real settings that are a slip of the pen away from a kept one.
const LOOK_ALIKES: [&str; 4] =
    ["replica.fetch.wait.min.ms", "log.flush.interval", "metadata.max.idle.ms", "controller.quorum.request.timeout.ms"];

pub(crate) fn find(name: &str) -> Option<&'static Key> {
    // The first Java producer's name, which librdkafka still takes.
    let name = if name == "request.required.acks" { "acks" } else { name };
    KEYS.iter().find(|key| key.name == name)
}

/// The kept key that `name` is probably a misspelling of.
pub(crate) fn nearest(name: &str) -> Option<&'static str> {
    if name.len() > 60 || LOOK_ALIKES.contains(&name) {
        return None;
    }
    let letters = |name: &str| -> String { name.chars().filter(char::is_ascii_alphanumeric).collect() };
    let typed = letters(name).to_ascii_lowercase();
    KEYS.iter().map(|key| key.name).find(|key| {
        let slips = if key.len() > 14 { 2 } else { usize::from(*key == "acks" && typed.starts_with("ack")) };
        key.len().abs_diff(name.len()) <= 6 && strsim::osa_distance(&letters(key), &typed) <= slips
    })
}

impl Key {
    /// Whether every client has this setting, so that it may be a consumer's.
    pub fn is_any_clients(&self) -> bool {
        self.owner == BrokerOrProducer || ["retr", "reconnect.", "metadata."].iter().any(|s| self.name.starts_with(s))
    }

    /// What the value should have been, if it is not of this key's kind.
    pub fn check(&self, value: &str) -> Result<(), &'static str> {
        let one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
        match self.kind {
            Kind::Number if value.parse::<i64>().is_err() => Err("a whole number"),
            Kind::Flag if !one_of(&["true", "false"]) => Err("true or false"),
            Kind::Acks if !one_of(&["0", "1", "-1", "all"]) => Err("0, 1, -1 or all"),
            _ => Ok(()),
        }
    }
}

/// Whether Kafka would take this as a topic's name.
pub(crate) fn is_topic_name(name: &str) -> bool {
    (1..=249).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        && name.bytes().any(|byte| byte != b'.')
}

/// Whether a scenario can carry this as a rack's name.
pub fn is_rack_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte))
}
