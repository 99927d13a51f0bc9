//! The part of a report that a real cluster gives too, and the history and figures that are compared.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Deserialize;
use serde_json::Value;

/// Real Kafka misses some changes in these, when the metadata log overtakes the response to AlterPartition.
const RACY_METRICS: [&str; 2] = ["IsrShrinksPerSec", "IsrExpandsPerSec"];

/// Several runs of one scenario on a real cluster.
#[derive(Clone, Debug, Deserialize)]
pub struct Recording {
    pub runs: Vec<Report>,
}

/// One run, real or simulated, as `isrlab run --json` prints it.
#[derive(Clone, Debug, Deserialize)]
pub struct Report {
    pub changes: Vec<Change>,
    partitions: Group,
    producers: Group,
    consumers: Group,
    /// Only where the recorder worked it out.
    #[serde(default)]
    recovery: Group,
    metrics: BTreeMap<String, i64>,
}

type Group = BTreeMap<String, BTreeMap<String, Value>>;

#[derive(Clone, Debug, Deserialize)]
pub struct Change {
    pub t_ms: i64,
    pub partition: String,
    pub leader: Option<u32>,
    pub leader_epoch: u32,
    pub isr: Vec<u32>,
    pub elr: Vec<u32>,
    pub last_known_elr: Vec<u32>,
    /// Some recordings without a reassignment leave it out.
    #[serde(default)]
    pub replicas: Vec<u32>,
}

impl Change {
    fn expands(&self, previous: &Self) -> bool {
        (&self.partition, self.leader_epoch) == (&previous.partition, previous.leader_epoch)
            && self.isr.len() > previous.isr.len()
            && previous.isr.iter().all(|member| self.isr.contains(member))
    }
}

impl Report {
    /// Without the parts that these real runs were not measured for.
    pub fn cut_down_to(mut self, real: &[Self]) -> Self {
        if real.iter().flat_map(|run| &run.changes).all(|change| change.replicas.is_empty()) {
            self.changes.iter_mut().for_each(|change| change.replicas.clear());
        }
        if real.iter().all(|run| run.recovery.is_empty()) {
            self.recovery.clear();
        }
        self
    }

    /// The changes, by partition. Followers race to rejoin, so of consecutive expansions only the last counts.
    pub fn steps(&self) -> Vec<&Change> {
        let mut changes: Vec<&Change> = self.changes.iter().collect();
        changes.sort_by_key(|change| &change.partition);
        let expands = |index: usize| index > 0 && index < changes.len() && changes[index].expands(changes[index - 1]);
        (0..changes.len())
            .filter(|&index| !(expands(index) && expands(index + 1)))
            .map(|index| changes[index])
            .collect()
    }

    /// The steps without their times, as one line.
    pub fn history(&self) -> String {
        let describe = |change: &Change| {
            let leader = change.leader.map_or("none".to_owned(), |id| id.to_string());
            let mut text = format!("{} leader={leader} epoch={}", change.partition, change.leader_epoch);
            let Change { isr, elr, last_known_elr, replicas, .. } = change;
            for (name, list) in [("isr", isr), ("elr", elr), ("last", last_known_elr), ("replicas", replicas)] {
                if !list.is_empty() {
                    let ids: Vec<String> = list.iter().map(u32::to_string).collect();
                    let _ = write!(text, " {name}={}", ids.join(","));
                }
            }
            text
        };
        self.steps().into_iter().map(describe).collect::<Vec<_>>().join(" | ")
    }

    /// Every time, count and metric, by name.
    pub fn figures(&self) -> BTreeMap<Figure, i64> {
        let mut found: BTreeMap<Figure, i64> =
            (1..).zip(self.steps()).map(|(number, change)| (Figure::Time(number), change.t_ms)).collect();
        for (name, values) in self.partitions.iter().chain(&self.producers).chain(&self.consumers) {
            for (key, value) in values.iter().filter(|(key, _)| *key != "leader") {
                found.extend(value.as_i64().map(|count| (Figure::Count(format!("{name} {key}")), count)));
            }
            for (error, count) in values.get("errors").and_then(Value::as_object).into_iter().flatten() {
                found.extend(count.as_i64().map(|count| (Figure::Count(format!("{name} errors.{error}")), count)));
            }
        }
        for (topic, values) in &self.recovery {
            for (key, value) in values {
                let kind = if key.ends_with("_ms") { Figure::Span } else { Figure::Count };
                found.extend(value.as_i64().map(|value| (kind(format!("recovery {topic} {key}")), value)));
            }
        }
        let steady = self.metrics.iter().filter(|(name, _)| !RACY_METRICS.contains(&name.as_str()));
        found.extend(steady.map(|(name, value)| (Figure::Metric(name.clone()), *value)));
        found
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    /// The time of the step with this number, counted from 1.
    Time(usize),
    /// A length of time, in milliseconds.
    Span(String),
    Count(String),
    Metric(String),
}

impl Figure {
    /// Whether it counts loss, duplicates, wrong reads or an error, where none and some are different stories.
    pub fn is_outcome(&self) -> bool {
        matches!(self, Self::Count(name)
            if ["lost", "duplicates", "read_twice", "never_read"].iter().any(|end| name.ends_with(end)) || name.contains(" errors."))
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Time(number) => write!(f, "time of change {number}"),
            Self::Span(name) | Self::Count(name) => f.write_str(name),
            Self::Metric(name) => write!(f, "metrics {name}"),
        }
    }
}
