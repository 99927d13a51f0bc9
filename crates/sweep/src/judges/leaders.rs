//! The controller's decisions are well formed, and brokers act as one leader an epoch.

use std::collections::BTreeMap;

use isrlab_engine::rules::PartitionState;
use isrlab_engine::{BrokerIx, Epoch, Event, PartitionChange, PartitionIx, Sim, Spec, Traffic, Trigger};
use isrlab_scenario::names;

use super::{Judge, Step, partitions, replica_name};
use crate::Invariant;
use crate::verdict::Verdict;

pub(super) struct Leaders {
    by_epoch: BTreeMap<(PartitionIx, Epoch), Option<BrokerIx>>,
    /// By broker. Followed event by event, since one input may fence a broker that it has just elected.
    active: Vec<bool>,
}

impl Leaders {
    pub fn new(spec: &Spec) -> Self {
        let by_epoch = partitions(spec).map(|p| ((p, 0), PartitionState::initial(spec, p).leader)).collect();
        Self { by_epoch, active: spec.brokers.iter().map(|broker| !broker.down).collect() }
    }

    fn check_change(&mut self, sim: &Sim, change: &PartitionChange) -> Verdict {
        let PartitionChange { partition, replicas, old, new, .. } = change;
        let describe = || format!("{} went from {old:?} to {new:?}", names::partition(sim.spec(), *partition));
        // Kafka keeps a replica that a move has removed in the ELR, and a cancel lists the first replica unasked.
        let was_listed = |broker| old.isr.contains(broker) || old.elr.contains(broker);
        let is_forced = change.trigger == Trigger::ReassignmentCancelled && new.leader.is_none();
        let mut newcomers = new.isr.iter().filter(|broker| !old.isr.contains(broker) && !is_forced).chain(&new.leader);
        let sound = replicas.iter().filter(|broker| new.isr.contains(broker)).count() == new.isr.len()
            && new
                .elr
                .iter()
                .enumerate()
                .all(|(place, it)| was_listed(it) && !new.isr.contains(it) && !new.elr[..place].contains(it))
            && new.leader.is_none_or(|leader| new.isr.contains(&leader))
            && newcomers.all(|&broker| self.active[broker.index()]);
        Invariant::IsrIsSound.require(sound, describe)?;
        let first = *self.by_epoch.entry((*partition, new.leader_epoch)).or_insert(new.leader);
        Invariant::OneLeaderAnEpoch.require(first == new.leader && new.leader_epoch >= old.leader_epoch, describe)
    }

    fn check_claim(&self, sim: &Sim, broker: BrokerIx, partition: PartitionIx, epoch: Epoch) -> Verdict {
        let elected = self.by_epoch.get(&(partition, epoch)) == Some(&Some(broker));
        Invariant::OneLeaderAnEpoch
            .require(elected, || format!("{} led in {epoch}", replica_name(sim, broker, partition)))
    }
}

impl Judge for Leaders {
    fn watch(&mut self, &Step { sim, events, traffic }: &Step) -> Verdict {
        for (_, event) in events {
            match *event {
                Event::Unfenced { broker } => self.active[broker.index()] = true,
                Event::Fenced { broker, .. } | Event::ShutdownBegun { broker } | Event::Registered { broker, .. } => {
                    self.active[broker.index()] = false;
                }
                Event::PartitionChanged(ref change) => self.check_change(sim, change)?,
                Event::RoleChanged { broker, partition, leader, leader_epoch, .. } if leader == Some(broker) => {
                    self.check_claim(sim, broker, partition, leader_epoch)?;
                }
                _ => {}
            }
        }
        traffic.iter().try_for_each(|(_, traffic)| match traffic {
            Traffic::Appended { broker, partition, batch, as_leader: true } => {
                self.check_claim(sim, *broker, *partition, batch.leader_epoch)
            }
            _ => Ok(()),
        })
    }
}
