//! When the controller looks for preferred and unclean elections by itself.
//!
//! In 4.x both tasks run on a fixed period from the controller's activation. In 3.x a task's timer starts only when a
//! partition needs it, so leadership returns a whole period after it moved.

use super::state::Controller;
use crate::ctx::Ctx;
use crate::event::Trigger;
use crate::ids::PartitionIx;
use crate::spec::ElectionKind;
use crate::world::Timer;

impl Controller {
    pub(super) fn start_election_tasks(&mut self, ctx: &mut Ctx) {
        self.scheduled_elections.clear();
        self.schedule_needed_elections(ctx);
    }

    pub(super) fn run_election_task(&mut self, ctx: &mut Ctx, kind: ElectionKind) {
        match kind {
            _ if self.active().is_none() => {}
            ElectionKind::Preferred => self.rebalance_leaders(ctx),
            ElectionKind::Unclean => self.elect_for_offline(ctx, Trigger::UncleanTask),
        }
        self.scheduled_elections.retain(|&scheduled| scheduled != kind);
        self.schedule_needed_elections(ctx);
    }

    fn schedule_needed_elections(&mut self, ctx: &mut Ctx) {
        ctx.spec.partitions_in(self.region).for_each(|partition| self.schedule_elections_for(ctx, partition));
    }

    /// Starts the timer of each task that this partition needs, unless it is running.
    pub(super) fn schedule_elections_for(&mut self, ctx: &mut Ctx, partition: PartitionIx) {
        let (config, version) = (&ctx.spec.cluster, ctx.spec.version);
        let (leader, always) = (self.image.partition(partition).leader, version.has_periodic_elections());
        let is_imbalanced = leader != self.image.assignments.replicas(partition).first().copied();
        let preferred = config.auto_leader_rebalance_enable && (always || is_imbalanced);
        let unclean = version.has_automatic_unclean_election() && (always || leader.is_none());
        for (kind, is_needed, period) in [
            (ElectionKind::Preferred, preferred, config.leader_imbalance_check_interval),
            (ElectionKind::Unclean, unclean, config.unclean_leader_election_interval),
        ] {
            if is_needed && !self.scheduled_elections.contains(&kind) {
                self.scheduled_elections.push(kind);
                ctx.after(period, Timer::Elect { kind, term: self.quorum.term });
            }
        }
    }
}
