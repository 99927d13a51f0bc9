//! Groups, retention, mirrors and backups, by what a run reports of them.

mod common;

use common::{P0, run};
use isrlab_analysis::{Recovery, WriteState};
use isrlab_engine::{ConsumerIx, SECOND, TopicIx};
use serde_json::{Value, json};

const CLUSTER: &str = "duration 3m\ntopic t replicas=1,2,3 min.insync.replicas=2\nproducer app rate=10/s\n";
const MIRRORED: &str = "standby brokers=11,12,13 latency=200ms\nmirror mm\nconsumer reader group.id=g\n";

fn recovery(lines: &str) -> Recovery {
    run(&format!("{CLUSTER}{lines}")).recovery(TopicIx(0))
}

fn report(text: &str) -> Value {
    serde_json::from_str(&run(text).report().to_json()).unwrap()
}

#[test]
fn a_consumer_reads_again_after_a_crash_but_not_after_a_stop() {
    let again = |verb, settings| {
        let text = format!("{CLUSTER}consumer reader group.id=g {settings}\nat 13s {verb} reader\nat 20s start reader");
        run(&text).read_again_and_skipped(ConsumerIx(0))
    };
    assert_eq!([again("kill", ""), again("stop", "")], [(30, 0), (0, 0)]);
    assert_eq!(again("stop", "enable.auto.commit=false"), (130, 0));
    assert_eq!(again("stop", "enable.auto.commit=false auto.offset.reset=latest"), (0, 70));
}

#[test]
fn with_too_few_brokers_for_the_offsets_topic_producing_works_and_a_group_reads_nothing() {
    let text = "brokers 1\nduration 10s\ntopic t\nproducer app\nconsumer reader group.id=g\n";
    let (stuck, mended) = (report(text), report(&format!("{text}set offsets.topic.replication.factor=1")));
    assert_eq!([&stuck["producers"]["app"]["acked"], &stuck["consumers"]["reader"]["read"]], [10, 0]);
    assert!(stuck["warnings"][0].as_str().unwrap().contains("never created"));
    assert_eq!(mended["consumers"]["reader"], json!({"read": 10, "read_then_lost": 0, "read_again": 0, "skipped": 0}));
    assert_eq!(mended["partitions"], json!({"t-0": {"leader": 1, "hw": 10, "leo": 10}}));
}

#[test]
fn a_commit_below_the_minimum_is_refused_by_3_9_and_takes_effect_later_in_4_4() {
    let offset_once_repaired = |version| {
        let run = run(&format!(
            "kafka {version}\nduration 70s\ntopic t replicas=1\ntopic __consumer_offsets replicas=2,3 min.insync.replicas=2\n\
             producer app topic=t\nconsumer reader topic=t group.id=g\nat 6s stop 3\nat 30s kill reader\nat 40s start 3"
        ));
        run.last().committed_offset(ConsumerIx(0), P0).unwrap()
    };
    assert_eq!(offset_once_repaired("3.9"), 5);
    assert!(offset_once_repaired("4.4") >= 20);
}

#[test]
fn retention_as_planned_is_no_loss_and_a_mistake_is() {
    let text =
        "duration 3m\nset log.retention.check.interval.ms=20s\nproducer app\ntopic t replicas=1,2 segment.ms=10s";
    let [planned, mistaken] =
        [" retention.ms=30s", "\nat 1m set retention.ms=30s topic=t"].map(|end| run(&format!("{text}{end}")));
    for run in [&planned, &mistaken] {
        assert_eq!(run.last().log(isrlab_engine::BrokerIx(1), P0).unwrap().start_offset(), 143);
    }
    assert_eq!([planned, mistaken].map(|run| run.recovery(TopicIx(0)).lost), [0, 143]);
}

#[test]
fn retention_by_size_keeps_whole_segments_and_waits_for_no_follower_or_consumer() {
    let run = run(
        "duration 100s\nset log.retention.check.interval.ms=20s\ntopic t replicas=1,2 retention.bytes=5000 segment.bytes=1700\n\
         producer app\nconsumer reader group.id=g\nat 5s stop 2\nat 5s stop reader\nat 85s start 2,reader",
    );
    let starts =
        [0, 1].map(|broker| run.sim_at(95 * SECOND).log(isrlab_engine::BrokerIx(broker), P0).unwrap().start_offset());
    assert_eq!((starts, run.recovery(TopicIx(0)).never_read), ([50, 50], 45));
}

#[test]
fn a_healthy_run_costs_nothing() {
    assert_eq!(recovery(MIRRORED), Recovery { read_outage: Some(Default::default()), ..Recovery::default() });
}

#[test]
fn a_lost_region_costs_the_mirrors_lag_and_the_time_until_the_failover() {
    let lost = |failover: &str| recovery(&format!("{MIRRORED}at 100s poweroff region:primary\n{failover}"));
    let (stuck, moved) = (lost(""), lost("at 130s failover offsets=translated"));
    assert!((1..=6).contains(&moved.lost) && moved.lost_span < SECOND, "{moved:?}");
    assert_eq!((stuck.write_outage.length(), moved.write_outage.length().unwrap() / SECOND), (None, 30));
    // The checkpoint is that of the first minute, and without one the consumer starts over.
    assert!((400..550).contains(&moved.read_twice) && moved.never_read == 0, "{moved:?}");
    assert!(lost("at 130s failover").read_twice > 990);
}

#[test]
fn after_a_mirrors_crash_the_same_offsets_name_other_records() {
    let crash = format!("{MIRRORED}at 90s kill mm\nat 95s start mm\n");
    assert!((295..=305).contains(&recovery(&crash).duplicates));
    assert_eq!(recovery(&crash.replace("kill", "stop")).duplicates, 0);
    assert!((295..=305).contains(&recovery(&format!("{crash}at 150s failover reader offsets=same")).read_twice));
}

#[test]
fn a_mirror_outlives_a_deleted_topic_but_copies_corruption_and_bad_retention() {
    assert!(recovery(&format!("{MIRRORED}at 60s delete-topic t")).lost <= 6);
    assert_eq!(recovery(&format!("{MIRRORED}at 60s corrupt app 10s")).lost, 100);
    let mistake = "set log.retention.check.interval.ms=20s\nat 30s rate app 0/s\nat 40s set retention.ms=1s topic=t\n";
    let mirror = |setting: &str| MIRRORED.replace("mirror mm", &format!("mirror mm {setting}")) + mistake;
    assert_eq!(recovery(&mirror("sync.topic.configs.interval.seconds=60")).lost, 300);
    assert_eq!(recovery(&mirror("sync.topic.configs.enabled=false")).lost, 0);
}

#[test]
fn the_standby_has_its_own_controllers_and_its_own_minimum() {
    let run = run(&format!(
        "{CLUSTER}standby brokers=11,12 controllers=1 min.insync.replicas=2\nmirror mm\nat 10s kill controllers\nat 20s kill 11"
    ));
    let headlines: Vec<String> =
        run.story(isrlab_engine::PartitionIx(1)).into_iter().map(|beat| beat.headline).collect();
    assert!(headlines.iter().any(|it| it.starts_with("Broker 12 is elected")), "{headlines:#?}");
    assert!(
        headlines.iter().any(|it| it.contains("NotEnoughReplicas"))
            && !headlines.iter().any(|it| it.contains("no active"))
    );
}

#[test]
fn a_restore_brings_back_its_point_in_time_and_takes_as_long_as_its_bytes() {
    let restored = |backup: &str, to: &str| {
        let text = CLUSTER.replace("topic t", "topic t size=1GB");
        run(&format!("{text}backup vault {backup}\nat 100s delete-topic t\nat 110s restore vault {to}"))
            .recovery(TopicIx(0))
    };
    let (periodic, continuous) = (restored("every=1m", ""), restored("bandwidth=25MB/s", "to=90s"));
    // The fetch that is under way when a periodic copy ends brings one more record.
    assert_eq!([periodic.lost, continuous.lost, restored("", "").lost], [399, 100, 0]);
    assert_eq!(
        [periodic, continuous].map(|it| (it.write_outage.length().unwrap() / SECOND, it.lost_old_bytes)),
        [(30, 0), (50, 0)]
    );
}

#[test]
fn a_client_uses_the_one_topic_beside_the_offsets_topic() {
    let topics = ["topic t replicas=1\n", "topic __consumer_offsets replicas=2\n"];
    for [first, second] in [topics, [topics[1], topics[0]]] {
        let run = run(&format!("duration 1s\n{first}{second}producer app"));
        assert_eq!(run.spec().topics[run.spec().producers[0].topic.index()].name, "t");
    }
}

#[test]
fn a_deleted_topic_has_no_offsets_for_the_mirror_to_translate() {
    let read_twice =
        |fault| recovery(&format!("{MIRRORED}at 100s {fault}\nat 130s failover offsets=translated")).read_twice;
    assert_eq!(read_twice("delete-topic t"), read_twice("poweroff region:primary"));
}

#[test]
fn a_consumer_that_retention_overtook_is_told_with_the_deletion_of_its_place() {
    let run = run("duration 70s\nset log.retention.check.interval.ms=5s\ntopic t retention.ms=10s segment.ms=5s\n\
                   producer app\nconsumer r group.id=g\nat 10s stop r\nat 60s start r");
    let story = run.story(P0);
    let jump = story.iter().find(|beat| beat.headline.contains("jumps from offset")).unwrap();
    let seconds: Vec<_> = jump.causes.iter().map(|&cause| story[cause].at / SECOND).collect();
    assert_eq!(seconds, [10, 25]);
    assert!(run.tell().contains("38 never read"), "{}", run.tell());
}

#[test]
fn a_restore_waits_for_a_broker_and_is_no_election() {
    let text = "duration 90s\ntopic t replicas=1,2,3\nproducer app\nbackup b\nat 25s restore b\n";
    let waiting = report(&format!("{text}at 5s kill 1,2,3"));
    assert!(waiting["warnings"][0].as_str().unwrap().contains("the run ends before this restore"), "{waiting}");
    assert_eq!(report(&format!("{text}at 5s kill 1,2,3\nat 40s start 1,2,3"))["warnings"], json!([]));
    let outcome = &report(text)["outcomes"]["t"];
    assert_eq!((&outcome["isr_shrinks"], &outcome["elections"]), (&json!(0), &json!(0)));
    let errors = isrlab_scenario::parse(&format!("{text}at 30s restore b to=31s")).unwrap_err();
    assert!(errors[0].message.contains("no later than"));
}

#[test]
fn the_story_goes_on_at_the_standby_after_a_failover() {
    assert!(run(&format!("{CLUSTER}{MIRRORED}at 25s failover")).tell().contains("\nprimary.t-0\n"));
}

#[test]
fn the_writes_lane_follows_a_failover_and_waits_for_no_dead_process() {
    let states = |lines: &str| {
        let lanes = run(&format!("{CLUSTER}{MIRRORED}at 10s kill 1,2,3\n{lines}")).lanes(P0);
        [30, 60].map(|at| lanes.writes.iter().find(|span| span.to > at * SECOND).unwrap().value)
    };
    let quorum = "at 10s kill c1,c2,c3\n";
    assert_eq!(states(&format!("{quorum}at 40s failover")), [WriteState::Waiting, WriteState::OnStandby]);
    assert_eq!(states(&format!("{quorum}at 40s kill app")), [WriteState::Waiting, WriteState::Idle]);
}
