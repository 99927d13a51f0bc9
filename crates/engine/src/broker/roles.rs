//! Acting on the broker's own copy of the metadata: which replicas lead, and whom the others follow.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Broker;
use super::follower::Following;
use super::leader::Leadership;
use super::lifecycle::Phase;
use crate::config::TopicConfig;
use crate::ctx::Ctx;
use crate::event::Event;
use crate::ids::{BrokerIx, PartitionIx};
use crate::image::Image;
use crate::message::LeaderHint;
use crate::net::ConnId;
use crate::rules::PartitionState;

/// What the process holds for one partition beside its log.
#[derive(Clone, Debug)]
pub(super) struct Replica {
    /// From the metadata, or from a newer AlterPartition response.
    pub state: PartitionState,
    pub config: TopicConfig,
    pub min_isr: usize,
    pub role: Role,
    /// A proposal for it is unanswered, even one that metadata has since overtaken.
    pub awaits_answer: bool,
    /// Connections that may have a request parked on this partition.
    pub watchers: SmallVec<[ConnId; 3]>,
}

#[derive(Clone, Debug)]
pub(super) enum Role {
    Leader(Leadership),
    Follower(Following),
    /// There is no leader, or it has stopped fetching until a new leader epoch.
    Idle,
}

impl Replica {
    fn new(ctx: &Ctx, image: &Image, partition: PartitionIx) -> Self {
        let state = PartitionState { leader_epoch: -1, partition_epoch: -1, ..image.partition(partition).clone() };
        let mut replica = Self {
            state,
            config: TopicConfig::default(),
            min_isr: 1,
            role: Role::Idle,
            awaits_answer: false,
            watchers: SmallVec::new(),
        };
        replica.configure(ctx, image, partition);
        replica
    }

    fn configure(&mut self, ctx: &Ctx, image: &Image, partition: PartitionIx) {
        self.config = image.topic_config(ctx.spec.partitions[partition.index()].topic);
        self.min_isr = image.min_isr(ctx.spec, partition);
    }

    pub fn watch(&mut self, conn: ConnId) {
        if !self.watchers.contains(&conn) {
            self.watchers.push(conn);
        }
    }

    pub fn leadership(&self) -> Option<&Leadership> {
        if let Role::Leader(leadership) = &self.role { Some(leadership) } else { None }
    }

    pub fn leader_hint(&self, ctx: &Ctx) -> Option<LeaderHint> {
        let leader = self.state.leader.filter(|_| ctx.spec.version.has_leader_hints())?;
        Some(LeaderHint { leader, leader_epoch: self.state.leader_epoch })
    }
}

impl Broker {
    /// Takes up the roles of time 0 as if it had long held them.
    pub(super) fn assume_roles(&mut self, ctx: &mut Ctx, image: &Rc<Image>) {
        for (slot, &partition) in self.disk.partitions.clone().iter().enumerate() {
            let state = image.partition(partition).clone();
            let role = match state.leader {
                Some(leader) if leader == self.id => {
                    self.disk.logs[slot].begin_epoch(state.leader_epoch, 0);
                    Role::Leader(Leadership::settled(ctx, self.id, partition, &state, image))
                }
                Some(leader) if state.isr.contains(&self.id) => {
                    Role::Follower(Following::new(image, partition, leader))
                }
                _ => Role::Idle,
            };
            self.replicas.push(Replica { state, role, ..Replica::new(ctx, image, partition) });
        }
        self.assign_fetchers(ctx);
        self.fetchers.iter_mut().for_each(|fetcher| fetcher.assume_connected(ctx));
        (self.image, self.applied) = (Some(image.clone()), Some(image.clone()));
    }

    /// Brings the replicas up to the newest metadata read. Partitions go before configs, as in Kafka, so a lower
    /// minimum does not by itself release a frozen watermark.
    pub(super) fn apply_metadata(&mut self, ctx: &mut Ctx) {
        let is_new = |image: &Rc<Image>| self.applied.as_ref().is_none_or(|applied| !Rc::ptr_eq(applied, image));
        let Some(image) = self.image.clone().filter(is_new) else { return };
        let partitions = self.disk.partitions.clone();
        if self.applied.is_none() {
            self.replicas = partitions.iter().map(|&partition| Replica::new(ctx, &image, partition)).collect();
        }
        let is_new_epoch =
            |(replica, &partition): (&Replica, _)| image.partition(partition).leader_epoch > replica.state.leader_epoch;
        // Moving a partition needs the fetchers' locks, and a fetcher holds its lock while it appends.
        if self.is_appending() && self.replicas.iter().zip(partitions.iter()).any(is_new_epoch) {
            return;
        }
        let (old, mut moved) = (self.applied.replace(image.clone()), false);
        for (slot, &partition) in partitions.iter().enumerate() {
            let state = image.partition(partition);
            let changed =
                old.as_ref().is_none_or(|old| old.partition(partition).partition_epoch != state.partition_epoch);
            if changed && state.partition_epoch >= self.replicas[slot].state.partition_epoch {
                moved |= self.apply_partition(ctx, &image, slot, state);
            }
        }
        if let Some(old) = old.filter(|old| !Rc::ptr_eq(&old.configs, &image.configs)) {
            for (slot, &partition) in partitions.iter().enumerate() {
                self.replicas[slot].configure(ctx, &image, partition);
                if old.configs.replica_fetchers != image.configs.replica_fetchers
                    && let Some(leader) = self.followed_leader(slot)
                {
                    self.replicas[slot].role = Role::Follower(Following::new(&image, partition, leader));
                    moved = true;
                }
            }
        }
        if moved {
            self.assign_fetchers(ctx);
            self.wake_fetchers(ctx);
        }
    }

    fn followed_leader(&self, slot: usize) -> Option<BrokerIx> {
        if let Role::Follower(following) = &self.replicas[slot].role { Some(following.leader) } else { None }
    }

    /// Returns whether the replica took up a new role.
    fn apply_partition(&mut self, ctx: &mut Ctx, image: &Image, slot: usize, state: &PartitionState) -> bool {
        let partition = self.disk.partitions[slot];
        self.stir(slot);
        let new_epoch = state.leader_epoch > self.replicas[slot].state.leader_epoch;
        let leaving = self.lifecycle.phase > Phase::Serving && !state.isr.contains(&self.id);
        self.replicas[slot].state = state.clone();
        if new_epoch || leaving {
            let log = &mut self.disk.logs[slot];
            let previous = std::mem::replace(&mut self.replicas[slot].role, Role::Idle);
            let (log_end, high_watermark) = (log.end_offset(), log.high_watermark());
            self.replicas[slot].role = match state.leader {
                Some(leader) if leader == self.id => {
                    log.begin_epoch(state.leader_epoch, log_end);
                    let previous = if let Role::Leader(leadership) = previous { Some(leadership) } else { None };
                    Role::Leader(Leadership::begin(ctx, self.id, partition, state, log_end, previous))
                }
                Some(leader) if !leaving => Role::Follower(Following::new(image, partition, leader)),
                _ => Role::Idle,
            };
            if new_epoch {
                let (broker, leader, leader_epoch) = (self.id, state.leader, state.leader_epoch);
                ctx.emit(Event::RoleChanged { broker, partition, leader, leader_epoch, log_end, high_watermark });
            }
        }
        if let Role::Leader(leadership) = &mut self.replicas[slot].role {
            leadership.proposed_isr = None;
            self.advance_watermark(ctx, slot);
        }
        new_epoch || leaving
    }
}
