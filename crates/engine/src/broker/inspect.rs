//! A broker's state as plain data, for those who watch from outside.

use super::partition::Role;
use super::state::Broker;
use crate::ids::{PartitionIx, Time};
use crate::image::Image;
use crate::log::Log;
use crate::spec::Spec;
use crate::view::{Belief, Leading, Metric, Metrics, ReplicaView};

impl Broker {
    pub fn metadata(&self) -> Option<&Image> {
        self.image.as_deref()
    }

    pub fn log(&self, partition: PartitionIx) -> Option<&Log> {
        self.partitions.find(partition).map(|partition| &partition.log)
    }

    /// The log, if the broker believes that it leads the partition.
    pub fn led_log(&self, partition: PartitionIx) -> Option<&Log> {
        self.partitions.find(partition).filter(|it| it.leadership().is_some()).map(|partition| &partition.log)
    }

    pub fn view(&self, spec: &Spec, now: Time, partition: PartitionIx) -> Option<ReplicaView<'_>> {
        let partition = self.partitions.find(partition)?;
        let belief = self.applied.is_some().then(|| Belief {
            leader: partition.state.leader,
            leader_epoch: partition.state.leader_epoch,
            partition_epoch: partition.state.partition_epoch,
            isr: partition.state.isr.clone(),
            min_isr: partition.min_isr,
            is_fetching: partition.following().is_some(),
            leading: partition.leadership().map(|leadership| Leading {
                proposed_isr: leadership.proposed_isr.clone(),
                followers: self.connections.followers(partition),
                next_isr_check: self.next_isr_check,
                waiting_for: partition.awaited_followers(spec, now, self.metadata()).map(|it| it.broker).collect(),
                frozen: partition.is_watermark_frozen(spec),
            }),
        });
        let log = &partition.log;
        let old_bytes = partition.segments.old_bytes.end - partition.segments.old_bytes.start;
        Some(ReplicaView { log, old_bytes, flushed_offset: log.durable_offset(now - spec.writeback), belief })
    }

    /// The gauges count only partitions that it believes it leads, by its own ISR: a leaderless one is in none.
    pub fn add_metrics(&self, shown_partitions: usize, total: &mut Metrics) {
        total.0.iter_mut().zip(self.meters.0).for_each(|(sum, own)| *sum += own);
        for partition in self.partitions.iter().take_while(|partition| partition.id.index() < shown_partitions) {
            match &partition.role {
                Role::Leader(leadership) => {
                    let (isr, assigned) = (partition.state.isr.len(), leadership.followers.len() + 1);
                    total[Metric::UnderReplicatedPartitions] += u64::from(isr + partition.adding.len() < assigned);
                    total[Metric::ReassigningPartitions] += u64::from(partition.is_moving);
                    total[Metric::UnderMinIsrPartitionCount] += u64::from(isr < partition.min_isr);
                    total[Metric::AtMinIsrPartitionCount] += u64::from(isr == partition.min_isr);
                }
                Role::Follower(following) => total[Metric::MaxLag] = total[Metric::MaxLag].max(following.lag as u64),
                Role::Idle => {}
            }
        }
    }
}
