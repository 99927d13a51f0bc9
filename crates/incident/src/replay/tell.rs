//! A replay in words: each fault with what it rests on, what was assumed, and where it differs from the logs.

use serde::Serialize;

use super::compare::{Comparison, Likeness};
use super::fault::{Basis, Evidence, Fault};
use super::scope::Scope;
use super::script::{Guess, shows_acks_all};
use super::{headlines, reasons, truncations};
use crate::clock::{Millis, time_of_day};
use crate::logs::{LAG_TIME, MIN_ISR, SESSION, UNCLEAN};
use crate::words::{count, leader_and_isr, span};

/// A change in the replay that is further than this from the logged one is told as a difference.
pub const FAR_OFF: Millis = 3_000;

#[derive(Clone, Debug)]
pub struct ToldFault {
    pub at: Millis,
    pub until: Option<Millis>,
    pub basis: Basis,
    /// The broker that it befell, if it is one broker's.
    pub broker: Option<crate::logs::Id>,
    /// As much of it as the logs show. Up to its first comma, it can stand as a label.
    pub text: String,
    /// What it rests on, what else it may have been, and what would tell.
    pub reason: String,
    pub events: Vec<usize>,
}

/// Another setting to compare the replay with, as `--set` takes it.
#[derive(Clone, Debug, Serialize)]
pub struct WhatIf {
    pub key: &'static str,
    pub value: String,
}

pub fn fault(scope: &Scope, fault: &Fault) -> ToldFault {
    let broker = fault.broker;
    ToldFault {
        at: fault.from.at,
        until: fault.to.map(|to| to.at),
        basis: fault.basis(),
        broker: Some(broker).filter(|&broker| broker >= 0),
        text: headlines::headline(scope, fault),
        reason: reasons::reason(scope, fault) + &headlines::played_as(fault),
        events: fault.events.iter().copied().take(12).collect(),
    }
}

pub fn differences(comparison: &Comparison) -> Vec<String> {
    let name = &comparison.partition;
    let missing = comparison.missing.iter().map(|state| {
        let what = leader_and_isr(state.seen.leader, state.seen.isr.as_deref());
        (state.at, format!("{name} at {}, only in the logs: {what}.", time_of_day(state.at)))
    });
    let played = comparison.played.iter().filter_map(|played| {
        let (at, what) = (time_of_day(played.at), leader_and_isr(Some(played.leader), Some(&played.isr)));
        let text = match played.likeness {
            Likeness::OnlyInReplay => format!("{name} at {at}, only in the replay: {what}."),
            Likeness::Same { late } if late.abs() > FAR_OFF => {
                let way = if late > 0 { "later" } else { "earlier" };
                format!("{name} at {at}, {} {way} than in the logs: {what}.", span(late.abs()))
            }
            _ => return None,
        };
        Some((played.at, text))
    });
    let mut all: Vec<_> = missing.chain(played).collect();
    all.sort();
    all.into_iter().map(|(_, text)| text).collect()
}

pub fn assumptions(scope: &Scope, guess: &Guess) -> Vec<String> {
    let (incident, cluster) = (scope.incident, &scope.incident.logs.cluster);
    let mut all = vec![format!(
        "Brokers do not log their producers. The replay writes a few records a second with acks={}{}, so its counts of \
         records are not the cluster's.",
        if guess.acks_all { "all" } else { "1" },
        match shows_acks_all(scope) {
            Some(true) => " (which the rejections show to be in use)",
            Some(false) => " (as no line shows a write rejected below min ISR)",
            None => "",
        }
    )];
    let version = isrlab_scenario::names::version(cluster.version());
    match cluster.release {
        None => all.push(format!("No line gives Kafka's version, so the replay follows the rules of {version}.")),
        Some([major, minor, _]) if format!("{major}.{minor}") != version => {
            all.push(format!(
                "The replay follows the rules of Kafka {version}, the nearest to these logs that it has."
            ));
        }
        Some(_) => {}
    }
    if !cluster.settings.contains_key(LAG_TIME) {
        all.push(format!(
            "There is no start-up dump of the settings, so {LAG_TIME} is taken to be {}.",
            span(scope.lag_time)
        ));
    }
    if scope.partitions.iter().any(|part| part.history.replicas().is_none()) {
        all.push("Where no line gives a partition's replicas, they are taken to be those seen in its ISR.".into());
    }
    if scope.partitions.iter().any(|part| incident.settings.min_isr(part.history.topic(), scope.since).is_none()) {
        all.push(format!("Where no line gives {MIN_ISR}, it is taken to be the least that fits."));
    }
    let changed = incident.histories.iter().filter(|history| history.changes().len() > 1).count();
    if changed > scope.partitions.len() {
        all.push(format!(
            "It has the worst {} of the {} that changed.",
            scope.partitions.len(),
            count(changed, "partition")
        ));
    }
    let outside = |part: &super::scope::Part| {
        part.history.changes().iter().any(|change| !(part.states[0].state.at..=scope.end).contains(&change.at))
    };
    if scope.partitions.iter().any(outside) {
        all.push("It covers the stretch of time round the worst state, not all of the logs.".into());
    }
    all
}

/// The settings that bear on what happened, each with a value that it did not have.
pub fn what_ifs(scope: &Scope, guess: &Guess) -> Vec<WhatIf> {
    let values = scope.incident.settings.values(scope.partitions[0].history.topic(), scope.since);
    let has = |evidence: &[Evidence]| guess.faults.iter().any(|fault| evidence.contains(&fault.evidence));
    let was_offline = scope.changes().any(|(.., new)| new.is_offline());
    let is_unclean = guess.text(scope).contains(&format!("{UNCLEAN}=true"));
    let was_truncated = scope.partitions.iter().any(|part| !truncations::logged(scope, part).is_empty());
    let all = [
        (!guess.acks_all || was_truncated).then(|| ("acks", if guess.acks_all { "1" } else { "all" }.into())),
        (is_unclean || was_offline).then(|| (UNCLEAN, (!is_unclean).to_string())),
        Some((MIN_ISR, if values.min_isr > Some(1) { "1" } else { "2" }.into())),
        has(&[Evidence::Lag]).then(|| (LAG_TIME, (scope.lag_time * 3).to_string())),
        has(&[Evidence::LateTimer, Evidence::NoAnswers]).then(|| (SESSION, (scope.session * 2).to_string())),
        (!scope.incident.logs.cluster.version().has_elr()).then(|| ("kafka", "4.4".into())),
    ];
    all.into_iter().flatten().map(|(key, value)| WhatIf { key, value }).collect()
}
