//! The fate of every record, kept from outside the cluster as an auditor would keep it.

use std::rc::Rc;

use isrlab_engine::{
    Batch, BrokerIx, ConsumerIx, ErrorCode, Event, EventId, LogBatch, NEVER, Node, Offset, PartitionIx, ProducerIx,
    RecordRef, Sim, Spec, Time, Traffic,
};
use isrlab_scenario::sorted_by_key;

use super::series::Series;

/// What the application was told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Pending,
    Acked,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub sent: Time,
    /// When the application was told its fate; `NEVER` while it is pending.
    pub settled: Time,
    /// When it last left the leader's log, or `sent` if it was never there.
    left: Time,
    pub partition: PartitionIx,
    /// In the leader's log.
    pub copies: u32,
    pub fate: Fate,
    pub deleted: bool,
    met_error: bool,
    was_read: bool,
}

impl Record {
    fn is_missing(&self) -> bool {
        self.copies == 0 && !self.deleted
    }

    /// Since when it has been both acknowledged and absent from the leader's log, if it is.
    pub fn lost_at(&self) -> Option<Time> {
        (self.fate == Fate::Acked && self.is_missing()).then(|| self.left.max(self.settled))
    }
}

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
    log: Vec<LogBatch>,
    deleted_to: Offset,
    records: Vec<RecordRef>,
    rejections: Vec<Rejection>,
    /// Each event that took records out of the leader's log.
    removals: Vec<(Time, EventId)>,
    /// Who acknowledged, each time that it was another broker than before.
    acknowledgers: Vec<(Time, BrokerIx)>,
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
    /// By producer, a bit for each record.
    seen: Vec<Vec<u64>>,
}

impl Reader {
    fn has_read(&self, RecordRef { producer, id }: RecordRef) -> bool {
        self.seen[producer.index()].get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }
}

#[derive(Default)]
pub struct Ledger {
    records: Vec<Vec<Record>>,
    totals: Vec<Totals>,
    partitions: Vec<PartitionLedger>,
    readers: Vec<Reader>,
    /// By the time they were lost.
    lost: Vec<(Time, RecordRef)>,
    sent: Series,
    acked: Series,
    failed: Series,
    rejected: Series,
    duplicated: Series,
    /// By producer: it is a mirror's or a backup's, whose copies the counts leave out.
    relays: Vec<bool>,
}

impl Ledger {
    pub fn record(&self, RecordRef { producer, id }: RecordRef) -> Option<&Record> {
        self.records.get(producer.index())?.get(id as usize)
    }

    /// Those of one producer, by id.
    pub fn records_by(&self, producer: ProducerIx) -> &[Record] {
        &self.records[producer.index()]
    }

    /// Those of one partition, in the order sent.
    pub fn records_in(&self, partition: PartitionIx) -> impl Iterator<Item = (RecordRef, &Record)> {
        self.partitions[partition.index()].records.iter().filter_map(|&name| Some((name, self.record(name)?)))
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
        (0..self.readers.len()).filter(move |&index| self.readers[index].has_read(name)).map(ConsumerIx::new)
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
        let reader = |_| Reader { seen: vec![Vec::new(); spec.producers.len()], ..Reader::default() };
        Self {
            records: vec![Vec::new(); spec.producers.len()],
            totals: vec![Totals::default(); spec.producers.len()],
            partitions: spec.partitions.iter().map(|_| PartitionLedger::default()).collect(),
            readers: spec.consumers.iter().map(reader).collect(),
            relays: (0..spec.producers.len())
                .map(|it| spec.recovery.is_relay(Node::Producer(ProducerIx::new(it))))
                .collect(),
            ..Self::default()
        }
    }

    pub(crate) fn counts_at(&self, time: Time) -> Counts {
        let (sent, acked) = (self.sent.at(time), self.acked.at(time));
        Counts {
            sent,
            acked,
            waiting: sent - acked - self.failed.at(time),
            rejected: self.rejected.at(time),
            duplicated: self.duplicated.at(time),
            lost: self.lost.partition_point(|lost| lost.0 <= time) as u64,
        }
    }

    pub(crate) fn close(&mut self) {
        let mut lost = Vec::new();
        for (index, records) in self.records.iter().enumerate().filter(|(index, _)| self.totals[*index].lost > 0) {
            for (id, record) in (0..).zip(records) {
                lost.extend(record.lost_at().map(|at| (at, RecordRef { producer: ProducerIx::new(index), id })));
            }
        }
        self.lost = sorted_by_key(lost, |lost| lost.0);
        self.partitions.iter_mut().for_each(|entry| entry.log = Vec::new());
    }

    pub(crate) fn note_traffic(&mut self, at: Time, traffic: Traffic, sim: &Sim) {
        match traffic {
            Traffic::Sent { producer, record: id, partition } => {
                self.records[producer.index()].push(Record {
                    sent: at,
                    settled: NEVER,
                    left: at,
                    partition,
                    copies: 0,
                    fate: Fate::Pending,
                    deleted: false,
                    met_error: false,
                    was_read: false,
                });
                self.partitions[partition.index()].records.push(RecordRef { producer, id });
                self.totals[producer.index()].sent += 1;
                self.sent.add(at, u64::from(!self.relays[producer.index()]));
            }
            Traffic::Appended { broker, partition, batch, .. } if broker == sim.last_leader(partition) => {
                let log = &mut self.partitions[partition.index()].log;
                if log.last().map_or(0, LogBatch::end_offset) == batch.base_offset {
                    let records = batch.batch.clone();
                    log.push(batch);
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
            Event::Truncated(truncation) => self.reconcile(at, Some(id), truncation.partition, sim),
            &Event::RecordsDeleted { broker, partition, log_start } if broker == sim.last_leader(partition) => {
                let entry = &mut self.partitions[partition.index()];
                let from = entry.log.partition_point(|batch| batch.end_offset() <= entry.deleted_to);
                let gone = entry.log[from..].iter().take_while(|batch| batch.end_offset() <= log_start);
                let gone: Vec<_> = gone.map(|batch| batch.batch.clone()).collect();
                entry.deleted_to = log_start;
                gone.iter().for_each(|batch| self.change(at, batch, |record| record.deleted = true));
            }
            _ => {}
        }
    }

    /// Brings the ledger in line with the log of the partition's leader, looking only at the ends, where they differ.
    fn reconcile(&mut self, at: Time, event: Option<EventId>, partition: PartitionIx, sim: &Sim) {
        let Some(log) = sim.log(sim.last_leader(partition), partition) else { return };
        let is_in_log = |batch: &LogBatch| {
            let there = log.batches_from(batch.base_offset).next();
            there.is_some_and(|there| there.base_offset == batch.base_offset && Rc::ptr_eq(&there.batch, &batch.batch))
        };
        let entry = &mut self.partitions[partition.index()];
        let removed = entry.log.split_off(entry.log.iter().rposition(is_in_log).map_or(0, |last| last + 1));
        let end = entry.log.last().map_or(0, LogBatch::end_offset);
        let added: Vec<_> = log.batches_from(end).cloned().collect();
        entry.deleted_to = entry.deleted_to.min(end);
        entry.log.extend_from_slice(&added);
        entry.removals.extend(event.filter(|_| !removed.is_empty()).map(|event| (at, event)));
        added.iter().for_each(|batch| self.change(at, &batch.batch, |record| record.copies += 1));
        removed.iter().for_each(|batch| self.change(at, &batch.batch, |record| record.copies -= 1));
    }

    /// Edits the records of a batch, and keeps every total that depends on them true.
    fn change(&mut self, at: Time, batch: &Batch, edit: impl Fn(&mut Record)) {
        if batch.commit.is_some() {
            return;
        }
        let (producer, totals) = (batch.producer, &mut self.totals[batch.producer.index()]);
        for &id in &batch.records {
            let record = &mut self.records[producer.index()][id as usize];
            let old = *record;
            edit(record);
            totals.lost = totals.lost + u64::from(record.lost_at().is_some()) - u64::from(old.lost_at().is_some());
            let (extra, old_extra) = (record.copies.saturating_sub(1), old.copies.saturating_sub(1));
            if extra != old_extra {
                totals.duplicates = totals.duplicates + u64::from(extra) - u64::from(old_extra);
                if !self.relays[producer.index()] {
                    self.duplicated.set(at, self.duplicated.last() + u64::from(extra) - u64::from(old_extra));
                }
            }
            if record.is_missing() != old.is_missing() {
                record.left = at;
                let readers = self.readers.iter_mut().filter(|_| old.was_read);
                for reader in readers.filter(|reader| reader.has_read(RecordRef { producer, id })) {
                    reader.read_then_lost += u64::from(record.is_missing());
                    reader.read_then_lost -= u64::from(old.is_missing());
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
            (&mut totals.failed, &mut self.failed)
        };
        *total += count;
        series.add(at, if self.relays[batch.producer.index()] { 0 } else { count });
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
        for &id in &batch.records {
            if !std::mem::replace(&mut self.records[producer.index()][id as usize].met_error, true) {
                self.rejected.add(at, u64::from(!self.relays[producer.index()]));
            }
        }
    }

    fn read(&mut self, consumer: ConsumerIx, from: Offset, batch: &LogBatch) {
        let (reader, producer) = (&mut self.readers[consumer.index()], batch.batch.producer);
        for &id in batch.batch.records.iter().skip((from - batch.base_offset).max(0) as usize) {
            reader.read += 1;
            if !reader.has_read(RecordRef { producer, id }) {
                let seen = &mut reader.seen[producer.index()];
                seen.resize(seen.len().max(id as usize / 64 + 1), 0);
                seen[id as usize / 64] |= 1 << (id % 64);
                let record = &mut self.records[producer.index()][id as usize];
                record.was_read = true;
                reader.read_then_lost += u64::from(record.is_missing());
            }
        }
    }
}
