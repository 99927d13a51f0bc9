//! The requests and responses of Kafka's protocol that replication involves, with the fields that matter to it.

use std::ops::Range;
use std::rc::Rc;

use crate::batch::{Batch, Commit, CommittedOffset, EpochEnd, LogBatch};
use crate::config::Acks;
use crate::ids::{BrokerIx, Brokers, ConsumerIx, Epoch, MessageId, Node, Offset, Origin, PartitionIx, Time, VoterIx};
use crate::image::Image;

/// A protocol error, or the client's own way of giving up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ErrorCode {
    NotEnoughReplicas,
    NotEnoughReplicasAfterAppend,
    NotLeaderOrFollower,
    RequestTimedOut,
    NetworkException,
    DeliveryTimeout,
    BufferExhausted,
    OutOfOrderSequenceNumber,
    InvalidProducerEpoch,
    FencedLeaderEpoch,
    UnknownLeaderEpoch,
    OffsetOutOfRange,
    OffsetNotAvailable,
    NotController,
    StaleBrokerEpoch,
    DuplicateBrokerRegistration,
    InvalidRequest,
    InvalidUpdateVersion,
    IneligibleReplica,
    OperationNotAttempted,
    ElectionNotNeeded,
    PreferredLeaderNotAvailable,
    EligibleLeadersNotAvailable,
    MessageTooLarge,
    NewLeaderElected,
    NoReassignmentInProgress,
    InvalidReplicaAssignment,
    NotCoordinator,
    CoordinatorNotAvailable,
    UnknownServerError,
}

impl ErrorCode {
    /// What a producer can meet.
    pub const OF_PRODUCERS: [Self; 10] = [
        Self::NotEnoughReplicas,
        Self::NotEnoughReplicasAfterAppend,
        Self::NotLeaderOrFollower,
        Self::RequestTimedOut,
        Self::NetworkException,
        Self::DeliveryTimeout,
        Self::BufferExhausted,
        Self::OutOfOrderSequenceNumber,
        Self::InvalidProducerEpoch,
        Self::MessageTooLarge,
    ];

    /// Its name in the protocol.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotEnoughReplicas => "NOT_ENOUGH_REPLICAS",
            Self::NotEnoughReplicasAfterAppend => "NOT_ENOUGH_REPLICAS_AFTER_APPEND",
            Self::NotLeaderOrFollower => "NOT_LEADER_OR_FOLLOWER",
            Self::RequestTimedOut => "REQUEST_TIMED_OUT",
            Self::NetworkException => "NETWORK_EXCEPTION",
            Self::DeliveryTimeout => "DELIVERY_TIMEOUT",
            Self::BufferExhausted => "BUFFER_EXHAUSTED",
            Self::OutOfOrderSequenceNumber => "OUT_OF_ORDER_SEQUENCE_NUMBER",
            Self::InvalidProducerEpoch => "INVALID_PRODUCER_EPOCH",
            Self::FencedLeaderEpoch => "FENCED_LEADER_EPOCH",
            Self::UnknownLeaderEpoch => "UNKNOWN_LEADER_EPOCH",
            Self::OffsetOutOfRange => "OFFSET_OUT_OF_RANGE",
            Self::OffsetNotAvailable => "OFFSET_NOT_AVAILABLE",
            Self::NotController => "NOT_CONTROLLER",
            Self::StaleBrokerEpoch => "STALE_BROKER_EPOCH",
            Self::DuplicateBrokerRegistration => "DUPLICATE_BROKER_REGISTRATION",
            Self::InvalidRequest => "INVALID_REQUEST",
            Self::InvalidUpdateVersion => "INVALID_UPDATE_VERSION",
            Self::IneligibleReplica => "INELIGIBLE_REPLICA",
            Self::OperationNotAttempted => "OPERATION_NOT_ATTEMPTED",
            Self::ElectionNotNeeded => "ELECTION_NOT_NEEDED",
            Self::PreferredLeaderNotAvailable => "PREFERRED_LEADER_NOT_AVAILABLE",
            Self::EligibleLeadersNotAvailable => "ELIGIBLE_LEADERS_NOT_AVAILABLE",
            Self::MessageTooLarge => "MESSAGE_TOO_LARGE",
            Self::NewLeaderElected => "NEW_LEADER_ELECTED",
            Self::NoReassignmentInProgress => "NO_REASSIGNMENT_IN_PROGRESS",
            Self::InvalidReplicaAssignment => "INVALID_REPLICA_ASSIGNMENT",
            Self::NotCoordinator => "NOT_COORDINATOR",
            Self::CoordinatorNotAvailable => "COORDINATOR_NOT_AVAILABLE",
            Self::UnknownServerError => "UNKNOWN_SERVER_ERROR",
        }
    }
}

/// The leader that a broker knows of, sent with an error (KIP-951).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeaderHint {
    pub leader: BrokerIx,
    pub leader_epoch: Epoch,
}

#[derive(Clone, Debug)]
pub enum Request {
    ApiVersions,
    Metadata,
    Produce(ProduceRequest),
    Fetch(FetchRequest),
    /// A consumer checks that its position survived a change of leader.
    OffsetForLeaderEpoch {
        partition: PartitionIx,
        current_leader_epoch: Epoch,
        leader_epoch: Epoch,
    },
    ListOffsets {
        partition: PartitionIx,
        current_leader_epoch: Epoch,
        latest: bool,
    },
    BrokerRegistration {
        broker: BrokerIx,
        incarnation: u32,
        previous_broker_epoch: Option<Epoch>,
    },
    BrokerHeartbeat(Heartbeat),
    AlterPartition {
        broker: BrokerIx,
        broker_epoch: Epoch,
        proposals: Vec<Proposal>,
    },
    /// A broker's fetch of `__cluster_metadata`, from the first offset that it lacks.
    MetadataLogFetch {
        offset: Offset,
    },
    /// `partition` is the group's, of `__consumer_offsets`.
    OffsetCommit {
        partition: PartitionIx,
        commit: Rc<Commit>,
    },
    OffsetFetch {
        consumer: ConsumerIx,
    },
}

#[derive(Clone, Debug)]
pub enum Response {
    ApiVersions,
    /// What the answering broker believes.
    Metadata(Rc<Image>),
    Produce(Vec<ProduceResult>),
    /// Only the partitions with something to say.
    Fetch(Vec<FetchResult>),
    /// The current leader epoch, and where the epoch asked about ends.
    OffsetForLeaderEpoch(PartitionIx, Result<(Epoch, Option<EpochEnd>), ErrorCode>),
    ListOffsets(PartitionIx, Result<Offset, ErrorCode>),
    /// The new broker epoch.
    BrokerRegistration(Result<Epoch, ErrorCode>),
    BrokerHeartbeat(Result<HeartbeatResult, ErrorCode>),
    AlterPartition(Result<Vec<ProposalResult>, ErrorCode>),
    /// The metadata as of the newest record, if there is any; or, from a standby, the active voter that it knows.
    MetadataLogFetch(Result<Option<Rc<Image>>, Option<VoterIx>>),
    OffsetCommit(Result<(), ErrorCode>),
    /// By partition number.
    OffsetFetch(Result<Vec<Option<CommittedOffset>>, ErrorCode>),
}

#[derive(Clone, Debug)]
pub struct ProduceRequest {
    pub acks: Acks,
    pub timeout: Time,
    pub batches: Vec<(PartitionIx, Rc<Batch>)>,
}

#[derive(Clone, Copy, Debug)]
pub struct ProduceResult {
    pub partition: PartitionIx,
    /// The batch's base offset.
    pub result: Result<Offset, ErrorCode>,
    pub hint: Option<LeaderHint>,
}

#[derive(Clone, Debug)]
pub struct FetchRequest {
    /// The follower and its broker epoch; `None` from a consumer.
    pub replica: Option<(BrokerIx, Epoch)>,
    pub max_wait: Time,
    pub min_bytes: u64,
    pub max_bytes: u64,
    pub partition_max_bytes: u64,
    /// Everything in the fetch session, though on the wire an incremental request names only what has changed.
    pub partitions: Rc<Vec<FetchPartition>>,
    /// It lists the same partitions, in the same order and leader epochs, as the last request of this fetcher.
    pub incremental: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct FetchPartition {
    pub partition: PartitionIx,
    pub fetch_offset: Offset,
    pub current_leader_epoch: Epoch,
    pub last_fetched_epoch: Option<Epoch>,
    /// What the fetch session last told this fetcher, so that an unchanged partition can be left out of the response.
    pub known_high_watermark: Offset,
    pub known_log_start_offset: Offset,
    /// How far a follower has copied what the partition held at time 0.
    pub old_bytes_end: u64,
}

#[derive(Clone, Debug)]
pub struct FetchResult {
    pub partition: PartitionIx,
    /// Of the request that this answers.
    pub fetch_offset: Offset,
    /// Of the request that this answers.
    pub current_leader_epoch: Epoch,
    pub outcome: FetchOutcome,
}

#[derive(Clone, Debug)]
pub enum FetchOutcome {
    Records {
        high_watermark: Offset,
        log_start_offset: Offset,
        batches: Vec<LogBatch>,
    },
    /// A part of what the partition held at time 0, which a follower needs before any record.
    OldBytes(Range<u64>),
    Diverging(EpochEnd),
    /// With the leader's log range, which a real follower asks for next.
    OutOfRange {
        log_start_offset: Offset,
        log_end_offset: Offset,
    },
    Error(ErrorCode, Option<LeaderHint>),
}

impl FetchOutcome {
    /// What it weighs on the wire.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::OldBytes(range) => range.end - range.start,
            _ => self.batches().iter().map(|stored| u64::from(stored.batch.bytes)).sum(),
        }
    }

    pub fn batches(&self) -> &[LogBatch] {
        if let Self::Records { batches, .. } = self { batches } else { &[] }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Heartbeat {
    pub broker: BrokerIx,
    pub broker_epoch: Epoch,
    pub metadata_offset: Offset,
    pub want_fence: bool,
    pub want_shut_down: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HeartbeatResult {
    pub is_caught_up: bool,
    pub is_fenced: bool,
    pub should_shut_down: bool,
}

/// A leader's request for a new ISR.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub partition: PartitionIx,
    pub leader_epoch: Epoch,
    pub partition_epoch: Epoch,
    /// Each member with the broker epoch of its last fetch, if it has fetched.
    pub isr: Vec<(BrokerIx, Option<Epoch>)>,
}

#[derive(Clone, Debug)]
pub struct ProposalResult {
    pub partition: PartitionIx,
    /// The committed ISR and its partition epoch.
    pub result: Result<(Brokers, Epoch), ErrorCode>,
}

/// What one packet carries.
#[derive(Clone, Debug)]
pub enum Payload {
    /// TCP's SYN.
    Connect,
    Accept,
    /// A refused, reset or closed connection.
    Reset,
    Request(Request),
    Response(Response),
}

/// A payload as the network holds it.
#[derive(Clone, Debug)]
pub(crate) struct Packet {
    pub id: MessageId,
    pub reply_to: Option<MessageId>,
    pub origin: Origin,
    pub payload: Payload,
}

/// A packet on its way, for drawing and inspection. A resend is a flight of its own, with the same id.
#[derive(Clone, Debug)]
pub struct Flight {
    pub id: MessageId,
    /// The request or the connection attempt that it answers.
    pub reply_to: Option<MessageId>,
    /// What its sender was handling. For a request that was parked, that is what released it.
    pub origin: Origin,
    pub from: Node,
    pub to: Node,
    pub sent: Time,
    /// When it arrives, or would have.
    pub arrives: Time,
    /// A cut, a lossy link or a vanished host swallows it.
    pub dropped: bool,
    /// The scenario line of that fault.
    pub dropped_by: Option<u32>,
    pub payload: Payload,
}
