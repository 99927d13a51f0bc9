//! Timed lines: `at TIME VERB …`.

use isrlab_engine::{Action, ElectionKind, Rate, Step, Time};

use super::resolve::Operand;
use super::{Parser, expect, notes, operations, repeats};
use crate::diagnostic::{Parsed, Problem, quote};
use crate::names::{self, PROCESS_VERBS};
use crate::settings::fields::{self, INT};
use crate::settings::{Scope, not_modelled};
use crate::syntax::{Line, Words, choose, not_among};
use crate::text::is;
use crate::{Detail, limits, values};

pub(super) fn verbs() -> impl Iterator<Item = &'static str> {
    let others = "cut heal delay loss slow slow-leader limit set elect send rate delete-records reassign throttle drain \
                  replace fill rolling-restart delete-topic create-topic corrupt failover failback restore say ask because highlight draw expect";
    PROCESS_VERBS.iter().map(|verb| verb.0).chain(others.split(' '))
}

pub(super) fn at<'a>(parser: &mut Parser<'a>, line: Line<'a>) -> Parsed<'a, ()> {
    let mut words = line.words;
    let time = words.plain();
    let at = values::time(time)?;
    if parser.duration.is_some() && at > parser.spec.duration {
        let end = names::time(parser.spec.duration);
        return Err(Problem::expected(time, &format!("a time within the duration of {end}")));
    }
    if at >= parser.last.0 {
        parser.last = (at, time);
    }
    let word = words.plain();
    let action = match word.to_ascii_lowercase().as_str() {
        "say" | "ask" | "because" => return notes::note(parser, at, line.number, word, words),
        "highlight" => return notes::highlight(parser, at, word, words),
        "draw" => {
            let place = parser.detail_changes.partition_point(|change| change.0 <= at);
            parser.detail_changes.insert(place, (at, Detail::read(words)?));
            return Ok(());
        }
        "expect" => return expect::expect(parser, at, line.number, words),
        "set" => return set(parser, at, line.number, words),
        "heal" if words.clone().next().is_none() => Action::HealAll,
        verb @ ("cut" | "heal" | "delay" | "loss") => {
            let a = parser.targets(words.word(), Operand::FirstEnd)?;
            let b = match words.word() {
                empty @ "" => return Err(Problem::expected(empty, "the other side of the link, or `*` for everyone")),
                list => parser.targets(list, Operand::SecondEnd)?,
            };
            match verb {
                "cut" => Action::Cut(a, b),
                "heal" => Action::Heal(a, b),
                "loss" => Action::Loss(a, b, share(words.word())?),
                _ => Action::Delay(a, b, values::time(words.word())?),
            }
        }
        "slow" => Action::Slow(parser.targets(words.word(), Operand::Brokers)?, disk_rate(words.word())?),
        "slow-leader" => {
            let (brokers, delay) = (parser.targets(words.word(), Operand::Brokers)?, words.word());
            Action::SlowLeader(
                brokers,
                if is(delay, "off") { None } else { Some(values::time(delay)?).filter(|&it| it > 0) },
            )
        }
        "limit" => {
            let actions = operations::limit(parser, &mut words)?;
            return repeats::add(parser, at, line.number, &actions, words);
        }
        "reassign" => operations::reassign(parser, &mut words)?,
        "throttle" => Action::Throttle(parser.bandwidth_or_off(words.word())?),
        verb @ ("drain" | "replace" | "fill") => operations::relocate(parser, verb, &mut words)?,
        "rolling-restart" => operations::rolling_restart(parser, &mut words)?,
        "delete-topic" => Action::DeleteTopic(parser.topic(words.word())?),
        "create-topic" => Action::CreateTopic(parser.topic(words.word())?),
        "corrupt" => Action::Corrupt(parser.producer(words.word())?, values::time(words.word())?),
        "failover" | "failback" => operations::failover(parser, word, &mut words)?,
        "restore" => operations::restore(parser, at, &mut words)?,
        "elect" => {
            let kinds = [("preferred", ElectionKind::Preferred), ("unclean", ElectionKind::Unclean)];
            Action::Elect(choose(words.word(), &kinds)?, parser.partition(words.word())?)
        }
        "send" => {
            let producer = parser.producer(words.word())?;
            Action::Send(producer, values::count(words.word(), 0, "records", limits::RECORDS)? as u32)
        }
        "rate" => {
            let producer = parser.producer(words.word())?;
            Action::Rate(producer, parser.rate_of(producer, words.word())?)
        }
        "delete-records" => Action::DeleteRecords(parser.partition(words.word())?),
        verb => match PROCESS_VERBS.iter().find(|known| known.0 == verb) {
            Some(known) => Action::Process(known.1, parser.targets(words.word(), Operand::FirstEnd)?),
            None => return Err(not_among(word, &verbs().collect::<Vec<_>>())),
        },
    };
    repeats::add(parser, at, line.number, &[action], words)
}

/// `5%` or `off`, in millionths.
fn share(word: &str) -> Parsed<'_, u32> {
    let share =
        if is(word, "off") { Some(0) } else { word.strip_suffix('%').and_then(|it| values::scaled(it, 10_000)) };
    let share = share.filter(|&share| share <= 1_000_000).map(|share| share as u32);
    share.ok_or_else(|| Problem::expected(word, "a share of the packets, from 0.0001% to 100%, or `off`"))
}

fn disk_rate(word: &str) -> Parsed<'_, Option<Rate>> {
    match crate::parse_rate(word) {
        _ if is(word, "off") => Ok(None),
        None | Some(Rate(0)) => Err(Problem::expected(word, "a rate above zero, such as 3/s, or `off`")),
        Some(_) => values::rate(word).map(Some),
    }
}

fn set<'a>(parser: &mut Parser<'a>, at: Time, line: u32, words: Words<'a>) -> Parsed<'a, ()> {
    let faults = parser.errors.len() + parser.warnings.len();
    let mut pairs = parser.pairs(words);
    let topic = pairs.take("topic").map(|name| parser.topic(name)).transpose()?;
    if pairs.0.is_empty() && parser.errors.len() + parser.warnings.len() == faults {
        return Err(Problem::expected(&words.0[..0], "a setting to change, as KEY=VALUE"));
    }
    let scope = if topic.is_some() { Scope::Topic } else { Scope::Cluster };
    for (key, value) in pairs.0 {
        let action = match fields::of_topic(key, value)? {
            Some(setting) => Action::Set(setting, topic),
            None if topic.is_none() && is(key, "num.replica.fetchers") => {
                Action::SetReplicaFetchers(values::whole(value, 1, INT)? as u32)
            }
            None if fields::was_once_ignored(key) && (scope.knows(key) || Scope::Topic.knows(key)) => {
                parser
                    .warnings
                    .push(Problem::new(key, format!("{} cannot change during a run; this has no effect", quote(key))));
                continue;
            }
            None if Scope::ALL.iter().any(|scope| scope.models(key)) => {
                let dynamic = "min.insync.replicas, unclean.leader.election.enable, flush.messages, flush.ms, \
                               max.message.bytes, retention.ms, retention.bytes, segment.bytes, segment.ms, or the \
                               cluster's num.replica.fetchers";
                return Err(Problem::new(
                    key,
                    format!("{} is static; expected a dynamic setting: {dynamic}", quote(key)),
                ));
            }
            None if scope.ignores(key) || Scope::Topic.ignores(key) => {
                parser.warnings.push(not_modelled(key));
                continue;
            }
            None => return Err(scope.refuse(key)),
        };
        parser.spec.steps.push(Step { at, line, action });
    }
    Ok(())
}
