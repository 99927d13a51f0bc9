//! The judges, one concern each. They see only what the engine shows any observer, and keep their own records.

mod convergence;
mod durability;
mod freeze;
mod leaders;
mod logs;
mod mirrors;
mod outages;
mod watermarks;

use isrlab_engine::{BrokerIx, Event, Log, Node, PartitionIx, Sim, Spec, Time, Traffic};
use isrlab_scenario::names;

use crate::Reach;
use crate::verdict::Verdict;

/// What one input made happen, and the state just after it.
pub(crate) struct Step<'a> {
    pub sim: &'a Sim,
    pub events: &'a [(Time, Event)],
    pub traffic: &'a [(Time, Traffic)],
}

pub(crate) trait Judge {
    fn watch(&mut self, step: &Step) -> Verdict;

    /// Judges, every few seconds, the whole cluster.
    fn survey(&mut self, _sim: &Sim) -> Verdict {
        Ok(())
    }

    /// Judges the end of the run, long after the repairs.
    fn conclude(&mut self, _sim: &Sim, _reached: &mut Vec<Reach>) -> Verdict {
        Ok(())
    }
}

pub(crate) fn all(spec: &Spec) -> Vec<Box<dyn Judge>> {
    vec![
        Box::new(leaders::Leaders::new(spec)),
        Box::new(outages::Outages::new(spec)),
        Box::new(logs::Logs::default()),
        Box::new(watermarks::Watermarks::default()),
        Box::new(mirrors::Mirrors::default()),
        Box::new(freeze::Freeze::new(spec)),
        Box::new(durability::Durability::new(spec)),
        Box::new(convergence::Convergence::new(spec)),
    ]
}

fn partitions(spec: &Spec) -> impl Iterator<Item = PartitionIx> + use<> {
    (0..spec.partitions.len()).map(PartitionIx::new)
}

fn logs_of(sim: &Sim, partition: PartitionIx) -> impl Iterator<Item = (BrokerIx, &Log)> {
    let replicas = sim.metadata().replicas(partition).iter();
    replicas.filter_map(move |&broker| Some((broker, sim.replica(broker, partition)?.log)))
}

/// A replica's name, such as `orders-0@2`.
fn replica_name(sim: &Sim, broker: BrokerIx, partition: PartitionIx) -> String {
    format!("{}@{}", names::partition(sim.spec(), partition), names::node(sim.spec(), Node::Broker(broker)))
}
