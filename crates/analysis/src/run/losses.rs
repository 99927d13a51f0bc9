//! When each record was lost for good, in a run where one leader's log does not settle that.

use isrlab_engine::{Action, Event, PartitionIx, RecordRef, Time, TopicIx, Trigger};
use isrlab_scenario::sorted_by_key;

use super::copies::source_of;
use super::play::Run;
use super::record_set::RecordSet;

pub(crate) struct Losses {
    records: RecordSet,
    /// One for each, in order.
    pub times: Vec<Time>,
}

impl Run {
    /// Whether records can outlive their cluster in this run, or come to a harm that every replica shares.
    pub fn goes_beyond_replication(&self) -> bool {
        self.losses().is_some()
    }

    /// The topics of the primary that an application writes or reads.
    pub fn application_topics(&self) -> Vec<TopicIx> {
        let spec = self.spec();
        let topics = spec.producers.iter().map(|it| it.topic).chain(spec.consumers.iter().map(|it| it.topic));
        let mut topics = sorted_by_key(topics.map(|it| source_of(spec, it)).collect(), |it| it.index() as i64);
        topics.dedup();
        topics
    }

    /// Whether a record that its own leader has lost is lost for good, and not saved by a standby or a restore.
    pub(crate) fn stays_lost(&self, record: RecordRef) -> bool {
        self.losses().is_none_or(|losses| losses.records.contains(self.original(record)))
    }

    /// The records that [`Run::recovery`] calls lost. `None` where the ledger can judge alone.
    pub(super) fn losses(&self) -> Option<&Losses> {
        self.copies.losses.get_or_init(|| self.find_losses()).as_ref()
    }

    fn find_losses(&self) -> Option<Losses> {
        let (spec, mut deletions) = (self.spec(), Vec::new());
        let mut is_beyond = spec.recovery.standby.is_some() || !spec.recovery.backups.is_empty();
        for (at, event) in &self.events {
            match *event {
                Event::Performed { action: Action::Corrupt(..), .. } => is_beyond = true,
                Event::SegmentsExpired { partition, .. } => deletions.push((*at, partition)),
                Event::PartitionChanged(ref change) if change.trigger == Trigger::TopicDeleted => {
                    deletions.push((*at, change.partition))
                }
                _ => {}
            }
        }
        if !is_beyond && deletions.is_empty() {
            return None;
        }
        let (mut records, mut times) = (RecordSet::default(), Vec::new());
        for topic in self.application_topics() {
            self.copies.judge(topic, self.last(), &self.ledger, &mut |lost| {
                records.insert(lost);
                times.push(self.loss_time(lost, &deletions));
            });
        }
        Some(Losses { records, times: sorted_by_key(times, |&at| at) })
    }

    /// Where the moment is not known, the latest that it can have been.
    fn loss_time(&self, name: RecordRef, deletions: &[(Time, PartitionIx)]) -> Time {
        let Some(record) = self.ledger.record(name) else { return self.end() };
        let deleted = || deletions.iter().rfind(|it| it.1 == record.partition && it.0 >= record.settled).map(|it| it.0);
        let spoiled = self.is_corrupt(name).then_some(record.settled);
        spoiled.or_else(|| [record.lost_at(), deleted()].into_iter().flatten().min()).unwrap_or(self.end())
    }
}
