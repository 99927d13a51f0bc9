//! What holds for any scenario. `ISRLAB_CASES` asks for more seeds.

mod generate;

use std::rc::Rc;

use fastrand::Rng;
use isrlab_analysis::Runner;
use isrlab_scenario::{Override, Scenario, edit, limits, parse, parse_with, print};

/// Runs `check` on random texts that parse, and fails if too few did.
fn for_valid(usual: u64, check: impl Fn(&mut Rng, &str, Scenario)) {
    let cases = std::env::var("ISRLAB_CASES").map_or(usual, |cases| cases.parse().unwrap());
    let mut valid = 0;
    for seed in 0..cases {
        let mut rng = Rng::with_seed(seed);
        let text = generate::scenario(&mut rng);
        if let Ok(scenario) = parse(&text) {
            valid += 1;
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check(&mut rng, &text, scenario)));
            assert!(outcome.is_ok(), "seed {seed}:\n{text}");
        }
    }
    assert!(valid * 10 >= cases * 9, "only {valid} of {cases} parsed");
}

fn without_places(mut scenario: Scenario) -> Scenario {
    Rc::make_mut(&mut scenario.spec).steps.iter_mut().for_each(|step| step.line = 0);
    scenario.notes.iter_mut().for_each(|note| note.line = 0);
    scenario.expectations.iter_mut().for_each(|expectation| expectation.line = 0);
    scenario.warnings.clear();
    scenario
}

#[test]
fn print_then_parse_is_the_identity() {
    for_valid(300, |_, _, scenario| {
        assert_eq!(parse(&print(&scenario)).map(without_places), Ok(without_places(scenario)));
    });
}

#[test]
fn an_edit_and_an_override_agree() {
    for_valid(200, |rng, text, _| {
        let choices = "acks=1 rate=2/s kafka=3.9 min.insync.replicas=2 t:flush.messages=4 replication.factor=5 \
                       u:replication.factor=1 request.timeout.ms=3s replica.lag.time.max.ms=25s seed=9";
        let change: Override = generate::pick(rng, choices).parse().unwrap();
        let edited = edit::set(text, &change.key, &change.value);
        assert_eq!(edit::set(&edited, &change.key, &change.value), edited);
        assert_eq!(without_places(parse(&edited).unwrap()), without_places(parse_with(text, &[change]).unwrap()));
    });
}

#[test]
fn a_mangled_text_is_read_or_refused_at_a_real_place() {
    for_valid(300, |rng, text, _| {
        let mut chars: Vec<char> = text.chars().collect();
        for _ in 0..rng.u8(1..6) {
            let index = rng.usize(..chars.len());
            chars[index] = rng.choice(" \n\r=,/#|*-@:<.09é\u{a0}\u{feff}".chars().collect::<Vec<_>>()).unwrap();
        }
        let text = String::from_iter(chars);
        match parse(&text) {
            Ok(scenario) => assert_eq!(parse(&print(&scenario)).map(without_places), Ok(without_places(scenario))),
            Err(errors) => {
                let line = text.split('\n').nth(errors[0].line as usize - 1).unwrap();
                assert!(errors[0].column as usize <= line.chars().count() + 1, "{errors:?}");
            }
        }
        edit::clear_after(&edit::add_timed(&edit::set(&text, "replication.factor", "5"), 1, "heal"), 5_000_000);
    });
}

#[test]
fn whatever_parses_runs_to_its_end_within_its_work_and_can_be_told() {
    for_valid(60, |_, _, scenario| {
        // The estimate leaves out what only a fault sets off, such as a broker that looks for a controller.
        let work = 4 * limits::work(&scenario.spec) + 400_000;
        let mut runner = Runner::once(Rc::new(scenario));
        assert!(runner.advance(work), "still at {} µs", runner.progress());
        let run = runner.finish();
        assert!(run.tell().contains("At the end") && run.report().to_json().contains("\"changes\""));
    });
}
