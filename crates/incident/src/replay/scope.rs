//! The part of an incident that is replayed: its worst partitions, and the stretch of time round its worst moment.

use std::collections::BTreeSet;

use super::fault::Fault;
use crate::Incident;
use crate::clock::Millis;
use crate::history::{History, State};
use crate::logs::{Fact, Id, LAG_TIME, SESSION, Witness};

pub const MOST_PARTITIONS: usize = 8;
const MOST_CHANGES: usize = 60;
const LONGEST: Millis = 30 * 60_000;
/// Changes further apart belong to different incidents.
const QUIET: Millis = 10 * 60_000;
/// A fault can come this long before the first change that it causes.
const RUN_UP: Millis = 2 * 60_000;
/// How long the replay goes on after the last change.
const TAIL: Millis = 12_000;

pub struct Scope<'a> {
    pub incident: &'a Incident,
    pub partitions: Vec<Part<'a>>,
    /// Lines from before then are left alone.
    pub since: Millis,
    pub end: Millis,
    pub lag_time: Millis,
    pub session: Millis,
}

pub struct Part<'a> {
    pub history: &'a History,
    pub replicas: Vec<Id>,
    /// The first is its state as the replay begins. Each differs from the one before in its leader or its ISR.
    pub states: Vec<Step<'a>>,
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub state: &'a State,
    /// Other states may have come between the one before and this.
    pub is_after_gap: bool,
    /// Or between this and the next, or the end.
    pub is_before_gap: bool,
}

impl<'a> Scope<'a> {
    /// `None` if no partition is seen to go from one known state to another.
    pub fn new(incident: &'a Incident) -> Option<Self> {
        let mut changed: Vec<&History> = incident.histories.iter().filter(|it| it.changes().len() > 1).collect();
        // Nobody writes to Kafka's own topics as a producer does.
        changed.sort_by_key(|history| history.name.starts_with("__"));
        let worst = changed.first()?.changes();
        let is_internal = changed[0].name.starts_with("__");
        changed.retain(|history| history.name.starts_with("__") == is_internal);
        let hurt =
            |state: &&&State| (!state.is_offline(), !state.is_under_min_isr(), state.seen.isr.as_ref().map(Vec::len));
        let anchor = worst[1..].iter().min_by_key(hurt)?.at;
        changed.truncate(MOST_PARTITIONS);
        let times = changed.iter().flat_map(|history| history.changes().into_iter().skip(1).map(|state| state.at));
        let times: BTreeSet<Millis> = times.collect();
        let first = reach(anchor, times.range(..anchor).rev().take(MOST_CHANGES / 2), LONGEST / 2);
        let last = reach(anchor, times.range(anchor..).take(MOST_CHANGES), LONGEST - (anchor - first));
        let known = changed.iter().map(|history| history.changes()[0].at).min()?;
        let before = times.range(..first).next_back().copied();
        let since = known.max(first - RUN_UP).max(before.unwrap_or(known));
        let end = (last + TAIL).min(times.range(last + 1..).next().map_or(Millis::MAX, |next| next - 1));
        let partitions: Vec<Part> = changed.into_iter().filter_map(|history| Part::new(history, since, end)).collect();
        let dumped = |key| incident.logs.cluster.settings.get(key).copied();
        let lag_time = dumped(LAG_TIME).unwrap_or_else(|| likely_lag_time(incident));
        Some(Self { incident, partitions, since, end, lag_time, session: dumped(SESSION).unwrap_or(9_000) })
    }

    pub fn brokers(&self) -> BTreeSet<Id> {
        self.partitions.iter().flat_map(|part| part.replicas.iter().copied()).collect()
    }

    /// Whether a log of this node was given that begins by then.
    pub fn has_log(&self, node: Id, by: Millis) -> bool {
        self.incident.logs.nodes.get(&node).and_then(|it| it.span).is_some_and(|(from, _)| from <= by)
    }

    /// Whether a line of the controller's shows that the fault stopped its broker's heartbeats.
    pub fn cites_fencing(&self, fault: &Fault) -> bool {
        let fencing = Fact::Fenced(fault.broker, Witness::Controller);
        fault.events.iter().any(|&event| self.incident.logs.events[event].fact == fencing)
    }

    /// Each state with the one before it, and their partition.
    pub fn changes(&self) -> impl Iterator<Item = (&Part<'a>, &'a State, &'a State)> {
        let own =
            |part: &Part<'a>| part.states.windows(2).map(|pair| (pair[0].state, pair[1].state)).collect::<Vec<_>>();
        self.partitions.iter().flat_map(move |part| own(part).into_iter().map(move |(old, new)| (part, old, new)))
    }

    /// When one of the two next joins an ISR that the other leads, which shows that they can reach each other.
    pub fn next_meeting(&self, a: Id, b: Id, after: Millis) -> Option<Millis> {
        let joins = |old: &State, new: &State, leader, follower| {
            new.leader() == Some(leader) && new.has_member(follower) && !old.has_member(follower)
        };
        let meetings = self.changes().filter(|(_, old, new)| joins(old, new, a, b) || joins(old, new, b, a));
        meetings.map(|(.., new)| new.at).filter(|&at| at > after).min()
    }
}

/// The furthest of the times that follow on each other closely enough.
fn reach<'a>(anchor: Millis, times: impl Iterator<Item = &'a Millis>, most: Millis) -> Millis {
    let mut reached = anchor;
    for &time in times {
        if (time - reached).abs() > QUIET || (time - anchor).abs() > most {
            break;
        }
        reached = time;
    }
    reached
}

/// A leader drops a follower between one and one and a half lag times after it last was caught up.
fn likely_lag_time(incident: &Incident) -> Millis {
    let lags = incident.logs.events.iter().filter_map(|event| {
        let Fact::Proposal(proposal) = &event.fact else { return None };
        proposal.caught_up.iter().filter_map(|&(_, unix)| lag(event.at, unix)).min()
    });
    match lags.min() {
        Some(10_000..15_500) => 10_000,
        Some(least @ 2_000..30_000) => least * 4 / 5 / 1000 * 1000,
        _ => 30_000,
    }
}

/// How long before a line's time a Unix time in it lies, whatever the log's zone.
pub fn lag(at: Millis, unix: Millis) -> Option<Millis> {
    let lag = at - unix;
    (lag.abs() < 26 * 3_600_000).then(|| lag.rem_euclid(crate::clock::QUARTER_HOUR))
}

impl<'a> Part<'a> {
    fn new(history: &'a History, since: Millis, end: Millis) -> Option<Self> {
        let is_whole = |state: &State| state.seen.leader.is_some() && state.seen.isr.is_some();
        let all = &history.states;
        let first = all.iter().rposition(|it| it.at <= since && is_whole(it)).or(all.iter().position(is_whole))?;
        let mut states: Vec<Step> = Vec::new();
        for (index, state) in all.iter().enumerate().skip(first).take_while(|(_, state)| state.at <= end) {
            let is_before_gap = all.get(index + 1).map_or(state.ended.is_some(), |next| next.at > state.until);
            let is_after_gap = states.last().is_some_and(|last| last.is_before_gap);
            match states.last_mut() {
                Some(last) if !is_whole(state) => last.is_before_gap = true,
                Some(last)
                    if (last.state.seen.leader, &last.state.seen.isr) == (state.seen.leader, &state.seen.isr) =>
                {
                    last.is_before_gap |= is_before_gap;
                }
                _ => states.push(Step { state, is_after_gap, is_before_gap }),
            }
        }
        // With no line to give the assignment, those that led come first, as an election would take them.
        let mut replicas =
            states.first()?.state.seen.replicas.clone().or(history.replicas().map(Vec::from)).unwrap_or_default();
        let leaders = states.iter().filter_map(|step| step.state.leader());
        for broker in leaders.chain(states.iter().flat_map(|step| step.state.seen.isr.iter().flatten().copied())) {
            if !replicas.contains(&broker) {
                replicas.push(broker);
            }
        }
        (states.len() > 1 && states.len() <= 4 * MOST_CHANGES).then_some(Self { history, replicas, states })
    }
}
