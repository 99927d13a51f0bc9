//! What the reader makes of each shape of paste, whole, damaged or mixed with others.

mod assumptions;
mod configuration;
mod listings;
mod samples;

use isrlab_import::{Reading, Source, join_ids};

fn read(text: &str) -> Reading {
    isrlab_import::read(&[Source { name: "", text }])
}

/// A reading in brief: a line for each topic, partition and list of settings.
fn brief(reading: &Reading) -> String {
    let list = |ids: Option<&Vec<u32>>| ids.map_or("?".to_owned(), |ids| join_ids(ids.iter().copied()));
    let pairs = |settings: &isrlab_import::Settings| -> String {
        settings.pairs().map(|(key, value)| format!(" {key}={value}")).collect()
    };
    let mut lines = Vec::new();
    for topic in &reading.topics {
        lines.push(format!("{}{}", topic.name, pairs(&topic.configs)));
        for (id, row) in &topic.partitions {
            let (replicas, isr) = (list(Some(&row.replicas)), list(row.isr.as_ref()));
            lines.push(format!("{id}: {} of {replicas} isr {isr}", join_ids(row.leader)));
        }
    }
    for (name, settings) in [("broker", &reading.broker), ("producer", &reading.producer)] {
        lines.extend((!settings.0.is_empty()).then(|| format!("{name}{}", pairs(settings))));
    }
    lines.join(" | ")
}

/// Checks what is read, and the lines that get a warning.
#[track_caller]
fn check(text: &str, expected: &str, warned: &[u32]) -> Reading {
    let reading = read(text);
    assert_eq!(brief(&reading), expected, "{:?}", reading.warnings);
    let mut lines: Vec<u32> = reading.warnings.iter().map(|warning| warning.place.line).collect();
    lines.dedup();
    assert_eq!(lines, warned, "{:?}", reading.warnings);
    reading
}
