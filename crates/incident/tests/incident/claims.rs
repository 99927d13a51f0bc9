//! Nothing is said that the given lines do not show.

use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_incident::replay::Replay;
use isrlab_incident::{Incident, Preface, read, write_logs};

use crate::{example, incident, log};

/// The leader, broker 3, is frozen for 11 s and later for 17 s, under a producer with acks=1.
const FROZEN: &str = include_str!("../recorded/freezes-broker-3.log");
const ITS_CONTROLLER: &str = include_str!("../recorded/freezes-controller.log");

fn frozen_with_controller() -> Replay {
    let logs = read(&[("broker.log", FROZEN.as_bytes()), ("controller.log", ITS_CONTROLLER.as_bytes())]);
    Replay::new(&Incident::new(logs.unwrap())).unwrap()
}

fn written(scenario: &str) -> String {
    write_logs(&Run::once(Rc::new(isrlab_scenario::parse(scenario).unwrap())), 1_773_050_655_000)
}

fn played(scenario: &str) -> Incident {
    incident(&written(scenario))
}

fn only_lines(text: &str, is_kept: impl Fn(&str) -> bool) -> Incident {
    incident(&text.split_inclusive('\n').filter(|line| is_kept(line)).collect::<String>())
}

fn faults(replay: &Replay) -> Vec<&str> {
    replay.faults.iter().map(|it| it.text.split(',').next().unwrap()).collect()
}

#[test]
fn without_the_controllers_log_no_reason_tells_of_heartbeats() {
    for text in [include_str!("../recorded/cuts-broker-1.log"), include_str!("../recorded/cuts-broker-3.log")] {
        let replay = Replay::new(&incident(text)).unwrap();
        let reasons: Vec<&str> =
            replay.faults.iter().filter(|it| it.basis.name() == "inferred").map(|it| &*it.reason).collect();
        assert!(reasons.len() >= 2, "{reasons:?}");
        for reason in reasons {
            assert!(!reason.contains("heartbeats") && !reason.contains("heard"), "{reason}");
            assert!(reason.contains("These logs cannot tell") && reason.contains("controller"), "{reason}");
        }
    }
}

#[test]
fn the_longest_stall_is_told_with_its_own_time() {
    let findings = incident(FROZEN).findings;
    let text = &findings.iter().find(|it| it.code == "stalled").unwrap().text;
    assert!(text.contains("up to 17.2 s") && text.ends_with("before 12:03:23."), "{text}");
}

#[test]
fn an_election_is_inferred_only_towards_the_preferred_replica_and_with_no_fault_to_explain_it() {
    assert_eq!(faults(&Replay::new(&incident(FROZEN)).unwrap()), ["Broker 3 freezes"; 2]);
    let asked =
        played("duration 40s\ntopic t replicas=1,2,3\nat 3s stop 1\nat 10s start 1\nat 25s elect preferred t-0");
    assert_eq!(faults(&Replay::new(&asked).unwrap()), ["Broker 1 shuts down", "An election changes the leader of t-0"]);
}

#[test]
fn a_freeze_that_both_the_broker_and_the_controller_show_is_one_fault() {
    let replay = frozen_with_controller();
    assert_eq!(faults(&replay), ["Broker 3 freezes"; 2]);
    assert!(replay.agrees() && replay.faults[0].until.unwrap() < replay.faults[1].at);
}

#[test]
fn a_truncation_that_the_replay_does_not_match_is_a_difference() {
    let replay = frozen_with_controller();
    let start = "t-0 at 12:02:56: broker 3 truncates 45 offsets in the logs, and ";
    assert!(replay.differences().iter().any(|it| it.starts_with(start)), "{:?}", replay.differences());
    let verdict = replay.verdict();
    assert!(verdict.contains("differs in 1 truncation") && !verdict.contains("the incident"), "{verdict}");
    assert!(replay.agrees() && !replay.is_unqualified());
    assert!(replay.what_ifs.iter().any(|it| it.key == "acks"));
}

#[test]
fn the_common_factor_says_which_shrinks_it_leaves_out() {
    let common =
        |incident: Incident| incident.findings.into_iter().find(|it| it.code.starts_with("common")).unwrap().text;
    assert_eq!(
        common(played("duration 30s\ntopic t replicas=1,2,3/2,3,1\nat 3s stop 3\nat 8s kill 1")),
        "Apart from 2 shrinks for a controlled shutdown, every shrink drops broker 1 (2 shrinks), so suspect broker 1."
    );
    let text = common(incident(&log(&[
        "1 [Partition a-0 broker=1] Shrinking ISR from 1,2,3 to 1,2",
        "2 [Partition a-1 broker=2] Shrinking ISR from 2,3,1 to 2,1",
        "3 [Partition a-2 broker=1] ISR updated to 1,2 and version updated to 1",
        "9 [Partition a-2 broker=1] ISR updated to 1 and version updated to 4",
    ])));
    assert!(
        text.starts_with("Apart from 1 shrink whose own lines are missing, every proposed shrink drops broker 3"),
        "{text}"
    );
}

#[test]
fn a_proposed_shrink_is_not_weighed_with_committed_ones() {
    let shrink = |second: u32, leader: u32, dropped: u32| {
        format!(
            "{second} [Partition a-{second} broker={leader}] Shrinking ISR from {leader},{dropped} to {leader}. Leader: \
             (highWatermark: 5, endOffset: 6). Out of sync replicas: (brokerId: {dropped}, endOffset: 5)."
        )
    };
    let committed = |second: u32, leader: u32| {
        format!("{second} [Partition a-{second} broker={leader}] ISR updated to {leader} and version updated to 2")
    };
    let common = |lines: &[&str]| {
        incident(&log(lines)).findings.into_iter().find(|it| it.code.starts_with("common")).map(|it| it.text)
    };
    let (first, second) = (shrink(1, 1, 3), shrink(2, 2, 3));
    assert_eq!(
        common(&[&first, &committed(1, 1), &second, &committed(2, 2), &shrink(3, 4, 5)]).unwrap(),
        "Apart from 1 shrink that no line shows to be committed, every shrink drops broker 3 (2 shrinks), so suspect broker 3."
    );
    assert_eq!(common(&[&first, &committed(1, 1), &second]), None);
    assert_eq!(
        common(&[&first, &second]).unwrap(),
        "Every proposed shrink drops broker 3 (2 unconfirmed proposals), so suspect broker 3."
    );
}

#[test]
fn with_only_the_leaders_log_no_headline_tells_one_kind_of_fault_from_another() {
    for (fault, cure) in [("stop", "start"), ("kill", "start"), ("pause", "resume"), ("cut 1", "heal 1")] {
        let scenario = format!(
            "duration 50s\nset replica.lag.time.max.ms=12s\ntopic t replicas=1,2,3\nproducer app\nat 5s {fault} 3\nat 30s {cure} 3"
        );
        let alone =
            only_lines(&written(&scenario), |line| line.contains("broker=1]") || line.contains("[Broker id=1]"));
        let replay = Replay::new(&alone).unwrap();
        let expected = if fault == "cut 1" { "Broker 3 falls behind broker 1" } else { "Broker 3 drops out" };
        assert_eq!(faults(&replay), [expected], "{fault}");
    }
}

#[test]
fn a_truncation_of_the_replay_alone_is_a_difference_where_a_log_would_show_it() {
    let has_extra =
        |replay: &Replay| replay.differences().iter().any(|it| it.contains("only in the replay: broker 1 truncates"));
    let mut logs = example().logs;
    logs.events.retain(|event| event.kind() != "truncation");
    let replay = Replay::new(&Incident::new(logs.clone())).unwrap();
    assert!(has_extra(&replay) && replay.agrees() && !replay.is_unqualified(), "{:?}", replay.differences());
    logs.nodes.entry(1).and_modify(|coverage| coverage.span = coverage.span.map(|(from, _)| (from, from + 10_000)));
    assert!(!has_extra(&Replay::new(&Incident::new(logs)).unwrap()));
}

#[test]
fn the_whole_of_the_logs_is_not_called_a_stretch_of_them() {
    let replay = Replay::new(&incident(FROZEN)).unwrap();
    assert!(!replay.assumptions.iter().any(|it| it.contains("not all of the logs")), "{:?}", replay.assumptions);
}

#[test]
fn logs_that_cannot_show_harm_give_no_all_clear() {
    let harmless = written("duration 20s\ntopic t replicas=1,2,3 min.insync.replicas=1\nat 5s stop 3\nat 10s start 3");
    assert_eq!(incident(&harmless).preface(), Some(Preface::Harmless));
    assert_eq!(example().preface(), None);
    let Some(Preface::Incomplete(why)) = incident(ITS_CONTROLLER).preface() else { panic!("an all-clear") };
    assert!(why.contains("cannot rule them out: they lack the logs of brokers 1, 2 and 3"), "{why}");
}

#[test]
fn what_is_past_the_most_events_is_told_and_not_taken_for_covered() {
    let short = "1 [Partition a-0 broker=1] ISR updated to 1 (under-min-isr) and version updated to 2";
    let back = "50 [Partition a-0 broker=1] ISR updated to 1,2 and version updated to 3";
    let incident =
        incident(&[log(&[short]), log(&["3 : changing 1 partition(s)"]).repeat(199_999), log(&[back])].concat());
    assert_eq!((incident.logs.events.len(), incident.logs.dropped), (200_000, 1));
    assert!(incident.findings[0].text.contains("for at least 2.0 s"), "{}", incident.findings[0].text);
    let report = isrlab_incident::show::report(&incident, &Err(isrlab_incident::replay::NoReplay::NoChange));
    assert!(report.contains("Findings\n  These logs hold more than 200,000 events"), "{report}");
}
