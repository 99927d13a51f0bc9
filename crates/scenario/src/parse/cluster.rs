//! The lines that describe the cluster: its brokers, its voters and its settings.

use isrlab_engine::{BrokerSpec, MILLISECOND, SECOND, Time, VoterSpec};

use super::{Pairs, Parser};
use crate::diagnostic::{Parsed, Problem};
use crate::settings::fields::{self, INT};
use crate::settings::{Scope, not_modelled};
use crate::syntax::{Line, Words};
use crate::text::{after, is, items};
use crate::{limits, names, values};

/// A broker's other ways to give `retention.ms`, the stronger first.
const RETENTION_UNITS: [(&str, Time); 2] =
    [("log.retention.minutes", 60 * SECOND), ("log.retention.hours", 3_600 * SECOND)];

/// The `set` lines, and those of their settings that only the parser needs.
pub(super) struct Draft<'a> {
    pub given: Pairs<'a>,
    pub partitions: u64,
    pub replication_factor: u64,
    socket_timeout: Time,
}

impl Default for Draft<'_> {
    fn default() -> Self {
        Self { given: Pairs::default(), partitions: 1, replication_factor: 1, socket_timeout: 30 * SECOND }
    }
}

pub(super) fn set<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    line.words.clone().next().ok_or_else(|| Problem::expected(&line.words.0[..0], "KEY=VALUE"))?;
    let mut given = std::mem::take(&mut parser.cluster.given);
    let earlier = given.0.len();
    parser.collect(line.words, &mut given);
    for &(key, value) in &given.0[earlier..] {
        let outcome = set_one(parser, key, value);
        parser.note(outcome);
    }
    parser.cluster.given = given;
    Ok(())
}

fn set_one<'a>(parser: &mut Parser<'a>, key: &'a str, value: &'a str) -> Parsed<'a, ()> {
    let (config, draft) = (&mut parser.spec.cluster, &mut parser.cluster);
    if let Some(setting) = fields::of_topic(key, value)? {
        config.topic_defaults = config.topic_defaults.with(&[setting]);
    } else if is(key, "num.partitions") {
        draft.partitions = values::count(value, 1, "partitions", limits::PARTITIONS)?;
    } else if is(key, "default.replication.factor") {
        draft.replication_factor = values::whole(value, 1, INT)?;
    } else if is(key, "replica.socket.timeout.ms") {
        draft.socket_timeout = fields::span_in(value, MILLISECOND, 0, INT)?;
    } else if RETENTION_UNITS.iter().any(|unit| is(key, unit.0))
        && (value == "-1" || values::whole(value, 0, INT).is_ok())
    {
        // Which of the three counts is known once every line is read.
    } else if !fields::assign(fields::of_cluster(config), key, value)? {
        if !Scope::Cluster.ignores(key) && !Scope::Topic.ignores(key) {
            return Err(Scope::Cluster.refuse(key));
        }
        parser.warnings.push(not_modelled(key));
    }
    Ok(())
}

/// What a broker checks between its settings as it starts.
pub(super) fn validate(parser: &mut Parser<'_>) {
    let given = &parser.cluster.given;
    let retention = RETENTION_UNITS.iter().find_map(|&(key, unit)| fields::retention(given.get(key)?, unit).ok());
    if let Some(span) = retention.filter(|_| given.get("retention.ms").is_none()) {
        parser.spec.cluster.topic_defaults.retention_time = span;
    }
    let config = parser.spec.cluster.clone();
    let wait = config.replica_fetch_wait_max;
    for (key, bound) in [
        ("replica.lag.time.max.ms", config.replica_lag_time_max),
        ("replica.socket.timeout.ms", parser.cluster.socket_timeout),
    ] {
        let given = &parser.cluster.given;
        if let Some(at) = given.get("replica.fetch.wait.max.ms").or(given.get(key)).filter(|_| wait > bound) {
            let (wait, bound) = (names::time(wait), names::time(bound));
            let rule = format!("expected replica.fetch.wait.max.ms ({wait}) to be at most {key} ({bound})");
            parser.fail(Problem::new(at, rule + "; a broker refuses to start otherwise"));
        }
    }
    let given = &parser.cluster.given;
    if let Some(at) = given.get("broker.heartbeat.interval.ms").or(given.get("broker.session.timeout.ms"))
        && config.broker_heartbeat_interval > config.broker_session_timeout / 2
    {
        let risk = "broker.heartbeat.interval.ms is over half of broker.session.timeout.ms: one late heartbeat can \
                    get a healthy broker fenced";
        parser.warnings.push(Problem::new(at, risk));
    }
    if let Some(at) = given.get("eligible.leader.replicas.version")
        && config.elr_enabled
        && !parser.spec.version.has_elr()
    {
        let version = names::version(parser.spec.version);
        parser.fail(Problem::new(at, format!("expected 0: Kafka {version} has no eligible leader replicas")));
    }
}

pub(super) fn brokers<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    for id in list(line.words) {
        let outcome = declare(parser, id).map(|_| ());
        parser.note(outcome);
    }
    Ok(())
}

pub(super) fn broker<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let index = declare(parser, line.words.plain())?;
    parser.spec.brokers[index].rack = rack(parser, line.words)?.map(Into::into);
    Ok(())
}

/// Brokers are kept in the order of their ids, so a list sorted by index is sorted by id.
pub(super) fn declare<'a>(parser: &mut Parser<'a>, word: &'a str) -> Parsed<'a, usize> {
    let id = values::whole(word, 0, INT).map_err(|_| Problem::expected(word, "a broker id, from 0 to 2147483647"))?;
    let brokers = &mut parser.spec.brokers;
    let index =
        brokers.binary_search_by_key(&id, |broker| broker.id.into()).err().ok_or_else(|| Problem::twice(word))?;
    if brokers.len() as u64 >= limits::BROKERS {
        return Err(limits::exceeded(word, "brokers", &limits::BROKERS.to_string()));
    }
    brokers.insert(index, BrokerSpec { id: id as u32, rack: None, down: false });
    Ok(index)
}

pub(super) fn settle_brokers(parser: &mut Parser<'_>) {
    if parser.spec.brokers.is_empty() {
        parser.spec.brokers.extend((1..=3).map(|id| BrokerSpec { id, rack: None, down: false }));
    }
}

pub(super) fn down<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    for word in list(line.words) {
        let broker = parser.broker(word)?;
        if std::mem::replace(&mut parser.spec.brokers[broker.index()].down, true) {
            return Err(Problem::twice(word));
        }
    }
    Ok(())
}

pub(super) fn separate_voters(count: usize) -> Vec<VoterSpec> {
    vec![VoterSpec { on: None, rack: None }; count]
}

pub(super) fn controllers<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let first = line.words.plain();
    // `on:1,2,3` is the same as one word, for an override.
    let hosts: Vec<&str> = match after(first, "on:") {
        Some(hosts) => items(hosts, ',').chain(line.words).collect(),
        None if is(first, "on") => list(line.words).collect(),
        None if values::scaled(first, 1).is_none() => {
            return Err(Problem::expected(first, "a number of voters, or `on` and a list of brokers"));
        }
        None => {
            parser.spec.voters = separate_voters(values::count(first, 1, "voters", limits::VOTERS)? as usize);
            return line.words.end();
        }
    };
    let mut voters: Vec<VoterSpec> = Vec::new();
    for word in hosts {
        let broker = parser.broker(word)?;
        if voters.iter().any(|voter| voter.on == Some(broker)) {
            return Err(Problem::twice(word));
        }
        if voters.len() as u64 == limits::VOTERS {
            return Err(limits::exceeded(word, "voters", &limits::VOTERS.to_string()));
        }
        voters.push(VoterSpec { on: Some(broker), rack: parser.spec.brokers[broker.index()].rack.clone() });
    }
    parser.spec.voters = voters;
    Ok(())
}

pub(super) fn controller<'a>(parser: &mut Parser<'a>, mut line: Line<'a>) -> Parsed<'a, ()> {
    let name = line.words.plain();
    let voters = format!("a voter, c1 to c{} (`controllers` says how many there are)", parser.spec.voters.len());
    let voter = parser.voter(name).ok_or_else(|| Problem::expected(name, &voters))?;
    let rack = rack(parser, line.words)?;
    match &mut parser.spec.voters[voter.index()] {
        VoterSpec { on: Some(_), .. } if rack.is_some() => {
            Err(Problem::new(name, "this voter runs on a broker; expected its rack on that `broker` line"))
        }
        VoterSpec { on: Some(_), .. } => Ok(()),
        VoterSpec { rack: Some(_), .. } => Err(Problem::twice(name)),
        voter => {
            voter.rack = rack.map(Into::into);
            Ok(())
        }
    }
}

fn rack<'a>(parser: &mut Parser<'a>, words: Words<'a>) -> Parsed<'a, Option<&'a str>> {
    let mut pairs = parser.pairs(words);
    let rack = pairs.take("rack").or_else(|| pairs.take("broker.rack"));
    pairs.end(&["rack"])?;
    match rack {
        Some(name) if name.contains(|c| c == ',' || c == '=' || crate::text::is_blank(c)) => {
            Err(Problem::expected(name, "one rack name, with no comma, blank or `=` in it"))
        }
        _ => Ok(rack),
    }
}

/// Items parted by blanks or commas; at least one, if only an empty one.
fn list(mut words: Words<'_>) -> impl Iterator<Item = &str> {
    std::iter::once(words.word()).chain(words).flat_map(|word| items(word, ','))
}
