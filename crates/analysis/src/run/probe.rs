//! Judging `expect` lines.

use isrlab_engine::{BrokerIx, ErrorCode, Log, Node, PartitionIx, Sim};
use isrlab_scenario::{Expectation, Op, Probe, Value, names};

use super::play::Run;

/// How an `expect` line fared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub line: u32,
    pub ok: bool,
    /// What its checks found: `leader=2 isr=2,3`.
    pub actual: String,
}

/// `run` is under way, and has come to the expectation's time.
pub(crate) fn judge(expectation: &Expectation, run: &Run) -> Outcome {
    let (mut ok, mut actual) = (true, Vec::new());
    for check in &expectation.checks {
        let found = read(check.probe, run);
        ok &= holds(&found, check.op, &check.value);
        let text = match &found {
            Value::Number(number) => number.to_string(),
            Value::Brokers(brokers) => names::brokers(run.spec(), brokers),
            Value::Partition(partition) => names::partition(run.spec(), *partition),
            Value::None => "none".into(),
        };
        actual.push(format!("{}={text}", check.name));
    }
    Outcome { line: expectation.line, ok, actual: actual.join(" ") }
}

fn holds(found: &Value, op: Op, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Number(found), Value::Number(wanted)) => match op {
            Op::Eq => found == wanted,
            Op::Lt => found < wanted,
            Op::Le => found <= wanted,
            Op::Gt => found > wanted,
            Op::Ge => found >= wanted,
        },
        (Value::Brokers(found), Value::Brokers(wanted)) => {
            found.len() == wanted.len() && found.iter().all(|broker| wanted.contains(broker))
        }
        _ => found == wanted,
    }
}

/// The log of the partition's leader, unless it has none or that process is down.
pub(crate) fn leader_log(sim: &Sim, partition: PartitionIx) -> Option<&Log> {
    let leader = sim.metadata().partition(partition).leader?;
    Some(sim.replica(leader, partition).filter(|_| sim.status(Node::Broker(leader)).is_alive())?.log)
}

fn read(probe: Probe, run: &Run) -> Value {
    let (sim, ledger) = (run.last(), &run.ledger);
    let state = |partition| sim.metadata().partition(partition);
    let offset = |partition, broker: Option<BrokerIx>, which: fn(&Log) -> i64| {
        let log = match broker {
            Some(broker) => sim.replica(broker, partition).map(|replica| replica.log),
            None => leader_log(sim, partition),
        };
        log.map_or(Value::None, |log| Value::Number(which(log)))
    };
    let tally = |tally: &[(ErrorCode, u64)], error| tally.iter().find(|it| it.0 == error).map_or(0, |it| it.1);
    let outcome = |topic| run.leaders.outcome(topic, run.spec(), ledger, sim.now());
    let count = match probe {
        Probe::Leader(partition) => return Value::Brokers(state(partition).leader.into_iter().collect()),
        Probe::Isr(partition) => return Value::Brokers(state(partition).isr.clone()),
        Probe::Elr(partition) => return Value::Brokers(state(partition).elr.clone()),
        Probe::Hw(partition, broker) => return offset(partition, broker, Log::high_watermark),
        Probe::Leo(partition, broker) => return offset(partition, broker, Log::end_offset),
        Probe::Start(partition, broker) => return offset(partition, broker, Log::start_offset),
        Probe::Replicas(partition) => return Value::Brokers(sim.metadata().replicas(partition).into()),
        Probe::Recovery(topic, figure) => return run.recovery(topic).figure(figure).map_or(Value::None, Value::Number),
        Probe::Outcome(topic, figure) => return outcome(topic).figure(figure).map_or(Value::None, Value::Number),
        Probe::WorstPartition(topic) => return outcome(topic).worst_partition.map_or(Value::None, Value::Partition),
        Probe::Reordered(producer) => ledger.totals(producer).reordered,
        Probe::ReadAgain(consumer) => run.read_again_and_skipped(consumer).0,
        Probe::Skipped(consumer) => run.read_again_and_skipped(consumer).1,
        Probe::Epoch(partition) => state(partition).leader_epoch as u64,
        Probe::Sent(producer) => ledger.totals(producer).sent,
        Probe::Acked(producer) => ledger.totals(producer).acked,
        Probe::Failed(producer) => ledger.totals(producer).failed,
        Probe::Pending(producer) => ledger.totals(producer).pending(),
        Probe::Lost(producer) => ledger.totals(producer).lost,
        Probe::Duplicates(producer) => ledger.totals(producer).duplicates,
        Probe::Errors(producer, error) => tally(&ledger.totals(producer).errors, error),
        Probe::Retried(producer, error) => tally(&ledger.totals(producer).retried, error),
        Probe::Read(consumer) => ledger.reads(consumer).0,
        Probe::ReadThenLost(consumer) => ledger.reads(consumer).1,
        Probe::Metric(metric) => sim.metrics()[metric],
    };
    Value::Number(count as i64)
}
