//! The counts of a run with a standby or a backup are those of its applications.

use std::rc::Rc;

use isrlab_analysis::Run;
use isrlab_engine::{PartitionIx, ProducerIx, SECOND, TopicIx};

fn play(script: &str) -> Run {
    let text = format!("duration 30s\ntopic orders replicas=1,2,3\nproducer app rate=5/s\n{script}");
    Run::once(Rc::new(isrlab_scenario::parse(&text).unwrap()))
}

#[test]
fn copies_are_not_counted_and_what_the_standby_has_is_not_lost() {
    let run = play("standby brokers=11,12\nmirror mm\nat 18s kill mm\nat 20s poweroff region:primary");
    let (counts, own) = (run.counts_at(run.end()), run.ledger.totals(ProducerIx(0)));
    assert_eq!((counts.sent, counts.acked), (own.sent, own.acked));
    assert!(own.lost > 90 && (8..=12).contains(&counts.lost), "{counts:?}");
    let lane = run.story_and_lanes(PartitionIx(0)).1.lost;
    assert!(lane.len() == 1 && lane[0].from > 17 * SECOND, "the timeline marks only what the standby lacks");
    assert_eq!((counts.lost, run.counts_at(19 * SECOND).lost), (run.recovery(TopicIx(0)).lost, 0));
}

#[test]
fn a_deleted_topic_and_corrupt_records_are_lost_from_when_it_happened() {
    let lost = |run: &Run| [9, 11, 30].map(|second| run.counts_at(second * SECOND).lost);
    assert_eq!(lost(&play("at 10s delete-topic orders")), [0, 50, 50]);
    assert_eq!(lost(&play("at 10s corrupt app 2s")), [0, 5, 10]);
    assert_eq!(lost(&play("backup vault\nat 10s delete-topic orders\nat 12s restore vault")), [0, 0, 0]);
    assert!(!play("at 10s kill 1,2,3").goes_beyond_replication());
}

#[test]
fn the_records_of_a_dead_producer_wait_no_longer() {
    let run =
        play("at 8s cut app *\nat 10s kill app\nat 12s start app\nat 14s kill app\nat 16s heal\nat 18s start app");
    assert_eq!([9, 11, 15, 30].map(|second| run.counts_at(second * SECOND).waiting), [5, 0, 0, 0]);
    assert!(run.ledger.totals(ProducerIx(0)).pending() > 10);
}
