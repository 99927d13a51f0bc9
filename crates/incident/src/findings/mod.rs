//! What the history means: outages, losses, and what they have in common. Each sentence rests on the lines that it cites.

mod common;
mod losses;
mod outages;
mod troubles;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::losses::{Truncation, truncations};
use crate::history::{History, TopicSettings};
use crate::logs::Logs;

/// Of each kind, only the worst get a finding each.
const MOST_OF_A_KIND: usize = 8;
const MOST_CITED: usize = 24;

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub code: &'static str,
    pub severity: Severity,
    pub partition: Option<String>,
    pub text: String,
    /// Indices into the events.
    pub events: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Acknowledged records were lost, or may have been.
    Loss,
    Outage,
    Note,
}

impl Finding {
    fn new(code: &'static str, severity: Severity, text: String, events: impl IntoIterator<Item = usize>) -> Self {
        let mut cited = BTreeSet::new();
        let events = events.into_iter().filter(|&event| cited.insert(event)).take(MOST_CITED).collect();
        Self { code, severity, partition: None, text, events }
    }

    fn of(self, history: &History) -> Self {
        Self { partition: Some(history.name.clone()), ..self }
    }
}

/// Sorts the histories, worst first, and returns the findings in that order too.
pub fn find(logs: &Logs, settings: &TopicSettings, histories: &mut Vec<History>) -> Vec<Finding> {
    let mut judged: Vec<(History, Vec<Finding>)> = std::mem::take(histories)
        .into_iter()
        .map(|history| {
            let findings = [losses::find(logs, &history), outages::find(logs, settings, &history)].concat();
            (history, findings)
        })
        .collect();
    judged.sort_by_cached_key(|(history, findings)| {
        let worst = findings.iter().map(|finding| finding.severity).min().unwrap_or(Severity::Note);
        let times = (history.time_in(|it| it.is_offline()), history.time_in(|it| it.is_under_min_isr()));
        (worst, std::cmp::Reverse((times, history.changes().len(), history.events.len())))
    });
    let mut findings = Vec::new();
    for (history, own) in judged {
        histories.push(history);
        findings.extend(own);
    }
    findings.extend(losses::of_no_partition(logs));
    findings.extend(troubles::find(logs, histories));
    findings.extend(common::find(logs, histories));
    findings.sort_by_key(|finding| finding.severity);
    without_floods(findings)
}

/// Where a kind has too many findings, one stands for the rest.
fn without_floods(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut totals, mut places) = (BTreeMap::new(), BTreeMap::new());
    findings.iter().for_each(|it| *totals.entry((it.code, it.severity)).or_insert(0_usize) += 1);
    let shown = findings.into_iter().filter_map(|finding| {
        let kind = (finding.code, finding.severity);
        let more = totals[&kind].saturating_sub(MOST_OF_A_KIND);
        match *places.entry(kind).and_modify(|place| *place += 1).or_insert(1) {
            MOST_OF_A_KIND if more > 0 => {
                let rest = crate::words::count(more, "more finding");
                Some(Finding { text: format!("{} The logs hold {rest} of this kind.", finding.text), ..finding })
            }
            ..=MOST_OF_A_KIND => Some(finding),
            _ => None,
        }
    });
    shown.collect()
}
