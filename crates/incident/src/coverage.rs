//! What the logs cover and what they lack, in words.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use isrlab_analysis::words::list;

use crate::clock::{Millis, QUARTER_HOUR, date, exactly, time_of_day};
use crate::history::ClockWarning;
use crate::logs::{Fact, Id, Stage, Witness};
use crate::read::MOST_EVENTS;
use crate::words::{agree, brokers, capital, count, span};
use crate::{History, Incident, Severity};

const NO_HARM: &str = "These lines show no loss and no outage";

/// A sentence that goes before the findings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Preface {
    Harmless,
    /// Why the findings may not be all.
    Incomplete(String),
}

impl fmt::Display for Preface {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Harmless => write!(out, "{NO_HARM}."),
            Self::Incomplete(why) => out.write_str(why),
        }
    }
}

impl Incident {
    /// The brokers that the logs name, with or without a log of their own.
    pub fn brokers(&self) -> BTreeSet<Id> {
        let states = self.histories.iter().flat_map(|history| &history.states);
        let members = states.flat_map(|it| it.seen.isr.iter().chain(&it.seen.replicas).flatten().copied());
        let named = self.logs.events.iter().flat_map(|event| match &event.fact {
            Fact::Proposal(proposal) => proposal.from.clone(),
            Fact::FetchError { leader, .. } => leader.iter().chain(&event.writer).copied().collect(),
            Fact::Fenced(..) | Fact::Unfenced(..) | Fact::Shutdown(..) | Fact::LogDirFailed | Fact::Starting => {
                Vec::from_iter(event.subject())
            }
            Fact::State(_, seen) if seen.log_end.is_some() => Vec::from_iter(event.writer),
            Fact::NotEnoughReplicas { .. } | Fact::Truncation { .. } => Vec::from_iter(event.writer),
            _ => Vec::new(),
        });
        members.chain(named).collect()
    }

    /// The nodes that logged as the controller.
    pub fn controllers(&self) -> BTreeSet<Id> {
        let decisions = self.logs.events.iter().filter(|event| {
            matches!(
                event.fact,
                Fact::Fenced(..)
                    | Fact::Unfenced(_, Witness::Controller | Witness::MetadataLog)
                    | Fact::Shutdown(Stage::Granted, _)
                    | Fact::ControllerActive
                    | Fact::Election { .. }
                    | Fact::State(crate::logs::Told::Controller | crate::logs::Told::Difference, _)
            )
        });
        decisions.filter_map(|event| event.writer).collect()
    }

    /// `broker 1`, `controller 9001`, or where the logs do not tell which, `node 5`.
    pub fn node_names(&self) -> BTreeMap<Id, String> {
        let (brokers, controllers) = (self.brokers(), self.controllers());
        let name = |node: &Id| match (brokers.contains(node), controllers.contains(node)) {
            (true, _) => format!("broker {node}"),
            (_, true) => format!("controller {node}"),
            _ => format!("node {node}"),
        };
        self.logs.nodes.keys().chain(&brokers).map(|node| (*node, name(node))).collect()
    }

    /// Whose logs these are, of when, and of which Kafka.
    pub fn summary(&self) -> String {
        let (logs, names) = (&self.logs, self.node_names());
        let nodes: Vec<String> = logs.nodes.keys().map(|node| names[node].clone()).collect();
        let mut text = count(logs.whole.records, "log record");
        if !nodes.is_empty() {
            text += &format!(" of {}", list(&nodes));
        }
        if let Some((from, to)) = logs.whole.span {
            let last_day = if date(to) == date(from) { String::new() } else { date(to) + " " };
            text += &format!(", from {} {} to {last_day}{}", date(from), time_of_day(from), time_of_day(to));
        }
        let kafka = logs.cluster.release.map(|[major, minor, _]| format!("Kafka {major}.{minor}"));
        let mode = match (logs.cluster.uses_zookeeper(), logs.cluster.has_kraft_lines) {
            (true, _) => Some("ZooKeeper"),
            (_, true) => Some("KRaft"),
            _ => None,
        };
        match (kafka, mode) {
            (Some(kafka), None) => format!("{text}. {kafka}."),
            (kafka, Some(mode)) => format!("{text}. {} with {mode}.", kafka.as_deref().unwrap_or("Kafka")),
            (None, None) => text + ".",
        }
    }

    fn brokers_without_log(&self) -> Vec<Id> {
        self.brokers().into_iter().filter(|it| !self.logs.nodes.contains_key(it)).collect()
    }

    /// What has to be read before the findings, if they do not speak for themselves.
    pub fn preface(&self) -> Option<Preface> {
        if self.logs.dropped > 0 {
            let text = format!(
                "These logs hold more than {}, and the rest were not kept. There may be other losses and outages, \
                 and a recovery or a shutdown that no line seems to show may be among the rest.",
                count(MOST_EVENTS, "event")
            );
            return Some(Preface::Incomplete(text));
        }
        self.findings.iter().all(|finding| finding.severity == Severity::Note).then_some(())?;
        let has_gap = |history: &&History| {
            let states = &history.states;
            states.last().is_some_and(|last| last.ended.is_some())
                || states.windows(2).any(|pair| pair[0].until < pair[1].at)
        };
        let (missing, with_gaps) = (self.brokers_without_log(), self.histories.iter().filter(has_gap).count());
        let lacks = [
            (!missing.is_empty())
                .then(|| format!("the {} of {}", agree(missing.len(), "log", "logs"), brokers(&missing))),
            self.controllers().is_empty().then(|| "the controller's log".into()),
            (with_gaps > 0).then(|| format!("part of the history of {}", count(with_gaps, "partition"))),
        ];
        let lacks: Vec<String> = lacks.into_iter().flatten().collect();
        Some(if lacks.is_empty() {
            Preface::Harmless
        } else {
            Preface::Incomplete(format!("{NO_HARM}, but cannot rule them out: they lack {}.", lacks.join(", and ")))
        })
    }

    /// What is missing or doubtful.
    pub fn warnings(&self) -> Vec<String> {
        let (logs, names) = (&self.logs, self.node_names());
        let name = |node: Option<Id>| node.and_then(|node| names.get(&node).cloned()).unwrap_or("a node".into());
        let mut warnings = Vec::new();
        let mut pairs = BTreeSet::new();
        for warning in &self.clocks {
            warnings.extend(match *warning {
                ClockWarning::Offset { node, ahead } => Some(offset(&name(Some(node)), ahead)),
                ClockWarning::OutOfOrder { earlier, later } => {
                    let (earlier, later) = (&logs.events[earlier], &logs.events[later]);
                    let (slow, fast) = (name(earlier.writer), name(later.writer));
                    (pairs.len() < 4 && pairs.insert((earlier.writer, later.writer))).then(|| {
                        format!(
                            "The times disagree with the order of epochs: {fast} logs a state of {} at {}, and {slow} \
                             an older one at {}. Their clocks or zones differ by {} or more, or {slow} was that late \
                             to hear. The history follows the epochs.",
                            later.partition.as_deref().unwrap_or("a partition"),
                            exactly(later.at),
                            exactly(earlier.at),
                            span(earlier.at - later.at),
                        )
                    })
                }
            });
        }
        let missing = self.brokers_without_log();
        if !missing.is_empty() {
            warnings.push(format!("There is no log of {}.", brokers(&missing)));
        }
        if self.controllers().is_empty() {
            warnings.push("There is no log of the controller, so fencings and elections may be missing.".into());
        }
        let untimed = logs.events.iter().filter(|event| event.time.is_none()).count();
        if untimed > 0 {
            let records = count(untimed, "record");
            warnings.push(format!("No date and time was found in {records}; the order of the lines stands in for it."));
        }
        if logs.dropped > 0 {
            warnings.push(format!(
                "Only the first {} were kept, in the order in which the logs were given, and {} more were not. What \
                 came after them counts as missing. Give a shorter stretch of time.",
                count(MOST_EVENTS, "event"),
                isrlab_analysis::words::number(logs.dropped)
            ));
        }
        if logs.left_out > 0 {
            warnings.push(format!("The link had no room for the {} least hurt.", count(logs.left_out, "partition")));
        }
        warnings
    }
}

fn offset(node: &str, ahead: Millis) -> String {
    let cause = if ahead % QUARTER_HOUR == 0 { "it seems to log in another zone" } else { "its clock seems to be off" };
    let (length, way) = (span(ahead.abs()), if ahead > 0 { "later" } else { "earlier" });
    capital(format!(
        "{node} logs the same changes {length} {way} than the others, so {cause}. Its times were moved by that."
    ))
}
