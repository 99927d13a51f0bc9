//! A plan for `kafka-reassign-partitions.sh`, added to a scenario as `reassign` lines.

use std::collections::BTreeSet;

use isrlab_engine::{Spec, Time};
use isrlab_scenario::{edit, names, parse};

use crate::read::{Source, read};
use crate::reading::Reading;
use crate::{join_ids, raw_lines};

/// A scenario with a plan in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Planned {
    pub scenario: String,
    /// What was added, in sentences.
    pub account: String,
}

/// The plan's moves, all at `at`. A broker that only the plan names joins the cluster empty.
pub fn add_plan(scenario: &str, plan: Source<'_>, at: Time, throttle: Option<u64>) -> Result<Planned, String> {
    let spec = spec_of(scenario)?;
    let reading = read(&[Source { text: &proposal(plan.text), ..plan }]);
    // A plan need not name every partition of a topic, which is all that a gap with a topic says.
    if let Some(gap) = reading.gaps.iter().find(|gap| gap.topic.is_none()) {
        return Err(format!(
            "{}: The plan is cut off or broken here, so nothing was added.",
            reading.locate(gap.place)
        ));
    }
    // Half a plan would pass for the whole.
    if let Some(warning) = reading.warnings.iter().find(|warning| warning.message.contains("is left out")) {
        return Err(format!("{}: {} So nothing was added.", reading.locate(warning.place), warning.message));
    }
    let (lines, brokers) = moves(&reading, &spec)?;
    let known: Vec<u32> = spec.brokers.iter().map(|broker| broker.id).collect();
    let new: Vec<u32> = brokers.into_iter().filter(|id| !known.contains(id)).collect();
    let mut account = format!("The plan for {} starts at {}.", partitions(lines.len()), names::time(at));
    let mut text = edit::normalize(scenario);
    if !new.is_empty() {
        text = with_brokers(&text, &spec, &new)?;
        account += &format!(
            " Added to the cluster, empty and in no rack: broker {}.",
            join_ids(new).replace(',', ", broker ")
        );
    }
    let option = throttle.map_or(String::new(), |rate| format!(" throttle={}", names::bandwidth(rate)));
    let separator = format!("{option}{}at {} ", if text.contains("\r\n") { "\r\n" } else { "\n" }, names::time(at));
    let scenario = edit::add_timed(&text, at, &(lines.join(&separator) + &option));
    spec_of(&scenario).map_err(|error| format!("With the plan in it: {error}"))?;
    Ok(Planned { scenario, account })
}

fn partitions(count: usize) -> String {
    format!("{count} partition{}", if count == 1 { "" } else { "s" })
}

fn spec_of(scenario: &str) -> Result<std::rc::Rc<Spec>, String> {
    parse(scenario)
        .map(|parsed| parsed.spec)
        .map_err(|errors| errors.first().map(ToString::to_string).unwrap_or_default())
}

/// `--generate` prints the present assignment before its proposal, and the reader would prefer that. Lines keep their numbers.
fn proposal(text: &str) -> String {
    let label = raw_lines(text).position(|line| line.contains("roposed partition reassignment")).unwrap_or(0);
    raw_lines(text)
        .enumerate()
        .map(|(index, line)| if index < label { "" } else { line })
        .collect::<Vec<_>>()
        .join("\n")
}

/// The words of each `reassign` line, and the brokers that they name.
fn moves(reading: &Reading, spec: &Spec) -> Result<(Vec<String>, BTreeSet<u32>), String> {
    let (mut lines, mut brokers) = (Vec::new(), BTreeSet::new());
    for topic in &reading.topics {
        let count = spec.topics.iter().find(|it| it.name == topic.name).map_or(0, |it| it.partitions.len());
        for (&number, row) in topic.partitions.iter().filter(|(_, row)| row.proposed) {
            let name = format!("{}-{number}", topic.name);
            if number as usize >= count {
                return Err(format!("{}: The scenario has no partition {name}.", reading.locate(row.place)));
            }
            brokers.extend(&row.replicas);
            lines.push(format!("reassign {name} {}", join_ids(row.replicas.iter().copied())));
        }
    }
    match (lines.is_empty(), reading.topics.iter().any(|topic| !topic.partitions.is_empty())) {
        (false, _) => Ok((lines, brokers)),
        (true, true) => Err("This is the present assignment, not a plan. Give the JSON that --execute would get.".into()),
        (true, false) => Err(r#"Expected a plan such as {"version":1,"partitions":[{"topic":"orders","partition":0,"replicas":[1,2,4]}]}."#.into()),
    }
}

/// Declares the `new` brokers, unless that would change where the partitions start.
fn with_brokers(text: &str, spec: &Spec, new: &[u32]) -> Result<String, String> {
    let layout =
        |spec: &Spec| spec.partitions.iter().map(|it| names::assignment(spec, &it.replicas)).collect::<Vec<_>>();
    let declare =
        |ids: &[u32]| ids.iter().fold(text.to_owned(), |text, id| edit::add_header(&text, &format!("broker {id}")));
    // A scenario that declares no brokers has those that its topics name, and then all need a line.
    let all: Vec<u32> = spec.brokers.iter().map(|broker| broker.id).chain(new.iter().copied()).collect();
    let is_same = |text: &String| {
        spec_of(text).is_ok_and(|grown| grown.brokers.len() == all.len() && layout(&grown) == layout(spec))
    };
    [new, &all].into_iter().map(declare).find(is_same).ok_or_else(|| {
        format!(
            "The plan names broker {}, which the scenario lacks. Adding it would place the topics anew: add it yourself, \
             and give each topic a list of replicas.",
            new[0]
        )
    })
}
