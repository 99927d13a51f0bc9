//! `topic` lines, and the `partition` lines that start a run from a degraded state.

use isrlab_engine::{BrokerIx, Brokers, InitialState, PartitionSpec, Region, TopicIx, TopicKind, TopicSpec, place};

use super::{Pairs, Parser};
use crate::diagnostic::{Parsed, Problem};
use crate::settings::fields::{self, INT};
use crate::settings::{Scope, not_modelled};
use crate::syntax::Line;
use crate::text::{is, is_blank, items};
use crate::{limits, values};

pub(super) fn topic<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = line.words.plain();
    let is_legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    if !is_legal || name.len() > 249 || matches!(name, "" | "." | "..") {
        return Err(Problem::expected(name, "a topic name: up to 249 ASCII letters, digits, `.`, `_` and `-`"));
    }
    if parser.topics.contains_key(name) {
        return Err(Problem::twice(name));
    }
    let index = parser.spec.topics.len();
    parser.topics.insert(name, index);

    let mut pairs = parser.pairs(line.words);
    let lists = assignment(parser, name, &mut pairs).unwrap_or_else(|problem| {
        parser.fail(problem);
        parser.broken_topics.push(index);
        vec![Brokers::from_slice(&[BrokerIx(0)])]
    });
    let given = pairs.take("partition.numbers").filter(|_| !parser.broken_topics.contains(&index));
    let numbers = given.map(|list| numbers(list, lists.len())).transpose().unwrap_or_else(|problem| {
        parser.fail(problem);
        parser.broken_topics.push(index);
        None
    });
    let numbers = numbers.unwrap_or_else(|| (0..lists.len() as u32).collect());
    let first = parser.spec.partitions.len() as u32;
    let topic = TopicIx::new(index);
    let partition = |(replicas, number)| PartitionSpec { topic, number, replicas, initial: None };
    parser.spec.partitions.extend(lists.into_iter().zip(numbers).map(partition));

    let size = pairs.take("size").filter(|&word| word != "0").map_or(Ok(0), |word| {
        values::bytes(word)
            .filter(|&size| size <= limits::SIZE)
            .ok_or_else(|| Problem::expected(word, "a size such as 800GB, of at most 1000TB"))
    });
    let size = size.unwrap_or_else(|problem| {
        parser.fail(problem);
        0
    });
    let (mut overrides, mut unmodelled) = (Vec::new(), Vec::new());
    for (key, value) in pairs.0 {
        match fields::of_topic(key, value) {
            Ok(Some(setting)) => overrides.push(setting),
            Ok(None) if Scope::Topic.ignores(key) => {
                parser.warnings.push(not_modelled(key));
                unmodelled.push((key.to_ascii_lowercase(), value.replace(is_blank, "")));
            }
            Ok(None) => parser.fail(Scope::Topic.refuse(key)),
            Err(problem) => parser.fail(problem),
        }
    }
    let partitions = first..parser.spec.partitions.len() as u32;
    parser.spec.topics.push(TopicSpec { name: name.into(), partitions, overrides, size, kind: TopicKind::Declared });
    parser.unmodelled.push(unmodelled);
    Ok(())
}

/// Adds a topic that no line declares, with these partition numbers, placed on the region's brokers.
pub(super) fn add_implied<'a>(
    parser: &mut Parser<'a>,
    at: &'a str,
    topic: TopicSpec,
    (region, factor): (Region, usize),
    numbers: Vec<u32>,
) -> Parsed<'a, ()> {
    let (brokers, count) = (parser.spec.brokers_in(region), numbers.len() as u64);
    reserve(parser, at, count, count * factor.min(brokers.len()) as u64)?;
    let (spec, first) = (&mut parser.spec, brokers.start);
    let (index, start) = (TopicIx::new(spec.topics.len()), spec.partitions.len() as u32);
    for number in numbers {
        let placed = place(&spec.brokers[brokers.clone()], 1, factor, number as usize).remove(0);
        let placed = placed.iter().map(|broker| BrokerIx::new(first + broker.index())).collect();
        spec.partitions.push(PartitionSpec { topic: index, number, replicas: placed, initial: None });
    }
    spec.topics.push(TopicSpec { partitions: start..spec.partitions.len() as u32, ..topic });
    parser.unmodelled.push(Vec::new());
    Ok(())
}

/// One replica list for each partition: those written, or else those that Kafka would choose.
fn assignment<'a>(parser: &mut Parser<'a>, name: &'a str, pairs: &mut Pairs<'a>) -> Parsed<'a, Vec<Brokers>> {
    let (written, count, factor) = (pairs.take("replicas"), pairs.take("partitions"), pairs.take("replication.factor"));
    let partitions = count.map(|count| values::count(count, 1, "partitions", limits::PARTITIONS)).transpose()?;
    let copies = factor.map(|factor| values::whole(factor, 1, INT)).transpose()?;

    if let Some(written) = written {
        let lists = written_lists(parser, written, count.zip(partitions), factor.zip(copies));
        if !looks_like_count(written) || copies == Some(1) {
            return lists;
        }
        let hint = format!(
            "`replicas=` lists broker ids, so this is one copy, on broker {written}; for that many copies write \
             `replication.factor={written}` in its place"
        );
        return match lists {
            Ok(lists) => {
                parser.warnings.push(Problem::new(written, hint + ", and for one add `replication.factor=1`"));
                Ok(lists)
            }
            Err(problem) => Err(Problem::new(problem.at, format!("{}. {hint}", problem.message))),
        };
    }

    let partitions = partitions.unwrap_or(parser.cluster.partitions);
    let copies = copies.unwrap_or(parser.cluster.replication_factor);
    let brokers = parser.spec.brokers.len();
    if copies > brokers as u64 {
        let rule = format!("expected a replication factor of at most {brokers}, the number of brokers, found {copies}");
        return Err(Problem::new(factor.unwrap_or(name), rule));
    }
    reserve(parser, count.unwrap_or(name), partitions, partitions * copies)?;
    Ok(place(&parser.spec.brokers, partitions as u32, copies as usize, parser.spec.partitions.len()))
}

/// Whether a value of `replicas=` may have been meant as a number of copies. For `1` that makes no difference.
pub(crate) fn looks_like_count(replicas: &str) -> bool {
    matches!(replicas.as_bytes(), [b'2'..=b'9'])
}

/// The lists of `replicas=`, which must agree with `partitions=` and `replication.factor=` where those are given.
fn written_lists<'a>(
    parser: &mut Parser<'a>,
    written: &'a str,
    partitions: Option<(&'a str, u64)>,
    factor: Option<(&'a str, u64)>,
) -> Parsed<'a, Vec<Brokers>> {
    let listed = written.split('/').count() as u64;
    reserve(parser, written, listed, written.split(['/', ',']).count() as u64)?;
    let lists = items(written, '/').map(|list| parser.broker_list(list)).collect::<Parsed<'a, Vec<Brokers>>>()?;
    let agree = "a number that agrees with `replicas=`, which gives one list for each partition";
    match (partitions, factor) {
        (Some((word, count)), _) if count != listed => Err(Problem::expected(word, agree)),
        (_, Some((word, copies))) if lists.iter().any(|list| list.len() as u64 != copies) => {
            Err(Problem::expected(word, agree))
        }
        _ => Ok(lists),
    }
}

/// The numbers of a topic that holds only some partitions of a real one.
fn numbers(list: &str, partitions: usize) -> Parsed<'_, Vec<u32>> {
    let numbers = items(list, ',').map(|word| Ok(values::whole(word, 0, INT)? as u32)).collect::<Parsed<Vec<u32>>>()?;
    if numbers.len() != partitions || !numbers.is_sorted_by(|a, b| a < b) {
        return Err(Problem::expected(list, "one number for each partition, in rising order"));
    }
    Ok(numbers)
}

fn reserve<'a>(parser: &mut Parser<'a>, at: &'a str, partitions: u64, replicas: u64) -> Parsed<'a, ()> {
    if parser.spec.partitions.len() as u64 + partitions > limits::PARTITIONS {
        return Err(limits::exceeded(at, "partitions", &limits::PARTITIONS.to_string()));
    }
    if parser.replicas + replicas > limits::REPLICAS {
        return Err(limits::exceeded(at, "replicas", &limits::REPLICAS.to_string()));
    }
    parser.replicas += replicas;
    Ok(())
}

pub(super) fn partition<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = line.words.plain();
    let index = parser.partition(name)?.index();
    let mut pairs = parser.pairs(line.words);
    let (leader, isr, elr) = (pairs.take("leader"), pairs.take("isr"), pairs.take("elr"));
    pairs.end(&["leader", "isr", "elr"])?;

    let spec = &parser.spec;
    let partition = &spec.partitions[index];
    if parser.broken_topics.contains(&partition.topic.index()) {
        return Ok(());
    }
    if partition.initial.is_some() {
        return Err(Problem::twice(name));
    }
    let replicas = |list: &'a str| match parser.broker_list(list) {
        _ if is(list, "none") => Ok(Brokers::new()),
        Ok(brokers) if brokers.iter().any(|broker| !partition.replicas.contains(broker)) => {
            Err(Problem::expected(list, "replicas of this partition"))
        }
        brokers => brokers,
    };
    let is_up = |broker: &BrokerIx| !spec.brokers[broker.index()].down;
    let running = || partition.replicas.iter().copied().filter(is_up);
    let mut state = InitialState {
        leader: None,
        isr: isr.map_or_else(|| Ok(running().collect()), replicas)?,
        elr: elr.map_or(Ok(Brokers::new()), replicas)?,
    };
    state.leader = match leader {
        None => running().find(|broker| state.isr.contains(broker)),
        Some(word) => match replicas(word)?[..] {
            [] => None,
            [leader] if state.isr.contains(&leader) && is_up(&leader) => Some(leader),
            _ => return Err(Problem::expected(word, "one running member of the ISR, or `none`")),
        },
    };
    if state.leader.is_some() && !state.isr.iter().all(is_up) {
        return Err(Problem::expected(isr.unwrap_or(name), "an ISR without the brokers that are `down`"));
    }
    if let Some(elr) = elr.filter(|_| !state.elr.is_empty()) {
        if state.elr.iter().any(|broker| state.isr.contains(broker)) {
            return Err(Problem::expected(elr, "replicas outside the ISR"));
        }
        if !spec.cluster.elr_enabled {
            state.elr.clear();
            parser
                .warnings
                .push(Problem::new(elr, "this cluster has no eligible leader replicas; `elr` has no effect"));
        }
    }
    parser.spec.partitions[index].initial = Some(state);
    Ok(())
}
