//! The scheduler: it owns every state machine and hands each its inputs in order of time.

mod actions;
mod hosts;
mod inspect;

use std::rc::Rc;

use crate::agenda::{Agenda, Input, Job};
use crate::broker::{Broker, Disk};
use crate::client::{Consumer, Producer};
use crate::controller::Controller;
use crate::ctx::Ctx;
use crate::dice::{Dice, Purpose};
use crate::event::{Status, Trace};
use crate::hosting::Hosting;
use crate::ids::{BrokerIx, ConsumerIx, NEVER, Node, ProducerIx, Time, VoterIx};
use crate::net::Net;
use crate::spec::Spec;
use hosts::Host;

/// A cluster and its clients at one moment. It holds no history and is cheap to copy.
#[derive(Clone, Debug)]
pub struct Sim {
    world: World,
    brokers: Vec<Broker>,
    controller: Controller,
    producers: Vec<Producer>,
    consumers: Vec<Consumer>,
    /// The first of the spec's steps that has not run.
    next_step: usize,
    work: u64,
}

/// What lies between the state machines.
#[derive(Clone, Debug)]
struct World {
    spec: Rc<Spec>,
    now: Time,
    agenda: Agenda,
    net: Net,
    /// By `Net::host`.
    hosts: Vec<Host>,
    /// Which thread of a resumed process runs first.
    races: Dice,
}

impl World {
    fn host(&self, node: Node) -> &Host {
        &self.hosts[self.net.host(node)]
    }

    fn host_mut(&mut self, node: Node) -> &mut Host {
        &mut self.hosts[self.net.host(node)]
    }

    fn ctx<'a>(&'a mut self, me: Node, trace: &'a mut Trace) -> Ctx<'a> {
        let life = self.host(me).life;
        Ctx {
            now: self.now,
            me,
            spec: &self.spec,
            status: None,
            life,
            agenda: &mut self.agenda,
            net: &mut self.net,
            trace,
        }
    }
}

/// The node named in a context that is used only for the wire or for events.
const ANYONE: Node = Node::Broker(BrokerIx(0));

impl Sim {
    /// The settled cluster of time 0, before anything has happened.
    pub fn new(spec: Rc<Spec>) -> Self {
        let net = Net::new(&spec);
        let hosts = vec![Host::default(); net.node_count()];
        let races = Dice::new(spec.seed, ANYONE, Purpose::Race);
        let mut world = World { spec: spec.clone(), now: 0, agenda: Agenda::default(), net, hosts, races };
        let hosting = Rc::new(Hosting::new(&spec));
        let mut controller = Controller::new(&spec, hosting.clone());
        let (image, active, trace) = (controller.image.clone(), controller.active(), &mut Trace::default());
        for voter in (0..spec.voters.len()).map(VoterIx::new) {
            controller.settle(&mut world.ctx(Node::Voter(voter), trace), voter);
        }
        let broker = |ix: BrokerIx| {
            let (down, disk) = (spec.brokers[ix.index()].down, Disk::new(&hosting, ix));
            let broker =
                Broker::settled(&mut world.ctx(Node::Broker(ix), trace), ix, disk, &image, active.filter(|_| !down));
            if down {
                world.host_mut(Node::Broker(ix)).end_life(Status::Killed);
            }
            broker
        };
        let brokers = (0..spec.brokers.len()).map(BrokerIx::new).map(broker).collect();
        let producer = |ix| Producer::new(&mut world.ctx(Node::Producer(ix), trace), ix, &image);
        let producers = (0..spec.producers.len()).map(ProducerIx::new).map(producer).collect();
        let consumer = |ix| Consumer::new(&mut world.ctx(Node::Consumer(ix), trace), ix, &image);
        let consumers = (0..spec.consumers.len()).map(ConsumerIx::new).map(consumer).collect();
        Self { world, brokers, controller, producers, consumers, next_step: 0, work: 0 }
    }

    /// Runs everything that is due at or before `until`, which may lie past the spec's duration.
    pub fn run_until(&mut self, until: Time, trace: &mut Trace) {
        self.run_some(until, u64::MAX, trace);
    }

    /// Like [`Sim::run_until`], but stops after `max_work` inputs. Returns whether it got there.
    pub fn run_some(&mut self, until: Time, max_work: u64, trace: &mut Trace) -> bool {
        let (spec, stop_at) = (self.world.spec.clone(), self.work.saturating_add(max_work));
        loop {
            let step = spec.steps.get(self.next_step);
            let (step_at, job_at) = (step.map_or(NEVER, |step| step.at), self.world.agenda.next_time());
            if step_at.min(job_at) > until.min(NEVER - 1) {
                self.world.now = self.world.now.max(until);
                return true;
            }
            if self.work >= stop_at {
                return false;
            }
            self.work += 1;
            self.world.now = step_at.min(job_at);
            if let Some(step) = step.filter(|_| step_at <= job_at) {
                self.next_step += 1;
                self.perform_line(step.line, &step.action, trace);
            } else if let Some(job) = self.world.agenda.pop() {
                self.do_job(job, trace);
            }
        }
    }

    fn do_job(&mut self, job: Job, trace: &mut Trace) {
        match job {
            Job::Arrival { conn, to, payload } => {
                if let Some((node, input)) = self.world.ctx(ANYONE, trace).arrive(conn, to, payload) {
                    self.deliver(node, input, trace);
                }
            }
            Job::Timer { node, life, timer } if life == self.world.host(node).life => {
                self.deliver(node, Input::Timer(timer), trace)
            }
            Job::Timer { .. } => {}
            Job::Input { node, input } => self.deliver(node, *input, trace),
            Job::Resend { conn, from } => self.world.ctx(ANYONE, trace).resend(conn, from),
            Job::ReviewQuorum => self.review_quorum(trace),
            Job::Retry { line, action, deadline } => self.administer(line, &action, deadline, trace),
        }
    }

    fn deliver(&mut self, node: Node, input: Input, trace: &mut Trace) {
        let host = self.world.host_mut(node);
        if host.paused {
            return host.backlog.push((node, input));
        }
        if !host.status.is_alive() {
            return;
        }
        let ctx = &mut self.world.ctx(node, trace);
        match node {
            Node::Broker(ix) => self.brokers[ix.index()].handle(ctx, input),
            Node::Voter(ix) => self.controller.handle(ctx, ix, input),
            Node::Producer(ix) => self.producers[ix.index()].handle(ctx, input),
            Node::Consumer(ix) => self.consumers[ix.index()].handle(ctx, input),
        }
        if let Some(status) = ctx.status {
            self.set_status(self.world.spec.host_of(node), status, trace);
        }
    }
}
