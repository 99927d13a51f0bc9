//! The state machines of a run, and the handing of inputs to them.

use std::rc::Rc;

use crate::broker::Broker;
use crate::client::{Consumer, Producer};
use crate::controller::Controller;
use crate::ctx::Ctx;
use crate::event::{Event, NoEffect, Status};
use crate::ids::{BrokerIx, ConsumerIx, Node, PartitionIx, ProducerIx, VoterIx};
use crate::image::Image;
use crate::log::Log;
use crate::recovery::{Backup, Mirror};
use crate::recovery_spec::Region;
use crate::spec::Spec;
use crate::trace::Trace;
use crate::world::{Address, Addresses, Input, World};

#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    pub site: Site,
    pub brokers: Vec<Broker>,
    /// By region. Their metadata is kept as one log, in which each commits only what is its own.
    controllers: Vec<Controller>,
    pub producers: Vec<Producer>,
    pub consumers: Vec<Consumer>,
    pub mirrors: Vec<Mirror>,
    pub backups: Vec<Backup>,
}

/// The run's configuration, and each node's place in the world.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub spec: Rc<Spec>,
    addresses: Addresses,
}

impl Site {
    pub fn address(&self, node: Node) -> Address {
        self.addresses.of(node)
    }

    pub fn ctx<'a>(&'a self, me: Node, world: &'a mut World, trace: &'a mut Trace) -> Ctx<'a> {
        Ctx::new(me, &self.spec, &self.addresses, world, trace)
    }

    /// The context for what the voters do together.
    pub fn quorum_ctx<'a>(&'a self, region: Region, world: &'a mut World, trace: &'a mut Trace) -> Ctx<'a> {
        self.ctx(Node::Voter(VoterIx::new(self.spec.voters_in(region).start)), world, trace)
    }
}

impl Cluster {
    /// Settled as it is at time 0.
    pub fn new(spec: Rc<Spec>, addresses: Addresses, world: &mut World, trace: &mut Trace) -> Self {
        let site = Site { addresses, spec };
        let (spec, image) = (&site.spec, Rc::new(Image::initial(&site.spec)));
        let regions = [Region::Primary].into_iter().chain(spec.recovery.standby.as_ref().map(|_| Region::Standby));
        let mut controllers: Vec<Controller> =
            regions.map(|region| Controller::new(spec, region, image.clone())).collect();
        for voter in (0..spec.voters.len()).map(VoterIx::new) {
            let ctx = &mut site.ctx(Node::Voter(voter), world, trace);
            controllers[ctx.region() as usize].settle(ctx, voter);
        }
        let broker = |ix: BrokerIx| {
            let (node, down) = (Node::Broker(ix), spec.brokers[ix.index()].down);
            let active = controllers[spec.region_of(node) as usize].active();
            let broker = Broker::settled(&mut site.ctx(node, world, trace), ix, &image, active.filter(|_| !down));
            if down {
                world.host_mut(site.address(node)).end_process(Status::Killed);
            }
            broker
        };
        let brokers = (0..spec.brokers.len()).map(BrokerIx::new).map(broker).collect();
        let known = |client| Some(&*image).filter(|_| !spec.recovery.is_twin(client));
        let producer =
            |ix| Producer::new(&mut site.ctx(Node::Producer(ix), world, trace), ix, known(Node::Producer(ix)));
        let producers = (0..spec.producers.len()).map(ProducerIx::new).map(producer).collect();
        let consumer =
            |ix| Consumer::new(&mut site.ctx(Node::Consumer(ix), world, trace), ix, known(Node::Consumer(ix)));
        let consumers = (0..spec.consumers.len()).map(ConsumerIx::new).map(consumer).collect();
        spec.recovery.twins.iter().for_each(|pair| world.host_mut(site.address(pair.1)).end_process(Status::Stopped));
        let mirrors = spec.recovery.mirrors.iter().map(|mirror| Mirror::new(spec, mirror)).collect();
        let backups = spec.recovery.backups.iter().map(|backup| Backup::new(spec, backup)).collect();
        let spec = spec.clone();
        let mut cluster = Self { site, brokers, controllers, producers, consumers, mirrors, backups };
        spec.recovery.relays().for_each(|(_, host)| cluster.start_relay(world, Node::Producer(host), false, trace));
        cluster
    }

    /// What the controllers have committed.
    pub fn image(&self) -> &Rc<Image> {
        let (first, last) = (&self.controllers[0].image, &self.controllers[self.controllers.len() - 1].image);
        if last.offset > first.offset { last } else { first }
    }

    pub fn controller(&self, region: Region) -> &Controller {
        &self.controllers[region as usize]
    }

    /// With the context for what its voters do together.
    pub fn controller_mut<'a>(
        &'a mut self,
        region: Region,
        world: &'a mut World,
        trace: &'a mut Trace,
    ) -> (&'a mut Controller, Ctx<'a>) {
        if self.controllers.len() > 1 {
            self.controllers[region as usize].image = self.image().clone();
        }
        (&mut self.controllers[region as usize], self.site.quorum_ctx(region, world, trace))
    }

    /// Has the region's active controller commit something.
    pub fn ask_controller(
        &mut self,
        world: &mut World,
        region: Region,
        trace: &mut Trace,
        request: &dyn Fn(&mut Controller, &mut Ctx) -> Result<(), NoEffect>,
    ) -> Result<(), NoEffect> {
        let (controller, ctx) = &mut self.controller_mut(region, world, trace);
        controller.active().ok_or(NoEffect::NoActiveController)?;
        let outcome = request(controller, ctx);
        controller.publish(ctx);
        outcome
    }

    #[inline]
    pub fn last_leader(&self, partition: PartitionIx) -> BrokerIx {
        let region =
            if self.controllers.len() > 1 { self.site.spec.region_of_partition(partition) } else { Region::Primary };
        self.controller(region).last_leader(partition)
    }

    /// The log of the partition's leader, or of its last one.
    pub fn last_led_log(&self, partition: PartitionIx) -> Option<&Log> {
        self.brokers[self.last_leader(partition).index()].log(partition)
    }

    pub fn emit(&self, world: &mut World, event: Event, trace: &mut Trace) {
        self.site.quorum_ctx(Region::Primary, world, trace).emit(event);
    }

    /// A frozen process gets the input when it wakes, and a dead one never.
    pub fn deliver(&mut self, world: &mut World, to: Address, input: Input, trace: &mut Trace) {
        let (node, origin) = (world.node(to), world.origin);
        let host = world.host_mut(to);
        if host.paused {
            return host.backlog.push((to, origin, input));
        }
        if !host.status.is_alive() {
            return;
        }
        let timer = if let Input::Timer(timer) = input { Some(timer) } else { None };
        let status = if let Node::Voter(ix) = node {
            let (controller, ctx) = &mut self.controller_mut(self.site.spec.region_of(node), world, trace);
            ctx.me = node;
            controller.handle(ctx, ix, input);
            ctx.status
        } else {
            let ctx = &mut self.site.ctx(node, world, trace);
            match node {
                Node::Broker(ix) => self.brokers[ix.index()].handle(ctx, input),
                Node::Producer(ix) => self.producers[ix.index()].handle(ctx, input),
                Node::Consumer(ix) => self.consumers[ix.index()].handle(ctx, input),
                Node::Voter(_) => {}
            }
            ctx.status
        };
        if !self.mirrors.is_empty() || !self.backups.is_empty() {
            self.relay(world, node, timer, trace);
        }
        if let Some(status) = status {
            self.set_status(world, self.site.spec.host_of(node), status, trace);
        }
    }
}
