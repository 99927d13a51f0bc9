//! Rules that the recorder cannot play, or that no recording shows, as scenarios with expectations.

use std::fs;
use std::path::Path;

use isrlab_analysis::check;

#[test]
fn every_rule_scenario_meets_its_expectations() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("rules");
    let (mut count, mut complaints) = (0, String::new());
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let checked = check(&entry.file_name().to_string_lossy(), &fs::read_to_string(entry.path()).unwrap());
        if checked.status != 0 || !checked.err.is_empty() {
            complaints += &(checked.out + &checked.err);
        }
        count += 1;
    }
    assert!(count > 0 && complaints.is_empty(), "{complaints}");
}
