//! The connections that a broker serves, each with its parked request and its fetch session.
//!
//! In an incremental fetch session (KIP-227), a fetch costs what has changed, not what it covers. If a follower in the
//! ISR has all of a partition, each fetch would only move that follower's clocks. So the leader skips the partition,
//! and reads the clocks off the session until the partition changes.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::partition::{Partition, Partitions, Role, SkippedIn, Watcher};
use crate::alarm::Alarm;
use crate::ctx::Ctx;
use crate::ids::{BrokerIx, MessageId, Offset, PartitionIx, ProducerIx, Time};
use crate::message::{FetchPartition, FetchRequest, ProduceResult, Request, Response};
use crate::sorted_map::SortedMap;
use crate::view::Follower;
use crate::world::{ConnId, Side};

#[derive(Clone, Debug, Default)]
pub(super) struct Connections {
    pub by_serial: SortedMap<u32, Connection>,
    /// The partitions that the present input has changed. Requests that are parked on them may be answerable.
    pub changed: Vec<PartitionIx>,
    /// How many times the broker has gone through `changed`.
    pub round: u64,
    /// Counts what concerns parked writes: each change but a mere append, and each answer to one of them.
    pub news: u64,
    /// How many lists of watchers the broker has gone through.
    pub walk: u64,
}

/// It has one request in hand at a time, so a parked one blocks those behind.
#[derive(Clone, Debug)]
pub(super) struct Connection {
    pub id: ConnId,
    pub fetch: FetchSession,
    /// The request in hand, or the last one.
    pub serving: MessageId,
    /// With its deadline.
    pub parked: Option<(Parked, Time)>,
    pub waiting: VecDeque<(MessageId, Request)>,
    /// The last `Connections::round` that looked at it, and the last `Connections::walk`.
    pub round: u64,
    pub walk: u64,
    /// The client's close has come, behind its requests.
    pub closed: bool,
    /// Responses written after the client had closed.
    unheard: u8,
    pub alarm: Alarm,
}

#[derive(Clone, Debug, Default)]
pub(super) struct FetchSession {
    /// Those of a follower's last full request.
    partitions: Vec<PartitionIx>,
    /// The positions there of the partitions that are not skipped, rising.
    pub active: SmallVec<[u32; 4]>,
    last_fetch: Time,
}

/// A request in purgatory.
#[derive(Clone, Debug)]
pub(super) enum Parked {
    Fetch(FetchRequest),
    Produce(Vec<AwaitedWrite>),
    /// Until the high watermark reaches `end`.
    Commit {
        partition: PartitionIx,
        end: Offset,
    },
    /// A follower's fetch that a slow leader has not looked at yet.
    Unread(FetchRequest),
}

/// One partition of a produce request.
#[derive(Clone, Debug)]
pub(super) struct AwaitedWrite {
    pub producer: ProducerIx,
    pub result: ProduceResult,
    /// The high watermark that it still waits for.
    pub awaits: Option<Offset>,
}

/// What became of a request.
pub(super) enum Served {
    Answer(Response),
    /// For at most that long.
    Park(Parked, Time),
    /// acks=0 gets no answer.
    Silence,
    /// The only way to tell a producer with acks=0 of an error.
    HangUp,
}

impl Connection {
    pub fn new(id: ConnId) -> Self {
        let (fetch, serving, waiting, alarm) = Default::default();
        Self { id, fetch, serving, parked: None, waiting, round: 0, walk: 0, closed: false, unheard: 0, alarm }
    }

    /// The first response to a client that has gone draws a reset, and only the second fails. So a broker serves one
    /// more of the requests that the client has given up, which makes a duplicate without idempotence.
    pub fn is_muted(&self) -> bool {
        self.parked.is_some() || self.unheard >= 2
    }

    pub fn respond(&mut self, ctx: &mut Ctx, response: Response) {
        if ctx.is_open(self.id, Side::Server) {
            ctx.respond(self.id, self.serving, response);
        } else {
            self.unheard += 1;
        }
    }

    /// Notes a fetch's arrival. A full request starts the session afresh.
    pub fn continue_fetch_session(&mut self, now: Time, request: &FetchRequest, partitions: &mut Partitions) {
        if !request.incremental || self.fetch.partitions.is_empty() {
            self.end_fetch_session(partitions);
            self.fetch.active.extend(0..request.partitions.len() as u32);
            if request.replica.is_some() {
                self.fetch.partitions.extend(request.partitions.iter().map(|wanted| wanted.partition));
            }
        }
        self.fetch.last_fetch = now;
    }

    pub fn end_fetch_session(&mut self, partitions: &mut Partitions) {
        self.fetch.active.clear();
        for id in self.fetch.partitions.drain(..) {
            let Some(Partition { role: Role::Leader(leadership), .. }) = partitions.find_mut(id) else { continue };
            for follower in &mut leadership.followers {
                if follower.skipped_in.take_if(|session| session.conn == self.id).is_some() {
                    follower.seen = follower.seen_up_to(self.fetch.last_fetch);
                }
            }
        }
    }

    /// What a request of this connection's fetch session asks for, without the skipped partitions.
    pub fn active_partitions<'a>(&'a self, request: &'a FetchRequest) -> impl Iterator<Item = &'a FetchPartition> {
        self.fetch.active.iter().map(|&position| &request.partitions[position as usize])
    }
}

/// Has later fetches of the session skip the partition, if the follower lacks nothing. Says whether it does.
pub(super) fn start_skipping(
    partition: &mut Partition,
    follower: BrokerIx,
    wanted: &FetchPartition,
    session: SkippedIn,
) -> bool {
    let log = &partition.log;
    let lacks_nothing = (wanted.fetch_offset, wanted.known_high_watermark, wanted.known_log_start_offset)
        == (log.end_offset(), log.high_watermark(), log.start_offset());
    if lacks_nothing
        && partition.state.isr.contains(&follower)
        && let Role::Leader(leadership) = &mut partition.role
        && let Some(progress) = leadership.follower_mut(follower)
    {
        progress.skipped_in = Some(session);
        return true;
    }
    false
}

impl Connections {
    /// Something about the partition changes, so fetches look at it again, and parked requests may be answerable.
    pub fn note_change(&mut self, partition: &mut Partition) {
        self.news += 1;
        self.note_append(partition);
    }

    /// A change that concerns only fetches.
    pub fn note_append(&mut self, partition: &mut Partition) {
        self.changed.push(partition.id);
        self.stop_skipping(partition, None);
    }

    /// For one follower, or for all.
    pub fn stop_skipping(&mut self, partition: &mut Partition, only: Option<BrokerIx>) {
        let Role::Leader(leadership) = &mut partition.role else { return };
        for follower in leadership.followers.iter_mut().filter(|it| only.is_none_or(|only| only == it.seen.broker)) {
            let Some(SkippedIn { conn, position }) = follower.skipped_in.take() else { continue };
            let Some(Connection { fetch, .. }) = self.by_serial.find_mut(conn.serial) else { continue };
            follower.seen = follower.seen_up_to(fetch.last_fetch);
            fetch.active.insert(fetch.active.partition_point(|&other| other < position), position);
            if !partition.watchers.iter().any(|watcher| watcher.conn == conn) {
                partition.watchers.push(Watcher { conn, sleeps_until: 0 });
            }
        }
    }

    /// What a leader knows of its followers, with the fetches that skipped the partition counted.
    pub fn followers(&self, partition: &Partition) -> Vec<Follower> {
        let all = partition.leadership().into_iter().flat_map(|leadership| &leadership.followers);
        all.map(|follower| {
            let connection = follower.skipped_in.and_then(|session| self.by_serial.find(session.conn.serial));
            connection.map_or(follower.seen, |connection| follower.seen_up_to(connection.fetch.last_fetch))
        })
        .collect()
    }
}
