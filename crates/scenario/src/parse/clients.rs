//! `producer` and `consumer` lines, validated as the Java clients validate their settings.

use isrlab_engine::{
    ClientConfig, ConsumerConfig, ConsumerSpec, ProducerConfig, ProducerIx, ProducerSpec, Rate, TopicIx, TopicKind,
};

use super::groups::OFFSETS_TOPIC;
use super::{Pairs, Parser};
use crate::diagnostic::{Parsed, Problem, quote};
use crate::settings::fields::{self, Fields};
use crate::settings::{Scope, not_modelled};
use crate::syntax::{Line, choose};
use crate::text::{after, is};
use crate::{limits, names, values};

pub(super) fn producer<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = new_name(parser, line.words.plain())?;
    let mut pairs = parser.pairs(line.words);
    let topic = topic(parser, name, &mut pairs);
    let mut config = ProducerConfig::defaults(parser.spec.version);
    let (rate, number) = (pairs.take("rate"), pairs.take("partition"));
    for &(key, value) in &pairs.0 {
        assign(parser, Scope::Producer, fields::of_producer(&mut config), key, value);
    }
    settle_reconnect_backoff(&pairs, &mut config.client);
    let valid = validate(parser, &pairs, &mut config);
    parser.note(valid);

    let index = parser.spec.producers.len();
    let steady = Rate::per_second(1);
    let spec =
        ProducerSpec { name: name.into(), topic: topic.unwrap_or_default(), partition: None, rate: steady, config };
    parser.spec.producers.push(spec);
    parser.spec.producers[index].rate = rate.map_or(Ok(steady), |word| parser.rate_of(ProducerIx::new(index), word))?;
    if let (Some(number), Some(topic)) = (number, topic.filter(|topic| !parser.broken_topics.contains(&topic.index())))
    {
        let last = parser.spec.partitions[parser.spec.topics[topic.index()].partitions.end as usize - 1].number;
        let partition = parser.numbered(topic, values::whole(number, 0, last.into())? as u32);
        parser.spec.producers[index].partition =
            Some(partition.ok_or_else(|| Problem::expected(number, super::resolve::AMONG_NUMBERS))?);
    }
    Ok(())
}

fn validate<'a>(parser: &mut Parser<'a>, pairs: &Pairs<'a>, config: &mut ProducerConfig) -> Parsed<'a, ()> {
    let one_attempt = config.linger + config.client.request_timeout;
    if let Some(value) = pairs.get("delivery.timeout.ms").filter(|_| config.delivery_timeout < one_attempt) {
        let least = names::time(one_attempt);
        let rule = format!("a delivery.timeout.ms of at least linger.ms + request.timeout.ms ({least})");
        return Err(Problem::expected(value, &rule));
    }
    let conflict = config.idempotence_conflict(parser.spec.version, pairs.get("enable.idempotence").is_some());
    let Some((conflict, value)) = conflict.and_then(|it| Some((it, pairs.get(it.setting)?))) else { return Ok(()) };
    if conflict.is_refused {
        let rule = match conflict.setting {
            "acks" => "acks=all with enable.idempotence=true",
            "retries" => "retries above 0 with enable.idempotence=true",
            _ => "max.in.flight.requests.per.connection of at most 5, unless enable.idempotence=false",
        };
        return Err(Problem::expected(value, rule));
    }
    config.enable_idempotence = false;
    parser.warnings.push(Problem::new(value, "with over 5 requests in flight, a 3.x client turns idempotence off"));
    Ok(())
}

pub(super) fn consumer<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = new_name(parser, line.words.plain())?;
    let mut pairs = parser.pairs(line.words);
    let topic = topic(parser, name, &mut pairs).unwrap_or_default();
    let mut config = ConsumerConfig::default();
    for &(key, value) in &pairs.0 {
        if is(key, "isolation.level") {
            // With no transactions, both levels read up to the high watermark.
            parser.note(choose(value, &[("read_uncommitted", ()), ("read_committed", ())]));
        } else if is(key, "auto.offset.reset") && after(value, "by_duration:P").is_some() {
            parser.warnings.push(Problem::new(value, "`by_duration` is not modelled; it is read as `earliest`"));
        } else {
            assign(parser, Scope::Consumer, fields::of_consumer(&mut config), key, value);
        }
    }
    settle_reconnect_backoff(&pairs, &mut config.client);
    if let Some(group) = pairs.get("group.id") {
        parser.first_group.get_or_insert(group);
        if parser.spec.consumers.iter().any(|other| (other.topic, &other.config.group_id) == (topic, &config.group_id))
        {
            let warning = "rebalances are not modelled: each consumer of this group reads every partition, and keeps its own offsets";
            parser.warnings.push(Problem::new(group, warning));
        }
    }
    parser.spec.consumers.push(ConsumerSpec { name: name.into(), topic, config, offsets_partition: None });
    Ok(())
}

/// To the Java clients, `reconnect.backoff.ms` without a maximum asks for a backoff that does not grow.
fn settle_reconnect_backoff(pairs: &Pairs<'_>, config: &mut ClientConfig) {
    if pairs.get("reconnect.backoff.ms").is_some() && pairs.get("reconnect.backoff.max.ms").is_none() {
        config.reconnect_backoff_max = config.reconnect_backoff;
    }
}

fn assign<'a>(parser: &mut Parser<'a>, scope: Scope, fields: Fields<'_>, key: &'a str, value: &'a str) {
    match fields::assign(fields, key, value) {
        Ok(true) => {}
        Ok(false) if scope.ignores(key) => parser.warnings.push(not_modelled(key)),
        Ok(false) => parser.fail(scope.refuse(key)),
        Err(problem) => parser.fail(problem),
    }
}

pub(super) fn new_name<'a>(parser: &mut Parser<'a>, name: &'a str) -> Parsed<'a, &'a str> {
    let is_legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte) || byte >= 0x80);
    if !is_legal || name.len() > 249 || name.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Problem::expected(name, "a name for the client: letters, digits, `.`, `_` and `-`, not a number"));
    }
    if let Some(&other) = parser.clients.iter().find(|&&other| other == name) {
        // Producers are read first, but the fault is with whichever stands lower in the text.
        return Err(Problem::twice(if other.as_ptr() > name.as_ptr() { other } else { name }));
    }
    if parser.voter(name).is_some() || ["controller", "controllers", "metrics"].iter().any(|word| is(name, word)) {
        return Err(Problem::new(name, format!("{} already has a meaning; expected another name", quote(name))));
    }
    if parser.clients.len() as u64 >= limits::CLIENTS {
        return Err(limits::exceeded(name, "clients", &limits::CLIENTS.to_string()));
    }
    parser.clients.push(name);
    Ok(name)
}

pub(super) fn topic<'a>(parser: &mut Parser<'a>, client: &'a str, pairs: &mut Pairs<'a>) -> Option<TopicIx> {
    let topics = &parser.spec.topics;
    let is_offsets = |index: usize| topics[index].name == OFFSETS_TOPIC;
    let topic = match (pairs.take("topic"), topics.partition_point(|topic| topic.kind == TopicKind::Declared)) {
        (Some(name), _) => parser.topic(name),
        (None, 1) => Ok(TopicIx(0)),
        (None, 2) if is_offsets(0) || is_offsets(1) => Ok(TopicIx::new(usize::from(is_offsets(0)))),
        // The topic's line is faulty, and has been reported.
        (None, 0) if !parser.errors.is_empty() => return None,
        (None, 0) => Err(Problem::new(client, "expected a `topic` line for this client to use")),
        (None, _) => Err(Problem::new(client, "expected `topic=NAME` on this line, as there are several topics")),
    };
    topic.map_err(|problem| parser.fail(problem)).ok()
}

impl<'a> Parser<'a> {
    /// Records a second, or bytes a second in records of the producer's size.
    pub fn rate_of(&mut self, producer: ProducerIx, word: &'a str) -> Parsed<'a, Rate> {
        if crate::parse_rate(word).is_some() || values::bandwidth(word).is_err() {
            return values::rate(word);
        }
        let rate = Rate(
            (self.bandwidth(word)? * 1_000_000).div_ceil(self.spec.producers[producer.index()].config.record_size),
        );
        if rate > limits::RATE {
            Err(limits::exceeded(word, "rate", &format!("{} records", names::rate(limits::RATE))))
        } else {
            Ok(rate)
        }
    }
}
