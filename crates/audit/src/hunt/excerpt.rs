//! What is hunted: one partition with its brokers, the voters and one producer, cut out of the scenario.
//!
//! Partitions that differ only in their brokers' ids fail alike, so one stands for them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use isrlab_engine::rules::{PartitionState, tolerance};
use isrlab_engine::{
    BrokerIx, Brokers, InitialState, PartitionIx, PartitionSpec, ProducerConfig, ProducerSpec, Rate, Region, Spec,
    TopicIx, TopicKind, TopicSpec, VoterSpec,
};

/// Each costs a search of its own.
const MOST_EXCERPTS: usize = 8;
/// Slower leaves no record to lose, and faster only costs time.
const RATES: (Rate, Rate) = (Rate::per_second(1), Rate::per_second(2));

pub(super) struct Excerpts {
    /// The scenario without its timed lines.
    pub header: String,
    pub whole: Rc<Spec>,
    /// Weakest first; never empty.
    pub chosen: Vec<Excerpt>,
    pub left_out: usize,
}

pub(super) struct Excerpt {
    pub spec: Rc<Spec>,
    /// Its place in the whole scenario.
    pub partition: PartitionIx,
    /// As the whole scenario has it. Where that has none, it is one with Kafka's defaults.
    pub producer: ProducerSpec,
}

impl Excerpts {
    pub fn new(header: String, whole: &Rc<Spec>) -> Self {
        let stand_in = |topic| ProducerSpec {
            name: (0..)
                .map(|n| "app".to_owned() + &"x".repeat(n))
                .find(|name| is_free(whole, name))
                .unwrap_or_default(),
            topic: TopicIx::new(topic),
            partition: None,
            rate: RATES.0,
            config: ProducerConfig::defaults(whole.version),
        };
        let roaming = isrlab_cluster::producers_without_topic(&header);
        let producers: Vec<ProducerSpec> = match whole.producers.is_empty() {
            true => (0..whole.topics.len()).map(stand_in).collect(),
            false => whole.producers.iter().flat_map(|producer| on_its_topics(whole, producer, &roaming)).collect(),
        };
        let (mut seen, mut configs, mut kinds) = (BTreeSet::new(), Vec::new(), Vec::new());
        let mut visited = BTreeSet::new();
        // The hunt looks at what one cluster loses, so the standby and the writers of copies are left out.
        let is_application = |it: &&ProducerSpec| {
            whole.topics[it.topic.index()].kind == TopicKind::Declared
                && !whole.recovery.relays().any(|(_, relay)| whole.producers[relay.index()].name == it.name)
        };
        for producer in producers.iter().filter(is_application) {
            let config = place_among(&mut configs, &producer.config);
            if !visited.insert((config, producer.topic, producer.partition)) {
                continue;
            }
            let all = whole.topics[producer.topic.index()].partitions.clone();
            let settings = format!("{:?}", whole.topic_config(producer.topic));
            for partition in producer.partition.map_or(all, |only| only.0..only.0 + 1).map(PartitionIx) {
                if seen.insert((config, settings.clone(), shape(whole, partition))) {
                    kinds.push((producer, partition));
                }
            }
        }
        // One of each strength goes before a second of any, so that look-alikes do not crowd another weakness out.
        let mut alike = BTreeMap::new();
        kinds.sort_by_cached_key(|&(producer, partition)| {
            let strength = strength(whole, producer, partition);
            (*alike.entry(strength).and_modify(|earlier| *earlier += 1).or_insert(0), strength)
        });
        let left_out = kinds.len().saturating_sub(MOST_EXCERPTS);
        let excerpt = |&(producer, partition): &(&ProducerSpec, PartitionIx)| Excerpt {
            spec: Rc::new(cut_out(whole, producer, partition)),
            partition,
            producer: producer.clone(),
        };
        Self { header, whole: whole.clone(), chosen: kinds.iter().take(MOST_EXCERPTS).map(excerpt).collect(), left_out }
    }
}

/// The producer of a saved cluster may write to any topic, since its paste does not say which.
fn on_its_topics(whole: &Spec, producer: &ProducerSpec, roaming: &[String]) -> Vec<ProducerSpec> {
    if !roaming.contains(&producer.name) || producer.partition.is_some() {
        return vec![producer.clone()];
    }
    (0..whole.topics.len()).map(|topic| ProducerSpec { topic: TopicIx::new(topic), ..producer.clone() }).collect()
}

fn is_free(spec: &Spec, name: &str) -> bool {
    spec.consumers.iter().all(|consumer| consumer.name != name)
}

fn place_among<T: Clone + PartialEq>(known: &mut Vec<T>, item: &T) -> usize {
    known.iter().position(|it| it == item).unwrap_or_else(|| {
        known.push(item.clone());
        known.len() - 1
    })
}

/// What each replica is at time 0, whichever broker it is on.
fn shape(spec: &Spec, partition: PartitionIx) -> Vec<[bool; 5]> {
    let state = PartitionState::initial(spec, partition);
    let part = |broker: &BrokerIx| {
        let is_voter = spec.voters.iter().any(|voter| voter.on == Some(*broker));
        let down = spec.brokers[broker.index()].down;
        [state.leader == Some(*broker), state.isr.contains(broker), state.elr.contains(broker), down, is_voter]
    };
    spec.partitions[partition.index()].replicas.iter().map(part).collect()
}

fn strength(spec: &Spec, producer: &ProducerSpec, partition: PartitionIx) -> (bool, usize, bool, Reverse<u64>, usize) {
    let (config, state) = (spec.topic_config(producer.topic), PartitionState::initial(spec, partition));
    let copies = spec.partitions[partition.index()].replicas.len();
    let spare = tolerance(spec.version, copies, config.min_insync_replicas, producer.config.acks).for_data;
    (
        state.leader.is_none(),
        spare,
        !config.unclean_leader_election_enable,
        Reverse(config.flush_messages),
        state.isr.len(),
    )
}

fn cut_out(whole: &Spec, producer: &ProducerSpec, partition: PartitionIx) -> Spec {
    let declared = &whole.partitions[partition.index()];
    let voters = whole.voters.iter().filter_map(|voter| voter.on);
    let kept = Vec::from_iter(declared.replicas.iter().copied().chain(voters).collect::<BTreeSet<_>>());
    let moved = |broker: BrokerIx| BrokerIx::new(kept.partition_point(|&other| other < broker));
    let all_moved = |brokers: &Brokers| brokers.iter().copied().map(moved).collect();
    let initial = declared.initial.as_ref().map(|state| InitialState {
        leader: state.leader.map(moved),
        isr: all_moved(&state.isr),
        elr: all_moved(&state.elr),
    });
    let (topic, rate) = (TopicIx(0), producer.rate.clamp(RATES.0, RATES.1));
    let TopicSpec { name, overrides, .. } = whole.topic_of(partition).clone();
    Spec {
        version: whole.version,
        seed: whole.seed,
        duration: whole.duration,
        latency: whole.latency,
        bandwidth: whole.bandwidth,
        capacity: whole.capacity,
        recovery: Default::default(),
        startup: whole.startup,
        writeback: whole.writeback,
        cluster: whole.cluster.clone(),
        brokers: kept.iter().map(|broker| whole.brokers[broker.index()].clone()).collect(),
        voters: whole.voters[whole.voters_in(Region::Primary)]
            .iter()
            .map(|voter| VoterSpec { on: voter.on.map(moved), ..voter.clone() })
            .collect(),
        topics: vec![TopicSpec { name, partitions: 0..1, overrides, size: 0, kind: TopicKind::Declared }],
        partitions: vec![PartitionSpec {
            topic,
            number: declared.number,
            replicas: all_moved(&declared.replicas),
            initial,
        }],
        producers: vec![ProducerSpec { topic, partition: None, rate, ..producer.clone() }],
        consumers: Vec::new(),
        steps: Vec::new(),
    }
}
