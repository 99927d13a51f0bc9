//! The fate of every record, kept from outside the cluster as an auditor would keep it.

use std::cell::OnceCell;

use isrlab_engine::packed::Packed;
use isrlab_engine::{
    Batch, BrokerIx, ConsumerIx, ErrorCode, Event, EventId, Log, LogBatch, Node, Offset, PartitionIx, ProducerIx,
    RecordId, RecordRef, Sim, Spec, Time, TopicIx, Traffic,
};
use isrlab_scenario::sorted_by_key;

use super::latencies::Latencies;
use super::record_set::RecordSet;
use super::records::{Fate, Named, Record};
use super::series::Series;

/// A batch met an error.
#[derive(Clone, Copy, Debug)]
pub struct Rejection {
    pub at: Time,
    pub producer: ProducerIx,
    pub error: ErrorCode,
    /// The client retried without telling the application.
    pub hidden: bool,
}

/// One producer's figures, as the report has them.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub sent: u64,
    pub acked: u64,
    pub failed: u64,
    pub lost: u64,
    pub duplicates: u64,
    /// Records whose first copy in the leader's log lies after one that the producer sent later.
    pub reordered: u64,
    pub errors: Vec<(ErrorCode, u64)>,
    pub retried: Vec<(ErrorCode, u64)>,
}

impl Totals {
    pub fn pending(&self) -> u64 {
        self.sent - self.acked - self.failed
    }
}

/// The records of all applications up to some moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub sent: u64,
    pub acked: u64,
    pub waiting: u64,
    /// Records that met an error, whether the client retried them or not.
    pub rejected: u64,
    pub duplicated: u64,
    /// Only those that stay lost: a dead leader's log may lack for a moment what its successor has.
    pub lost: u64,
}

#[derive(Default)]
struct PartitionLedger {
    /// The leader's log as last seen.
    log: Packed<LogBatch>,
    log_end: Offset,
    deleted_to: Offset,
    /// In the order sent.
    records: Packed<Named>,
    first_writer: Option<ProducerIx>,
    /// Its place among its topic's partitions.
    number: usize,
    lost: u64,
    /// The place in `records` of the oldest write of an application that waits for its own or a later one's
    /// acknowledgement, and when it was sent.
    waiting: Option<(usize, Time)>,
    longest_stall: Time,
    /// One past the place of the last write of an application.
    applications_end: usize,
    /// The mirrors and backups that have written to it.
    relays: Vec<ProducerIx>,
    rejections: Vec<Rejection>,
    /// Each event that took records out of the leader's log.
    removals: Vec<(Time, EventId)>,
    /// Who acknowledged, each time that it was another broker than before.
    acknowledgers: Vec<(Time, BrokerIx)>,
}

impl PartitionLedger {
    /// The record at `place` is acknowledged, which ends the wait of all before it.
    fn end_stall(&mut self, at: Time, place: usize) {
        if let Some((_, since)) = self.waiting.filter(|&(oldest, _)| oldest <= place) {
            self.longest_stall = self.longest_stall.max(at - since);
            let next =
                (place + 1..self.applications_end).find(|&it| !self.relays.contains(&self.records.get(it).0.producer));
            self.waiting = next.map(|next| (next, self.records.get(next).1.sent));
        }
    }
}

/// How a record comes to be missing from the leader's log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Departure {
    /// An election, or the leader's loss of its own log.
    RemovedBy(EventId),
    NeverArrived {
        acknowledger: BrokerIx,
    },
    Unknown,
}

#[derive(Default)]
struct Reader {
    read: u64,
    read_then_lost: u64,
    seen: RecordSet,
}

#[derive(Default)]
struct Writer {
    /// By id, each record's partition and its place among that partition's records.
    places: Packed<[i64; 2]>,
    /// By partition number, one past the highest id in the leader's log.
    next_in_order: Vec<RecordId>,
    /// It is an application's, and no mirror's or backup's.
    topic: Option<TopicIx>,
    /// How many of its records died unanswered with one of its processes.
    abandoned: u64,
    unpacked: OnceCell<Vec<Record>>,
}

#[derive(Default)]
pub struct Ledger {
    writers: Vec<Writer>,
    totals: Vec<Totals>,
    partitions: Vec<PartitionLedger>,
    readers: Vec<Reader>,
    /// By the time they were lost.
    lost: Vec<(Time, RecordRef)>,
    /// By topic, and last those of mirrors and backups.
    latencies: Vec<Latencies>,
    not_missing: RecordSet,
    met_error: RecordSet,
    was_read: RecordSet,
    sent: Series,
    acked: Series,
    /// Those that failed or were abandoned.
    given_up: Series,
    rejected: Series,
    duplicated: Series,
}

impl Ledger {
    pub fn record(&self, RecordRef { producer, id }: RecordRef) -> Option<&Record> {
        let places = &self.writers.get(producer.index())?.places;
        let [partition, place] = *((id as usize) < places.len()).then(|| places.get(id as usize))?;
        Some(&self.partitions[partition as usize].records.get(place as usize).1)
    }

    /// Those of one producer, by id. This unpacks them all, as does [`Ledger::records_in`].
    pub fn records_by(&self, producer: ProducerIx) -> &[Record] {
        let writer = &self.writers[producer.index()];
        let each = (0..writer.places.len() as RecordId).filter_map(|id| self.record(RecordRef { producer, id }));
        writer.unpacked.get_or_init(|| each.copied().collect())
    }

    /// Those of one partition, in the order sent.
    pub fn records_in(&self, partition: PartitionIx) -> impl Iterator<Item = (RecordRef, &Record)> {
        let records = &self.partitions[partition.index()].records;
        (0..records.len()).map(|place| records.get(place)).map(|Named(name, record)| (*name, record))
    }

    /// Visits a partition's records in the order sent, but of a calm stretch only each producer's first and last,
    /// unless it `matters` from when to when it lasts. `visit` also learns whether calm records were left out before.
    pub(crate) fn skim(
        &self,
        partition: PartitionIx,
        matters: &dyn Fn(Time, Time) -> bool,
        visit: &mut dyn FnMut(RecordRef, &Record, bool),
    ) {
        let suffices = |ends: &[Named]| !matters(ends[0].1.sent, ends.iter().fold(0, |to, it| it.1.settled.max(to)));
        for (records, is_outline) in self.partitions[partition.index()].records.outlines(suffices) {
            for (index, Named(name, record)) in records.iter().enumerate() {
                visit(*name, record, is_outline && index > 0);
            }
        }
    }

    pub(crate) fn first_writer(&self, partition: PartitionIx) -> Option<ProducerIx> {
        self.partitions[partition.index()].first_writer
    }

    /// How many acknowledged records the leader's log lacks.
    pub(crate) fn lost_in(&self, partition: PartitionIx) -> u64 {
        self.partitions[partition.index()].lost
    }

    /// A write that still waits has waited until `now`.
    pub(crate) fn longest_stall(&self, partition: PartitionIx, now: Time) -> Time {
        let entry = &self.partitions[partition.index()];
        entry.longest_stall.max(entry.waiting.map_or(0, |(_, since)| now - since))
    }

    /// A percentile of the time to an acknowledgement: for a topic's applications, or for all producers.
    pub(crate) fn latency(&self, topic: Option<TopicIx>, percent: u64) -> Option<Time> {
        Latencies::percentile(topic.map_or(&self.latencies, |it| &self.latencies[it.index()..][..1]), percent)
    }

    pub fn rejections(&self, partition: PartitionIx) -> &[Rejection] {
        &self.partitions[partition.index()].rejections
    }

    pub fn totals(&self, producer: ProducerIx) -> &Totals {
        &self.totals[producer.index()]
    }

    /// How many records a consumer has read, and how many of them the leader no longer has.
    pub fn reads(&self, consumer: ConsumerIx) -> (u64, u64) {
        let reader = &self.readers[consumer.index()];
        (reader.read, reader.read_then_lost)
    }

    pub fn readers_of(&self, name: RecordRef) -> impl Iterator<Item = ConsumerIx> {
        (0..self.readers.len()).filter(move |&index| self.readers[index].seen.contains(name)).map(ConsumerIx::new)
    }

    /// The acknowledged records that are missing at the end, by the time they went.
    pub fn lost(&self) -> &[(Time, RecordRef)] {
        &self.lost
    }

    /// The broker that gave the partition's latest acknowledgement up to `time`.
    pub(crate) fn acknowledger(&self, partition: PartitionIx, time: Time) -> Option<BrokerIx> {
        let all = &self.partitions[partition.index()].acknowledgers;
        all[..all.partition_point(|&(at, _)| at <= time)].last().map(|&(_, broker)| broker)
    }

    pub(crate) fn departure(&self, record: &Record) -> Departure {
        let removals = &self.partitions[record.partition.index()].removals;
        let departure = match record.left == record.sent {
            true => self
                .acknowledger(record.partition, record.settled)
                .map(|acknowledger| Departure::NeverArrived { acknowledger }),
            false => removals.iter().find(|&&(at, _)| at == record.left).map(|&(_, event)| Departure::RemovedBy(event)),
        };
        departure.unwrap_or(Departure::Unknown)
    }

    pub(crate) fn new(spec: &Spec) -> Self {
        let writer = |index: usize| {
            let is_relay = spec.recovery.is_relay(Node::Producer(ProducerIx::new(index)));
            Writer { topic: (!is_relay).then_some(spec.producers[index].topic), ..Writer::default() }
        };
        let partition = |index: usize| {
            let number = index - spec.topic_of(PartitionIx::new(index)).partitions.start as usize;
            PartitionLedger { number, ..PartitionLedger::default() }
        };
        Self {
            writers: (0..spec.producers.len()).map(writer).collect(),
            totals: vec![Totals::default(); spec.producers.len()],
            partitions: (0..spec.partitions.len()).map(partition).collect(),
            readers: spec.consumers.iter().map(|_| Reader::default()).collect(),
            latencies: vec![Latencies::default(); spec.topics.len() + 1],
            ..Self::default()
        }
    }

    pub(crate) fn counts_at(&self, time: Time) -> Counts {
        let (sent, acked) = (self.sent.at(time), self.acked.at(time));
        Counts {
            sent,
            acked,
            waiting: sent - acked - self.given_up.at(time),
            rejected: self.rejected.at(time),
            duplicated: self.duplicated.at(time),
            lost: self.lost.partition_point(|lost| lost.0 <= time) as u64,
        }
    }

    pub(crate) fn close(&mut self) {
        let mut lost = Vec::new();
        for partition in (0..self.partitions.len()).map(PartitionIx::new).filter(|&it| self.lost_in(it) > 0) {
            self.skim(partition, &|_, _| false, &mut |name, record, _| {
                lost.extend(record.lost_at().map(|at| (at, name)))
            });
        }
        let by_name = sorted_by_key(lost, |(_, name)| i64::from(name.producer.0) << 32 | i64::from(name.id));
        self.lost = sorted_by_key(by_name, |lost| lost.0);
        self.partitions.iter_mut().for_each(|entry| entry.log = Packed::default());
    }

    pub(crate) fn note_traffic(&mut self, at: Time, traffic: Traffic, sim: &Sim) {
        match traffic {
            Traffic::Sent { producer, record: id, partition } => {
                let (entry, writer) = (&mut self.partitions[partition.index()], &mut self.writers[producer.index()]);
                writer.places.push([partition.0.into(), entry.records.len() as i64]);
                if writer.topic.is_some() {
                    entry.waiting.get_or_insert((entry.records.len(), at));
                    entry.applications_end = entry.records.len() + 1;
                } else if !entry.relays.contains(&producer) {
                    entry.relays.push(producer);
                }
                entry.first_writer.get_or_insert(producer);
                entry.records.push(Named(RecordRef { producer, id }, Record::new(at, partition)));
                self.totals[producer.index()].sent += 1;
                self.sent.add(at, u64::from(self.writers[producer.index()].topic.is_some()));
            }
            Traffic::Appended { broker, partition, batch, .. } if broker == sim.last_leader(partition) => {
                let entry = &mut self.partitions[partition.index()];
                if entry.log_end == batch.base_offset {
                    let records = batch.batch.clone();
                    entry.log_end = batch.end_offset();
                    entry.log.push(batch);
                    self.change(at, &records, |record| record.copies += 1);
                } else {
                    self.reconcile(at, None, partition, sim);
                }
            }
            Traffic::Acked { partition, by, batch, .. } => {
                let acknowledgers = &mut self.partitions[partition.index()].acknowledgers;
                if acknowledgers.last().is_none_or(|&(_, last)| last != by) {
                    acknowledgers.push((at, by));
                }
                self.settle(at, &batch, Fate::Acked);
            }
            Traffic::Retried { partition, error, batch } => self.reject(at, partition, error, &batch, true),
            Traffic::Failed { partition, error, queued, batch } => {
                self.reject(at, partition, error, &batch, false);
                if !queued {
                    self.settle(at, &batch, Fate::Failed);
                }
            }
            Traffic::Read { consumer, from, batch, .. } if batch.batch.commit.is_none() => {
                self.read(consumer, from, &batch)
            }
            _ => {}
        }
    }

    pub(crate) fn note_event(&mut self, at: Time, id: EventId, event: &Event, sim: &Sim) {
        match event {
            Event::PartitionChanged(change) if change.elected.is_some() => {
                self.reconcile(at, Some(id), change.partition, sim)
            }
            &Event::Process { node: Node::Producer(producer), status } if !status.is_alive() => {
                let (writer, pending) = (&mut self.writers[producer.index()], self.totals[producer.index()].pending());
                let more = pending - std::mem::replace(&mut writer.abandoned, pending);
                self.given_up.add(at, if writer.topic.is_some() { more } else { 0 });
            }
            Event::Truncated(truncation) => self.reconcile(at, Some(id), truncation.partition, sim),
            &Event::RecordsDeleted { broker, partition, log_start } if broker == sim.last_leader(partition) => {
                let entry = &mut self.partitions[partition.index()];
                let (log, from) = (entry.log.clone(), entry.log.count_up_to(1, entry.deleted_to));
                entry.deleted_to = log_start;
                for gone in log.copies_from(from).take_while(|batch| batch.end_offset() <= log_start) {
                    self.change(at, &gone.batch, |record| record.deleted = true);
                }
            }
            _ => {}
        }
    }

    /// Brings the ledger in line with the log of the partition's leader, looking only at the ends, where they differ.
    fn reconcile(&mut self, at: Time, event: Option<EventId>, partition: PartitionIx, sim: &Sim) {
        // A broker can be elected before it has made the replica that a move gave it.
        let (leader, empty) = (sim.last_leader(partition), Log::default());
        let is_elected = event.is_some() && sim.metadata().partition(partition).leader == Some(leader);
        let Some(log) = sim.log(leader, partition).or(is_elected.then_some(&empty)) else { return };
        let is_in_log = |batch: &LogBatch| {
            let there = log.batches_from(batch.base_offset).next();
            there.is_some_and(|there| there.base_offset == batch.base_offset && there.batch == batch.batch)
        };
        let mut known = std::mem::take(&mut self.partitions[partition.index()].log);
        let mut kept = known.len();
        for removed in known.copies_from(0).rev().take_while(|batch| !is_in_log(batch)) {
            self.change(at, &removed.batch, |record| record.copies -= 1);
            kept -= 1;
        }
        let removal = event.filter(|_| kept < known.len());
        known.truncate(kept);
        let end = known.last().map_or(0, LogBatch::end_offset);
        for added in log.scan_from(end) {
            self.change(at, &added.batch, |record| record.copies += 1);
            known.push(added);
        }
        let entry = &mut self.partitions[partition.index()];
        entry.log_end = known.last().map_or(0, LogBatch::end_offset);
        (entry.log, entry.deleted_to) = (known, entry.deleted_to.min(end));
        entry.removals.extend(removal.map(|event| (at, event)));
    }

    /// Edits the records of a batch, and keeps every total that depends on them true.
    fn change(&mut self, at: Time, batch: &Batch, edit: impl Fn(&mut Record)) {
        if batch.commit.is_some() {
            return;
        }
        let (producer, totals) = (batch.producer, &mut self.totals[batch.producer.index()]);
        let writer = &mut self.writers[producer.index()];
        for &id in &batch.records {
            let (name, [partition, place]) = (RecordRef { producer, id }, *writer.places.get(id as usize));
            let entry = &mut self.partitions[partition as usize];
            let record = &mut entry.records.get_mut(place as usize).1;
            let old = *record;
            edit(record);
            for lost in [&mut totals.lost, &mut entry.lost] {
                *lost = *lost + u64::from(record.lost_at().is_some()) - u64::from(old.lost_at().is_some());
            }
            if (record.copies == 0) != (old.copies == 0) {
                writer.next_in_order.resize(writer.next_in_order.len().max(entry.number + 1), 0);
                let next = &mut writer.next_in_order[entry.number];
                if old.copies == 0 {
                    record.follows = std::mem::replace(next, RecordId::max(*next, id + 1));
                    totals.reordered += u64::from(record.follows > id);
                } else {
                    // A log loses records only at its end, so what followed this one goes too.
                    *next = record.follows.min(*next);
                    totals.reordered -= u64::from(record.follows > id);
                }
            }
            let (extra, old_extra) = (record.copies.saturating_sub(1), old.copies.saturating_sub(1));
            if extra != old_extra {
                totals.duplicates = totals.duplicates + u64::from(extra) - u64::from(old_extra);
                if writer.topic.is_some() {
                    self.duplicated.set(at, self.duplicated.last() + u64::from(extra) - u64::from(old_extra));
                }
            }
            if record.is_missing() != old.is_missing() {
                record.left = at;
                if record.is_missing() {
                    self.not_missing.remove(name);
                } else {
                    self.not_missing.insert(name);
                }
                let readers = if self.was_read.contains(name) { &mut self.readers[..] } else { &mut [] };
                for reader in readers.iter_mut().filter(|reader| reader.seen.contains(name)) {
                    reader.read_then_lost += u64::from(record.is_missing());
                    reader.read_then_lost -= u64::from(old.is_missing());
                }
            }
            if record.fate == Fate::Acked && old.fate != Fate::Acked {
                let table = writer.topic.map_or(self.latencies.len() - 1, |topic| topic.index());
                self.latencies[table].add(at - record.sent, 1);
                if writer.topic.is_some() {
                    entry.end_stall(at, place as usize);
                }
            }
        }
    }

    fn settle(&mut self, at: Time, batch: &Batch, fate: Fate) {
        self.change(at, batch, |record| (record.fate, record.settled) = (fate, at));
        let (totals, count) = (&mut self.totals[batch.producer.index()], batch.records.len() as u64);
        let (total, series) = if fate == Fate::Acked {
            (&mut totals.acked, &mut self.acked)
        } else {
            (&mut totals.failed, &mut self.given_up)
        };
        *total += count;
        series.add(at, if self.writers[batch.producer.index()].topic.is_some() { count } else { 0 });
    }

    fn reject(&mut self, at: Time, partition: PartitionIx, error: ErrorCode, batch: &Batch, hidden: bool) {
        let (producer, count) = (batch.producer, batch.records.len() as u64);
        self.partitions[partition.index()].rejections.push(Rejection { at, producer, error, hidden });
        let totals = &mut self.totals[producer.index()];
        let tally = if hidden { &mut totals.retried } else { &mut totals.errors };
        match tally.iter_mut().find(|(known, _)| *known == error) {
            Some((_, total)) => *total += count,
            None => tally.push((error, count)),
        }
        let first_errors = self.met_error.insert_all(batch);
        if first_errors > 0 && self.writers[producer.index()].topic.is_some() {
            self.rejected.add(at, first_errors);
        }
    }

    fn read(&mut self, consumer: ConsumerIx, from: Offset, batch: &LogBatch) {
        let reader = &mut self.readers[consumer.index()];
        for name in batch.batch.record_refs().skip((from - batch.base_offset).max(0) as usize) {
            reader.read += 1;
            if reader.seen.insert(name) {
                self.was_read.insert(name);
                reader.read_then_lost += u64::from(!self.not_missing.contains(name));
            }
        }
    }
}
