//! `expect SUBJECT CHECK…`.

use isrlab_engine::{BrokerIx, Brokers, ErrorCode, Metric, Node, PartitionIx, ProducerIx, Time, TopicIx};

use super::Parser;
use crate::diagnostic::{Parsed, Problem, quote};
use crate::sort::order;
use crate::syntax::{Words, choose, not_among};
use crate::text::{after, is, trim};
use crate::values::whole;
use crate::{Check, Expectation, Op, OutcomeFigure, Probe, RecoveryFigure, Value, names};

/// Errors that a real producer can meet and a simulated one never does.
const NEVER_RAISED: &str = "CORRUPT_MESSAGE DUPLICATE_SEQUENCE_NUMBER FENCED_LEADER_EPOCH INVALID_RECORD \
    KAFKA_STORAGE_ERROR LEADER_NOT_AVAILABLE UNKNOWN_LEADER_EPOCH UNKNOWN_PRODUCER_ID \
    UNKNOWN_SERVER_ERROR UNKNOWN_TOPIC_OR_PARTITION";

#[derive(Clone, Copy)]
enum Subject {
    Partition(PartitionIx),
    Replica(PartitionIx, BrokerIx),
    Client(Node),
    Topic(TopicIx),
    Metrics,
}

pub(super) fn expect<'a>(parser: &mut Parser<'a>, at: Time, line: u32, mut words: Words<'a>) -> Parsed<'a, ()> {
    let name = words.plain();
    let mut subject = subject(parser, name)?;
    // A topic may share its name with a client or a partition. The line is about the topic if it asks what only a topic has.
    if let Ok(topic) = parser.topic(name) {
        let names = || words.map(|word| trim(word.split(['=', '<', '>']).next().unwrap_or(word)));
        let is_of_topic = |name| of_topic(topic, name).is_ok();
        if names().all(is_of_topic) && names().any(|name| !is(name, "lost") && !is(name, "duplicates")) {
            subject = Subject::Topic(topic);
        }
    }
    let mut checks: Vec<Check> = Vec::new();
    for word in std::iter::once(words.word()).chain(words) {
        let check = check(parser, subject, word)?;
        // `hw>3 hw<9` is a range, not a repetition.
        if checks.iter().any(|earlier| is(&earlier.name, &check.name) && earlier.op == check.op) {
            return Err(Problem::twice(&word[..check.name.len()]));
        }
        checks.push(check);
    }
    parser.expectations.push(Expectation { at, line, checks });
    Ok(())
}

fn subject<'a>(parser: &Parser<'a>, word: &'a str) -> Parsed<'a, Subject> {
    if let Some(client) = parser.client(word) {
        Ok(Subject::Client(client))
    } else if is(word, "metrics") {
        Ok(Subject::Metrics)
    } else if let Some((partition, broker)) = word.split_once('@') {
        Ok(Subject::Replica(parser.partition(partition)?, parser.broker(broker)?))
    } else if let (Ok(topic), Err(_)) = (parser.topic(word), parser.partition(word)) {
        Ok(Subject::Topic(topic))
    } else if word.contains('-') && word.ends_with(|c: char| c.is_ascii_digit()) {
        parser.partition(word).map(Subject::Partition)
    } else {
        let what = "a topic, a partition, PARTITION@BROKER, a declared client or `metrics`";
        Err(Problem::unknown(word, what, &mut parser.client_names().chain(["metrics"])))
    }
}

fn check<'a>(parser: &mut Parser<'a>, subject: Subject, word: &'a str) -> Parsed<'a, Check> {
    let Some(split) = word.find(['=', '<', '>']) else {
        return Err(Problem::expected(word, "a check such as NAME=VALUE or NAME>0"));
    };
    let (name, rest) = (trim(&word[..split]), &word[split..]);
    let ops = [Op::Le, Op::Ge, Op::Lt, Op::Gt];
    let op = ops.into_iter().find(|op| rest.starts_with(op.symbol())).unwrap_or(Op::Eq);
    let (symbol, text) = rest.split_at(op.symbol().len());
    let text = trim(text);

    let probe = probe(parser, subject, name)?;
    if matches!(probe, Probe::Metric(metric) if !metric.exists_in(parser.spec.version)) {
        let version = names::version(parser.spec.version);
        parser.warnings.push(Problem::new(name, format!("Kafka {version} has no such metric, so it stays 0")));
    }
    let is_none = is(text, "none");
    let value = match probe {
        Probe::Leader(_) | Probe::Isr(_) | Probe::Elr(_) if is_none => Value::Brokers(Brokers::new()),
        Probe::Leader(_) => Value::Brokers(Brokers::from_slice(&[parser.broker(text)?])),
        Probe::Isr(_) | Probe::Elr(_) | Probe::Replicas(_) => {
            let indexes = parser.broker_list(text)?.iter().map(|broker| broker.0.into()).collect();
            Value::Brokers(order(indexes).iter().map(|(index, _)| BrokerIx(*index as u16)).collect())
        }
        Probe::Hw(..) | Probe::Leo(..) | Probe::Start(..) if is_none => Value::None,
        Probe::Outcome(..) | Probe::Recovery(..) | Probe::WorstPartition(_) if is_none => Value::None,
        Probe::WorstPartition(_) => Value::Partition(parser.partition(text)?),
        _ => Value::Number(whole(text, 0, i64::MAX as u64)? as i64),
    };
    if op != Op::Eq && !matches!(value, Value::Number(_)) {
        return Err(Problem::expected(symbol, "`=`, as only numbers have an order"));
    }
    Ok(Check { name: name.into(), probe, op, value })
}

fn probe<'a>(parser: &mut Parser<'a>, subject: Subject, name: &'a str) -> Parsed<'a, Probe> {
    use Probe::*;
    match subject {
        Subject::Partition(p) => choose(
            name,
            &[
                ("leader", Leader(p)),
                ("epoch", Epoch(p)),
                ("isr", Isr(p)),
                ("elr", Elr(p)),
                ("hw", Hw(p, None)),
                ("leo", Leo(p, None)),
                ("start", Start(p, None)),
                ("replicas", Replicas(p)),
            ],
        ),
        Subject::Replica(p, broker) => choose(
            name,
            &[("hw", Hw(p, Some(broker))), ("leo", Leo(p, Some(broker))), ("start", Start(p, Some(broker)))],
        ),
        Subject::Client(Node::Producer(producer)) => of_producer(parser, producer, name),
        Subject::Client(Node::Consumer(c)) => choose(
            name,
            &[
                ("read", Read(c)),
                ("read_then_lost", ReadThenLost(c)),
                ("read_again", ReadAgain(c)),
                ("skipped", Skipped(c)),
            ],
        ),
        Subject::Topic(topic) => of_topic(topic, name).map_err(|problem| {
            let first = PartitionIx(parser.spec.topics[topic.index()].partitions.start);
            let hint = format!("`{name}` belongs to a partition, such as `{}`", names::partition(&parser.spec, first));
            if probe(parser, Subject::Partition(first), name).is_ok() { Problem::new(name, hint) } else { problem }
        }),
        _ => choose(name, &isrlab_engine::Metric::ALL.map(|metric| (metric.name(), Metric(metric)))),
    }
}

fn of_topic(topic: TopicIx, name: &str) -> Parsed<'_, Probe> {
    let mut probes = vec![("worst_partition", Probe::WorstPartition(topic))];
    probes.extend(OutcomeFigure::ALL.map(|(name, figure)| (name, Probe::Outcome(topic, figure))));
    probes.extend(RecoveryFigure::ALL.map(|(name, figure)| (name, Probe::Recovery(topic, figure))));
    choose(name, &probes)
}

fn of_producer<'a>(parser: &mut Parser<'a>, p: ProducerIx, name: &'a str) -> Parsed<'a, Probe> {
    use Probe::*;
    if let Some(error) = after(name, "errors.") {
        return Ok(Errors(p, error_code(parser, error)?));
    }
    if let Some(error) = after(name, "retried.") {
        return Ok(Retried(p, error_code(parser, error)?));
    }
    let names =
        ["sent", "acked", "failed", "pending", "lost", "duplicates", "reordered", "errors.NAME", "retried.NAME"];
    let probes = [Sent(p), Acked(p), Failed(p), Pending(p), Lost(p), Duplicates(p), Reordered(p)];
    let found = names.iter().zip(probes).find(|(known, _)| is(name, known));
    found.map(|(_, probe)| probe).ok_or_else(|| not_among(name, &names))
}

fn error_code<'a>(parser: &mut Parser<'a>, name: &'a str) -> Parsed<'a, ErrorCode> {
    if NEVER_RAISED.split(' ').any(|known| is(name, known)) {
        parser.warnings.push(Problem::new(name, format!("{} is not modelled, so its count stays 0", quote(name))));
        // This stands in for it, since no simulated producer gets this error either.
        return Ok(ErrorCode::InvalidRequest);
    }
    choose(name, &ErrorCode::OF_PRODUCERS.map(|code| (code.name(), code)))
}

pub(super) fn metric(name: &str) -> Option<Metric> {
    Metric::ALL.into_iter().find(|metric| is(name, metric.name()))
}
