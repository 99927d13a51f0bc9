//! What an observer may read of a run's state, as plain data.

use crate::config::Version;
use crate::ids::{BrokerIx, Brokers, Epoch, Offset, Time};
use crate::log::Log;

/// One broker's copy of one partition, and what that broker believes about it.
#[derive(Clone, Debug)]
pub struct ReplicaView<'a> {
    /// On disk or in the page cache; readable even while the process is down.
    pub log: &'a Log,
    /// Offsets from here on would not survive a power cut now.
    pub flushed_offset: Offset,
    /// How much it has of what the partition held at time 0.
    pub old_bytes: u64,
    /// `None` while the process is down or has not read the metadata yet.
    pub belief: Option<Belief>,
}

#[derive(Clone, Debug)]
pub struct Belief {
    pub leader: Option<BrokerIx>,
    pub leader_epoch: Epoch,
    pub partition_epoch: Epoch,
    pub isr: Brokers,
    pub min_isr: usize,
    /// Whether it has a fetcher at work on the partition. One that has given up waits for a new leader epoch.
    pub is_fetching: bool,
    /// If it believes that it leads.
    pub leading: Option<Leading>,
}

#[derive(Clone, Debug)]
pub struct Leading {
    /// The ISR that it has asked the controller for.
    pub proposed_isr: Option<Brokers>,
    pub followers: Vec<Follower>,
    /// When its periodic check for lagging followers next runs.
    pub next_isr_check: Time,
    /// Those that the high watermark waits for; empty if it is at the log end.
    pub waiting_for: Brokers,
    /// The high watermark cannot move, because the ISR is below its minimum.
    pub frozen: bool,
}

impl Leading {
    /// The followers that keep the high watermark where it is. One that is past it is waited for, but does not hold it.
    pub fn holding_back(&self, high_watermark: Offset) -> impl Iterator<Item = &Follower> {
        self.followers.iter().filter(move |it| self.waiting_for.contains(&it.broker) && it.log_end <= high_watermark)
    }
}

/// What a leader knows of one follower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Follower {
    pub broker: BrokerIx,
    /// The offset of its last fetch, or -1 before the first.
    pub log_end: Offset,
    /// `LONG_AGO` if never. A follower whose `log_end` equals the leader's is in sync however old this is.
    pub last_caught_up: Time,
    /// `LONG_AGO` if never.
    pub last_fetch: Time,
}

/// The metrics of the report, summed over the processes that run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Metrics(pub [u64; Metric::ALL.len()]);

impl std::ops::Index<Metric> for Metrics {
    type Output = u64;

    fn index(&self, metric: Metric) -> &u64 {
        &self.0[metric as usize]
    }
}

impl std::ops::IndexMut<Metric> for Metrics {
    fn index_mut(&mut self, metric: Metric) -> &mut u64 {
        &mut self.0[metric as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    UnderReplicatedPartitions,
    UnderMinIsrPartitionCount,
    AtMinIsrPartitionCount,
    OfflinePartitionsCount,
    IsrShrinksPerSec,
    IsrExpandsPerSec,
    UncleanLeaderElectionsPerSec,
    ElectionFromEligibleLeaderReplicasPerSec,
    FailedIsrUpdatesPerSec,
    FailedProduceRequestsPerSec,
    /// The largest over the brokers, not their sum.
    MaxLag,
    ReassigningPartitions,
    ReassignmentBytesInPerSec,
    ReassignmentBytesOutPerSec,
}

impl Metric {
    pub const ALL: [Self; 14] = [
        Self::UnderReplicatedPartitions,
        Self::UnderMinIsrPartitionCount,
        Self::AtMinIsrPartitionCount,
        Self::OfflinePartitionsCount,
        Self::IsrShrinksPerSec,
        Self::IsrExpandsPerSec,
        Self::UncleanLeaderElectionsPerSec,
        Self::ElectionFromEligibleLeaderReplicasPerSec,
        Self::FailedIsrUpdatesPerSec,
        Self::FailedProduceRequestsPerSec,
        Self::MaxLag,
        Self::ReassigningPartitions,
        Self::ReassignmentBytesInPerSec,
        Self::ReassignmentBytesOutPerSec,
    ];

    /// Whether that release has it. One that it lacks stays 0.
    pub fn exists_in(self, version: Version) -> bool {
        match self {
            Self::UncleanLeaderElectionsPerSec => version >= Version::V3_9,
            Self::ElectionFromEligibleLeaderReplicasPerSec => version.has_elr(),
            _ => true,
        }
    }

    /// Its MBean name.
    pub fn name(self) -> &'static str {
        match self {
            Self::UnderReplicatedPartitions => "UnderReplicatedPartitions",
            Self::UnderMinIsrPartitionCount => "UnderMinIsrPartitionCount",
            Self::AtMinIsrPartitionCount => "AtMinIsrPartitionCount",
            Self::OfflinePartitionsCount => "OfflinePartitionsCount",
            Self::IsrShrinksPerSec => "IsrShrinksPerSec",
            Self::IsrExpandsPerSec => "IsrExpandsPerSec",
            Self::UncleanLeaderElectionsPerSec => "UncleanLeaderElectionsPerSec",
            Self::ElectionFromEligibleLeaderReplicasPerSec => "ElectionFromEligibleLeaderReplicasPerSec",
            Self::FailedIsrUpdatesPerSec => "FailedIsrUpdatesPerSec",
            Self::FailedProduceRequestsPerSec => "FailedProduceRequestsPerSec",
            Self::MaxLag => "MaxLag",
            Self::ReassigningPartitions => "ReassigningPartitions",
            Self::ReassignmentBytesInPerSec => "ReassignmentBytesInPerSec",
            Self::ReassignmentBytesOutPerSec => "ReassignmentBytesOutPerSec",
        }
    }
}
