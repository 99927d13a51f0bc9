//! The timed lines of an operator's work: reassignments, throttles, rolling restarts, failovers and restores.

use isrlab_engine::{
    Action, BrokerIx, FailoverOffsets, Node, Region, Relocation, Resource, Roll, SECOND, Target, Time,
};

use super::resolve::Operand;
use super::{Pairs, Parser};
use crate::diagnostic::{Parsed, Problem};
use crate::names::FAILOVER_OFFSETS;
use crate::syntax::{Words, choose};
use crate::text::{is, items};
use crate::values;

impl<'a> Parser<'a> {
    /// The `KEY=VALUE` words that come next. What follows them stays in `words`.
    fn options(&mut self, words: &mut Words<'a>, known: &[&str]) -> Parsed<'a, Pairs<'a>> {
        let (all, mut ahead) = (words.0, *words);
        while ahead.word().contains('=') {
            *words = ahead;
        }
        let pairs = self.pairs(Words(&all[..all.len() - words.0.len()]));
        Pairs(pairs.0.iter().copied().filter(|pair| !known.iter().any(|key| is(pair.0, key))).collect()).end(known)?;
        Ok(pairs)
    }

    pub fn bandwidth(&mut self, word: &'a str) -> Parsed<'a, u64> {
        let (bytes, warning) = values::bandwidth(word)?;
        self.warnings.extend(warning);
        Ok(bytes)
    }

    pub fn bandwidth_or_off(&mut self, word: &'a str) -> Parsed<'a, Option<u64>> {
        if is(word, "off") { Ok(None) } else { self.bandwidth(word).map(Some) }
    }

    fn throttle(&mut self, words: &mut Words<'a>) -> Parsed<'a, Option<u64>> {
        self.options(words, &["throttle"])?.get("throttle").map_or(Ok(None), |word| self.bandwidth_or_off(word))
    }

    fn require_region(&self, word: &'a str, brokers: &[BrokerIx], region: Region) -> Parsed<'a, ()> {
        let is_there = brokers.iter().all(|&it| self.spec.region_of(Node::Broker(it)) == region);
        if is_there { Ok(()) } else { Err(Problem::expected(word, "brokers of one and the same cluster")) }
    }
}

/// The next word, if the line has one before its options.
fn operand<'a>(words: &mut Words<'a>) -> Option<&'a str> {
    words.clone().next().filter(|word| !word.contains('=') && !is(word, "every"))?;
    words.next()
}

pub(super) fn reassign<'a>(parser: &mut Parser<'a>, words: &mut Words<'a>) -> Parsed<'a, Action> {
    let (partition, list) = (parser.partition(words.word())?, words.word());
    if is(list, "cancel") {
        return Ok(Action::CancelReassignment(partition));
    }
    if list.is_empty() || list.contains('=') {
        return Err(Problem::expected(list, "the new replicas, such as 1,2,4, or `cancel`"));
    }
    let replicas = parser.broker_list(list)?;
    parser.require_region(list, &replicas, parser.spec.region_of_partition(partition))?;
    Ok(Action::Reassign { partition, replicas, throttle: parser.throttle(words)? })
}

pub(super) fn relocate<'a>(parser: &mut Parser<'a>, verb: &str, words: &mut Words<'a>) -> Parsed<'a, Action> {
    let broker = parser.broker(words.word())?;
    let relocation = match verb {
        "drain" => Relocation::Drain(broker),
        "fill" => Relocation::Fill(broker),
        _ => {
            let word = words.word();
            let new = parser.broker(word)?;
            parser.require_region(word, &[new], parser.spec.region_of(Node::Broker(broker)))?;
            if new == broker {
                return Err(Problem::expected(word, "another broker, to take the replicas"));
            }
            Relocation::Replace(broker, new)
        }
    };
    Ok(Action::Relocate(relocation, parser.throttle(words)?))
}

pub(super) fn limit<'a>(parser: &mut Parser<'a>, words: &mut Words<'a>) -> Parsed<'a, Vec<Action>> {
    let targets = parser.targets(words.word(), Operand::Brokers)?;
    let (options, mut actions) = (parser.options(words, &["network", "disk"])?, Vec::new());
    for (key, resource) in [("network", Resource::Network), ("disk", Resource::Disk)] {
        if let Some(word) = options.get(key) {
            actions.push(Action::Limit(targets.clone(), resource, parser.bandwidth_or_off(word)?));
        }
    }
    if actions.is_empty() {
        Err(Problem::expected(words.word(), "a limit such as network=10MB/s or disk=off"))
    } else {
        Ok(actions)
    }
}

pub(super) fn rolling_restart<'a>(parser: &mut Parser<'a>, words: &mut Words<'a>) -> Parsed<'a, Action> {
    let is_up = |broker: &BrokerIx| !parser.spec.brokers[broker.index()].down;
    let mut brokers: Vec<BrokerIx> = parser.spec.brokers_in(Region::Primary).map(BrokerIx::new).filter(is_up).collect();
    let list = operand(words);
    if let Some(list) = list {
        let broker = |target| if let Target::Node(Node::Broker(it)) = target { Some(it) } else { None };
        brokers = parser.targets(list, Operand::Brokers)?.into_iter().filter_map(broker).collect();
    }
    let list = list.unwrap_or(&words.0[..0]);
    let first = *brokers.first().ok_or_else(|| Problem::expected(list, "the ids or racks of brokers to restart"))?;
    parser.require_region(list, &brokers, parser.spec.region_of(Node::Broker(first)))?;
    let options = parser.options(words, &["by", "gap", "down"])?;
    let by_rack = options.get("by").map_or(Ok(false), |word| choose(word, &[("broker", false), ("rack", true)]))?;
    let (rack, mut groups) =
        (|broker: BrokerIx| &parser.spec.brokers[broker.index()].rack, Vec::<Vec<BrokerIx>>::new());
    for broker in brokers {
        if let Some(word) = options.get("by").filter(|_| by_rack && rack(broker).is_none()) {
            return Err(Problem::new(word, "expected a `rack=` on each broker, to restart by rack"));
        }
        match groups.iter_mut().find(|group| by_rack && rack(group[0]) == rack(broker)) {
            Some(group) => group.push(broker),
            None => groups.push(vec![broker]),
        }
    }
    let gap = options.get("gap").map(values::time).transpose()?;
    Ok(Action::RollingRestart(Roll {
        groups,
        gap,
        downtime: options.get("down").map_or(Ok(10 * SECOND), values::time)?,
    }))
}

pub(super) fn failover<'a>(parser: &mut Parser<'a>, verb: &'a str, words: &mut Words<'a>) -> Parsed<'a, Action> {
    let recovery = &parser.spec.recovery;
    if recovery.twins.is_empty() {
        return Err(Problem::new(verb, "expected a `standby` line, and a client to move to it"));
    }
    let client = |name| {
        let client = parser.client(name).filter(|&it| recovery.twin_of(it).is_some());
        client
            .ok_or_else(|| Problem::unknown(name, "a producer or consumer of the primary", &mut parser.client_names()))
    };
    let clients = match operand(words) {
        Some(list) => items(list, ',').map(client).collect::<Parsed<'a, Vec<Node>>>()?,
        None => recovery.twins.iter().map(|pair| pair.0).collect(),
    };
    if is(verb, "failback") {
        return Ok(Action::Failback(clients));
    }
    let offsets = parser.options(words, &["offsets"])?.get("offsets");
    Ok(Action::Failover(clients, offsets.map_or(Ok(FailoverOffsets::Group), |word| choose(word, &FAILOVER_OFFSETS))?))
}

pub(super) fn restore<'a>(parser: &mut Parser<'a>, at: Time, words: &mut Words<'a>) -> Parsed<'a, Action> {
    let name = words.word();
    let backup =
        parser.spec.recovery.backups.iter().position(|it| parser.client(name) == Some(Node::Producer(it.producer)));
    let backup = backup.ok_or_else(|| Problem::expected(name, "the name on a `backup` line"))?;
    let point = |word| match values::time(word)? {
        time if time > at => Err(Problem::expected(word, "a time no later than this line's own")),
        time => Ok(time),
    };
    Ok(Action::Restore { backup, up_to: parser.options(words, &["to"])?.get("to").map(point).transpose()? })
}
