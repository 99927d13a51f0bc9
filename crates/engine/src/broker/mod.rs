//! A broker: its disk, and the process that runs on it.

mod disk;
mod fetch;
mod fetch_session;
mod fetcher;
mod follower;
mod inspect;
mod isr;
mod leader;
mod lifecycle;
mod observer;
mod produce;
mod roles;
mod sessions;
mod uplink;

use std::rc::Rc;

pub(crate) use disk::Disk;

use crate::agenda::{Input, Timer};
use crate::ctx::Ctx;
use crate::dice::{Dice, Purpose};
use crate::event::Status;
use crate::ids::{BrokerIx, Offset, Time, VoterIx};
use crate::image::Image;
use crate::keyed::Keyed;
use crate::message::Payload;
use crate::net::{ConnId, Lane};
use crate::spec::Rate;
use crate::view::Metrics;
use fetcher::Fetcher;
use isr::IsrManager;
use lifecycle::{Lifecycle, Phase};
use observer::Observer;
use roles::Replica;
use sessions::Session;

/// Everything here but `id`, `disk` and `slow_disk` is in the process's memory.
#[derive(Clone, Debug)]
pub(crate) struct Broker {
    id: BrokerIx,
    pub disk: Disk,
    slow_disk: Option<Rate>,
    lifecycle: Lifecycle,
    observer: Observer,
    /// The newest metadata that it has read.
    image: Option<Rc<Image>>,
    /// The metadata that its replicas reflect; none until the logs are loaded.
    applied: Option<Rc<Image>>,
    /// By slot; empty until the logs are loaded.
    replicas: Vec<Replica>,
    /// By leader and number.
    fetchers: Keyed<(BrokerIx, u16), Fetcher>,
    /// By connection serial.
    sessions: Keyed<u32, Session>,
    /// Slots whose parked requests may be answerable now.
    stirred: Vec<usize>,
    /// How many times it has gone through `stirred`.
    stir_round: u64,
    isr: IsrManager,
    /// Only the counters; gauges are read off the replicas.
    meters: Metrics,
}

impl Broker {
    /// A broker as it is at time 0: serving, with `image` and connections to `active`; or dead.
    pub fn settled(ctx: &mut Ctx, id: BrokerIx, disk: Disk, image: &Rc<Image>, active: Option<VoterIx>) -> Self {
        let mut broker = Self::new(ctx, id, disk, active);
        if ctx.spec.brokers[id.index()].down {
            return broker;
        }
        let config = &ctx.spec.cluster;
        let phase = |purpose, period| Dice::new(ctx.spec.seed, ctx.me, purpose).phase(period);
        let isr_check = phase(Purpose::IsrCheck, isr::check_period(config));
        let checkpoint = phase(Purpose::Checkpoint, config.replica_high_watermark_checkpoint_interval);
        broker.lifecycle.assume_serving(ctx, image.broker(id).broker_epoch, Self::first_heartbeat(ctx.spec, id));
        broker.schedule_isr_check(ctx, isr_check);
        ctx.after(checkpoint, Timer::WatermarkCheckpoint);
        ctx.listen();
        broker.assume_roles(ctx, image);
        broker
    }

    /// When a broker that was running before time 0 next sends a heartbeat.
    pub fn first_heartbeat(spec: &crate::Spec, id: BrokerIx) -> Time {
        Dice::new(spec.seed, crate::Node::Broker(id), Purpose::Heartbeat).phase(spec.cluster.broker_heartbeat_interval)
    }

    fn new(ctx: &mut Ctx, id: BrokerIx, disk: Disk, connected: Option<VoterIx>) -> Self {
        Self {
            id,
            disk,
            slow_disk: None,
            lifecycle: Lifecycle::booting(ctx, connected),
            observer: Observer::new(ctx, connected),
            image: None,
            applied: None,
            replicas: Vec::new(),
            fetchers: Keyed::default(),
            sessions: Keyed::default(),
            stirred: Vec::new(),
            stir_round: 0,
            isr: IsrManager::new(ctx),
            meters: Metrics::default(),
        }
    }

    /// A new process starts on this disk.
    pub fn start(&mut self, ctx: &mut Ctx) {
        *self = Self { slow_disk: self.slow_disk, ..Self::new(ctx, self.id, std::mem::take(&mut self.disk), None) };
        self.disk.starts += 1;
        ctx.at(ctx.now + ctx.spec.startup, Timer::Booted);
    }

    /// The process is gone, and with it all that it believed.
    pub fn die(&mut self) {
        (self.image, self.applied) = (None, None);
        self.replicas.clear();
        (self.fetchers, self.sessions) = Default::default();
    }

    fn load_logs(&mut self, ctx: &mut Ctx) {
        self.disk.clean_shutdown = None;
        self.disk.restore_watermarks();
        self.schedule_isr_check(ctx, isr::check_period(&ctx.spec.cluster));
        ctx.after(ctx.spec.cluster.replica_high_watermark_checkpoint_interval, Timer::WatermarkCheckpoint);
        self.apply_metadata(ctx);
    }

    fn exit_cleanly(&mut self, ctx: &mut Ctx) {
        if self.applied.is_some() {
            self.disk.logs.iter_mut().for_each(|log| log.flush(ctx.now));
            self.disk.save_watermarks();
            self.disk.clean_shutdown = self.lifecycle.broker_epoch;
        }
        ctx.status = Some(Status::Stopped);
    }

    fn metadata_offset(&self) -> Offset {
        self.image.as_ref().map_or(0, |image| image.offset)
    }

    pub fn handle(&mut self, ctx: &mut Ctx, input: Input) {
        match input {
            Input::Call { conn, payload } => self.handle_call(ctx, conn, payload),
            Input::Reply { lane, conn, payload } => {
                self.handle_reply(ctx, lane, conn, payload);
                self.poll_lane(ctx, lane);
            }
            Input::Timer(Timer::Lane(lane)) => self.poll_lane(ctx, lane),
            Input::Timer(Timer::Parked(conn)) => self.try_complete(ctx, conn),
            Input::Timer(Timer::Booted) => self.handle_booted(ctx),
            Input::Timer(Timer::LogsLoaded) => self.handle_logs_loaded(ctx),
            Input::Timer(Timer::IsrCheck) => self.check_isrs(ctx),
            Input::Timer(Timer::WatermarkCheckpoint) => {
                self.disk.save_watermarks();
                ctx.after(ctx.spec.cluster.replica_high_watermark_checkpoint_interval, Timer::WatermarkCheckpoint);
            }
            Input::Timer(_) => {}
            Input::Terminate => self.handle_terminate(ctx),
        }
        self.complete_parked(ctx);
    }

    fn handle_reply(&mut self, ctx: &mut Ctx, lane: Lane, conn: ConnId, payload: Payload) {
        match lane {
            Lane::Fetcher { leader, number } => self.handle_fetcher_reply(ctx, leader, number, conn, payload),
            Lane::AlterPartition => self.handle_alter_partition_reply(ctx, conn, payload),
            Lane::Heartbeat => {
                if let Some(response) = self.lifecycle.uplink.receive(ctx, conn, payload) {
                    self.handle_lifecycle_response(ctx, response);
                }
            }
            Lane::MetadataLog => {
                if let Some(image) = self.observer.receive(ctx, conn, payload) {
                    self.image = Some(image);
                    if self.lifecycle.phase > Phase::LoadingLogs {
                        self.apply_metadata(ctx);
                    }
                }
            }
            Lane::Client(_) => {}
        }
    }

    fn poll_lane(&mut self, ctx: &mut Ctx, lane: Lane) {
        match lane {
            Lane::Fetcher { leader, number } => self.poll_fetcher(ctx, leader, number),
            Lane::AlterPartition => self.poll_alter_partition(ctx),
            Lane::Heartbeat => self.poll_lifecycle(ctx),
            Lane::MetadataLog => {
                let offset = self.metadata_offset();
                self.observer.poll(ctx, offset);
            }
            Lane::Client(_) => {}
        }
    }
}
