//! What is said of a history.

use crate::{incident, log};

#[track_caller]
fn finding(lines: &[&str], code: &str) -> String {
    let findings = incident(&log(lines)).findings;
    findings.iter().find(|finding| finding.code == code).unwrap_or_else(|| panic!("{findings:#?}")).text.clone()
}

fn shrink(second: u32, partition: u32, leader: u32, from: &str, to: &str) -> String {
    format!("{second} [Partition a-{partition} broker={leader}] Shrinking ISR from {from} to {to}")
}

#[test]
fn the_common_factor_is_a_follower_a_leader_or_the_link_between_them() {
    let first = shrink(1, 0, 1, "1,2,3", "1,2");
    let cases = [
        (shrink(2, 1, 2, "2,3,1", "2,1"), "common_follower", "Every shrink drops broker 3 (2 shrinks)"),
        (
            shrink(2, 1, 1, "1,2,3", "1,3"),
            "common_leader",
            "Every shrink is by leader 1 (2 shrinks), and they drop brokers 2 and 3",
        ),
        (shrink(2, 1, 1, "1,3", "1"), "common_link", "Every shrink is by leader 1 and drops broker 3"),
        (shrink(2, 1, 3, "3,2", "3"), "common_broker", "Every shrink is by broker 3 or drops it"),
    ];
    for (second, code, start) in cases {
        assert!(finding(&[&first, &second], code).starts_with(start), "{code}");
    }
    let unrelated = incident(&log(&[&first, &shrink(2, 1, 4, "4,5", "4")]));
    assert!(unrelated.findings.is_empty(), "{:?}", unrelated.findings);
}

#[test]
fn time_below_min_isr_ends_when_the_isr_grows_or_the_minimum_is_lowered() {
    let set =
        |second, least| format!("{second} Updating topic a with new configuration : min.insync.replicas -> {least}");
    let updated = |second, isr, version| {
        format!("{second} [Partition a-0 broker=1] ISR updated to {isr} and version updated to {version}")
    };
    let (two, well, short, back) = (set(0, 2), updated(1, "1,2", 1), updated(10, "1", 2), updated(40, "1,2", 3));
    let text = |lines: &[&str]| finding(lines, "under_min_isr");
    assert!(
        text(&[&two, &well, &short, &back])
            .starts_with("a-0 was below min.insync.replicas=2 for 30.0 s from 04:10:10.")
    );
    assert!(text(&[&two, &well, &short, &set(22, 1), &back]).contains(" for 12.0 s from"));
    assert!(
        text(&[&two, &well, &short, "15 [KafkaApi-1] Ready"])
            .contains("for at least 5.0 s from 04:10:10, and no line shows it recover")
    );
}

#[test]
fn a_truncation_is_judged_by_the_high_watermark() {
    let led = "1 [Broker id=1] Leader a-0 starts at leader epoch 0 from offset 0 with partition epoch 0, high watermark 0, ISR [1,2]";
    let follows = |mark| {
        format!(
            "9 [Broker id=1] Follower a-0 starts at leader epoch 1 from offset 30 with partition epoch 1 and high watermark {mark}. Current leader is 2."
        )
    };
    let cut = "9 [UnifiedLog partition=a-0, dir=/d] Truncating to offset 20";
    let above = finding(&[led, &follows(20), cut], "truncated");
    assert!(
        above.starts_with("Broker 1 truncated offsets 20 to 29 of a-0 at 04:10:09.") && above.contains("acks=1 can"),
        "{above}"
    );
    assert!(finding(&[led, &follows(25), cut], "truncated").contains("offsets 20 to 24 had been committed"));
    assert!(finding(&[cut], "truncated").ends_with("The logs do not tell whether they had been acknowledged."));
    let elected = "8 [Broker id=2] Leader a-0 starts at leader epoch 1 from offset 20 with partition epoch 1, high watermark 20, ISR [2]";
    assert!(
        finding(&[led, elected, &follows(20)], "stranded").starts_with("Broker 1 still holds offsets 20 to 29 of a-0")
    );
}

#[test]
fn the_partition_that_lost_records_comes_before_one_that_was_only_short() {
    let short = "1 [Partition a-0 broker=1] ISR updated to 1 (under-min-isr) and version updated to 2";
    let cut = "2 [UnifiedLog partition=z-0, dir=/d] Truncating z-0 to offset 20 below high watermark 25";
    let incident = incident(&log(&[&shrink(1, 5, 1, "1,2,3", "1,2"), short, cut]));
    assert_eq!(incident.histories.iter().map(|it| &it.name[..]).collect::<Vec<_>>(), ["z-0", "a-0", "a-5"]);
}

#[test]
fn a_count_of_times_does_not_run_into_an_id_and_no_line_is_cited_twice() {
    let fenced =
        |second| format!("{second} [QuorumController id=9] Fencing broker 1 because its session has timed out.");
    assert!(finding(&[&fenced(1), &fenced(20)], "fenced").contains("broker 1 twice from"));
    assert!(finding(&[&fenced(1), &fenced(20), &fenced(40)], "fenced").contains("broker 1 on 3 occasions from"));
    let rejected = "1 [ReplicaManager broker=1] The size of the current ISR Set(1) is insufficient to satisfy the min.isr requirement of 2 for partition a-0";
    assert_eq!(incident(&log(&[rejected])).findings[0].events, [0]);
}
