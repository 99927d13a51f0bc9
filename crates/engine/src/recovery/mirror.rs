//! MirrorMaker 2: copying a topic, saving its place, and translating the offsets of groups.
//!
//! Simplification: its internal topics are plain state that outlives the process, and its admin calls take no time.

use std::collections::VecDeque;
use std::rc::Rc;

use super::offset_syncs::{OffsetSyncs, Pair, SyncWriter};
use crate::batch::{Commit, CommittedOffset};
use crate::cluster::Cluster;
use crate::event::{Event, Status};
use crate::ids::{BrokerIx, ConsumerIx, Node, Offset, PartitionIx, Time};
use crate::random::{Purpose, Random};
use crate::recovery_spec::{MirrorConfig, MirrorSpec, Region};
use crate::spec::Spec;
use crate::trace::Trace;
use crate::world::{MirrorTask, Timer, World};

#[derive(Clone, Debug)]
pub(crate) struct Mirror {
    /// By partition number.
    partitions: Vec<Mirrored>,
}

/// `saved`, `syncs` and `checkpoints` outlive the process.
#[derive(Clone, Debug, Default)]
struct Mirrored {
    /// Where a new process goes on reading.
    saved: Option<Offset>,
    syncs: OffsetSyncs,
    /// For each group's consumer on the primary, its offset there and the translation.
    checkpoints: Vec<(ConsumerIx, Pair)>,
    /// The source offsets of the records that the standby has not acknowledged, in order.
    unanswered: VecDeque<Offset>,
    copied_to: Option<Offset>,
    writer: SyncWriter,
}

impl Mirror {
    pub fn new(spec: &Spec, mirror: &MirrorSpec) -> Self {
        let topic = &spec.topics[spec.consumers[mirror.consumer.index()].topic.index()];
        Self { partitions: vec![Mirrored::default(); topic.partitions.len()] }
    }

    /// The last checkpoint of a consumer's group, by partition number.
    pub fn translated_offsets(&self, consumer: ConsumerIx) -> Vec<Option<Offset>> {
        let of = |partition: &Mirrored| Some(partition.checkpoints.iter().find(|it| it.0 == consumer)?.1.target);
        self.partitions.iter().map(of).collect()
    }

    /// Where a new process would go on reading this partition.
    pub fn saved_offset(&self, number: usize) -> Option<Offset> {
        self.partitions.get(number)?.saved
    }

    pub fn save_offsets(&mut self) {
        self.partitions.iter_mut().for_each(|partition| partition.saved = partition.copied_to.or(partition.saved));
    }
}

fn period(config: &MirrorConfig, task: MirrorTask) -> Option<Time> {
    match task {
        MirrorTask::FlushOffsets => Some(config.offset_flush_interval),
        MirrorTask::EmitCheckpoints => Some(config.emit_checkpoints_interval),
        MirrorTask::SyncGroups => config.sync_group_offsets_enabled.then_some(config.sync_group_offsets_interval),
        MirrorTask::SyncSettings => config.sync_topic_configs_enabled.then_some(config.sync_topic_configs_interval),
    }
}

impl Cluster {
    pub(super) fn start_mirror(&mut self, world: &mut World, index: usize, is_restart: bool, trace: &mut Trace) {
        let mirror = &self.site.spec.recovery.mirrors[index];
        let ctx = &mut self.site.ctx(Node::Producer(mirror.producer), world, trace);
        let mut random = Random::new(ctx.spec.seed, ctx.me, Purpose::Mirror);
        for task in
            [MirrorTask::FlushOffsets, MirrorTask::EmitCheckpoints, MirrorTask::SyncGroups, MirrorTask::SyncSettings]
        {
            if let Some(period) = period(&mirror.config, task) {
                let at_start = if task == MirrorTask::SyncSettings { 0 } else { period };
                ctx.after(if is_restart { at_start } else { random.phase(period) }, Timer::Mirror(task));
            }
        }
        for (number, partition) in self.mirrors[index].partitions.iter_mut().enumerate() {
            (partition.unanswered, partition.copied_to, partition.writer) = Default::default();
            // The seek carries no leader epoch, so a truncation of the source meanwhile goes unnoticed.
            if let Some(offset) = partition.saved {
                self.consumers[mirror.consumer.index()].seek(
                    ctx,
                    number,
                    CommittedOffset { offset, leader_epoch: None },
                );
            }
        }
    }

    /// Returns whether its consumer may read on.
    pub(super) fn run_mirror(
        &mut self,
        world: &mut World,
        index: usize,
        timer: Option<Timer>,
        trace: &mut Trace,
    ) -> bool {
        let spec = self.site.spec.clone();
        let (mirror, partitions) = (&spec.recovery.mirrors[index], &mut self.mirrors[index].partitions);
        let producer = &mut self.producers[mirror.producer.index()];
        for (number, offset, record) in self.consumers[mirror.consumer.index()].take_read() {
            partitions[number].unanswered.push_back(offset);
            producer.forward(number, record);
        }
        for (number, count, base_offset) in producer.take_settled() {
            let partition = &mut partitions[number];
            for (source, nth) in partition.unanswered.drain(..count).zip(0..) {
                partition.copied_to = Some(source + 1);
                let pair = base_offset.map(|base| Pair { source, target: base + nth });
                if let Some(pair) = pair.filter(|&it| partition.writer.needs_sync(it, mirror.config.offset_lag_max)) {
                    partition.syncs.add(pair);
                }
            }
        }
        if let Some(Timer::Mirror(task)) = timer {
            let host = Node::Producer(mirror.producer);
            let next = period(&mirror.config, task).unwrap_or(spec.duration);
            self.site.ctx(host, world, trace).after(next, Timer::Mirror(task));
            // Each task ends in a write to the standby.
            if spec.brokers_in(Region::Standby).any(|it| self.reaches(world, host, BrokerIx::new(it))) {
                match task {
                    MirrorTask::FlushOffsets => self.flush_offsets(index),
                    MirrorTask::EmitCheckpoints => self.emit_checkpoints(world, index, trace),
                    MirrorTask::SyncGroups => self.sync_groups(world, index, trace),
                    MirrorTask::SyncSettings => self.sync_settings(world, mirror, trace),
                }
            }
        }
        true
    }

    fn reaches(&self, world: &World, from: Node, broker: BrokerIx) -> bool {
        let to = self.site.address(Node::Broker(broker));
        world.host(to).visible_status() == Status::Running && world.link(self.site.address(from), to).cut_by.is_none()
    }

    fn flush_offsets(&mut self, index: usize) {
        self.mirrors[index].save_offsets();
        for partition in
            self.mirrors[index].partitions.iter_mut().filter(|_| self.site.spec.version.syncs_at_offset_flush())
        {
            partition.writer.withheld.take().into_iter().for_each(|pair| partition.syncs.add(pair));
        }
    }

    /// The coordinator of a consumer's group, if the mirror can reach it.
    fn coordinator(&self, world: &World, mirror: &MirrorSpec, consumer: ConsumerIx) -> Option<BrokerIx> {
        let leader = self.image().partition(self.site.spec.consumers[consumer.index()].offsets_partition?).leader;
        leader.filter(|&it| self.reaches(world, Node::Producer(mirror.producer), it))
    }

    /// A checkpoint moves back only if the group did.
    fn emit_checkpoints(&mut self, world: &mut World, index: usize, trace: &mut Trace) {
        let spec = self.site.spec.clone();
        let mirror = &spec.recovery.mirrors[index];
        let topic = spec.consumers[mirror.consumer.index()].topic;
        for consumer in (0..spec.consumers.len()).filter(|&it| spec.consumers[it].topic == topic).map(ConsumerIx::new) {
            let Some(coordinator) = self.coordinator(world, mirror, consumer) else { continue };
            let ctx = &mut self.site.ctx(Node::Producer(mirror.producer), world, trace);
            let offsets = self.brokers[coordinator.index()].committed_offsets(ctx, consumer).unwrap_or_default();
            let ids = spec.topics[topic.index()].partitions.clone().map(PartitionIx);
            for ((state, committed), partition) in self.mirrors[index].partitions.iter_mut().zip(offsets).zip(ids) {
                let Some(source) = committed.map(|it| it.offset) else { continue };
                let Some(target) = state.syncs.translate(source) else { continue };
                let last = state.checkpoints.iter().find(|it| it.0 == consumer);
                if last.is_none_or(|(_, last)| source < last.source || target > last.target) {
                    state.checkpoints.retain(|it| it.0 != consumer);
                    state.checkpoints.push((consumer, Pair { source, target }));
                    ctx.emit(Event::Checkpointed { consumer, partition, source, target });
                }
            }
        }
    }

    /// Only for a group that is idle on the standby, and only forwards.
    fn sync_groups(&mut self, world: &mut World, index: usize, trace: &mut Trace) {
        let spec = self.site.spec.clone();
        for &(original, twin) in &spec.recovery.twins {
            let (Node::Consumer(original), Node::Consumer(consumer)) = (original, twin) else { continue };
            let is_idle = !world.host(self.site.address(twin)).status.is_alive();
            let coordinator = self.coordinator(world, &spec.recovery.mirrors[index], consumer).filter(|_| is_idle);
            let declared = &spec.consumers[consumer.index()];
            let Some((broker, partition)) = coordinator.zip(declared.offsets_partition) else { continue };
            let topic_deletions = self.image().life(declared.topic).deletions;
            let (ctx, broker) =
                (&mut self.site.ctx(Node::Broker(broker), world, trace), &mut self.brokers[broker.index()]);
            let present = broker.committed_offsets(ctx, consumer).unwrap_or_default();
            let forwards = |(new, old): (Option<Offset>, Option<CommittedOffset>)| {
                let offset = new.filter(|&new| old.is_none_or(|old| new > old.offset))?;
                Some(CommittedOffset { offset, leader_epoch: None })
            };
            let offsets: Vec<_> =
                self.mirrors[index].translated_offsets(original).into_iter().zip(present).map(forwards).collect();
            if offsets.iter().any(Option::is_some)
                && broker.append_commit(ctx, partition, Rc::new(Commit { consumer, topic_deletions, offsets })).is_ok()
            {
                broker.complete_parked(ctx);
            }
        }
    }

    fn sync_settings(&mut self, world: &mut World, mirror: &MirrorSpec, trace: &mut Trace) {
        let spec = self.site.spec.clone();
        let (source, target) =
            (spec.consumers[mirror.consumer.index()].topic, spec.producers[mirror.producer.index()].topic);
        let is_reached = |broker| self.reaches(world, Node::Producer(mirror.producer), BrokerIx::new(broker));
        if self.image().exists(source) && spec.brokers_in(Region::Primary).any(is_reached) {
            for setting in self.image().topic_overrides(source).to_vec().into_iter().filter(|it| it.is_mirrored()) {
                // One that is already so, or that finds no controller, is left for the next round.
                let _ = self.ask_controller(world, Region::Standby, trace, &|it, ctx| {
                    it.set_config(ctx, setting, Some(target))
                });
            }
        }
    }
}
