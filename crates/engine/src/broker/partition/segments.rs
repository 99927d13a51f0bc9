//! A log as retention sees it: segments, and before them the bytes that it held at time 0.

use std::collections::VecDeque;
use std::ops::Range;

use crate::config::TopicConfig;
use crate::ids::{Offset, Time};

#[derive(Clone, Debug, Default)]
pub(crate) struct Segments {
    /// Which bytes of a topic's `size` it has. They have no offsets, and count as written at time 0.
    pub old_bytes: Range<u64>,
    /// Oldest first. The last is the active one.
    list: VecDeque<Segment>,
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    base: Offset,
    end: Offset,
    bytes: u64,
    first_written: Time,
    last_written: Time,
}

/// What one look at a log found to delete.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expired {
    pub old_bytes: u64,
    /// The new log start, if any segment went.
    pub up_to: Option<Offset>,
    pub by_size: bool,
}

impl Segments {
    pub fn holding(size: u64) -> Self {
        Self { old_bytes: 0..size, list: VecDeque::new() }
    }

    pub fn append(&mut self, offsets: Range<Offset>, bytes: u64, now: Time, config: &TopicConfig) {
        let has_room = |it: &&mut Segment| {
            it.bytes + bytes <= config.segment_bytes && now - it.first_written <= config.segment_time
        };
        match self.list.back_mut().filter(has_room) {
            Some(active) => (active.end, active.bytes, active.last_written) = (offsets.end, active.bytes + bytes, now),
            None => self.list.push_back(Segment {
                base: offsets.start,
                end: offsets.end,
                bytes,
                first_written: now,
                last_written: now,
            }),
        }
    }

    pub fn truncate_to(&mut self, end: Offset) {
        self.list.retain(|segment| segment.base < end);
        if let Some(last) = self.list.back_mut().filter(|last| last.end > end) {
            last.bytes = last.bytes / (last.end - last.base) as u64 * (end - last.base) as u64;
            last.end = end;
        }
    }

    /// The log start has moved on, which leaves nothing of what lay before it.
    pub fn delete_before(&mut self, start: Offset) {
        self.list.retain(|segment| segment.end > start);
        self.old_bytes.start = self.old_bytes.end;
    }

    /// Drops whole segments, oldest first, as far as they lie below the high watermark.
    pub fn expire(&mut self, now: Time, high_watermark: Offset, config: &TopicConfig) -> Expired {
        let old = self.old_bytes.end - self.old_bytes.start;
        let size = old + self.list.iter().map(|segment| segment.bytes).sum::<u64>();
        let mut excess = config.retention_bytes.map_or(0, |kept| size.saturating_sub(kept));
        let by_time = now > config.retention_time;
        let old_bytes = if by_time || excess >= old { old } else { excess - excess % config.segment_bytes };
        let mut expired = Expired { old_bytes, up_to: None, by_size: !by_time };
        self.old_bytes.start += old_bytes;
        excess = excess.saturating_sub(old_bytes);
        while let Some(first) = self.list.front().filter(|it| old_bytes == old && it.end <= high_watermark) {
            let is_too_old = now - first.last_written > config.retention_time;
            if !is_too_old && first.bytes > excess {
                break;
            }
            (expired.up_to, expired.by_size) = (Some(first.end), !is_too_old);
            excess = excess.saturating_sub(first.bytes);
            self.list.pop_front();
        }
        expired
    }
}
