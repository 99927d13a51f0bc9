//! What outlives a broker's process, and what a power cut or a new disk does to it.

use std::rc::Rc;

use crate::ctx::Ctx;
use crate::event::{Event, Truncation, TruncationCause};
use crate::hosting::Hosting;
use crate::ids::{BrokerIx, Epoch, Offset, PartitionIx};
use crate::log::Log;

#[derive(Clone, Debug, Default)]
pub(crate) struct Disk {
    /// The partitions that it hosts, rising. A position here is a replica's slot.
    pub(super) partitions: Rc<[PartitionIx]>,
    owner: BrokerIx,
    hosting: Rc<Hosting>,
    /// By slot.
    pub(super) logs: Vec<Log>,
    /// By slot: `replication-offset-checkpoint`.
    saved_watermarks: Vec<Offset>,
    /// `.kafka_cleanshutdown`: the broker epoch of a process that stopped cleanly.
    pub(super) clean_shutdown: Option<Epoch>,
    /// How often a process was started here; stands for its incarnation id.
    pub(super) starts: u32,
}

impl Disk {
    pub fn new(hosting: &Rc<Hosting>, owner: BrokerIx) -> Self {
        let partitions = hosting.partitions_of(owner);
        Self {
            logs: vec![Log::default(); partitions.len()],
            saved_watermarks: vec![0; partitions.len()],
            partitions,
            owner,
            hosting: hosting.clone(),
            ..Self::default()
        }
    }

    pub(super) fn slot(&self, partition: PartitionIx) -> Option<usize> {
        self.hosting.slot(self.owner, partition)
    }

    pub fn log(&self, partition: PartitionIx) -> Option<&Log> {
        self.slot(partition).map(|slot| &self.logs[slot])
    }

    pub(super) fn save_watermarks(&mut self) {
        self.saved_watermarks.iter_mut().zip(&self.logs).for_each(|(saved, log)| *saved = log.high_watermark());
    }

    /// A process's watermarks die with it; the next one starts from the checkpoint and keeps the records above.
    pub(super) fn restore_watermarks(&mut self) {
        self.logs.iter_mut().zip(&self.saved_watermarks).for_each(|(log, saved)| log.set_high_watermark(*saved));
    }

    pub fn lose_page_cache(&mut self, ctx: &mut Ctx) {
        for slot in 0..self.logs.len() {
            let durable = self.logs[slot].durable_offset(ctx.now - ctx.spec.writeback);
            self.truncate(ctx, slot, durable, TruncationCause::PowerOff);
        }
    }

    pub fn wipe(&mut self, ctx: &mut Ctx) {
        for slot in 0..self.logs.len() {
            self.truncate(ctx, slot, 0, TruncationCause::Wipe);
            (self.logs[slot], self.saved_watermarks[slot]) = (Log::default(), 0);
        }
        self.clean_shutdown = None;
    }

    pub(super) fn truncate(&mut self, ctx: &mut Ctx, slot: usize, offset: Offset, cause: TruncationCause) {
        let log = &mut self.logs[slot];
        let (from, high_watermark) = (log.end_offset(), log.high_watermark());
        let removed = log.truncate_to(offset);
        if !removed.is_empty() {
            let (broker, partition, to) = (self.owner, self.partitions[slot], log.end_offset());
            ctx.emit(Event::Truncated(Box::new(Truncation {
                broker,
                partition,
                from,
                to,
                high_watermark,
                cause,
                removed,
            })));
        }
    }
}
