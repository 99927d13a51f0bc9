//! Long after the repairs, every replica is in sync, every record has an outcome, and consumers have caught up.

use isrlab_engine::{ConsumerIx, Event, Node, OnError, PartitionIx, Sim, Spec, Status, Traffic};
use isrlab_scenario::names;

use super::{Judge, Step, logs_of, partitions, replica_name};
use crate::verdict::Verdict;
use crate::{Invariant, Reach};

pub(super) struct Convergence {
    /// By producer: records sent, and neither acknowledged nor finally failed.
    pending: Vec<i64>,
}

impl Convergence {
    pub fn new(spec: &Spec) -> Self {
        Self { pending: vec![0; spec.producers.len()] }
    }
}

impl Judge for Convergence {
    fn watch(&mut self, step: &Step) -> Verdict {
        for (_, traffic) in step.traffic {
            match traffic {
                Traffic::Sent { producer, .. } => self.pending[producer.index()] += 1,
                Traffic::Acked { batch, .. } | Traffic::Failed { batch, queued: false, .. } => {
                    self.pending[batch.producer.index()] -= batch.records.len() as i64;
                }
                _ => {}
            }
        }
        // What a process holds when it dies is never settled.
        for (_, event) in step.events {
            match *event {
                Event::Process { node: Node::Producer(producer), status } if !status.is_alive() => {
                    self.pending[producer.index()] = 0
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn conclude(&mut self, sim: &Sim, _: &mut Vec<Reach>) -> Verdict {
        let spec = sim.spec();
        partitions(spec).try_for_each(|partition| check_partition(sim, partition))?;
        spec.producers.iter().zip(&self.pending).try_for_each(|(producer, &pending)| {
            // Up to 3.6 a minimum above the replica count refuses every write, and a local queue never empties.
            let mut own = spec.topics[producer.topic.index()].partitions.clone().map(PartitionIx);
            let refused = own.any(|it| sim.metadata().min_isr(spec, it) > sim.metadata().replicas(it).len());
            let settled = pending == 0 || (refused && producer.config.on_error == OnError::Queue);
            Invariant::Converges.require(settled, || format!("{} has {pending} records pending", producer.name))
        })
    }
}

fn check_partition(sim: &Sim, partition: PartitionIx) -> Verdict {
    let (spec, state) = (sim.spec(), sim.metadata().partition(partition));
    let name = names::partition(spec, partition);
    let whole = state.isr.len() == sim.metadata().replicas(partition).len()
        && !sim.metadata().reassignment(partition).is_under_way();
    let Some((_, leaders)) = logs_of(sim, partition).find(|&(broker, _)| whole && state.leader == Some(broker)) else {
        return Err(Invariant::Converges.broken(format!("{name} is {state:?}")));
    };
    let end = leaders.end_offset();
    for (broker, log) in logs_of(sim, partition) {
        let start = log.start_offset().max(leaders.start_offset());
        let same = sim.status(Node::Broker(broker)) == Status::Running
            && (log.high_watermark(), log.end_offset()) == (end, end)
            && log.batches_from(start).eq(leaders.batches_from(start));
        Invariant::Converges.require(same, || {
            let (hw, leo) = (log.high_watermark(), log.end_offset());
            format!("{} has hw={hw} leo={leo}; its leader ends at {end}", replica_name(sim, broker, partition))
        })?;
    }
    let mut positions = (0..spec.consumers.len())
        .map(ConsumerIx::new)
        .filter(|&it| sim.status(Node::Consumer(it)).is_alive())
        .filter_map(|it| sim.consumer_position(it, partition));
    positions.try_for_each(|position| {
        Invariant::Converges.require(position == end, || format!("a consumer of {name} is at {position} of {end}"))
    })
}
