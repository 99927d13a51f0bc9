//! The Java producer: batching, requests in flight, timeouts and retries.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::accumulator::{BatchId, PartitionQueue, Pending};
use super::application::{Application, Due, Record};
use super::network::Client;
use crate::alarm::Alarm;
use crate::batch::lone_record_upper_bound;
use crate::cause_log::Note;
use crate::channel::Received;
use crate::config::{OnError, ProducerConfig};
use crate::ctx::{Ctx, TICK};
use crate::event::{Status, Traffic};
use crate::ids::{BrokerIx, Node, Offset, PartitionIx, ProducerIx, RecordId, RecordRef, Time};
use crate::image::Image;
use crate::message::{ErrorCode, Response};
use crate::reason::FailureReason;
use crate::sorted_map::SortedMap;
use crate::spec::Rate;
use crate::world::Component;
use crate::world::{Input, Timer};

/// How many records one input may make, so that no single step of a run is long.
const RECORDS_AT_ONCE: u32 = 10_000;

/// The batches of one request, as partition numbers and batch ids.
pub(super) type BatchIds = SmallVec<[(usize, BatchId); 2]>;

#[derive(Clone, Debug)]
pub(crate) struct Producer {
    id: ProducerIx,
    pub(super) config: ProducerConfig,
    pub(super) client: Client,
    application: Application,
    /// By partition number.
    pub(super) queues: Vec<PartitionQueue>,
    /// The partition numbers that have batches, so that idle partitions cost nothing.
    pub(super) busy: Vec<usize>,
    /// Each produce request in flight.
    pub(super) requests: SortedMap<BrokerIx, VecDeque<BatchIds>>,
    batches_begun: u64,
    pub(super) batches_held: u64,
    restarts: u32,
    /// In a mirror or a backup: each batch that has been settled, as its partition number, its count of records, and
    /// its offset unless it failed.
    pub(super) settled: Option<Vec<(usize, usize, Option<Offset>)>>,
    /// `close()` has been called: it makes no more records, and exits once those that it holds are settled.
    is_closing: bool,
    /// When the I/O loop wakes by itself. It notices a timeout only when it wakes, so it can be seconds late.
    wakes_at: Time,
    /// While every waiting batch only lingers or backs off, and no answer has come: when the first batch falls due.
    /// Until then the I/O loop need not look through the partitions. Otherwise 0.
    pub(super) nothing_due_until: Time,
    poll_alarm: Alarm,
    application_alarm: Alarm,
}

impl Producer {
    pub fn new(ctx: &mut Ctx, id: ProducerIx, image: Option<&Image>) -> Self {
        let spec = &ctx.spec.producers[id.index()];
        let client = Client::new(
            ctx,
            &spec.config.client,
            spec.config.max_in_flight_requests_per_connection as usize,
            (spec.topic, Component::Client),
            image,
        );
        ctx.at(ctx.now, Timer::ClientPoll);
        Self {
            id,
            config: spec.config.clone(),
            application: Application::new(spec.rate),
            queues: vec![PartitionQueue::new(id.0.into()); client.leaders.len()],
            busy: Vec::new(),
            requests: SortedMap::default(),
            client,
            batches_begun: 0,
            batches_held: 0,
            restarts: 0,
            settled: ctx.spec.recovery.is_relay(Node::Producer(id)).then(Vec::new),
            is_closing: false,
            wakes_at: 0,
            nothing_due_until: 0,
            poll_alarm: Alarm::default(),
            application_alarm: Alarm::default(),
        }
    }

    /// A new process. The records that the old one held are never settled, and brokers see a new producer id.
    pub fn restart(&mut self, ctx: &mut Ctx) {
        let (application, restarts) = (self.application.restarted(ctx.now), self.restarts + 1);
        *self = Self { application, restarts, ..Self::new(ctx, self.id, None) };
        self.queues.fill(PartitionQueue::new(restarts << 16 | u32::from(self.id.0)));
    }

    pub fn forward(&mut self, number: usize, original: RecordRef) {
        self.application.to_forward.push_back((number, original));
    }

    pub fn can_take_forwarded(&self) -> bool {
        !self.application.to_forward.is_empty() && self.application.blocked.is_none() && !self.is_closing
    }

    pub fn is_backed_up(&self) -> bool {
        !self.application.to_forward.is_empty() || self.application.blocked.is_some() || self.is_closing
    }

    pub fn is_drained(&self) -> bool {
        !self.is_backed_up() && self.batches_held == 0
    }

    pub fn take_settled(&mut self) -> Vec<(usize, usize, Option<Offset>)> {
        self.settled.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn rate(&self) -> Rate {
        self.application.rate
    }

    pub fn leader_of(&self, partition: PartitionIx) -> Option<BrokerIx> {
        self.client.leader_of(partition)
    }

    pub fn last_response(&self, broker: BrokerIx) -> Time {
        self.client.last_response(broker)
    }

    pub fn metadata_source(&self) -> Option<BrokerIx> {
        self.client.metadata_source()
    }

    /// The partition of the batch that it has held longest, and when that was begun.
    pub fn oldest_batch(&self) -> Option<(PartitionIx, Time)> {
        let oldest = |&number: &usize| {
            let queue = &self.queues[number];
            Some((self.client.partition(number), queue.in_flight.first().or(queue.waiting.front())?.created))
        };
        self.busy.iter().filter_map(oldest).min_by_key(|&(_, created)| created)
    }

    /// Tells the cause log of an error that a batch has met. With no `reason`, a broker gave it.
    pub(super) fn note_error(&self, ctx: &mut Ctx, number: usize, error: ErrorCode, reason: Option<FailureReason>) {
        ctx.note(|| Note::Failed { producer: self.id, partition: self.client.partition(number), error, reason });
    }

    pub fn handle(&mut self, ctx: &mut Ctx, input: Input) {
        let woken = match input {
            Input::Reply { component: Component::Client(broker), conn, payload } => {
                self.nothing_due_until = 0;
                match self.client.receive(ctx, broker, conn, payload) {
                    Received::Response(Response::Produce(results)) => self.handle_results(ctx, broker, &results),
                    Received::Closed => self.fail_requests(ctx, broker, ErrorCode::NetworkException),
                    _ => {}
                }
                true
            }
            Input::Timer(Timer::Application) => false,
            Input::Send(count) => {
                self.application.burst += u64::from(count);
                false
            }
            Input::SetRate(rate) => {
                self.application.set_rate(ctx.now, rate);
                false
            }
            Input::Terminate => {
                (self.is_closing, ctx.status) = (true, Some(Status::Stopping));
                true
            }
            _ => self.wakes_at <= ctx.now,
        };
        self.run(ctx, woken);
        if self.is_closing && self.batches_held == 0 {
            ctx.status = Some(Status::Stopped);
        }
    }

    fn run(&mut self, ctx: &mut Ctx, woken: bool) {
        let mut budget = if self.is_closing { 0 } else { RECORDS_AT_ONCE };
        let mut woken = self.run_application(ctx, &mut budget) || woken;
        while woken {
            self.wakes_at = self.poll(ctx);
            woken = self.run_application(ctx, &mut budget);
        }
        self.poll_alarm.set(ctx, self.wakes_at, Timer::ClientPoll);
        if !self.is_closing {
            self.application_alarm.set(ctx, self.application.next_due(), Timer::Application);
        }
    }

    /// Calls `send()` for each record that is due, until it blocks. Returns whether a new batch woke the I/O loop.
    fn run_application(&mut self, ctx: &mut Ctx, budget: &mut u32) -> bool {
        let batches_before = self.batches_begun;
        while *budget > 0
            && let Some((record, gives_up_at)) = self.application.blocked.take().or_else(|| self.next_record(ctx))
        {
            *budget -= 1;
            if let Err(error) = self.accumulate(ctx, record) {
                if ctx.now < gives_up_at && error != ErrorCode::MessageTooLarge {
                    self.application.blocked = Some((record, gives_up_at));
                    break;
                }
                let timeout = self.config.max_block;
                let reason = match (error, self.config.exceeded_size_limit()) {
                    (ErrorCode::MessageTooLarge, Some((setting, limit))) => FailureReason::TooLarge {
                        size: lone_record_upper_bound(self.config.record_size),
                        limit,
                        setting,
                    },
                    (ErrorCode::BufferExhausted, _) => FailureReason::BufferFull { timeout },
                    _ => FailureReason::NoMetadata { timeout },
                };
                self.note_error(ctx, record.1, error, Some(reason));
                let pending = self.begin_batch(ctx, record.0);
                self.fail(ctx, record.1, pending, error);
            }
        }
        self.batches_begun > batches_before
    }

    /// With the time at which `send()` would give up on it.
    fn next_record(&mut self, ctx: &mut Ctx) -> Option<(Record, Time)> {
        let record = match self.application.take_due(ctx.now)? {
            Due::Again(record) => record,
            Due::Forwarded((record, number), original) => {
                ctx.traffic(|| Traffic::Sent { producer: self.id, record, partition: self.client.partition(number) });
                ctx.traffic(|| Traffic::Forwarded { copy: RecordRef { producer: self.id, id: record }, original });
                (record, number)
            }
            Due::New(record) => {
                let fixed = ctx.spec.producers[self.id.index()].partition;
                let number = fixed.map_or(record as usize % self.queues.len(), |fixed| self.client.number(fixed));
                ctx.traffic(|| Traffic::Sent { producer: self.id, record, partition: self.client.partition(number) });
                (record, number)
            }
        };
        Some((record, ctx.now + self.config.max_block))
    }

    /// Puts a record into a batch. Without the topic's metadata, without memory or with too large a record it cannot,
    /// and gives the error that `send()` would end with.
    fn accumulate(&mut self, ctx: &Ctx, (record, number): Record) -> Result<(), ErrorCode> {
        let ProducerConfig { record_size, batch_size, buffer_memory, .. } = self.config;
        if !self.client.knows_topic() {
            return Err(ErrorCode::RequestTimedOut);
        }
        if self.config.exceeded_size_limit().is_some() {
            return Err(ErrorCode::MessageTooLarge);
        }
        if let Some(open) = self.queues[number].waiting.back_mut().filter(|it| it.has_room(record_size, batch_size)) {
            open.add(record, record_size);
            return Ok(());
        }
        if (self.batches_held + 1).saturating_mul(batch_size.max(record_size)) > buffer_memory {
            return Err(ErrorCode::BufferExhausted);
        }
        let pending = self.begin_batch(ctx, record);
        let only_lingers = self.queues[number].waiting.is_empty() && self.client.leaders[number].0.is_some();
        let due = if only_lingers { pending.ready_at.min(self.delivery_deadline(&pending)) } else { 0 };
        self.nothing_due_until = self.nothing_due_until.min(due);
        self.queues[number].waiting.push_back(pending);
        if !std::mem::replace(&mut self.queues[number].listed, true) {
            self.busy.push(number);
        }
        Ok(())
    }

    fn begin_batch(&mut self, ctx: &Ctx, first: RecordId) -> Pending {
        let mut pending = Pending::new((self.batches_begun, 0), self.id, ctx.now, self.config.linger);
        pending.add(first, self.config.record_size);
        (self.batches_begun, self.batches_held) = (self.batches_begun + 1, self.batches_held + 1);
        pending
    }

    /// The application's callback gets an error.
    pub(super) fn fail(&mut self, ctx: &mut Ctx, number: usize, pending: Pending, error: ErrorCode) {
        self.batches_held -= 1;
        self.settled.iter_mut().for_each(|settled| settled.push((number, pending.batch.records.len(), None)));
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

    pub(super) fn delivery_deadline(&self, pending: &Pending) -> Time {
        pending.created + self.batch_lifetime()
    }

    pub(super) fn batch_lifetime(&self) -> Time {
        self.config.effective_delivery_timeout().max(TICK)
    }
}
