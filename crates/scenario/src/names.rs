//! Things of the engine as the language writes them.

use isrlab_engine::{
    Action, BrokerIx, ElectionKind, FailoverOffsets, MILLISECOND, Node, PartitionIx, ProcessVerb, Rate, Region,
    Relocation, Resource, SECOND, Spec, Target, Time, TopicSetting, Version,
};

use crate::sort::order;

pub(crate) const PROCESS_VERBS: [(&str, ProcessVerb); 7] = [
    ("stop", ProcessVerb::Stop),
    ("kill", ProcessVerb::Kill),
    ("poweroff", ProcessVerb::PowerOff),
    ("start", ProcessVerb::Start),
    ("wipe", ProcessVerb::Wipe),
    ("pause", ProcessVerb::Pause),
    ("resume", ProcessVerb::Resume),
];

pub(crate) const FAILOVER_OFFSETS: [(&str, FailoverOffsets); 3] =
    [("group", FailoverOffsets::Group), ("translated", FailoverOffsets::Translated), ("same", FailoverOffsets::Same)];

pub(crate) const REGIONS: [(&str, Region); 2] = [("primary", Region::Primary), ("standby", Region::Standby)];

/// A cluster's brokers and voters, and on the standby the mirrors that run beside it.
pub(crate) fn region_members(spec: &Spec, region: Region) -> Vec<Target> {
    let is_mirror = |node| spec.recovery.mirrors.iter().any(|it| Node::Producer(it.producer) == node);
    let is_part =
        |&node: &Node| (spec.topic_of_client(node).is_none() || is_mirror(node)) && spec.host_of(node) == node;
    spec.nodes().filter(is_part).filter(|&node| spec.region_of(node) == region).map(Target::Node).collect()
}

/// A node's name, such as `3`, `c1` or `app`.
pub fn node(spec: &Spec, node: Node) -> String {
    match node {
        Node::Broker(broker) => spec.brokers[broker.index()].id.to_string(),
        Node::Voter(voter) => format!("c{}", voter.index() + 1),
        Node::Producer(producer) => spec.producers[producer.index()].name.clone(),
        Node::Consumer(consumer) => spec.consumers[consumer.index()].name.clone(),
    }
}

/// A partition's name, such as `orders-0`.
pub fn partition(spec: &Spec, partition: PartitionIx) -> String {
    format!("{}-{}", spec.topic_of(partition).name, spec.partitions[partition.index()].number)
}

/// The partition of this name, or with none the first.
pub fn find_partition(spec: &Spec, name: Option<&str>) -> Result<PartitionIx, String> {
    let Some(name) = name else { return Ok(PartitionIx(0)) };
    let mut all = (0..spec.partitions.len()).map(PartitionIx::new);
    all.find(|&it| partition(spec, it) == name)
        .ok_or_else(|| format!("no partition is called `{name}`; the first is `{}`", partition(spec, PartitionIx(0))))
}

/// Sorted ids, `1,2`, or `none`.
pub fn brokers(spec: &Spec, brokers: &[BrokerIx]) -> String {
    let ids = order(brokers.iter().map(|broker| spec.brokers[broker.index()].id.into()).collect());
    match brokers {
        [] => "none".into(),
        _ => ids.iter().map(|(id, _)| id.to_string()).collect::<Vec<_>>().join(","),
    }
}

/// A time, such as `250ms`, `1.5s`, `1m30s` or `2h`.
pub fn time(time: Time) -> String {
    let time = time.max(0);
    if (1..SECOND).contains(&time) {
        return decimal((time * MILLISECOND) as u64) + "ms";
    }
    let minutes = time / (60 * SECOND);
    let mut text = String::new();
    for (count, unit) in [(minutes / 60, 'h'), (minutes % 60, 'm')] {
        if count > 0 {
            text += &format!("{count}{unit}");
        }
    }
    match time % (60 * SECOND) {
        0 if minutes > 0 => text,
        rest => text + &decimal(rest as u64) + "s",
    }
}

/// `14:02:10.250`, for a time since a midnight.
pub fn time_of_day(time: Time) -> String {
    let (seconds, milliseconds) = (time / SECOND, time % SECOND / MILLISECOND);
    format!("{:02}:{:02}:{:02}.{milliseconds:03}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

/// A rate, such as `5/s` or `0.5/s`.
pub fn rate(rate: Rate) -> String {
    decimal(rate.0) + "/s"
}

/// A size, exactly: `800GB`, `1.5MB` or `100B`.
pub fn size(bytes: u64) -> String {
    let units = [(1_000_000_000_000, "TB"), (1_000_000_000, "GB"), (1_000_000, "MB"), (1_000, "KB")];
    match units.into_iter().find(|&(unit, _)| bytes >= unit && bytes.is_multiple_of(unit / 100)) {
        Some((unit, name)) => decimal(bytes / (unit / 100) * 10_000) + name,
        None => format!("{bytes}B"),
    }
}

/// A bandwidth, such as `10MB/s` or `1501B/s`.
pub fn bandwidth(bytes: u64) -> String {
    size(bytes) + "/s"
}

/// A share of packets that is given in millionths: `5%`.
pub fn share(per_million: u32) -> String {
    decimal(u64::from(per_million) * 100) + "%"
}

/// Broker ids in the order given, or `none`.
pub fn assignment(spec: &Spec, brokers: &[BrokerIx]) -> String {
    let ids: Vec<String> = brokers.iter().map(|&broker| node(spec, Node::Broker(broker))).collect();
    if ids.is_empty() { "none".into() } else { ids.join(",") }
}

pub fn version(version: Version) -> &'static str {
    match version {
        Version::V3_6 => "3.6",
        Version::V3_9 => "3.9",
        Version::V4_4 => "4.4",
    }
}

pub fn verb(verb: ProcessVerb) -> &'static str {
    PROCESS_VERBS.iter().find(|known| known.1 == verb).map_or("", |known| known.0)
}

/// A timed line without its `at TIME`: `cut 1 3`.
pub fn action(spec: &Spec, action: &Action) -> String {
    let list = |list: &[Target]| targets(spec, list);
    let clients = |clients: &[Node]| list(&clients.iter().copied().map(Target::Node).collect::<Vec<_>>());
    let throttle = |rate: &Option<u64>| rate.map_or(String::new(), |rate| format!(" throttle={}", bandwidth(rate)));
    let id = |broker: &BrokerIx| spec.brokers[broker.index()].id;
    match action {
        Action::Reassign { partition: of, replicas, throttle: rate } => {
            format!("reassign {} {}{}", partition(spec, *of), assignment(spec, replicas), throttle(rate))
        }
        Action::CancelReassignment(of) => format!("reassign {} cancel", partition(spec, *of)),
        Action::Throttle(rate) => format!("throttle {}", rate.map_or("off".into(), bandwidth)),
        Action::Relocate(Relocation::Drain(broker), rate) => format!("drain {}{}", id(broker), throttle(rate)),
        Action::Relocate(Relocation::Fill(broker), rate) => format!("fill {}{}", id(broker), throttle(rate)),
        Action::Relocate(Relocation::Replace(old, new), rate) => {
            format!("replace {} {}{}", id(old), id(new), throttle(rate))
        }
        Action::RollingRestart(roll) => {
            let by = if roll.groups.iter().any(|group| group.len() > 1) { " by=rack" } else { "" };
            let gap = roll.gap.map_or(String::new(), |gap| format!(" gap={}", time(gap)));
            format!("rolling-restart {}{by}{gap} down={}", assignment(spec, &roll.groups.concat()), time(roll.downtime))
        }
        Action::SlowLeader(nodes, delay) => format!("slow-leader {} {}", list(nodes), delay.map_or("off".into(), time)),
        Action::Loss(a, b, lost) => {
            format!("loss {} {} {}", list(a), list(b), if *lost > 0 { share(*lost) } else { "off".into() })
        }
        Action::Limit(nodes, resource, rate) => {
            let key = if *resource == Resource::Disk { "disk" } else { "network" };
            format!("limit {} {key}={}", list(nodes), rate.map_or("off".into(), bandwidth))
        }
        Action::DeleteTopic(topic) => format!("delete-topic {}", spec.topics[topic.index()].name),
        Action::CreateTopic(topic) => format!("create-topic {}", spec.topics[topic.index()].name),
        Action::Corrupt(producer, span) => format!("corrupt {} {}", spec.producers[producer.index()].name, time(*span)),
        Action::Failover(moved, offsets) => {
            let offsets = FAILOVER_OFFSETS.iter().find(|known| known.1 == *offsets).map_or("", |known| known.0);
            format!("failover {} offsets={offsets}", clients(moved))
        }
        Action::Failback(moved) => format!("failback {}", clients(moved)),
        Action::Restore { backup, up_to } => {
            let up_to = up_to.map_or(String::new(), |at| format!(" to={}", time(at)));
            format!("restore {}{up_to}", node(spec, Node::Producer(spec.recovery.backups[*backup].producer)))
        }
        Action::Process(process, nodes) => format!("{} {}", verb(*process), list(nodes)),
        Action::Cut(a, b) => format!("cut {} {}", list(a), list(b)),
        Action::Heal(a, b) => format!("heal {} {}", list(a), list(b)),
        Action::HealAll => "heal".into(),
        Action::Delay(a, b, span) => format!("delay {} {} {}", list(a), list(b), time(*span)),
        Action::Slow(nodes, limit) => format!("slow {} {}", list(nodes), limit.map_or("off".into(), rate)),
        Action::Set(change, None) => format!("set {}", setting(*change)),
        Action::Set(change, Some(topic)) => {
            format!("set {} topic={}", setting(*change), spec.topics[topic.index()].name)
        }
        Action::SetReplicaFetchers(count) => format!("set num.replica.fetchers={count}"),
        Action::Elect(ElectionKind::Preferred, of) => format!("elect preferred {}", partition(spec, *of)),
        Action::Elect(ElectionKind::Unclean, of) => format!("elect unclean {}", partition(spec, *of)),
        Action::Send(producer, count) => format!("send {} {count}", spec.producers[producer.index()].name),
        Action::Rate(producer, new) => format!("rate {} {}", spec.producers[producer.index()].name, rate(*new)),
        Action::DeleteRecords(of) => format!("delete-records {}", partition(spec, *of)),
    }
}

/// A list of targets, such as `1,c2,leader:orders-0` or `region:primary`.
pub fn targets(spec: &Spec, targets: &[Target]) -> String {
    let is_whole =
        |region| spec.recovery.standby.is_some() && targets.len() > 1 && targets == region_members(spec, region);
    if let Some((name, _)) = REGIONS.iter().find(|it| is_whole(it.1)) {
        return format!("region:{name}");
    }
    let name = |target: &Target| match *target {
        Target::Node(one) => node(spec, one),
        Target::LeaderOf(of) => format!("leader:{}", partition(spec, of)),
        Target::ActiveController => "controller".into(),
        Target::Others => "*".into(),
    };
    targets.iter().map(name).collect::<Vec<_>>().join(",")
}

/// A topic setting, such as `min.insync.replicas=2`.
pub fn setting(setting: TopicSetting) -> String {
    match setting {
        TopicSetting::MinInsyncReplicas(count) => format!("min.insync.replicas={count}"),
        TopicSetting::UncleanLeaderElectionEnable(on) => format!("unclean.leader.election.enable={on}"),
        TopicSetting::FlushMessages(count) => format!("flush.messages={count}"),
        TopicSetting::FlushInterval(span) if span >= crate::limits::SPAN => format!("flush.ms={}", i64::MAX),
        TopicSetting::FlushInterval(span) => format!("flush.ms={}", time(span)),
        TopicSetting::MaxMessageBytes(bytes) => format!("max.message.bytes={bytes}"),
        TopicSetting::RetentionTime(span) if span >= crate::limits::SPAN => "retention.ms=-1".into(),
        TopicSetting::RetentionTime(span) => format!("retention.ms={}", time(span)),
        TopicSetting::RetentionBytes(bytes) => {
            format!("retention.bytes={}", bytes.map_or("-1".into(), |it| it.to_string()))
        }
        TopicSetting::SegmentBytes(bytes) => format!("segment.bytes={bytes}"),
        TopicSetting::SegmentTime(span) => format!("segment.ms={}", time(span)),
    }
}

fn decimal(millionths: u64) -> String {
    let text = format!("{}.{:06}", millionths / 1_000_000, millionths % 1_000_000);
    text.trim_end_matches('0').trim_end_matches('.').into()
}
