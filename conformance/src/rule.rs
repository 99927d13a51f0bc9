//! When simulated runs agree with real ones. Real timers have arbitrary phases, so many seeds stand against few runs.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;

use crate::report::{Figure, Report};

pub const SEEDS: RangeInclusive<u64> = 1..=40;
/// How far a real time may lie outside the simulated range. A count may be off by the records sent in that time.
pub const SLACK_MS: i64 = 2000;

/// One way in which the engine fails to explain a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Disagreement {
    /// A real time, count or metric is too far from the range of the seeds with the same history.
    Figure { name: String, real: i64, ours: RangeInclusive<i64> },
    /// The histories or the kinds of outcome differ, as this sentence says.
    Story(String),
}

impl fmt::Display for Disagreement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Figure { name, real, ours } => {
                write!(out, "{name}: real {real}, ours {} to {}", ours.start(), ours.end())
            }
            Self::Story(sentence) => out.write_str(sentence),
        }
    }
}

struct Summary {
    history: String,
    figures: BTreeMap<Figure, i64>,
}

impl Summary {
    fn figure(&self, figure: &Figure) -> i64 {
        self.figures.get(figure).copied().unwrap_or(0)
    }
}

/// Each way in which `ours` fail to explain `real`. `slack_records` is [`SLACK_MS`] worth of records.
pub fn disagreements(real: &[Report], ours: &[Report], slack_records: i64) -> Vec<Disagreement> {
    let summarise = |report: &Report| Summary { history: report.history(), figures: report.figures() };
    let (real, ours): (Vec<_>, Vec<_>) = (real.iter().map(summarise).collect(), ours.iter().map(summarise).collect());
    let mut found: Vec<_> = histories(&real, &ours).into_iter().map(Disagreement::Story).collect();
    found.extend(real.iter().flat_map(|run| figures(run, &ours, slack_records)));
    found.extend(outcomes(&real, &ours).into_iter().map(Disagreement::Story));
    let mut seen = BTreeSet::new();
    found.retain(|problem| seen.insert(problem.to_string()));
    found
}

/// Some seed gives each real history, and at least half of the seeds give a real one.
fn histories(real: &[Summary], ours: &[Summary]) -> Vec<String> {
    let count = |runs: &[Summary], history: &str| runs.iter().filter(|run| run.history == history).count();
    let missed = real.iter().filter(|run| count(ours, &run.history) == 0);
    let mut found: Vec<_> = missed.map(|run| format!("no seed gives the real history: {}", run.history)).collect();
    let invented: Vec<&str> = ours.iter().map(|run| &*run.history).filter(|h| count(real, h) == 0).collect();
    if 2 * invented.len() > ours.len()
        && let Some(commonest) = invented.iter().max_by_key(|history| count(ours, history))
    {
        let (some, all) = (invented.len(), ours.len());
        found.push(format!("{some} of {all} seeds give a history never seen, such as: {commonest}"));
    }
    found
}

/// Each figure of a real run lies in the range of the seeds with its history, give or take the slack.
fn figures(run: &Summary, ours: &[Summary], slack_records: i64) -> Vec<Disagreement> {
    let outside = |(figure, &value): (&Figure, &i64)| {
        let alike = || ours.iter().filter(|our| our.history == run.history).map(|our| our.figure(figure));
        let (low, high) = (alike().min()?, alike().max()?);
        let slack = match figure {
            Figure::Time(_) | Figure::Span(_) => SLACK_MS,
            Figure::Count(_) => slack_records,
            Figure::Metric(_) => 0,
        };
        (value < low - slack || value > high + slack).then(|| Disagreement::Figure {
            name: figure.to_string(),
            real: value,
            ours: low..=high,
        })
    };
    run.figures.iter().filter_map(outside).collect()
}

/// Loss, duplicates, wrong reads and each error that always came, or never came, do so for at least half of the seeds.
fn outcomes(real: &[Summary], ours: &[Summary]) -> Vec<String> {
    let all: BTreeSet<&Figure> = real.iter().chain(ours).flat_map(|run| run.figures.keys()).collect();
    let differs = |figure: &Figure| {
        let happened: Vec<bool> = real.iter().map(|run| run.figure(figure) > 0).collect();
        let alike = ours.iter().filter(|our| happened.contains(&(our.figure(figure) > 0))).count();
        let when = if happened.contains(&true) { "always" } else { "never" };
        (2 * alike < ours.len())
            .then(|| format!("{figure}: {when} above zero on real Kafka, but not so for most seeds"))
    };
    all.into_iter().filter(|figure| figure.is_outcome()).filter_map(differs).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn disagreements(real: &[Report], ours: &[Report], slack_records: i64) -> Vec<String> {
        super::disagreements(real, ours, slack_records).iter().map(Disagreement::to_string).collect()
    }

    fn report(changes: &[(i64, &[u32])], acked: i64, lost: i64, offline: i64) -> Report {
        let change = |(t_ms, isr): &(i64, &[u32])| {
            json!({"t_ms": t_ms, "partition": "t-0", "leader": 1, "leader_epoch": 0, "isr": isr, "elr": [],
                   "last_known_elr": []})
        };
        serde_json::from_value(json!({
            "changes": changes.iter().map(change).collect::<Vec<_>>(),
            "partitions": {"t-0": {"leader": 1, "hw": null, "leo": null}},
            "producers": {"app": {"acked": acked, "lost": lost, "errors": {}}},
            "consumers": {},
            "metrics": {"OfflinePartitionsCount": offline, "IsrShrinksPerSec": acked},
        }))
        .unwrap()
    }

    fn shrink(t_ms: i64, acked: i64, lost: i64, offline: i64) -> Report {
        report(&[(t_ms, &[1, 2])], acked, lost, offline)
    }

    #[test]
    fn figures_may_miss_the_range_by_the_slack_and_no_more() {
        let ours = [shrink(10_000, 50, 0, 0), shrink(11_000, 55, 0, 0)];
        let against = |real| disagreements(&[real], &ours, 10);
        assert!(against(shrink(13_000, 40, 0, 0)).is_empty());
        assert_eq!(against(shrink(13_001, 50, 0, 0)), ["time of change 1: real 13001, ours 10000 to 11000"]);
        assert_eq!(against(shrink(10_000, 39, 0, 0)), ["app acked: real 39, ours 50 to 55"]);
        assert_eq!(against(shrink(10_000, 50, 0, 1)), ["metrics OfflinePartitionsCount: real 1, ours 0 to 0"]);
    }

    #[test]
    fn a_loss_within_the_slack_is_still_another_outcome() {
        let found = disagreements(&[shrink(0, 5, 1, 0)], &[shrink(0, 5, 0, 0)], 10);
        assert_eq!(found, ["app lost: always above zero on real Kafka, but not so for most seeds"]);
    }

    #[test]
    fn recovery_and_replicas_count_where_they_were_recorded() {
        let full = |replicas: &[u32], outage_ms: i64, read_twice: i64| -> Report {
            serde_json::from_value(json!({
                "changes": [{"t_ms": 0, "partition": "t-0", "leader": 1, "leader_epoch": 0, "isr": [1], "elr": [],
                             "last_known_elr": [], "replicas": replicas}],
                "partitions": {}, "producers": {}, "consumers": {}, "metrics": {},
                "recovery": {"t": {"write_outage_ms": outage_ms, "read_twice": read_twice}},
            }))
            .unwrap()
        };
        let against = |real: Report| {
            let real = [real];
            disagreements(&real, &[full(&[1, 2], 5000, 1).cut_down_to(&real)], 10)
        };
        assert!(against(full(&[1, 2], 7000, 11)).is_empty());
        assert!(against(report(&[(0, &[1])], 0, 0, 0)).is_empty());
        assert_eq!(against(full(&[1, 2], 7001, 1)), ["recovery t write_outage_ms: real 7001, ours 5000 to 5000"]);
        assert!(against(full(&[1, 2], 5000, 0))[0].starts_with("recovery t read_twice: never above zero"));
        assert!(against(full(&[2, 1], 5000, 1))[0].starts_with("no seed gives the real history"));
    }

    #[test]
    fn half_of_the_seeds_must_give_a_real_history() {
        let (seen, unseen) = (shrink(0, 0, 0, 0), report(&[(0, &[1])], 0, 0, 0));
        let real = [seen.clone()];
        assert!(disagreements(&real, &[seen.clone(), unseen.clone()], 0).is_empty());
        let found = disagreements(&real, &[seen, unseen.clone(), unseen.clone()], 0);
        assert_eq!(found, ["2 of 3 seeds give a history never seen, such as: t-0 leader=1 epoch=0 isr=1"]);
        assert!(disagreements(&real, &[unseen], 0)[0].starts_with("no seed gives the real history"));
    }

    #[test]
    fn followers_may_rejoin_in_any_order() {
        let through = |isr: &[u32]| report(&[(0, &[1]), (1, isr), (2, &[1, 2, 3])], 0, 0, 0).history();
        assert_eq!(through(&[1, 2]), through(&[1, 3]));
        assert_eq!(through(&[1, 2]), "t-0 leader=1 epoch=0 isr=1 | t-0 leader=1 epoch=0 isr=1,2,3");
    }
}
