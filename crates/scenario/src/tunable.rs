//! The settings that a comparison can change: which there are, what each is in a scenario, and values worth trying.
//!
//! A key is as an [`Override`](crate::Override) has it, so `NAME:KEY` is that of one topic or client.

use isrlab_engine::{MILLISECOND, Rate, Spec, Time, TopicIx, TopicSetting};

use crate::overrides::check_key;
use crate::settings::fields::{self, Fields};
use crate::settings::{Scope, canonical};
use crate::text::is;
use crate::{names, parse_rate, parse_time};

/// Keys and their values.
type Table = Vec<(&'static str, String)>;

/// The values to try where multiples of the present one would not do.
const RANGES: [(&str, &str); 15] = [
    ("replica.lag.time.max.ms", "500ms 700ms 1s 1.5s 2s 3s 4s 5s 7s 10s 15s 20s 30s 45s 1m"),
    ("replica.lag.max.messages", "1 10 100 1000 4000 off"),
    ("eligible.leader.replicas.version", "0 1"),
    ("min.insync.replicas", "1 2 3"),
    ("replication.factor", "1 2 3 4 5"),
    ("flush.messages", "1 10 100 1000"),
    ("flush.ms", "100ms 1s 5s 30s"),
    ("acks", "0 1 all"),
    ("retries", "0 1 3 10 100 2147483647"),
    ("max.in.flight.requests.per.connection", "1 2 3 4 5"),
    ("on-error", "drop queue"),
    ("auto.offset.reset", "earliest latest none"),
    ("kafka", "3.6 3.9 4.4"),
    ("controllers", "1 3 5"),
    ("seed", "0 1 2 3 4 5 6 7 8 9"),
];

/// The keys that bear on `topic`, under a heading for each kind of holder.
pub fn keys(spec: &Spec, topic: TopicIx) -> Vec<(&'static str, Vec<String>)> {
    let plain = |table: Table| table.iter().map(|(key, _)| key.to_string()).collect();
    // Brokers, producers and consumers have some keys in common, and only a client's name tells them apart.
    let of_client = |name: &str, table: Table| {
        let is_shared = |key| Scope::ALL.iter().filter(|scope| scope.models(key)).count() > 1;
        table.iter().map(|&(key, _)| if is_shared(key) { format!("{name}:{key}") } else { key.into() }).collect()
    };
    let producer = spec.producers.iter().position(|producer| producer.topic == topic);
    let consumer = spec.consumers.iter().position(|consumer| consumer.topic == topic);
    let mut groups = vec![("Brokers", plain(of_cluster(spec))), ("Topic", plain(of_topic(spec, topic.index())))];
    groups.extend(producer.map(|at| ("Producer", of_client(&spec.producers[at].name, of_producer(spec, at)))));
    groups.extend(consumer.map(|at| ("Consumer", of_client(&spec.consumers[at].name, of_consumer(spec, at)))));
    groups.push(("Simulation", plain(of_header(spec))));
    groups
}

/// The different values that `key` has at time 0. There are none if it plays no part in `spec`.
pub fn values(spec: &Spec, key: &str) -> Vec<String> {
    let Ok((owner, key)) = check_key(key) else { return Vec::new() };
    let mut values = Vec::new();
    let mut add = |table: Table| {
        let found = table.into_iter().find(|(known, value)| is(canonical(key), known) && !values.contains(value));
        values.extend(found.map(|(_, value)| value));
    };
    if owner.is_none() {
        add(of_header(spec));
        add(of_cluster(spec));
    }
    let mut add_each = |scope: Scope, names: Vec<&String>, table: fn(&Spec, usize) -> Table| {
        if scope.models(key) {
            let owned = names.iter().enumerate().filter(|(_, name)| owner.is_none_or(|owner| owner == **name));
            owned.for_each(|(index, _)| add(table(spec, index)));
        }
    };
    add_each(Scope::Topic, spec.topics.iter().map(|it| &it.name).collect(), of_topic);
    add_each(Scope::Producer, spec.producers.iter().map(|it| &it.name).collect(), of_producer);
    add_each(Scope::Consumer, spec.consumers.iter().map(|it| &it.name).collect(), of_consumer);
    values
}

/// The values worth trying for `key`, in order and with its present one. There are none if it has no value in `spec`.
pub fn range(spec: &Spec, key: &str) -> Vec<String> {
    let (Some(present), Ok((_, key))) = (values(spec, key).into_iter().next(), check_key(key)) else {
        return Vec::new();
    };
    let listed = RANGES.iter().find(|(known, _)| is(canonical(key), known)).map(|&(_, values)| values);
    let mut range = match listed.or(matches!(&*present, "true" | "false").then_some("false true")) {
        Some(values) => values.split(' ').map(String::from).collect(),
        None => multiples(&present),
    };
    if is(canonical(key), "replica.lag.time.max.ms") {
        // A broker refuses to start with a limit below the wait of a fetch.
        range.retain(|value| as_time(value).is_some_and(|limit| limit >= spec.cluster.replica_fetch_wait_max));
    }
    if !range.contains(&present) {
        let is_smaller = |value: &&String| size(value).is_some_and(|size_of_it| Some(size_of_it) < size(&present));
        range.insert(range.iter().filter(is_smaller).count(), present);
    }
    range
}

/// Round values from a tenth of `present` to six times as much.
fn multiples(present: &str) -> Vec<String> {
    let unit = present.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let (least, name): (u64, &dyn Fn(u64) -> String) = match (as_rate(present), as_time(present)) {
        (Some(_), _) => (Rate::per_second(1).0 / 10, &|rate| names::rate(Rate(rate))),
        (_, Some(_)) => (MILLISECOND as u64, &|time| names::time(time as Time)),
        _ => (1, &|count| format!("{count}{unit}")),
    };
    let middle = size(present).filter(|&size| size > 0).unwrap_or(10 * least);
    let decades = std::iter::successors(Some(least), |decade| decade.checked_mul(10));
    let round = decades.flat_map(|decade| [1, 2, 3, 5, 7].map(|digit| decade.saturating_mul(digit)));
    round.filter(|&value| value >= middle / 10 && value <= middle.saturating_mul(6)).map(name).collect()
}

/// A number by which the values of one key are ordered.
fn size(value: &str) -> Option<u64> {
    let count = || value.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok();
    as_rate(value).map(|rate| rate.0).or(as_time(value).map(|time| time as u64)).or_else(count)
}

fn as_rate(value: &str) -> Option<Rate> {
    parse_rate(value).filter(|_| value.contains('/'))
}

fn as_time(value: &str) -> Option<Time> {
    parse_time(value).filter(|_| value.ends_with(['s', 'm', 'h']))
}

fn of_header(spec: &Spec) -> Table {
    let hosts: Vec<_> = spec.voters.iter().filter_map(|voter| voter.on).collect();
    let controllers =
        if hosts.is_empty() { spec.voters.len().to_string() } else { format!("on:{}", names::brokers(spec, &hosts)) };
    vec![
        ("kafka", names::version(spec.version).into()),
        ("controllers", controllers),
        ("latency", names::time(spec.latency)),
        ("bandwidth", names::bandwidth(spec.bandwidth)),
        ("startup", names::time(spec.startup)),
        ("writeback", names::time(spec.writeback)),
        ("seed", spec.seed.to_string()),
    ]
}

fn of_cluster(spec: &Spec) -> Table {
    texts(fields::of_cluster(&mut spec.cluster.clone()))
}

fn of_topic(spec: &Spec, index: usize) -> Table {
    let (config, partitions) = (spec.topic_config(TopicIx::new(index)), &spec.topics[index].partitions);
    let value = |setting: TopicSetting| names::setting(setting).split('=').nth(1).unwrap_or_default().to_owned();
    vec![
        ("replication.factor", spec.partitions[partitions.start as usize].replicas.len().to_string()),
        ("partitions", partitions.len().to_string()),
        ("min.insync.replicas", config.min_insync_replicas.to_string()),
        ("unclean.leader.election.enable", config.unclean_leader_election_enable.to_string()),
        ("flush.messages", config.flush_messages.to_string()),
        ("flush.ms", value(TopicSetting::FlushInterval(config.flush_interval))),
        ("retention.ms", value(TopicSetting::RetentionTime(config.retention_time))),
    ]
}

fn of_producer(spec: &Spec, index: usize) -> Table {
    let producer = &spec.producers[index];
    let mut table = texts(fields::of_producer(&mut producer.config.clone()));
    table.insert(0, ("rate", names::rate(producer.rate)));
    table
}

fn of_consumer(spec: &Spec, index: usize) -> Table {
    let mut table = texts(fields::of_consumer(&mut spec.consumers[index].config.clone()));
    // A name is nothing to tune.
    table.retain(|row| row.0 != "group.id");
    table
}

fn texts(fields: Fields<'_>) -> Table {
    fields.iter().map(|(key, field)| (*key, field.text())).collect()
}
