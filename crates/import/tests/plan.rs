//! A reassignment plan becomes timed lines of a scenario, or a message that says why not.

use isrlab_engine::SECOND;
use isrlab_import::{Source, add_plan};

const CLUSTER: &str = "topic orders replicas=1,2/2,3/3,1\nproducer app\n";

fn json(partition: u32, replicas: &str) -> String {
    format!(r#"{{"version":1,"partitions":[{{"topic":"orders","partition":{partition},"replicas":[{replicas}]}}]}}"#)
}

fn added(scenario: &str, text: &str) -> Result<String, String> {
    add_plan(scenario, Source { name: "plan.json", text }, 5 * SECOND, Some(1_000_000)).map(|it| it.scenario)
}

#[test]
fn a_plan_for_some_partitions_plays_and_brings_its_new_broker() {
    for cluster in [CLUSTER.to_owned(), format!("brokers 1 2 3\n{CLUSTER}"), CLUSTER.replace('\n', "\r\n")] {
        let scenario = added(&cluster, &json(2, "3,4")).unwrap();
        assert!(scenario.contains("at 5s reassign orders-2 3,4 throttle=1MB/s"), "{scenario}");
        assert_eq!(isrlab_scenario::parse(&scenario).unwrap().spec.brokers.len(), 4);
    }
}

#[test]
fn of_the_tools_whole_output_the_proposal_counts() {
    let current = format!("Current partition replica assignment\r\n{}\r\n\r\n", json(0, "1,2"));
    let both = format!("\u{feff}{current}Proposed partition reassignment configuration\r\n{}\r\n", json(0, "2,3"));
    assert!(added(CLUSTER, &both).unwrap().contains("reassign orders-0 2,3"));
    assert!(added(CLUSTER, &current).unwrap_err().starts_with("This is the present assignment"));
}

#[test]
fn what_cannot_play_is_refused_with_its_cause() {
    let refusal = |scenario, text: &str| added(scenario, text).unwrap_err();
    assert_eq!(refusal(CLUSTER, &json(7, "1")), "plan.json:1: The scenario has no partition orders-7.");
    assert!(refusal(CLUSTER, "hello").starts_with("Expected a plan"));
    assert!(refusal("brokers 1 2\ntopic orders partitions=3", &json(0, "3")).contains("would place the topics anew"));
    let whole = json(0, "2,3").replace("]}]}", r#"]},{"topic":"orders","partition":1,"replicas":[3,1]}]}"#);
    assert!(refusal(CLUSTER, &whole.replace("2,3", "2,2")).contains("orders-0 is left out: a broker is among"));
    assert!(refusal(CLUSTER, &whole.replace("2,3", "")).contains("orders-0"));
    for length in 1..whole.len() {
        assert!(added(CLUSTER, &whole[..length]).is_err(), "{}", &whole[..length]);
    }
}
