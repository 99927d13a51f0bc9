//! The faults behind a history: inferred from the logs, written as a scenario, played, and held against the logs.

mod compare;
mod fault;
mod headlines;
mod infer;
mod processes;
mod reasons;
mod scope;
mod script;
mod search;
mod spells;
mod tell;
mod truncations;

use std::fmt;

use isrlab_analysis::words::list;

pub use compare::{Comparison, Likeness, Played};
pub use fault::Basis;
pub use tell::{FAR_OFF, ToldFault, WhatIf};

use self::scope::Scope;
use self::script::Guess;
use crate::Incident;
use crate::clock::Millis;
use crate::words::{count, span};

pub struct Replay {
    pub scenario: String,
    /// The wall clock at the scenario's time 0, and at its end.
    pub span: (Millis, Millis),
    pub faults: Vec<ToldFault>,
    pub comparisons: Vec<Comparison>,
    pub assumptions: Vec<String>,
    pub what_ifs: Vec<WhatIf>,
    /// The truncations in which it differs from the logs, in words.
    unmatched: Vec<String>,
}

/// Why there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoReplay {
    ZooKeeper,
    NoTimes,
    NoChange,
    /// What the scenario's parser said.
    Unplayable(String),
}

impl fmt::Display for NoReplay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("There is no replay. ")?;
        match self {
            Self::ZooKeeper => out.write_str(
                "These logs are of a cluster with ZooKeeper, and a replay would be KRaft's, whose controller notices \
                 failures and changes ISRs in other ways.",
            ),
            Self::NoTimes => out.write_str("It needs the lines' dates and times."),
            Self::NoChange => {
                out.write_str("The logs show no partition going from one known leader and ISR to another.")
            }
            Self::Unplayable(why) => write!(out, "The cluster that the logs describe cannot be played: {why}."),
        }
    }
}

impl Replay {
    pub fn new(incident: &Incident) -> Result<Self, NoReplay> {
        if incident.logs.cluster.uses_zookeeper() {
            return Err(NoReplay::ZooKeeper);
        }
        if !incident.logs.has_times() {
            return Err(NoReplay::NoTimes);
        }
        let scope = Scope::new(incident).filter(|scope| !scope.partitions.is_empty()).ok_or(NoReplay::NoChange)?;
        let best = search::best(&scope, Guess::new(&scope, infer::faults(&scope))).map_err(NoReplay::Unplayable)?;
        let mut faults: Vec<ToldFault> = best.guess.faults.iter().map(|fault| tell::fault(&scope, fault)).collect();
        let zero = best.guess.zero(&scope);
        faults.iter_mut().for_each(|fault| fault.at = fault.at.max(zero));
        faults.sort_by_key(|fault| fault.at);
        let parts = scope.partitions.iter().zip(&best.comparisons);
        Ok(Self {
            unmatched: parts.flat_map(|(part, played)| truncations::unmatched(&scope, part, played)).collect(),
            scenario: best.guess.text(&scope),
            span: (zero, scope.end),
            faults,
            assumptions: tell::assumptions(&scope, &best.guess),
            what_ifs: tell::what_ifs(&scope, &best.guess),
            comparisons: best.comparisons,
        })
    }

    /// Whether it has the logged leaders and ISRs, in their order, and no others where the logs tell.
    pub fn agrees(&self) -> bool {
        self.comparisons.iter().all(|comparison| comparison.differences() == 0)
    }

    pub fn differences(&self) -> Vec<String> {
        self.comparisons.iter().flat_map(tell::differences).chain(self.unmatched.iter().cloned()).collect()
    }

    /// Whether it agrees, and nothing has to be said against that.
    pub fn is_unqualified(&self) -> bool {
        self.agrees() && self.reservations().is_empty()
    }

    /// Where a replay that agrees still falls short.
    fn reservations(&self) -> Vec<String> {
        let played = self.comparisons.iter().flat_map(|it| &it.played);
        let far_off =
            played.filter(|it| matches!(it.likeness, Likeness::Same { late } if late.abs() > FAR_OFF)).count();
        let fitted = self.faults.iter().filter(|fault| fault.basis == Basis::Fitted).count();
        let all = [
            (fitted > 0).then(|| format!("needs {} that no line shows", count(fitted, "fault"))),
            (far_off > 0).then(|| format!("has {} over {} early or late", count(far_off, "change"), span(FAR_OFF))),
            (!self.unmatched.is_empty()).then(|| format!("differs in {}", count(self.unmatched.len(), "truncation"))),
        ];
        all.into_iter().flatten().collect()
    }

    pub fn verdict(&self) -> String {
        let sum = |each: fn(&Comparison) -> usize| self.comparisons.iter().map(each).sum::<usize>();
        let (logged, missing) = (sum(|it| it.logged), sum(|it| it.missing.len()));
        let changes = count(logged, "logged change");
        if !self.agrees() {
            let extra = sum(Comparison::differences) - missing;
            return format!(
                "The replay has {} of the {changes} of leader and ISR{}. So these faults are not the whole story.",
                logged.saturating_sub(missing),
                if extra > 0 { format!(", and {extra} that the logs lack") } else { String::new() }
            );
        }
        let reservations = self.reservations();
        let but = if reservations.is_empty() { String::new() } else { format!(", but {}", list(&reservations)) };
        let outcome = if self.unmatched.is_empty() {
            "the incident; others might have too"
        } else {
            "those changes, as others might have, but the replay is no measure of what was lost"
        };
        format!(
            "The replay has the {changes} of leader and ISR, in the same order{but}. So these faults can have caused {outcome}."
        )
    }
}
