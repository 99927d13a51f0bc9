//! Each broker's periodic look for segments to delete, among followers too.

use super::state::Broker;
use crate::ctx::Ctx;
use crate::event::Event;
use crate::ids::{SECOND, Time};
use crate::world::Timer;

/// From the loading of the logs to the first look.
pub(super) const FIRST_RETENTION_CHECK: Time = 30 * SECOND;

impl Broker {
    pub(super) fn apply_retention(&mut self, ctx: &mut Ctx) {
        ctx.after(ctx.spec.cluster.log_retention_check_interval, Timer::RetentionCheck);
        for replica in self.partitions.iter_mut() {
            let (broker, partition, from) = (self.id, replica.id, replica.log.start_offset());
            let expired = replica.segments.expire(ctx.now, replica.log.high_watermark(), &replica.config);
            let to = expired.up_to.map_or(from, |end| end.max(from));
            if to > from || expired.old_bytes > 0 {
                let (old_bytes, by_size) = (expired.old_bytes, expired.by_size);
                ctx.emit(Event::SegmentsExpired { broker, partition, from, to, old_bytes, by_size });
            }
            if to > from {
                replica.log.delete_before(to);
                ctx.emit(Event::RecordsDeleted { broker, partition, log_start: to });
                self.connections.note_change(replica);
            }
        }
    }
}
