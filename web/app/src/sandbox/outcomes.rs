//! How the run turned out for each topic: in a sentence above the stage, and as a table that can be sorted.

use std::cmp::Reverse;

use isrlab_analysis::{TopicOutcome, words};
use isrlab_engine::{PartitionIx, Spec, Time, TopicIx};
use isrlab_scenario::names;
use isrlab_ui::{CopyableTable, Shared, quoting};
use yew::prelude::*;

use super::map::Props;
use super::{MAP, grow};
use crate::lab::{Lab, use_lab};
use crate::place::PARTITION;
use crate::state::Change;

/// More topics than this are left off the end of the table.
const MOST_ROWS: usize = 200;

struct Column {
    name: &'static str,
    read: fn(&TopicOutcome) -> Option<i64>,
    is_time: bool,
}

const STALL: &str = "Longest stall";

const COLUMNS: [Column; 6] = [
    Column { name: STALL, read: |it| Some(it.longest_stall), is_time: true },
    Column { name: "Offline", read: |it| Some(it.offline), is_time: true },
    Column { name: "Ack p50", read: |it| it.ack_p50, is_time: true },
    Column { name: "Ack p99", read: |it| it.ack_p99, is_time: true },
    Column { name: "ISR shrinks", read: |it| Some(it.isr_shrinks as i64), is_time: false },
    Column { name: "Elections", read: |it| Some(it.elections as i64), is_time: false },
];

const LEGEND: &str = "A stall lasts from sending a write until it, or a later one to its partition, is acknowledged. \
                      Offline is the time that the topic's worst partition had no running leader.";

fn show(lab: &Lab, spec: &Spec, partition: PartitionIx) -> Html {
    let onclick = lab.on(move |lab| {
        lab.dispatch(Change::Partition(partition));
        lab.set_param(MAP, None);
    });
    html! { <button type="button" class="link" {onclick}>{ names::partition(spec, partition) }</button> }
}

fn name_topics(spec: &Spec, topics: &[TopicIx]) -> String {
    if topics.len() > 2 { words::count(topics.len(), "topic") } else { words::list(&names_of(spec, topics)) }
}

fn names_of(spec: &Spec, topics: &[TopicIx]) -> Vec<String> {
    topics.iter().map(|topic| spec.topics[topic.index()].name.clone()).collect()
}

/// It also brings the worst partition onto the stage, unless the reader or a link has chosen one.
#[component]
pub fn Summary(Props { focus }: &Props) -> Html {
    let lab = use_lab();
    let found = use_memo(Shared(focus.run.clone()), |run| {
        (run.outcomes(), run.worst_partition(), run.unwritten_topics(), run.unfinished_procedures())
    });
    let (spec, (outcomes, worst, unwritten, unfinished)) = (focus.spec(), &*found);
    let is_current = lab.state.scenario == Some(Shared(focus.run.scenario.clone()));
    let is_free = is_current && (lab.state.follows_worst || lab.state.place.param(PARTITION).is_none());
    let staged = lab.clone();
    use_effect_with((is_free, *worst), move |&(is_free, worst)| {
        if is_free && worst != staged.state.partition {
            staged.dispatch(Change::WorstPartition(worst));
        }
    });

    let longest =
        |read: fn(&TopicOutcome) -> Time| outcomes.iter().rev().max_by_key(|it| read(it)).filter(|it| read(it) > 0);
    let name = |outcome: &TopicOutcome| &spec.topics[outcome.topic.index()].name;
    let mut facts = Vec::new();
    facts.extend(
        longest(|it| it.longest_stall)
            .map(|it| format!("a write waits up to {}, on {}", words::span(it.longest_stall), name(it))),
    );
    facts.extend(
        longest(|it| it.offline)
            .map(|it| format!("a partition of {} is offline for {}", name(it), words::span(it.offline))),
    );
    facts.extend((!unwritten.is_empty()).then(|| format!("no write goes to {}", name_topics(spec, unwritten))));
    let end = focus.run.counts_at(focus.run.end());
    facts.extend((end.rejected > 0).then(|| words::count(end.rejected, "record") + " rejected at least once"));
    facts.push(if end.lost > 0 { words::count(end.lost, "record") + " lost" } else { "nothing is lost".to_owned() });
    html! {
        <p class="summary">
            <b>{ format!("{}: ", words::count(spec.shown_partitions(), "partition")) }</b>
            { facts.join("; ") }{ ". Worst: " }{ show(&lab, spec, *worst) }{ "." }
            if !unfinished.is_empty() {
                <b class="warn">{ " A procedure has not finished; Outcomes says why." }</b>
            }
        </p>
    }
}

/// Only a write can stall, so a topic with none would pass for unharmed.
fn offer_producers(lab: &Lab, spec: &Spec, unwritten: &[TopicIx]) -> Option<Html> {
    let offered = &unwritten[..unwritten.len().min(MOST_ROWS)];
    let label = match unwritten.len() {
        0 => return None,
        1 => "Add a producer".to_owned(),
        all if all > offered.len() => format!("Add a producer to the first {MOST_ROWS}"),
        _ => "Add a producer to each".to_owned(),
    };
    let topics = names_of(spec, offered);
    let onclick = lab.on(move |lab| lab.edit(grow::with_producers(&lab.state.text, &topics)));
    Some(html! {
        <p class="note warn">
            { format!("No write goes to {}, so a stall there would not show. ", name_topics(spec, unwritten)) }
            <button type="button" class="link" {onclick}>{ label }</button>
        </p>
    })
}

#[component]
pub fn Table(Props { focus }: &Props) -> Html {
    let lab = use_lab();
    let found = use_memo(Shared(focus.run.clone()), |run| {
        (run.outcomes(), run.unwritten_topics(), run.unfinished_procedures())
    });
    let (outcomes, unwritten, unfinished) = &*found;
    // The column, where `None` is the topic's name, and whether its first order is reversed.
    let order = use_state(|| (Some(0), false));
    let (spec, (by, is_reversed)) = (focus.spec(), *order);
    let name = |outcome: &TopicOutcome| spec.topics[outcome.topic.index()].name.clone();
    let mut rows = outcomes.to_vec();
    match by {
        None => rows.sort_by_key(name),
        Some(column) => rows.sort_by_key(|it| Reverse((COLUMNS[column].read)(it))),
    }
    if is_reversed {
        rows.reverse();
    }
    let head = |label: &'static str, column: Option<usize>| {
        let sort = (column == by).then_some(if column.is_none() == is_reversed { "descending" } else { "ascending" });
        let setter = order.setter();
        let onclick = move |_| setter.set((column, column == by && !is_reversed));
        html! { <th aria-sort={sort}><button type="button" {onclick}>{ label }</button></th> }
    };
    let row = |outcome: &TopicOutcome| {
        let cell = |column: &Column| match (column.read)(outcome) {
            None => "–".to_owned(),
            _ if column.name == STALL && unwritten.binary_search(&outcome.topic).is_ok() => "no writes".to_owned(),
            Some(0) if column.is_time => "none".to_owned(),
            Some(value) if column.is_time => words::span(value),
            Some(value) => words::number(value as u64),
        };
        html! {
            <tr>
                <th>{ name(outcome) }</th>
                { for COLUMNS.iter().map(|column| html! { <td>{ cell(column) }</td> }) }
                <td>{ outcome.worst_partition.map_or(html! { "–" }, |partition| show(&lab, spec, partition)) }</td>
            </tr>
        }
    };
    html! {
        <div class="map by-topic" role="group" aria-label="Outcomes by topic" tabindex="0">
            for warning in unfinished {
                <p class="note warn">{ quoting(&format!("Line {}: {}.", warning.line, warning.message)) }</p>
            }
            { offer_producers(&lab, spec, unwritten) }
            <CopyableTable legend={LEGEND}>
                <table class="table">
                    <thead>
                        <tr>
                            { head("Topic", None) }
                            { for COLUMNS.iter().enumerate().map(|(index, column)| head(column.name, Some(index))) }
                            <th>{ "Worst partition" }</th>
                        </tr>
                    </thead>
                    <tbody>{ for rows.iter().take(MOST_ROWS).map(row) }</tbody>
                </table>
                <p class="muted">
                    { (rows.len() > MOST_ROWS).then(|| format!("The first {MOST_ROWS} of {}. ", words::count(rows.len(), "topic"))) }
                    { LEGEND }
                </p>
            </CopyableTable>
        </div>
    }
}
