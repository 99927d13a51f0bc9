//! `standby`, `mirror` and `backup` lines, and the topics and clients that they bring with them.

use isrlab_engine::{
    BackupSpec, ConsumerConfig, ConsumerIx, ConsumerSpec, MILLISECOND, MirrorConfig, MirrorSpec, Node, PartitionIx,
    ProducerConfig, ProducerIx, ProducerSpec, Rate, Region, StandbySpec, TopicIx, TopicKind, TopicSpec,
};

use super::groups::OFFSETS_TOPIC;
use super::{Parser, clients, cluster, topics};
use crate::diagnostic::{Parsed, Problem, quote};
use crate::settings::fields::{self, INT};
use crate::syntax::{Line, choose, not_among};
use crate::text::items;
use crate::{limits, values};

const STANDBY_LATENCY: i64 = 40 * MILLISECOND;
const BACKUP_BANDWIDTH: u64 = 50_000_000;

/// A `mirror` line. Its clients are added after the application's.
pub(super) struct MirrorDraft<'a> {
    name: &'a str,
    topic: TopicIx,
    config: MirrorConfig,
}

pub(super) fn standby<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    let mut pairs = parser.pairs(line.words);
    let highest = parser.spec.brokers.last().map_or(0, |broker| u64::from(broker.id));
    let example = format!("the standby's brokers, such as `brokers={},{}`", highest + 11, highest + 12);
    let ids = pairs.take("brokers").ok_or_else(|| Problem::expected(&line.words.0[..0], &example))?;
    let voters = pairs.take("controllers").map_or(Ok(3), |word| values::count(word, 1, "voters", limits::VOTERS))?;
    let mut standby = StandbySpec {
        first_broker: parser.spec.brokers.len(),
        first_voter: parser.spec.voters.len(),
        latency: pairs.take("latency").map_or(Ok(STANDBY_LATENCY), values::time)?,
        bandwidth: pairs.take("bandwidth").map_or(Ok(parser.spec.bandwidth), |word| parser.bandwidth(word))?,
        topic_defaults: Vec::new(),
    };
    for (key, value) in pairs.0 {
        let known =
            ["brokers", "controllers", "latency", "bandwidth", "min.insync.replicas", "unclean.leader.election.enable"];
        standby.topic_defaults.push(fields::of_topic(key, value)?.ok_or_else(|| not_among(key, &known))?);
    }
    if let Some(word) = items(ids, ',').find(|word| word.parse().is_ok_and(|id: u64| id <= highest)) {
        return Err(Problem::expected(
            word,
            &format!("an id above the primary's {highest}, so that each id names one broker"),
        ));
    }
    let declared = items(ids, ',').try_for_each(|word| cluster::declare(parser, word).map(drop));
    if parser.spec.brokers.len() > standby.first_broker {
        parser.spec.voters.extend(cluster::separate_voters(voters as usize));
        (parser.spec.recovery.standby, parser.standby_line) = (Some(standby), line.keyword);
    }
    declared
}

pub(super) fn mirror<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = clients::new_name(parser, line.words.plain())?;
    let mut pairs = parser.pairs(line.words);
    let (topic, mut config) = (clients::topic(parser, name, &mut pairs), MirrorConfig::default());
    for &(key, value) in &pairs.0 {
        if !fields::assign(fields::of_mirror(&mut config), key, value)? {
            return Err(not_among(
                key,
                &fields::of_mirror(&mut config).iter().map(|field| field.0).collect::<Vec<_>>(),
            ));
        }
    }
    let (brokers, factor) = (parser.spec.brokers_in(Region::Standby).len(), config.replication_factor);
    let Some(topic) = topic else { return Ok(()) };
    let problem = match () {
        () if brokers == 0 => "expected a `standby` line for this mirror to write to".into(),
        () if parser.spec.topics[topic.index()].name == OFFSETS_TOPIC => {
            "a mirror does not copy internal topics".into()
        }
        () if parser.mirrors.iter().any(|other| other.topic == topic) => "expected one mirror for a topic".into(),
        () if factor as usize > brokers => {
            format!(
                "expected a replication.factor of at most {brokers}, the standby's number of brokers, where it is {factor}"
            )
        }
        () => {
            parser.mirrors.push(MirrorDraft { name, topic, config });
            return Ok(());
        }
    };
    Err(Problem::new(pairs.get("replication.factor").unwrap_or(name), problem))
}

/// Gives the standby a topic for each of the primary's, by the name that MirrorMaker 2 would give it.
pub(super) fn add_copies<'a>(parser: &mut Parser<'a>) -> Parsed<'a, ()> {
    let Some(standby) = parser.spec.recovery.standby.clone() else { return Ok(()) };
    for index in 0..parser.spec.topics.len() {
        let (original, source) = (TopicIx::new(index), parser.spec.topics[index].clone());
        let name = format!("primary.{}", source.name);
        if let Some((&taken, _)) = parser.topics.get_key_value(name.as_str()) {
            return Err(Problem::new(
                taken,
                format!("{} is the standby's copy of `{}`; expected another name", quote(taken), source.name),
            ));
        }
        if source.name == OFFSETS_TOPIC {
            continue;
        }
        let mirror = parser.mirrors.iter().find(|it| it.topic == original);
        let originals = &parser.spec.partitions[source.partitions.start as usize..source.partitions.end as usize];
        let factor = mirror.map_or(originals[0].replicas.len(), |it| it.config.replication_factor as usize);
        let copied: Vec<_> =
            source.overrides.iter().copied().filter(|it| mirror.is_none() || it.is_mirrored()).collect();
        // All of its settings are its own, so that a change of the primary's defaults does not reach it.
        let overrides =
            parser.spec.cluster.topic_defaults.with(&standby.topic_defaults).with(&copied).settings().collect();
        let (size, numbers) = (mirror.map_or(0, |_| source.size), originals.iter().map(|it| it.number).collect());
        let topic = TopicSpec { name, partitions: 0..0, overrides, size, kind: TopicKind::CopyOf(original) };
        topics::add_implied(parser, parser.standby_line, topic, (Region::Standby, factor), numbers)?;
    }
    Ok(())
}

/// A consumer of one topic and a producer of another, in one process.
fn add_relay(
    parser: &mut Parser<'_>,
    name: &str,
    [from, to]: [TopicIx; 2],
    mut config: ProducerConfig,
) -> (ConsumerIx, ProducerIx) {
    let spec = &mut parser.spec;
    let sizes = spec.producers.iter().filter(|it| it.topic == from).map(|it| it.config.record_size);
    config.record_size = sizes.max().unwrap_or(config.record_size);
    // It never gives a record up.
    (config.delivery_timeout, config.max_block) = (INT as i64 * MILLISECOND, limits::SPAN);
    spec.consumers.push(ConsumerSpec {
        name: name.into(),
        topic: from,
        config: ConsumerConfig::default(),
        offsets_partition: None,
    });
    spec.producers.push(ProducerSpec { name: name.into(), topic: to, partition: None, rate: Rate(0), config });
    (ConsumerIx::new(spec.consumers.len() - 1), ProducerIx::new(spec.producers.len() - 1))
}

/// Adds what each client becomes on the standby, and then the mirrors' clients.
pub(super) fn add_standby_clients(parser: &mut Parser<'_>) {
    let spec = &mut parser.spec;
    for client in spec.nodes() {
        let Some((from, topic)) = spec.topic_of_client(client).and_then(|it| Some((it, spec.copy_of(it)?))) else {
            continue;
        };
        let name = format!("{}@standby", crate::names::node(spec, client));
        let twin = if let Node::Producer(ix) = client {
            let shift = spec.topics[topic.index()].partitions.start - spec.topics[from.index()].partitions.start;
            let original = spec.producers[ix.index()].clone();
            let partition = original.partition.map(|it| PartitionIx(it.0 + shift));
            spec.producers.push(ProducerSpec { name, topic, partition, ..original });
            Node::Producer(ProducerIx::new(spec.producers.len() - 1))
        } else if let Node::Consumer(ix) = client {
            spec.consumers.push(ConsumerSpec { name, topic, ..spec.consumers[ix.index()].clone() });
            Node::Consumer(ConsumerIx::new(spec.consumers.len() - 1))
        } else {
            continue;
        };
        spec.recovery.twins.push((client, twin));
    }
    for MirrorDraft { name, topic, config } in std::mem::take(&mut parser.mirrors) {
        let Some(copy) = parser.spec.copy_of(topic) else { continue };
        let defaults = ProducerConfig::defaults(parser.spec.version);
        let connect =
            ProducerConfig { enable_idempotence: false, max_in_flight_requests_per_connection: 1, ..defaults };
        let (consumer, producer) = add_relay(parser, name, [topic, copy], connect);
        parser.spec.recovery.mirrors.push(MirrorSpec { consumer, producer, config });
    }
}

pub(super) fn backup<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = clients::new_name(parser, line.words.plain())?;
    let mut pairs = parser.pairs(line.words);
    let Some(topic) = clients::topic(parser, name, &mut pairs) else { return Ok(()) };
    let (every, bandwidth, into) = (pairs.take("every"), pairs.take("bandwidth"), pairs.take("restore.into"));
    pairs.end(&["topic", "every", "bandwidth", "restore.into"])?;
    let every = every.map(|word| fields::span_in(word, isrlab_engine::SECOND, 1, INT)).transpose()?;
    let bandwidth = bandwidth.map_or(Ok(BACKUP_BANDWIDTH), |word| parser.bandwidth(word))?;
    let target = match into {
        Some(word) if choose(word, &[("primary", false), ("standby", true)])? => parser
            .spec
            .copy_of(topic)
            .ok_or_else(|| Problem::new(word, "expected a `standby` line, with a copy of this topic"))?,
        _ => topic,
    };
    // Batches near the limit of a request, so that round trips do not slow a restore.
    let bulk = ProducerConfig { batch_size: 500_000, ..ProducerConfig::defaults(parser.spec.version) };
    let (consumer, producer) = add_relay(parser, name, [topic, target], bulk);
    parser.spec.recovery.backups.push(BackupSpec { consumer, producer, every, bandwidth });
    Ok(())
}
