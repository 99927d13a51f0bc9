//! Moves, procedures and the faults that slow things down, by what a run reports of them.

mod common;

use common::{P0, run};
use isrlab_analysis::{BeatKind, Run};
use isrlab_engine::{Event, Metric, Node, SECOND, Status};
use isrlab_scenario::{names, parse};

const FOUR: &str = "brokers 1 2 3 4\nproducer app\n";

/// Each change as `SECONDS leader isr replicas`.
fn changes(run: &Run) -> Vec<String> {
    let spec = run.spec();
    let change = |(at, event): &(i64, Event)| match event {
        Event::PartitionChanged(it) => {
            let [leader, isr] = [it.new.leader.as_slice(), &it.new.isr].map(|list| names::brokers(spec, list));
            Some(format!("{} {leader} {isr} {}", at / SECOND, names::assignment(spec, &it.replicas)))
        }
        _ => None,
    };
    run.events.iter().filter_map(change).collect()
}

fn warnings(text: &str) -> Vec<String> {
    run(text).report().warnings.iter().map(|warning| warning.message.clone()).collect()
}

#[test]
fn a_dead_replica_that_stays_blocks_a_move_by_release() {
    let ends = |version, target| {
        let text = format!("kafka {version}\n{FOUR}topic t replicas=1,2,3\nat 1s kill 2\nat 20s reassign t-0 {target}");
        run(&text).last().metrics()[Metric::ReassigningPartitions] == 0
    };
    assert_eq!(["3.6", "3.9", "4.4"].map(|version| ends(version, "1,2,4")), [true, false, true]);
    assert_eq!(["3.6", "3.9", "4.4"].map(|version| ends(version, "1,2")), [true, false, false]);
}

#[test]
fn a_cancel_keeps_the_new_order_and_a_healthy_move_is_not_under_replicated() {
    let run =
        run(&format!("{FOUR}topic t replicas=1,2,3 size=10GB\nat 1s reassign t-0 4,2,3\nat 10s reassign t-0 cancel"));
    assert_eq!(changes(&run), ["1 1 1,2,3 4,2,3,1", "10 1 1,2,3 2,3,1"]);
    let metrics = run.sim_at(5 * SECOND).metrics();
    assert_eq!([metrics[Metric::UnderReplicatedPartitions], metrics[Metric::ReassigningPartitions]], [0, 1]);
    assert!((300_000_000..400_000_000).contains(&metrics[Metric::ReassignmentBytesInPerSec]));
}

#[test]
fn a_throttle_outlives_its_move_and_holds_back_a_wiped_replica() {
    let text = format!(
        "duration 100s\n{FOUR}topic t replicas=1,2,3 size=100MB\nat 1s replace 3 4 throttle=5MB/s\n\
         at 30s stop 4\nat 40s wipe 4\nat 40s start 4\n"
    );
    let rejoined = |text: &str| changes(&run(text)).last().unwrap().split(' ').next().unwrap().parse::<u32>().unwrap();
    assert!((58..66).contains(&rejoined(&text)), "{:?}", changes(&run(&text)));
    assert!(rejoined(&(text + "at 29s throttle off")) < 45);
}

#[test]
fn draining_keeps_each_partition_on_as_many_racks_and_filling_evens_the_load() {
    let brokers =
        "broker 1 rack=a\nbroker 2 rack=b\nbroker 3 rack=c\nbroker 4 rack=a\nbroker 5 rack=b\nbroker 6 rack=c\n";
    let held = |line: &str| {
        let run = run(&format!("{brokers}topic t partitions=12 replication.factor=3\n{line}"));
        let lists = run.spec().partitions_in(Default::default()).map(|it| run.last().metadata().replicas(it).to_vec());
        let mut held = [0; 6];
        for list in lists {
            assert_eq!(list.iter().fold(0, |racks, broker| racks | 1 << (broker.index() % 3)), 0b111);
            list.iter().for_each(|broker| held[broker.index()] += 1);
        }
        held
    };
    assert_eq!(held("at 1s drain 1"), [0, 6, 6, 12, 6, 6]);
    assert_eq!(held("at 1s drain 1\nat 10s fill 1"), [6; 6]);
}

#[test]
fn a_rolling_restart_that_waits_never_goes_below_the_minimum_and_a_hasty_one_does() {
    let text = "duration 4m\nstartup 20s\ntopic t replicas=1,2,3 min.insync.replicas=2\nproducer app retries=0\n";
    let refused = |line: &str| {
        let run = run(&format!("{text}{line}"));
        let is_stop = |(_, event): &&(i64, Event)| {
            matches!(event, Event::Process { node: Node::Broker(_), status: Status::Stopped })
        };
        assert_eq!(run.events.iter().filter(is_stop).count(), 3);
        assert!(run.story(P0).iter().any(|beat| beat.headline == "The rolling restart is done."));
        run.story(P0).iter().any(|beat| beat.headline.contains("NotEnoughReplicas"))
    };
    assert_eq!(["at 5s rolling-restart", "at 5s rolling-restart gap=5s"].map(refused), [false, true]);
}

#[test]
fn each_slow_fault_shrinks_the_isr_and_is_named_as_the_cause() {
    let text = "duration 2m\nset replica.lag.time.max.ms=5s\ntopic t replicas=1,2,3\nproducer app rate=1MB/s record.size=10KB acks=1\n";
    for fault in [
        "slow-leader 1 4s",
        "loss 1 3 50%",
        "limit 3 network=300KB/s",
        "limit 3 disk=300KB/s",
        "pause 3 for 8s every 1m",
    ] {
        let story = run(&format!("{text}at 10s {fault}")).story(P0);
        let shrink = story.iter().find(|beat| beat.kind == BeatKind::Shrink);
        assert_eq!(shrink.map(|beat| &beat.cause_lines[..]), Some(&[5][..]), "{fault}");
    }
    assert!(changes(&run(text)).is_empty());
}

#[test]
fn a_brokers_network_is_shared_by_all_its_followers() {
    let text = "duration 2m\nset replica.lag.time.max.ms=5s\ncapacity network=1.5MB/s\nproducer app rate=1MB/s record.size=10KB acks=1\n";
    let shrinks = |replicas| !changes(&run(&format!("{text}topic t replicas={replicas}"))).is_empty();
    assert_eq!(["1,2", "1,2,3"].map(shrinks), [false, true]);
}

#[test]
fn a_repeating_fault_is_spelled_out_with_lengths_from_its_range() {
    let spec = parse("duration 10m\ntopic t\nat 30s pause 2 for 2s..20s every 1m").unwrap().spec;
    let (starts, lengths): (Vec<_>, Vec<_>) =
        spec.steps.chunks(2).map(|pair| (pair[0].at / SECOND, pair[1].at - pair[0].at)).unzip();
    assert_eq!(starts, (0..10).map(|turn| 30 + 60 * turn).collect::<Vec<_>>());
    assert!(lengths.iter().all(|length| (2 * SECOND..=20 * SECOND).contains(length)) && lengths[0] != lengths[1]);
}

#[test]
fn lines_that_can_do_nothing_say_why() {
    for (line, why) in [
        ("slow 1 3/s", "broker 1 follows no partition"),
        ("reassign t-0 cancel", "NO_REASSIGNMENT_IN_PROGRESS"),
        ("throttle 1MB/s", "no broker has a throttle"),
        ("drain 1", "no replica that could be moved"),
    ] {
        let found = warnings(&format!("topic t replicas=1,2,3\nat 1s {line}"));
        assert!(found.len() == 1 && found[0].contains(why), "{line}: {found:?}");
    }
    assert!(warnings("topic t replicas=1,2,3\nat 1s slow 2 3/s").is_empty());
}

#[test]
fn a_removed_replica_that_stays_in_the_elr_is_not_called_complete() {
    let text = "brokers 1 2\nproducer app\ntopic t replicas=1,2 min.insync.replicas=2\n\
                at 2s reassign t-0 1\nat 6s stop 1\nat 10s stop 2\nat 20s reassign t-0 1,2\nat 22s start 2";
    let story = run(text).story(P0);
    let election = story.iter().find(|beat| beat.kind == BeatKind::Election).unwrap();
    assert!(election.detail.contains("whatever the new replica lacks is given up"), "{}", election.detail);
    let loss = story.iter().find(|beat| beat.kind == BeatKind::Loss).unwrap();
    assert_eq!(loss.at, election.at);
    assert!(loss.detail.contains("The new leader's log does not have them"), "{}", loss.detail);
}

#[test]
fn a_procedure_that_the_run_cuts_short_is_a_warning() {
    let count = |lines| {
        let found = warnings(&format!("topic t replicas=1,2,3 size=10GB\nbackup b\n{lines}"));
        found.iter().filter(|it| it.starts_with("the run ends before")).count()
    };
    assert_eq!(count("duration 3m\nat 1s rolling-restart"), 0);
    assert_eq!(count("duration 20s\nat 1s rolling-restart"), 1);
    assert_eq!(count("duration 3m\nat 1s rolling-restart\nat 5s kill 3"), 1);
    assert_eq!(count("duration 20s\nat 1s restore b"), 1);
    assert_eq!(count("duration 4m\nat 1s restore b\nat 2s restore b"), 0);
}

#[test]
fn deleting_a_topic_ends_its_move_where_it_began() {
    let text = format!("{FOUR}topic t replicas=1,2,3 size=1GB\nat 5s reassign t-0 1,2,4 throttle=1MB/s\n");
    assert!(run(&text).tell().contains("its move has not ended"));
    let run = run(&format!("{text}at 10s delete-topic t\nat 15s create-topic t"));
    assert_eq!(changes(&run).last().unwrap(), "15 1 1,2,3 1,2,3");
    let gone = run.story(P0).into_iter().find(|beat| beat.headline.contains("is gone")).unwrap();
    assert_eq!(gone.cause_lines, [5]);
}

#[test]
fn a_rolling_restart_that_never_begins_names_what_it_waits_for() {
    let found = warnings("duration 1m\ntopic t replicas=1,2/2,3\nat 1s stop 3\nat 5s rolling-restart");
    assert!(found[0].starts_with("this rolling restart never stops a broker: it waits for t-1,"), "{found:?}");
}

#[test]
fn a_topic_with_no_writes_is_named() {
    let run = run("duration 5s\ntopic a\ntopic b\ntopic c\nproducer p topic=a\nproducer idle topic=c rate=0/s");
    assert_eq!(run.unwritten_topics().iter().map(|topic| topic.index()).collect::<Vec<_>>(), [1, 2]);
}
