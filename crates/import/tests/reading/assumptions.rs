//! From a reading to a scenario.

use isrlab_import::{About, Choices, Cluster, VoterChoice};

use crate::read;

const DEGRADED: &str = include_str!("../describe/degraded.txt");

fn scenario(text: &str, choices: &Choices) -> String {
    let scenario = Cluster::assume(&read(text), choices).unwrap().scenario();
    isrlab_scenario::parse(&scenario).unwrap_or_else(|errors| panic!("{scenario}\n{errors:?}"));
    scenario
}

#[track_caller]
fn has(text: &str, choices: &Choices, lines: &[&str]) {
    let scenario = scenario(text, choices);
    for line in lines {
        assert!(scenario.lines().any(|written| written == *line), "no `{line}` in\n{scenario}");
    }
}

#[test]
fn a_degraded_cluster_starts_degraded() {
    let lines = [
        "kafka 4.4",
        "down 2,3",
        "topic orders replicas=1,2,3/2,3,1/3,1,2 min.insync.replicas=2",
        "partition orders-1 leader=1 isr=1 elr=2",
        "partition audit.log-1 leader=none isr=none elr=2,3",
    ];
    has(DEGRADED, &Choices::default(), &lines);
}

#[test]
fn a_filtered_listing_gives_min_isr_away_by_its_elr() {
    let text = include_str!("../describe/degraded--under-min-isr-partitions.txt");
    has(text, &Choices::default(), &["topic orders replicas=1,2,3/2,3,1/3,1,2 min.insync.replicas=2"]);
}

#[test]
fn choices_replace_assumptions() {
    let choices = Choices {
        kafka: Some("3.8.1".to_owned()),
        voters: Some(VoterChoice::On(vec![1, 2, 3])),
        racks: [(1, "a".to_owned())].into(),
        down: [(2, false)].into(),
        ..Choices::default()
    };
    let lines =
        ["kafka 3.9", "broker 1 rack=a", "controllers on 1,2,3", "down 3", "partition audit.log-1 leader=2 isr=2"];
    has(DEGRADED, &choices, &lines);
    let stranger = Choices { racks: [(9, "a".to_owned())].into(), ..Choices::default() };
    assert_eq!(Cluster::assume(&read(DEGRADED), &stranger).unwrap_err(), "The cluster has no broker 9.");
}

#[test]
fn zookeeper_heeds_unclean_election() {
    let text = |configs| {
        format!(
            "Topic:t PartitionCount:1 ReplicationFactor:2 Configs:{configs}\nPartition: 0 Leader: 1 Replicas: 1,2 Isr: 1,2\n"
        )
    };
    has(&text(""), &Choices::default(), &["kafka 3.6"]);
    has(&text("unclean.leader.election.enable=true"), &Choices::default(), &["kafka 3.9"]);
    let cluster = Cluster::assume(&read(&text("")), &Choices::default()).unwrap();
    assert!(cluster.assumptions.iter().any(|a| a.about == About::Zookeeper && a.text.contains("simulated as KRaft")));
}

#[test]
fn nodes_become_brokers_and_voters() {
    let default = Choices::default();
    has(
        include_str!("../pastes/25-server-kraft.properties"),
        &default,
        &["brokers 1 2 3", "controllers on 1,2,3", "set replica.lag.time.max.ms=15000"],
    );
    has(include_str!("../pastes/31-compose-anchors.yml"), &default, &["brokers 11 12 13", "controllers 1"]);
    has(
        include_str!("../pastes/33-strimzi-kafka-nodepools.yaml"),
        &default,
        &["kafka 3.9", "brokers 0 1 2 3", "controllers 3"],
    );
}

#[test]
fn a_replica_being_added_is_not_a_dead_broker() {
    let text = "Topic: t Partition: 0 Leader: 1 Replicas: 4,1 Isr: 1 Adding Replicas: 4 Removing Replicas: 1\n";
    assert!(!scenario(text, &Choices::default()).contains("down"));
}

#[test]
fn settings_that_kafka_refuses_are_reported() {
    let cluster = Cluster::assume(&read("enable.idempotence=true\nacks=1\n"), &Choices::default()).unwrap();
    assert!(cluster.scenario().ends_with(" acks=1\n"));
    assert!(cluster.assumptions.iter().any(|a| a.text.ends_with("refuses it: enable.idempotence=true.")));
}

#[test]
fn secrets_go_nowhere() {
    let text = "sasl.jaas.config=x required password=\"hunter2\";\nssl.key.password=hunter2\nacks=hunter2\nhunter2
min.insync.replicas=2\nKAFKA_SSL_KEY_PASSWORD=hunter2\nretries=${A:hunter2}\ncontroller.quorum.voters=hunter2
Topic: t PartitionCount: 1 ReplicationFactor: 1 Configs: secret=hunter2\n";
    let reading = read(text);
    let cluster = Cluster::assume(&reading, &Choices::default()).unwrap();
    assert!(!format!("{reading:?} {cluster:?} {}", cluster.scenario()).contains("hunter2"));
}
