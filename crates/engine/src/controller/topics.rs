//! Deleting a topic, and making it anew.
//!
//! Simplification: a deleted topic keeps its assignment for when it is made again, and its leader epochs count on. That
//! stands for Kafka's topic ids, by which a new topic of the same name is told from the old.

use std::rc::Rc;

use super::state::Controller;
use crate::ctx::Ctx;
use crate::event::{NoEffect, Trigger};
use crate::ids::{Brokers, PartitionIx, TopicIx};
use crate::image::{Reassignment, TopicLife};
use crate::rules::{Elected, PartitionState, without};
use crate::spec::Spec;

impl Controller {
    pub(super) fn require_topic(&self, spec: &Spec, partition: PartitionIx) -> Result<(), NoEffect> {
        self.image.exists(spec.partitions[partition.index()].topic).then_some(()).ok_or(NoEffect::NoSuchTopic)
    }

    pub fn delete_topic(&mut self, ctx: &mut Ctx, topic: TopicIx) -> Result<(), NoEffect> {
        let life = self.image.life(topic);
        if !life.exists {
            return Err(NoEffect::NoSuchTopic);
        }
        self.set_life(ctx, topic, TopicLife { exists: false, deletions: life.deletions + 1, size: 0 });
        Ok(())
    }

    /// It gets the settings that it had at time 0, and each partition holds `size` bytes from the start.
    pub fn create_topic(&mut self, ctx: &mut Ctx, topic: TopicIx, size: u64) -> Result<(), NoEffect> {
        let life = self.image.life(topic);
        if life.exists {
            return Err(NoEffect::AlreadySo);
        }
        // Kafka makes no partition whose brokers are all fenced.
        let can_lead = |it| self.image.replicas(PartitionIx(it)).iter().any(|&it| self.image.broker(it).is_active());
        if !ctx.spec.topics[topic.index()].partitions.clone().all(can_lead) {
            return Err(NoEffect::NoLeader);
        }
        let configs = Rc::make_mut(&mut self.commit().configs);
        configs.overrides[topic.index()] = ctx.spec.topics[topic.index()].overrides.clone();
        self.set_life(ctx, topic, TopicLife { exists: true, deletions: life.deletions + 1, size });
        Ok(())
    }

    fn set_life(&mut self, ctx: &mut Ctx, topic: TopicIx, life: TopicLife) {
        Rc::make_mut(&mut self.commit().assignments).lives[topic.index()] = life;
        for partition in ctx.spec.topics[topic.index()].partitions.clone().map(PartitionIx) {
            let (old_replicas, old) = (Brokers::from(self.image.replicas(partition)), self.image.partition(partition));
            let replicas = without(&old_replicas, &self.image.reassignment(partition).adding);
            let mut isr = replicas.clone();
            isr.retain(|it| life.exists && self.image.broker(*it).is_active());
            let leader = isr.first().copied();
            let new = PartitionState {
                leader,
                leader_epoch: old.leader_epoch + 1,
                partition_epoch: old.partition_epoch + 1,
                isr,
                ..PartitionState::healthy(&[])
            };
            Rc::make_mut(&mut Rc::make_mut(&mut self.image).assignments).set(
                partition,
                &replicas,
                Reassignment::default(),
            );
            let trigger = if life.exists { Trigger::TopicCreated } else { Trigger::TopicDeleted };
            self.commit_move(ctx, partition, &old_replicas, (new, leader.map(|_| Elected::FromIsr)), trigger);
        }
    }
}
