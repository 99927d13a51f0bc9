//! The wordings of 0.10 to 3.5. The lines are model-written, in the shapes that each release's source gives them.

use isrlab_incident::Severity;

use crate::{fields, incident, json, log};

#[test]
fn each_releases_wording_is_read() {
    let cases = [
        (
            "0.10.0",
            "Partition [a,0] on broker 1: Shrinking ISR for partition [a,0] from 1,2 to 1",
            "isr_shrink a-0 1 [1]",
        ),
        (
            "0.10.2",
            "Partition [a,0] on broker 1: Expanding ISR for partition a-0 from 1 to 1,2",
            "isr_expand a-0 1 [1,2]",
        ),
        ("0.10.0", "Completed load of log a-0 with log end offset 7", "log_loaded a-0 null null"),
        (
            "0.11",
            "Completed load of log a-0 with 1 log segments, log start offset 0 and log end offset 7 in 3 ms",
            "log_loaded a-0 null null",
        ),
        (
            "0.11",
            "Partition [a,0] on broker 1: a-0 starts at Leader Epoch 2 from offset 7. Previous Leader Epoch was: 1",
            "leader a-0 1 null",
        ),
        (
            "0.11",
            "Broker 1 received LeaderAndIsr request PartitionState(controllerEpoch=1, leader=2, leaderEpoch=3, isr=2,1, zkVersion=4, replicas=1,2) correlation id 5 from controller 2 epoch 1 for partition [a,0]",
            "state a-0 1 [2,1]",
        ),
        ("1.0", "[Controller id=1 epoch=2] Elected leader 2 for Offline partition a-0", "state a-0 1 null"),
        (
            "1.0",
            "[Log partition=a-0, dir=/d] Completed load of log with 1 segments, log start offset 0 and log end offset 7 in 3 ms",
            "log_loaded a-0 null null",
        ),
        (
            "2.4",
            "[Partition a-0 broker=1] ISR updated to [1,2] and zkVersion updated to [4]",
            "isr_updated a-0 1 [1,2]",
        ),
        (
            "2.6",
            "[Broker id=1] Leader a-0 starts at leader epoch 2 from offset 7 with high watermark 7 ISR [1,2] addingReplicas [] removingReplicas []. Previous leader epoch was 1.",
            "leader a-0 1 [1,2]",
        ),
        (
            "2.7",
            "[Partition a-0 broker=1] ISR updated from AlterIsr to 1,2 and version updated to [4]",
            "isr_updated a-0 1 [1,2]",
        ),
        ("2.8", "[Partition a-0 broker=1] ISR updated to 1,2 and version updated to [4]", "isr_updated a-0 1 [1,2]"),
        ("2.8", "[Controller 9] Becoming active at controller epoch 3.", "controller_active null 9 null"),
        (
            "3.1",
            "[Broker id=1] Skipped the become-follower state change after marking its partition as follower for partition a-0 with id AAAAAAAAAAAAAAAAAAAAAQ and partition state LeaderAndIsrPartitionState(topicName='a', partitionIndex=0, controllerEpoch=-1, leader=2, leaderEpoch=3, isr=[2, 1], zkVersion=4, replicas=[1, 2], addingReplicas=[], removingReplicas=[], isNew=false).",
            "state a-0 1 [2,1]",
        ),
        (
            "3.5",
            "[Controller 9] ConfigResource(type=TOPIC, name='a'): set configuration min.insync.replicas to 2",
            "settings null 9 null",
        ),
    ];
    for (release, line, expected) in cases {
        let events = &json(&incident(&log(&[&format!("1 {line}")])))["events"];
        assert_eq!(fields(events, &["kind", "partition", "broker", "isr"]), [expected], "{release}");
    }
}

#[test]
fn a_callback_for_several_brokers_tells_of_each() {
    let lines = [
        "1 [Controller id=1] Broker failure callback for 2,3",
        "9 [Controller id=1] New broker startup callback for 3,2",
    ];
    let events = &json(&incident(&log(&lines)))["events"];
    assert_eq!(fields(events, &["kind", "broker"]), ["fenced 2", "fenced 3", "unfenced 3", "unfenced 2"]);
}

#[test]
fn only_the_oldest_truncations_are_a_matter_of_course() {
    let severities = |lines: &[&str]| incident(&log(lines)).findings.iter().map(|it| it.severity).collect::<Vec<_>>();
    let (started, cut) = ("0 [KafkaServer id=1] started", "1 Truncating log a-0 to offset 7.");
    let no_effect =
        |second| format!("{second} Truncating a-0 to 7 has no effect as the largest offset in the log is 5.");
    assert_eq!(severities(&[started, cut]), [Severity::Note]);
    assert_eq!(severities(&[started, cut, &no_effect(1)]), []);
    assert_eq!(severities(&[started, cut, &no_effect(30)]), [Severity::Note]);
    assert_eq!(severities(&[started, "1 [Log partition=a-0, dir=/d] Truncating to offset 7"]), [Severity::Loss]);
}

#[test]
fn a_refusal_to_truncate_is_a_loss_although_it_names_no_partition() {
    let line = "1 [ReplicaFetcherThread-0-2], Exiting because log truncation is not allowed for topic a, Current leader 2's latest offset 5 is less than replica 1's latest offset 9";
    let findings = incident(&log(&[line])).findings;
    assert!(findings[0].text.starts_with("Broker 1 has offsets 5 to 8 of a partition"), "{findings:?}");
}

#[test]
fn a_leader_from_outside_the_isr_just_before_is_an_unclean_election() {
    let offline = "1 [Controller id=3 epoch=1] Partition a-0 state changed to (Leader:-1,ISR:1,LeaderEpoch:3,ZkVersion:5,ControllerEpoch:1) after removing replica 1 from the ISR as part of transition to OfflineReplica";
    let unclean = |leader: u32, later: u32| {
        let online = format!(
            "9 [Controller id=3 epoch=1] Changed partition a-0 from OfflinePartition to OnlinePartition with state LeaderAndIsr(leader={leader}, leaderEpoch={}, isr=List({leader}), zkVersion={})",
            3 + later,
            5 + later
        );
        incident(&log(&[offline, &online]))
            .findings
            .into_iter()
            .find(|it| it.code == "unclean_election")
            .map(|it| it.text)
    };
    assert!(unclean(2, 1).unwrap().starts_with("Broker 2 became leader of a-0 at 04:10:09 while the ISR was broker 1"));
    assert_eq!(unclean(1, 1), None);
    // It may have joined the ISR in the states that are missing.
    assert_eq!(unclean(2, 3), None);
}
