//! The producer's I/O loop: which batches go out, and what each answer means for them.

use smallvec::SmallVec;

use super::accumulator::{BatchId, Pending};
use super::producer::{BatchIds, Producer};
use crate::config::Acks;
use crate::ctx::{Ctx, TICK};
use crate::event::Traffic;
use crate::ids::{BrokerIx, NEVER, Offset, Time};
use crate::message::{ErrorCode, ProduceRequest, ProduceResult, Request};
use crate::reason::FailureReason;

impl Producer {
    /// Goes round until there is nothing to do, and returns when to wake.
    pub(super) fn poll(&mut self, ctx: &mut Ctx) -> Time {
        for broker in self.client.expire(ctx) {
            self.fail_requests(ctx, broker, ErrorCode::RequestTimedOut);
            self.nothing_due_until = 0;
        }
        // Without jitter, a refresh and a reconnect to a dead leader fall due together every time. Were the reconnect
        // first, the refresh would wait on that connection for ever.
        let mut generation = self.client.generation;
        self.client.poll_refresh(ctx);
        loop {
            let mut next = self.nothing_due_until;
            if next <= ctx.now || generation != self.client.generation {
                let next_expiry = self.expire_batches(ctx);
                let (next_send, all_wait) = self.send_ready(ctx);
                next = next_expiry.min(next_send);
                (self.nothing_due_until, generation) = (if all_wait { next } else { 0 }, self.client.generation);
            }
            let next = next.min(self.client.poll_refresh(ctx));
            if generation != self.client.generation {
                self.nothing_due_until = 0;
            }
            if next > ctx.now {
                return next.min(ctx.now + self.config.client.request_timeout.max(TICK));
            }
        }
    }

    /// A batch expires whole, even in flight, so it may still be committed. Returns the next expiry.
    fn expire_batches(&mut self, ctx: &mut Ctx) -> Time {
        let (mut next, mut kept, lifetime) = (NEVER, 0, self.batch_lifetime());
        for index in 0..self.busy.len() {
            let number = self.busy[index];
            loop {
                let queue = &self.queues[number];
                let (mut place, mut created) =
                    (queue.in_flight.len(), queue.waiting.front().map_or(NEVER, |it| it.created));
                for (earlier, pending) in queue.in_flight.iter().enumerate().rev() {
                    if pending.created <= created {
                        (place, created) = (earlier, pending.created);
                    }
                }
                let deadline = created + lifetime;
                if deadline > ctx.now {
                    next = next.min(deadline);
                    break;
                }
                let queue = &mut self.queues[number];
                let expired = if place < queue.in_flight.len() {
                    Some(queue.in_flight.remove(place))
                } else {
                    queue.waiting.pop_front()
                };
                let Some(expired) = expired else { break };
                queue.note_expired(&expired);
                let (timeout, was_sent) = (self.config.effective_delivery_timeout(), expired.leader_epoch.is_some());
                self.note_error(
                    ctx,
                    number,
                    ErrorCode::DeliveryTimeout,
                    Some(FailureReason::Expired { timeout, was_sent }),
                );
                self.fail(ctx, number, expired, ErrorCode::DeliveryTimeout);
            }
            let queue = &mut self.queues[number];
            queue.resolve();
            queue.listed = !queue.is_empty();
            self.busy[kept] = number;
            kept += usize::from(queue.listed);
        }
        self.busy.truncate(kept);
        next
    }

    /// Sends one request to each broker that has a batch ready. Returns when to look again: now, if any went out.
    /// Also returns whether every batch waits only for its time.
    fn send_ready(&mut self, ctx: &mut Ctx) -> (Time, bool) {
        let (mut next, mut all_have_leaders) = (NEVER, true);
        let mut ready: SmallVec<[BrokerIx; 8]> = SmallVec::new();
        for &number in &self.busy {
            let Some(first) = self.queues[number].waiting.front() else { continue };
            let Some(leader) = self.client.leaders[number].0 else {
                (self.client.refresh.wanted, all_have_leaders) = (true, false);
                continue;
            };
            let lingers = first.attempts == 0 && self.queues[number].waiting.len() == 1 && first.ready_at > ctx.now;
            if lingers || self.is_backing_off(ctx.now, number, first) {
                next = next.min(first.ready_at);
            } else if !ready.contains(&leader) {
                ready.push(leader);
            }
        }
        let all_wait = all_have_leaders && ready.is_empty();
        for broker in ready {
            let can_send = self.client.prepare(ctx, broker);
            if can_send && self.send_request(ctx, broker) {
                next = ctx.now;
            } else {
                // With a full connection the loop sleeps; with a batch that it may not send yet, it spins.
                let channel = self.client.channel(ctx, broker);
                let unblocked = if channel.is_ready() { NEVER } else { channel.next_change() };
                let change = if can_send { self.client.earliest_deadline } else { unblocked };
                next = next.min(change.max(ctx.now + TICK));
            }
        }
        (next, all_wait)
    }

    fn is_backing_off(&self, now: Time, number: usize, pending: &Pending) -> bool {
        pending.attempts > 0 && pending.ready_at > now && pending.leader_epoch >= Some(self.client.leaders[number].1)
    }

    /// The request takes the first batch of each partition that the broker leads, lingering or not.
    fn send_request(&mut self, ctx: &mut Ctx, broker: BrokerIx) -> bool {
        let (acks, idempotent) = (self.config.acks, self.config.is_idempotent());
        let (mut batches, mut ids, mut bytes) = (Vec::new(), BatchIds::new(), 0);
        for index in 0..self.busy.len() {
            let number = self.busy[index];
            let (queue, (leader, leader_epoch)) = (&self.queues[number], self.client.leaders[number]);
            let Some(first) = queue.waiting.front().filter(|_| leader == Some(broker)) else { continue };
            let keeps_order = self.client.max_in_flight == 1 && !queue.in_flight.is_empty();
            let too_large = bytes > 0 && bytes + u64::from(first.batch.bytes) > self.config.max_request_size;
            if keeps_order || too_large || self.is_backing_off(ctx.now, number, first) || !queue.may_send_first() {
                continue;
            }
            let Some(pending) = self.queues[number].take_first(idempotent, leader_epoch) else { continue };
            let partition = self.client.partition(number);
            bytes += u64::from(pending.batch.bytes);
            ctx.traffic(|| Traffic::Dispatched { partition, to: broker, batch: pending.batch.clone() });
            batches.push((partition, pending.batch.clone()));
            if acks == Acks::Zero {
                self.acknowledge(ctx, number, broker, pending, None);
            } else {
                ids.push((number, pending.id));
                self.queues[number].in_flight.push(pending);
            }
        }
        if batches.is_empty() {
            return false;
        }
        let request = Request::Produce(ProduceRequest { acks, timeout: self.config.client.request_timeout, batches });
        if acks == Acks::Zero {
            self.client.channel(ctx, broker).send_unanswered(ctx, request);
        } else {
            self.client.send(ctx, broker, request);
            self.requests.entry(broker).push_back(ids);
        }
        true
    }

    /// `None` if the batch has expired meanwhile.
    fn take_in_flight(&mut self, number: usize, id: BatchId) -> Option<Pending> {
        let in_flight = &mut self.queues[number].in_flight;
        Some(in_flight.remove(in_flight.iter().position(|pending| pending.id == id)?))
    }

    pub(super) fn handle_results(&mut self, ctx: &mut Ctx, broker: BrokerIx, results: &[ProduceResult]) {
        for ((number, id), answer) in self.requests.entry(broker).pop_front().into_iter().flatten().zip(results) {
            if answer.result == Err(ErrorCode::NotLeaderOrFollower) {
                self.client.redirect(number, answer.hint);
            }
            match (self.take_in_flight(number, id), answer.result) {
                (Some(pending), Ok(offset)) => self.acknowledge(ctx, number, broker, pending, Some(offset)),
                (Some(pending), Err(error)) => {
                    self.note_error(ctx, number, error, None);
                    if error == ErrorCode::MessageTooLarge && pending.batch.records.len() > 1 {
                        self.split_and_retry(ctx, number, pending);
                    } else {
                        self.retry_or_fail(ctx, number, pending, error);
                    }
                }
                (None, _) => {}
            }
        }
    }

    /// The connection is gone, and every request on it.
    pub(super) fn fail_requests(&mut self, ctx: &mut Ctx, broker: BrokerIx, error: ErrorCode) {
        let reason = match error {
            ErrorCode::RequestTimedOut => {
                FailureReason::NoAnswer { broker, timeout: self.config.client.request_timeout }
            }
            _ => FailureReason::ConnectionLost { broker },
        };
        for (number, id) in std::mem::take(self.requests.entry(broker)).into_iter().flatten() {
            if let Some(pending) = self.take_in_flight(number, id) {
                self.note_error(ctx, number, error, Some(reason.clone()));
                self.retry_or_fail(ctx, number, pending, error);
            }
        }
    }

    fn acknowledge(&mut self, ctx: &mut Ctx, number: usize, by: BrokerIx, pending: Pending, offset: Option<Offset>) {
        self.batches_held -= 1;
        self.settled.iter_mut().for_each(|settled| settled.push((number, pending.batch.records.len(), offset)));
        self.queues[number].note_acked(&pending);
        ctx.traffic(|| Traffic::Acked { partition: self.client.partition(number), by, offset, batch: pending.batch });
    }

    /// This uses up no retry. The first split is at `batch.size`, which without compression gives the same batch again.
    fn split_and_retry(&mut self, ctx: &mut Ctx, number: usize, pending: Pending) {
        let halves = pending.is_split && ctx.spec.version.halves_large_batches();
        let size = if halves { u64::from(pending.batch.bytes) / 2 } else { self.config.batch_size };
        let parts = pending.split(self.config.record_size, size);
        self.batches_held += parts.len() as u64 - 1;
        parts.into_iter().rev().for_each(|part| self.queues[number].put_back(part));
        let (partition, error) = (self.client.partition(number), ErrorCode::MessageTooLarge);
        ctx.traffic(|| Traffic::Retried { partition, error, batch: pending.batch });
    }

    fn retry_or_fail(&mut self, ctx: &mut Ctx, number: usize, mut pending: Pending, error: ErrorCode) {
        let out_of_order = error == ErrorCode::OutOfOrderSequenceNumber;
        let has_retries = pending.attempts < self.config.retries;
        let is_retriable = !matches!(error, ErrorCode::InvalidProducerEpoch | ErrorCode::MessageTooLarge);
        let needs_new_epoch;
        if has_retries && self.delivery_deadline(&pending) > ctx.now && is_retriable {
            needs_new_epoch = out_of_order && self.queues[number].shows_gap(&pending);
            pending.ready_at = ctx.now + self.client.backoff(ctx, pending.attempts);
            pending.attempts += 1;
            ctx.traffic(|| Traffic::Retried {
                partition: self.client.partition(number),
                error,
                batch: pending.batch.clone(),
            });
            self.queues[number].put_back(pending);
        } else {
            needs_new_epoch = pending.batch.sequence.is_some() && (out_of_order || has_retries);
            self.fail(ctx, number, pending, error);
        }
        if needs_new_epoch {
            self.queues[number].bump_epoch();
        }
    }
}
