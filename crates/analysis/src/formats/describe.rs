//! The output of `kafka-topics.sh --describe`.

use isrlab_engine::{BrokerIx, PartitionIx, Sim, TopicConfig, TopicIx, TopicKind, TopicSetting, TopicSpec, Version};
use isrlab_scenario::{Scenario, names, sorted_by_key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    UnderReplicated,
    UnderMinIsr,
    AtMinIsr,
    Unavailable,
}

impl Filter {
    pub const ALL: [Self; 4] = [Self::UnderReplicated, Self::UnderMinIsr, Self::AtMinIsr, Self::Unavailable];

    pub fn flag(self) -> &'static str {
        match self {
            Self::UnderReplicated => "--under-replicated-partitions",
            Self::UnderMinIsr => "--under-min-isr-partitions",
            Self::AtMinIsr => "--at-min-isr-partitions",
            Self::Unavailable => "--unavailable-partitions",
        }
    }

    /// Unlike the brokers, the tool does not cap min.insync.replicas at the number of replicas.
    fn admits(self, sim: &Sim, partition: PartitionIx) -> bool {
        let (declared, state) = (&sim.spec().partitions[partition.index()], sim.metadata().partition(partition));
        let least = sim.metadata().topic_config(declared.topic).min_insync_replicas as usize;
        match self {
            Self::UnderReplicated => sim.metadata().is_under_replicated(partition),
            Self::UnderMinIsr => state.leader.is_none() || state.isr.len() < least,
            Self::AtMinIsr => state.isr.len() == least,
            Self::Unavailable => state.leader.is_none(),
        }
    }
}

/// The lines, as a broker with the newest metadata would give them.
pub fn describe<'a>(scenario: &'a Scenario, sim: &'a Sim, filter: Option<Filter>) -> impl Iterator<Item = String> + 'a {
    let topics = &scenario.spec.topics;
    let buckets = (topics.len() * 4).div_ceil(3).next_power_of_two().max(16);
    let is_listed = |&(index, topic): &(usize, &TopicSpec)| {
        sim.metadata().exists(TopicIx::new(index)) && !matches!(topic.kind, TopicKind::ImpliedOffsets { .. })
    };
    let order = topics
        .iter()
        .enumerate()
        .filter(is_listed)
        .map(|(index, topic)| (bucket(&topic.name, buckets), index))
        .collect();
    sorted_by_key(order, |it| it.0).into_iter().flat_map(move |(_, index)| {
        let header = filter.is_none().then(|| header(scenario, sim, TopicIx::new(index)));
        let partitions = topics[index].partitions.clone().map(PartitionIx);
        let admitted = partitions.filter(move |&partition| filter.is_none_or(|filter| filter.admits(sim, partition)));
        header.into_iter().chain(admitted.map(|partition| line(sim, partition)))
    })
}

/// The tool prints topics and settings in the order of a Java hash map.
fn bucket(key: &str, buckets: usize) -> i64 {
    let hash = key.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    ((hash ^ hash >> 16) as usize % buckets) as i64
}

/// Real ids are random. This one follows from the name, so that a link shows the same.
fn topic_id(name: &str) -> String {
    const DIGITS: &[u8; 62] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    let mix = |state: u64, byte: u8| (state ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let mut state = name.bytes().fold(1, mix);
    let digit = |place| {
        state = mix(state, place);
        // The last digit holds only two bits of the sixteen bytes.
        char::from(DIGITS[if place == 21 { state % 4 * 16 } else { state % 62 } as usize])
    };
    (0..22).map(digit).collect()
}

fn header(scenario: &Scenario, sim: &Sim, index: TopicIx) -> String {
    let (spec, topic) = (sim.spec(), &sim.spec().topics[index.index()]);
    let first = PartitionIx(topic.partitions.start);
    let mut configs: Vec<String> =
        scenario.unmodelled[index.index()].iter().map(|(key, value)| format!("{key}={value}")).collect();
    for (setting, default) in sim.metadata().topic_config(index).settings().zip(TopicConfig::default().settings()) {
        // With ELR the cluster always has a minimum of its own, which every topic inherits.
        let is_inherited = spec.cluster.elr_enabled && matches!(setting, TopicSetting::MinInsyncReplicas(_));
        if setting != default || is_inherited || sim.metadata().topic_overrides(index).contains(&setting) {
            configs.push(match setting {
                TopicSetting::FlushInterval(span) => format!("flush.ms={}", span / isrlab_engine::MILLISECOND),
                _ => names::setting(setting),
            });
        }
    }
    format!(
        "Topic: {}\tTopicId: {}\tPartitionCount: {}\tReplicationFactor: {}\tConfigs: {}",
        topic.name,
        topic_id(&topic.name),
        topic.partitions.len(),
        sim.metadata().replicas(first).len() - sim.metadata().reassignment(first).adding.len(),
        sorted_by_key(configs, |config| bucket(config.split('=').next().unwrap_or_default(), 64)).join(",")
    )
}

/// Ids in the order given.
pub(super) fn ids(spec: &isrlab_engine::Spec, brokers: &[BrokerIx]) -> String {
    brokers.iter().map(|broker| spec.brokers[broker.index()].id.to_string()).collect::<Vec<_>>().join(",")
}

fn line(sim: &Sim, partition: PartitionIx) -> String {
    let (spec, state) = (sim.spec(), sim.metadata().partition(partition));
    let declared = &spec.partitions[partition.index()];
    let mut line = format!(
        "\tTopic: {}\tPartition: {}\tLeader: {}\tReplicas: {}\tIsr: {}",
        spec.topic_of(partition).name,
        declared.number,
        names::brokers(spec, state.leader.as_slice()),
        ids(spec, sim.metadata().replicas(partition)),
        ids(spec, &state.isr)
    );
    let moving = sim.metadata().reassignment(partition);
    if moving.is_under_way() {
        line += &format!(
            "\tAdding Replicas: {}\tRemoving Replicas: {}",
            ids(spec, &moving.adding),
            ids(spec, &moving.removing)
        );
    }
    if spec.version > Version::V3_6 {
        let elr = if state.elr.is_empty() { String::new() } else { names::brokers(spec, &state.elr) };
        line += &format!("\tElr: {elr}\tLastKnownElr: {}", ids(spec, state.last_known_leader.as_slice()));
    }
    line
}
