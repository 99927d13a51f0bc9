//! Committing changes to partitions and configs: AlterPartition, elections and the admin tools.

use std::rc::Rc;

use super::state::{Controller, is_offline};
use crate::config::TopicSetting;
use crate::ctx::Ctx;
use crate::event::{Event, NoEffect, PartitionChange, Trigger};
use crate::ids::{BrokerIx, Brokers, Epoch, PartitionIx, TopicIx};
use crate::image::Assignments;
use crate::message::{ErrorCode, Proposal, ProposalResult};
use crate::rules::{Change, Elected, PartitionState, Rules};
use crate::spec::{ElectionKind, Spec};
use crate::view::Metric;

impl Controller {
    /// The rules borrow the assignment from `assignments`, so that the image can be changed while they are in use.
    pub(super) fn rules<'a>(&self, spec: &Spec, assignments: &'a Assignments, partition: PartitionIx) -> Rules<'a> {
        let config = self.image.topic_config(spec.partitions[partition.index()].topic);
        Rules::new(spec.version, spec.cluster.elr_enabled, &config, assignments.replicas(partition))
    }

    fn change(&mut self, ctx: &mut Ctx, partition: PartitionIx, rules: Rules, change: Change, trigger: Trigger) {
        let (new, elected) =
            rules.change(self.image.partition(partition), change, &|b| self.image.broker(b).is_active());
        self.commit_partition(ctx, partition, rules, new, elected, trigger);
    }

    fn commit_partition(
        &mut self,
        ctx: &mut Ctx,
        partition: PartitionIx,
        rules: Rules,
        new: PartitionState,
        elected: Option<Elected>,
        trigger: Trigger,
    ) {
        self.commit_state(ctx, (partition, rules.replicas), rules, (new, elected), trigger);
    }

    /// For a state that goes with the assignment that has just been set.
    pub(super) fn commit_move(
        &mut self,
        ctx: &mut Ctx,
        partition: PartitionIx,
        old_replicas: &[BrokerIx],
        outcome: (PartitionState, Option<Elected>),
        trigger: Trigger,
    ) {
        let assignments = self.image.assignments.clone();
        self.commit_state(
            ctx,
            (partition, old_replicas),
            self.rules(ctx.spec, &assignments, partition),
            outcome,
            trigger,
        );
    }

    fn commit_state(
        &mut self,
        ctx: &mut Ctx,
        (partition, old_replicas): (PartitionIx, &[BrokerIx]),
        rules: Rules,
        (new, elected): (PartitionState, Option<Elected>),
        trigger: Trigger,
    ) {
        let old = self.image.partition(partition).clone();
        if new == old {
            return;
        }
        debug_assert!(new.isr.iter().all(|member| rules.replicas.contains(member)), "the ISR is within the replicas");
        debug_assert!(new.leader.is_none_or(|leader| new.isr.contains(&leader)), "the leader is in the ISR");
        debug_assert!(new.elr.iter().all(|eligible| !new.isr.contains(eligible)), "the ELR and the ISR share nobody");
        debug_assert!(new.partition_epoch > old.partition_epoch, "each change has a new partition epoch");
        debug_assert!(new.leader == old.leader || new.leader_epoch > old.leader_epoch, "each leader has a new epoch");
        if let Some(leader) = new.leader.filter(|_| elected.is_some()) {
            Rc::make_mut(&mut self.last_leaders)[partition.index()] = leader;
            let counts_as_unclean =
                new.recovering && !old.recovering && Metric::UncleanLeaderElectionsPerSec.exists_in(ctx.spec.version);
            for voter in self.voters.iter_mut().filter(|voter| voter.booted) {
                voter.meters[Metric::UncleanLeaderElectionsPerSec] += u64::from(counts_as_unclean);
                voter.meters[Metric::ElectionFromEligibleLeaderReplicasPerSec] += u64::from(old.elr.contains(&leader));
            }
        }
        self.offline += usize::from(new.leader.is_none() && trigger != Trigger::TopicDeleted);
        self.offline -= usize::from(old.leader.is_none() && trigger != Trigger::TopicCreated);
        self.commit().partitions.set(partition.index(), new.clone());
        let active = rules.replicas.iter().copied().filter(|&broker| self.image.broker(broker).is_active()).collect();
        let Rules { unclean_allowed, min_isr, .. } = rules;
        let change = PartitionChange {
            partition,
            replicas: rules.replicas.into(),
            old_replicas: old_replicas.into(),
            reassignment: self.image.reassignment(partition),
            old,
            new,
            trigger,
            elected,
            active,
            unclean_allowed,
            min_isr,
        };
        ctx.emit(Event::PartitionChanged(Box::new(change)));
        self.schedule_elections_for(ctx, partition);
    }

    pub(super) fn drop_broker(&mut self, ctx: &mut Ctx, broker: BrokerIx, change: Change, trigger: Trigger) {
        let assignments = self.image.assignments.clone();
        for &partition in assignments.hosted_by(broker) {
            let state = self.image.partition(partition);
            if state.isr.contains(&broker) || (matches!(change, Change::Distrust(_)) && state.elr.contains(&broker)) {
                self.change(ctx, partition, self.rules(ctx.spec, &assignments, partition), change, trigger);
            }
        }
    }

    pub(super) fn elect_for_offline(&mut self, ctx: &mut Ctx, trigger: Trigger) {
        if self.offline == 0 {
            return;
        }
        let assignments = self.image.assignments.clone();
        for partition in ctx.spec.partitions_in(self.region) {
            if is_offline(ctx.spec, &self.image, partition) {
                let rules = self.rules(ctx.spec, &assignments, partition);
                if trigger != Trigger::UncleanTask || rules.unclean_allowed {
                    self.change(ctx, partition, rules, Change::Elect, trigger);
                }
            }
        }
    }

    pub(super) fn leads_any(&self, broker: BrokerIx) -> bool {
        self.image
            .assignments
            .hosted_by(broker)
            .iter()
            .any(|&hosted| self.image.partition(hosted).leader == Some(broker))
    }

    pub(super) fn rebalance_leaders(&mut self, ctx: &mut Ctx) {
        for partition in ctx.spec.partitions_in(self.region) {
            // Partitions whose preferred leader is not available are simply left.
            let _ = self.elect(ctx, ElectionKind::Preferred, partition, Trigger::PreferredTask);
        }
    }

    pub fn elect(
        &mut self,
        ctx: &mut Ctx,
        kind: ElectionKind,
        partition: PartitionIx,
        trigger: Trigger,
    ) -> Result<(), ErrorCode> {
        let assignments = self.image.assignments.clone();
        let rules =
            Rules { unclean_allowed: kind == ElectionKind::Unclean, ..self.rules(ctx.spec, &assignments, partition) };
        let is_done = |state: &PartitionState| {
            state.leader.is_some_and(|leader| rules.unclean_allowed || leader == rules.replicas[0])
        };
        let old = self.image.partition(partition);
        if is_done(old) {
            return Err(ErrorCode::ElectionNotNeeded);
        }
        let (change, unavailable) = match kind {
            ElectionKind::Preferred => (Change::ElectPreferred, ErrorCode::PreferredLeaderNotAvailable),
            ElectionKind::Unclean => (Change::Elect, ErrorCode::EligibleLeadersNotAvailable),
        };
        let (new, elected) = rules.change(old, change, &|broker| self.image.broker(broker).is_active());
        if !is_done(&new) || self.require_topic(ctx.spec, partition).is_err() {
            return Err(unavailable);
        }
        self.commit_partition(ctx, partition, rules, new, elected, trigger);
        Ok(())
    }

    pub(super) fn alter_partitions(
        &mut self,
        ctx: &mut Ctx,
        sender: BrokerIx,
        broker_epoch: Epoch,
        proposals: &[Proposal],
    ) -> Result<Vec<ProposalResult>, ErrorCode> {
        if self.image.broker(sender).broker_epoch != broker_epoch {
            return Err(ErrorCode::StaleBrokerEpoch);
        }
        let assignments = self.image.assignments.clone();
        let alter = |proposal: &Proposal| {
            let partition = proposal.partition;
            let result = self.validate(sender, proposal).and_then(|isr| {
                let (replicas, reassignment) = (assignments.replicas(partition), assignments.reassignment(partition));
                if reassignment.is_complete(ctx.spec.version, replicas, &isr) {
                    self.reshape(ctx, partition, (replicas.into(), reassignment), &isr, Trigger::AlterPartition);
                } else {
                    let rules = self.rules(ctx.spec, &assignments, partition);
                    self.change(ctx, partition, rules, Change::SetIsr(&isr), Trigger::AlterPartition);
                }
                let state = self.image.partition(partition);
                let is_unseated = state.leader != Some(sender);
                if is_unseated {
                    Err(ErrorCode::NewLeaderElected)
                } else {
                    Ok((state.isr.clone(), state.partition_epoch))
                }
            });
            ProposalResult { partition, result }
        };
        Ok(proposals.iter().map(alter).collect())
    }

    fn validate(&self, sender: BrokerIx, proposal: &Proposal) -> Result<Brokers, ErrorCode> {
        let state = self.image.partition(proposal.partition);
        let is_eligible = |&(member, epoch): &(BrokerIx, Option<Epoch>)| {
            let registration = self.image.broker(member);
            registration.is_active() && epoch.is_none_or(|epoch| epoch == registration.broker_epoch)
        };
        if proposal.leader_epoch < state.leader_epoch {
            Err(ErrorCode::FencedLeaderEpoch)
        } else if state.leader != Some(sender) {
            Err(ErrorCode::InvalidRequest)
        } else if proposal.partition_epoch < state.partition_epoch {
            Err(ErrorCode::InvalidUpdateVersion)
        } else if !proposal.isr.iter().all(is_eligible) {
            Err(ErrorCode::IneligibleReplica)
        } else {
            Ok(proposal.isr.iter().map(|&(member, _)| member).collect())
        }
    }

    /// A change of `min.insync.replicas` empties the ELR, whose safety rested on the old value.
    pub fn set_config(&mut self, ctx: &mut Ctx, setting: TopicSetting, topic: Option<TopicIx>) -> Result<(), NoEffect> {
        let clears_elr = matches!(setting, TopicSetting::MinInsyncReplicas(_)) && ctx.spec.cluster.elr_enabled;
        let defaults = self.image.configs.defaults;
        let unchanged = match topic {
            Some(topic) => self.image.topic_overrides(topic).contains(&setting),
            None => defaults.with(&[setting]) == defaults && !clears_elr,
        };
        if unchanged {
            return Err(NoEffect::AlreadySo);
        }
        let configs = Rc::make_mut(&mut self.commit().configs);
        match topic.map(|topic| &mut configs.overrides[topic.index()]) {
            Some(overrides) => {
                overrides.retain(|old| std::mem::discriminant(old) != std::mem::discriminant(&setting));
                overrides.push(setting);
            }
            None => configs.defaults = defaults.with(&[setting]),
        }
        ctx.emit(Event::ConfigChanged { setting, topic });
        let assignments = self.image.assignments.clone();
        for partition in ctx.spec.partitions_in(self.region).filter(|_| clears_elr) {
            let state = self.image.partition(partition);
            let concerned = topic.is_none_or(|topic| topic == ctx.spec.partitions[partition.index()].topic);
            if concerned && (!state.elr.is_empty() || state.last_known_leader.is_some()) {
                let partition_epoch = state.partition_epoch + 1;
                let new =
                    PartitionState { elr: Brokers::new(), last_known_leader: None, partition_epoch, ..state.clone() };
                self.commit_partition(
                    ctx,
                    partition,
                    self.rules(ctx.spec, &assignments, partition),
                    new,
                    None,
                    Trigger::MinIsrChanged,
                );
            }
        }
        Ok(())
    }

    pub fn set_replica_fetchers(&mut self, count: u32) -> Result<(), NoEffect> {
        if self.image.configs.replica_fetchers == count {
            return Err(NoEffect::AlreadySo);
        }
        Rc::make_mut(&mut self.commit().configs).replica_fetchers = count;
        Ok(())
    }
}
