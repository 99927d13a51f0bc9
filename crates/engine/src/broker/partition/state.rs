//! What a broker holds for one partition, on disk and in memory.

use smallvec::SmallVec;

use super::following::Following;
use super::leadership::Leadership;
use super::segments::Segments;
use crate::config::TopicConfig;
use crate::ctx::Ctx;
use crate::event::{Event, Truncation, TruncationCause};
use crate::ids::{BrokerIx, Brokers, Offset, PartitionIx, Time};
use crate::image::{Image, TopicLife};
use crate::log::Log;
use crate::message::LeaderHint;
use crate::rules::PartitionState;
use crate::sorted_map::SortedMap;
use crate::world::ConnId;

pub(crate) type Partitions = SortedMap<PartitionIx, Partition>;

/// `log` and the fields down to `saved_watermark` are on disk. Those below die with the process.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub id: PartitionIx,
    pub broker: BrokerIx,
    pub log: Log,
    pub segments: Segments,
    /// Which of the topics that have had this name the log is of.
    pub topic_deletions: u32,
    /// Its line of `replication-offset-checkpoint`.
    pub saved_watermark: Offset,
    /// From the metadata, or from a newer AlterPartition response. Its epochs are -1 until metadata is applied.
    pub state: PartitionState,
    pub config: TopicConfig,
    pub min_isr: usize,
    /// The replicas that a move is adding, and whether one is under way.
    pub adding: Brokers,
    pub is_moving: bool,
    pub is_throttled_as_leader: bool,
    pub is_throttled_as_follower: bool,
    pub role: Role,
    /// An ISR proposal for it is unanswered, even one that metadata has since overtaken.
    pub awaits_answer: bool,
    /// Connections that may have a request parked on this partition.
    pub watchers: SmallVec<[Watcher; 2]>,
    /// `Connections::news` when they were last looked at.
    pub watched_since: u64,
}

/// A connection may be listed more than once, and then its first place counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watcher {
    pub conn: ConnId,
    /// The deadline of its parked write, which no append can answer. 0 for any other request.
    pub sleeps_until: Time,
}

#[derive(Clone, Debug)]
pub(crate) enum Role {
    Leader(Leadership),
    Follower(Following),
    /// There is no leader, or it has stopped fetching until a new leader epoch.
    Idle,
}

impl Partition {
    pub fn empty(id: PartitionIx, broker: BrokerIx) -> Self {
        Self {
            id,
            broker,
            log: Log::default(),
            segments: Segments::default(),
            topic_deletions: 0,
            saved_watermark: 0,
            state: PartitionState { leader_epoch: -1, partition_epoch: -1, ..PartitionState::healthy(&[]) },
            config: TopicConfig::default(),
            min_isr: 1,
            adding: Brokers::new(),
            is_moving: false,
            is_throttled_as_leader: false,
            is_throttled_as_follower: false,
            role: Role::Idle,
            awaits_answer: false,
            watchers: SmallVec::new(),
            watched_since: 0,
        }
    }

    /// A replica that its topic has had from the start, with the bytes that the topic began with.
    pub fn original(id: PartitionIx, broker: BrokerIx, life: TopicLife) -> Self {
        Self { segments: Segments::holding(life.size), topic_deletions: life.deletions, ..Self::empty(id, broker) }
    }

    /// Keeps only what is on disk.
    pub fn unload(&mut self) {
        let (log, saved_watermark) = (std::mem::take(&mut self.log), self.saved_watermark);
        let (segments, topic_deletions) = (std::mem::take(&mut self.segments), self.topic_deletions);
        *self = Self { log, segments, topic_deletions, saved_watermark, ..Self::empty(self.id, self.broker) };
    }

    pub fn configure(&mut self, ctx: &Ctx, image: &Image) {
        self.config = image.topic_config(ctx.spec.partitions[self.id.index()].topic);
        self.min_isr = image.min_isr(ctx.spec, self.id);
        let reassignment = image.reassignment(self.id);
        (self.is_moving, self.adding) = (reassignment.is_under_way(), reassignment.adding);
        (self.is_throttled_as_leader, self.is_throttled_as_follower) = image.is_throttled(self.id, self.broker);
    }

    pub fn watch(&mut self, conn: ConnId) {
        if !self.watchers.iter().any(|watcher| watcher.conn == conn) {
            self.watchers.push(Watcher { conn, sleeps_until: 0 });
        }
    }

    pub fn leadership(&self) -> Option<&Leadership> {
        if let Role::Leader(leadership) = &self.role { Some(leadership) } else { None }
    }

    pub fn following(&self) -> Option<&Following> {
        if let Role::Follower(following) = &self.role { Some(following) } else { None }
    }

    pub fn leader_hint(&self, ctx: &Ctx) -> Option<LeaderHint> {
        let leader = self.state.leader.filter(|_| ctx.spec.version.has_leader_hints())?;
        Some(LeaderHint { leader, leader_epoch: self.state.leader_epoch })
    }

    pub fn truncate(&mut self, ctx: &mut Ctx, offset: Offset, cause: TruncationCause) {
        let (from, high_watermark) = (self.log.end_offset(), self.log.high_watermark());
        let removed = self.log.truncate_to(offset);
        self.segments.truncate_to(self.log.end_offset());
        if !removed.is_empty() {
            let (broker, partition, to) = (self.broker, self.id, self.log.end_offset());
            let truncation = Truncation { broker, partition, from, to, high_watermark, cause, removed };
            ctx.emit(Event::Truncated(Box::new(truncation)));
        }
    }
}
