//! The engine against every committed recording. Needs neither Java nor root.

use isrlab_conformance::{compare, recorded};

/// Each with the real figure, but without the engine's range.
fn disagreements(group: &str, at_least: usize) -> Vec<String> {
    let files = recorded(group);
    assert!(files.len() >= at_least, "only {} scenarios in {group}", files.len());
    let mut found = Vec::new();
    for file in files {
        let name = file.file_stem().unwrap().display();
        for problem in compare(&file).unwrap() {
            found.push(format!("{name}: {}", problem.split(", ours").next().unwrap()));
        }
    }
    found
}

// The misses are pinned, so that any change in them is noticed. docs/fidelity.md explains each.

#[test]
fn named_scenarios_agree_but_for_two_late_changes() {
    let late = ["flapping: time of change 7: real 58276", "pause-controller: time of change 2: real 22076"];
    assert_eq!(disagreements("named", 49), late);
}

#[test]
fn random_fault_sequences_agree_but_for_one_duplicated_batch() {
    let batch = ["app duplicates: real 30", "reader read: real 443", "t-0 hw: real 443", "t-0 leo: real 443"];
    assert_eq!(disagreements("random", 24), batch.map(|figure| format!("random-15: {figure}")));
}

#[test]
fn of_the_misses_recorded_again_only_flapping_comes_back() {
    let late = ["flapping: time of change 7: real 60092", "flapping: time of change 8: real 61941"];
    assert_eq!(disagreements("repeated", 3), late);
}
