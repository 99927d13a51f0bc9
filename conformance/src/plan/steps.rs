//! The timed lines, with their targets resolved to hosts.

use isrlab_engine::{
    Action, BrokerIx, FailoverOffsets, MILLISECOND, Node, PartitionIx, ProducerIx, Rate, Region, Spec, Target,
};
use isrlab_scenario::names;
use serde::Serialize;

use super::settings::{cluster_key, kafka_setting};
use super::{host, voters};

#[derive(Debug, Default, Serialize)]
pub(super) struct Step {
    at_ms: i64,
    verb: String,
    /// For an admin tool, the brokers that it may bootstrap from.
    hosts: Vec<String>,
    /// For a failover, each client and its twin.
    links: Vec<[String; 2]>,
    words: Vec<String>,
}

pub(super) fn steps(spec: &Spec) -> Result<Vec<Step>, String> {
    let is_running = |node| !spec.recovery.is_twin(node) && !spec.recovery.is_relay(node);
    let running = (0..spec.producers.len()).map(ProducerIx::new).filter(|&it| is_running(Node::Producer(it)));
    let rates = running.map(|producer| Action::Rate(producer, spec.producers[producer.index()].rate));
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
        Action::Limit(..) => return Err("`limit`"),
        Action::Relocate(..) => return Err("`drain`, `replace` or `fill`; write the moves with `reassign`"),
        Action::RollingRestart(_) => return Err("`rolling-restart`; write it with `stop` and `start`"),
        Action::CreateTopic(_) => return Err("`create-topic`"),
        Action::Corrupt(..) => return Err("`corrupt`"),
        Action::Restore { .. } => return Err("`restore`"),
        Action::Failback(_) => return Err("`failback`"),
        Action::Failover(_, FailoverOffsets::Same) => return Err("`offsets=same`"),
        Action::Failover(clients, offsets) => {
            let pairs = spec.recovery.twins.iter().filter(|(client, _)| clients.contains(client));
            step.links = pairs.map(|&(client, twin)| [host(spec, client), host(spec, twin)]).collect();
            step.words.push(if *offsets == FailoverOffsets::Group { "group" } else { "translated" }.into());
        }
        Action::Loss(a, b, per_million) => {
            (step.links, step.words) = (links(&hosts(spec, a)?, &hosts(spec, b)?), vec![per_million.to_string()]);
        }
        Action::SlowLeader(targets, delay) => {
            (step.hosts, step.words) = (hosts(spec, targets)?, vec![(delay.unwrap_or(0) / MILLISECOND).to_string()]);
        }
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
            step.hosts = brokers_for(spec, action);
        }
        Action::Reassign { throttle, .. } => {
            step.words = words.take(2).map(String::from).chain(throttle.map(|rate| rate.to_string())).collect();
            step.hosts = brokers_for(spec, action);
        }
        Action::Throttle(Some(rate)) => (step.hosts, step.words) = (brokers_for(spec, action), vec![rate.to_string()]),
        Action::SetReplicaFetchers(_)
        | Action::Elect(..)
        | Action::DeleteRecords(_)
        | Action::DeleteTopic(_)
        | Action::CancelReassignment(_)
        | Action::Throttle(None) => {
            (step.hosts, step.words) = (brokers_for(spec, action), words.map(String::from).collect());
        }
    }
    if let Action::Cut(a, b) | Action::Heal(a, b) | Action::Loss(a, b, _) = action
        && b.contains(&Target::Others)
    {
        let inside = hosts(spec, a)?;
        step.links.retain(|[_, other]| !inside.contains(other));
    }
    Ok(step)
}

/// Of the cluster that an admin tool is pointed at.
fn brokers_for(spec: &Spec, action: &Action) -> Vec<String> {
    let of_partition = |partition: PartitionIx| spec.region_of_partition(partition);
    let region = match *action {
        Action::Set(_, Some(topic)) | Action::DeleteTopic(topic) => spec.region_of_topic(topic),
        Action::Elect(_, it) | Action::DeleteRecords(it) | Action::CancelReassignment(it) => of_partition(it),
        Action::Reassign { partition, .. } => of_partition(partition),
        _ => Region::Primary,
    };
    spec.brokers_in(region).map(|index| host(spec, Node::Broker(BrokerIx::new(index)))).collect()
}

/// `*` gives every host; the caller takes the first side out.
fn hosts(spec: &Spec, targets: &[Target]) -> Result<Vec<String>, &'static str> {
    let mut nodes = Vec::new();
    for target in targets {
        match *target {
            Target::Node(node) => nodes.push(node),
            Target::ActiveController if spec.voters_in(Region::Primary).len() == 1 => nodes.extend(voters(spec).next()),
            Target::ActiveController => return Err("`controller` among several voters; name the voter"),
            Target::LeaderOf(_) => return Err("`leader:`; name the broker"),
            Target::Others => nodes.extend(spec.nodes()),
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
