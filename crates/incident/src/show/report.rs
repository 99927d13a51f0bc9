//! An incident as plain text, and its lines as quotations.

use serde::{Deserialize, Serialize};

use super::Replayed;
use crate::clock::{exactly, time_of_day};
use crate::history::{Fate, History};
use crate::{Incident, Severity, words};

/// A report tells the history of only the worst partitions.
pub(super) const MOST_PARTITIONS: usize = 6;
const MOST_STATES: usize = 40;

/// A record that a mark or a finding leads to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    /// What it says, in the reader's own words.
    pub meaning: String,
    /// `server.log:120` and the record itself. A link has neither.
    pub source: Option<(String, String)>,
}

impl Incident {
    pub fn quote(&self, index: usize) -> Quote {
        let event = &self.logs.events[index];
        let time = event.time.map_or(String::new(), |_| exactly(event.at) + " ");
        let more = event
            .repeats
            .map_or(String::new(), |(more, last)| format!(" ({more} more like it, until {})", time_of_day(last)));
        let source = event.place.as_ref().map(|place| {
            let file = self.logs.files.get(place.file).map_or("", String::as_str);
            (format!("{file}:{}", place.line), place.text.to_string())
        });
        Quote { meaning: format!("{time}{}{more}.", words::event(event)), source }
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loss => "loss",
            Self::Outage => "outage",
            Self::Note => "note",
        }
    }
}

impl Incident {
    /// A partition's history as rows of a time and a sentence, with what is unknown and what was only proposed.
    pub fn rows(&self, history: &History) -> Vec<(String, String)> {
        let mut rows = Vec::new();
        for (index, state) in history.states.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| &history.states[before]);
            let text = words::capital(words::state(state));
            if before.is_none_or(|it| it.until < state.at || words::state(it) != words::state(state)) {
                let how = if state.is_deduced { " (deduced)" } else { "" };
                rows.push((state.at, state.has_time, text + how));
            }
            let next = history.states.get(index + 1);
            if next.map_or(state.ended.is_some(), |next| next.at > state.until) {
                rows.push((state.until, state.has_time, "Unknown: the logs do not show what came next".into()));
            }
        }
        for &(index, fate) in history.proposals.iter().filter(|(_, fate)| matches!(fate, Fate::Refused | Fate::Unknown))
        {
            let event = &self.logs.events[index];
            let outcome = if fate == Fate::Refused { "it does not take effect" } else { "no line shows it committed" };
            rows.push((event.at, event.time.is_some(), format!("{}; {outcome}", words::event(event))));
        }
        rows.sort_by_key(|(at, ..)| *at);
        let more = rows.len().saturating_sub(MOST_STATES);
        let rows = rows
            .into_iter()
            .take(MOST_STATES)
            .map(|(at, has_time, text)| (if has_time { exactly(at) } else { String::new() }, text));
        rows.chain((more > 0).then(|| (String::new(), format!("… and {more} more")))).collect()
    }
}

pub fn report(incident: &Incident, replayed: &Replayed) -> String {
    let mut lines = vec![incident.summary()];
    lines.extend(incident.warnings().iter().map(|warning| format!("warning: {warning}")));
    lines.push("\nFindings".into());
    lines.extend(incident.preface().map(|preface| format!("  {preface}")));
    for finding in &incident.findings {
        lines.push(format!("  {:<6}  {}", finding.severity.name(), finding.text));
        let places = finding.events.iter().take(3).filter_map(|&event| incident.quote(event).source);
        lines.push(format!("          {}", places.map(|(place, _)| place).collect::<Vec<_>>().join(", ")));
    }
    let told =
        incident.histories.iter().map(|history| (history, incident.rows(history))).filter(|(_, rows)| !rows.is_empty());
    for (history, rows) in told.take(MOST_PARTITIONS) {
        lines.push(format!("\n{}", history.name));
        lines.extend(rows.iter().map(|(time, text)| format!("  {time:<12}  {text}")));
    }
    if let Some(more @ 1..) = incident.histories.len().checked_sub(MOST_PARTITIONS) {
        lines.push(format!("\n--json also has the {} that were hurt less.", words::count(more, "partition")));
    }
    lines.push("\nReplay".into());
    match replayed {
        Err(why) => lines.push(format!("  {why}")),
        Ok(replay) => {
            lines.push(format!("  {}", replay.verdict()));
            for fault in &replay.faults {
                lines.push(format!(
                    "  {}  {:<8}  {}. {}",
                    time_of_day(fault.at),
                    fault.basis.name(),
                    fault.text,
                    fault.reason
                ));
            }
            lines.extend(replay.differences().iter().map(|text| format!("  differs: {text}")));
            lines.extend(replay.assumptions.iter().map(|text| format!("  assumed: {text}")));
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}
