//! A scenario as the recorder needs it: hosts by name, settings as Kafka spells them, and only what it can perform.

mod settings;
mod steps;

use isrlab_engine::{
    Action, BrokerIx, Capacity, MILLISECOND, Node, OnError, ProcessVerb, Region, Spec, TopicKind, TopicSpec, Version,
    VoterIx,
};
use isrlab_scenario::{Scenario, names, parse, print_spec};
use serde_json::{Map, Value, json};
use settings::{Settings, cluster_key, kafka_setting, on_lines};

/// The recorder's input, or why no real cluster of its making can play this.
pub fn plan(scenario: &Scenario) -> Result<Value, String> {
    let spec = &*scenario.spec;
    if let Some(warning) = scenario.warnings.first() {
        return Err(warning.to_string());
    }
    let text = print_spec(spec, None);
    if let Some(what) = impossible_header(spec, &text) {
        return Err(format!(" the recorder cannot do {what}"));
    }
    let brokers = spec.brokers.iter().map(|broker| {
        (broker.id.to_string(), broker.rack.as_ref().map_or(json!({}), |rack| json!({"broker.rack": rack})))
    });
    let clients = |kind: &str, is_of_kind: fn(&Node) -> bool| -> Map<_, _> {
        let own = spec.nodes().filter(is_of_kind).filter(|&node| !spec.recovery.is_relay(node));
        own.map(|node| (host(spec, node), json!(client(spec, &text, kind, node)))).collect()
    };
    let mirrors = spec.recovery.mirrors.iter().map(|mirror| {
        let name = host(spec, Node::Producer(mirror.producer));
        let mut settings = on_lines(&text, &format!("mirror {name} "));
        settings.insert("replication.factor".into(), mirror.config.replication_factor.to_string());
        (name, json!(settings))
    });
    let standby = spec.nodes().filter(|&node| spec.region_of(node) == Region::Standby);
    let cluster = on_lines(&text, "set ").into_iter().map(|(key, value)| (cluster_key(&key), value));
    Ok(json!({
        "kafka": names::version(spec.version),
        "duration_ms": spec.duration / MILLISECOND,
        "brokers": brokers.collect::<Map<_, _>>(),
        "voters": voters(spec).map(|voter| host(spec, voter)).collect::<Vec<_>>(),
        "standby": standby.map(|node| host(spec, node)).collect::<Vec<_>>(),
        "settings": cluster.collect::<Settings>(),
        "topics": spec.topics.iter().map(|it| topic(spec, &text, it)).collect::<Vec<_>>(),
        "producers": clients("producer", |node| matches!(node, Node::Producer(_))),
        "consumers": clients("consumer", |node| matches!(node, Node::Consumer(_))),
        "mirrors": mirrors.collect::<Map<_, _>>(),
        "steps": steps::steps(spec)?,
    }))
}

fn topic(spec: &Spec, text: &str, topic: &TopicSpec) -> Value {
    let id = |broker: &BrokerIx| spec.brokers[broker.index()].id;
    let lists = topic.partitions.clone().map(|index| &spec.partitions[index as usize].replicas);
    let (settings, copy_of) = match topic.kind {
        TopicKind::Declared => (on_lines(text, &format!("topic {} ", topic.name)), None),
        TopicKind::ImpliedOffsets { .. } => (own_settings(spec, topic), None),
        TopicKind::CopyOf(source) => (own_settings(spec, topic), Some(&spec.topics[source.index()].name)),
    };
    let is_shown = !matches!(topic.kind, TopicKind::ImpliedOffsets { .. });
    json!({
        "name": if is_shown { &topic.name } else { "__consumer_offsets" },
        "replicas": lists.map(|list| list.iter().map(id).collect()).collect::<Vec<Vec<u32>>>(),
        "settings": settings,
        "copy_of": copy_of,
        "shown": is_shown,
    })
}

/// Of a topic that no line lays out: those that it would not have from the `set` lines.
fn own_settings(spec: &Spec, topic: &TopicSpec) -> Settings {
    let own = topic.overrides.iter().filter(|&&setting| spec.cluster.topic_defaults.settings().all(|it| it != setting));
    own.filter_map(|&setting| kafka_setting(&names::setting(setting))).collect()
}

/// A twin has the settings of the client that it stands in for, and its own topic.
fn client(spec: &Spec, text: &str, kind: &str, node: Node) -> Settings {
    let declared = spec.recovery.twins.iter().find(|pair| pair.1 == node).map_or(node, |pair| pair.0);
    let mut settings = on_lines(text, &format!("{kind} {} ", host(spec, declared)));
    settings.extend(spec.topic_of_client(node).map(|it| ("topic".into(), spec.topics[it.index()].name.clone())));
    settings
}

fn impossible_header(spec: &Spec, text: &str) -> Option<&'static str> {
    let usual = parse("topic t").expect("a bare topic is a scenario").spec;
    let (standby, mirrors) = (spec.recovery.standby.as_ref(), &spec.recovery.mirrors);
    let implied = || spec.topics.iter().filter(|it| matches!(it.kind, TopicKind::ImpliedOffsets { .. }));
    let checks = [
        (spec.latency != usual.latency, "`latency`"),
        (spec.bandwidth != usual.bandwidth, "`bandwidth`"),
        (spec.startup != usual.startup, "`startup`"),
        (spec.writeback != usual.writeback, "`writeback`"),
        (spec.brokers.iter().any(|broker| broker.down), "`down`"),
        (spec.partitions.iter().any(|partition| partition.initial.is_some()), "a `partition` line"),
        (spec.producers.iter().any(|producer| producer.config.on_error == OnError::Queue), "`on-error=queue`"),
        (spec.cluster.replica_lag_max_messages.is_some(), "`replica.lag.max.messages`, which Kafka dropped in 0.9"),
        (spec.capacity != Capacity::default(), "`capacity`"),
        (spec.topics.iter().any(|topic| topic.size > 0), "a topic's `size`"),
        (!spec.recovery.backups.is_empty(), "`backup`, which is no tool of Kafka's"),
        (standby.is_some_and(|it| it.latency != usual.latency), "a distant standby; give it `latency=1ms`"),
        (standby.is_some_and(|it| it.bandwidth != usual.bandwidth), "a standby's `bandwidth`"),
        (mirrors.len() > 1, "more than one `mirror`"),
        (!mirrors.is_empty() && spec.version == Version::V4_4, "`mirror` on 4.4; say `kafka 3.9` or `kafka 3.6`"),
        (
            implied().any(|it| matches!(it.kind, TopicKind::ImpliedOffsets { exists: false, .. })),
            "an `offsets.topic.replication.factor` above the number of brokers",
        ),
        (
            implied().any(|it| it.partitions.len() > 1),
            "groups in several partitions of an implied `__consumer_offsets`; set `offsets.topic.num.partitions=1`",
        ),
        (powers_off_segments(spec, text), "`poweroff` with retention or segment settings"),
    ];
    checks.into_iter().find_map(|(applies, what)| applies.then_some(what))
}

/// The imitation of a lost page cache knows only a log's first segment.
fn powers_off_segments(spec: &Spec, text: &str) -> bool {
    let mut keys = text.split_whitespace().filter_map(kafka_setting).map(|(key, _)| key);
    keys.any(|key| key.starts_with("segment.") || key.starts_with("retention."))
        && spec.steps.iter().any(|step| matches!(step.action, Action::Process(ProcessVerb::PowerOff, _)))
}

fn voters(spec: &Spec) -> impl Iterator<Item = Node> {
    (0..spec.voters.len()).map(|index| Node::Voter(VoterIx::new(index)))
}

fn host(spec: &Spec, node: Node) -> String {
    names::node(spec, spec.host_of(node))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan_of(text: &str) -> Result<Value, String> {
        plan(&parse(text).unwrap())
    }

    #[test]
    fn names_roles_and_times_are_resolved() {
        let plan = plan_of(
            "broker 1 rack=a\nbroker 2 rack=a\nbroker 3 rack=b\ncontrollers on 3\n\
             set replica.lag.time.max.ms=1m flush.messages=1\ntopic t replicas=2,1 min.insync.replicas=2\n\
             producer app rate=0.5/s request.timeout.ms=5s\nat 1.5s cut rack:a *\nat 2s kill controller",
        )
        .unwrap();
        assert_eq!(plan["settings"], json!({"log.flush.interval.messages": "1", "replica.lag.time.max.ms": "60000"}));
        assert_eq!(plan["topics"][0]["replicas"], json!([[2, 1]]));
        assert_eq!(plan["topics"][0]["settings"], json!({"min.insync.replicas": "2"}));
        assert_eq!(plan["producers"]["app"], json!({"request.timeout.ms": "5000", "topic": "t"}));
        assert_eq!(plan["steps"][0]["words"], json!(["0.5"]));
        assert_eq!(plan["steps"][1]["at_ms"], 1500);
        assert_eq!(plan["steps"][1]["links"], json!([["1", "3"], ["1", "app"], ["2", "3"], ["2", "app"]]));
        assert_eq!((&plan["voters"], &plan["steps"][2]["hosts"]), (&json!(["3"]), &json!(["3"])));
    }

    #[test]
    fn a_standby_has_its_own_hosts_topics_and_clients() {
        let plan = plan_of(
            "kafka 3.9\nbrokers 1\ncontrollers 1\nset offsets.topic.replication.factor=1 log.roll.ms=2s\n\
             topic t replicas=1 retention.ms=9s flush.messages=1\nstandby brokers=11 controllers=1 latency=1ms\n\
             mirror mm replication.factor=1 offset.flush.interval.ms=5s\nconsumer c group.id=g\n\
             at 1s failover offsets=translated\nat 2s delete-topic primary.t\nat 3s loss 1 mm 5%",
        )
        .unwrap();
        assert_eq!(plan["standby"], json!(["11", "c2", "mm", "c@standby"]));
        assert_eq!(plan["settings"]["log.roll.ms"], "2000");
        let copy = json!({"name": "primary.t", "replicas": [[11]], "copy_of": "t", "shown": true,
                          "settings": {"flush.messages": "1", "retention.ms": "9000"}});
        assert_eq!(plan["topics"][1], copy);
        assert_eq!(
            (&plan["topics"][3]["name"], &plan["topics"][3]["shown"]),
            (&json!("__consumer_offsets"), &json!(false))
        );
        assert_eq!(plan["consumers"]["c@standby"], json!({"group.id": "g", "topic": "primary.t"}));
        let mirror = json!({"offset.flush.interval.ms": "5000", "replication.factor": "1", "topic": "t"});
        assert_eq!(plan["mirrors"]["mm"], mirror);
        assert_eq!(plan["steps"][0]["links"], json!([["c", "c@standby"]]));
        assert_eq!(plan["steps"][1]["hosts"], json!(["11"]));
        assert_eq!(plan["steps"][2]["words"], json!(["50000"]));
    }

    #[test]
    fn throttles_are_in_bytes() {
        let plan =
            plan_of("topic t replicas=1\nat 1s reassign t-0 2,1 throttle=1.5MB/s\nat 2s throttle 2KB/s").unwrap();
        assert_eq!(plan["steps"][0]["words"], json!(["t-0", "2,1", "1500000"]));
        assert_eq!(plan["steps"][1]["words"], json!(["2000"]));
    }

    #[test]
    fn what_the_recorder_cannot_do_is_refused_by_name() {
        for (line, refusal) in [
            ("at 1s delay 1 2 5ms", "2:1: the recorder cannot do `delay`"),
            ("at 1s kill leader:t-0", "2:1: the recorder cannot do `leader:`"),
            ("at 1s kill controller", "among several voters"),
            ("latency 5ms", "`latency`"),
            ("producer app on-error=queue", "`on-error=queue`"),
            ("set log.cleanup.policy=compact", "not modelled"),
            ("at 1s limit 1 disk=1MB/s", "2:1: the recorder cannot do `limit`"),
            ("at 1s drain 1", "`drain`"),
            ("at 1s rolling-restart", "`rolling-restart`"),
            ("backup vault", "`backup`"),
            ("topic u replicas=1 size=1GB", "`size`"),
            ("standby brokers=11,12", "a distant standby"),
            ("standby brokers=11,12 latency=1ms\nmirror mm", "`mirror` on 4.4"),
            ("standby brokers=11,12 latency=1ms\nconsumer c\nat 1s failover offsets=same", "`offsets=same`"),
            ("set log.retention.ms=5s\nat 1s poweroff 1", "`poweroff` with retention"),
        ] {
            let error = plan_of(&format!("topic t replicas=1\n{line}")).unwrap_err();
            assert!(error.contains(refusal), "{error}");
        }
    }
}
