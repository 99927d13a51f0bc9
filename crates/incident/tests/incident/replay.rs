//! The round trip: a random scenario, the log lines of its run, their history, and its replay.

use std::collections::BTreeMap;
use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_engine::Event;
use isrlab_incident::replay::{Basis, NoReplay, Replay};
use isrlab_incident::{Incident, write_logs};
use isrlab_scenario::{names, parse};

use crate::{example, incident, log};

const ZERO: i64 = 1_773_050_655_000;

/// For each partition, its changes as the time, the leader, its epoch and the ISR.
type Changes = BTreeMap<String, Vec<(i64, i32, i64, Vec<i32>)>>;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ISRLAB_CASES").map_or(25, |cases| cases.parse().unwrap())
}

/// Faults that overlap, 3 to 11 s apart.
fn scenario(seed: u64) -> String {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut text = format!(
        "kafka {}\nseed {}\nduration 70s\ncontrollers 1\nset replica.lag.time.max.ms={}s\ntopic t replicas={} \
         min.insync.replicas={} unclean.leader.election.enable={}\nproducer app rate=4/s acks={}\n",
        ["4.4", "4.4", "3.9", "3.6"][below(4)],
        seed + 100,
        [4, 6, 10][below(3)],
        ["1,2,3", "3,1,2", "1,3,2/2,1,3", "2,1/3,2"][below(4)],
        1 + below(2),
        below(3) == 0,
        ["all", "1"][below(2)],
    );
    let (mut cures, mut now) = ([const { None }; 3], 4);
    while now < 45 {
        let broker = 1 + below(3);
        let (fault, cure) = match below(7) {
            kind @ 0..3 => (format!("{} {broker}", ["stop", "kill", "poweroff"][kind]), format!("start {broker}")),
            3 => (format!("pause {broker}"), format!("resume {broker}")),
            kind => {
                let other = [(broker % 3 + 1).to_string(), "controllers".into(), "*".into()][kind - 4].clone();
                (format!("cut {broker} {other}"), format!("heal {broker} {other}"))
            }
        };
        let line = cures[broker - 1].take().unwrap_or_else(|| {
            cures[broker - 1] = Some(cure);
            fault
        });
        text += &format!("at {now}s {line}\n");
        now += 3 + below(9);
    }
    text
}

fn run(text: &str) -> Run {
    Run::once(Rc::new(parse(text).unwrap()))
}

fn committed(run: &Run) -> Changes {
    let (spec, mut changes) = (run.spec(), Changes::new());
    let id = |broker: &isrlab_engine::BrokerIx| spec.brokers[broker.index()].id as i32;
    for (at, event) in &run.events {
        let Event::PartitionChanged(change) = event else { continue };
        let [old, new] = [&change.old, &change.new].map(|state| {
            let mut isr: Vec<i32> = state.isr.iter().map(id).collect();
            isr.sort_unstable();
            (ZERO + at / 1000, state.leader.as_ref().map_or(-1, id), i64::from(state.leader_epoch), isr)
        });
        if old != new {
            changes.entry(names::partition(spec, change.partition)).or_default().push(new);
        }
    }
    changes
}

fn recovered(incident: &Incident) -> Changes {
    let changes = incident.histories.iter().map(|history| {
        let later = history.changes().into_iter().skip(1).map(|state| (state.at, state.seen.clone()));
        let later = later.map(|(at, seen)| (at, seen.leader.unwrap(), seen.leader_epoch.unwrap(), seen.isr.unwrap()));
        (history.name.clone(), later.collect::<Vec<_>>())
    });
    changes.filter(|(_, changes)| !changes.is_empty()).collect()
}

fn leaders_and_isrs(changes: Changes) -> Vec<(String, i32, Vec<i32>)> {
    let own = |(name, changes): (String, Vec<_>)| {
        changes.into_iter().map(move |(_, leader, _, isr)| (name.clone(), leader, isr))
    };
    changes.into_iter().flat_map(own).collect()
}

#[test]
fn the_lines_of_a_run_give_its_history_back() {
    let mut total = 0;
    for seed in seeds() {
        let run = run(&scenario(seed));
        let (mut truth, mut read) = (committed(&run), recovered(&incident(&write_logs(&run, ZERO))));
        for (truth, read) in truth.values_mut().flatten().zip(read.values_mut().flatten()) {
            // A replica logs a change a moment after it is committed.
            read.0 = if (read.0 - truth.0).abs() <= 600 { truth.0 } else { read.0 };
            total += 1;
        }
        assert_eq!(read, truth, "{}", scenario(seed));
    }
    assert!(total > 100, "{total}");
}

#[test]
fn four_in_five_replays_have_the_same_leaders_and_isrs_and_each_knows_whether_it_has() {
    let (mut agreed, mut tried) = (0, 0);
    for seed in seeds() {
        let original = run(&scenario(seed));
        let truth = leaders_and_isrs(committed(&original));
        if truth.is_empty() {
            continue;
        }
        let replay = Replay::new(&incident(&write_logs(&original, ZERO))).unwrap();
        let is_same = leaders_and_isrs(committed(&run(&replay.scenario))) == truth;
        assert_eq!(replay.agrees(), is_same, "{}\n{}", scenario(seed), replay.scenario);
        assert!(is_same || replay.differences().iter().any(|text| text.contains("only in")));
        if !is_same {
            println!("{}\n{}{:#?}", scenario(seed), replay.scenario, replay.differences());
        }
        (agreed, tried) = (agreed + usize::from(is_same), tried + 1);
    }
    println!("{agreed} of {tried} agree");
    assert!(tried > 20 && agreed * 5 >= tried * 4);
}

#[test]
fn the_example_replays_with_the_faults_that_were_played_on_real_kafka() {
    let replay = Replay::new(&example()).unwrap();
    assert!(replay.agrees(), "{:?}", replay.differences());
    let faults: Vec<_> = replay.faults.iter().map(|it| (it.text.split(',').next().unwrap(), it.basis)).collect();
    assert_eq!(faults[0], ("Broker 3 shuts down", Basis::Logged));
    assert!(faults[1].0.contains("falls behind broker"), "{faults:?}");
    assert_eq!(faults[2..], [("Broker 1 crashes", Basis::Inferred)]);
}

#[test]
fn where_a_crash_looks_like_a_freeze_the_replay_says_so() {
    let logs = write_logs(&run("duration 30s\ntopic t replicas=1,2,3\nat 5s pause 3"), ZERO);
    let replay = Replay::new(&incident(&logs)).unwrap();
    assert!(replay.faults[0].reason.contains("cannot tell a crash from a freeze or a cut"));
    assert_eq!(replay.faults[0].text, "Broker 3 falls silent");
    assert!(replay.faults[0].reason.contains("The replay plays it as a "));
}

#[test]
fn logs_from_the_zookeeper_era_have_a_history_and_no_replay() {
    let incident = incident(&log(&["1 [Partition a-0 broker=1] Expanding ISR from 1 to 1,2"]));
    assert_eq!(incident.histories[0].changes().len(), 2);
    assert_eq!(Replay::new(&incident).err(), Some(NoReplay::ZooKeeper));
}

#[test]
fn without_the_controllers_log_no_clean_election_is_called_unclean() {
    for seed in seeds() {
        let run = run(&scenario(seed));
        let is_unclean = |(_, event): &&(_, Event)| {
            let Event::PartitionChanged(change) = event else { return false };
            change.new.leader.is_some_and(|leader| change.old.isr.iter().all(|member| *member != leader))
        };
        let logs = write_logs(&run, ZERO);
        let of_brokers: String = logs.split_inclusive('\n').filter(|line| !line.contains("QuorumController")).collect();
        let called = incident(&of_brokers).findings.iter().filter(|it| it.code == "unclean_election").count();
        assert!(called <= run.events.iter().filter(is_unclean).count(), "seed {seed}");
    }
}
