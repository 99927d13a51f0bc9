//! What is remembered of a run so that each event can name its causes. The rules that name them are in `causes`.

use crate::event::{Event, Status};
use crate::ids::{BrokerIx, Epoch, EventId, Node, Offset, Origin, PartitionIx, ProducerIx, Time, VoterIx};
use crate::message::ErrorCode;
use crate::reason::{FailureReason, Obstacle, WriteFailure};
use crate::sorted_map::SortedMap;
use crate::spec::Rate;

/// Each event of a run with the earlier events that caused it, back to the scenario's timed lines.
///
/// Put an empty one in [`Trace::causes`](crate::Trace) before the run's first step, and leave it there. A run without
/// one pays nothing for it.
#[derive(Debug, Default)]
pub struct CauseLog {
    /// By `EventId`.
    pub(crate) entries: Vec<Entry>,
    /// What the present input has told, to be explained once it has been handled.
    pub(crate) notes: Vec<Note>,
    /// By line number: the `Performed` event of that line.
    pub(crate) lines: SortedMap<u32, EventId>,
    /// By the node that owns the host.
    pub(crate) hosts: SortedMap<Node, HostHistory>,
    pub(crate) partitions: SortedMap<PartitionIx, PartitionHistory>,
    /// By region.
    pub(crate) quorum_gaps: [Vec<QuorumGap>; 2],
    /// Each `ConfigChanged`.
    pub(crate) config_changes: Vec<EventId>,
    pub(crate) loads: Vec<Load>,
    /// The latest `throttle` line.
    pub(crate) throttle_line: Option<EventId>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub at: Time,
    pub origin: Origin,
    pub event: Event,
    pub causes: Vec<EventId>,
}

/// What a state machine or the network tells the cause log, at the moment that it happens.
#[derive(Debug)]
pub(crate) enum Note {
    Event(Origin, Event),
    /// The cut of that line swallowed a packet between two nodes.
    Dropped {
        ends: [Node; 2],
        line: u32,
    },
    /// The delay of that line keeps a packet on the wire from `from` until `until`.
    Delayed {
        ends: [Node; 2],
        line: u32,
        from: Time,
        until: Time,
    },
    /// A slow disk keeps a follower from fetching, from now until then.
    SlowAppend {
        broker: BrokerIx,
        until: Time,
    },
    /// A broker answers a producer's batch with an error.
    Answered {
        producer: ProducerIx,
        partition: PartitionIx,
        error: ErrorCode,
        reason: FailureReason,
    },
    /// A producer's batch has met an error. With no `reason`, a broker gave it.
    Failed {
        producer: ProducerIx,
        partition: PartitionIx,
        error: ErrorCode,
        reason: Option<FailureReason>,
    },
}

/// A stretch of time in which one fault held up a host or a link.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hindrance {
    pub obstacle: Obstacle,
    pub cause: EventId,
    pub from: Time,
    /// `NEVER` while it lasts.
    pub until: Time,
    pub repair: Option<EventId>,
}

#[derive(Debug, Default)]
pub(crate) struct HostHistory {
    /// `None` until it first changes.
    pub status: Option<Status>,
    /// While its process was down or frozen.
    pub outages: Vec<Hindrance>,
    pub slow_appends: Vec<Hindrance>,
    /// Each link is kept by the lower of its two nodes.
    pub links: Vec<LinkHistory>,
    /// The lines that are acting on it: a `stop` under way, a `start` that waits for that, and its slow disk.
    pub stop_line: Option<EventId>,
    pub start_line: Option<EventId>,
    pub slow_line: Option<EventId>,
    /// The latest of each.
    pub death: Option<EventId>,
    pub wipe: Option<EventId>,
    pub start: Option<EventId>,
    pub registration: Option<EventId>,
    pub fencing: Option<EventId>,
    pub unfencing: Option<EventId>,
    /// When a consumer's requests to its coordinator last began to fail.
    pub coordination: Option<EventId>,
}

#[derive(Debug)]
pub(crate) struct LinkHistory {
    pub peer: Node,
    /// Each from the first packet that it swallowed.
    pub cuts: Vec<Hindrance>,
    pub delays: Vec<Hindrance>,
}

#[derive(Debug, Default)]
pub(crate) struct PartitionHistory {
    /// Each `PartitionChanged`.
    pub changes: Vec<EventId>,
    pub terms: Vec<Term>,
    pub replicas: Vec<ReplicaHistory>,
    /// The latest event that moved the leader's log start: an operator's deletion, or retention.
    pub deletion: Option<EventId>,
    /// The change that began the latest reassignment.
    pub reassignment: Option<EventId>,
    /// The brokers' latest error of each kind for each producer, which may still be on its way.
    pub answers: Vec<WriteFailure>,
    pub failures: Vec<WriteFailure>,
    /// For each producer and error: when its causes were last worked out, and how many events there were then.
    pub explained: Vec<(ProducerIx, ErrorCode, Time, usize)>,
}

/// A change of leader, which may be to none.
#[derive(Debug)]
pub(crate) struct Term {
    pub change: EventId,
    pub epoch: Epoch,
    pub leader: Option<BrokerIx>,
    /// The latest leader before it.
    pub predecessor: BrokerIx,
    /// Of the new leader, when it was elected.
    pub log_end: Offset,
    /// Why the new leader lacks records that its predecessor had, if it does.
    pub lacks: Vec<EventId>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReplicaHistory {
    pub broker: BrokerIx,
    /// While it is out of the ISR: why it left, and since when it had been behind.
    pub left: Option<(EventId, Time)>,
    /// While it is out of the ISR: why it also left the ELR.
    pub left_elr: Option<EventId>,
    /// The latest of each.
    pub last_left: Option<EventId>,
    pub joined: Option<EventId>,
    pub role_change: Option<EventId>,
    pub log_loss: Option<EventId>,
    pub shrink_proposal: Option<EventId>,
    pub expand_proposal: Option<EventId>,
}

/// A stretch of time with no active controller.
#[derive(Debug)]
pub(crate) struct QuorumGap {
    pub from: Time,
    /// `NEVER` while it lasts.
    pub until: Time,
    /// The event that began it, and the faults that then kept the voters from electing another.
    pub causes: Vec<EventId>,
    pub lacked_majority: bool,
    /// The `Quorum` event that ended it, with the voter that became active.
    pub end: Option<(EventId, VoterIx)>,
}

/// A `send` or `rate` line.
#[derive(Debug)]
pub(crate) struct Load {
    pub line: EventId,
    pub producer: ProducerIx,
    /// The producer's steady rate before the line.
    pub before: Rate,
    /// `None` for a `send`.
    pub after: Option<Rate>,
}

impl CauseLog {
    pub fn event(&self, id: EventId) -> &Event {
        &self.entries[id.index()].event
    }

    pub fn time(&self, id: EventId) -> Time {
        self.entries[id.index()].at
    }

    /// The message, timer or line that was being handled when the event was decided.
    pub fn origin(&self, id: EventId) -> Origin {
        self.entries[id.index()].origin
    }

    /// The earlier events that this one follows from directly. A timed line has none.
    pub fn causes(&self, id: EventId) -> &[EventId] {
        &self.entries[id.index()].causes
    }

    /// The numbers of the timed lines that these events are or trace back to, rising.
    pub fn lines(&self, events: &[EventId]) -> Vec<u32> {
        let (mut open, mut seen, mut lines) = (events.to_vec(), Vec::new(), Vec::new());
        while let Some(id) = open.pop() {
            if insert_sorted(&mut seen, id.0) {
                open.extend(self.causes(id));
                if let Event::Performed { line, .. } = *self.event(id) {
                    insert_sorted(&mut lines, line);
                }
            }
        }
        lines
    }

    /// Why a producer met this error on the partition at that time.
    pub fn write_failure(
        &self,
        partition: PartitionIx,
        producer: ProducerIx,
        error: ErrorCode,
        at: Time,
    ) -> Option<&WriteFailure> {
        let failures = &self.partitions.find(partition)?.failures;
        let earlier = &failures[..failures.partition_point(|failure| failure.at <= at)];
        earlier.iter().rfind(|failure| (failure.producer, failure.error) == (producer, error))
    }

    pub(crate) fn replica(&self, partition: PartitionIx, broker: BrokerIx) -> ReplicaHistory {
        let known = self.partitions.find(partition).and_then(|it| it.replicas.iter().find(|it| it.broker == broker));
        known.copied().unwrap_or_default()
    }

    pub(crate) fn replica_mut(&mut self, partition: PartitionIx, broker: BrokerIx) -> &mut ReplicaHistory {
        let replicas = &mut self.partitions.entry(partition).replicas;
        let place = replicas.iter().position(|replica| replica.broker == broker).unwrap_or_else(|| {
            replicas.push(ReplicaHistory { broker, ..ReplicaHistory::default() });
            replicas.len() - 1
        });
        &mut replicas[place]
    }

    pub(crate) fn terms(&self, partition: PartitionIx) -> &[Term] {
        self.partitions.find(partition).map_or(&[], |history| &history.terms)
    }

    /// The changes of leader up to and including those at `time`.
    pub(crate) fn terms_until(&self, partition: PartitionIx, time: Time) -> &[Term] {
        let terms = self.terms(partition);
        &terms[..terms.partition_point(|term| self.time(term.change) <= time)]
    }

    /// One of the latest events of a host.
    pub(crate) fn host_event(&self, host: Node, which: fn(&HostHistory) -> Option<EventId>) -> Option<EventId> {
        self.hosts.find(host).and_then(which)
    }

    /// The timed line that was being handled, if one was.
    pub(crate) fn line_of(&self, origin: Origin) -> Option<EventId> {
        let Origin::Line(line) = origin else { return None };
        self.lines.find(line).copied()
    }
}

/// Returns whether the value was new.
pub(crate) fn insert_sorted(values: &mut Vec<u32>, value: u32) -> bool {
    values.binary_search(&value).inspect_err(|&place| values.insert(place, value)).is_err()
}
