//! What a run has cost a topic's applications: the recovery point, the recovery time, and the reads that went wrong.

use isrlab_engine::{
    ConsumerIx, Log, LogBatch, MILLISECOND, Node, Offset, PartitionIx, ProducerIx, RecordId, RecordRef, Sim, Time,
    TopicIx,
};
use isrlab_scenario::RecoveryFigure;

use super::copies::{Copies, Wait, source_of};
use super::ledger::Ledger;
use super::play::Run;
use super::probe::leader_log;
use super::record_set::RecordSet;

/// For a topic of the primary and its copy on the standby together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Recovery {
    /// Acknowledged records of which no running leader has an intact copy. A backup counts once it is restored.
    pub lost: u64,
    /// From the sending of the first of those to the acknowledgement of the last.
    pub lost_span: Time,
    /// What is gone of the bytes that the topic held at time 0.
    pub lost_old_bytes: u64,
    pub write_outage: Outage,
    /// `None` if the topic has no consumer.
    pub read_outage: Option<Outage>,
    /// Reads of a record that the same application had read, on either cluster.
    pub read_twice: u64,
    /// Acknowledged records that an application has not read, and does not have ahead of it.
    pub never_read: u64,
    pub read_corrupt: u64,
    /// Further copies of a record in the standby's logs.
    pub duplicates: u64,
}

/// The longest that any partition had work to do and did none. Less than a healthy write takes counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outage {
    pub span: Time,
    /// Work still stands still.
    pub goes_on: bool,
}

impl Outage {
    /// `None` while it goes on, as nobody knows yet how long it is.
    pub fn length(self) -> Option<Time> {
        (!self.goes_on).then_some(self.span)
    }

    fn of(waits: impl Iterator<Item = Wait>, now: Time, usual: Time) -> Self {
        let mut outage = Self::default();
        for wait in waits {
            let open = wait.since.map_or(0, |since| now - since);
            outage = Self { span: outage.span.max(wait.longest).max(open), goes_on: outage.goes_on || open > usual };
        }
        Self { span: if outage.span > usual { outage.span } else { 0 }, ..outage }
    }
}

impl Recovery {
    /// As the report and `expect` have it. An outage that goes on has no length yet.
    pub fn figure(&self, figure: RecoveryFigure) -> Option<i64> {
        Some(match figure {
            RecoveryFigure::Lost => self.lost as i64,
            RecoveryFigure::LostSpan => self.lost_span / MILLISECOND,
            RecoveryFigure::LostOldBytes => self.lost_old_bytes.min(i64::MAX as u64) as i64,
            RecoveryFigure::WriteOutage => self.write_outage.length()? / MILLISECOND,
            RecoveryFigure::ReadOutage => self.read_outage.unwrap_or_default().length()? / MILLISECOND,
            RecoveryFigure::ReadTwice => self.read_twice as i64,
            RecoveryFigure::NeverRead => self.never_read as i64,
            RecoveryFigure::ReadCorrupt => self.read_corrupt as i64,
            RecoveryFigure::Duplicates => self.duplicates as i64,
        })
    }
}

impl Run {
    /// At the end of the run. `topic` is one of the primary's, or the copy of one.
    pub fn recovery(&self, topic: TopicIx) -> Recovery {
        self.copies.recovery(topic, self.last(), &self.ledger)
    }

    /// The record that an application made, of which this one may be a mirror's or a backup's copy.
    pub fn original(&self, record: RecordRef) -> RecordRef {
        self.copies.original(record)
    }

    /// Whether the record, or its original, was made during a `corrupt` line's stretch.
    pub fn is_corrupt(&self, record: RecordRef) -> bool {
        self.copies.corrupt.contains(self.original(record))
    }

    /// When a mirror first put this record, or its original, on the standby, and the id that it gave that copy.
    pub fn mirrored(&self, record: RecordRef) -> Option<(Time, RecordId)> {
        let RecordRef { producer, id } = self.original(record);
        *self.copies.mirrored.get(producer.index())?.get(id as usize)?
    }

    /// A consumer's reads of a record that it had read, and the records in the leaders' logs that it passed over.
    pub fn read_again_and_skipped(&self, consumer: ConsumerIx) -> (u64, u64) {
        (self.copies.readers[consumer.index()].again, self.copies.skipped(consumer, self.last()))
    }
}

fn partitions(sim: &Sim, topic: TopicIx) -> impl Iterator<Item = PartitionIx> + use<> {
    sim.spec().topics[topic.index()].partitions.clone().map(PartitionIx)
}

impl Copies {
    /// The originals of what a log holds in this range of offsets.
    fn held(&self, log: &Log, from: Offset, to: Offset) -> impl Iterator<Item = RecordRef> {
        let from = from.max(log.start_offset());
        let batches =
            log.scan_from(from).take_while(move |it| it.base_offset < to).filter(|it| it.batch.commit.is_none());
        let records = batches.flat_map(|LogBatch { base_offset, batch, .. }| {
            let count = batch.records.len();
            let name = move |index| RecordRef { producer: batch.producer, id: batch.records[index] };
            (base_offset..).zip((0..count).map(name))
        });
        records.filter(move |it| (from..to).contains(&it.0)).map(|it| self.original(it.1))
    }

    pub(super) fn skipped(&self, consumer: ConsumerIx, sim: &Sim) -> u64 {
        let (reader, mut skipped) = (&self.readers[consumer.index()], 0);
        let topic = sim.spec().consumers[consumer.index()].topic;
        for (partition, &reached) in partitions(sim, topic).zip(&reader.reached).filter(|_| self.is_disturbed) {
            let passed =
                sim.log(sim.last_leader(partition), partition).into_iter().flat_map(|log| self.held(log, 0, reached));
            skipped += passed.filter(|&record| !reader.seen.contains(record)).count() as u64;
        }
        skipped
    }

    pub(super) fn recovery(&self, topic: TopicIx, sim: &Sim, ledger: &Ledger) -> Recovery {
        self.judge(topic, sim, ledger, &mut |_| {})
    }

    /// `on_loss` hears of each record that is lost.
    pub(super) fn judge(
        &self,
        topic: TopicIx,
        sim: &Sim,
        ledger: &Ledger,
        on_loss: &mut dyn FnMut(RecordRef),
    ) -> Recovery {
        let (spec, now) = (sim.spec(), sim.now());
        let topic = source_of(spec, topic);
        let producers = (0..spec.producers.len()).filter(|&it| source_of(spec, spec.producers[it].topic) == topic);
        let producers: Vec<ProducerIx> = producers.map(ProducerIx::new).collect();
        let linger = producers.iter().map(|it| spec.producers[it.index()].config.linger).max().unwrap_or(0);
        let (applications, usual) = (&self.applications[topic.index()], spec.healthy_write_time() + linger);
        let readers = || {
            applications
                .iter()
                .flat_map(|&it| [Some(it), self.readers[it.index()].other])
                .flatten()
                .map(|it| &self.readers[it.index()])
        };
        let mut recovery = Recovery {
            write_outage: Outage::of(partitions(sim, topic).map(|it| self.writes[it.index()]), now, usual),
            read_outage: applications
                .first()
                .map(|_| Outage::of(readers().flat_map(|it| it.waits.iter().copied()), now, usual)),
            read_twice: readers().map(|reader| reader.twice).sum(),
            read_corrupt: readers().map(|reader| reader.corrupt).sum(),
            ..Recovery::default()
        };
        recovery.lost_old_bytes = self.lost_old_bytes(topic, sim);
        let is_whole = producers.iter().all(|&it| ledger.totals(it).lost == 0)
            && partitions(sim, topic).all(|it| leader_log(sim, it).is_some());
        if is_whole && !self.is_disturbed {
            return recovery;
        }
        let (mut kept, mut on_standby) = (RecordSet::default(), RecordSet::default());
        for (is_copy, each) in [(false, Some(topic)), (true, spec.copy_of(topic))] {
            let logs = each.into_iter().flat_map(|it| partitions(sim, it)).filter_map(|it| leader_log(sim, it));
            for record in logs.flat_map(|log| self.held(log, 0, Offset::MAX)) {
                kept.insert(record);
                recovery.duplicates += u64::from(is_copy && !on_standby.insert(record));
            }
        }
        let is_lost = |&record: &RecordRef| {
            self.corrupt.contains(record) || !kept.contains(record) && !self.expired.contains(record)
        };
        let (mut from, mut to) = (Time::MAX, 0);
        for &producer in &producers {
            let mut lost = self.acked.of(producer).filter(is_lost).inspect(|&record| on_loss(record));
            let Some(first) = lost.next() else { continue };
            let (count, last) = lost.fold((1, first), |(count, _), record| (count + 1, record));
            recovery.lost += count;
            from = from.min(ledger.record(first).map_or(from, |record| record.sent));
            to = to.max(ledger.record(last).map_or(to, |record| record.settled));
        }
        recovery.lost_span = to.saturating_sub(from).max(0);
        recovery.never_read = applications.iter().map(|&consumer| self.never_read(consumer, &producers, sim)).sum();
        recovery
    }

    fn never_read(&self, consumer: ConsumerIx, producers: &[ProducerIx], sim: &Sim) -> u64 {
        let other = self.readers[consumer.index()].other;
        let active = other.filter(|&twin| sim.status(Node::Consumer(twin)).is_alive()).unwrap_or(consumer);
        let (mut ahead, topic) = (RecordSet::default(), sim.spec().consumers[active.index()].topic);
        for (partition, &reached) in partitions(sim, topic).zip(&self.readers[active.index()].reached) {
            for record in leader_log(sim, partition).into_iter().flat_map(|log| self.held(log, reached, Offset::MAX)) {
                ahead.insert(record);
            }
        }
        let was_read = |record| {
            [Some(consumer), other].into_iter().flatten().any(|it| self.readers[it.index()].seen.contains(record))
        };
        let acked = producers.iter().flat_map(|&producer| self.acked.of(producer));
        acked.filter(|&record| !was_read(record) && !ahead.contains(record) && !self.corrupt.contains(record)).count()
            as u64
    }

    /// What the topic's own retention would have taken by now is no loss.
    fn lost_old_bytes(&self, topic: TopicIx, sim: &Sim) -> u64 {
        let (spec, config) = (sim.spec(), sim.spec().topic_config(topic));
        let declared = &spec.topics[topic.index()];
        if declared.size == 0 || sim.now() > config.retention_time || config.retention_bytes.is_some() {
            return 0;
        }
        let held = |partition: PartitionIx| {
            let leader = leader_log(sim, partition).and(sim.metadata().partition(partition).leader)?;
            Some(sim.replica(leader, partition)?.old_bytes)
        };
        let copy = spec.copy_of(topic).map(|it| spec.topics[it.index()].partitions.start);
        let most =
            |(own, number): (PartitionIx, u32)| held(own).max(copy.and_then(|start| held(PartitionIx(start + number))));
        partitions(sim, topic).zip(0..).map(|it| declared.size - most(it).unwrap_or(0)).fold(0, u64::saturating_add)
    }
}
