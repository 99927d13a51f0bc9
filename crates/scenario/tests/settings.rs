//! The language against every setting that the `ConfigDef`s in Kafka 4.4.0's jars name.

use isrlab_scenario::{ValueKind, parse, replication_settings};

fn real_settings() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("kafka-4.4-settings.txt").lines().map(|line| line.split_once(' ').unwrap())
}

#[test]
fn a_real_setting_is_modelled_or_a_warning() {
    // A rack is modelled, on the line of its broker, and any word will do for a group's name.
    for (owner, name) in real_settings().filter(|setting| !["broker.rack", "group.id"].contains(&setting.1)) {
        let line = match owner {
            "broker" => "set",
            "topic" => "topic u",
            client => &format!("{client} app"),
        };
        // No modelled setting takes this value, so it is refused for its value or else ignored.
        match parse(&format!("topic t\n{line} {name}=/a,b\n")) {
            Ok(scenario) => assert!(scenario.warnings[0].message.contains("not modelled"), "{owner} {name}"),
            Err(errors) => assert!(errors[0].message.contains("/a,b"), "{owner} {name}: {}", errors[0]),
        }
    }
}

#[test]
fn the_catalogue_gives_each_setting_the_owners_that_kafka_does() {
    for setting in replication_settings() {
        let owners = ["broker", "topic", "producer"].map(|owner| real_settings().any(|it| it == (owner, setting.name)));
        let listed = [setting.of_broker, setting.of_topic, setting.of_producer];
        // Those that 4.4 lacks are a feature flag and settings of older brokers.
        assert_eq!(listed, if owners == [false; 3] { [true, false, false] } else { owners }, "{}", setting.name);
        let is_switch = setting.name.contains("enable");
        assert_eq!(setting.kind == ValueKind::Switch, is_switch, "{}", setting.name);
    }
}
