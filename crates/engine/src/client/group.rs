//! A consumer's dealings with its group's coordinator: fetching its offsets when it starts, and committing them.
//!
//! Simplification: a metadata request stands for FindCoordinator, whose answer is the same leader.

use std::rc::Rc;

use super::network::Client;
use crate::batch::{Commit, CommittedOffset};
use crate::channel::Received;
use crate::ctx::{Ctx, TICK};
use crate::event::Event;
use crate::ids::{BrokerIx, ConsumerIx, NEVER, PartitionIx, Time};
use crate::image::Image;
use crate::message::{ErrorCode, Payload, Request, Response};
use crate::random::{Purpose, Random};
use crate::world::{Component, ConnId};

#[derive(Clone, Debug)]
pub(super) struct Group {
    consumer: ConsumerIx,
    /// Of `__consumer_offsets`.
    partition: PartitionIx,
    /// The coordinator has a connection of its own, so that a parked fetch does not hold up a commit.
    client: Client,
    /// Until the coordinator has said where the group stands, the consumer reads nothing.
    pub needs_offsets: bool,
    next_commit: Time,
    not_before: Time,
    awaiting_answer: bool,
    /// The last request failed, and that has been told.
    is_troubled: bool,
}

pub(super) enum Answer {
    Offsets(Vec<Option<CommittedOffset>>),
    Committed,
}

impl Group {
    pub fn new(ctx: &mut Ctx, consumer: ConsumerIx, partition: PartitionIx, image: Option<&Image>) -> Self {
        let (config, topic) =
            (&ctx.spec.consumers[consumer.index()].config, ctx.spec.partitions[partition.index()].topic);
        let client = Client::new(ctx, &config.client, 1, (topic, Component::Coordinator), image);
        let interval = config.auto_commit_interval.max(TICK);
        let first = if image.is_some() {
            Random::new(ctx.spec.seed, ctx.me, Purpose::Commit).phase(interval)
        } else {
            interval
        };
        Self {
            consumer,
            partition,
            needs_offsets: client.leader_of(partition).is_none(),
            client,
            next_commit: if config.enable_auto_commit { ctx.now + first } else { NEVER },
            not_before: 0,
            awaiting_answer: false,
            is_troubled: false,
        }
    }

    /// `close()` commits once more. Returns whether there is anything to wait for.
    pub fn commit_at_once(&mut self, now: Time) -> bool {
        let commits = self.next_commit < NEVER && !self.needs_offsets;
        self.next_commit = if commits { now } else { NEVER };
        commits
    }

    /// Whether a commit is due or unanswered.
    pub fn is_committing(&self, now: Time) -> bool {
        self.awaiting_answer || self.next_commit <= now
    }

    pub fn receive(&mut self, ctx: &mut Ctx, broker: BrokerIx, conn: ConnId, payload: Payload) -> Option<Answer> {
        let is_coordinator = self.client.leader_of(self.partition) == Some(broker);
        let result = match self.client.receive(ctx, broker, conn, payload) {
            Received::Response(Response::OffsetFetch(result)) => result.map(Answer::Offsets),
            Received::Response(Response::OffsetCommit(result)) => result.map(|()| Answer::Committed),
            Received::Closed if is_coordinator || self.awaiting_answer => Err(ErrorCode::NetworkException),
            _ => return None,
        };
        match result {
            Ok(_) => {
                if std::mem::take(&mut self.is_troubled) {
                    self.tell(ctx, None);
                }
                (self.awaiting_answer, self.needs_offsets) = (false, false);
            }
            Err(error) => self.fail(ctx, error),
        }
        result.ok()
    }

    /// A commit that failed is made again after the backoff, with the positions of that time.
    fn fail(&mut self, ctx: &mut Ctx, error: ErrorCode) {
        self.client.refresh.wanted = true;
        if std::mem::take(&mut self.awaiting_answer) {
            self.not_before = ctx.now + self.client.config.retry_backoff.max(TICK);
            self.next_commit = if self.next_commit < NEVER { self.not_before } else { NEVER };
            self.note_trouble(ctx, error);
        }
    }

    fn note_trouble(&mut self, ctx: &mut Ctx, error: ErrorCode) {
        if !std::mem::replace(&mut self.is_troubled, true) {
            self.tell(ctx, Some(error));
        }
    }

    fn tell(&self, ctx: &mut Ctx, error: Option<ErrorCode>) {
        ctx.emit(Event::Coordination { consumer: self.consumer, error, needs_offsets: self.needs_offsets });
    }

    /// Sends what is due, and returns when to look again.
    pub fn poll(&mut self, ctx: &mut Ctx, commit: &dyn Fn() -> Commit) -> Time {
        if !self.client.expire(ctx).is_empty() {
            self.fail(ctx, ErrorCode::RequestTimedOut);
        }
        let due = if self.needs_offsets { 0 } else { self.next_commit }.max(self.not_before);
        let is_due = due <= ctx.now && !self.awaiting_answer;
        let coordinator = self.client.leader_of(self.partition);
        if is_due && coordinator.is_none() && !self.client.bootstrapping {
            self.client.refresh.wanted = true;
            self.note_trouble(ctx, ErrorCode::CoordinatorNotAvailable);
        }
        let mut next =
            [self.client.poll_refresh(ctx), due].into_iter().filter(|&at| at > ctx.now).fold(NEVER, Time::min);
        if let Some(broker) = coordinator.filter(|_| is_due) {
            if self.client.prepare(ctx, broker) {
                let (consumer, partition) = (self.consumer, self.partition);
                let request = if self.needs_offsets {
                    Request::OffsetFetch { consumer }
                } else {
                    self.next_commit =
                        ctx.now + ctx.spec.consumers[consumer.index()].config.auto_commit_interval.max(TICK);
                    Request::OffsetCommit { partition, commit: Rc::new(commit()) }
                };
                self.client.send(ctx, broker, request);
                self.awaiting_answer = true;
            } else {
                next = next.min(self.client.channel(ctx, broker).next_change());
            }
        }
        next.min(self.client.earliest_deadline)
    }
}
