//! A generic backup: it reads a topic, always or now and then, keeps the records outside, and can write them back.

use crate::batch::CommittedOffset;
use crate::chunks::Chunks;
use crate::cluster::{ADMIN_RETRY, Cluster};
use crate::event::{Event, NoEffect, Status};
use crate::ids::{NEVER, Node, Offset, Origin, PartitionIx, RecordRef, Time};
use crate::recovery_spec::{BackupSpec, FailoverOffsets, Region};
use crate::spec::{ProcessVerb, Spec};
use crate::trace::Trace;
use crate::world::{Job, Timer, World, transfer_time};

/// What it keeps outlives its process.
#[derive(Clone, Debug)]
pub(crate) struct Backup {
    /// Each with its partition number, and when its leader appended it.
    records: Chunks<(usize, RecordRef, Time)>,
    /// By partition number: how far it has copied.
    saved: Vec<Offset>,
    /// While a periodic copy is under way: the high watermarks when it began.
    goal: Option<Vec<Offset>>,
    is_restoring: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Restoring {
    line: u32,
    backup: usize,
    up_to: Time,
    /// Those that were running, and are started again at the end.
    clients: Vec<Node>,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Deleting,
    Creating,
    /// With how often the backup's process had died when it began.
    Writing(u32),
}

impl Backup {
    pub fn new(spec: &Spec, backup: &BackupSpec) -> Self {
        let count = spec.topics[spec.consumers[backup.consumer.index()].topic.index()].partitions.len();
        Self { records: Chunks::default(), saved: vec![0; count], goal: None, is_restoring: false }
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    pub fn newest_first(&self) -> impl Iterator<Item = RecordRef> {
        self.records.iter_from(0).rev().map(|it| it.1)
    }
}

impl Cluster {
    pub(super) fn start_backup(&mut self, world: &mut World, index: usize, is_restart: bool, trace: &mut Trace) {
        let backup = &self.site.spec.recovery.backups[index];
        let (ctx, consumer) = (
            &mut self.site.ctx(Node::Producer(backup.producer), world, trace),
            &mut self.consumers[backup.consumer.index()],
        );
        backup.every.into_iter().for_each(|period| ctx.after(period - ctx.now % period, Timer::Backup));
        for (number, &offset) in self.backups[index].saved.iter().enumerate().filter(|_| is_restart) {
            consumer.seek(ctx, number, CommittedOffset { offset, leader_epoch: None });
        }
        consumer.set_paused(ctx, backup.every.is_some());
    }

    fn high_watermarks(&self, spec: &Spec, backup: &BackupSpec) -> Vec<Offset> {
        let partitions = spec.topics[spec.consumers[backup.consumer.index()].topic.index()].partitions.clone();
        partitions.map(|it| self.last_led_log(PartitionIx(it)).map_or(0, |log| log.high_watermark())).collect()
    }

    /// Returns whether its consumer may read on.
    pub(super) fn run_backup(
        &mut self,
        world: &mut World,
        index: usize,
        timer: Option<Timer>,
        trace: &mut Trace,
    ) -> bool {
        let spec = self.site.spec.clone();
        let backup = &spec.recovery.backups[index];
        let first = spec.topics[spec.consumers[backup.consumer.index()].topic.index()].partitions.start;
        self.producers[backup.producer.index()].take_settled();
        for (number, offset, record) in self.consumers[backup.consumer.index()].take_read() {
            let log = self.last_led_log(PartitionIx(first + number as u32));
            let written = log.and_then(|log| log.written_at(offset)).unwrap_or(world.now);
            self.backups[index].records.push((number, record, written));
            self.backups[index].saved[number] = offset + 1;
        }
        let goal = self.high_watermarks(&spec, backup);
        let (ctx, state) =
            (&mut self.site.ctx(Node::Producer(backup.producer), world, trace), &mut self.backups[index]);
        if let (Some(Timer::Backup), Some(period)) = (timer, backup.every) {
            ctx.after(period - ctx.now % period, Timer::Backup);
            state.goal = Some(goal).filter(|_| !state.is_restoring);
        }
        let consumer = &self.consumers[backup.consumer.index()];
        let is_reached =
            |(number, goal): (usize, &Offset)| consumer.position(PartitionIx(first + number as u32)) >= Some(*goal);
        if state.goal.take_if(|goal| goal.iter().enumerate().all(is_reached)).is_some() {
            ctx.emit(Event::BackupTaken { backup: backup.consumer, records: state.records.len() as u64 });
        }
        !state.is_restoring && (backup.every.is_none() || state.goal.is_some())
    }

    /// Stops the topic's clients, makes the topic anew, fills it, and starts the clients on it.
    pub(crate) fn begin_restore(
        &mut self,
        world: &mut World,
        line: u32,
        backup: usize,
        up_to: Option<Time>,
        trace: &mut Trace,
    ) -> Result<(), NoEffect> {
        let spec = self.site.spec.clone();
        let tool = &spec.recovery.backups[backup];
        let status = world.host(self.site.address(Node::Producer(tool.producer))).status;
        if !status.is_alive() || self.backups[backup].is_restoring {
            return Err(if status.is_alive() { NoEffect::AlreadySo } else { NoEffect::NotRunning(status) });
        }
        self.backups[backup].is_restoring = true;
        let topics = [spec.consumers[tool.consumer.index()].topic, spec.producers[tool.producer.index()].topic];
        let uses_topic = |&node: &Node| {
            spec.topic_of_client(node).is_some_and(|it| topics.contains(&it)) && !spec.recovery.is_relay(node)
        };
        let mut clients: Vec<Node> = spec.nodes().filter(uses_topic).collect();
        clients.retain(|&client| self.apply_verb(world, line, ProcessVerb::Kill, client, trace).is_ok());
        let state = Restoring { line, backup, up_to: up_to.unwrap_or(NEVER), clients, phase: Phase::Deleting };
        self.continue_restore(world, Box::new(state), trace);
        Ok(())
    }

    pub fn continue_restore(&mut self, world: &mut World, mut state: Box<Restoring>, trace: &mut Trace) {
        world.origin = Origin::Line(state.line);
        let spec = self.site.spec.clone();
        let tool = &spec.recovery.backups[state.backup];
        let (topic, host) = (spec.producers[tool.producer.index()].topic, Node::Producer(tool.producer));
        let source = &spec.topics[spec.consumers[tool.consumer.index()].topic.index()];
        let (address, mut wait) = (self.site.address(host), ADMIN_RETRY);
        match state.phase {
            _ if world.host(address).visible_status() != Status::Running => {}
            Phase::Deleting => {
                if self.delete_topic(world, topic, trace) != Err(NoEffect::NoActiveController) {
                    let old_bytes = source.size.saturating_mul(source.partitions.len() as u64);
                    (state.phase, wait) = (Phase::Creating, transfer_time(old_bytes, tool.bandwidth));
                }
            }
            Phase::Creating => {
                let created = self.ask_controller(world, spec.region_of_topic(topic), trace, &|it, ctx| {
                    it.create_topic(ctx, topic, source.size)
                });
                if !matches!(created, Err(NoEffect::NoActiveController | NoEffect::NoLeader)) {
                    let records = self.backups[state.backup].records.iter_from(0).filter(|it| it.2 <= state.up_to);
                    records
                        .for_each(|&(number, record, _)| self.producers[tool.producer.index()].forward(number, record));
                    self.relay(world, host, None, trace);
                    state.phase = Phase::Writing(world.host(address).deaths);
                }
            }
            Phase::Writing(deaths) if deaths != world.host(address).deaths => {
                (state.phase, wait) = (Phase::Deleting, 0)
            }
            Phase::Writing(_) if self.producers[tool.producer.index()].is_drained() => {
                return self.finish_restore(world, &state, trace);
            }
            Phase::Writing(_) => {}
        }
        world.agenda.push(world.now + wait, Job::Restore(state));
    }

    fn finish_restore(&mut self, world: &mut World, state: &Restoring, trace: &mut Trace) {
        let (spec, line) = (self.site.spec.clone(), state.line);
        let tool = &spec.recovery.backups[state.backup];
        let host = Node::Producer(tool.producer);
        self.emit(world, Event::ProcedureFinished { line }, trace);
        let is_on_standby = spec.region_of(host) == Region::Standby;
        if !is_on_standby {
            // It has these records already, and goes on after them.
            self.backups[state.backup].saved = self.high_watermarks(&spec, tool);
            let ctx = &mut self.site.ctx(host, world, trace);
            for (number, &offset) in self.backups[state.backup].saved.iter().enumerate() {
                self.consumers[tool.consumer.index()].seek(ctx, number, CommittedOffset { offset, leader_epoch: None });
            }
        }
        self.backups[state.backup].is_restoring = false;
        self.relay(world, host, None, trace);
        for &client in &state.clients {
            let successor = spec.recovery.twin_of(client).filter(|_| is_on_standby).unwrap_or(client);
            // One that the script has started meanwhile is left as it is.
            let _ = self.take_over(world, line, (client, successor), FailoverOffsets::Group, trace);
        }
    }
}
