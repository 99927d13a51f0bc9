//! Numbers and names as sentences have them.

use isrlab_engine::rules::tolerance;
use isrlab_engine::{
    Acks, BrokerIx, ErrorCode, MILLISECOND, NoEffect, Node, PartitionIx, ProcessVerb, ProducerIx, RecordRef, SECOND,
    Spec, Status, Time,
};
use isrlab_scenario::{names, sorted_by_key};

/// How good or bad the news in a sentence is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Info,
    Warn,
    Bad,
}

const TENTH: Time = SECOND / 10;

/// `0:20.4` or `1:02:20.4`.
pub fn clock(time: Time) -> String {
    let tenths = time.max(0) / TENTH;
    let (minutes, rest) = (tenths / 600, format!("{:02}.{}", tenths / 10 % 60, tenths % 10));
    if minutes < 60 { format!("{minutes}:{rest}") } else { format!("{}:{:02}:{rest}", minutes / 60, minutes % 60) }
}

/// A measured length of time: `300 ms`, `12.0 s` or `5 min 3 s`.
pub fn span(span: Time) -> String {
    let (span, seconds) = (span.max(0), (span + SECOND / 2) / SECOND);
    match span {
        0 => "0 s".into(),
        1..MILLISECOND => format!("{span} µs"),
        MILLISECOND..SECOND => format!("{} ms", span / MILLISECOND),
        _ if seconds < 120 => format!("{}.{} s", (span + TENTH / 2) / SECOND, (span + TENTH / 2) / TENTH % 10),
        _ if seconds % 60 == 0 => format!("{} min", seconds / 60),
        _ => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

/// `12.0 s, over the 10 s`: the time between two moments as their clocks show them, against a limit that it exceeds.
pub(crate) fn over(from: Time, to: Time, allowed: Time) -> String {
    let shown = (to.div_euclid(TENTH) - from.div_euclid(TENTH)) * TENTH;
    format!("{}, {}over the {}", span(shown), if shown <= allowed { "just " } else { "" }, limit(allowed))
}

/// A configured length of time: `10 s`.
pub fn limit(limit: Time) -> String {
    span(limit).replace(".0 s", " s")
}

/// `1 record` or `1,200 records`.
pub fn count(count: impl TryInto<u64>, noun: &str) -> String {
    counted(count.try_into().unwrap_or(0), noun)
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `1,200`.
pub fn number(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", number(value / 1000), value % 1000) }
}

/// A measured size, to three figures: `800 GB` or `1.25 MB`.
pub fn size(bytes: u64) -> String {
    let units = [(1_000_000_000_000, "TB"), (1_000_000_000, "GB"), (1_000_000, "MB"), (1_000, "KB")];
    let Some((unit, name)) = units.into_iter().find(|&(unit, _)| bytes >= unit) else { return counted(bytes, "byte") };
    let hundredths = (bytes + unit / 200) / (unit / 100);
    let rounded = match hundredths {
        10_000.. => (hundredths + 50) / 100 * 100,
        1_000.. => (hundredths + 5) / 10 * 10,
        _ => hundredths,
    };
    let fraction = format!(".{:02}", rounded % 100);
    format!("{}{} {name}", number(rounded / 100), fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// `10 MB/s`.
pub fn bandwidth(bytes: u64) -> String {
    size(bytes) + "/s"
}

/// `NotEnoughReplicas`, as the client's exception has it.
pub fn error(error: ErrorCode) -> &'static str {
    match error {
        ErrorCode::NotEnoughReplicas => "NotEnoughReplicas",
        ErrorCode::NotEnoughReplicasAfterAppend => "NotEnoughReplicasAfterAppend",
        ErrorCode::NotLeaderOrFollower => "NotLeaderOrFollower",
        ErrorCode::RequestTimedOut => "RequestTimedOut",
        ErrorCode::NetworkException => "NetworkException",
        ErrorCode::DeliveryTimeout => "DeliveryTimeout",
        ErrorCode::BufferExhausted => "BufferExhausted",
        ErrorCode::OutOfOrderSequenceNumber => "OutOfOrderSequence",
        ErrorCode::InvalidProducerEpoch => "InvalidProducerEpoch",
        ErrorCode::MessageTooLarge => "RecordTooLarge",
        other => other.name(),
    }
}

/// The same words with a capital first, unless they start with a setting such as `acks=all`.
pub fn capital(mut text: String) -> String {
    let is_setting = text.split(' ').next().is_some_and(|word| word.trim_end_matches('.').contains(['=', '.', '(']));
    if let Some(first) = text.get_mut(..1).filter(|_| !is_setting) {
        first.make_ascii_uppercase();
    }
    text
}

/// `a`, `a and b` or `a, b and c`. A long list is cut short.
pub fn list(items: &[String]) -> String {
    match items {
        [] => "nobody".into(),
        [one] => one.clone(),
        [_, _, _, _, _, _, _, _, ..] => format!("{} and {} more", items[..5].join(", "), items.len() - 5),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

const KINDS: [&str; 6] = ["broker", "controller", "producer", "consumer", "mirror", "backup"];

fn kind(spec: &Spec, node: Node) -> &'static str {
    let host = spec.host_of(node);
    KINDS[match node {
        _ if spec.recovery.mirrors.iter().any(|it| Node::Producer(it.producer) == host) => 4,
        _ if spec.recovery.is_relay(node) => 5,
        Node::Broker(_) => 0,
        Node::Voter(_) => 1,
        Node::Producer(_) => 2,
        Node::Consumer(_) => 3,
    }]
}

/// `broker 3`, `controller c1` or `producer app`.
pub fn node(spec: &Spec, node: Node) -> String {
    format!("{} {}", kind(spec, node), names::node(spec, node))
}

pub fn broker(spec: &Spec, broker: BrokerIx) -> String {
    node(spec, Node::Broker(broker))
}

/// `brokers 1 and 2, and controller c1`.
pub fn nodes(spec: &Spec, nodes: &[Node]) -> String {
    let group = |wanted: &str| {
        let names: Vec<_> =
            nodes.iter().filter(|&&it| kind(spec, it) == wanted).map(|&it| names::node(spec, it)).collect();
        (!names.is_empty()).then(|| format!("{wanted}{} {}", agree(names.len(), "", "s"), list(&names)))
    };
    let groups: Vec<String> = KINDS.into_iter().filter_map(group).collect();
    if groups.len() > 1 && groups.len() < nodes.len() { groups.join(", and ") } else { list(&groups) }
}

pub fn brokers(spec: &Spec, brokers: &[BrokerIx]) -> String {
    nodes(spec, &brokers.iter().map(|&broker| Node::Broker(broker)).collect::<Vec<_>>())
}

/// `brokers 1 and 2`, by id, or `nobody`. Ids always follow the word "broker", so that none reads as a count.
pub fn members(spec: &Spec, members: &[BrokerIx]) -> String {
    let ids = members.iter().map(|&member| (spec.brokers[member.index()].id, member)).collect();
    brokers(spec, &sorted_by_key(ids, |it| it.0.into()).into_iter().map(|it| it.1).collect::<Vec<_>>())
}

/// `B1, B2`, or `none`, where there is no room for [`members`].
pub fn short_members(spec: &Spec, members: &[BrokerIx]) -> String {
    if members.is_empty() { "none".into() } else { format!("B{}", names::brokers(spec, members).replace(',', ", B")) }
}

/// `two`. A count of brokers or replicas is spelled out, so that it does not read as a broker's id.
pub fn spelled(count: usize) -> String {
    const SPELLED: [&str; 11] = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    SPELLED.get(count).map_or_else(|| number(count as u64), |word| (*word).into())
}

/// `two replicas`.
pub fn spelled_count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", if count == 0 { "no".into() } else { spelled(count) }, agree(count, "", "s"))
}

/// `{1, 2}`.
pub fn set(spec: &Spec, brokers: &[BrokerIx]) -> String {
    if brokers.is_empty() { "{}".into() } else { format!("{{{}}}", names::brokers(spec, brokers).replace(',', ", ")) }
}

/// The form that fits a subject of this many.
pub fn agree<'a>(subjects: usize, one: &'a str, several: &'a str) -> &'a str {
    if subjects == 1 { one } else { several }
}

/// Each producer's records have a letter of their own.
pub fn record_letter(producer: ProducerIx) -> char {
    char::from(b"rsuvxyz"[producer.index() % 7])
}

/// `r14`.
pub fn record(record: RecordRef) -> String {
    format!("{}{}", record_letter(record.producer), record.id)
}

pub fn acks(acks: Acks) -> &'static str {
    match acks {
        Acks::Zero => "0",
        Acks::One => "1",
        Acks::All => "all",
    }
}

/// What follows "it is".
pub fn status(status: Status) -> &'static str {
    match status {
        Status::Running => "running",
        Status::Starting => "starting",
        Status::Stopping => "shutting down",
        Status::Paused => "paused",
        Status::Stopped => "stopped",
        Status::Killed => "dead",
        Status::PoweredOff => "powered off",
    }
}

/// Why a timed line did nothing.
pub fn no_effect(spec: &Spec, subject: Option<Node>, why: NoEffect) -> String {
    let subject = subject.map_or("it".into(), |subject| node(spec, subject));
    match why {
        NoEffect::Status(ProcessVerb::Wipe, state) if state.is_alive() => {
            format!("{subject} is {}, and only a stopped broker can be wiped", status(state))
        }
        NoEffect::Status(_, state) | NoEffect::NotRunning(state) => format!("{subject} is {}", status(state)),
        NoEffect::NobodyHasRole => "nobody has that role just then".into(),
        NoEffect::AlreadySo => "it is already so".into(),
        NoEffect::NoActiveController => "there is no active controller".into(),
        NoEffect::NoLeader => "the partition has no running leader".into(),
        NoEffect::NoSuchTopic => "the topic does not exist just then".into(),
        NoEffect::NoThrottle => "no broker has a throttle".into(),
        NoEffect::NothingToMove => "there is no replica that could be moved".into(),
        NoEffect::Refused(error) => format!("the controller answers {}", error.name()),
    }
}

/// What a configuration promises, in two sentences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub tone: Tone,
    pub writes: String,
    pub data: String,
}

/// For a partition's settings at time 0. Each sentence takes the producer that fares worst in it.
pub fn verdict(spec: &Spec, partition: PartitionIx) -> Verdict {
    let declared = &spec.partitions[partition.index()];
    let (replicas, config) = (declared.replicas.len(), spec.topic_config(declared.topic));
    let producers = || spec.producers.iter().filter(|producer| producer.topic == declared.topic);
    let weak = producers().map(|producer| producer.config.acks).find(|&acks| acks != Acks::All);
    let strict = weak.filter(|_| producers().all(|producer| producer.config.acks != Acks::All));
    let under =
        |acks: Option<Acks>| tolerance(spec.version, replicas, config.min_insync_replicas, acks.unwrap_or(Acks::All));
    let (for_writes, for_data) = (under(strict).for_writes, under(weak).for_data);
    let writes = match for_writes {
        None => "Takes no acks=all write, even with every broker up.".into(),
        Some(0) => "Stops taking writes if any broker is lost.".into(),
        Some(spare) => format!("Takes writes with {} lost.", spelled_count(spare, "broker")),
    };
    let unclean = config.unclean_leader_election_enable && spec.version.has_automatic_unclean_election();
    let data = match for_data {
        0 => "Losing one broker can lose acknowledged writes.".into(),
        spare if unclean => format!(
            "Keeps acknowledged writes with {} lost; past that, unclean election drops some.",
            spelled_count(spare, "broker")
        ),
        spare => format!("Keeps every acked write with {} lost.", spelled_count(spare, "broker")),
    };
    let tone = match (for_writes, for_data) {
        (None, _) | (_, 0) => Tone::Bad,
        (Some(0), _) => Tone::Warn,
        _ if unclean => Tone::Warn,
        _ => Tone::Good,
    };
    Verdict { tone, writes, data }
}
