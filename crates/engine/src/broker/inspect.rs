//! A broker's state as plain data, for those who watch from outside.

use super::Broker;
use super::roles::Role;
use crate::ids::{PartitionIx, Time};
use crate::image::Image;
use crate::spec::Spec;
use crate::view::{Belief, Leading, Metric, Metrics, ReplicaView};

impl Broker {
    pub fn metadata(&self) -> Option<&Image> {
        self.image.as_deref()
    }

    pub fn view(&self, spec: &Spec, now: Time, partition: PartitionIx) -> Option<ReplicaView<'_>> {
        let slot = self.disk.slot(partition)?;
        let log = &self.disk.logs[slot];
        let belief = self.replicas.get(slot).map(|replica| Belief {
            leader: replica.state.leader,
            leader_epoch: replica.state.leader_epoch,
            partition_epoch: replica.state.partition_epoch,
            isr: replica.state.isr.clone(),
            min_isr: replica.min_isr,
            leading: replica.leadership().map(|leadership| Leading {
                proposed_isr: leadership.proposed_isr.clone(),
                followers: leadership.followers.iter().map(|follower| self.seen(follower)).collect(),
                next_isr_check: self.isr.next_check,
                waiting_for: self.awaited_followers(spec, now, slot).map(|follower| follower.broker).collect(),
                frozen: replica.is_watermark_frozen(spec),
            }),
        });
        Some(ReplicaView { log, flushed_offset: log.durable_offset(now - spec.writeback), belief })
    }

    /// The gauges count only partitions that it believes it leads, by its own ISR: a leaderless one is in none.
    pub fn add_metrics(&self, spec: &Spec, total: &mut Metrics) {
        total.0.iter_mut().zip(self.meters.0).for_each(|(sum, own)| *sum += own);
        for (replica, partition) in self.replicas.iter().zip(self.disk.partitions.iter()) {
            match &replica.role {
                Role::Leader(_) => {
                    let (isr, assigned) = (replica.state.isr.len(), spec.partitions[partition.index()].replicas.len());
                    total[Metric::UnderReplicatedPartitions] += u64::from(isr < assigned);
                    total[Metric::UnderMinIsrPartitionCount] += u64::from(isr < replica.min_isr);
                    total[Metric::AtMinIsrPartitionCount] += u64::from(isr == replica.min_isr);
                }
                Role::Follower(following) => total[Metric::MaxLag] = total[Metric::MaxLag].max(following.lag as u64),
                Role::Idle => {}
            }
        }
    }
}
