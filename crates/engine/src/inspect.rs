//! Reading a simulation from outside. Nothing here is available to the state machines.

use std::rc::Rc;

use crate::event::Status;
use crate::ids::{BrokerIx, ConsumerIx, Epoch, Node, Offset, PartitionIx, ProducerIx, RecordRef, Time, VoterIx};
use crate::image::Image;
use crate::log::Log;
use crate::reason::Commitment;
use crate::recovery_spec::Region;
use crate::sim::Sim;
use crate::spec::{Rate, Resource, Spec};
use crate::view::{Metrics, ReplicaView};
use crate::world::Link;

impl Sim {
    pub fn spec(&self) -> &Rc<Spec> {
        &self.cluster.site.spec
    }

    pub fn now(&self) -> Time {
        self.world.now
    }

    /// What the controller has committed.
    pub fn metadata(&self) -> &Image {
        self.cluster.image()
    }

    /// The broker's own copy, while its process has one.
    pub fn broker_metadata(&self, broker: BrokerIx) -> Option<&Image> {
        self.cluster.brokers[broker.index()].metadata()
    }

    /// `None` if the partition is not assigned to that broker.
    pub fn replica(&self, broker: BrokerIx, partition: PartitionIx) -> Option<ReplicaView<'_>> {
        self.cluster.brokers[broker.index()].view(self.spec(), self.now(), partition)
    }

    /// Just the log of [`Sim::replica`], which costs far less.
    pub fn log(&self, broker: BrokerIx, partition: PartitionIx) -> Option<&Log> {
        self.cluster.brokers[broker.index()].log(partition)
    }

    /// What a replica's record at `offset`, written in `leader_epoch`, is worth. While no broker acts as the leader,
    /// whatever any replica knows to be committed is.
    pub fn commitment(&self, partition: PartitionIx, offset: Offset, leader_epoch: Epoch) -> Commitment {
        let led = self
            .metadata()
            .partition(partition)
            .leader
            .and_then(|it| self.cluster.brokers[it.index()].led_log(partition));
        let high_watermark = match led {
            Some(log) if log.epoch_at(offset).is_some_and(|epoch| epoch != leader_epoch) => {
                return Commitment::Diverged;
            }
            Some(log) => log.high_watermark(),
            None => {
                let logs = self.metadata().replicas(partition).iter().filter_map(|&broker| self.log(broker, partition));
                logs.map(Log::high_watermark).max().unwrap_or(0)
            }
        };
        if offset < high_watermark { Commitment::Committed } else { Commitment::Uncommitted }
    }

    /// The partition's leader, or its last one while it has none.
    pub fn last_leader(&self, partition: PartitionIx) -> BrokerIx {
        self.cluster.last_leader(partition)
    }

    pub fn status(&self, node: Node) -> Status {
        self.world.host(self.cluster.site.address(node)).visible_status()
    }

    pub fn slow_disk(&self, broker: BrokerIx) -> Option<Rate> {
        self.cluster.brokers[broker.index()].slow_disk()
    }

    /// The voter that can commit metadata now.
    pub fn active_controller(&self) -> Option<VoterIx> {
        self.active_controller_in(Region::Primary)
    }

    pub fn active_controller_in(&self, region: Region) -> Option<VoterIx> {
        self.cluster.controller(region).active()
    }

    /// How long the broker, as a leader, takes to get to a follower's fetch.
    pub fn slow_leader(&self, broker: BrokerIx) -> Option<Time> {
        self.cluster.brokers[broker.index()].slow_leader()
    }

    /// The broker's limit in bytes a second, if it has one.
    pub fn limit(&self, broker: BrokerIx, resource: Resource) -> Option<u64> {
        self.world.pipe(self.cluster.site.address(Node::Broker(broker)), resource).rate
    }

    /// How many packets in a million the link loses.
    pub fn loss(&self, a: Node, b: Node) -> u32 {
        self.link(a, b).loss.map_or(0, |loss| loss.0)
    }

    /// Where a new process of the consumer would go on: by its group's commits in the log of the coordinator, or of
    /// the last one; for a mirror, by its saved offsets.
    pub fn committed_offset(&self, consumer: ConsumerIx, partition: PartitionIx) -> Option<Offset> {
        let (spec, declared) = (self.spec(), &self.spec().consumers[consumer.index()]);
        let number = partition.0.checked_sub(spec.topics[declared.topic.index()].partitions.start)? as usize;
        if let Some(mirror) = spec.recovery.mirrors.iter().position(|it| it.consumer == consumer) {
            return self.cluster.mirrors[mirror].saved_offset(number);
        }
        let log = self.cluster.last_led_log(declared.offsets_partition?)?;
        let committed = log.batches_from(log.start_offset()).rev().filter(|it| it.base_offset < log.high_watermark());
        let mut commits = committed.filter_map(|it| it.batch.commit.as_ref()).filter(|it| it.consumer == consumer);
        let newest =
            commits.next().filter(|it| it.topic_deletions == self.metadata().life(declared.topic).deletions)?;
        Some((*newest.offsets.get(number)?)?.offset)
    }

    /// How many records of the run the backup with this index in `RecoverySpec::backups` holds.
    pub fn backed_up(&self, backup: usize) -> usize {
        self.cluster.backups[backup].record_count()
    }

    /// Those records, from the newest back.
    pub fn backup_contents(&self, backup: usize) -> impl Iterator<Item = RecordRef> {
        self.cluster.backups[backup].newest_first()
    }

    /// When the active controller's session for the broker runs out, unless a heartbeat comes.
    pub fn session_deadline(&self, broker: BrokerIx) -> Option<Time> {
        self.cluster.controller(self.spec().region_of(Node::Broker(broker))).session_deadline(self.spec(), broker)
    }

    /// Whether a `slow-leader` or `limit` line holds for the node.
    pub(crate) fn is_slowed(&self, node: Node) -> bool {
        let is_limited = |resource| self.world.pipe(self.cluster.site.address(node), resource).line.is_some();
        matches!(node, Node::Broker(broker) if self.slow_leader(broker).is_some())
            || is_limited(Resource::Network)
            || is_limited(Resource::Disk)
    }

    pub(crate) fn link(&self, a: Node, b: Node) -> Link {
        self.world.link(self.cluster.site.address(a), self.cluster.site.address(b))
    }

    pub fn is_cut(&self, a: Node, b: Node) -> bool {
        self.link(a, b).cut_by.is_some()
    }

    pub fn latency(&self, a: Node, b: Node) -> Time {
        self.link(a, b).latency
    }

    pub fn producer_rate(&self, producer: ProducerIx) -> Rate {
        self.cluster.producers[producer.index()].rate()
    }

    /// Whom a producer or consumer believes to lead the partition.
    pub fn client_leader(&self, client: Node, partition: PartitionIx) -> Option<BrokerIx> {
        match client {
            Node::Producer(ix) => self.cluster.producers[ix.index()].leader_of(partition),
            Node::Consumer(ix) => self.cluster.consumers[ix.index()].leader_of(partition),
            Node::Broker(_) | Node::Voter(_) => None,
        }
    }

    pub fn consumer_position(&self, consumer: ConsumerIx, partition: PartitionIx) -> Option<Offset> {
        self.cluster.consumers[consumer.index()].position(partition)
    }

    /// What a scrape of the primary would find: a dead or frozen process reports nothing.
    pub fn metrics(&self) -> Metrics {
        let (mut total, shown) = (Metrics::default(), self.spec().shown_partitions());
        for (index, broker) in self.cluster.brokers[self.spec().brokers_in(Region::Primary)].iter().enumerate() {
            let status = self.status(Node::Broker(BrokerIx::new(index)));
            if status.is_alive() && status != Status::Paused {
                broker.add_metrics(shown, &mut total);
            }
        }
        self.cluster.controller(Region::Primary).add_metrics(self.spec(), &mut total);
        total
    }
}
