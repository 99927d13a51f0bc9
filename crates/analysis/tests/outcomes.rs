//! Each topic's outcome and each producer's order, held against the records one by one.

mod common;

use common::{P0, UNCLEAN, run};
use isrlab_analysis::{Fate, Record, Run, WriteState};
use isrlab_engine::{PartitionIx, ProducerIx, SECOND, Time};

const CLUSTER: &str = "duration 40s\nbrokers 1 2 3\ntopic idle replicas=3\ntopic quiet replicas=1,2\n\
    topic orders partitions=6 replication.factor=3\nproducer a topic=orders rate=300/s\n\
    producer b topic=orders rate=70/s acks=1\nproducer c topic=quiet\nat 10s kill 3\nat 30s start 3\n";

fn records(run: &Run, partition: PartitionIx) -> Vec<Record> {
    run.ledger.records_in(partition).map(|(_, record)| *record).collect()
}

fn longest_stall(run: &Run, partition: PartitionIx) -> Time {
    let mut answered = run.end();
    let wait = |record: &Record| {
        answered = if record.fate == Fate::Acked { answered.min(record.settled) } else { answered };
        answered - record.sent
    };
    records(run, partition).iter().rev().map(wait).max().unwrap_or(0)
}

#[test]
fn stalls_and_percentiles_are_those_of_the_records() {
    let never_answered = "duration 20s\ntopic t replicas=1\nproducer p\nat 5s kill 1\n";
    for text in [CLUSTER, UNCLEAN, common::TOO_FEW, never_answered] {
        let run = run(text);
        for outcome in run.outcomes() {
            let partitions = run.spec().topics[outcome.topic.index()].partitions.clone().map(PartitionIx);
            let longest = partitions.clone().map(|it| longest_stall(&run, it)).max();
            assert_eq!(Some(outcome.longest_stall), longest, "{text}");
            assert_eq!(outcome.worst_partition.map(|it| longest_stall(&run, it)), longest);
            let acked = partitions.flat_map(|it| records(&run, it)).filter(|it| it.fate == Fate::Acked);
            let mut times: Vec<_> = acked.map(|it| it.settled - it.sent).collect();
            times.sort();
            let percentile =
                |percent: usize| times.get((times.len() * percent).div_ceil(100).saturating_sub(1)).copied();
            assert_eq!((outcome.ack_p50, outcome.ack_p99), (percentile(50), percentile(99)));
        }
    }
}

#[test]
fn expectations_read_a_topic_in_the_middle_of_a_run() {
    let lines = "at 5s expect orders offline_ms=0 elections=0 longest_stall_ms<100\n\
        at 12s expect orders offline_ms=2000 longest_stall_ms>1900\n\
        at 40s expect idle offline_ms>20000 worst_partition=idle-0 ack_p50_ms=none longest_stall_ms=0\n\
        at 40s expect quiet lost=0 isr_shrinks=0 write_outage_ms=0\nat 40s expect quiet-0 replicas=2,1\n\
        at 40s expect a reordered=0\nat 40s expect orders elections=0\n";
    let run = run(&format!("{CLUSTER}{lines}"));
    let failed: Vec<_> = run.report().expectations.into_iter().filter(|it| !it.ok).map(|it| it.actual).collect();
    assert_eq!(failed, ["elections=2"]);
}

#[test]
fn a_topic_may_share_its_name_with_a_client() {
    let run =
        run("duration 5s\ntopic a replicas=1\nproducer a\nat 5s expect a sent>0 lost=0\nat 5s expect a offline_ms=0\n");
    assert!(run.report().passed());
}

#[test]
fn many_partitions_are_told_as_a_summary_and_the_worst() {
    let run = run(CLUSTER);
    assert_eq!(Some(run.worst_partition()), run.outcomes()[2].worst_partition);
    let told = run.tell();
    assert!(told.starts_with("The controller changed 7 of 8 partitions.\n"), "{told}");
    assert_eq!(told.matches(" leads orders-").count(), 1, "{told}");
    assert!(run.tell_of(PartitionIx(1)).starts_with("quiet-0\n"));
}

#[test]
fn retries_reorder_only_without_idempotence() {
    for idempotence in [false, true] {
        let run = run(&format!(
            "duration 40s\ntopic t replicas=1,2 min.insync.replicas=2 unclean.leader.election.enable=true\n\
            producer p rate=200/s batch.size=300 enable.idempotence={idempotence}\n\
            at 5s stop 2\nat 10s start 2\nat 20s kill 1\nat 22s start 1\n"
        ));
        let log = run.last().log(run.last().last_leader(P0), P0).unwrap();
        let (mut seen, mut reordered) = (std::collections::BTreeSet::new(), 0);
        for id in log.batches_from(0).flat_map(|it| it.batch.records.clone()) {
            reordered += u64::from(seen.insert(id) && seen.last() > Some(&id));
        }
        assert_eq!(run.ledger.totals(ProducerIx(0)).reordered, reordered);
        assert_eq!(reordered == 0, idempotence);
    }
}

#[test]
fn a_long_calm_stretch_is_one_span_of_acknowledged_writes() {
    let run = run("duration 200s\ntopic t replicas=1,2\nproducer a rate=7/s\nproducer b rate=3/s\nat 100s kill 1\n");
    let writes = run.lanes(P0).writes;
    let calm: Vec<_> = writes.iter().filter(|span| span.value == WriteState::Acked).collect();
    assert_eq!(calm.len(), 2, "{writes:?}");
    assert!(calm[0].to >= 100 * SECOND && calm[1].from < 115 * SECOND && calm[1].to == run.end());
}
