//! The figures of a comparison, and sweeps.

mod common;

use common::{P0, TOO_FEW, UNCLEAN, run};
use isrlab_analysis::comparison::{Sweep, SweepPlan, differences};
use isrlab_engine::SECOND;
use isrlab_scenario::{Override, parse, parse_with, rerun_text};

fn settings(words: &str) -> Vec<Override> {
    words.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

fn sweep(text: &str, side_b: &str, key: &str, values: &[&str]) -> Sweep {
    let mut sweep = Sweep::new(SweepPlan {
        text: text.into(),
        sides: vec![Vec::new(), settings(side_b)],
        keys: vec![key.into()],
        values: values.iter().map(|&value| value.into()).collect(),
        partition: "orders-0".into(),
    });
    while !sweep.advance(100) {}
    sweep
}

#[test]
fn time_without_writes_stops_with_the_outage_when_the_producer_is_idle() {
    let busy = "duration 60s\ntopic orders replicas=1\nproducer app\nat 20s stop 1\nat 22s start 1\n";
    let seconds = |more: &str| (run(&format!("{busy}{more}")).score(P0).without_writes + SECOND / 2) / SECOND;
    let leaderless = run(busy)
        .events
        .iter()
        .filter(|(_, event)| matches!(event, isrlab_engine::Event::PartitionChanged(_)))
        .map(|(at, _)| *at)
        .collect::<Vec<_>>();
    let leaderless = (leaderless[leaderless.len() - 1] - leaderless[0] + SECOND / 2) / SECOND;
    assert_eq!(seconds("at 5s rate app 0/s"), leaderless);
    assert_eq!(seconds("at 5s rate app 0/s\nat 50s rate app 1/s"), leaderless);
    assert!((leaderless..leaderless + 3).contains(&seconds("")));
}

#[test]
fn waiting_for_an_eligible_leader_takes_longer_than_electing_the_last_replica() {
    let lesson = include_str!("../../../lessons/last-replica.isr");
    let (old, new) = (run(lesson).score(P0), run(&rerun_text(lesson, 0).unwrap()).score(P0));
    assert!(new.without_writes > old.without_writes + 10 * SECOND, "{old:?} {new:?}");
}

#[test]
fn shrinks_and_elections_are_counted() {
    let counts = |text| [run(text).score(P0)].map(|score| (score.isr_shrinks, score.elections));
    assert_eq!(counts(TOO_FEW), [(2, 0)]);
    assert_eq!(counts("topic orders replicas=1,2,3\nat 1s stop 1"), [(1, 1)]);
}

#[test]
fn both_sides_state_only_what_differs() {
    let differ = |words| {
        let (a, b) = (parse(UNCLEAN).unwrap(), parse_with(UNCLEAN, &settings(words)).unwrap());
        differences(&a.spec, &b.spec, &settings(words)).map(|side| side.join(" "))
    };
    assert_eq!(
        differ("acks=-1 broker.session.timeout.ms=3000"),
        ["9s", "3s"].map(|it| format!("broker.session.timeout.ms={it}"))
    );
    assert_eq!(differ("replicas=2,1"), ["replicas as written", "replicas=2,1"]);
    assert_eq!(differ("segment.jitter.ms=1"), ["", ""]);
}

#[test]
fn a_longer_session_is_a_longer_outage_after_a_crash() {
    let text = "duration 60s\ntopic orders replicas=1,2,3\nproducer app\nat 5s kill 1";
    let sweep = sweep(text, "acks=1", "broker.session.timeout.ms", &["5s", "soon", "20s"]);
    let outage = |value| sweep.outcome(value, 0).unwrap().as_ref().unwrap().without_writes;
    // The last heartbeat is up to 2 s before the crash, and the producer backs off for up to a second at a time.
    for (value, session) in [(0, 5 * SECOND), (2, 20 * SECOND)] {
        assert!((outage(value) - session).abs() <= 2 * SECOND, "{}", outage(value));
    }
    assert!(sweep.outcome(1, 1).unwrap().as_ref().unwrap_err().contains("`soon`"));
    assert_eq!(sweep.progress(), (6, 6));
}

#[test]
fn sides_that_differ_only_in_the_swept_key_are_one() {
    assert_eq!(sweep(UNCLEAN, "acks=1", "acks", &["1", "all"]).progress(), (2, 2));
}
