//! How large a scenario may be. Past a limit it is refused at once, by name.

use isrlab_engine::{
    Action, ClientConfig, MILLISECOND, MirrorSpec, ProcessVerb, Rate, SECOND, Spec, Step, Time, TopicIx, TopicSetting,
};

use crate::diagnostic::Problem;

/// Bytes of scenario text.
pub const TEXT: usize = 32 << 20;
/// Bytes in a link, once decompressed.
pub const LINK: usize = 4 << 20;
pub const BROKERS: u64 = 2_000;
pub const VOTERS: u64 = 15;
/// Producers and consumers together.
pub const CLIENTS: u64 = 1_000;
/// Partitions, summed over all topics.
pub const PARTITIONS: u64 = 1_000_000;
/// Replicas, summed over all partitions. A run takes about 3 kB for each and keeps a few copies of itself, and wasm addresses 4 GB.
pub const REPLICAS: u64 = if usize::BITS == 32 { 300_000 } else { 5_000_000 };
/// Nodes named by all timed lines together, a rack counting as its members.
pub const TARGETS: u64 = 1_000_000;
/// Settings of the cluster, or of one topic or client.
pub const SETTINGS: usize = 500;
/// `again` lines, and the settings on each or on `assume`.
pub const RERUNS: usize = 4;
pub const RERUN_SETTINGS: usize = 8;
/// The rate of one producer.
pub const RATE: Rate = Rate::per_second(1_000_000);
/// Records sent by all producers in a run.
pub const RECORDS: u64 = if usize::BITS == 32 { 10_000_000 } else { 100_000_000 };
/// Records times their replicas. This and the two limits round it keep a run within the 4 GB that wasm can address,
/// even if nothing in it can be packed.
pub const COPIES: u64 = 3 * RECORDS;
/// The partitions of each client's topic, summed over the clients.
pub const CLIENT_PARTITIONS: u64 = 2_000_000;
pub const RECORD_SIZE: u64 = 1 << 30;
/// What a partition holds at time 0, in bytes.
pub const SIZE: u64 = 1_000_000_000_000_000;
/// The steps that timed lines with `every` spell out.
pub const REPEATS: u64 = 100_000;
/// A link's bandwidth, in bytes a second.
pub const BANDWIDTH: u64 = 1_000_000_000_000;
/// The length of a run, and any other time on a line of its own.
pub const DURATION: Time = 7 * 86_400 * SECOND;
/// A setting longer than this, such as Kafka's 2^63 - 1 ms, is read as this: for ever, yet safe to add and multiply.
pub const SPAN: Time = 3_650 * 86_400 * SECOND;
/// The work of a run, as [`work`] estimates it.
pub const WORK: u64 = 1_000_000_000;
/// Errors reported for one text.
pub const ERRORS: usize = 100;

pub(crate) fn exceeded<'a>(at: &'a str, what: &str, limit: &str) -> Problem<'a> {
    Problem::new(at, format!("over the limit on {what}: expected at most {limit}"))
}

/// How many records the producers will send.
pub fn records(spec: &Spec) -> u64 {
    let sent = |rate: Rate, span: Time| (rate.0 / 1_000).saturating_mul((span / MILLISECOND) as u64) / 1_000_000;
    let mut rates: Vec<(Rate, Time)> = spec.producers.iter().map(|producer| (producer.rate, 0)).collect();
    let mut total = 0;
    for step in &spec.steps {
        match step.action {
            Action::Send(_, count) => total += u64::from(count),
            Action::Rate(producer, rate) => {
                let (old, since) = std::mem::replace(&mut rates[producer.index()], (rate, step.at));
                total += sent(old, step.at - since);
            }
            _ => {}
        }
    }
    rates.iter().fold(total, |total, &(rate, since)| total + sent(rate, spec.duration - since))
}

/// How many copies of records the logs can come to hold.
pub fn copies(spec: &Spec) -> u64 {
    let written = |topic| spec.producers.iter().any(|producer| producer.topic == topic);
    let replicas = spec.partitions.iter().fold(0, |most, partition| match partition.replicas.len() {
        more if more > most && written(partition.topic) => more,
        _ => most,
    });
    records(spec).saturating_mul(replicas as u64)
}

/// How many partitions the clients keep track of between them.
pub fn client_partitions(spec: &Spec) -> u64 {
    let topics = spec.producers.iter().map(|it| it.topic).chain(spec.consumers.iter().map(|it| it.topic));
    topics.map(|topic| spec.topics[topic.index()].partitions.len() as u64).sum()
}

/// The messages that it takes to fill new or wiped replicas with what their partitions held at time 0.
fn copying_of_old_bytes(spec: &Spec, fetchers: u64) -> u64 {
    let size_of = |partition| spec.topic_of(partition).size;
    let on_one_broker =
        spec.topics.iter().map(|it| it.size.saturating_mul(it.partitions.len() as u64)).fold(0, u64::saturating_add);
    let bytes = spec.steps.iter().map(|step| match &step.action {
        Action::Reassign { partition, replicas, .. } => size_of(*partition).saturating_mul(replicas.len() as u64),
        Action::Relocate(..) => on_one_broker,
        Action::Process(ProcessVerb::Wipe, brokers) => on_one_broker.saturating_mul(brokers.len() as u64),
        _ => 0,
    });
    let fetch = spec.cluster.replica_fetch_max_bytes.min(spec.cluster.replica_fetch_response_max_bytes).max(16_384);
    let turn = 2 * spec.latency + (fetch * SECOND as u64 / spec.bandwidth.max(1)) as Time;
    let at_full_speed = fetchers.saturating_mul((spec.duration / turn.max(MILLISECOND / 10)) as u64);
    3 * (bytes.fold(0, u64::saturating_add) / fetch).min(at_full_speed)
}

/// Roughly how many messages and timers a run takes, judged from the scenario alone.
pub fn work(spec: &Spec) -> u64 {
    let config = &spec.cluster;
    let every = |period: Time, loops: u64| loops.saturating_mul((spec.duration / period.max(MILLISECOND)) as u64);
    let round_trip = 2 * spec.latency;
    let brokers = spec.brokers.len() as u64;
    let partitions = spec.partitions.len() as u64;
    let replicas: u64 = spec.partitions.iter().map(|partition| partition.replicas.len() as u64).sum();
    let fetchers = (replicas - partitions).min(brokers * (brokers - 1) * u64::from(config.num_replica_fetchers));
    let fetch_wait = if config.replica_fetch_min_bytes == 0 { 0 } else { config.replica_fetch_wait_max };
    // A loop turns as fast as its shortest wait, backoff or timeout.
    let fetch_wait = fetch_wait.min(config.replica_fetch_backoff).min(config.request_timeout);
    let heartbeat = config.broker_heartbeat_interval.min(config.heartbeat_timeout(spec.version));
    let heartbeat = heartbeat.min(config.controller_quorum_fetch_timeout);
    let retry = |client: &ClientConfig| {
        let backoff = client.retry_backoff_max.min(client.reconnect_backoff_max);
        backoff.min(client.request_timeout).min(client.metadata_max_age)
    };
    let leaders = |topic: TopicIx| brokers.min(spec.topics[topic.index()].partitions.len() as u64);
    let lowered = spec.steps.iter().filter_map(|step| match step.action {
        Action::Set(TopicSetting::MaxMessageBytes(bytes), _) => Some(bytes),
        _ => None,
    });
    let lowered = lowered.min().unwrap_or(u32::MAX);
    let smallest_batch_limit = |topic| u64::from(spec.topic_config(topic).max_message_bytes.min(lowered));
    let mut parts = vec![
        records(spec).saturating_mul(2 + 2 * replicas / partitions.max(1)),
        every(fetch_wait + round_trip, 3 * fetchers),
        every(heartbeat + round_trip, 3 * brokers),
        every(config.broker_session_timeout / 8, 1),
        // These visit every partition, but a visit costs far less than a message.
        every(config.replica_lag_time_max / 2, brokers + partitions / 16),
        every(config.replica_high_watermark_checkpoint_interval, brokers + replicas / 16),
        every(config.leader_imbalance_check_interval.min(config.unclean_leader_election_interval), 1 + partitions / 16),
        (spec.steps.len() as u64).saturating_mul(brokers + replicas / brokers),
    ];
    parts.push(every(config.log_retention_check_interval, brokers + replicas / 16));
    parts.push(copying_of_old_bytes(spec, fetchers.max(brokers)));
    for MirrorSpec { config, .. } in &spec.recovery.mirrors {
        let periods =
            [config.offset_flush_interval, config.emit_checkpoints_interval, config.sync_group_offsets_interval];
        parts.push(every(periods.into_iter().fold(config.sync_topic_configs_interval, Time::min), 4 + partitions));
    }
    parts.extend(spec.recovery.backups.iter().filter_map(|backup| Some(every(backup.every?, partitions))));
    let is_procedure = |step: &&Step| matches!(step.action, Action::RollingRestart(_) | Action::Restore { .. });
    parts.push(every(SECOND / 2, (1 + partitions / 16) * spec.steps.iter().filter(is_procedure).count() as u64));
    for consumer in spec.consumers.iter().filter(|it| it.offsets_partition.is_some()) {
        parts.push(every(consumer.config.auto_commit_interval.min(retry(&consumer.config.client)) + round_trip, 12));
    }
    for producer in &spec.producers {
        parts.push(every(retry(&producer.config.client) + round_trip, 3 * leaders(producer.topic)));
        // Before 4.x a batch over the topic's limit is sent again with no backoff, up to ten times a millisecond.
        if !spec.version.halves_large_batches() && producer.config.batch_size > smallest_batch_limit(producer.topic) {
            let at_once = if round_trip < MILLISECOND { 10 } else { 1 };
            parts.push(every(round_trip, 3 * at_once * leaders(producer.topic)));
        }
    }
    for consumer in &spec.consumers {
        let wait = if consumer.config.fetch_min_bytes == 0 { 0 } else { consumer.config.fetch_max_wait };
        parts.push(every(wait.min(retry(&consumer.config.client)) + round_trip, 3 * leaders(consumer.topic)));
    }
    parts.into_iter().fold(0, u64::saturating_add)
}
