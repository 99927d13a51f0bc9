//! Moving replicas: beginning, completing and cancelling a reassignment, and the throttles that go with one.

use std::rc::Rc;

use super::state::Controller;
use crate::ctx::Ctx;
use crate::event::{NoEffect, Trigger};
use crate::ids::{BrokerIx, Brokers, PartitionIx};
use crate::image::{Reassignment, ThrottledReplicas};
use crate::message::ErrorCode;
use crate::rules::{Change, Elected, PartitionState, Rules, without};

impl Controller {
    /// During the move the assignment is the target, followed by those that will leave.
    pub fn reassign(&mut self, ctx: &mut Ctx, partition: PartitionIx, target: &[BrokerIx]) -> Result<(), NoEffect> {
        self.require_topic(ctx.spec, partition)?;
        let (current, earlier) = (self.image.replicas(partition), self.image.reassignment(partition));
        let (adding, mut removing) = (without(target, current), without(current, target));
        removing.sort_unstable();
        let replicas: Brokers = target.iter().chain(&removing).copied().collect();
        // A new target for a move under way keeps whichever list it has nothing for.
        let removing = if removing.is_empty() { earlier.removing.clone() } else { removing };
        let adding = if adding.is_empty() { without(&earlier.adding, &removing) } else { adding };
        let reassignment = Reassignment { adding, removing };
        if *replicas == *current && reassignment == earlier {
            return Err(NoEffect::AlreadySo);
        }
        let PartitionState { isr, elr, .. } = self.image.partition(partition).clone();
        // An earlier move may have left a broker in the ELR. Kafka would elect it now, but throws as it looks for that
        // broker's log directory in the old assignment.
        let would_lead = |it: &BrokerIx| elr.contains(it) && self.image.broker(*it).is_active();
        if isr.is_empty() && without(target, current).iter().any(would_lead) {
            return Err(NoEffect::Refused(ErrorCode::UnknownServerError));
        }
        self.reshape(ctx, partition, (replicas, reassignment), &isr, Trigger::AssignmentChanged);
        Ok(())
    }

    /// The order of the replicas is not restored.
    pub fn cancel_reassignment(&mut self, ctx: &mut Ctx, partition: PartitionIx) -> Result<(), NoEffect> {
        let reassignment = self.image.reassignment(partition);
        if !reassignment.is_under_way() {
            return Err(NoEffect::Refused(ErrorCode::NoReassignmentInProgress));
        }
        let replicas = without(self.image.replicas(partition), &reassignment.adding);
        let mut isr = without(&self.image.partition(partition).isr, &reassignment.adding);
        if isr.is_empty() {
            let config = self.image.topic_config(ctx.spec.partitions[partition.index()].topic);
            let first = replicas.first().filter(|_| config.unclean_leader_election_enable);
            isr.push(*first.ok_or(NoEffect::Refused(ErrorCode::InvalidReplicaAssignment))?);
        }
        self.reshape(ctx, partition, (replicas, Reassignment::default()), &isr, Trigger::ReassignmentCancelled);
        Ok(())
    }

    /// Commits an assignment and an ISR in one record. If that ISR completes the move, those that leave go at once.
    pub(super) fn reshape(
        &mut self,
        ctx: &mut Ctx,
        partition: PartitionIx,
        (mut replicas, mut reassignment): (Brokers, Reassignment),
        isr: &[BrokerIx],
        trigger: Trigger,
    ) {
        let mut isr = Brokers::from_slice(isr);
        if reassignment.is_complete(ctx.spec.version, &replicas, &isr) {
            (replicas, isr) = (without(&replicas, &reassignment.removing), without(&isr, &reassignment.removing));
            reassignment = Reassignment::default();
        }
        let (before, old) = (self.image.assignments.clone(), self.image.partition(partition).clone());
        // The minimum is still that of the old assignment, so a replica that is removed can end up in the ELR.
        let rules = Rules { replicas: &replicas, unclean_allowed: false, ..self.rules(ctx.spec, &before, partition) };
        let (new, elected) = rules.change(&old, Change::SetIsr(&isr), &|it| self.image.broker(it).is_active());
        let is_unclean = new.leader.is_some_and(|it| !old.isr.contains(&it) && !old.elr.contains(&it))
            && trigger == Trigger::ReassignmentCancelled;
        // Dropping a replica raises the leader epoch even under the same leader, so that its fetches are refused.
        let drops_any = !without(before.replicas(partition), &replicas).is_empty();
        let new = PartitionState {
            leader_epoch: new.leader_epoch.max(old.leader_epoch + i32::from(drops_any)),
            partition_epoch: old.partition_epoch + 1,
            recovering: old.recovering && trigger != Trigger::AlterPartition,
            ..new
        };
        Rc::make_mut(&mut Rc::make_mut(&mut self.image).assignments).set(partition, &replicas, reassignment);
        let elected = if is_unclean { Some(Elected::Unclean) } else { elected };
        self.commit_move(ctx, partition, before.replicas(partition), (new, elected), trigger);
    }

    /// What the tool's `--throttle` sets before it begins these moves: the old replicas are listed as senders, the new
    /// ones as receivers, and each of their brokers gets the rate.
    pub fn throttle_moves(&mut self, moves: &[(PartitionIx, Brokers)], rate: u64) {
        let assignments = self.image.assignments.clone();
        let throttles = &mut Rc::make_mut(&mut self.commit().configs).throttles;
        for (partition, target) in moves {
            let leaders = without(assignments.replicas(*partition), &assignments.reassignment(*partition).adding);
            let followers = without(target, &leaders);
            leaders.iter().chain(&followers).for_each(|&broker| *throttles.rates.entry(broker) = rate);
            *throttles.replicas.entry(*partition) = ThrottledReplicas { leaders, followers };
        }
    }

    /// A new rate on this cluster's brokers that have one, or with `None` no throttle at all.
    pub fn set_throttle(&mut self, rate: Option<u64>) -> Result<(), NoEffect> {
        let rates = &self.image.configs.throttles.rates;
        if rates.iter().all(|&old| Some(old) == rate) {
            return Err(if rates.is_empty() { NoEffect::NoThrottle } else { NoEffect::AlreadySo });
        }
        let throttles = &mut Rc::make_mut(&mut self.commit().configs).throttles;
        match rate {
            Some(rate) => throttles.rates.fill(rate),
            None => *throttles = Default::default(),
        }
        Ok(())
    }
}
