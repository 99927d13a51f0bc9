//! The engine against every committed recording. Needs neither Java nor root.

use isrlab_conformance::{compare, recorded};

fn disagreements(group: &str, at_least: usize) -> Vec<String> {
    let files = recorded(group);
    assert!(files.len() >= at_least, "only {} scenarios in {group}", files.len());
    let mut found = Vec::new();
    for file in files {
        let name = file.file_stem().unwrap().display();
        found.extend(compare(&file).unwrap().iter().map(|problem| format!("{name}: {problem}")));
    }
    found
}

#[test]
fn named_scenarios_agree_but_for_one_late_change() {
    // Each round of that scenario doubles the delays of the machine that recorded it.
    assert_eq!(disagreements("named", 45), ["flapping: time of change 7: real 58276, ours 56073 to 56073"]);
}

#[test]
fn random_fault_sequences_agree() {
    assert_eq!(disagreements("random", 12), [""; 0]);
}
