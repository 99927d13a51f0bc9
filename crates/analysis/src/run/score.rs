//! A run in a few figures, by which two runs can be compared.

use isrlab_engine::{Event, PartitionChange, PartitionIx, Time};

use super::play::Run;
use super::writes::{WriteState, longest_usual_gap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    /// Of the one partition. The other figures are of all.
    pub without_writes: Time,
    pub acked: u64,
    pub lost: u64,
    pub duplicates: u64,
    pub rejected: u64,
    /// From `send()` to the acknowledgement; `None` if there was none.
    pub median_latency: Option<Time>,
    pub p99_latency: Option<Time>,
    /// The changes that took a replica out of an ISR, whether the leader or the controller asked for them.
    pub isr_shrinks: u64,
    /// The changes that gave a partition a leader other than the one it had.
    pub elections: u64,
}

impl Run {
    pub fn score(&self, partition: PartitionIx) -> Score {
        let counts = self.counts_at(self.end());
        Score {
            without_writes: self.time_without_writes(partition),
            acked: counts.acked,
            lost: counts.lost,
            duplicates: counts.duplicated,
            rejected: counts.rejected,
            median_latency: self.ledger.latency(None, 50),
            p99_latency: self.ledger.latency(None, 99),
            isr_shrinks: self.count_changes(|change| change.new.isr.len() < change.old.isr.len()),
            elections: self
                .count_changes(|change| change.new.leader.is_some() && change.new.leader != change.old.leader),
        }
    }

    /// An outage lasts until the next acknowledgement, so the time in which nobody tried to write is taken off it.
    fn time_without_writes(&self, partition: PartitionIx) -> Time {
        let Some(first) = self.ledger.first_writer(partition) else { return 0 };
        let (history, usual_gap) = (self.history(partition), longest_usual_gap(self.spec(), first));
        let pauses =
            history.lanes.writes.iter().filter(|it| {
                matches!(it.value, WriteState::Idle | WriteState::OnStandby) && it.to - it.from > usual_gap
            });
        let pauses: Vec<_> = pauses.collect();
        let length = |&(from, to): &(Time, Time)| {
            let within =
                pauses[pauses.partition_point(|pause| pause.to <= from)..].iter().take_while(|pause| pause.from < to);
            to - from - within.map(|pause| pause.to.min(to) - pause.from.max(from)).sum::<Time>()
        };
        history.outages.iter().map(length).sum()
    }

    fn count_changes(&self, counts: fn(&PartitionChange) -> bool) -> u64 {
        self.events
            .iter()
            .filter(|(_, event)| matches!(event, Event::PartitionChanged(change) if counts(change)))
            .count() as u64
    }
}
