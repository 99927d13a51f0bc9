mod common;

use std::collections::HashMap;
use std::rc::Rc;

use common::{P0, TOO_FEW, UNCLEAN, corpus, run};
use isrlab_analysis::{Cursor, Fate, Runner};
use isrlab_engine::{PartitionIx, ProducerIx, SECOND};
use serde_json::{Value, json};

fn report(text: &str) -> Value {
    serde_json::from_str(&run(text).report().to_json()).unwrap()
}

#[test]
fn a_failed_expectation_gives_the_actual_values() {
    let report = report(&format!("{TOO_FEW}at 25s expect orders-0 isr=2,1\nat 25s expect app failed=0 lost=1"));
    let expected = json!([{"line": 8, "ok": true}, {"line": 9, "ok": false, "actual": "failed=0 lost=0"}]);
    assert_eq!(report["expectations"], expected);
}

#[test]
fn a_line_that_changes_nothing_is_a_warning() {
    let warnings = &report("topic t replicas=1\nat 1s start 1")["warnings"];
    assert_eq!(warnings, &json!(["2:1: this line changes nothing: broker 1 is running"]));
}

#[test]
fn the_running_totals_equal_a_count_of_the_final_logs() {
    let (mut losses, mut duplicates) = (0, 0);
    for (name, run) in corpus() {
        let (sim, mut copies) = (run.last(), HashMap::new());
        for partition in (0..run.spec().partitions.len()).map(PartitionIx::new) {
            // A deleted topic has no log, and a group's commits are nobody's records.
            let batches =
                sim.log(sim.last_leader(partition), partition).into_iter().flat_map(|log| log.batches_from(0));
            for batch in batches.filter(|it| it.batch.commit.is_none()) {
                batch
                    .batch
                    .records
                    .iter()
                    .for_each(|&id| *copies.entry((batch.batch.producer, id)).or_insert(0u64) += 1);
            }
        }
        for producer in (0..run.spec().producers.len()).map(ProducerIx::new) {
            let records = (0..).zip(run.ledger.records_by(producer));
            let acked = records.filter(|(_, record)| record.fate == Fate::Acked && !record.deleted);
            let lost = acked.filter(|(id, _)| !copies.contains_key(&(producer, *id))).count() as u64;
            let extra: u64 = copies.iter().filter(|((by, _), _)| *by == producer).map(|(_, count)| count - 1).sum();
            let totals = run.ledger.totals(producer);
            assert_eq!((totals.lost, totals.duplicates), (lost, extra), "{name}");
            (losses, duplicates) = (losses + lost, duplicates + extra);
        }
    }
    assert!(losses > 0 && duplicates > 0);
}

#[test]
fn records_are_lost_at_the_election_and_a_consumer_had_read_them() {
    let run = run(UNCLEAN);
    assert_eq!([29, 40].map(|seconds| run.counts_at(seconds * SECOND).lost), [0, 10]);
    assert!(run.ledger.lost().iter().map(|(_, name)| name.id).eq(5..15));
    assert_eq!(report(UNCLEAN)["consumers"]["reader"]["read_then_lost"], 10);
}

#[test]
fn a_dead_leaders_page_cache_is_no_loss_while_followers_have_the_records() {
    let run = run("duration 60s\ntopic t replicas=1,2,3\nproducer app\nat 10s poweroff 1");
    assert!((0..=60).all(|seconds| run.counts_at(seconds * SECOND).lost == 0));
}

#[test]
fn deleted_records_are_not_lost_when_a_stale_replica_takes_over() {
    let report = report(&format!("{UNCLEAN}at 12s delete-records orders-0"));
    assert_eq!(report["producers"]["app"]["lost"], 3);
}

#[test]
fn slices_and_checkpoints_change_nothing() {
    let whole = Rc::new(run(&format!("{TOO_FEW}at 2s rate app 50/s")));
    let mut runner = Runner::once(whole.scenario.clone());
    while !runner.advance(7) {}
    let sliced = Rc::new(runner.finish());
    assert_eq!(sliced.report().to_json(), whole.report().to_json());
    assert_eq!(sliced.story(P0), whole.story(P0));
    let mut cursor = Cursor::new(whole);
    for at in [50_100_000, 7_000_000, 7_016_000, 26_000_000, 0] {
        let mut fresh = Cursor::new(sliced.clone());
        cursor.seek(at, SECOND);
        fresh.seek(at, SECOND);
        assert_eq!(cursor.sim().work(), fresh.sim().work());
        assert_eq!(format!("{:?}", cursor.flights()), format!("{:?}", fresh.flights()));
    }
}

#[test]
fn a_caption_goes_when_its_expectation_fails() {
    let text = |isr| format!("{TOO_FEW}at 25s say Two are left.\nat 25s expect orders-0 isr={isr}");
    assert_eq!([text("1,2"), text("1,2,3")].map(|text| run(&text).notes().count()), [1, 0]);
}

#[test]
fn the_score_trades_an_outage_for_lost_records() {
    let (on, off) = (run(UNCLEAN).score(P0), run(&UNCLEAN.replace("=true", "=false")).score(P0));
    assert_eq!((on.lost, off.lost), (10, 0));
    assert_eq!((off.without_writes - on.without_writes + 2 * SECOND) / (4 * SECOND), 5, "{on:?} {off:?}");
    assert!(on.median_latency < on.p99_latency);
    let calm = run("topic t replicas=1,2\nproducer app rate=0.1/s").score(P0);
    assert_eq!((calm.without_writes, calm.rejected), (0, 0));
}
