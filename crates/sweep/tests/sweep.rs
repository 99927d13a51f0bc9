//! The sweep as CI runs it.

use isrlab_sweep::{Coverage, judge_seed};

const SEEDS: u64 = 3750;

#[test]
fn random_faults_break_no_invariant_and_reach_every_interesting_state() {
    let mut coverage = Coverage::default();
    for seed in 0..SEEDS {
        if let Err(scenario) = judge_seed(seed, &mut coverage) {
            panic!("\n{scenario}");
        }
    }
    assert_eq!(coverage.rarer_than(10), [], "\n{coverage}");
}
