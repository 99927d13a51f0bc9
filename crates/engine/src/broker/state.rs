//! The parts of a broker, and how a process begins and ends with them.

use std::rc::Rc;

use super::alter_partition::AlterPartitionSender;
use super::connections::Connections;
use super::fetcher::Fetchers;
use super::lifecycle::{Lifecycle, Standing, first_heartbeat};
use super::metadata_fetcher::MetadataFetcher;
use super::partition::{Partition, Partitions};
use super::quota::Quota;
use crate::ctx::Ctx;
use crate::ids::{BrokerIx, Epoch, NEVER, Offset, Time, VoterIx};
use crate::image::Image;
use crate::random::{Purpose, Random};
use crate::spec::Rate;
use crate::view::Metrics;
use crate::world::Timer;

/// `disk` and the logs of `partitions` outlive the process. The rest is in its memory.
#[derive(Clone, Debug)]
pub(crate) struct Broker {
    pub(super) id: BrokerIx,
    pub(super) disk: Disk,
    pub(super) partitions: Partitions,
    pub(super) lifecycle: Lifecycle,
    pub(super) metadata_fetcher: MetadataFetcher,
    /// The newest metadata that it has read.
    pub(super) image: Option<Rc<Image>>,
    /// The metadata that its partitions reflect; none until the logs are loaded.
    pub(super) applied: Option<Rc<Image>>,
    pub(super) fetchers: Fetchers,
    pub(super) connections: Connections,
    pub(super) alter_partition: AlterPartitionSender,
    /// Whether any of its partitions is being moved or is throttled. If not, no fetch needs to be metered.
    pub(super) has_moves: bool,
    pub(super) leader_quota: Quota,
    pub(super) next_isr_check: Time,
    /// Only the counters; gauges are read off the partitions.
    pub(super) meters: Metrics,
}

/// What is on a broker's disk beside the logs, and how fast that disk is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disk {
    /// `.kafka_cleanshutdown`: the broker epoch of a process that stopped cleanly.
    pub clean_shutdown: Option<Epoch>,
    /// How often a process was started here; stands for its incarnation id.
    pub starts: u32,
    /// How many records a second it appends as a follower, if it is slow.
    pub slow_rate: Option<Rate>,
    /// How long a follower's fetch waits before it is looked at, and the line that said so.
    pub slow_leader: Option<(Time, u32)>,
}

impl Broker {
    /// A broker as it is at time 0: serving, with `image` and connections to `active`; or dead.
    pub fn settled(ctx: &mut Ctx, id: BrokerIx, image: &Rc<Image>, active: Option<VoterIx>) -> Self {
        let mut broker = Self::new(ctx, id, active);
        for &partition in image.assignments.hosted_by(id) {
            let life = image.life(ctx.spec.partitions[partition.index()].topic);
            broker.partitions.find_or_insert(partition, || Partition::original(partition, id, life));
        }
        if ctx.spec.brokers[id.index()].down {
            return broker;
        }
        let config = &ctx.spec.cluster;
        let phase = |purpose, period| Random::new(ctx.spec.seed, ctx.me, purpose).phase(period);
        let isr_check = phase(Purpose::IsrCheck, config.isr_check_period());
        let checkpoint = phase(Purpose::Checkpoint, config.replica_high_watermark_checkpoint_interval);
        let retention_check = phase(Purpose::Retention, config.log_retention_check_interval);
        broker.lifecycle.assume_serving(ctx, image.broker(id).broker_epoch, first_heartbeat(ctx.spec, id));
        broker.schedule_isr_check(ctx, isr_check);
        ctx.after(checkpoint, Timer::WatermarkCheckpoint);
        ctx.after(retention_check, Timer::RetentionCheck);
        ctx.listen();
        broker.assume_roles(ctx, image);
        if broker.partitions.iter().any(|it| it.leadership().is_some() && it.state.isr.len() > 1) {
            broker.leader_quota.assume_idle_since_before_time_zero();
        }
        broker
    }

    fn new(ctx: &mut Ctx, id: BrokerIx, connected: Option<VoterIx>) -> Self {
        Self {
            id,
            disk: Disk::default(),
            partitions: Partitions::default(),
            lifecycle: Lifecycle::booting(ctx, connected),
            metadata_fetcher: MetadataFetcher::new(ctx, connected),
            image: None,
            applied: None,
            fetchers: Fetchers::default(),
            connections: Connections::default(),
            alter_partition: AlterPartitionSender::new(ctx),
            has_moves: false,
            leader_quota: Quota::default(),
            next_isr_check: NEVER,
            meters: Metrics::default(),
        }
    }

    /// A new process starts on this disk.
    pub fn start(&mut self, ctx: &mut Ctx) {
        let disk = Disk { starts: self.disk.starts + 1, ..self.disk };
        *self = Self { disk, partitions: std::mem::take(&mut self.partitions), ..Self::new(ctx, self.id, None) };
        ctx.at(ctx.now + ctx.spec.startup, Timer::Booted);
    }

    /// The process is gone, and with it all that it believed.
    pub fn die(&mut self) {
        (self.image, self.applied, self.fetchers, self.connections) = Default::default();
        self.partitions.iter_mut().for_each(Partition::unload);
    }

    /// Its id and broker epoch, as its requests give them.
    pub(super) fn identity(&self) -> (BrokerIx, Epoch) {
        (self.id, self.lifecycle.broker_epoch.unwrap_or(-1))
    }

    pub(super) fn metadata_offset(&self) -> Offset {
        self.image.as_ref().map_or(0, |image| image.offset)
    }

    pub(super) fn standing(&self) -> Standing {
        Standing {
            broker: self.id,
            incarnation: self.disk.starts,
            clean_shutdown: self.disk.clean_shutdown,
            metadata_offset: self.metadata_offset(),
            active_voter: self.metadata_fetcher.active,
        }
    }
}
