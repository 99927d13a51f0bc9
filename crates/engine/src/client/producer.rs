//! The Java producer: batching, requests in flight, timeouts and retries.

mod sender;

use std::collections::VecDeque;

use super::Client;
use super::accumulator::{PartitionQueue, Pending};
use super::application::{Application, Record};
use crate::agenda::{Input, Timer};
use crate::channel::Heard;
use crate::config::{OnError, ProducerConfig};
use crate::ctx::{Alarm, Ctx, TICK};
use crate::event::Traffic;
use crate::ids::{BrokerIx, NEVER, PartitionIx, ProducerIx, Time};
use crate::image::Image;
use crate::message::{ErrorCode, Response};
use crate::net::Lane;
use crate::spec::Rate;

#[derive(Clone, Debug)]
pub(crate) struct Producer {
    id: ProducerIx,
    config: ProducerConfig,
    client: Client,
    application: Application,
    /// By partition number.
    queues: Vec<PartitionQueue>,
    /// The partition numbers that have batches, so that idle partitions cost nothing.
    busy: Vec<usize>,
    /// By broker: each produce request in flight, as its partition numbers and batch ids.
    requests: Vec<VecDeque<Vec<(usize, u64)>>>,
    batches_begun: u64,
    batches_held: u64,
    /// When the I/O loop wakes by itself. It notices a timeout only when it wakes, so it can be seconds late.
    wakes_at: Time,
    poll_alarm: Alarm,
    application_alarm: Alarm,
}

impl Producer {
    pub fn new(ctx: &mut Ctx, id: ProducerIx, image: &Image) -> Self {
        let spec = &ctx.spec.producers[id.index()];
        let client = Client::new(
            ctx,
            &spec.config.client,
            spec.config.max_in_flight_requests_per_connection as usize,
            spec.topic,
            image,
        );
        ctx.at(0, Timer::Poll);
        Self {
            id,
            config: spec.config.clone(),
            application: Application::new(spec.rate),
            queues: vec![PartitionQueue::default(); client.leaders.len()],
            busy: Vec::new(),
            requests: vec![VecDeque::new(); client.channels.len()],
            client,
            batches_begun: 0,
            batches_held: 0,
            wakes_at: 0,
            poll_alarm: Alarm::default(),
            application_alarm: Alarm::default(),
        }
    }

    pub fn rate(&self) -> Rate {
        self.application.rate
    }

    pub fn leader_of(&self, partition: PartitionIx) -> Option<BrokerIx> {
        self.client.leader_of(partition)
    }

    pub fn set_rate(&mut self, ctx: &mut Ctx, rate: Rate) {
        self.application.set_rate(ctx.now, rate);
        self.run(ctx, false);
    }

    pub fn send(&mut self, ctx: &mut Ctx, count: u32) {
        self.make_records(ctx, count);
        self.run(ctx, false);
    }

    pub fn handle(&mut self, ctx: &mut Ctx, input: Input) {
        let woken = match input {
            Input::Reply { lane: Lane::Client(broker), conn, payload } => {
                match self.client.receive(ctx, broker, conn, payload) {
                    Heard::Response(Response::Produce(results)) => self.handle_results(ctx, broker, &results),
                    Heard::Closed => self.fail_requests(ctx, broker, ErrorCode::NetworkException),
                    _ => {}
                }
                true
            }
            Input::Timer(Timer::Application) => {
                let due = self.application.take_due(ctx.now);
                self.make_records(ctx, due);
                false
            }
            _ => self.wakes_at <= ctx.now,
        };
        self.run(ctx, woken);
    }

    fn run(&mut self, ctx: &mut Ctx, woken: bool) {
        let mut woken = self.accumulate(ctx) || woken;
        while woken {
            self.wakes_at = self.poll(ctx);
            woken = self.accumulate(ctx);
        }
        self.poll_alarm.set(ctx, self.wakes_at, Timer::Poll);
        let unblocked_at = self.application.blocked_since.map_or(NEVER, |since| since + self.config.max_block);
        self.application_alarm.set(ctx, self.application.next_due().min(unblocked_at), Timer::Application);
    }

    fn make_records(&mut self, ctx: &mut Ctx, count: u32) {
        let fixed = ctx.spec.producers[self.id.index()].partition.map(|partition| self.client.number(partition));
        for _ in 0..count {
            let record = self.application.next_id();
            let number = fixed.unwrap_or(record as usize % self.queues.len());
            ctx.traffic(|| Traffic::Sent { producer: self.id, record, partition: self.client.partition(number) });
            self.application.unsent.push_back((record, number));
        }
    }

    /// `send()`: puts records into batches while there is memory. Returns whether a new batch woke the I/O loop.
    fn accumulate(&mut self, ctx: &mut Ctx) -> bool {
        let ProducerConfig { record_size, batch_size, buffer_memory, linger, max_block, .. } = self.config;
        let mut woken = false;
        while let Some(&(record, number)) = self.application.unsent.front() {
            let queue = &mut self.queues[number];
            if let Some(open) = queue.waiting.back_mut().filter(|last| last.has_room(record_size, batch_size)) {
                open.add(record, record_size);
            } else {
                let has_memory = (self.batches_held + 1).saturating_mul(batch_size.max(record_size)) <= buffer_memory;
                if !has_memory && ctx.now < *self.application.blocked_since.get_or_insert(ctx.now) + max_block {
                    break;
                }
                let mut pending = Pending::new(self.batches_begun, self.id, ctx.now, linger);
                pending.add(record, record_size);
                (self.batches_begun, self.batches_held) = (self.batches_begun + 1, self.batches_held + 1);
                if has_memory {
                    queue.waiting.push_back(pending);
                    if !std::mem::replace(&mut queue.listed, true) {
                        self.busy.push(number);
                    }
                    woken = true;
                } else {
                    self.fail(ctx, number, pending, ErrorCode::BufferExhausted);
                }
            }
            self.application.unsent.pop_front();
            self.application.blocked_since = None;
        }
        woken
    }

    /// The application's callback gets an error.
    fn fail(&mut self, ctx: &mut Ctx, number: usize, pending: Pending, error: ErrorCode) {
        self.batches_held -= 1;
        let queued = self.config.on_error == OnError::Queue;
        if queued {
            let records = pending.batch.records.iter().map(|&record| -> Record { (record, number) });
            records.for_each(|record| self.application.keep(ctx.now, record));
        }
        ctx.traffic(|| Traffic::Failed {
            partition: self.client.partition(number),
            error,
            queued,
            batch: pending.batch,
        });
    }

    fn delivery_deadline(&self, pending: &Pending) -> Time {
        pending.created + self.config.effective_delivery_timeout().max(TICK)
    }
}
