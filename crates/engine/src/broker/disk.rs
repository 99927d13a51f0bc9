//! What outlives a broker's process, and what a power cut or a new disk does to it.

use super::partition::Partition;
use super::retention::FIRST_RETENTION_CHECK;
use super::state::Broker;
use crate::ctx::Ctx;
use crate::event::TruncationCause;
use crate::ids::Time;
use crate::spec::Rate;
use crate::world::Timer;

impl Broker {
    /// A process's watermarks die with it; the next one starts from the checkpoint and keeps the records above.
    pub(super) fn load_logs(&mut self, ctx: &mut Ctx) {
        self.disk.clean_shutdown = None;
        self.partitions.iter_mut().for_each(|partition| partition.log.set_high_watermark(partition.saved_watermark));
        self.schedule_isr_check(ctx, ctx.spec.cluster.isr_check_period());
        ctx.after(ctx.spec.cluster.replica_high_watermark_checkpoint_interval, Timer::WatermarkCheckpoint);
        ctx.after(FIRST_RETENTION_CHECK, Timer::RetentionCheck);
        self.apply_metadata(ctx);
    }

    /// The process exits cleanly. One that never loaded its logs leaves the disk as it found it.
    pub(super) fn close_logs(&mut self, ctx: &Ctx) {
        if self.applied.is_some() {
            self.partitions.iter_mut().for_each(|partition| partition.log.flush(ctx.now));
            self.save_watermarks();
            self.disk.clean_shutdown = self.lifecycle.broker_epoch;
        }
    }

    pub(super) fn checkpoint_watermarks(&mut self, ctx: &mut Ctx) {
        self.save_watermarks();
        ctx.after(ctx.spec.cluster.replica_high_watermark_checkpoint_interval, Timer::WatermarkCheckpoint);
    }

    fn save_watermarks(&mut self) {
        self.partitions.iter_mut().for_each(|partition| partition.saved_watermark = partition.log.high_watermark());
    }

    pub fn lose_page_cache(&mut self, ctx: &mut Ctx) {
        for partition in self.partitions.iter_mut() {
            let durable = partition.log.durable_offset(ctx.now - ctx.spec.writeback);
            partition.truncate(ctx, durable, TruncationCause::PowerOff);
        }
    }

    pub fn wipe(&mut self, ctx: &mut Ctx) {
        for partition in self.partitions.iter_mut() {
            partition.truncate(ctx, 0, TruncationCause::Wipe);
            *partition =
                Partition { topic_deletions: partition.topic_deletions, ..Partition::empty(partition.id, self.id) };
        }
        self.disk.clean_shutdown = None;
    }

    pub fn slow_leader(&self) -> Option<Time> {
        self.disk.slow_leader.map(|(delay, _)| delay)
    }

    /// A fetch that is waiting already waits its time out.
    pub fn set_slow_leader(&mut self, delay_and_line: Option<(Time, u32)>) {
        self.disk.slow_leader = delay_and_line;
    }

    pub fn only_leads(&self) -> bool {
        !self.partitions.is_empty() && self.partitions.iter().all(|partition| partition.leadership().is_some())
    }

    pub fn slow_disk(&self) -> Option<Rate> {
        self.disk.slow_rate
    }

    pub fn set_slow_disk(&mut self, ctx: &mut Ctx, rate: Option<Rate>) {
        self.disk.slow_rate = rate;
        self.fetchers.change_disk_rate(ctx, rate);
    }
}
