//! What a run tells: each decision, with the numbers that decided it.

use std::rc::Rc;

use crate::batch::{Batch, EpochEnd, LogBatch};
use crate::config::TopicSetting;
use crate::ids::{
    BrokerIx, Brokers, ConsumerIx, Epoch, Node, Offset, PartitionIx, ProducerIx, RecordId, RecordRef, Time, TopicIx,
    VoterIx,
};
use crate::image::Reassignment;
use crate::message::ErrorCode;
use crate::reason::Candidate;
use crate::rules::{Elected, PartitionState};
use crate::spec::{Action, ProcessVerb};
use crate::view::Follower;

/// A change in the cluster. These are few enough to keep them all.
#[derive(Clone, Debug)]
pub enum Event {
    /// A timed line ran. `a` and `b` are its targets with roles resolved; `b` only for links.
    Performed {
        line: u32,
        action: Action,
        a: Vec<Node>,
        b: Vec<Node>,
    },
    /// A timed line could change nothing, for `node` if one is named.
    NoEffect {
        line: u32,
        node: Option<Node>,
        why: NoEffect,
    },
    /// The process or host of a broker, a client, or a voter with its own, changed state.
    Process {
        node: Node,
        status: Status,
    },
    /// The active controller changed.
    Quorum {
        active: Option<VoterIx>,
    },
    /// The same for the standby.
    StandbyQuorum {
        active: Option<VoterIx>,
    },
    Registered {
        broker: BrokerIx,
        broker_epoch: Epoch,
        clean: bool,
    },
    /// The old process's session had not expired yet.
    RegistrationRefused {
        broker: BrokerIx,
        session_ends: Time,
    },
    /// Its session expired, or with no `last_heartbeat`, it was released from a controlled shutdown.
    Fenced {
        broker: BrokerIx,
        broker_epoch: Epoch,
        last_heartbeat: Option<Time>,
    },
    Unfenced {
        broker: BrokerIx,
    },
    ShutdownBegun {
        broker: BrokerIx,
    },
    PartitionChanged(Box<PartitionChange>),
    ConfigChanged {
        setting: TopicSetting,
        topic: Option<TopicIx>,
    },
    /// A broker took up a role from its own copy of the metadata; `leader` is who it now believes leads.
    RoleChanged {
        broker: BrokerIx,
        partition: PartitionIx,
        leader: Option<BrokerIx>,
        leader_epoch: Epoch,
        log_end: Offset,
        high_watermark: Offset,
    },
    ShrinkProposed(Box<Shrink>),
    ExpandProposed {
        leader: BrokerIx,
        partition: PartitionIx,
        follower: BrokerIx,
        follower_end: Offset,
        high_watermark: Offset,
    },
    /// The leader learnt from the response, rather than from the metadata log, that its proposal was committed.
    IsrUpdated {
        leader: BrokerIx,
        partition: PartitionIx,
        isr: Brokers,
        partition_epoch: Epoch,
        under_min_isr: bool,
    },
    ProposalRejected {
        leader: BrokerIx,
        partition: PartitionIx,
        error: ErrorCode,
    },
    Truncated(Box<Truncation>),
    RecordsDeleted {
        broker: BrokerIx,
        partition: PartitionIx,
        log_start: Offset,
    },
    /// A consumer found that records it had read were gone, and moved back.
    ConsumerRewound {
        consumer: ConsumerIx,
        partition: PartitionIx,
        from: Offset,
        to: Offset,
    },
    /// A consumer moved by `auto.offset.reset`; with `none` there is no `to`, and it stops.
    ConsumerReset {
        consumer: ConsumerIx,
        partition: PartitionIx,
        from: Offset,
        to: Option<Offset>,
    },
    /// A new process of a consumer goes on from an offset that was kept for it.
    ConsumerResumed {
        consumer: ConsumerIx,
        partition: PartitionIx,
        offset: Offset,
    },
    /// A consumer's requests to its group's coordinator begin to fail, or with no `error` succeed again. If it
    /// `needs_offsets`, it has read nothing meanwhile.
    Coordination {
        consumer: ConsumerIx,
        error: Option<ErrorCode>,
        needs_offsets: bool,
    },
    /// Retention moved a replica's log start, or took `old_bytes` of what it held at time 0.
    SegmentsExpired {
        broker: BrokerIx,
        partition: PartitionIx,
        from: Offset,
        to: Offset,
        old_bytes: u64,
        by_size: bool,
    },
    /// A mirror translated the offset that this consumer's group has committed on the primary.
    Checkpointed {
        consumer: ConsumerIx,
        partition: PartitionIx,
        source: Offset,
        target: Offset,
    },
    /// A periodic copy is complete, and the backup that has this consumer now holds that many records.
    BackupTaken {
        backup: ConsumerIx,
        records: u64,
    },
    /// The rolling restart or the restore of that line has come to its end.
    ProcedureFinished {
        line: u32,
    },
    /// A `slow` line met a broker that follows no partition, and so slows nothing for now.
    SlowDiskUnused {
        line: u32,
        broker: BrokerIx,
    },
}

/// Why a timed line did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoEffect {
    /// The verb does not apply to a process in this state.
    Status(ProcessVerb, Status),
    /// The producer's process is down, so its application cannot be told anything.
    NotRunning(Status),
    /// The role names nobody just now.
    NobodyHasRole,
    /// The links, disk or setting were already so.
    AlreadySo,
    NoActiveController,
    NoLeader,
    Refused(ErrorCode),
    NoSuchTopic,
    NoThrottle,
    NothingToMove,
}

/// The state of a process and its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// Launched, and not serving yet.
    Starting,
    /// In controlled shutdown.
    Stopping,
    Paused,
    Stopped,
    Killed,
    PoweredOff,
}

impl Status {
    /// Whether a process exists, even a frozen one.
    pub fn is_alive(self) -> bool {
        !matches!(self, Self::Stopped | Self::Killed | Self::PoweredOff)
    }
}

/// A change that the controller committed.
#[derive(Clone, Debug)]
pub struct PartitionChange {
    pub partition: PartitionIx,
    /// The assignment after the change.
    pub replicas: Brokers,
    pub old_replicas: Brokers,
    /// The move that is under way after the change.
    pub reassignment: Reassignment,
    pub old: PartitionState,
    pub new: PartitionState,
    pub trigger: Trigger,
    pub elected: Option<Elected>,
    /// The replicas that were registered, unfenced and not shutting down.
    pub active: Brokers,
    pub unclean_allowed: bool,
    pub min_isr: usize,
}

impl PartitionChange {
    /// What the controller made of one of the replicas, in a change that needed a leader.
    pub fn candidate(&self, broker: BrokerIx) -> Candidate {
        let is_in_sync =
            self.old.isr.contains(&broker) || self.new.elr.contains(&broker) || self.old.elr.contains(&broker);
        match self.trigger {
            _ if self.new.leader == Some(broker) => Candidate::Taken,
            Trigger::Fenced(gone) | Trigger::ControlledShutdown(gone) | Trigger::Registered { broker: gone, .. }
                if gone == broker =>
            {
                Candidate::Leaving
            }
            _ if !self.active.contains(&broker) => Candidate::Inactive { is_in_sync },
            _ if self.elected == Some(Elected::Unclean) => Candidate::ComesLater,
            _ if self.elected == Some(Elected::FromElr) && is_in_sync => Candidate::ComesLater,
            _ if self.elected.is_some() && self.new.isr.contains(&broker) => Candidate::ComesLater,
            _ => Candidate::OutOfSync,
        }
    }
}

/// What made the controller look at a partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Fenced(BrokerIx),
    ControlledShutdown(BrokerIx),
    Unfenced(BrokerIx),
    Registered {
        broker: BrokerIx,
        clean: bool,
    },
    AlterPartition,
    PreferredTask,
    UncleanTask,
    /// An `elect` line.
    Operator,
    MinIsrChanged,
    AssignmentChanged,
    ReassignmentCancelled,
    TopicDeleted,
    TopicCreated,
}

/// A leader's periodic check found followers out of sync.
#[derive(Clone, Debug)]
pub struct Shrink {
    pub leader: BrokerIx,
    pub partition: PartitionIx,
    pub isr: Brokers,
    pub high_watermark: Offset,
    pub log_end: Offset,
    pub laggards: Vec<Follower>,
}

/// A replica lost the end of its log.
#[derive(Clone, Debug)]
pub struct Truncation {
    pub broker: BrokerIx,
    pub partition: PartitionIx,
    /// The log end before and after.
    pub from: Offset,
    pub to: Offset,
    /// The replica's own, before.
    pub high_watermark: Offset,
    pub cause: TruncationCause,
    pub removed: Vec<LogBatch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TruncationCause {
    /// The leader's log ends that epoch earlier.
    Diverged {
        leader: BrokerIx,
        at: EpochEnd,
    },
    OutOfRange {
        leader: BrokerIx,
    },
    /// The tail was only in the page cache.
    PowerOff,
    Wipe,
}

/// A step in the life of records.
#[derive(Clone, Debug)]
pub enum Traffic {
    /// The application made a new record.
    Sent { producer: ProducerIx, record: RecordId, partition: PartitionIx },
    /// The record that a mirror or backup has just `Sent` is a copy of another.
    Forwarded { copy: RecordRef, original: RecordRef },
    /// A batch went on the wire, for the first time or again.
    Dispatched { partition: PartitionIx, to: BrokerIx, batch: Rc<Batch> },
    /// A broker wrote a batch to its log: as leader, or as a follower's copy.
    Appended { broker: BrokerIx, partition: PartitionIx, batch: LogBatch, as_leader: bool },
    /// A leader refused a batch for too small an ISR.
    Refused { leader: BrokerIx, partition: PartitionIx, isr: Brokers, min_isr: usize },
    /// A leader's high watermark rose.
    Committed { leader: BrokerIx, partition: PartitionIx, high_watermark: Offset },
    /// The application's callback got success. With acks=0 there is no offset.
    Acked { partition: PartitionIx, by: BrokerIx, offset: Option<Offset>, batch: Rc<Batch> },
    /// The client met an error and will try again without telling the application.
    Retried { partition: PartitionIx, error: ErrorCode, batch: Rc<Batch> },
    /// The application's callback got an error; if `queued`, it keeps the records and will send them again.
    Failed { partition: PartitionIx, error: ErrorCode, queued: bool, batch: Rc<Batch> },
    /// A consumer got the records of `batch` from `from` on.
    Read { consumer: ConsumerIx, partition: PartitionIx, from: Offset, batch: LogBatch },
}
