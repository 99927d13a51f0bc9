//! A scenario as the recorder needs it: hosts by name, settings as Kafka spells them, and only what it can perform.

use std::collections::BTreeMap;

use isrlab_engine::{
    Action, BrokerIx, ConsumerIx, MILLISECOND, Node, OnError, ProducerIx, Rate, SECOND, Spec, Target, VoterIx,
};
use isrlab_scenario::{Scenario, names, parse, parse_time, print_spec};
use serde::Serialize;
use serde_json::{Map, Value, json};

type Settings = BTreeMap<String, String>;

#[derive(Debug, Default, Serialize)]
struct Step {
    at_ms: i64,
    verb: String,
    hosts: Vec<String>,
    links: Vec<[String; 2]>,
    words: Vec<String>,
}

/// The recorder's input, or why no real cluster of its making can play this.
pub fn plan(scenario: &Scenario) -> Result<Value, String> {
    let spec = &*scenario.spec;
    if let Some(warning) = scenario.warnings.first() {
        return Err(warning.to_string());
    }
    if let Some(what) = impossible_header(spec) {
        return Err(format!(" the recorder cannot do {what}"));
    }
    // The canonical text has just the settings that differ from Kafka's defaults.
    let text = print_spec(spec, None);
    let settings = |start: String| -> Settings {
        let lines = text.lines().filter_map(|line| line.strip_prefix(&start));
        let pairs = lines.flat_map(str::split_whitespace).filter_map(kafka_setting);
        pairs.filter(|(key, _)| !["replicas", "replication.factor", "rate"].contains(&key.as_str())).collect()
    };
    let client = |kind: &str, name: &String| (name.clone(), json!(settings(format!("{kind} {name} "))));
    let id = |broker: &BrokerIx| spec.brokers[broker.index()].id;
    let brokers = spec.brokers.iter().map(|broker| {
        (broker.id.to_string(), broker.rack.as_ref().map_or(json!({}), |rack| json!({"broker.rack": rack})))
    });
    let topics = spec.topics.iter().map(|topic| {
        let lists = topic.partitions.clone().map(|index| &spec.partitions[index as usize].replicas);
        let replicas: Vec<Vec<u32>> = lists.map(|list| list.iter().map(id).collect()).collect();
        (topic.name.clone(), json!({"replicas": replicas, "settings": settings(format!("topic {} ", topic.name))}))
    });
    let cluster = settings("set ".into()).into_iter().map(|(key, value)| (cluster_key(&key), value));
    Ok(json!({
        "kafka": names::version(spec.version),
        "duration_ms": spec.duration / MILLISECOND,
        "brokers": brokers.collect::<Map<_, _>>(),
        "voters": voters(spec).map(|voter| host(spec, voter)).collect::<Vec<_>>(),
        "settings": cluster.collect::<Settings>(),
        "topics": topics.collect::<Map<_, _>>(),
        "producers": spec.producers.iter().map(|it| client("producer", &it.name)).collect::<Map<_, _>>(),
        "consumers": spec.consumers.iter().map(|it| client("consumer", &it.name)).collect::<Map<_, _>>(),
        "steps": steps(spec)?,
    }))
}

fn impossible_header(spec: &Spec) -> Option<&'static str> {
    let usual = parse("topic t").expect("a bare topic is a scenario").spec;
    let checks = [
        (spec.latency != usual.latency, "`latency`"),
        (spec.bandwidth != usual.bandwidth, "`bandwidth`"),
        (spec.startup != usual.startup, "`startup`"),
        (spec.writeback != usual.writeback, "`writeback`"),
        (spec.brokers.iter().any(|broker| broker.down), "`down`"),
        (spec.partitions.iter().any(|partition| partition.initial.is_some()), "a `partition` line"),
        (spec.producers.iter().any(|producer| producer.config.on_error == OnError::Queue), "`on-error=queue`"),
        (spec.cluster.replica_lag_max_messages.is_some(), "`replica.lag.max.messages`, which Kafka dropped in 0.9"),
    ];
    checks.into_iter().find_map(|(applies, what)| applies.then_some(what))
}

fn steps(spec: &Spec) -> Result<Vec<Step>, String> {
    let rates = spec.producers.iter().enumerate().map(|(index, it)| Action::Rate(ProducerIx::new(index), it.rate));
    let mut steps: Vec<Step> = rates.filter_map(|action| step(spec, &action).ok()).collect();
    for timed in &spec.steps {
        let refuse = |what| format!("{}:1: the recorder cannot do {what}", timed.line);
        steps.push(Step { at_ms: timed.at / MILLISECOND, ..step(spec, &timed.action).map_err(refuse)? });
    }
    Ok(steps)
}

fn step(spec: &Spec, action: &Action) -> Result<Step, &'static str> {
    let line = names::action(spec, action);
    let mut words = line.split(' ');
    let mut step = Step { verb: words.next().unwrap_or_default().into(), ..Step::default() };
    let per_second = |rate: Rate| names::rate(rate).replace("/s", "");
    let producer = |producer: &ProducerIx| vec![host(spec, Node::Producer(*producer))];
    match action {
        Action::Delay(..) => return Err("`delay`"),
        Action::Process(_, targets) => step.hosts = hosts(spec, targets)?,
        Action::Cut(a, b) | Action::Heal(a, b) => step.links = links(&hosts(spec, a)?, &hosts(spec, b)?),
        Action::HealAll => step.links = links(&hosts(spec, &[Target::Others])?, &hosts(spec, &[Target::Others])?),
        Action::Slow(targets, rate) => {
            (step.hosts, step.words) = (hosts(spec, targets)?, vec![per_second(rate.unwrap_or(Rate(0)))]);
        }
        Action::Rate(who, rate) => (step.hosts, step.words) = (producer(who), vec![per_second(*rate)]),
        Action::Send(who, count) => (step.hosts, step.words) = (producer(who), vec![count.to_string()]),
        Action::Set(_, topic) => {
            let (key, value) = words.next().and_then(kafka_setting).unwrap_or_default();
            step.words.push(format!("{}={value}", if topic.is_some() { key } else { cluster_key(&key) }));
            step.words.extend(words.map(String::from));
        }
        Action::SetReplicaFetchers(_) | Action::Elect(..) | Action::DeleteRecords(_) => {
            step.words = words.map(String::from).collect();
        }
        _ => return Err("this verb"),
    }
    if let Action::Cut(a, b) | Action::Heal(a, b) = action
        && b.contains(&Target::Others)
    {
        let inside = hosts(spec, a)?;
        step.links.retain(|[_, other]| !inside.contains(other));
    }
    Ok(step)
}

/// `*` gives every host; the caller takes the first side out.
fn hosts(spec: &Spec, targets: &[Target]) -> Result<Vec<String>, &'static str> {
    let mut nodes = Vec::new();
    for target in targets {
        match *target {
            Target::Node(node) => nodes.push(node),
            Target::ActiveController if spec.voters.len() == 1 => nodes.extend(voters(spec)),
            Target::ActiveController => return Err("`controller` among several voters; name the voter"),
            Target::LeaderOf(_) => return Err("`leader:`; name the broker"),
            Target::Others => {
                nodes.extend((0..spec.brokers.len()).map(|index| Node::Broker(BrokerIx::new(index))));
                nodes.extend(voters(spec));
                nodes.extend((0..spec.producers.len()).map(|index| Node::Producer(ProducerIx::new(index))));
                nodes.extend((0..spec.consumers.len()).map(|index| Node::Consumer(ConsumerIx::new(index))));
            }
        }
    }
    let mut hosts: Vec<String> = nodes.into_iter().map(|node| host(spec, node)).collect();
    hosts.sort();
    hosts.dedup();
    Ok(hosts)
}

fn links(left: &[String], right: &[String]) -> Vec<[String; 2]> {
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| [a.clone(), b.clone()]));
    pairs.filter(|[a, b]| a != b).collect()
}

fn voters(spec: &Spec) -> impl Iterator<Item = Node> {
    (0..spec.voters.len()).map(|index| Node::Voter(VoterIx::new(index)))
}

fn host(spec: &Spec, node: Node) -> String {
    names::node(spec, spec.host_of(node))
}

/// Kafka takes bare numbers where the language also takes `10s`.
fn kafka_setting(word: &str) -> Option<(String, String)> {
    let (key, value) = word.split_once('=')?;
    let unit = [(".ms", MILLISECOND), (".seconds", SECOND)].into_iter().find(|(end, _)| key.ends_with(end));
    let number = unit.and_then(|(_, unit)| Some((parse_time(value)? / unit).to_string()));
    Some((key.into(), number.unwrap_or_else(|| value.into())))
}

/// A broker's default for these has another name than the topic's setting.
fn cluster_key(key: &str) -> String {
    match key.strip_prefix("flush.") {
        Some(unit) => format!("log.flush.interval.{unit}"),
        None if key == "max.message.bytes" => "message.max.bytes".into(),
        None => key.into(),
    }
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
        assert_eq!(plan["topics"]["t"], json!({"replicas": [[2, 1]], "settings": {"min.insync.replicas": "2"}}));
        assert_eq!(plan["producers"]["app"], json!({"request.timeout.ms": "5000", "topic": "t"}));
        assert_eq!(plan["steps"][0]["words"], json!(["0.5"]));
        assert_eq!(plan["steps"][1]["at_ms"], 1500);
        assert_eq!(plan["steps"][1]["links"], json!([["1", "3"], ["1", "app"], ["2", "3"], ["2", "app"]]));
        assert_eq!((&plan["voters"], &plan["steps"][2]["hosts"]), (&json!(["3"]), &json!(["3"])));
    }

    #[test]
    fn what_the_recorder_cannot_do_is_refused_by_name() {
        for (line, refusal) in [
            ("at 1s delay 1 2 5ms", "2:1: the recorder cannot do `delay`"),
            ("at 1s kill leader:t-0", "2:1: the recorder cannot do `leader:`"),
            ("at 1s kill controller", "among several voters"),
            ("latency 5ms", "`latency`"),
            ("producer app on-error=queue", "`on-error=queue`"),
            ("set log.retention.ms=5", "not modelled"),
        ] {
            let error = plan_of(&format!("topic t replicas=1\n{line}")).unwrap_err();
            assert!(error.contains(refusal), "{error}");
        }
    }
}
