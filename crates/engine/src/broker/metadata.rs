//! Acting on the broker's own copy of the metadata: which partitions it hosts, which it leads, and whom it follows.

use std::rc::Rc;

use super::lifecycle::Phase;
use super::partition::{Following, Leadership, Partition, Role};
use super::state::Broker;
use crate::ctx::Ctx;
use crate::event::Event;
use crate::ids::{MILLISECOND, PartitionIx, Time};
use crate::image::Image;
use crate::random::{Purpose, Random};

/// The longest that a broker takes to create a log and begin to fetch it. New followers are therefore not in step.
const NEW_LOG: Time = 200 * MILLISECOND;

impl Broker {
    /// Takes up the roles of time 0 as if it had long held them.
    pub(super) fn assume_roles(&mut self, ctx: &mut Ctx, image: &Rc<Image>) {
        for partition in self.partitions.iter_mut() {
            let state = image.partition(partition.id);
            partition.role = match state.leader {
                Some(leader) if leader == self.id => {
                    partition.log.begin_epoch(state.leader_epoch, 0);
                    Role::Leader(Leadership::settled(ctx.now, state, image.replicas(partition.id), image))
                }
                Some(leader) if state.isr.contains(&self.id) => {
                    Role::Follower(Following::new(image, partition.id, leader))
                }
                _ => Role::Idle,
            };
            partition.state = state.clone();
            partition.configure(ctx, image);
        }
        self.fetchers.assign(ctx, &self.partitions);
        self.fetchers.assume_connected(ctx);
        (self.image, self.applied) = (Some(image.clone()), Some(image.clone()));
    }

    /// Brings the partitions up to the newest metadata read. Their states go before configs, as in Kafka, so a lower
    /// minimum does not by itself release a frozen watermark.
    pub(super) fn apply_metadata(&mut self, ctx: &mut Ctx) {
        let is_new = |image: &Rc<Image>| self.applied.as_ref().is_none_or(|applied| !Rc::ptr_eq(applied, image));
        let Some(image) = self.image.clone().filter(is_new) else { return };
        let is_new_epoch = |it: &Partition| image.partition(it.id).leader_epoch > it.state.leader_epoch;
        // Moving a partition needs the fetchers' locks, and a fetcher holds its lock while it appends.
        if self.fetchers.is_appending() && self.partitions.iter().any(is_new_epoch) {
            return;
        }
        let (old, mut moved) = (self.applied.replace(image.clone()), false);
        let is_reassigned = old.as_ref().is_none_or(|old| !Rc::ptr_eq(&old.assignments, &image.assignments));
        let is_reconfigured =
            is_reassigned || old.as_ref().is_some_and(|old| !Rc::ptr_eq(&old.configs, &image.configs));
        if is_reassigned {
            moved |= self.apply_assignments(ctx, &image);
        }
        for place in 0..self.partitions.len() {
            let Partition { id, state, .. } = &self.partitions[place];
            let epoch = image.partition(*id).partition_epoch;
            if old.as_ref().is_none_or(|old| old.partition(*id).partition_epoch != epoch)
                && epoch >= state.partition_epoch
            {
                moved |= self.apply_partition(ctx, &image, place);
            }
        }
        if let Some(old) = old.filter(|old| !Rc::ptr_eq(&old.configs, &image.configs)) {
            for partition in self.partitions.iter_mut() {
                partition.configure(ctx, &image);
                if old.configs.replica_fetchers != image.configs.replica_fetchers
                    && let Some(following) = partition.following()
                {
                    partition.role = Role::Follower(Following::new(&image, partition.id, following.leader));
                    moved = true;
                }
            }
        }
        if is_reconfigured {
            self.has_moves = self
                .partitions
                .iter()
                .any(|it| it.is_moving || it.is_throttled_as_leader || it.is_throttled_as_follower);
            (self.leader_quota.limit, self.fetchers.quota.limit) = (image.throttle(self.id), image.throttle(self.id));
        }
        if moved {
            let identity = self.identity();
            self.fetchers.assign(ctx, &self.partitions);
            self.fetchers.send_all(ctx, &mut self.partitions, identity);
        }
    }

    /// Creates the partitions that are newly assigned to it, and deletes those that no longer are or whose topic
    /// has been deleted. Returns whether it deleted any.
    fn apply_assignments(&mut self, ctx: &mut Ctx, image: &Image) -> bool {
        let (life, before) =
            (|id: PartitionIx| image.life(ctx.spec.partitions[id.index()].topic), self.partitions.len());
        let (mut remade, mut watchers) = (Vec::new(), Vec::new());
        for place in (0..before).rev() {
            let Partition { id, topic_deletions, .. } = self.partitions[place];
            let is_assigned = image.replicas(id).contains(&self.id);
            if !is_assigned || topic_deletions != life(id).deletions {
                let mut deleted = self.partitions.remove(place);
                self.connections.stop_skipping(&mut deleted, None);
                watchers.extend(deleted.watchers);
                remade.extend(is_assigned.then_some(id));
            }
        }
        let has_deleted = self.partitions.len() < before;
        for &id in image.assignments.hosted_by(self.id) {
            let original = Partition::original(id, self.id, life(id));
            let is_original = remade.contains(&id) && image.partition(id).isr.contains(&self.id);
            let segments = if is_original { original.segments.clone() } else { Default::default() };
            self.partitions.find_or_insert(id, || Partition { segments, ..original }).configure(ctx, image);
        }
        watchers.into_iter().for_each(|watcher| self.try_complete(ctx, watcher.conn));
        has_deleted
    }

    /// Returns whether the partition at `place` took up a new role.
    fn apply_partition(&mut self, ctx: &mut Ctx, image: &Image, place: usize) -> bool {
        let partition = &mut self.partitions[place];
        let (state, replicas) = (image.partition(partition.id), image.replicas(partition.id));
        self.connections.note_change(partition);
        let new_epoch = state.leader_epoch > partition.state.leader_epoch;
        let leaving = self.lifecycle.phase > Phase::Serving && !state.isr.contains(&self.id);
        partition.state = state.clone();
        if new_epoch || leaving {
            let previous = std::mem::replace(&mut partition.role, Role::Idle);
            let (log_end, high_watermark) = (partition.log.end_offset(), partition.log.high_watermark());
            partition.role = match state.leader {
                Some(leader) if leader == self.id => {
                    partition.log.begin_epoch(state.leader_epoch, log_end);
                    let previous = if let Role::Leader(leadership) = previous { Some(leadership) } else { None };
                    Role::Leader(Leadership::begin(ctx.now, state, replicas, log_end, previous))
                }
                Some(leader) if !leaving => {
                    let is_new = partition.adding.contains(&self.id) && matches!(previous, Role::Idle);
                    let mut random = Random::new(ctx.spec.seed, ctx.me, Purpose::NewReplica);
                    let paused_until =
                        random.below(NEW_LOG as u64).filter(|_| is_new).map(|span| ctx.now + span as Time);
                    Role::Follower(Following { paused_until, ..Following::new(image, partition.id, leader) })
                }
                _ => Role::Idle,
            };
            if new_epoch {
                let (broker, partition, leader, leader_epoch) =
                    (self.id, partition.id, state.leader, state.leader_epoch);
                ctx.emit(Event::RoleChanged { broker, partition, leader, leader_epoch, log_end, high_watermark });
            }
        }
        if let Role::Leader(leadership) = &mut partition.role {
            leadership.proposed_isr = None;
            leadership.track(state, replicas);
            self.advance_watermark(ctx, place);
        }
        new_epoch || leaving
    }
}
