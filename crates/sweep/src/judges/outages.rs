//! A partition is offline only while Kafka's rules leave nobody to elect.

use isrlab_engine::{BrokerIx, Event, PartitionIx, Sim, Spec, TopicSetting, Version};
use isrlab_scenario::names;

use super::{Judge, Step, partitions};
use crate::Invariant;
use crate::verdict::Verdict;

pub(super) struct Outages {
    /// By partition: its present outage, or its latest.
    outages: Vec<Outage>,
}

#[derive(Clone, Copy, Default)]
struct Outage {
    /// Who led when it began. A change of `min.insync.replicas` makes the controller forget that.
    last_leader: Option<BrokerIx>,
    /// Unclean election was switched on, or a replica added, during it. Neither starts an unclean election by itself.
    is_unclean_late: bool,
}

impl Outages {
    pub fn new(spec: &Spec) -> Self {
        Self { outages: vec![Outage::default(); spec.partitions.len()] }
    }

    fn has_candidate(&self, sim: &Sim, partition: PartitionIx) -> bool {
        let (spec, metadata, outage) = (sim.spec(), sim.metadata(), self.outages[partition.index()]);
        let (declared, state) = (&spec.partitions[partition.index()], metadata.partition(partition));
        let is_active =
            |broker: &BrokerIx| metadata.broker(*broker).is_active() && metadata.replicas(partition).contains(broker);
        let may_be_unclean = metadata.topic_config(declared.topic).unclean_leader_election_enable
            && spec.version != Version::V3_6
            && !outage.is_unclean_late;
        state.isr.iter().chain(&state.elr).any(is_active)
            || state.isr.is_empty() && state.elr.is_empty() && outage.last_leader.iter().any(is_active)
            || may_be_unclean && metadata.replicas(partition).iter().any(is_active)
    }
}

impl Judge for Outages {
    fn watch(&mut self, &Step { sim, events, .. }: &Step) -> Verdict {
        let spec = sim.spec();
        for (_, event) in events {
            match event {
                Event::PartitionChanged(change) if change.old.leader.is_some() && change.new.leader.is_none() => {
                    self.outages[change.partition.index()] =
                        Outage { last_leader: change.old.leader, is_unclean_late: false };
                }
                Event::PartitionChanged(change) if change.new.leader.is_none() => {
                    let is_added = |broker| !change.old_replicas.contains(broker);
                    self.outages[change.partition.index()].is_unclean_late |= change.replicas.iter().any(is_added);
                }
                Event::ConfigChanged { setting, topic } => {
                    let outages = self.outages.iter_mut().zip(&spec.partitions);
                    for (outage, _) in outages.filter(|(_, it)| topic.is_none_or(|topic| topic == it.topic)) {
                        match setting {
                            TopicSetting::MinInsyncReplicas(_) => outage.last_leader = None,
                            TopicSetting::UncleanLeaderElectionEnable(_) => outage.is_unclean_late = true,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        // Only the controller's decisions can leave a partition offline, and each of those is an event.
        partitions(spec).filter(|_| !events.is_empty()).try_for_each(|partition| {
            let state = sim.metadata().partition(partition);
            Invariant::OfflineOnlyWithoutCandidate
                .require(state.leader.is_some() || !self.has_candidate(sim, partition), || {
                    format!("{} is {state:?}", names::partition(spec, partition))
                })
        })
    }
}
