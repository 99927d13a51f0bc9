//! The timeline's rows for nodes: the stretch that each one's log covers, what befell it, and its inferred faults.

use std::collections::BTreeMap;

use super::canvas::{Canvas, Tick};
use super::{Mark, ROW};
use crate::logs::{Event, Fact, Id, Stage, Witness};
use crate::replay::{Basis, Replay};
use crate::{Incident, words};

const MOST_NODES: usize = 12;

pub fn draw(canvas: &mut Canvas, incident: &Incident, replay: Option<&Replay>) {
    let (logs, names) = (&incident.logs, incident.node_names());
    let mut ticks: BTreeMap<Option<Id>, Vec<Tick>> = names.keys().map(|&node| (Some(node), Vec::new())).collect();
    let has_decisions = logs.events.iter().any(|it| matches!(it.fact, Fact::Fenced(_, Witness::Controller)));
    for (index, event) in logs.events.iter().enumerate() {
        if let Some((tone, word)) =
            look(event, has_decisions).filter(|_| (canvas.span.0..=canvas.span.1).contains(&event.at))
        {
            let mark = Mark { at: event.at, title: words::event(event), events: vec![index] };
            ticks.entry(event.subject()).or_default().push(Tick { at: event.at, tone, word, mark });
        }
    }
    let mut rows: Vec<_> = ticks.into_iter().collect();
    let more = rows.len().saturating_sub(MOST_NODES);
    rows.sort_by_key(|(_, ticks)| std::cmp::Reverse(ticks.len()));
    rows.truncate(MOST_NODES);
    rows.sort_by_key(|(node, _)| (node.is_none(), *node));
    canvas.heading("", &if more > 0 { format!("Nodes ({more} quieter ones left out)") } else { "Nodes".into() });
    for (node, ticks) in rows {
        let name = node.map_or("unnamed".into(), |node| names.get(&node).cloned().unwrap_or(format!("node {node}")));
        canvas.name(&name, ROW);
        match node.and_then(|node| logs.nodes.get(&node)) {
            Some(coverage) => {
                coverage.span.into_iter().for_each(|span| canvas.band("band t-plain covered", span, ROW, &[], None))
            }
            None if node.is_none() => {}
            None => canvas.band("unknown", canvas.span, ROW, if ticks.is_empty() { &["no log"] } else { &[] }, None),
        }
        canvas.ticks(ticks, ROW);
        canvas.y += ROW + 2;
    }
    if let Some(replay) = replay.filter(|replay| !replay.faults.is_empty()) {
        faults(canvas, replay);
    }
}

fn look(event: &Event, has_decisions: bool) -> Option<(&'static str, &'static str)> {
    Some(match event.fact {
        Fact::Fenced(_, Witness::MetadataLog) | Fact::Unfenced(_, Witness::MetadataLog) if has_decisions => {
            return None;
        }
        Fact::Fenced(..) => ("t-bad", "fenced"),
        Fact::Unfenced(..) => ("t-good", "unfenced"),
        Fact::Shutdown(Stage::Halted, _) => ("t-bad", "halts"),
        Fact::Shutdown(Stage::Completed, _) => ("t-plain", "down"),
        Fact::Shutdown(..) => ("t-warn", "stops"),
        Fact::Starting | Fact::Started => ("t-good", "starts"),
        Fact::ControllerActive => ("t-leader", "active"),
        Fact::Stalled { .. } => ("t-warn", "wakes"),
        Fact::NoAnswer { .. } => ("t-warn", "no answer"),
        Fact::SessionExpired => ("t-bad", "no answer"),
        Fact::LogDirFailed => ("t-bad", "disk fails"),
        Fact::FetchError { .. } => ("t-plain", "fetch fails"),
        _ => return None,
    })
}

/// Each in the first row that has room for it.
fn faults(canvas: &mut Canvas, replay: &Replay) {
    canvas.heading("says t-replay", "Faults of the replay");
    let (top, mut ends) = (canvas.y, Vec::new());
    for fault in &replay.faults {
        let span = (fault.at, fault.until.unwrap_or(replay.span.1));
        let row = ends.iter().position(|&end| end <= span.0).unwrap_or(ends.len());
        ends.resize(ends.len().max(row + 1), 0);
        ends[row] = span.1;
        canvas.y = top + row as i64 * (ROW + 2);
        let title = format!("{} ({}). {}", fault.text, fault.basis.name(), fault.reason);
        let what = fault.text.split(',').next().unwrap_or("");
        let brief =
            what.strip_prefix("Broker ").map(|rest| format!("B{}", rest.split(" broker ").next().unwrap_or(rest)));
        let mark = Mark { at: fault.at, title, events: fault.events.clone() };
        let class = if fault.basis == Basis::Logged { "band t-replay" } else { "outline t-replay" };
        let short = fault.broker.map(|id| format!("B{id}"));
        let labels: Vec<&str> = [Some(what), brief.as_deref(), short.as_deref()].into_iter().flatten().collect();
        canvas.band(class, span, ROW, &labels, Some(mark));
    }
    canvas.y = top + ends.len() as i64 * (ROW + 2);
}
