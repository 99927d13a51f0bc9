//! One replica's log: its batches, its leader epoch cache, and how much of it has reached the disk.

use smallvec::SmallVec;

use crate::batch::{EpochEnd, LogBatch};
use crate::config::TopicConfig;
use crate::ids::{Epoch, Offset, Time};
use crate::packed::{Packed, Row};

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Contiguous. Those below `start` stay, as they do in a segment that is not yet deleted.
    entries: Packed<Entry>,
    start: Offset,
    end: Offset,
    high_watermark: Offset,
    /// Each leader epoch with its first offset, both rising.
    epochs: SmallVec<[(Epoch, Offset); 2]>,
    /// Everything below was fsynced.
    recovery_point: Offset,
    last_flush: Time,
}

#[derive(Clone, Debug)]
struct Entry {
    batch: LogBatch,
    written: Time,
}

impl Row for Entry {
    const WIDTH: usize = LogBatch::WIDTH + 1;

    fn write(&self, numbers: &mut Vec<i64>) -> bool {
        let fits = self.batch.write(numbers);
        numbers.push(self.written);
        fits
    }

    fn read(numbers: &[i64]) -> Self {
        Self { batch: LogBatch::read(numbers), written: numbers[LogBatch::WIDTH] }
    }

    fn keys(&self) -> [i64; 2] {
        [self.batch.base_offset, self.written]
    }
}

impl Log {
    pub fn start_offset(&self) -> Offset {
        self.start
    }

    /// The LEO: the next offset to be written.
    pub fn end_offset(&self) -> Offset {
        self.end
    }

    pub fn high_watermark(&self) -> Offset {
        self.high_watermark
    }

    /// The batch that holds `offset` and all after it. Deleted batches are still there, below `start_offset`.
    pub fn batches_from(&self, offset: Offset) -> impl DoubleEndedIterator<Item = &LogBatch> {
        (self.index_of(offset)..self.entries.len()).map(|index| &self.entries.get(index).batch)
    }

    /// Like [`Log::batches_from`], for a long scan: it leaves the old part of the log packed.
    pub fn scan_from(&self, offset: Offset) -> impl DoubleEndedIterator<Item = LogBatch> {
        self.entries.copies_from(self.index_of(offset)).map(|entry| entry.batch)
    }

    /// The batches before the one that begins at `offset`, newest first.
    pub(crate) fn scan_back_from(&self, offset: Offset) -> impl Iterator<Item = LogBatch> {
        self.entries.copies(0..self.index_of(offset)).rev().map(|entry| entry.batch)
    }

    /// The leader epoch cache: each epoch with its first offset.
    pub fn epochs(&self) -> &[(Epoch, Offset)] {
        &self.epochs
    }

    /// When its last batch was appended; 0 if it has none.
    pub(crate) fn last_written(&self) -> Time {
        self.entries.last().map_or(0, |entry| entry.written)
    }

    /// When this replica appended the batch that holds `offset`.
    pub(crate) fn written_at(&self, offset: Offset) -> Option<Time> {
        self.entries.copies_from(self.index_of(offset)).next().map(|entry| entry.written)
    }

    fn index_of(&self, offset: Offset) -> usize {
        if offset >= self.end {
            return self.entries.len();
        }
        // By base offset, which spares a look into each batch.
        self.entries.count_up_to(0, offset).saturating_sub(1)
    }

    /// The leader epoch that `offset` lies in, by the epoch cache. The latest epoch reaches past the log's end.
    pub(crate) fn epoch_at(&self, offset: Offset) -> Option<Epoch> {
        self.epochs.iter().rfind(|&&(_, first)| first <= offset).map(|&(epoch, _)| epoch)
    }

    pub(crate) fn latest_epoch(&self) -> Option<Epoch> {
        self.epochs.last().map(|&(epoch, _)| epoch)
    }

    pub(crate) fn append(&mut self, batch: LogBatch, now: Time, config: &TopicConfig) {
        // Only a follower that restarted its log in the middle of a batch gets one that begins before its end.
        debug_assert!(batch.base_offset == self.end || self.entries.is_empty(), "a log has no gap and no overlap");
        self.begin_epoch(batch.leader_epoch, batch.base_offset);
        self.end = batch.end_offset();
        self.entries.push(Entry { batch, written: now });
        if (self.end - self.recovery_point) as u64 >= config.flush_messages
            || now - self.last_flush >= config.flush_interval
        {
            self.flush(now);
        }
    }

    pub(crate) fn begin_epoch(&mut self, epoch: Epoch, first_offset: Offset) {
        if self.epochs.last().is_none_or(|&(latest, first)| latest != epoch || first_offset < first) {
            self.epochs.retain(|&mut (older, first)| older < epoch && first < first_offset);
            self.epochs.push((epoch, first_offset));
        }
    }

    /// Where `epoch`, or the largest known one below it, ends here. `None` if it is newer than all that are known.
    pub(crate) fn end_of_epoch(&self, epoch: Epoch) -> Option<EpochEnd> {
        if self.latest_epoch() == Some(epoch) {
            return Some(EpochEnd { epoch, end_offset: self.end });
        }
        let next = self.epochs.iter().position(|&(known, _)| known > epoch)?;
        let epoch = next.checked_sub(1).map_or(epoch, |floor| self.epochs[floor].0);
        Some(EpochEnd { epoch, end_offset: self.epochs[next].1 })
    }

    pub(crate) fn set_high_watermark(&mut self, offset: Offset) {
        self.high_watermark = offset.min(self.end).max(self.start);
    }

    pub(crate) fn delete_before(&mut self, offset: Offset) {
        self.start = self.start.max(offset.min(self.high_watermark));
    }

    /// Removes whole batches until the log ends at or below `offset`, and returns them.
    pub(crate) fn truncate_to(&mut self, offset: Offset) -> Vec<LogBatch> {
        let removed: Vec<LogBatch> = self.scan_from(offset).collect();
        self.entries.truncate(self.entries.len() - removed.len());
        self.end = removed.first().map_or(self.end.min(offset), |first| first.base_offset);
        self.start = self.start.min(self.end);
        self.recovery_point = self.recovery_point.min(self.end);
        self.high_watermark = self.high_watermark.min(self.end);
        self.epochs.retain(|&mut (_, first)| first < self.end);
        debug_assert!(self.start <= self.high_watermark, "the high watermark is within the log");
        removed
    }

    /// Empties the log and continues at `offset`.
    pub(crate) fn restart_at(&mut self, offset: Offset) {
        *self = Self { start: offset, end: offset, high_watermark: offset, recovery_point: offset, ..Self::default() };
    }

    pub(crate) fn flush(&mut self, now: Time) {
        self.recovery_point = self.end;
        self.last_flush = now;
    }

    /// The end of what is on disk: fsynced, or written back by the kernel because it was appended by `cutoff`.
    pub(crate) fn durable_offset(&self, cutoff: Time) -> Offset {
        let first_dirty = self.entries.count_up_to(1, cutoff);
        let written_back =
            self.entries.copies_from(first_dirty).next().map_or(self.end, |entry| entry.batch.base_offset);
        written_back.max(self.recovery_point)
    }
}
