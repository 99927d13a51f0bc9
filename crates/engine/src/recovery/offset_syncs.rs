//! Offset syncs: the pairs of a source offset and its copy's offset, by which a group's place is translated.

use crate::ids::Offset;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub source: Offset,
    pub target: Offset,
}

/// Decides which copied records of one partition get a sync. It dies with the process.
#[derive(Clone, Debug, Default)]
pub(super) struct SyncWriter {
    previous: Option<Pair>,
    last_sync: Offset,
    /// The latest pair that got none.
    pub withheld: Option<Pair>,
}

impl SyncWriter {
    pub fn needs_sync(&mut self, pair: Pair, offset_lag_max: u32) -> bool {
        let follows_on =
            self.previous.replace(pair).is_some_and(|it| pair.source == it.source + 1 && pair.target >= it.target);
        let needs_sync = !follows_on || pair.target - (self.last_sync + 1) >= offset_lag_max.into();
        self.withheld = Some(pair).filter(|_| !needs_sync);
        self.last_sync = if needs_sync { pair.target } else { self.last_sync };
        needs_sync
    }
}

/// The syncs that are remembered of one partition, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct OffsetSyncs(Vec<Pair>);

impl OffsetSyncs {
    /// The further back, the fewer are kept: about one for each doubling of the distance from the newest.
    pub fn add(&mut self, newest: Pair) {
        let kept = &mut self.0;
        if kept.last().is_some_and(|last| newest.source < last.source) {
            kept.clear();
        }
        kept.push(newest);
        for middle in (1..kept.len().saturating_sub(1)).rev() {
            let (older, newer) = (kept[middle - 1].source, kept[middle + 1].source);
            if newer - older <= newest.source - newer {
                kept.remove(middle);
            }
        }
    }

    /// It never interpolates, so a group reads again rather than skips.
    pub fn translate(&self, source: Offset) -> Option<Offset> {
        let sync = self.0.iter().rfind(|sync| sync.source <= source)?;
        Some(sync.target + Offset::from(sync.source != source))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_translation_falls_back_to_the_last_sync_and_further_for_a_group_that_lags() {
        let (mut writer, mut syncs) = (SyncWriter::default(), OffsetSyncs::default());
        for source in 50..100_000 {
            let pair = Pair { source, target: source - 50 };
            if writer.needs_sync(pair, 100) {
                syncs.add(pair);
            }
        }
        assert_eq!([49, 50, 51].map(|source| syncs.translate(source)), [None, Some(0), Some(1)]);
        let read_again = |source: Offset| source - 50 - syncs.translate(source).unwrap();
        assert!((0..=100).contains(&read_again(100_000)));
        assert!((50_000..51_000).any(|source| read_again(source) > 1000) && syncs.0.len() <= 64);
    }
}
