//! Any text is read or refused, and can be edited. What is read prints, reads back the same, runs and is told.
#![no_main]

use std::rc::Rc;

use isrlab_analysis::Runner;
use isrlab_scenario::{Override, edit, markdown, parse, parse_with, print, without_notes};

libfuzzer_sys::fuzz_target!(|text: &str| {
    markdown::fences(text);
    edit::clear_after(&edit::add_timed(text, 1, "heal"), 5_000_000);
    let _ = parse_with(text, &[Override::new("replication.factor", "4")]);
    without_notes(text);
    let Ok(scenario) = parse(text) else { return };
    // A million partitions are allowed, but would leave time for little else.
    if scenario.spec.partitions.len() > 200 {
        return;
    }
    let printed = print(&scenario);
    assert_eq!(parse(&printed).map(|again| print(&again)), Ok(printed));
    let mut runner = Runner::once(Rc::new(scenario));
    if runner.advance(4_000) {
        let run = runner.finish();
        run.tell();
        run.report().to_json();
    }
});
