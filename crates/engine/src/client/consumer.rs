//! The Java consumer: it reads below the high watermark, and checks its position when the leader changes (KIP-320).

use std::rc::Rc;

use super::group::{Answer, Group};
use super::network::Client;
use crate::alarm::Alarm;
use crate::batch::{Commit, CommittedOffset, EpochEnd};
use crate::channel::Received;
use crate::config::OffsetReset;
use crate::ctx::{Ctx, TICK};
use crate::event::{Event, Status, Traffic};
use crate::ids::{BrokerIx, ConsumerIx, Epoch, NEVER, Offset, PartitionIx, RecordRef, SECOND, Time};
use crate::image::Image;
use crate::message::{
    ErrorCode, FetchOutcome, FetchPartition, FetchRequest, FetchResult, LeaderHint, Request, Response,
};
use crate::sorted_map::SortedMap;
use crate::world::Component;
use crate::world::{Input, Timer};

/// `fetch.max.bytes` and `max.partition.fetch.bytes`.
const MAX_BYTES: u64 = 50 << 20;
const PARTITION_MAX_BYTES: u64 = 1 << 20;
const MAX_IN_FLIGHT: usize = 100;
/// How long `close()` tries to commit.
const CLOSE_TIMEOUT: Time = 30 * SECOND;

#[derive(Clone, Debug)]
pub(crate) struct Consumer {
    id: ConsumerIx,
    client: Client,
    /// By partition number.
    positions: Vec<Position>,
    sources: SortedMap<BrokerIx, Source>,
    /// The client's metadata generation that `sources` reflects.
    generation: u32,
    has_leaderless: bool,
    group: Option<Box<Group>>,
    /// While `close()` waits for its commit: when it gives up.
    closes_at: Option<Time>,
    /// In a mirror or a backup: each record that has been read, with its partition number and offset.
    read: Option<Vec<(usize, Offset, RecordRef)>>,
    is_paused: bool,
    alarm: Alarm,
}

#[derive(Clone, Debug, Default)]
struct Source {
    /// The partition numbers that it is believed to lead.
    partitions: Vec<usize>,
    awaiting_answer: bool,
}

#[derive(Clone, Debug, Default)]
struct Position {
    offset: Offset,
    /// The leader epoch of the last record read.
    last_epoch: Option<Epoch>,
    /// The leader epoch under which `offset` is known to be valid.
    checked_epoch: Epoch,
    /// The leader's watermark and log start as last heard.
    known: (Offset, Offset),
    not_before: Time,
    state: Reading,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Reading {
    #[default]
    On,
    /// The coordinator has not said yet where its group stands.
    AwaitingGroup,
    Resetting,
    /// With `auto.offset.reset=none` the application got an exception.
    Stopped,
}

impl Consumer {
    /// Without an `image` it is a process that starts in the middle of the run, and has no position yet.
    pub fn new(ctx: &mut Ctx, id: ConsumerIx, image: Option<&Image>) -> Self {
        let spec = &ctx.spec.consumers[id.index()];
        let mut client = Client::new(ctx, &spec.config.client, MAX_IN_FLIGHT, (spec.topic, Component::Client), image);
        // Finding its first position has already connected it to each leader.
        for number in 0..client.leaders.len() {
            let Some(leader) = client.leaders[number].0 else { continue };
            let channel = client.channel(ctx, leader);
            if !channel.is_ready() {
                channel.assume_connected(ctx);
            }
        }
        ctx.at(ctx.now, Timer::ClientPoll);
        let group = spec.offsets_partition.map(|partition| Box::new(Group::new(ctx, id, partition, image)));
        let state = match (image, spec.config.auto_offset_reset) {
            _ if group.as_ref().is_some_and(|group| group.needs_offsets) => Reading::AwaitingGroup,
            (Some(_), _) => Reading::On,
            (None, OffsetReset::None) => Reading::Stopped,
            (None, _) => Reading::Resetting,
        };
        let (positions, sources) =
            (vec![Position { state, ..Position::default() }; client.leaders.len()], SortedMap::default());
        let read = ctx.spec.recovery.partner_of(id).map(|_| Vec::new());
        Self {
            id,
            client,
            positions,
            sources,
            generation: 0,
            has_leaderless: false,
            group,
            closes_at: None,
            read,
            is_paused: false,
            alarm: Alarm::default(),
        }
    }

    /// Goes on from an offset that was kept for it. One with a leader epoch is checked for truncation first.
    pub fn seek(&mut self, ctx: &mut Ctx, number: usize, CommittedOffset { offset, leader_epoch }: CommittedOffset) {
        self.positions[number] =
            Position { offset, last_epoch: leader_epoch, checked_epoch: -1, ..Position::default() };
        ctx.emit(Event::ConsumerResumed { consumer: self.id, partition: self.client.partition(number), offset });
    }

    pub fn take_read(&mut self) -> Vec<(usize, Offset, RecordRef)> {
        self.read.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn set_paused(&mut self, ctx: &mut Ctx, is_paused: bool) {
        if std::mem::replace(&mut self.is_paused, is_paused) && !is_paused {
            self.poll(ctx);
        }
    }

    fn handle_group_offsets(&mut self, ctx: &mut Ctx, offsets: Vec<Option<CommittedOffset>>) {
        for (number, committed) in offsets.into_iter().enumerate() {
            match committed {
                _ if self.positions[number].state != Reading::AwaitingGroup => {}
                Some(committed) => self.seek(ctx, number, committed),
                None => self.lose_position(ctx, self.client.partition(number)),
            }
        }
    }

    /// Returns when to look again.
    fn poll_group(&mut self, ctx: &mut Ctx) -> Time {
        let offset = |it: &Position| {
            (it.state == Reading::On).then_some(CommittedOffset { offset: it.offset, leader_epoch: it.last_epoch })
        };
        let commit = || Commit {
            consumer: self.id,
            topic_deletions: self.client.topic_deletions,
            offsets: self.positions.iter().map(offset).collect(),
        };
        self.group.as_mut().map_or(NEVER, |group| group.poll(ctx, &commit))
    }

    pub fn position(&self, partition: PartitionIx) -> Option<Offset> {
        self.positions.get(self.client.number(partition)).map(|position| position.offset)
    }

    pub fn leader_of(&self, partition: PartitionIx) -> Option<BrokerIx> {
        self.client.leader_of(partition)
    }

    pub fn handle(&mut self, ctx: &mut Ctx, input: Input) {
        if matches!(input, Input::Terminate) {
            let commits = self.group.as_mut().is_some_and(|group| group.commit_at_once(ctx.now));
            (self.closes_at, self.is_paused) = (Some(ctx.now + if commits { CLOSE_TIMEOUT } else { 0 }), true);
            ctx.status = Some(Status::Stopping);
        } else if let Input::Reply { component: Component::Coordinator(broker), conn, payload } = input {
            match self.group.as_mut().and_then(|group| group.receive(ctx, broker, conn, payload)) {
                Some(Answer::Offsets(offsets)) => self.handle_group_offsets(ctx, offsets),
                Some(Answer::Committed) if !self.group.as_ref().is_some_and(|group| group.is_committing(ctx.now)) => {
                    self.closes_at = self.closes_at.map(|_| ctx.now)
                }
                _ => {}
            }
        } else if let Input::Reply { component: Component::Client(broker), conn, payload } = input {
            let received = self.client.receive(ctx, broker, conn, payload);
            self.sources.entry(broker).awaiting_answer &= matches!(received, Received::Nothing);
            match received {
                Received::Response(Response::Fetch(results)) if self.closes_at.is_none() => {
                    results.into_iter().for_each(|result| self.handle_fetch(ctx, result))
                }
                Received::Response(Response::OffsetForLeaderEpoch(partition, result)) => {
                    self.handle_epoch_end(ctx, partition, result)
                }
                Received::Response(Response::ListOffsets(partition, result)) => {
                    self.handle_reset(ctx, partition, result)
                }
                _ => {}
            }
        }
        for broker in self.client.expire(ctx) {
            self.sources.entry(broker).awaiting_answer = false;
        }
        if self.closes_at.is_some_and(|at| at <= ctx.now) {
            ctx.status = Some(Status::Stopped);
            return;
        }
        self.poll(ctx);
    }

    fn poll(&mut self, ctx: &mut Ctx) {
        self.assign_sources();
        self.client.refresh.wanted |= self.has_leaderless;
        let mut next = Some(self.client.poll_refresh(ctx)).filter(|&at| at > ctx.now).unwrap_or(NEVER);
        self.assign_sources();
        let mut sources = std::mem::take(&mut self.sources);
        for (broker, source) in sources.entries_mut() {
            if !self.is_paused && !source.awaiting_answer && !source.partitions.is_empty() {
                next = next.min(self.ask(ctx, broker, source));
            }
        }
        self.sources = sources;
        next = next.min(self.poll_group(ctx)).min(self.closes_at.unwrap_or(NEVER));
        self.alarm.set(ctx, next.min(self.client.earliest_deadline), Timer::ClientPoll);
    }

    fn assign_sources(&mut self) {
        if std::mem::replace(&mut self.generation, self.client.generation) != self.client.generation {
            self.sources.iter_mut().for_each(|source| source.partitions.clear());
            self.has_leaderless = false;
            for (number, (leader, _)) in self.client.leaders.iter().enumerate() {
                match leader {
                    Some(leader) => self.sources.entry(*leader).partitions.push(number),
                    None => self.has_leaderless = true,
                }
            }
        }
    }

    /// Sends the broker its next request if it can, and returns when to look again.
    fn ask(&mut self, ctx: &mut Ctx, broker: BrokerIx, source: &mut Source) -> Time {
        if !self.client.prepare(ctx, broker) {
            return self.client.channel(ctx, broker).next_change();
        }
        let config = &ctx.spec.consumers[self.id.index()].config;
        let (mut next, mut partitions, mut look_up) = (NEVER, Vec::new(), None);
        for &number in &source.partitions {
            let (position, partition) = (&mut self.positions[number], self.client.partition(number));
            let current_leader_epoch = self.client.leaders[number].1;
            match (position.state, position.last_epoch) {
                (Reading::Stopped | Reading::AwaitingGroup, _) => {}
                _ if position.not_before > ctx.now => next = next.min(position.not_before),
                (Reading::Resetting, _) => {
                    let latest = config.auto_offset_reset == OffsetReset::Latest;
                    look_up = Some(Request::ListOffsets { partition, current_leader_epoch, latest });
                }
                (Reading::On, Some(leader_epoch)) if position.checked_epoch != current_leader_epoch => {
                    look_up = Some(Request::OffsetForLeaderEpoch { partition, current_leader_epoch, leader_epoch });
                }
                (Reading::On, _) => {
                    position.checked_epoch = current_leader_epoch;
                    partitions.push(FetchPartition {
                        partition,
                        fetch_offset: position.offset,
                        current_leader_epoch,
                        last_fetched_epoch: None,
                        known_high_watermark: position.known.0,
                        known_log_start_offset: position.known.1,
                        old_bytes_end: 0,
                    });
                }
            }
            if look_up.is_some() {
                break;
            }
        }
        let fetch = (!partitions.is_empty()).then(|| {
            let (max_wait, min_bytes) = (config.fetch_max_wait, config.fetch_min_bytes);
            Request::Fetch(FetchRequest {
                replica: None,
                max_wait,
                min_bytes,
                max_bytes: MAX_BYTES,
                partition_max_bytes: PARTITION_MAX_BYTES,
                partitions: Rc::new(partitions),
                incremental: false,
            })
        });
        if let Some(request) = look_up.or(fetch) {
            self.client.send(ctx, broker, request);
            source.awaiting_answer = true;
        }
        next
    }

    fn handle_fetch(&mut self, ctx: &mut Ctx, result: FetchResult) {
        let (partition, number) = (result.partition, self.client.number(result.partition));
        let position = &mut self.positions[number];
        if (result.fetch_offset, result.current_leader_epoch) != (position.offset, self.client.leaders[number].1) {
            return;
        }
        match result.outcome {
            FetchOutcome::Records { high_watermark, log_start_offset, batches } => {
                position.known = (high_watermark, log_start_offset);
                for batch in batches {
                    let from = std::mem::replace(&mut position.offset, batch.end_offset());
                    position.last_epoch = Some(batch.leader_epoch);
                    if let Some(read) = &mut self.read {
                        let records = (batch.base_offset..).zip(batch.batch.record_refs()).filter(|it| it.0 >= from);
                        read.extend(records.map(|(offset, record)| (number, offset, record)));
                    }
                    ctx.traffic(|| Traffic::Read { consumer: self.id, partition, from, batch });
                }
            }
            FetchOutcome::OldBytes(_) => {}
            FetchOutcome::Error(_, hint) => self.back_off(ctx, number, hint),
            FetchOutcome::OutOfRange { .. } | FetchOutcome::Diverging(_) => self.lose_position(ctx, partition),
        }
    }

    fn handle_epoch_end(
        &mut self,
        ctx: &mut Ctx,
        partition: PartitionIx,
        result: Result<(Epoch, Option<EpochEnd>), ErrorCode>,
    ) {
        let number = self.client.number(partition);
        let position = &mut self.positions[number];
        let may_move = ctx.spec.consumers[self.id.index()].config.auto_offset_reset != OffsetReset::None;
        match result {
            Ok((epoch, Some(end))) if end.end_offset >= position.offset => position.checked_epoch = epoch,
            Ok((epoch, Some(end))) if may_move => {
                ctx.emit(Event::ConsumerRewound {
                    consumer: self.id,
                    partition,
                    from: position.offset,
                    to: end.end_offset,
                });
                (position.offset, position.last_epoch, position.checked_epoch) =
                    (end.end_offset, Some(end.epoch), epoch);
            }
            Ok(_) => self.lose_position(ctx, partition),
            Err(_) => self.back_off(ctx, number, None),
        }
    }

    fn lose_position(&mut self, ctx: &mut Ctx, partition: PartitionIx) {
        let position = &mut self.positions[self.client.number(partition)];
        position.state = Reading::Resetting;
        if ctx.spec.consumers[self.id.index()].config.auto_offset_reset == OffsetReset::None {
            position.state = Reading::Stopped;
            ctx.emit(Event::ConsumerReset { consumer: self.id, partition, from: position.offset, to: None });
        }
    }

    fn handle_reset(&mut self, ctx: &mut Ctx, partition: PartitionIx, result: Result<Offset, ErrorCode>) {
        let number = self.client.number(partition);
        let Ok(offset) = result else { return self.back_off(ctx, number, None) };
        let position = &mut self.positions[number];
        if position.state == Reading::Resetting {
            ctx.emit(Event::ConsumerReset { consumer: self.id, partition, from: position.offset, to: Some(offset) });
            *position = Position { offset, ..Position::default() };
        }
    }

    fn back_off(&mut self, ctx: &Ctx, number: usize, hint: Option<LeaderHint>) {
        self.client.redirect(number, hint);
        self.positions[number].not_before = ctx.now + self.client.config.retry_backoff.max(TICK);
    }
}
