//! The states that give each invariant something to say. A sweep that never met one of them has proved little.

use std::collections::BTreeMap;
use std::fmt;

use isrlab_engine::rules::Elected;
use isrlab_engine::{ErrorCode, Event, Traffic, Trigger, TruncationCause};

use crate::judges::Step;

macro_rules! states {
    ($($name:ident: $meaning:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Reach { $(#[doc = $meaning] $name,)* }

        const STATES: &[(Reach, &str)] = &[$((Reach::$name, $meaning),)*];
    };
}

states! {
    Shrink: "a leader proposed a smaller ISR",
    Expansion: "a leader proposed a larger ISR",
    ProposalRejected: "the controller rejected a proposal",
    Offline: "a partition had no leader",
    Failover: "a leader was elected from the ISR",
    PreferredElection: "leadership went back to the preferred replica",
    ElrElection: "a leader was elected from the ELR",
    LastKnownLeaderElection: "the last known leader was elected",
    UncleanElection: "a leader was elected from outside the ISR and ELR",
    ZombieWrite: "a deposed leader took a write",
    ControllerFailover: "a voter became active",
    Divergence: "a follower truncated a diverged log",
    TruncationBelowWatermark: "a follower truncated below its watermark",
    StaleWatermark: "a new leader began with its watermark below its log end",
    WriteRefused: "a write was refused below min ISR",
    ReadWithUncommittedTail: "a consumer read from a log with an uncommitted tail",
    ConsumerRewound: "a consumer found that what it had read was gone",
    PageCacheLost: "a power cut took records",
    DiskLost: "a wipe took records",
    LossByUncleanElection: "an unclean election explained an acks=all loss",
    LossByLostCopy: "a lost disk or cache alone explained an acks=all loss",
    RetryOfAppendedBatch: "an idempotent producer resent a batch that was in the log",
    SequenceGap: "an idempotent producer met a gap in its sequence",
    Duplicate: "a producer without idempotence made a duplicate",
    BatchSplit: "a producer split a batch that was too large",
    MoveCompleted: "a new replica caught up and ended a move",
    MoveCancelled: "a move was cancelled",
    SegmentsExpired: "retention deleted a segment",
    CommitFailed: "a consumer could not reach its coordinator",
    MirrorDuplicate: "a mirror copied a record twice",
}

impl Reach {
    pub(crate) fn add_to(self, reached: &mut Vec<Self>) {
        if !reached.contains(&self) {
            reached.push(self);
        }
    }
}

/// In how many cases each state was reached.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    cases: u64,
    counts: BTreeMap<Reach, u64>,
}

impl Coverage {
    pub(crate) fn add(&mut self, reached: &[Reach]) {
        self.cases += 1;
        reached.iter().for_each(|&state| *self.counts.entry(state).or_default() += 1);
    }

    /// The states that fewer than `least` cases reached.
    pub fn rarer_than(&self, least: u64) -> Vec<Reach> {
        STATES.iter().map(|&(state, _)| state).filter(|&state| self.count(state) < least).collect()
    }

    fn count(&self, state: Reach) -> u64 {
        self.counts.get(&state).copied().unwrap_or(0)
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:>9} seeds kept every invariant; in how many:", self.cases)?;
        STATES.iter().try_for_each(|&(state, meaning)| writeln!(out, "{:>9} {meaning}", self.count(state)))
    }
}

/// Notes the states that show in a single step; the judges add those that take a memory.
pub(crate) fn note(step: &Step, reached: &mut Vec<Reach>) {
    let of_events = step.events.iter().filter_map(|(_, event)| of_event(event));
    of_events.chain(step.traffic.iter().filter_map(|(_, traffic)| of_traffic(step, traffic))).for_each(|state| {
        state.add_to(reached);
    });
}

fn of_event(event: &Event) -> Option<Reach> {
    Some(match event {
        Event::ShrinkProposed(_) => Reach::Shrink,
        Event::ExpandProposed { .. } => Reach::Expansion,
        Event::ProposalRejected { .. } => Reach::ProposalRejected,
        Event::Quorum { active: Some(_) } => Reach::ControllerFailover,
        Event::ConsumerRewound { .. } => Reach::ConsumerRewound,
        Event::RoleChanged { broker, leader, log_end, high_watermark, .. }
            if *leader == Some(*broker) && high_watermark < log_end =>
        {
            Reach::StaleWatermark
        }
        Event::SegmentsExpired { .. } => Reach::SegmentsExpired,
        Event::Coordination { error: Some(_), .. } => Reach::CommitFailed,
        Event::PartitionChanged(change) if change.trigger == Trigger::ReassignmentCancelled => Reach::MoveCancelled,
        Event::PartitionChanged(it) if it.trigger == Trigger::AlterPartition && it.replicas != it.old_replicas => {
            Reach::MoveCompleted
        }
        Event::PartitionChanged(change) if change.new.leader.is_none() => Reach::Offline,
        Event::PartitionChanged(change) => match change.elected? {
            Elected::FromIsr => Reach::Failover,
            Elected::Preferred => Reach::PreferredElection,
            Elected::FromElr => Reach::ElrElection,
            Elected::LastKnownLeader => Reach::LastKnownLeaderElection,
            Elected::Unclean => Reach::UncleanElection,
        },
        Event::Truncated(truncation) => match truncation.cause {
            TruncationCause::PowerOff => Reach::PageCacheLost,
            TruncationCause::Wipe => Reach::DiskLost,
            _ if truncation.to < truncation.high_watermark => Reach::TruncationBelowWatermark,
            _ => Reach::Divergence,
        },
        _ => return None,
    })
}

fn of_traffic(step: &Step, traffic: &Traffic) -> Option<Reach> {
    let metadata = step.sim.metadata();
    match traffic {
        Traffic::Refused { .. } => Some(Reach::WriteRefused),
        Traffic::Retried { error: ErrorCode::OutOfOrderSequenceNumber, .. } => Some(Reach::SequenceGap),
        Traffic::Retried { error: ErrorCode::MessageTooLarge, .. } => Some(Reach::BatchSplit),
        Traffic::Appended { partition, batch, as_leader: true, .. } => {
            (batch.leader_epoch < metadata.partition(*partition).leader_epoch).then_some(Reach::ZombieWrite)
        }
        Traffic::Read { partition, .. } => {
            let log = step.sim.replica(metadata.partition(*partition).leader?, *partition)?.log;
            (log.high_watermark() < log.end_offset()).then_some(Reach::ReadWithUncommittedTail)
        }
        Traffic::Retried { partition, batch, .. } if batch.sequence.is_some() => {
            let log = step.sim.replica(metadata.partition(*partition).leader?, *partition)?.log;
            let mut newest = log.batches_from(0).rev().take(10);
            newest.any(|stored| stored.batch == *batch).then_some(Reach::RetryOfAppendedBatch)
        }
        _ => None,
    }
}
