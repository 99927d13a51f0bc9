//! What a comparison is told about the settings of a scenario.

use isrlab_engine::TopicIx;
use isrlab_scenario::{Override, parse, parse_with, tunable};

const TEXT: &str =
    "topic a min.insync.replicas=2\ntopic b\nproducer p topic=a acks=1\nproducer q topic=b\nconsumer c topic=a";

#[test]
fn a_key_has_the_values_of_all_that_it_would_change() {
    let spec = parse(TEXT).unwrap().spec;
    let values = |key| tunable::values(&spec, key).join(" ");
    assert_eq!(["acks", "q:acks", "A:acks", "cleanup.policy", "nonsense"].map(values), ["1 all", "all", "", "", ""]);
    assert_eq!(["min.insync.replicas", "b:MIN.insync.replicas", "kafka"].map(values), ["2 1", "1", "4.4"]);
}

#[test]
fn a_range_is_in_order_and_holds_the_present_value() {
    let spec = parse(&format!("set replica.lag.time.max.ms=12s\n{TEXT} fetch.max.wait.ms=0")).unwrap().spec;
    let range = |key| tunable::range(&spec, key).join(" ");
    assert_eq!(range("broker.session.timeout.ms"), "1s 2s 3s 5s 7s 9s 10s 20s 30s 50s");
    assert!(range("replica.lag.time.max.ms").contains(" 10s 12s 15s "));
    assert!(range("fetch.max.wait.ms").starts_with("0s 1ms 2ms "));
    assert!(range("rate").starts_with("0.1/s 0.2/s "));
    assert_eq!(range("unclean.leader.election.enable"), "false true");
}

#[test]
fn a_range_has_no_lag_limit_that_a_broker_would_refuse() {
    let spec = parse(&format!("set replica.fetch.wait.max.ms=1s\n{TEXT}")).unwrap().spec;
    assert_eq!(tunable::range(&spec, "replica.lag.time.max.ms")[0], "1s");
}

#[test]
fn every_key_can_be_swept_and_reads_back_what_it_was_set_to() {
    let spec = parse(TEXT).unwrap().spec;
    let keys: Vec<String> = tunable::keys(&spec, TopicIx(0)).into_iter().flat_map(|(_, keys)| keys).collect();
    assert!(keys.len() > 60, "{keys:?}");
    for key in keys {
        let mut accepted = 0;
        for value in tunable::range(&spec, &key) {
            // Kafka refuses some values beside the other settings.
            if let Ok(scenario) = parse_with(TEXT, &[Override::new(&key, &value)]) {
                assert!(tunable::values(&scenario.spec, &key).contains(&value), "{key}={value}");
                accepted += 1;
            }
        }
        assert!(accepted > usize::from(key != "enable.idempotence"), "{key}");
    }
}
