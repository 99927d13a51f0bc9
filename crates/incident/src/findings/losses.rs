//! Which offsets were cut from a replica's log, and whether a producer can have been told that they were safe.

use std::collections::BTreeMap;

use super::{Finding, Severity};
use crate::clock::{Millis, time_of_day};
use crate::history::{History, State};
use crate::logs::{Event, Fact, Id, Logs, Seen, Told};
use crate::words::{broker, brokers, capital, offsets};

/// The lines of one truncation come this close together.
const TOGETHER: i64 = 1_000;
const WHAT_IT_LACKED: &str = "Any record that it lacked is lost, even one that was acknowledged with acks=all.";

/// What the lines so far tell of one replica's log.
#[derive(Clone, Default)]
struct Replica {
    log_end: Option<i64>,
    /// Whether the log can have grown since `log_end` was logged.
    may_have_grown: bool,
    high_watermark: Option<i64>,
    /// It has led since it last was known to agree with a leader.
    has_led: bool,
    events: Vec<usize>,
}

/// Offsets that a replica had, and the leader has not.
struct Cut {
    by: Option<Id>,
    to: i64,
    replica: Replica,
    /// `None` if the logs end before the replica comes back to make it.
    event: Option<usize>,
    is_after_unclean: bool,
}

/// A truncation that a replica logged.
pub struct Truncation {
    pub by: Option<Id>,
    pub at: Millis,
    /// How many offsets it cut, if the logs tell.
    pub offsets: Option<i64>,
    /// It may have cut more.
    pub is_least: bool,
}

pub fn truncations(logs: &Logs, history: &History) -> Vec<Truncation> {
    let made = |Cut { by, to, replica, event, .. }| {
        let offsets = replica.log_end.filter(|&end| end > to).map(|end| end.saturating_sub(to));
        Some(Truncation { by, at: logs.events[event?].at, offsets, is_least: replica.may_have_grown })
    };
    scan(logs, history).1.into_iter().filter_map(made).collect()
}

pub fn find(logs: &Logs, history: &History) -> Vec<Finding> {
    let (mut findings, cuts) = scan(logs, history);
    findings.extend(cuts.iter().map(|cut| cut.finding(logs, history)));
    findings
}

/// The findings of single lines, and the cuts.
fn scan(logs: &Logs, history: &History) -> (Vec<Finding>, Vec<Cut>) {
    let mut replicas: BTreeMap<Option<Id>, Replica> = BTreeMap::new();
    let (mut findings, mut cuts) = (Vec::new(), Vec::<Cut>::new());
    let mut last_unclean: Option<&Event> = None;
    // The newest leader: its epoch, the offset at which it began, its id, and its line.
    let mut elected: Option<(i64, i64, Option<Id>, usize)> = None;
    let unannounced = unannounced_elections(logs, history);
    for &index in &history.events {
        let event = &logs.events[index];
        if let Some(&(old, new)) = unannounced.get(&index) {
            findings.push(unannounced_election(event, old, new, history));
            last_unclean = Some(event);
        }
        let replica = replicas.entry(event.writer).or_default();
        let mut note = |log_end: Option<i64>, high_watermark: Option<i64>, may_have_grown: bool| {
            if log_end.is_some() {
                (replica.log_end, replica.may_have_grown) = (log_end, may_have_grown);
                replica.events = vec![index];
            }
            replica.high_watermark = high_watermark.max(replica.high_watermark);
        };
        match &event.fact {
            Fact::Proposal(it) => {
                note(it.log_end, it.high_watermark, true);
                replica.has_led = true;
            }
            Fact::State(Told::BecameLeader, seen) => {
                note(seen.log_end, seen.high_watermark, true);
                replica.has_led = true;
                if seen.leader_epoch > elected.map(|(epoch, ..)| epoch) {
                    elected = seen.leader_epoch.zip(seen.log_end).map(|(epoch, end)| (epoch, end, event.writer, index));
                }
            }
            Fact::State(Told::BecameFollower, seen) => note(seen.log_end, seen.high_watermark, false),
            // Back in the ISR under another leader, its log is that leader's.
            Fact::State(_, seen) if replica.has_led && seen.leader != event.writer && is_in_isr(event) => {
                *replica = Replica::default();
            }
            &Fact::LogLoaded { log_end } => note(Some(log_end), None, false),
            Fact::Election { is_unclean: true, after, .. } => {
                if last_unclean.is_none_or(|last| last.subject() != after.leader || event.at - last.at > TOGETHER) {
                    findings.push(unclean_election(event, index, history));
                }
                last_unclean = Some(event);
            }
            &Fact::TruncationRefused { leader_end, log_end } => {
                findings.push(refusal(event, index, leader_end, log_end).of(history));
            }
            &Fact::Truncation { to, log_end, high_watermark } => {
                note(log_end, high_watermark, false);
                let is_same = |cut: &&mut Cut| {
                    let is_close = cut.event.is_some_and(|first| event.at - logs.events[first].at <= TOGETHER);
                    cut.by == event.writer && (is_close || event.time.is_none() && cut.to == to)
                };
                if let Some(cut) = cuts.iter_mut().rev().take(8).find(is_same) {
                    cut.to = cut.to.min(to);
                    cut.replica.log_end = cut.replica.log_end.max(log_end);
                    cut.replica.high_watermark = cut.replica.high_watermark.max(high_watermark);
                    cut.replica.events.push(index);
                    *replica = Replica::default();
                } else {
                    let (mut replica, is_after_unclean) = (std::mem::take(replica), last_unclean.is_some());
                    replica.events.push(index);
                    cuts.push(Cut { by: event.writer, to, replica, event: Some(index), is_after_unclean });
                }
            }
            _ => {}
        }
    }
    if let Some((_, to, leader, index)) = elected {
        let (began, is_after_unclean) = (logs.events[index].at, last_unclean.is_some());
        for (by, mut replica) in replicas.into_iter().filter(|(by, _)| *by != leader) {
            // A replica that has followed the new leader may have these offsets from it.
            let has_followed = |by| history.states.iter().any(|it| it.at >= began - TOGETHER && it.has_member(by));
            let has_cut = cuts.iter().any(|cut| cut.by == by && cut.event.is_some_and(|cut| cut > index));
            if replica.has_led && replica.log_end > Some(to) && !has_cut && !by.is_none_or(has_followed) {
                replica.events.push(index);
                cuts.push(Cut { by, to, replica, event: None, is_after_unclean });
            }
        }
    }
    (findings, cuts)
}

impl Cut {
    fn finding(&self, logs: &Logs, history: &History) -> Finding {
        let Replica { log_end, high_watermark, may_have_grown, has_led, .. } = self.replica;
        let (name, who) = (&history.name, capital(broker(self.by)));
        let log_end = log_end.filter(|&end| end > self.to);
        let range = (if log_end.is_some() && may_have_grown { "at least " } else { "" }).to_owned();
        let range = range + &offsets(self.to, log_end);
        let (code, what) = match self.event {
            Some(event) => ("truncated", format!("{who} truncated {range} of {name}{}.", when(&logs.events[event]))),
            None => {
                let rest = "which the new leader has not; it will truncate them when it follows that leader";
                ("stranded", format!("{who} still holds {range} of {name}, {rest}."))
            }
        };
        let (severity, verdict) = match high_watermark {
            Some(mark) if mark > self.to => (
                Severity::Loss,
                format!(
                    "Its high watermark was {mark}, so {} had been committed: acknowledged even with acks=all, and \
                     open to consumers.",
                    offsets(self.to, Some(mark))
                ),
            ),
            _ if self.is_after_unclean && (high_watermark.is_none() || may_have_grown || !has_led) => (
                Severity::Loss,
                "This follows an unclean election, so they may have been acknowledged, even with acks=all.".into(),
            ),
            Some(_) if has_led => (
                Severity::Loss,
                "It had taken them as leader, so a producer with acks=1 can have been told that they were written. \
                 They lay above the last high watermark that it logged, and acks=all is acknowledged only below that."
                    .into(),
            ),
            Some(_) => (
                Severity::Loss,
                "They lay above the last high watermark that it logged. A producer with acks=1 can have been told \
                 that they were written; nothing shows that one with acks=all was."
                    .into(),
            ),
            None if logs.cluster.may_lack_leader_epochs() && log_end.is_none() => (
                Severity::Note,
                "Before Kafka 0.11 every new follower truncates to its high watermark and fetches the rest again, so \
                 this alone shows no loss. Whether they had been acknowledged is unknown."
                    .into(),
            ),
            None => (Severity::Loss, "The logs do not tell whether they had been acknowledged.".into()),
        };
        Finding::new(code, severity, format!("{what} {verdict}"), self.replica.events.clone()).of(history)
    }
}

fn is_in_isr(event: &Event) -> bool {
    event.writer.zip(event.isr()).is_some_and(|(writer, isr)| isr.contains(&writer))
}

fn when(event: &Event) -> String {
    event.time.map_or(String::new(), |_| format!(" at {}", time_of_day(event.at)))
}

fn unclean_election(event: &Event, index: usize, history: &History) -> Finding {
    let text = format!(
        "{} became leader of {}{} by an unclean election. {WHAT_IT_LACKED}",
        capital(broker(event.subject())),
        history.name,
        when(event)
    );
    Finding::new("unclean_election", Severity::Loss, text, [index]).of(history)
}

/// Leaders from outside the ISR that no line calls unclean, each by its first line, with the states before and after.
/// From 1.1 on, a controller with ZooKeeper logs such an election like any other.
fn unannounced_elections<'a>(logs: &Logs, history: &'a History) -> BTreeMap<usize, (&'a State, &'a State)> {
    let has_no_elr = logs.cluster.uses_zookeeper() || logs.cluster.elr_enabled() == Some(false);
    let is_unclean = |(old, new): &(&State, &State)| {
        let is_next =
            |epoch: fn(&Seen) -> Option<i64>| epoch(&old.seen).is_some_and(|it| epoch(&new.seen) == Some(it + 1));
        // A leader can add to its ISR unseen, but with no leader nobody can.
        let is_straight_after = is_next(|it| it.partition_epoch) || old.is_offline() && is_next(|it| it.leader_epoch);
        let is_outsider =
            old.seen.isr.as_ref().zip(new.leader()).is_some_and(|(isr, it)| !isr.is_empty() && !isr.contains(&it));
        let is_announced = new.events.iter().any(|&it| matches!(logs.events[it].fact, Fact::Election { .. }));
        has_no_elr && old.seen.generation == new.seen.generation && is_straight_after && is_outsider && !is_announced
    };
    let pairs = history.states.iter().zip(history.states.iter().skip(1));
    pairs
        .filter(is_unclean)
        .filter_map(|(old, new)| {
            Some((*new.events.iter().find(|&&it| logs.events[it].partition.is_some())?, (old, new)))
        })
        .collect()
}

fn unannounced_election(event: &Event, old: &State, new: &State, history: &History) -> Finding {
    let text = format!(
        "{} became leader of {}{} while the ISR was {}, so the election was unclean. {WHAT_IT_LACKED}",
        capital(broker(new.leader())),
        history.name,
        when(event),
        brokers(old.seen.isr.as_deref().unwrap_or_default())
    );
    Finding::new("unclean_election", Severity::Loss, text, new.events.iter().chain(&old.events).copied()).of(history)
}

/// Kafka 0.10.0 names no partition when it refuses to truncate, so these are in no history.
pub fn of_no_partition(logs: &Logs) -> impl Iterator<Item = Finding> {
    logs.events.iter().enumerate().filter_map(|(index, event)| match (&event.partition, &event.fact) {
        (None, &Fact::TruncationRefused { leader_end, log_end }) => Some(refusal(event, index, leader_end, log_end)),
        _ => None,
    })
}

fn refusal(event: &Event, index: usize, leader_end: i64, log_end: i64) -> Finding {
    let text = format!(
        "{} has {} of {}, which the leader has not, and exited{} rather than truncate them. They may have been \
         acknowledged, and its disk may hold the only copy: save that before it starts again.",
        capital(broker(event.writer)),
        offsets(leader_end, Some(log_end)),
        event.partition.as_deref().unwrap_or("a partition"),
        when(event)
    );
    Finding::new("truncation_refused", Severity::Loss, text, [index])
}
