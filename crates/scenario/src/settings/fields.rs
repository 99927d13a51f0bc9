//! The modelled settings: each one's name, range and place in the engine's configuration.

use isrlab_engine::{
    Acks, ClientConfig, ClusterConfig, ConsumerConfig, MILLISECOND, MirrorConfig, NEVER, OffsetReset, OnError,
    ProducerConfig, SECOND, Time, TopicSetting, Version,
};

use crate::diagnostic::{Parsed, Problem};
use crate::syntax::choose;
use crate::text::{is, is_blank};
use crate::values::{self, parse_time, whole};
use crate::{limits, names};

/// The largest of Java's `int` and `long`, which bound Kafka's settings.
pub(crate) const INT: u64 = i32::MAX as u64;
pub(crate) const LONG: u64 = i64::MAX as u64;

pub(super) const TOPIC_KEYS: [&str; 9] = [
    "min.insync.replicas",
    "unclean.leader.election.enable",
    "flush.messages",
    "max.message.bytes",
    "flush.ms",
    "retention.ms",
    "retention.bytes",
    "segment.bytes",
    "segment.ms",
];

/// The topic settings whose default has another name on a broker: that name, and the topic's.
pub(super) const BROKER_NAMES: [(&str, &str); 7] = [
    ("log.retention.ms", "retention.ms"),
    ("log.retention.bytes", "retention.bytes"),
    ("log.segment.bytes", "segment.bytes"),
    ("log.roll.ms", "segment.ms"),
    ("log.flush.interval.messages", "flush.messages"),
    ("log.flush.interval.ms", "flush.ms"),
    ("message.max.bytes", "max.message.bytes"),
];

const SWITCH: [(&str, bool); 2] = [("true", true), ("false", false)];
const FEATURE: [(&str, bool); 2] = [("0", false), ("1", true)];
const ACKS: [(&str, Acks); 4] = [("0", Acks::Zero), ("1", Acks::One), ("all", Acks::All), ("-1", Acks::All)];
const ON_ERROR: [(&str, OnError); 2] = [("drop", OnError::Drop), ("queue", OnError::Queue)];
const RESET: [(&str, OffsetReset); 3] =
    [("earliest", OffsetReset::Earliest), ("latest", OffsetReset::Latest), ("none", OffsetReset::None)];

pub(crate) type Fields<'c> = Vec<(&'static str, Field<'c>)>;

pub(crate) enum Field<'c> {
    /// Milliseconds from 0 to the given most.
    Millis(&'c mut Time, u64),
    /// At least one of the given unit.
    Period(&'c mut Time, Time),
    /// An `int` of at least the given value.
    Count(&'c mut u32, u64),
    Bytes(&'c mut u64, u64),
    RecordSize(&'c mut u64),
    SizeLimit(&'c mut u64),
    CountOrOff(&'c mut Option<u64>),
    Switch(&'c mut bool),
    Feature(&'c mut bool),
    Acks(&'c mut Acks),
    OnError(&'c mut OnError),
    Reset(&'c mut OffsetReset),
    Name(&'c mut Option<String>),
}

impl Field<'_> {
    pub fn read<'a>(&mut self, value: &'a str) -> Parsed<'a, ()> {
        match self {
            Self::Millis(span, most) => **span = span_in(value, MILLISECOND, 0, *most)?,
            Self::Period(span, unit) => **span = span_in(value, *unit, 1, LONG)?,
            Self::Count(count, least) => **count = whole(value, *least, INT)? as u32,
            Self::Bytes(bytes, most) => **bytes = whole(value, 0, *most)?,
            Self::RecordSize(bytes) => {
                let size = values::bytes(value).filter(|&size| size <= limits::RECORD_SIZE);
                **bytes = size.ok_or_else(|| Problem::expected(value, "a size in bytes, from 1 to 1GiB"))?;
            }
            Self::SizeLimit(bytes) => **bytes = size_in_bytes(value)?,
            Self::CountOrOff(count) if is(value, "off") => **count = None,
            Self::CountOrOff(count) => **count = Some(whole(value, 0, LONG)?),
            Self::Switch(on) => **on = choose(value, &SWITCH)?,
            Self::Feature(on) => **on = choose(value, &FEATURE)?,
            Self::Acks(acks) => **acks = choose(value, &ACKS)?,
            Self::OnError(policy) => **policy = choose(value, &ON_ERROR)?,
            Self::Reset(policy) => **policy = choose(value, &RESET)?,
            Self::Name(name) => **name = Some(value.replace(is_blank, "")),
        }
        Ok(())
    }

    pub fn text(&self) -> String {
        fn name<T: PartialEq>(choices: &[(&str, T)], value: &T) -> String {
            choices.iter().find(|choice| choice.1 == *value).map_or("", |choice| choice.0).into()
        }
        match self {
            Self::Millis(span, _) | Self::Period(span, _) => names::time(**span),
            Self::Count(count, _) => count.to_string(),
            Self::Bytes(bytes, _) | Self::RecordSize(bytes) | Self::SizeLimit(bytes) => bytes.to_string(),
            Self::CountOrOff(count) => count.map_or("off".into(), |count| count.to_string()),
            Self::Switch(on) => name(&SWITCH, on),
            Self::Feature(on) => name(&FEATURE, on),
            Self::Acks(acks) => name(&ACKS, acks),
            Self::OnError(policy) => name(&ON_ERROR, policy),
            Self::Reset(policy) => name(&RESET, policy),
            Self::Name(given) => given.as_deref().unwrap_or_default().into(),
        }
    }
}

/// Stores `value` under `key`; false if no field has that name.
pub(crate) fn assign<'a>(fields: Fields<'_>, key: &str, value: &'a str) -> Parsed<'a, bool> {
    match fields.into_iter().find(|field| is(key, field.0)) {
        Some((_, mut field)) => field.read(value).map(|()| true),
        None => Ok(false),
    }
}

/// A number of `unit`s, or a time such as `10s`.
pub(crate) fn span_in(value: &str, unit: Time, least: u64, most: u64) -> Parsed<'_, Time> {
    let span = |count: u64| count.saturating_mul(unit as u64).min(limits::SPAN as u64) as Time;
    let written = whole(value, 0, most).ok().map(span).or_else(|| parse_time(value));
    written.filter(|written| (span(least)..=span(most)).contains(written)).ok_or_else(|| {
        let units = if unit == SECOND { "seconds" } else { "milliseconds" };
        Problem::expected(value, &format!("{least} to {most} {units}, or a time such as 10s"))
    })
}

/// The first release ignored these with any value, and its files must still open.
pub(crate) fn was_once_ignored(key: &str) -> bool {
    let keys = "max.message.bytes max.request.size retention.ms retention.bytes segment.bytes segment.ms group.id \
                enable.auto.commit auto.commit.interval.ms log.retention.check.interval.ms offsets.topic.num.partitions \
                offsets.topic.replication.factor";
    keys.split(' ').any(|known| is(canonical(key), known))
}

/// Whether such a setting has a value that can be modelled.
pub(crate) fn check_once_ignored<'a>(key: &str, value: &'a str) -> Parsed<'a, ()> {
    let version = Version::default();
    let (mut cluster, mut producer, mut consumer) =
        (ClusterConfig::defaults(version), ProducerConfig::defaults(version), ConsumerConfig::default());
    of_topic(key, value)?;
    [of_cluster(&mut cluster), of_producer(&mut producer), of_consumer(&mut consumer)]
        .into_iter()
        .try_for_each(|it| assign(it, key, value).map(drop))
}

/// A number of `unit`s or a time; -1 is for ever.
pub(crate) fn retention(value: &str, unit: Time) -> Parsed<'_, Time> {
    let span = if value == "-1" { NEVER } else { span_in(value, unit, 0, LONG)? };
    Ok(if span >= limits::SPAN { NEVER } else { span })
}

/// An `int` of bytes, or a size such as `2MB`.
pub(crate) fn size_in_bytes(value: &str) -> Parsed<'_, u64> {
    size_up_to(value, INT)
}

fn size_up_to(value: &str, most: u64) -> Parsed<'_, u64> {
    let size = values::bytes(value).or_else(|| whole(value, 0, most).ok()).filter(|&bytes| bytes <= most);
    size.ok_or_else(|| Problem::expected(value, "a size such as 2000000 or 2MB"))
}

/// The topic's name for a broker's default of it.
pub(crate) fn canonical(key: &str) -> &str {
    BROKER_NAMES.iter().find(|names| is(key, names.0)).map_or(key, |names| names.1)
}

/// The setting that a topic can override, if `key` names one.
pub(crate) fn of_topic<'a>(key: &str, value: &'a str) -> Parsed<'a, Option<TopicSetting>> {
    Ok(Some(match TOPIC_KEYS.iter().position(|known| is(canonical(key), known)) {
        None => return Ok(None),
        Some(0) => TopicSetting::MinInsyncReplicas(whole(value, 1, INT)? as u32),
        Some(1) => TopicSetting::UncleanLeaderElectionEnable(choose(value, &SWITCH)?),
        Some(2) => TopicSetting::FlushMessages(whole(value, 1, LONG)?),
        Some(3) => TopicSetting::MaxMessageBytes(size_in_bytes(value)? as u32),
        Some(5) => TopicSetting::RetentionTime(retention(value, MILLISECOND)?),
        Some(6) => TopicSetting::RetentionBytes(if value == "-1" { None } else { Some(size_up_to(value, LONG)?) }),
        Some(7) => TopicSetting::SegmentBytes(size_in_bytes(value)?.max(1)),
        Some(8) => TopicSetting::SegmentTime(span_in(value, MILLISECOND, 1, LONG)?),
        Some(_) => match span_in(value, MILLISECOND, 0, LONG)? {
            limits::SPAN => TopicSetting::FlushInterval(NEVER),
            span => TopicSetting::FlushInterval(span),
        },
    }))
}

pub(crate) fn of_cluster(config: &mut ClusterConfig) -> Fields<'_> {
    use Field::*;
    let c = config;
    vec![
        ("eligible.leader.replicas.version", Feature(&mut c.elr_enabled)),
        ("replica.lag.time.max.ms", Millis(&mut c.replica_lag_time_max, LONG)),
        ("replica.lag.max.messages", CountOrOff(&mut c.replica_lag_max_messages)),
        ("replica.fetch.wait.max.ms", Millis(&mut c.replica_fetch_wait_max, INT)),
        ("replica.fetch.min.bytes", Bytes(&mut c.replica_fetch_min_bytes, INT)),
        ("replica.fetch.max.bytes", Bytes(&mut c.replica_fetch_max_bytes, INT)),
        ("replica.fetch.response.max.bytes", Bytes(&mut c.replica_fetch_response_max_bytes, INT)),
        ("replica.fetch.backoff.ms", Millis(&mut c.replica_fetch_backoff, INT)),
        ("num.replica.fetchers", Count(&mut c.num_replica_fetchers, 1)),
        (
            "replica.high.watermark.checkpoint.interval.ms",
            Millis(&mut c.replica_high_watermark_checkpoint_interval, LONG),
        ),
        ("request.timeout.ms", Millis(&mut c.request_timeout, INT)),
        ("socket.connection.setup.timeout.ms", Millis(&mut c.socket_connection_setup_timeout, LONG)),
        ("socket.connection.setup.timeout.max.ms", Millis(&mut c.socket_connection_setup_timeout_max, LONG)),
        ("controller.socket.timeout.ms", Millis(&mut c.controller_socket_timeout, INT)),
        ("broker.heartbeat.interval.ms", Millis(&mut c.broker_heartbeat_interval, INT)),
        ("broker.session.timeout.ms", Millis(&mut c.broker_session_timeout, INT)),
        ("initial.broker.registration.timeout.ms", Millis(&mut c.initial_broker_registration_timeout, INT)),
        ("controlled.shutdown.enable", Switch(&mut c.controlled_shutdown_enable)),
        ("auto.leader.rebalance.enable", Switch(&mut c.auto_leader_rebalance_enable)),
        ("leader.imbalance.check.interval.seconds", Period(&mut c.leader_imbalance_check_interval, SECOND)),
        ("unclean.leader.election.interval.ms", Period(&mut c.unclean_leader_election_interval, MILLISECOND)),
        ("controller.quorum.fetch.timeout.ms", Millis(&mut c.controller_quorum_fetch_timeout, INT)),
        ("controller.quorum.election.timeout.ms", Millis(&mut c.controller_quorum_election_timeout, INT)),
        ("log.retention.check.interval.ms", Period(&mut c.log_retention_check_interval, MILLISECOND)),
        ("offsets.topic.num.partitions", Count(&mut c.offsets_topic_num_partitions, 1)),
        ("offsets.topic.replication.factor", Count(&mut c.offsets_topic_replication_factor, 1)),
    ]
}

pub(crate) fn of_mirror(config: &mut MirrorConfig) -> Fields<'_> {
    use Field::*;
    let c = config;
    vec![
        ("replication.factor", Count(&mut c.replication_factor, 1)),
        ("offset.flush.interval.ms", Period(&mut c.offset_flush_interval, MILLISECOND)),
        ("offset.lag.max", Count(&mut c.offset_lag_max, 0)),
        ("emit.checkpoints.interval.seconds", Period(&mut c.emit_checkpoints_interval, SECOND)),
        ("sync.group.offsets.enabled", Switch(&mut c.sync_group_offsets_enabled)),
        ("sync.group.offsets.interval.seconds", Period(&mut c.sync_group_offsets_interval, SECOND)),
        ("sync.topic.configs.enabled", Switch(&mut c.sync_topic_configs_enabled)),
        ("sync.topic.configs.interval.seconds", Period(&mut c.sync_topic_configs_interval, SECOND)),
    ]
}

pub(crate) fn of_producer(config: &mut ProducerConfig) -> Fields<'_> {
    let c = config;
    let mut fields = vec![
        ("acks", Field::Acks(&mut c.acks)),
        ("enable.idempotence", Field::Switch(&mut c.enable_idempotence)),
        ("retries", Field::Count(&mut c.retries, 0)),
        ("delivery.timeout.ms", Field::Millis(&mut c.delivery_timeout, INT)),
        ("linger.ms", Field::Millis(&mut c.linger, LONG)),
        ("batch.size", Field::Bytes(&mut c.batch_size, INT)),
        ("max.in.flight.requests.per.connection", Field::Count(&mut c.max_in_flight_requests_per_connection, 1)),
        ("max.block.ms", Field::Millis(&mut c.max_block, LONG)),
        ("buffer.memory", Field::Bytes(&mut c.buffer_memory, LONG)),
        ("max.request.size", Field::SizeLimit(&mut c.max_request_size)),
        ("record.size", Field::RecordSize(&mut c.record_size)),
        ("on-error", Field::OnError(&mut c.on_error)),
    ];
    fields.append(&mut of_client(&mut c.client));
    fields
}

pub(crate) fn of_consumer(config: &mut ConsumerConfig) -> Fields<'_> {
    let mut fields = vec![
        ("fetch.min.bytes", Field::Bytes(&mut config.fetch_min_bytes, INT)),
        ("fetch.max.wait.ms", Field::Millis(&mut config.fetch_max_wait, INT)),
        ("auto.offset.reset", Field::Reset(&mut config.auto_offset_reset)),
        ("group.id", Field::Name(&mut config.group_id)),
        ("enable.auto.commit", Field::Switch(&mut config.enable_auto_commit)),
        ("auto.commit.interval.ms", Field::Millis(&mut config.auto_commit_interval, INT)),
    ];
    fields.append(&mut of_client(&mut config.client));
    fields
}

fn of_client(config: &mut ClientConfig) -> Fields<'_> {
    use Field::Millis;
    let c = config;
    vec![
        ("request.timeout.ms", Millis(&mut c.request_timeout, INT)),
        ("retry.backoff.ms", Millis(&mut c.retry_backoff, LONG)),
        ("retry.backoff.max.ms", Millis(&mut c.retry_backoff_max, LONG)),
        ("reconnect.backoff.ms", Millis(&mut c.reconnect_backoff, LONG)),
        ("reconnect.backoff.max.ms", Millis(&mut c.reconnect_backoff_max, LONG)),
        ("socket.connection.setup.timeout.ms", Millis(&mut c.socket_connection_setup_timeout, LONG)),
        ("socket.connection.setup.timeout.max.ms", Millis(&mut c.socket_connection_setup_timeout_max, LONG)),
        ("metadata.max.age.ms", Millis(&mut c.metadata_max_age, LONG)),
    ]
}
