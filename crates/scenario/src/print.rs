//! From a scenario back to text. Parsing what is printed gives the same scenario, line numbers apart.

use isrlab_engine::{
    BrokerIx, ClientConfig, ClusterConfig, ConsumerConfig, ConsumerIx, MirrorConfig, Node, PartitionIx, ProducerConfig,
    ProducerIx, Region, SECOND, Spec, Time, TopicKind,
};

use crate::names::assignment as list;
use crate::parse::{PARTS, blank_spec, looks_like_count};
use crate::settings::fields::{self, Fields};
use crate::sort::sorted_by;
use crate::{Check, FORMAT, Highlight, Note, NoteKind, Probe, Scenario, Value, names};

/// The scenario's first run; the lines of a rerun are not part of a [`Scenario`].
pub fn print(scenario: &Scenario) -> String {
    let spec = &scenario.spec;
    let mut lines = header(spec, scenario.title.as_deref(), &scenario.unmodelled);
    lines.extend(scenario.wall_clock.map(|start| format!("clock {}", names::time_of_day(start))));
    lines.extend(scenario.experiment.iter().map(|it| format!("try {} {}", it.key, it.prompt)));
    lines.extend(scenario.narrates.then(|| "narrate".into()));
    lines.extend(scenario.detail.map(|detail| format!("draw {}", detail.words())));
    let mut timed = steps(spec);
    timed.extend(scenario.detail_changes.iter().map(|(at, detail)| (*at, format!("draw {}", detail.words()))));
    for note in &scenario.notes {
        timed.push((note.at, caption(note)));
        if !note.highlights.is_empty() {
            let things: Vec<String> = note.highlights.iter().map(|thing| highlight(spec, *thing)).collect();
            timed.push((note.at, format!("highlight {}", things.join(" "))));
        }
    }
    for expectation in &scenario.expectations {
        let subject = expectation.checks.first().map_or(String::new(), |check| subject(spec, check.probe));
        let checks: Vec<String> = expectation.checks.iter().map(|one| check(spec, one)).collect();
        timed.push((expectation.at, format!("expect {subject} {}", checks.join(" "))));
    }
    join(lines, timed)
}

/// A cluster and its script, with no captions.
pub fn print_spec(spec: &Spec, title: Option<&str>) -> String {
    join(header(spec, title, &[]), steps(spec))
}

fn join(mut lines: Vec<String>, timed: Vec<(Time, String)>) -> String {
    lines.extend(timed.first().map(|_| String::new()));
    let times = timed.iter().map(|line| line.0).collect();
    lines.extend(sorted_by(timed, times).into_iter().map(|(at, words)| format!("at {} {words}", names::time(at))));
    lines.join("\n") + "\n"
}

fn steps(spec: &Spec) -> Vec<(Time, String)> {
    spec.steps.iter().map(|step| (step.at, names::action(spec, &step.action))).collect()
}

fn header(spec: &Spec, title: Option<&str>, unmodelled: &[Vec<(String, String)>]) -> Vec<String> {
    let blank = blank_spec();
    let mut lines = vec![format!("isrlab {FORMAT}")];
    lines.extend(title.map(|title| format!("title {}", title.replace(['\r', '\n'], " "))));
    let singles = |spec: &Spec| {
        [
            format!("kafka {}", names::version(spec.version)),
            format!("seed {}", spec.seed),
            format!("latency {}", names::time(spec.latency)),
            format!("bandwidth {}", names::bandwidth(spec.bandwidth)),
            format!("startup {}", names::time(spec.startup)),
            format!("writeback {}", names::time(spec.writeback)),
        ]
    };
    lines.push(format!("duration {}", names::time(spec.duration)));
    lines.extend(
        singles(spec).into_iter().zip(singles(&blank)).filter(|(line, usual)| line != usual).map(|pair| pair.0),
    );
    let limits = [("network", spec.capacity.network), ("disk", spec.capacity.disk)];
    let limits: String =
        limits.iter().filter_map(|(key, rate)| Some(format!(" {key}={}", names::bandwidth((*rate)?)))).collect();
    lines.extend((!limits.is_empty()).then(|| format!("capacity{limits}")));
    nodes(spec, &mut lines);
    settings(spec, &mut lines);
    topics(spec, unmodelled, &mut lines);
    clients(spec, &mut lines);
    recovery(spec, &mut lines);
    lines
}

fn nodes(spec: &Spec, lines: &mut Vec<String>) {
    let (brokers, voters) =
        (&spec.brokers[spec.brokers_in(Region::Primary)], &spec.voters[spec.voters_in(Region::Primary)]);
    let rack = |rack: &Option<String>| rack.as_ref().map_or(String::new(), |rack| format!(" rack={rack}"));
    let all = || (0..brokers.len()).map(BrokerIx::new);
    if brokers.iter().any(|broker| broker.rack.is_some()) {
        lines.extend(brokers.iter().map(|broker| format!("broker {}{}", broker.id, rack(&broker.rack))));
    } else if !brokers.iter().map(|broker| broker.id).eq(1..=3) {
        lines.push(format!("brokers {}", list(spec, &all().collect::<Vec<_>>()).replace(',', " ")));
    }
    let down: Vec<BrokerIx> = all().filter(|broker| brokers[broker.index()].down).collect();
    lines.extend(down.first().map(|_| format!("down {}", list(spec, &down))));

    let hosts: Vec<BrokerIx> = voters.iter().filter_map(|voter| voter.on).collect();
    if !hosts.is_empty() {
        return lines.push(format!("controllers on {}", list(spec, &hosts)));
    }
    if voters.len() != 3 {
        lines.push(format!("controllers {}", voters.len()));
    }
    let racked = voters.iter().zip(1..).filter(|(voter, _)| voter.rack.is_some());
    lines.extend(racked.map(|(voter, number)| format!("controller c{number}{}", rack(&voter.rack))));
}

fn settings(spec: &Spec, lines: &mut Vec<String>) {
    let (mut own, mut usual) = (spec.cluster.clone(), ClusterConfig::defaults(spec.version));
    let mut words = changed(fields::of_cluster(&mut own), fields::of_cluster(&mut usual));
    if own.replica_fetch_wait_max > 30 * SECOND {
        words.push(format!("replica.socket.timeout.ms={}", names::time(own.replica_fetch_wait_max)));
    }
    let defaults =
        own.topic_defaults.settings().filter(|&setting| usual.topic_defaults.settings().all(|it| it != setting));
    lines.extend(words.into_iter().chain(defaults.map(names::setting)).map(|word| format!("set {word}")));
}

fn topics(spec: &Spec, unmodelled: &[Vec<(String, String)>], lines: &mut Vec<String>) {
    for (index, topic) in spec.topics.iter().enumerate().filter(|(_, topic)| topic.kind == TopicKind::Declared) {
        let lists: Vec<String> = topic
            .partitions
            .clone()
            .map(|partition| list(spec, &spec.partitions[partition as usize].replicas))
            .collect();
        let mut words = vec![format!("topic {} replicas={}", topic.name, lists.join("/"))];
        if matches!(&lists[..], [only] if looks_like_count(only)) {
            words.push("replication.factor=1".into());
        }
        let partitions = &spec.partitions[topic.partitions.start as usize..topic.partitions.end as usize];
        if partitions.iter().zip(0..).any(|(partition, index)| partition.number != index) {
            let numbers: Vec<String> = partitions.iter().map(|partition| partition.number.to_string()).collect();
            words.push(format!("partition.numbers={}", numbers.join(",")));
        }
        words.extend((topic.size > 0).then(|| format!("size={}", names::size(topic.size))));
        words.extend(topic.overrides.iter().copied().map(names::setting));
        words.extend(unmodelled.get(index).into_iter().flatten().map(|(key, value)| format!("{key}={value}")));
        lines.push(words.join(" "));
    }
    for (index, partition) in spec.partitions.iter().enumerate() {
        if let Some(state) = &partition.initial {
            let name = names::partition(spec, PartitionIx::new(index));
            let [leader, isr, elr] = [state.leader.as_slice(), &state.isr, &state.elr].map(|set| list(spec, set));
            lines.push(format!("partition {name} leader={leader} isr={isr} elr={elr}"));
        }
    }
}

fn clients(spec: &Spec, lines: &mut Vec<String>) {
    let is_declared = |node| !spec.recovery.is_twin(node) && !spec.recovery.is_relay(node);
    for (_, producer) in (0..).zip(&spec.producers).filter(|it| is_declared(Node::Producer(ProducerIx(it.0)))) {
        let (topic, rate) = (&spec.topics[producer.topic.index()].name, names::rate(producer.rate));
        let mut words = vec![format!("producer {} topic={topic} rate={rate}", producer.name)];
        words.extend(producer.partition.map(|only| format!("partition={}", spec.partitions[only.index()].number)));
        let (mut own, mut usual) = (producer.config.clone(), ProducerConfig::defaults(spec.version));
        usual.client = implied_by(&own.client);
        words.extend(changed(fields::of_producer(&mut own), fields::of_producer(&mut usual)));
        lines.push(words.join(" "));
    }
    for (_, consumer) in (0..).zip(&spec.consumers).filter(|it| is_declared(Node::Consumer(ConsumerIx(it.0)))) {
        let mut words = vec![format!("consumer {} topic={}", consumer.name, spec.topics[consumer.topic.index()].name)];
        let (mut own, mut usual) = (consumer.config.clone(), ConsumerConfig::default());
        usual.client = implied_by(&own.client);
        words.extend(changed(fields::of_consumer(&mut own), fields::of_consumer(&mut usual)));
        lines.push(words.join(" "));
    }
}

fn recovery(spec: &Spec, lines: &mut Vec<String>) {
    if let Some(standby) = &spec.recovery.standby {
        let brokers = list(spec, &spec.brokers_in(Region::Standby).map(BrokerIx::new).collect::<Vec<_>>());
        let (voters, latency) = (spec.voters_in(Region::Standby).len(), names::time(standby.latency));
        let bandwidth = names::bandwidth(standby.bandwidth);
        let mut words =
            vec![format!("standby brokers={brokers} controllers={voters} latency={latency} bandwidth={bandwidth}")];
        words.extend(standby.topic_defaults.iter().copied().map(names::setting));
        lines.push(words.join(" "));
    }
    let start = |keyword, consumer: ConsumerIx| {
        let consumer = &spec.consumers[consumer.index()];
        vec![format!("{keyword} {} topic={}", consumer.name, spec.topics[consumer.topic.index()].name)]
    };
    for mirror in &spec.recovery.mirrors {
        let mut words = start("mirror", mirror.consumer);
        words.extend(changed(
            fields::of_mirror(&mut mirror.config.clone()),
            fields::of_mirror(&mut MirrorConfig::default()),
        ));
        lines.push(words.join(" "));
    }
    for backup in &spec.recovery.backups {
        let mut words = start("backup", backup.consumer);
        words.extend(backup.every.map(|period| format!("every={}", names::time(period))));
        words.push(format!("bandwidth={}", names::bandwidth(backup.bandwidth)));
        let is_moved = spec.producers[backup.producer.index()].topic != spec.consumers[backup.consumer.index()].topic;
        words.extend(is_moved.then(|| "restore.into=standby".into()));
        lines.push(words.join(" "));
    }
}

/// What a client has for the settings left out of its line: a `reconnect.backoff.ms` there is also the maximum.
fn implied_by(own: &ClientConfig) -> ClientConfig {
    let mut usual = ClientConfig::default();
    if own.reconnect_backoff != usual.reconnect_backoff {
        usual.reconnect_backoff_max = own.reconnect_backoff;
    }
    usual
}

fn changed(own: Fields<'_>, usual: Fields<'_>) -> Vec<String> {
    let differing = own.iter().zip(&usual).filter(|(own, usual)| own.1.text() != usual.1.text());
    differing.map(|((key, field), _)| format!("{key}={}", field.text())).collect()
}

fn caption(note: &Note) -> String {
    match &note.kind {
        NoteKind::Say(text) if note.is_reason => format!("because {text}"),
        NoteKind::Say(text) => format!("say {text}"),
        NoteKind::Ask { question, answers, right } => {
            let answer = |(index, answer)| format!(" | {}{answer}", if index == *right { "*" } else { "" });
            format!("ask {question}{}", answers.iter().enumerate().map(answer).collect::<String>())
        }
    }
}

fn highlight(spec: &Spec, thing: Highlight) -> String {
    match thing {
        Highlight::Node(node) => names::node(spec, node),
        Highlight::Partition(partition) => names::partition(spec, partition),
        Highlight::Metric(metric) => metric.name().into(),
        _ => PARTS.iter().find(|part| part.1 == thing).map_or("", |part| part.0).into(),
    }
}

fn subject(spec: &Spec, probe: Probe) -> String {
    use Probe::*;
    match probe {
        Leader(p) | Replicas(p) | Epoch(p) | Isr(p) | Elr(p) | Hw(p, None) | Leo(p, None) | Start(p, None) => {
            names::partition(spec, p)
        }
        Hw(p, Some(broker)) | Leo(p, Some(broker)) | Start(p, Some(broker)) => {
            format!("{}@{}", names::partition(spec, p), list(spec, &[broker]))
        }
        Sent(p)
        | Reordered(p)
        | Acked(p)
        | Failed(p)
        | Pending(p)
        | Lost(p)
        | Duplicates(p)
        | Errors(p, _)
        | Retried(p, _) => names::node(spec, Node::Producer(p)),
        Outcome(topic, _) | WorstPartition(topic) | Recovery(topic, _) => spec.topics[topic.index()].name.clone(),
        Read(consumer) | ReadThenLost(consumer) | ReadAgain(consumer) | Skipped(consumer) => {
            names::node(spec, Node::Consumer(consumer))
        }
        Metric(_) => "metrics".into(),
    }
}

fn check(spec: &Spec, check: &Check) -> String {
    let value = match &check.value {
        Value::Number(number) => number.to_string(),
        Value::Brokers(brokers) => list(spec, brokers),
        Value::Partition(partition) => names::partition(spec, *partition),
        Value::None => "none".into(),
    };
    format!("{}{}{value}", check.name, check.op.symbol())
}
