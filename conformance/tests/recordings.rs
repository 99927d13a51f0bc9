//! The engine against every committed recording. Needs neither Java nor root.

use std::ops::RangeInclusive;

use isrlab_conformance::{Disagreement, disagreements, recorded};

/// A known miss: the recording, the figure, and the bounds that all of the engine's seeds keep to. They may move
/// towards the real figure, but not away from it. docs/fidelity.md explains each.
type Miss = (&'static str, &'static str, RangeInclusive<i64>);

#[track_caller]
fn agrees_but_for(group: &str, at_least: usize, misses: &[Miss]) {
    agrees_but_for_outcomes(group, at_least, misses, &[]);
}

/// `outcomes` are known misses in the kind of outcome, each as `compare` prints it.
#[track_caller]
fn agrees_but_for_outcomes(group: &str, at_least: usize, misses: &[Miss], outcomes: &[&str]) {
    let files = recorded(group);
    assert!(files.len() >= at_least, "only {} scenarios in {group}", files.len());
    let (mut complaints, mut unseen) = (Vec::new(), misses.to_vec());
    for file in files {
        let recording = file.file_stem().unwrap().to_str().unwrap();
        for found in disagreements(&file).unwrap() {
            let covers = |(known, figure, bounds): &Miss| {
                let Disagreement::Figure { name, ours, .. } = &found else { return false };
                *known == recording && figure == name && bounds.contains(ours.start()) && bounds.contains(ours.end())
            };
            unseen.retain(|miss| !covers(miss));
            if !misses.iter().any(covers) {
                complaints.push(format!("{recording}: {found}"));
            }
        }
    }
    assert!(complaints == outcomes, "{}\nwhere only these are known: {outcomes:?}", complaints.join("\n"));
    assert!(unseen.is_empty(), "these now agree, and should be taken off the list: {unseen:?}");
}

#[test]
fn named_scenarios_agree_but_for_two_late_changes() {
    let late =
        [("flapping", "time of change 7", 56_000..=58_276), ("pause-controller", "time of change 2", 20_000..=22_076)];
    agrees_but_for("named", 54, &late);
}

#[test]
fn random_fault_sequences_agree_but_for_one_duplicated_batch() {
    let batch = [
        ("random-15", "app duplicates", 3..=30),
        ("random-15", "reader read", 416..=443),
        ("random-15", "t-0 hw", 416..=443),
        ("random-15", "t-0 leo", 416..=443),
    ];
    agrees_but_for("random", 24, &batch);
}

#[test]
fn overlapping_fault_sequences_agree() {
    agrees_but_for("overlap", 8, &[]);
}

#[test]
fn moves_agree_but_for_two_that_shared_their_throttle_with_late_writes() {
    let late = [
        ("reassign-follower", "time of change 2", 30_250..=36_918),
        ("reassign-leader", "time of change 2", 30_250..=37_024),
    ];
    agrees_but_for("reassign", 12, &late);
}

#[test]
fn slow_leaders_lost_packets_and_repeated_pauses_agree() {
    agrees_but_for("faults", 4, &[]);
}

#[test]
fn consumer_groups_agree() {
    agrees_but_for("groups", 4, &[]);
}

#[test]
fn retention_and_a_deleted_topic_agree() {
    agrees_but_for("retention", 3, &[]);
}

#[test]
fn mirrors_agree_but_for_a_slow_start_and_one_last_record() {
    let late = [("mirror-source-lost", "recovery orders read_outage_ms", 6000..=8091)];
    let last_record =
        ["mirror-source-truncates: recovery orders lost: always above zero on real Kafka, but not so for most seeds"];
    agrees_but_for_outcomes("mirror", 11, &late, &last_record);
}

#[test]
fn second_recordings_of_the_misses_agree_but_for_flapping() {
    let late = [("flapping", "time of change 7", 56_000..=60_092), ("flapping", "time of change 8", 56_000..=61_941)];
    agrees_but_for("repeated", 3, &late);
}
